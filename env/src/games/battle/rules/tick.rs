//! Advancing a battle through time. Ticks in which nothing is due are skipped.

use super::super::model::{BattleState, DROP, ItemPlace, NONE, Pulse, Rules, WAIT};
use crate::board::Cell;
use crate::chance::AnyChance;
use crate::combat::fighter::{NEVER, Phase, percent};
use crate::combat::{Edge, SkillKind};
use crate::event::AnySink;
use crate::{Action, Agent, Chance, Event, Sink, Status};
use fearless_simd::{Level, Simd};

impl Rules {
    /// Declares the due agents' `actions`, and runs ticks until someone must act. A reset passes `None`, so that the
    /// agents that are due at tick 0 perceive before any tick runs.
    pub fn run(
        &self,
        state: &mut BattleState,
        actions: Option<&[Action]>,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) -> Status {
        crate::dispatch_up_to_avx2!(state.level.unwrap_or(Level::baseline()), simd => {
            if let Some(actions) = actions {
                self.declare_all(state, actions, sink);
            }
            let mut is_first = actions.is_none();
            loop {
                if !std::mem::take(&mut is_first) {
                    self.run_tick(state, chance, sink);
                }
                if let Some(status) = self.conclude_tick(simd, state) {
                    break status;
                }
            }
        })
    }

    #[inline(always)]
    fn declare_all(&self, state: &mut BattleState, actions: &[Action], sink: &mut AnySink) {
        for place in 0..state.due.len() {
            let agent = state.due[place];
            sink.record(state.now, Event::Declared { agent, action: actions[agent] });
            match self.led_by(agent) {
                None => self.declare(state, agent, actions[agent], sink),
                Some(faction) => self.give_order(state, faction, actions[agent]),
            }
        }
    }

    /// Runs the next tick in which something is due.
    #[inline(always)]
    fn run_tick(&self, state: &mut BattleState, chance: &mut AnyChance, sink: &mut AnySink) {
        let mut ending = std::mem::take(&mut state.ending);
        // Something is due in nearly every tick of a busy battle, so try the next one first.
        let mut count = self.list_ending(state, state.now + 1, &mut ending);
        state.now = if count > 0 { state.now + 1 } else { self.next_tick(state) };
        if count == 0 {
            count = self.list_ending(state, state.now, &mut ending);
        }
        state.due.clear();
        state.due.extend(ending[..count].iter().map(|&agent| Agent::from(agent)));

        shuffle(&mut ending[..count], chance);
        for &agent in &ending[..count] {
            if state.units[usize::from(agent)].fighter.completes(state.now) {
                self.complete(state, agent.into(), chance, sink);
            }
        }
        state.ending = ending;
        state.due.iter().for_each(|&agent| state.units[agent].fighter.expire(state.now));
        self.pulse(state, sink);
        if self.has_pulsing_effects() {
            self.pulse_effects(state, sink);
        }
        self.run_command(state, chance, sink);
        if let Some(optional) = &self.optional {
            self.run_optional(optional, state, chance, sink);
        }
        self.keep_the_free(state);
    }

    /// Removes from `state.due` the combatants that cannot act, such as the dead and the stunned.
    #[inline(always)]
    fn keep_the_free(&self, state: &mut BattleState) {
        let mut kept = 0;
        for place in 0..state.due.len() {
            let agent = state.due[place];
            self.refresh_visible(state, agent);
            let unit = &state.units[agent];
            state.due[kept] = agent;
            kept += usize::from(
                unit.on_board
                    & (unit.fighter.phase == Phase::Free)
                    & !self.body_tables(agent).body.skills.is_empty(),
            );
        }
        state.due.truncate(kept);
    }

    /// Writes the combatants whose phase ends at `tick` to the start of `ending`, and returns how many there are.
    #[inline]
    fn list_ending(&self, state: &BattleState, tick: u32, ending: &mut [u16]) -> usize {
        let mut count = 0;
        for (agent, unit) in state.units.iter().enumerate() {
            ending[count] = agent as u16;
            count += usize::from(unit.fighter.until == tick);
        }
        count
    }

    /// The next tick at which something is due: the end of a phase, a pulse, an order, a timer or the clock.
    fn next_tick(&self, state: &BattleState) -> u32 {
        let fighters = state.units.iter().map(|unit| unit.fighter.until).fold(NEVER, u32::min);
        let pulses = self.pulses.iter().map(|pulse| (state.now / pulse.every() + 1) * pulse.every());
        let effects = if self.has_pulsing_effects() { Self::next_effect_tick(state) } else { NEVER };
        let timers =
            [self.settings.clock, self.next_command_tick(state), self.next_objective_tick(state), effects];
        let creatures = state.optional.creatures.iter().map(|creature| creature.timer);
        pulses.chain(timers).chain(creatures).fold(fighters, u32::min)
    }

