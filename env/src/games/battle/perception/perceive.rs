//! What a combatant perceives when it is due to act. Its senses, its action mask and its actions use only this percept
//! to find other combatants, so that nothing out of sight leaks into them.

use super::super::model::{ALLIES, BattleState, CELLS_AT_ONCE, NONE, Nearest, Objective, Rules, Sightings};
use crate::board::paths::Goal;
use crate::board::{Cell, Hex};
use crate::{Agent, Mask};
use fearless_simd::prelude::*;
use fearless_simd::u16x16;
use std::hint::{black_box, select_unpredictable};
use std::ops::RangeInclusive;

/// With more combatants than this, scanning the cells in sight is faster than scanning the combatants.
const CROWD: usize = 2000;
/// When more combatants than this are due, their sight tables are prefetched.
const MANY_DUE: usize = 100;
/// The radius of the first, short search for allies. It must cover the three steps that [`Nearest::near`] counts.
const GLANCE: u32 = 4;

impl Rules {
    /// Updates the percept of every combatant that is due.
    #[inline(always)]
    pub fn perceive_all(&self, simd: impl Simd, state: &mut BattleState) {
        if state.due.len() > MANY_DUE || self.has_other_maps {
            // The tables of a large map, or of many, do not fit in the cache. Touching them first in one short loop lets the cache
            // misses overlap.
            for &agent in &state.due {
                let cell = state.units[agent].cell;
                let seen = self.eye(agent).seen_from(cell);
                black_box((seen[0], seen[seen.len() - 1], self.board.ground(cell).cover));
                let around = self.surroundings.get(usize::from(self.members[agent].outlook));
                black_box(
                    around.map(|around| (around[cell as usize][0], around[cell as usize].last().copied())),
                );
            }
        }
        for place in 0..state.due.len() {
            self.perceive(simd, state, state.due[place]);
        }
    }

    #[inline(always)]
    pub fn perceive(&self, simd: impl Simd, state: &mut BattleState, agent: Agent) {
        let [allies, foes] = if self.members.len() > CROWD {
            self.look_at_cells(simd, state, agent)
        } else {
            self.look_at_combatants(simd, state, agent)
        };
        self.take_in(state, agent, [allies, foes], allies.neighbours() | foes.neighbours());
    }

    /// Builds a combatant's percept from the allies and foes that it has seen, and updates its search goal and its
    /// order. `taken` has one bit for each direction in which someone is adjacent.
    #[inline(always)]
    pub fn take_in(
        &self,
        state: &mut BattleState,
        agent: Agent,
        [allies, foes]: [Sightings<impl Simd>; 2],
        taken: u8,
    ) {
        let (member, cell) = (&self.members[agent], state.units[agent].cell);
        let body_tables = &*member.tables;
        let percept = &mut state.percepts[agent];
        percept.foes = Nearest::gather(&foes);
        percept.allies = Nearest::gather(&allies);
        percept.open = self.board.exits(cell, body_tables.body.travel, member.facing) & !taken;
        // An empty ally slot reports 0% hp. Subtracting 1 wraps it to the maximum, so it is never picked as the
        // most wounded.
        let (mut wounded, mut healers) = (99 << 8 | ALLIES as u32, 1u32 << ALLIES);
        for (place, ally) in (0..).zip(percept.allies.places()) {
            let visible = &state.visible_stats[ally.agent()];
            let percent = visible.hp_percent.wrapping_sub(1);
            wounded = wounded.min(select_unpredictable(percent < 99, percent << 8 | place, u32::MAX));
            healers |= u32::from(visible.heals_others) << place;
        }
        (percept.wounded, percept.wounded_percent) = (wounded as u8, (wounded >> 8) as u8 + 1);
        percept.healer = healers.trailing_zeros() as u8;
        self.update_search(state, agent);
        if self.factions[member.faction].has_leader {
            self.update_order(state, agent);
            self.report(state, agent);
        }
        state.percepts[agent].objective = match self.factions[member.faction].objectives[0] {
            Objective::Eliminate if self.settings.control.is_none() => {
                (Goal::Cell(self.search_goal(state, agent)), self.search_goal(state, agent))
            }
            _ => self.objective_of(state, agent),
        };
        state.percepts[agent].legal = self.legal(state, agent);
    }

