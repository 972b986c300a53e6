//! Measures tiers against the opponent.

use crate::base::{Result, Session};
use hexgym_env::gym::Tally;
use hexgym_env::{AnyGame, Seed};
use hexgym_minds::{AnyMind, Side, Tier};
use hexgym_trainers::{SolveError, Solver, evaluate};
use std::sync::Arc;

pub(super) struct Bench<'a> {
    pub session: &'a Session,
    pub game: AnyGame,
    /// Each faction's mind. A tier takes the place of the one for `faction`.
    pub sides: Vec<Side>,
    pub faction: usize,
    pub episodes: u64,
    pub seed: Seed,
}

/// Draws count as halves.
pub(super) fn percent_won(tally: &Tally) -> f64 {
    50.0 + 50.0 * (tally.wins as f64 - tally.losses as f64) / tally.episodes() as f64
}

impl Bench<'_> {
    pub fn lineup(&self, tier: &Tier) -> Result<Vec<AnyMind>> {
        let mut sides = self.sides.clone();
        sides[self.faction].1 = Arc::new(tier.clone());
        Ok(self.session.registry.minds.lineup(&self.game, &sides)?)
    }

    /// Calls with the same `purpose` play the same episodes.
    pub fn play(&self, tier: &Tier, purpose: &str, episodes: u64) -> Result<Tally> {
        self.play_lineup(&self.lineup(tier)?, purpose, episodes)
    }

    pub fn play_lineup(&self, lineup: &[AnyMind], purpose: &str, episodes: u64) -> Result<Tally> {
        let stop = &self.session.stop;
        evaluate(&self.game, lineup, self.faction, self.seed.named(purpose), 0..episodes, &|_| {
            !stop.requested()
        })
        .ok_or_else(|| stop.interrupted())
    }

    /// The exact percent that the tier wins, unless the solver does not take this game or these minds, or would be
    /// wrong because episodes are cut off.
    pub fn solve(&self, tier: &Tier) -> Result<Option<f64>> {
        let Ok(solver) = Solver::new(&self.game) else { return Ok(None) };
        let (lineup, keep_going) = (self.lineup(tier)?, |_| !self.session.stop.requested());
        match solver
            .side(self.faction)
            .watch(&keep_going)
            .solve_and_play([lineup.first(), lineup.get(1)], self.episodes / 4)
        {
            Ok((solution, trial)) => Ok(solution
                .chances
                .filter(|_| trial.cut_off == 0)
                .map(|[win, loss]| 50.0 + 50.0 * (win - loss))),
            Err(SolveError::Stopped) => Err(self.session.stop.interrupted()),
            Err(_) => Ok(None),
        }
    }

    /// The percent that the tier wins, whether that is exact, and the results of a sample.
    pub fn measure(&self, tier: &Tier, purpose: &str) -> Result<(f64, bool, Tally)> {
        let (exact, tally) = (self.solve(tier)?, self.play(tier, purpose, self.episodes)?);
        Ok((exact.unwrap_or(percent_won(&tally)), exact.is_some(), tally))
    }
}
