//! Keeps each faction's influence map, which is computed from the combatants that the faction knows of.
//!
//! A *source* is one known combatant, and a cell's *reading* sums the influence of the sources within range, in agent
//! order. Nearby cells are read together in one SIMD vector, and sources that are out of range of them all are skipped.

use super::super::model::{BattleState, Influence, MOST_FACTIONS, NONE, Reading, Rules, Source};
use crate::Agent;
use crate::board::{Cell, Hex};
use crate::simd::baseline;
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};

/// How many cells are read together.
const AT_ONCE: usize = 8;
/// With more than `LARGE_ARMY` known sources, they are sorted by position, so that the cells read together are close.
/// The order goes left to right along bands of `BAND` rows.
const BAND: i32 = 4;
const LARGE_ARMY: usize = 128;

impl Rules {
    #[inline(always)]
    fn source(&self, state: &BattleState, agent: Agent, expires: u32) -> Source {
        let (unit, acts) = (&state.units[agent], !self.body_tables(agent).body.skills.is_empty());
        let strength = (unit.fighter.hp * u32::from(unit.on_board && acts)) as f32;
        Source { cell: unit.cell, hex: self.board.ground(unit.cell).hex, strength, expires }
    }

    /// Updates the faction's map with what `agent` sees. It erases the sources whose remembered cells are in sight, and
    /// then records everyone in sight. `with_own` may be false if `redraw_maps` follows, because that records all of
    /// the faction's own members.
    pub(super) fn note_sightings(
        &self,
        influence: &Influence,
        state: &mut BattleState,
        agent: Agent,
        with_own: bool,
    ) {
        let (member, from) = (&self.members[agent], state.units[agent].cell);
        let (look, centre, sight) =
            (member.eye.looking_from(from), self.board.ground(from).hex, member.tables.body.sight);
        let skipped = if with_own { 0..0 } else { self.factions[member.faction].members.clone() };
        let mut maps = std::mem::take(&mut state.optional.maps);
        let map = &mut maps[member.faction];
        for block in map
            .blocks()
            .filter(|block| !(skipped.contains(&(16 * block)) && skipped.contains(&(16 * block + 15))))
        {
            for other in map.near(baseline(), block, [centre; 2], sight as i32) {
                if !skipped.contains(&other) && look(map.sources()[other].cell, 0).1 {
                    map.set(other, Source::default());
                }
            }
        }
        let has_allies = self.factions.iter().filter(|faction| faction.team == member.team).count() > 1;
        for (_, team) in
            (0..).zip(&state.teams).filter(|(team, _)| with_own || has_allies || *team != member.team)
        {
            team.positions.around(baseline(), centre, sight, |(cell, other)| {
                if look(cell, 0).1 {
                    map.set(other.into(), self.source(state, other.into(), state.now + influence.memory));
                }
            });
        }
        state.optional.maps = maps;
    }

    /// For each faction, refreshes its own members, forgets expired sightings, and recomputes the stored readings, the
    /// front and the weak spot.
    pub(super) fn redraw_maps(&self, influence: &Influence, state: &mut BattleState) {
        for (faction, own) in self.factions.iter().enumerate() {
            let (mut order, mut count) = (std::mem::take(&mut state.optional.maps[faction].order), 0);
            for agent in 0..self.members.len() {
                let mut source = state.optional.maps[faction].sources()[agent];
                if own.members.contains(&agent) {
                    source = self.source(state, agent, u32::MAX);
                    state.optional.maps[faction].set(agent, source);
                } else if source.strength > 0.0 && source.expires <= state.now {
                    source = Source::default();
                    state.optional.maps[faction].set(agent, source);
                }
                // The sort key has the band, then the column, and then the agent in its lowest 11 bits.
                let place = (source.hex.r / BAND) << 11 | (source.hex.q + source.hex.r / 2).clamp(0, 2047);
                order[count] = (place as u32) << 11 | agent as u32;
                count += usize::from(source.strength > 0.0);
            }
            if count > LARGE_ARMY {
                order[..count].sort_unstable();
            }
            for keys in order[..count].chunks(AT_ONCE) {
                let (mut cells, agents) = ([0; AT_ONCE], keys.iter().map(|&key| key as usize % (1 << 11)));
                let sources = state.optional.maps[faction].sources();
                cells.iter_mut().zip(agents.clone()).for_each(|(cell, agent)| *cell = sources[agent].cell);
                let readings = self.readings(influence, state, faction, &cells[..keys.len()]);
                agents
                    .zip(readings)
                    .for_each(|(agent, reading)| state.optional.maps[faction].readings[agent] = reading);
            }
            let places = self.find_places(influence, state, faction);
            let map = &mut state.optional.maps[faction];
            (map.order, map.places, map.is_drawn) = (order, places, true);
        }
    }

