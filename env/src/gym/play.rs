//! Plays many episodes between minds. Evaluation and fitness all come through here.

use super::{Episode, Position};
use crate::{Game, Mind, Outcome, Seed, Status};
use serde::{Deserialize, Serialize};
use std::ops::{AddAssign, Range};

/// The results of some episodes, for one faction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// Episodes won.
    pub wins: u64,
    /// Episodes drawn, whether by the rules or by a cut-off.
    pub draws: u64,
    /// Episodes lost.
    pub losses: u64,
    /// Episodes that a cut-off stopped.
    pub cut_off: u64,
    /// Decisions made by the agents of all factions.
    pub decisions: u64,
    /// Ticks played.
    pub ticks: u64,
    /// The sum of the episodes' total rewards.
    pub reward: f64,
    /// The sum of their squares.
    pub reward_squared: f64,
    /// The sum of the [potentials](Game::potential) that they ended with: in a combat, the lead in hp.
    #[serde(default)]
    pub lead: f64,
}

impl Tally {
    /// How many episodes were played.
    #[must_use]
    pub fn episodes(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// The mean total reward. In a combat it is the share of wins minus the share of losses.
    #[must_use]
    pub fn value(&self) -> f64 {
        self.reward / self.episodes().max(1) as f64
    }

    /// The standard error of [`value`](Self::value).
    #[must_use]
    pub fn standard_error(&self) -> f64 {
        let count = self.episodes().max(2) as f64;
        ((self.reward_squared - self.reward * self.value()).max(0.0) / (count - 1.0) / count).sqrt()
    }

    /// Counts a finished episode in which `faction` earned `reward` in all.
    #[inline]
    pub fn count<G: Game>(&mut self, game: &G, end: &Position<G::State>, faction: usize, reward: f64) {
        let outcome = game.outcome(&end.state, faction);
        self.wins += u64::from(outcome == Outcome::Win);
        self.draws += u64::from(outcome == Outcome::Draw);
        self.losses += u64::from(outcome == Outcome::Loss);
        self.cut_off += u64::from(end.status == Status::CutOff);
        self.ticks += end.clock;
        self.reward += reward;
        self.lead += f64::from(game.potential(&end.state, faction));
        self.reward_squared += reward * reward;
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.cut_off += other.cut_off;
        self.decisions += other.decisions;
        self.ticks += other.ticks;
        self.reward += other.reward;
        self.lead += other.lead;
        self.reward_squared += other.reward_squared;
    }
}

/// Plays the episodes `seed.child(n)` for `n` in `episodes`, and tallies them for `faction`.
///
/// # Panics
/// Unless `minds` has one mind for each agent.
pub fn play<G: Game, M: Mind>(
    game: &G,
    minds: &mut [M],
    faction: usize,
    seed: Seed,
    episodes: Range<u64>,
) -> Tally {
    assert_eq!(minds.len(), game.spec().agents.len(), "each agent needs a mind");
    let mut episode = Episode::new(game);
    let mut tally = Tally::default();
    for index in episodes {
        episode.start(game, seed.child(index));
        minds.iter_mut().for_each(Mind::reset);
        let (mut reward, mut decisions) = (0.0, 0);
        while episode.running() {
            episode.choose_all(
                game,
                #[inline(always)]
                |agent, position, rng| {
                    decisions += 1;
                    minds[agent].act(&game.view(&position.state, agent), rng)
                },
            );
            episode.step(game, &mut ());
            if let Some(&earned) = game.rewards(episode.state()).get(faction) {
                reward += f64::from(earned);
            }
        }
        tally.count(game, episode.position(), faction, reward);
        tally.decisions += decisions;
    }
    tally
}
