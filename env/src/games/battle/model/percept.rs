//! A combatant's percept (what it has seen), and the search for the nearest combatants that fills it in.

use crate::Mask;
use crate::board::Cell;
use crate::board::paths::Goal;
use crate::board::sight::Seen;
use fearless_simd::i32x4;
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;

/// How many of the nearest foes and allies a combatant keeps track of.
pub(crate) const FOES: usize = 4;
pub(crate) const ALLIES: usize = 3;

/// What one combatant perceived when it was last due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Percept {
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
pub(crate) struct Nearest<const MOST: usize> {
    seen: [Seen; MOST],

    /// How many of that side are in sight within one step, and within three.
    pub adjacent: u8,
    pub near: u8,
}

/// The running result of a search for the nearest combatants of one side.
#[derive(Clone, Copy)]
pub(crate) struct Sightings<S: Simd> {
    /// The four lowest [`Seen`] values, which are the nearest combatants, in ascending order. For allies, the first
    /// is the observer itself.
    lowest: i32x4<S>,
    /// One bit for each cell within three steps where someone was seen, indexed by the cell's rank (its position in
    /// order of distance). The higher bits are meaningless.
    close: u64,
}

impl<S: Simd> Sightings<S> {
    #[inline(always)]
    pub fn new(simd: S, nobody: Seen) -> Self {
        Self { lowest: i32x4::splat(simd, nobody.0), close: 0 }
    }

    /// One bit for each direction in which someone is adjacent.
    #[inline(always)]
    pub fn neighbours(&self) -> u8 {
        (self.close >> 1) as u8 & 0x3F
    }

    /// Whether a search out to `radius` is enough: it covers all of `sight`, or it has found the nearest four.
    #[inline(always)]
    pub fn is_complete(&self, radius: u32, sight: u32) -> bool {
        radius == sight || u32::from(Seen(self.lowest.to_array()[3]).distance()) <= radius
    }

    /// Records a combatant if it is `seen`. The insertion is branchless, since the CPU cannot predict who is
    /// nearer.
    #[inline(always)]
    pub fn note(&mut self, (place, seen): (Seen, bool)) {
        let key = Seen(select_unpredictable(seen, place.0, i32::MAX));
        self.lowest = self.lowest.min(self.lowest.shift_elements_right::<1>(0).max(key.0));
        self.close |= 1 << key.rank().min(63);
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
    pub fn gather(found: &Sightings<impl Simd>) -> Self {
        let (lowest, within) =
            (found.lowest.to_array(), |ranks: u32| (found.close & ((1 << ranks) - 2)).count_ones() as u8);
        Self {
            seen: std::array::from_fn(|place| Seen(lowest[4 - MOST + place])),
            adjacent: within(7),
            near: within(37),
        }
    }
}
