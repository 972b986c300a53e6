//! What a combatant perceives when it is due to act. Its senses, its action mask and its actions learn of other
//! combatants only through this, so nothing that is out of sight leaks into them.

use super::objective::Objective;
use super::rules::Rules;
use super::state::{BattleState, NONE};
use crate::board::paths::Goal;
use crate::board::sight::Seen;
use crate::board::{Cell, Hex};
use crate::{Agent, Mask};
use std::hint::{black_box, select_unpredictable};
use std::ops::RangeInclusive;
use wide::{i32x4, u16x16};

/// How many of the nearest foes and allies a combatant keeps track of.
pub(super) const FOES: usize = 4;
pub(super) const ALLIES: usize = 3;

/// With more combatants than this, scanning the cells in sight is faster than scanning the combatants.
const CROWD: usize = 2000;
/// The SIMD width of a scan over cells. `BattleState::occupants` is padded with this many empty cells, so that a
/// vector load can start at any cell.
pub(super) const CELLS_AT_ONCE: usize = 16;
/// When more combatants than this are due, their sight tables are prefetched.
const MANY_DUE: usize = 100;
/// The radius of the first, short search for allies. It must cover the three steps that [`Nearest::near`] counts.
const GLANCE: u32 = 4;

/// What one combatant perceived when it was last due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Percept {
    pub legal: Mask,
    pub foes: Nearest<FOES>,
    pub allies: Nearest<ALLIES>,
    /// One bit for each direction that it can step in, counted from its facing.
    pub open: u8,
    /// The indices in `allies` of the most wounded ally and of the nearest ally that can heal others. Each is
    /// [`ALLIES`] if there is no such ally.
    pub wounded: u8,
    pub healer: u8,
    pub wounded_percent: u8,
    /// The pathfinding goal that its faction's first objective gives it, and the cell that represents that goal in
    /// its senses.
    pub objective: (Goal, Cell),
}

/// The nearest combatants of one side that are in sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Nearest<const MOST: usize> {
    seen: [Seen; MOST],

    /// How many of that side are in sight within one step, and within three.
    pub adjacent: u8,
    pub near: u8,
}

/// The running result of a search for the nearest combatants of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sightings {
    /// The four lowest [`Seen`] values, which are the nearest combatants, in ascending order. For allies, the first
    /// is the observer itself.
    lowest: i32x4,
    /// One bit for each cell within three steps where someone was seen, indexed by the cell's rank (its position in
    /// order of distance). The higher bits are meaningless.
    close: u64,
}

impl Sightings {
    #[inline(always)]
    pub fn new(nobody: Seen) -> Self {
        Self { lowest: i32x4::splat(nobody.0), close: 0 }
    }

    /// One bit for each direction in which someone is adjacent.
    #[inline(always)]
    pub fn neighbours(&self) -> u8 {
        (self.close >> 1) as u8 & 0x3F
    }

    /// Whether looking further than `radius` would change nothing.
    #[inline(always)]
    fn is_complete(&self, radius: u32, sight: u32) -> bool {
        radius == sight || u32::from(Seen(self.lowest.to_array()[3]).distance()) <= radius
    }

    /// Records a combatant if it is `seen`. The insertion is branchless, since the CPU cannot predict who is
    /// nearer.
    #[inline(always)]
    pub fn note(&mut self, (place, seen): (Seen, bool)) {
        let key = Seen(select_unpredictable(seen, place.0, i32::MAX));
        let [a, b, c, _] = self.lowest.to_array();
        self.lowest = self.lowest.min(i32x4::from([0, a, b, c]).max(i32x4::splat(key.0)));
        self.close |= 1 << key.rank().min(63);
    }
}

/// Updates the percept of every combatant that is due. It is also compiled for newer CPUs, chiefly for their
/// bit-counting instructions.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn perceive_all(rules: &Rules, state: &mut BattleState) {
    if state.due.len() > MANY_DUE {
        // A large map's tables do not fit in the cache. Touching them first in one short loop lets the cache misses
        // overlap.
        for &agent in &state.due {
            let cell = state.units[agent].cell;
            let seen = rules.eye(agent).seen_from(cell);
            black_box((seen[0], seen[seen.len() - 1], rules.board.ground(cell).cover));
        }
    }
    for place in 0..state.due.len() {
        rules.perceive(state, state.due[place]);
    }
}

impl Default for Percept {
    fn default() -> Self {
        let objective = (Goal::Cell(0), 0);
        Self {
            legal: Mask::EMPTY,
            foes: Nearest::NOBODY,
            allies: Nearest::NOBODY,
            open: 0,
            wounded: ALLIES as u8,
            healer: ALLIES as u8,
            wounded_percent: 100,
            objective,
        }
    }
}

impl<const MOST: usize> Nearest<MOST> {
    pub const NOBODY: Self = Self { seen: [Seen(i32::MAX); MOST], adjacent: 0, near: 0 };

    /// The combatants in the filled slots, nearest first.
    #[inline]
    pub fn list(&self) -> &[Seen] {
        &self.seen[..self.seen.iter().filter(|seen| seen.distance() != Seen::FAR).count()]
    }

    /// The nearest combatant, if any is in sight.
    #[inline(always)]
    pub fn first(&self) -> Option<&Seen> {
        Some(&self.seen[0]).filter(|seen| seen.distance() != Seen::FAR)
    }

    /// Every slot, filled or not. An empty slot has the rank of an unseen cell, and points to the all-zero
    /// `VisibleStats`.
    #[inline(always)]
    pub fn places(&self) -> &[Seen; MOST] {
        &self.seen
    }

