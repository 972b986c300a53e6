//! Plays many episodes between minds and tallies the results, for evaluation and for fitness.

use super::lockstep::{Cast, LaneDecisions, Lockstep};
use super::{Episode, Position};
use crate::games::duel::lanes::MOST_POINTS;
use crate::simd::LANES;
use crate::{Action, Agent, Game, Mind, Outcome, Rng, Seed, Status};
use serde::{Deserialize, Serialize};
use std::ops::{AddAssign, Range};

/// The number of episodes that are tallied in one batch. An `f64` holds the sum of this many duels' final potentials
/// exactly, so the order in which the duels finish does not change the tally.
const AT_ONCE: u64 = 4096;
const _: () = assert!(AT_ONCE * MOST_POINTS as u64 <= 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS));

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
    /// The sum of the episodes' undiscounted returns.
    pub reward: f64,
    /// The sum of the squares of those returns.
    pub reward_squared: f64,
    /// The sum of the episodes' final [potentials](Game::potential).
    #[serde(default)]
    pub lead: f64,
}

impl Tally {
    /// How many episodes were played.
    #[must_use]
    pub fn episodes(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// The mean undiscounted return. In a combat it is the win rate minus the loss rate.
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
    let count = episodes.end.saturating_sub(episodes.start);
    let mut lockstep = Lockstep::fastest(game, count, minds.iter().all(Mind::is_memoryless));
    let mut policies: Vec<_> = minds.iter().map(Mind::shared_policy).collect();
    if !policies.windows(2).any(|pair| pair[0].is_some() && pair[0] == pair[1]) {
        policies.clear();
    }
    let mut cast = Players { minds, policies, faction, earned: [0.0; LANES], tally: Tally::default() };
    let mut total = Tally::default();
    for first in episodes.clone().step_by(AT_ONCE as usize) {
        lockstep.play(game, &mut cast, seed, first..episodes.end.min(first.saturating_add(AT_ONCE)));
        total += std::mem::take(&mut cast.tally);
    }
    total
}

struct Players<'a, M> {
    minds: &'a mut [M],
    /// Each mind's [`Mind::shared_policy`]. The list is empty if no neighbours share one.
    policies: Vec<Option<usize>>,
    faction: usize,
    /// The reward that `faction` has earned so far in each slot's episode.
    earned: [f64; LANES],
    tally: Tally,
}

impl<G: Game, M: Mind> Cast<G> for Players<'_, M> {
    #[inline(always)]
    fn begin(&mut self, _game: &G, slot: usize, _index: u64, _rng: &mut Rng) {
        self.minds.iter_mut().for_each(Mind::reset);
        self.earned[slot] = 0.0;
    }

    #[inline(always)]
    fn act(
        &mut self,
        game: &G,
        _slot: usize,
        agent: Agent,
        at: &Position<G::State>,
        rng: &mut Rng,
    ) -> Action {
        self.tally.decisions += 1;
        self.minds[agent].act(&game.view(&at.state, agent), rng)
    }

    /// Agents that share a policy and follow each other among those due choose as one batch.
    #[inline(always)]
    fn act_for_all(&mut self, game: &G, episode: &mut Episode<G::State>) {
        if self.policies.is_empty() {
            return episode.choose_all(
                game,
                #[inline(always)]
                |agent, position, rng| self.act(game, 0, agent, position, rng),
            );
        }
        let mut first = 0;
        while let [agent, later @ ..] = &game.due(episode.state())[first..] {
            let (agent, policy) = (*agent, self.policies[*agent]);
            let alike = |&&other: &&Agent| policy.is_some() && self.policies[other] == policy;
            let end = first + 1 + later.iter().take(LANES - 1).take_while(alike).count();
            episode.consult_together(game, first..end, &mut self.minds[agent]);
            first = end;
        }
        self.tally.decisions += first as u64;
    }

    #[inline(always)]
    fn act_in_lanes(&mut self, _first: usize, agent: Agent, decisions: &mut LaneDecisions) {
        self.tally.decisions += u64::from(decisions.lanes().count_ones());
        self.minds[agent].act_together(decisions);
    }

    #[inline(always)]
    fn earn(&mut self, game: &G, slot: usize, at: &Position<G::State>) {
        self.earned[slot] +=
            game.rewards(&at.state).get(self.faction).map_or(0.0, |&earned| f64::from(earned));
    }

    #[inline(always)]
    fn end(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        self.tally.count(game, episode.position(), self.faction, self.earned[slot]);
    }
}
