//! Scores minds in parallel.

use hexgym_env::gym::{Tally, play};
use hexgym_env::{AnyGame, Game, Seed, WithGame};
use hexgym_minds::AnyMind;
use rayon::prelude::*;
use std::ops::Range;

/// Episodes to a job, times the agents in the game. It is fixed, so sums are the same on any threads.
pub(crate) const JOB_SIZE: u64 = 1024;

/// Jobs whose results are held at once.
const JOBS_AT_ONCE: u64 = 1024;

/// Plays `episodes` as [`play`] does, on all of rayon's threads, with one mind for each agent.
///
/// After each job `keep_going` is told how many episodes the job played. Once it answers false, the
/// result is `None`.
pub fn evaluate(
    game: &AnyGame,
    minds: &[AnyMind],
    faction: usize,
    seed: Seed,
    episodes: Range<u64>,
    keep_going: &(dyn Fn(u64) -> bool + Sync),
) -> Option<Tally> {
    let size = (JOB_SIZE / minds.len() as u64).max(1);
    let jobs = episodes.end.saturating_sub(episodes.start).div_ceil(size);
    let mut total = Tally::default();
    for first in (0..jobs).step_by(JOBS_AT_ONCE as usize) {
        let run = |job: u64| {
            let start = episodes.start + job * size;
            let episodes = start..episodes.end.min(start.saturating_add(size));
            let tally = game.specialise(Job { minds: &mut minds.to_vec(), faction, seed, episodes });
            keep_going(tally.episodes()).then_some(tally)
        };
        let tallies: Option<Vec<Tally>> =
            (first..jobs.min(first + JOBS_AT_ONCE)).into_par_iter().map(run).collect();
        tallies?.into_iter().for_each(|tally| total += tally);
    }
    Some(total)
}

struct Job<'a> {
    minds: &'a mut [AnyMind],
    faction: usize,
    seed: Seed,
    episodes: Range<u64>,
}

impl WithGame for Job<'_> {
    type Output = Tally;

    fn with<G: Game + Clone>(self, game: &G) -> Tally {
        play(game, self.minds, self.faction, self.seed, self.episodes)
    }
}