    /// The distance to the combatant in each slot, or [`Seen::FAR`] for an empty slot.
    #[inline]
    pub fn distances(&self) -> [u8; MOST] {
        self.seen.map(|seen| seen.distance())
    }

    /// The distance to the combatant in slot `place`, which must be filled, or 0 if `place` is `MOST`, meaning
    /// nobody.
    #[inline(always)]
    pub fn distance_to(&self, place: u8) -> u8 {
        self.seen[usize::from(place).min(MOST - 1)].distance() * u8::from(usize::from(place) < MOST)
    }

    #[inline(always)]
    pub fn gather(found: &Sightings) -> Self {
        let (lowest, within) =
            (found.lowest.to_array(), |ranks: u32| (found.close & ((1 << ranks) - 2)).count_ones() as u8);
        Self {
            seen: std::array::from_fn(|place| Seen(lowest[4 - MOST + place])),
            adjacent: within(7),
            near: within(37),
        }
    }
}

impl Rules {
    #[inline(always)]
    pub fn perceive(&self, state: &mut BattleState, agent: Agent) {
        let [allies, foes] = if self.members.len() > CROWD {
            self.look_at_cells(state, agent)
        } else {
            self.look_at_combatants(state, agent)
        };
        self.take_in(state, agent, [allies, foes], allies.neighbours() | foes.neighbours());
    }

    /// Builds a combatant's percept from the allies and foes that it has seen, and updates its search goal and its
    /// order. `taken` has one bit for each direction in which someone is adjacent.
    #[inline(always)]
    pub fn take_in(&self, state: &mut BattleState, agent: Agent, [allies, foes]: [Sightings; 2], taken: u8) {
        let (member, cell) = (&self.members[agent], state.units[agent].cell);
        let body_tables = &self.all_body_tables[member.body_tables];
        let percept = &mut state.percepts[agent];
        percept.foes = Nearest::gather(&foes);
        percept.allies = Nearest::gather(&allies);
        percept.open = self.board.exits(cell, body_tables.body.travel, member.facing) & !taken;
        // An empty ally slot reports 0% hp. Subtracting 1 wraps it to the maximum, so it is never picked as the
        // most wounded.
        let (mut wounded, mut healers) = (99 << 8 | ALLIES as u32, 1u32 << ALLIES);
        for (place, ally) in (0..).zip(percept.allies.places()) {
            let visible = &state.visible_stats[ally.agent()];
            let percent = visible.hp_percent().wrapping_sub(1);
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
            Objective::Eliminate => {
                (Goal::Cell(self.search_goal(state, agent)), self.search_goal(state, agent))
            }
            _ => self.objective_of(state, agent),
        };
        state.percepts[agent].legal = self.legal(state, agent);
    }

    /// Finds the allies and the foes in sight by scanning each team's positions.
    #[inline(always)]
    pub(super) fn look_at_combatants(&self, state: &BattleState, agent: Agent) -> [Sightings; 2] {
        let (eye, from, own) = (self.eye(agent), state.units[agent].cell, self.members[agent].team);
        let look = eye.looking_from(from);
        let (centre, sight) = (self.board.ground(from).hex, self.body_tables(agent).body.sight);
        let [mut allies, mut foes] = [Sightings::new(eye.unseen(self.members.len() as u16)); 2];
        // In a large army the nearest allies are seldom far, so try a short radius first.
        let positions = &state.teams[own].positions;
        for radius in [if positions.is_small() { sight } else { sight.min(GLANCE) }, sight] {
            allies = foes;
            positions.around(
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
    pub(super) fn look_at_cells(&self, state: &BattleState, agent: Agent) -> [Sightings; 2] {
        let (eye, from, member) = (self.eye(agent), state.units[agent].cell, &self.members[agent]);
        let (look, sight) = (eye.looking_from(from), self.body_tables(agent).body.sight);
        let [mut allies, mut foes] = [Sightings::new(eye.unseen(self.members.len() as u16)); 2];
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
            self.around(state, from, radius, NONE..=NONE, |cell, other| {
                allies.note(sighting(cell, other, true))
            });
            if allies.is_complete(radius, sight) {
                break;
            }
        }
        self.around(state, from, sight, own.clone(), |cell, other| foes.note(sighting(cell, other, false)));
        [allies, foes]
    }

    /// Visits every combatant within `radius` of `centre`, and perhaps some others, skipping the indices in
    /// `passed`.
    #[inline(always)]
    fn around(
        &self,
        state: &BattleState,
        centre: Cell,
        radius: u32,
        passed: RangeInclusive<u16>,
        mut visit: impl FnMut(Cell, u16),
    ) {
        let (radius, size) = (radius as i32, self.board.size() as i32);
        let along = |q, r| (centre as i32 + self.board.offset(Hex { q, r })).clamp(0, size) as usize;
        let [least, most, nobody] = [*passed.start(), *passed.end(), NONE].map(u16x16::splat);
        // On a narrow map the scans of successive rows overlap. `done` keeps anyone from being visited twice.
        let mut done = 0;
        for r in -radius..=radius {
            let (mut first, end) = (along(-radius - r.min(0), r).max(done), along(radius - r.max(0) + 1, r));
            while first < end {
                let occupants: &[u16; CELLS_AT_ONCE] =
                    state.occupants[first..].first_chunk().expect("padding");
                let all = u16x16::from(*occupants);
                let unwanted = (all.simd_eq(nobody) | all.max(least).min(most).simd_eq(all)).to_bitmask();
                for place in Mask::from_bits(u64::from(!unwanted as u16)).iter() {
                    visit((first + place) as Cell, occupants[place % CELLS_AT_ONCE]);
                }
                first += CELLS_AT_ONCE;
            }
            done = first;
        }
    }
}
