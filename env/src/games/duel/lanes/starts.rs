//! Seeds the random generators of upcoming episodes, a batch at a time so that the work is vectorised.

use super::Lanes;
use super::random::Generators;
use crate::episode::streams;
use crate::simd::LANES;
use crate::{Rng, Seed};
use fearless_simd::Level;
use std::ops::Range;

pub(crate) struct Starts {
    level: Level,
    seed: Seed,
    /// The indices of the episodes that have not started.
    waiting: Range<u64>,
    /// The index of the first episode. Batches of `LANES` episodes are counted from it.
    start: u64,
    chance: Generators,
    choices: Generators,
}

impl Starts {
    pub fn new(lanes: &Lanes, seed: Seed, waiting: Range<u64>) -> Self {
        let (chance, choices) = Default::default();
        Self { level: lanes.level, seed, start: waiting.start, waiting, chance, choices }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    fn refill(&mut self, first: u64) {
        let count = (self.waiting.end - first).min(LANES as u64) as usize;
        let Self { seed, chance, choices, .. } = self;
        // The compiler vectorises this loop for each instruction set.
        fearless_simd::dispatch!(self.level, _ => for lane in 0..count.next_multiple_of(8).min(LANES) {
            let streams = streams(seed.child(first.wrapping_add(lane as u64)));
            chance.set(lane, &streams.0);
            choices.set(lane, &streams.1);
        });
    }
}

impl Iterator for Starts {
    /// An episode's index, and its [`streams`].
    type Item = (u64, Rng, Rng);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.waiting.next()?;
        let lane = ((index - self.start) % LANES as u64) as usize;
        if lane == 0 {
            self.refill(index);
        }
        Some((index, self.chance.get(lane), self.choices.get(lane)))
    }
}