    /// Finds the front and the weak spot. The front is the last cell that the faction controls on the straight line
    /// from its strongest position to the enemy's. The weak spot is the known enemy's cell where the faction's
    /// control is highest.
    fn find_places(&self, influence: &Influence, state: &BattleState, faction: usize) -> Option<[Cell; 2]> {
        let (own, map) = (&self.factions[faction], &state.optional.maps[faction]);
        let spots = |friendly: bool| {
            let known = map.sources().iter().zip(&map.readings).zip(&self.members);
            known
                .filter(move |((source, _), member)| {
                    source.strength > 0.0 && (member.team == own.team) == friendly
                })
                .map(|((source, reading), _)| (reading.control, source.cell))
        };
        let by_control = |a: &(f32, Cell), b: &(f32, Cell)| a.0.total_cmp(&b.0);
        let (stronghold, weak_spot) =
            (spots(false).min_by(by_control)?.1, spots(false).max_by(by_control)?.1);
        let onward = |cell: Cell| {
            let on_map = self
                .board
                .around(cell, own.facing)
                .into_iter()
                .filter(|&next| self.board.ground(next).terrain.is_some());
            on_map.min_by_key(|&next| self.board.distance(next, stronghold)).filter(|_| cell != stronghold)
        };
        let mut front = spots(true).max_by(by_control)?.1;
        loop {
            let (mut line, mut count) = ([0; AT_ONCE], 0);
            for (own, cell) in line.iter_mut().zip(std::iter::successors(onward(front), |&cell| onward(cell)))
            {
                (*own, count) = (cell, count + 1);
            }
            let readings = self.readings(influence, state, faction, &line[..count]);
            let held = readings[..count].iter().take_while(|reading| reading.control >= 0.0).count();
            front = line[..held].last().copied().unwrap_or(front);
            if held < AT_ONCE {
                return Some([front, weak_spot]);
            }
        }
    }

    /// The reading in one cell. If a known combatant stands there and the map is up to date, the stored one is used.
    #[inline]
    pub fn reading(&self, influence: &Influence, state: &BattleState, faction: usize, cell: Cell) -> Reading {
        let (map, occupant) = (&state.optional.maps[faction], state.occupants[cell as usize]);
        let is_stored = |source: &Source| source.cell == cell && source.strength > 0.0;
        match map.is_drawn && occupant != NONE && is_stored(&map.sources()[usize::from(occupant)]) {
            true => map.readings[usize::from(occupant)],
            false => self.readings(influence, state, faction, &[cell])[0],
        }
    }

    /// The readings in up to [`AT_ONCE`] cells.
    pub fn readings(
        &self,
        influence: &Influence,
        state: &BattleState,
        faction: usize,
        cells: &[Cell],
    ) -> [Reading; AT_ONCE] {
        let (map, mut coordinates) = (&state.optional.maps[faction], [[0.0; AT_ONCE]; 2]);
        let [mut least, mut most] = [4096, -4096].map(|far| Hex { q: far, r: far });
        for (place, &cell) in cells.iter().enumerate() {
            let Hex { q, r } = self.board.ground(cell).hex;
            (coordinates[0][place], coordinates[1][place]) = (q as f32, r as f32);
            (least, most) =
                (Hex { q: least.q.min(q), r: least.r.min(r) }, Hex { q: most.q.max(q), r: most.r.max(r) });
        }
        crate::dispatch_up_to_avx2!(state.level.unwrap_or(Level::baseline()), simd => {
            let (qs, rs) = (f32x8::load_array(simd, coordinates[0]), f32x8::load_array(simd, coordinates[1]));
            let zero = f32x8::splat(simd, 0.0);
            let mut sums = [zero; MOST_FACTIONS];
            for block in map.blocks() {
                for agent in map.near(simd, block, [least, most], influence.range) {
                    let Source { hex, strength, .. } = map.sources()[agent];
                    let (q, r) = (qs - hex.q as f32, rs - hex.r as f32);
                    let added = influence.falloff.shares(simd, q.abs().max(r.abs()).max((q + r).abs())) * strength;
                    sums[self.members[agent].team] += added.simd_lt(influence.threshold).select(zero, added);
                }
            }
            let own = std::mem::replace(&mut sums[self.factions[faction].team], zero);
            let (mut first, mut second, mut danger) = (zero, zero, zero);
            for &sum in &sums[..self.team_hp.len()] {
                (first, second, danger) = (first.max(sum), second.max(first.min(sum)), danger + sum);
            }
            let control = own.max(own.simd_lt(first).select(second, zero)) - first;
            std::array::from_fn(|place| Reading { control: control[place], danger: danger[place] })
        })
    }
}
