//! Seeds the random generators of upcoming episodes, a batch at a time so that the work is vectorised.

use super::Lanes;
use super::random::Generators;
use crate::episode::{Schedule, streams};
use crate::simd::LANES;
use crate::{Rng, Seed};
use fearless_simd::Level;
use std::ops::Range;

pub(crate) struct Starts {
    level: Level,
    schedule: Schedule,
    /// The indices of the episodes that have not started.
    waiting: Range<u64>,
    /// How many episodes have started. Modulo `LANES`, it is the next episode's index in the batch.
    place: usize,
    chance: Generators,
    choices: Generators,
}

impl Starts {
    pub fn new(lanes: &Lanes, schedule: Schedule) -> Self {
        let (chance, choices) = Default::default();
        Self { level: lanes.level, waiting: schedule.indices.clone(), schedule, place: 0, chance, choices }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    fn refill(&mut self) {
        let (Self { level, schedule, chance, choices, .. }, mut seeds) = (self, [Seed::new(0); LANES]);
        let count = seeds.iter_mut().zip(schedule).map(|(own, (_, seed))| *own = seed).count();
        // The compiler vectorises this loop for each instruction set.
        fearless_simd::dispatch!(*level, _ => for (lane, &seed) in seeds.iter().enumerate().take(count.next_multiple_of(8)) {
            let streams = streams(seed);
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
        let (index, lane) = (self.waiting.next()?, self.place % LANES);
        if lane == 0 {
            self.refill();
        }
        self.place += 1;
        Some((index, self.chance.get(lane), self.choices.get(lane)))
    }
}