    /// Finds the allies and the foes in sight by scanning each team's positions.
    #[inline(always)]
    pub fn look_at_combatants<S: Simd>(
        &self,
        simd: S,
        state: &BattleState,
        agent: Agent,
    ) -> [Sightings<S>; 2] {
        let (eye, from, own) = (self.eye(agent), state.units[agent].cell, self.members[agent].team);
        let look = eye.looking_from(from);
        let (centre, sight) = (self.board.ground(from).hex, self.body_tables(agent).body.sight);
        let [mut allies, mut foes] = [Sightings::new(simd, eye.unseen(self.members.len() as u16)); 2];
        // In a large army the nearest allies are seldom far, so try a short radius first.
        let positions = &state.teams[own].positions;
        for radius in [if positions.is_small() { sight } else { sight.min(GLANCE) }, sight] {
            allies = foes;
            positions.around(
                simd,
                centre,
                radius,
                #[inline(always)]
                |(cell, ally)| allies.note(look(cell, ally)),
            );
            if allies.is_complete(radius, sight) {
                break;
            }
        }
        for other in 0..state.teams.len() - 1 {
            let team = &state.teams[other + usize::from(other >= own)];
            team.positions.around(
                simd,
                centre,
                sight,
                #[inline(always)]
                |(cell, foe)| foes.note(look(cell, foe)),
            );
        }
        [allies, foes]
    }

    /// Finds the allies and the foes in sight by scanning the cells around the combatant, which takes a time that
    /// does not grow with the armies.
    #[inline(always)]
    pub fn look_at_cells<S: Simd>(&self, simd: S, state: &BattleState, agent: Agent) -> [Sightings<S>; 2] {
        let (eye, from, member) = (self.eye(agent), state.units[agent].cell, &self.members[agent]);
        let (look, sight) = (eye.looking_from(from), self.body_tables(agent).body.sight);
        let [mut allies, mut foes] = [Sightings::new(simd, eye.unseen(self.members.len() as u16)); 2];
        let own = &self.factions[member.faction].members;
        let own = own.start as u16..=own.end as u16 - 1;
        let sighting = |cell, other: u16, wants_ally: bool| {
            let (place, seen) = look(cell, other);
            // Testing the faction's index range first avoids most lookups in `members`, which miss the cache in a
            // large battle.
            let is_ally = own.contains(&other) || self.members[usize::from(other)].team == member.team;
            (place, seen & (is_ally == wants_ally))
        };
        for radius in [sight.min(GLANCE), sight] {
            allies = foes;
            self.around(
                simd,
                state,
                from,
                radius,
                NONE..=NONE,
                #[inline(always)]
                |cell, other| allies.note(sighting(cell, other, true)),
            );
            if allies.is_complete(radius, sight) {
                break;
            }
        }
        self.around(
            simd,
            state,
            from,
            sight,
            own.clone(),
            #[inline(always)]
            |cell, other| foes.note(sighting(cell, other, false)),
        );
        [allies, foes]
    }

    /// Visits every combatant within `radius` of `centre`, and perhaps others. It skips the agents in `passed`.
    #[inline(always)]
    fn around(
        &self,
        simd: impl Simd,
        state: &BattleState,
        centre: Cell,
        radius: u32,
        passed: RangeInclusive<u16>,
        mut visit: impl FnMut(Cell, u16),
    ) {
        let (radius, size) = (radius as i32, self.board.size() as i32);
        let along = |q, r| (centre as i32 + self.board.offset(Hex { q, r })).clamp(0, size) as usize;
        // On a narrow map the scans of successive rows overlap. `done` keeps anyone from being visited twice.
        let mut done = 0;
        for r in -radius..=radius {
            let (mut first, end) = (along(-radius - r.min(0), r).max(done), along(radius - r.max(0) + 1, r));
            while first < end {
                let occupants: &[u16; CELLS_AT_ONCE] =
                    state.occupants[first..].first_chunk().expect("padding");
                let all = u16x16::load_array_ref(simd, occupants);
                let unwanted = (all.simd_eq(NONE) | all.max(*passed.start()).min(*passed.end()).simd_eq(all))
                    .to_bitmask();
                for place in Mask::from_bits(u64::from(!unwanted as u16)).iter() {
                    visit((first + place) as Cell, occupants[place % CELLS_AT_ONCE]);
                }
                first += CELLS_AT_ONCE;
            }
            done = first;
        }
    }
}
