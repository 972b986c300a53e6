//! A battle as text.

use super::super::model::{BattleState, ItemPlace, NONE, ORDER_NAMES, OrderKind, Rules};
use crate::Agent;

impl Rules {
    /// Draws the board, and then a line for each combatant on it. `F` is a flag and `*` is food.
    pub fn draw(&self, state: &BattleState) -> String {
        let mut text = self.board.map.draw(|x, y| {
            let cell = self.board.at(x, y);
            let item = state.items.iter().position(|place| *place == ItemPlace::Lying(cell));
            match state.occupants[cell as usize] {
                NONE => item.map(|item| if self.items[item].score.is_some() { "*" } else { "F" }.to_owned()),
                agent => Some(self.label(agent.into())),
            }
        });
        for (agent, unit) in state.units.iter().enumerate().filter(|(_, unit)| unit.on_board) {
            let (body_tables, fighter) = (self.body_tables(agent), &unit.fighter);
            let doing = fighter.describe(&body_tables.skills[usize::from(fighter.skill)], state.now);
            let (label, seat, body) = (self.label(agent), &self.spec.agents[agent], &body_tables.body);
            let name = self.spec.shown_name(agent);
            let drawn = if seat.awaits_body() { format!(" ({})", body.shown_name()) } else { String::new() };
            text += &format!(
                "{label:<3} {name} {}/{} hp, {}/{} fp{drawn}{doing}",
                fighter.hp, body.hp, fighter.fp, body.fp
            );
            if let Some(flag) = self.items.get(usize::from(unit.carrying)) {
                text += &format!(", carrying {}", flag.name);
            }
            if unit.order.kind != OrderKind::None {
                text += &format!(", ordered to {}", ORDER_NAMES[unit.order.kind as usize]);
            }
            // A replay stores its last board, and those of scenarios with plain effects were stored without notes.
            if self.mechanics.any_beyond_effects() || self.is_hunted(agent) {
                text.extend(self.notes(state, agent).iter().map(|note| format!(", {note}")));
            }
            text.push('\n');
        }
        if self.settings.control.is_some()
            || self
                .optional
                .as_ref()
                .is_some_and(|optional| optional.home.is_some() || optional.chain.is_some())
        {
            let scores = self
                .spec
                .factions
                .iter()
                .zip(&*self.factions)
                .map(|(name, faction)| format!("{name} {}", state.teams[faction.team].score));
            text += &format!("score: {}\n", scores.collect::<Vec<_>>().join(", "));
        }
        text
    }

    /// A combatant's label, such as `A1`: a letter for its faction, and the last two digits of its position in the
    /// chain of command.
    pub fn label(&self, agent: Agent) -> String {
        let faction = self.members[agent].faction;
        format!(
            "{}{}",
            char::from(b'A' + faction as u8),
            (agent - self.factions[faction].members.start + 1) % 100
        )
    }
}