    /// Ends the battle if it is decided, and otherwise lets the agents that are due perceive. Returns `None` if the
    /// battle goes on and nobody is due.
    #[inline(always)]
    fn conclude_tick(&self, simd: impl Simd, state: &mut BattleState) -> Option<Status> {
        if let Some(status) = self.judge(state) {
            state.due.clear();
            if status == Status::CutOff {
                self.perceive_for_bootstrap(state);
            }
            return Some(status);
        }
        match &self.optional {
            None => self.perceive_all(simd, state),
            Some(optional) => self.perceive_all_with(optional, state),
        }
        self.wake_leaders(state);
        (!state.due.is_empty()).then_some(Status::Running)
    }

    /// Gives every surviving agent a fresh observation at a truncation, so that a learner can bootstrap from it.
    #[cold]
    fn perceive_for_bootstrap(&self, state: &mut BattleState) {
        for agent in 0..self.spec.agents.len() {
            match self.led_by(agent) {
                None if state.units[agent].on_board => self.perceive_alone(state, agent),
                Some(faction) if state.leaders[faction].living > 0 => self.brief_on_any_squad(state, faction),
                _ => {}
            }
        }
    }

    /// Applies the action that a combatant has finished winding up.
    #[inline(always)]
    fn complete(&self, state: &mut BattleState, agent: Agent, chance: &mut AnyChance, sink: &mut AnySink) {
        let (body_tables, unit, now) = (self.body_tables(agent), &mut state.units[agent], state.now);
        let (action, target) = (usize::from(unit.fighter.skill), unit.target as Agent);
        let skill = &body_tables.skills[action];
        unit.fighter.release();
        match skill.kind {
            SkillKind::Move if action < WAIT => self.arrive(state, agent, sink),
            SkillKind::Move if action == DROP => self.drop_flag(state, agent, sink),
            SkillKind::Move | SkillKind::Guard => {}
            SkillKind::Rest => sink.record(
                now,
                Event::Rested { agent, fp: unit.fighter.rest(skill.restores, &body_tables.body) },
            ),
            SkillKind::Reload => {
                unit.ammunition = body_tables.body.ammunition;
                sink.record(now, Event::Reloaded { agent });
            }
            _ if self.sees_combatant(state, agent, target).is_none_or(|distance| distance > skill.range) => {
                sink.record(now, Event::OutOfReach { agent, target });
            }
            SkillKind::Heal => {
                let before = state.units[target].fighter.hp;
                let hp = state.units[target].fighter.heal(skill.restores, &self.body_tables(target).body);
                sink.record(now, Event::Healed { agent, target, hp });
                if skill.cures && state.conditions[target].cure(now) {
                    sink.record(now, Event::Cured { agent, target });
                }
                self.note_hp(state, target, before, sink);
            }
            SkillKind::Boost => self.affect(state, [agent, target], action, sink),
            SkillKind::Attack if state.conditions.is_empty() => {
                self.strike(state, [agent, target], action, Edge::default(), chance, sink);
            }
            SkillKind::Attack => self.attack_with_mechanics(state, [agent, target], action, chance, sink),
        }
    }

    #[inline(always)]
    fn arrive(&self, state: &mut BattleState, agent: Agent, sink: &mut AnySink) {
        let (member, cell) = (&self.members[agent], state.units[agent].target);
        if state.occupants[cell as usize] != NONE {
            return sink.record(state.now, Event::Bumped { agent });
        }
        self.shift(state, agent, cell);
        let (x, y) = self.board.ground(cell).hex.to_offset();
        sink.record(state.now, Event::Moved { agent, x, y });
        if !self.items.is_empty() {
            self.take_items(state, agent, sink);
        }
        if self.factions[member.faction].escape.is_some_and(|zone| self.zones[zone].holds(cell))
            && !self.is_escorted_to(agent, cell)
        {
            sink.record(state.now, Event::Fled { agent });
            state.teams[member.team].hp -= u64::from(state.units[agent].fighter.hp);
            self.remove(state, agent, sink);
        }
    }

    /// Puts a combatant in another cell, which is empty.
    #[inline(always)]
    pub fn shift(&self, state: &mut BattleState, agent: Agent, cell: Cell) {
        let unit = &mut state.units[agent];
        (state.occupants[unit.cell as usize], state.occupants[cell as usize]) = (NONE, agent as u16);
        (unit.cell, unit.cover) = (cell, self.board.ground(cell).cover);
        state.teams[self.members[agent].team].positions.set(&self.board, unit.slot, cell);
    }

