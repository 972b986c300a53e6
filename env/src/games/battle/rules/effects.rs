//! Timed effects and limited uses. A scenario whose bodies have neither keeps no state for them.

use super::super::model::{BattleState, Rules, WAIT};
use crate::board::sight::Seen;
use crate::combat::SkillKind;
use crate::event::AnySink;
use crate::{Action, Agent, Event, Mask, Sense, SenseKind, Sink};

/// The senses that effects add. Each appears once for the combatant, and then once for the nearest foe.
const SENSES: [(&str, &str); 3] = [
    ("strengthened", "an effect adds to its attack or its armour"),
    ("weakened", "an effect takes from its attack or its armour"),
    ("disabled", "an effect bars some of its actions"),
];

pub(crate) fn describe() -> impl Iterator<Item = Sense> {
    let sense = |prefix: &str, (name, about)| Sense::new(&format!("{prefix}{name}"), SenseKind::Flag, about);
    ["", "foe."].into_iter().flat_map(move |prefix| SENSES.map(|entry| sense(prefix, entry)))
}

impl Rules {
    /// The actions that a combatant can pay for, has not used up, and is not barred from by an effect.
    #[inline(always)]
    pub fn usable(&self, state: &BattleState, agent: Agent) -> Mask {
        let unit = &state.units[agent];
        let payable = self.body_tables(agent).payable(unit.fighter.fp, unit.ammunition);
        match state.conditions.get(agent) {
            None => payable,
            Some(own) if state.now < own.disabled.1 => payable.without(own.spent | own.disabled.0),
            Some(own) => payable.without(own.spent),
        }
    }

    #[inline]
    pub fn count_use(&self, state: &mut BattleState, agent: Agent, action: Action) {
        if let Some(own) = state.conditions.get_mut(agent) {
            own.declared[action] += 1;
            own.spent = own
                .spent
                .with(action, self.body_tables(agent).skills[action].uses == Some(own.declared[action]));
        }
    }

    /// The damage that effects add to an attack: the attacker's attack bonus minus the target's armour bonus.
    #[inline]
    pub fn edge(state: &BattleState, attacker: Agent, target: Agent) -> i32 {
        let totals = |agent: Agent| state.conditions[agent].totals(state.now);
        if state.conditions.is_empty() { 0 } else { totals(attacker)[0] - totals(target)[1] }
    }

    /// Applies the effect of `agent`'s `action` to `target`. Each part of it replaces any earlier effect of the
    /// same kind, so effects do not stack.
    #[cold]
    pub fn affect(
        &self,
        state: &mut BattleState,
        [agent, target]: [Agent; 2],
        action: Action,
        sink: &mut AnySink,
    ) {
        let Some(effect) = &self.body_tables(agent).skills[action].effect else { return };
        let (own, last) = (&mut state.conditions[target], state.now + effect.ticks);
        for (amount, both) in [effect.attack, effect.armour].into_iter().zip(&mut own.changes) {
            if amount != 0 {
                both[usize::from(amount < 0)] = (amount, last);
            }
        }
        if !effect.disables.is_empty() {
            let barred = |(action, skill): &(Action, &crate::combat::Skill)| {
                effect.disables.contains(&skill.kind) && (skill.kind != SkillKind::Move || *action < WAIT)
            };
            let skills = self.body_tables(target).skills.iter().enumerate();
            own.disabled = (skills.filter(barred).map(|(action, _)| action).collect(), last);
        }
        sink.record(state.now, Event::Affected { agent, target, action, ticks: effect.ticks });
    }

    /// Picks the target of an action with an effect. Among those in range it prefers one that has no similar effect
    /// yet, and then the foe with the least hp or, for a boost, the most wounded friend.
    #[cold]
    pub fn aim_effect(&self, state: &BattleState, agent: Agent, action: Action) -> Option<Agent> {
        let (skill, percept) = (&self.body_tables(agent).skills[action], &state.percepts[agent]);
        let effect = skill.effect.as_ref()?;
        let within = |seen: &&Seen| u32::from(seen.distance()) <= skill.range;
        let already = |other: Agent| state.conditions[other].has(effect, state.now);
        if skill.kind == SkillKind::Boost {
            let friends =
                [agent].into_iter().chain(percept.allies.list().iter().filter(within).map(Seen::agent));
            friends.min_by_key(|&friend| (already(friend), state.units[friend].hp_percent))
        } else {
            let foes = percept.foes.list().iter().filter(within).map(Seen::agent);
            foes.min_by_key(|&foe| (already(foe), state.units[foe].fighter.hp))
        }
    }

    /// The values of the senses that [`describe`] gives.
    pub fn effect_senses(state: &BattleState, agent: Agent) -> [f32; 2 * SENSES.len()] {
        let flags = |agent: Option<Agent>| Some(state.conditions.get(agent?)?.flags(state.now));
        let both = [Some(agent), state.percepts[agent].foes.first().map(Seen::agent)]
            .map(|agent| flags(agent).unwrap_or_default());
        std::array::from_fn(|index| both.as_flattened()[index].into())
    }
}
