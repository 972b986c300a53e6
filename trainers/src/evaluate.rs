//! Scores minds in parallel.

use crate::parallel;
use hexgym_env::gym::{Tally, play, play_side_by_side};
use hexgym_env::{AnyGame, Game, Mind, Seed, WithGame};
use hexgym_minds::AnyMind;
use std::ops::Range;

/// A job's minimum size, in episodes times agents. Job sizes never depend on the number of threads, so floating-point
/// sums do not either.
pub(crate) const JOB_SIZE: u64 = 1024;

/// The number of jobs whose results are held in memory at once.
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
    let count = episodes.end.saturating_sub(episodes.start);
    // Lockstep slots fall idle as a job's last episodes end, so a large evaluation uses many episodes per slot.
    let plenty =
        if game.spec().lockstep > 1 { (count / 64).min(32 * game.spec().lockstep as u64) } else { 1 };
    let size = (JOB_SIZE / minds.len() as u64).max(plenty).max(1);
    let jobs = count.div_ceil(size);
    let mut total = Tally::default();
    for first in (0..jobs).step_by(JOBS_AT_ONCE as usize) {
        let run = |job: u64| {
            let start = episodes.start + job * size;
            let episodes = start..episodes.end.min(start.saturating_add(size));
            let tally = if minds.iter().any(Mind::takes_questions) {
                play_side_by_side(game, minds, faction, seed, episodes)
            } else {
                game.specialise(PlayEpisodes { minds: &mut minds.to_vec(), faction, seed, episodes })
            };
            keep_going(tally.episodes()).then_some(tally).ok_or(())
        };
        parallel::try_map(first..jobs.min(first + JOBS_AT_ONCE), run)
            .ok()?
            .into_iter()
            .for_each(|tally| total += tally);
    }
    Some(total)
}

struct PlayEpisodes<'a> {
    minds: &'a mut [AnyMind],
    faction: usize,
    seed: Seed,
    episodes: Range<u64>,
}

impl WithGame for PlayEpisodes<'_> {
    type Output = Tally;

    fn with<G: Game + Clone>(self, game: &G) -> Tally {
        play(game, self.minds, self.faction, self.seed, self.episodes)
    }
}