    fn take_items(&self, state: &mut BattleState, agent: Agent, sink: &mut AnySink) {
        let (member, unit) = (&self.members[agent], &mut state.units[agent]);
        for (index, (place, item)) in state.items.iter_mut().zip(&*self.items).enumerate() {
            match item.score {
                _ if *place != ItemPlace::Lying(unit.cell) => continue,
                Some(_) if !self.takes_food(agent, unit.cell) => continue,
                Some(score) => {
                    (*place, state.teams[member.team].score) =
                        (ItemPlace::Eaten, state.teams[member.team].score.saturating_add(score))
                }
                None if unit.carrying == NONE && self.wants_flag(member.faction, index) => {
                    (*place, unit.carrying) = (ItemPlace::Carried(agent), index as u16);
                }
                None => continue,
            }
            sink.record(state.now, Event::Took { agent, flag: item.score.is_none() });
        }
    }

    pub fn drop_flag(&self, state: &mut BattleState, agent: Agent, sink: &mut AnySink) {
        let unit = &mut state.units[agent];
        if let Some(place) = state.items.get_mut(usize::from(std::mem::replace(&mut unit.carrying, NONE))) {
            *place = ItemPlace::Lying(unit.cell);
            sink.record(state.now, Event::Dropped { agent });
        }
    }

    /// Updates everything that depends on a combatant's hp, which was `before` until now. Removes the combatant and
    /// returns `true` if it is dead.
    #[inline]
    pub fn note_hp(&self, state: &mut BattleState, agent: Agent, before: u32, sink: &mut AnySink) -> bool {
        let (unit, team) = (&mut state.units[agent], &mut state.teams[self.members[agent].team]);
        unit.hp_percent = percent(unit.fighter.hp, self.body_tables(agent).body.hp) as u8;
        team.hp = team.hp + u64::from(unit.fighter.hp) - u64::from(before);
        let dead = unit.fighter.hp == 0;
        if self.mechanics.below_hp {
            self.body_tables(agent).limits.report_unlocked(agent, [before, unit.fighter.hp], state.now, sink);
        }
        if dead {
            self.remove(state, agent, sink);
        }
        self.refresh_visible(state, agent);
        dead
    }

    /// Takes a combatant that died or fled off the board.
    #[cold]
    fn remove(&self, state: &mut BattleState, agent: Agent, sink: &mut AnySink) {
        self.drop_flag(state, agent, sink);
        let unit = &mut state.units[agent];
        unit.fighter.release();
        unit.on_board = false;
        let slot = unit.slot;
        state.occupants[unit.cell as usize] = NONE;
        if let Some(moved) = state.teams[self.members[agent].team].positions.remove(&self.board, slot) {
            state.units[usize::from(moved)].slot = slot;
        }
        self.note_loss(state, agent);
        self.await_return(state, agent);
    }

    /// Applies the passive recovery, and the healing or harm from terrain, that is due in this tick.
    #[inline]
    fn pulse(&self, state: &mut BattleState, sink: &mut AnySink) {
        let now = state.now;
        for pulse in self.pulses.iter().filter(|pulse| now.is_multiple_of(pulse.every())) {
            for (agent, member) in self.members.iter().enumerate() {
                let (unit, body) = (&mut state.units[agent], &member.tables.body);
                let (hp, fp) = match *pulse {
                    _ if !unit.on_board => continue,
                    Pulse::Recovery(body, gain) if body.is_none_or(|body| body == member.body) => {
                        (gain.hp as i32, gain.fp)
                    }
                    Pulse::Terrain { index, hp, .. }
                        if self.board.ground(unit.cell).terrain == Some(index) =>
                    {
                        (hp, 0)
                    }
                    _ => continue,
                };
                let before = unit.fighter.hp;
                unit.fighter.rest(fp, body);
                unit.fighter.hp = before.saturating_add_signed(hp).min(body.hp);
                if unit.fighter.hp < before {
                    sink.record(now, Event::Harmed { agent, hp: before - unit.fighter.hp });
                }
                if unit.fighter.hp == 0 {
                    sink.record(now, Event::Died { agent });
                }
                self.note_hp(state, agent, before, sink);
            }
        }
    }
}

/// A Fisher-Yates shuffle, so that actions which finish in the same tick apply in random order.
#[inline]
fn shuffle(items: &mut [u16], chance: &mut AnyChance) {
    for last in 1..items.len() {
        let [die, ..] = chance.roll().dice();
        items.swap(last, chance.pick(die, last as u32 + 1) as usize);
    }
}
