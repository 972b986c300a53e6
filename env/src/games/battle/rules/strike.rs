//! What an attack does when it completes on a board.

use super::super::model::{BattleState, NONE, Rules};
use crate::board::{Cell, Hex};
use crate::chance::AnyChance;
use crate::combat::Edge;
use crate::combat::fighter::Blow;
use crate::event::AnySink;
use crate::{Action, Agent, Chance, Event, Sink};

impl Rules {
    /// Rolls one strike of `agent`'s `action` on `target`, and applies it.
    #[inline(always)]
    pub(super) fn strike(
        &self,
        state: &mut BattleState,
        [agent, target]: [Agent; 2],
        action: Action,
        edge: Edge,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) {
        let (body_tables, target_tables) = (self.body_tables(agent), self.body_tables(target));
        let (skill, victim) = (&body_tables.skills[action], &mut state.units[target]);
        let blow = Blow {
            attacker: agent,
            target,
            attacker_body: &body_tables.body,
            target_body: &target_tables.body,
            attack: &skill.attack,
            guard: &target_tables.skills[usize::from(victim.fighter.skill)].guard,
            cover: if skill.range > 1 { self.board.ground(victim.cell).cover.into() } else { 0 },
            extra_damage: if self.settings.health_bands { band_damage(victim.hp_percent) } else { 0 },
            edge,
        };
        let before = victim.fighter.hp;
        let unblocked = victim.fighter.suffer(&blow, state.now, chance.roll(), chance, sink);
        if skill.effect.is_some() && unblocked && victim.fighter.hp > 0 {
            self.affect(state, [agent, target], action, sink);
        }
        if self.note_hp(state, target, before, sink) {
            self.feed(state, [agent, target], sink);
        }
    }

    /// Completes an attack whose target is in sight and not too far, in a scenario that uses any mechanic.
    #[inline(never)]
    pub(super) fn attack_with_mechanics(
        &self,
        state: &mut BattleState,
        [agent, target]: [Agent; 2],
        action: Action,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) {
        let (skill, now, centre) =
            (&self.body_tables(agent).skills[action], state.now, state.units[target].cell);
        if skill.min_range > 1 && self.board.distance(state.units[agent].cell, centre) < skill.min_range {
            return sink.record(now, Event::TooNear { agent, target });
        }
        if skill.after_move > 0 && state.conditions[agent].is_charging {
            sink.record(now, Event::Charged { agent, target, percent: skill.after_move });
        }
        if skill.area == 0 {
            return self.strike_with_edge(state, [agent, target], action, chance, sink);
        }
        sink.record(now, Event::Burst { agent, target, action, area: skill.area });
        self.strike_with_edge(state, [agent, target], action, chance, sink);
        for cell in self.cells_around(centre, skill.area) {
            let other = state.occupants[cell as usize];
            if other != NONE && self.is_foe(agent, other.into()) {
                self.strike_with_edge(state, [agent, other.into()], action, chance, sink);
            }
        }
    }

    fn strike_with_edge(
        &self,
        state: &mut BattleState,
        [agent, target]: [Agent; 2],
        action: Action,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) {
        let (skill, own) = (&self.body_tables(agent).skills[action], &state.conditions[agent]);
        let body = &self.body_tables(target).body;
        let percent = skill.bonus_against(body);
        if percent != 0 {
            sink.record(state.now, Event::Favoured { agent, target, percent });
        }
        let edge =
            own.edge(&state.conditions[target], skill.percent_against(body, own.is_charging), state.now);
        self.strike(state, [agent, target], action, edge, chance, sink);
    }

    /// The map's cells within `radius` of `centre`, other than the centre itself.
    fn cells_around(&self, centre: Cell, radius: u32) -> impl Iterator<Item = Cell> {
        let (middle, radius, map) = (self.board.ground(centre).hex, radius as i32, &self.board.map);
        let row = move |r: i32| (-radius - r.min(0)..=radius - r.max(0)).map(move |q| Hex { q, r });
        (-radius..=radius).flat_map(row).filter(|step| step.length() > 0).filter_map(move |step| {
            let (x, y) = Hex { q: middle.q + step.q, r: middle.r + step.r }.to_offset();
            let (x, y) = (usize::try_from(x).ok()?, usize::try_from(y).ok()?);
            (x < map.width() && y < map.height()).then(|| self.board.at(x, y))
        })
    }

    /// Whether `other` is an enemy of `agent` or, in a food chain, its prey.
    pub(super) fn is_foe(&self, agent: Agent, other: Agent) -> bool {
        let (own, its) = (&self.members[agent], &self.members[other]);
        self.chain().map_or(own.team != its.team, |chain| agent != other && chain.eats(own.body, its.body))
    }
}

/// The extra damage that a target takes with `health_bands`. A healthy target takes more, and a dying one less.
fn band_damage(hp_percent: u8) -> i32 {
    match hp_percent {
        100.. => 2,
        80.. => 1,
        50.. => 0,
        30.. => -1,
        _ => -2,
    }
}
