//! Timed effects and limited actions on a board. A scenario whose bodies use no mechanic keeps no state for them.

use super::super::model::{BattleState, Rules};
use crate::combat::Edge;
use crate::combat::fighter::NEVER;
use crate::event::AnySink;
use crate::{Action, Agent, Event, Mask, Sink};

impl Rules {
    /// The actions that a combatant can pay for, and that neither a limit nor an effect bars.
    #[inline(always)]
    pub fn usable(&self, state: &BattleState, agent: Agent) -> Mask {
        let (unit, tables) = (&state.units[agent], self.body_tables(agent));
        let payable = tables.payable(unit.fighter.fp, unit.ammunition);
        match state.conditions.get(agent) {
            None => payable,
            Some(own) => payable.without(tables.limits.barred(own, unit.fighter.hp, state.now)),
        }
    }

    /// Counts a declared action against its limits, and adds its bonuses to the threat that its target senses.
    #[inline]
    pub(super) fn declare_with_mechanics(
        &self,
        state: &mut BattleState,
        agent: Agent,
        action: Action,
        sink: &mut AnySink,
    ) {
        let (tables, own, unit) =
            (self.body_tables(agent), &mut state.conditions[agent], &mut state.units[agent]);
        tables.limits.declare(own, agent, action, state.now, sink);
        if tables.has_percents && unit.blow > 0 {
            let target = &self.body_tables(unit.target as Agent).body;
            let percent = tables.skills[action].percent_against(target, own.is_charging);
            unit.blow = Edge { percent, ..Edge::default() }.before_armour(unit.blow) as u32;
        }
    }

    /// Applies the effect of `agent`'s `action` to `target`.
    #[cold]
    pub(super) fn affect(
        &self,
        state: &mut BattleState,
        [agent, target]: [Agent; 2],
        action: Action,
        sink: &mut AnySink,
    ) {
        let Some(effect) = &self.body_tables(agent).skills[action].effect else { return };
        state.conditions[target].apply(effect, state.now);
        if effect.hp < 0 {
            state.conditions[target].poisoner = agent;
        }
        sink.record(state.now, Event::Affected { agent, target, action, ticks: effect.ticks });
    }

    /// Whether any effect changes hp over time.
    #[inline(always)]
    pub(super) fn has_pulsing_effects(&self) -> bool {
        self.mechanics.poison | self.mechanics.regeneration
    }

    /// The next tick in which poison or regeneration acts on anyone.
    #[inline(never)]
    pub(super) fn next_effect_tick(state: &BattleState) -> u32 {
        let present = state.conditions.iter().zip(&state.units).filter(|(_, unit)| unit.on_board);
        present.map(|(own, _)| own.next_pulse()).fold(NEVER, u32::min)
    }

    /// Applies the poison and the regeneration that are due in this tick.
    #[inline(never)]
    pub(super) fn pulse_effects(&self, state: &mut BattleState, sink: &mut AnySink) {
        for agent in 0..self.members.len() {
            let (own, unit) = (&mut state.conditions[agent], &mut state.units[agent]);
            if !unit.on_board || own.next_pulse() != state.now {
                continue;
            }
            let (before, poisoner) = (unit.fighter.hp, own.poisoner);
            own.pulse(agent, &mut unit.fighter, &self.body_tables(agent).body, state.now, sink);
            if self.note_hp(state, agent, before, sink)
                && state.units[poisoner].on_board
                && self.is_foe(poisoner, agent)
            {
                self.feed(state, [poisoner, agent], sink);
            }
        }
    }
}
