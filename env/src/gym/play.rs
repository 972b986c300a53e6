//! Plays many episodes between minds and tallies the results, for evaluation and for fitness.

use super::lockstep::{Cast, LaneDecisions, Lockstep};
use super::{Episode, Position, feedback};
use crate::episode::Schedule;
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
    let mut tally = [Tally::default()];
    play_lineups(game, minds, faction, seed, episodes, &mut tally);
    tally[0]
}

/// Does what [`play`] does for several lineups, and adds each one's results to its entry in `tallies`. A lineup is a
/// mind for each agent, and `minds` holds the lineups one after another. They share the SIMD lanes, because one lineup
/// with few episodes would leave most lanes idle.
#[doc(hidden)]
pub fn play_lineups<G: Game, M: Mind>(
    game: &G,
    minds: &mut [M],
    faction: usize,
    seed: Seed,
    episodes: Range<u64>,
    tallies: &mut [Tally],
) {
    let (count, lineups) = (episodes.end.saturating_sub(episodes.start), tallies.len() as u64);
    let mut lockstep = Lockstep::fastest(game, count * lineups, minds.iter().all(Mind::is_memoryless));
    let mut policies: Vec<_> = minds.iter().map(Mind::shared_policy).collect();
    if !policies.windows(2).any(|pair| pair[0].is_some() && pair[0] == pair[1]) {
        policies.clear();
    }
    let mut cast = Players {
        agents: minds.len() / tallies.len(),
        listens: minds.iter().any(Mind::listens),
        minds,
        policies,
        faction,
        episodes: 0..0,
        slots: [(0, 0.0); LANES],
        lineups: vec![(0, Tally::default()); tallies.len()],
    };
    for first in episodes.clone().step_by(AT_ONCE as usize) {
        cast.episodes = first..episodes.end.min(first.saturating_add(AT_ONCE));
        let schedule = Schedule::new(seed, cast.episodes.clone(), lineups);
        lockstep.play_schedule(game, &mut cast, schedule);
        tallies
            .iter_mut()
            .zip(&mut cast.lineups)
            .for_each(|(total, (_, tally))| *total += std::mem::take(tally));
    }
}

struct Players<'a, M> {
    agents: usize,
    minds: &'a mut [M],
    /// Whether any mind [listens](Mind::listens).
    listens: bool,
    /// Each mind's [`Mind::shared_policy`]. The list is empty if no two adjacent minds share a policy.
    policies: Vec<Option<usize>>,
    faction: usize,
    /// The episodes that each lineup is playing now.
    episodes: Range<u64>,
    /// For each slot, its lineup, and the reward that `faction` has earned so far in its episode.
    slots: [(usize, f64); LANES],
    /// For each lineup, the set of slots that it plays in, and its results.
    lineups: Vec<(u64, Tally)>,
}

impl<G: Game, M: Mind> Cast<G> for Players<'_, M> {
    #[inline(always)]
    fn begin(&mut self, _game: &G, slot: usize, index: u64, _rng: &mut Rng) {
        let Range { start, end } = self.episodes;
        let lineup = if index < end { 0 } else { ((index - start) / (end - start)) as usize };
        self.lineups[self.slots[slot].0].0 &= !(1 << slot);
        self.lineups[lineup].0 |= 1 << slot;
        self.slots[slot] = (lineup, 0.0);
        self.minds[lineup * self.agents..][..self.agents].iter_mut().for_each(Mind::reset);
    }

    #[inline(always)]
    fn act(&mut self, game: &G, slot: usize, agent: Agent, at: &Position<G::State>, rng: &mut Rng) -> Action {
        let lineup = self.slots[slot].0;
        self.lineups[lineup].1.decisions += 1;
        self.minds[lineup * self.agents + agent].act(&game.view(&at.state, agent), rng)
    }

    /// Consecutive due agents that share a policy choose as one batch.
    #[inline(always)]
    fn act_for_all(&mut self, game: &G, episode: &mut Episode<G::State>) {
        if self.policies.is_empty() {
            return episode.choose_all(
                game,
                #[inline(always)]
                |agent, position, rng| self.act(game, 0, agent, position, rng),
            );
        }
        let (lineup, mut first) = (self.slots[0].0, 0);
        let (minds, policies) =
            (&mut self.minds[lineup * self.agents..], &self.policies[lineup * self.agents..]);
        while let [agent, later @ ..] = &game.due(episode.state())[first..] {
            let (agent, policy) = (*agent, policies[*agent]);
            let alike = |&&other: &&Agent| policy.is_some() && policies[other] == policy;
            let end = first + 1 + later.iter().take(LANES - 1).take_while(alike).count();
            episode.consult_together(game, first..end, &mut minds[agent]);
            first = end;
        }
        self.lineups[lineup].1.decisions += first as u64;
    }

    #[inline(always)]
    fn act_in_lanes(&mut self, _first: usize, agent: Agent, decisions: &mut LaneDecisions) {
        for (lineup, (slots, tally)) in self.lineups.iter_mut().enumerate() {
            if let Some(mut own) = decisions.among(*slots) {
                tally.decisions += u64::from(own.lanes().count_ones());
                self.minds[lineup * self.agents + agent].act_together(&mut own);
            }
        }
    }

    #[inline(always)]
    fn earn(&mut self, game: &G, slot: usize, at: &Position<G::State>) {
        self.slots[slot].1 +=
            game.rewards(&at.state).get(self.faction).map_or(0.0, |&earned| f64::from(earned));
        if self.listens {
            feedback::pay(game, at, self.minds_in(slot));
        }
    }

    #[inline(always)]
    fn end(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        let (lineup, earned) = self.slots[slot];
        self.lineups[lineup].1.count(game, episode.position(), self.faction, earned);
        if self.listens {
            feedback::finish(game, episode.position(), self.minds_in(slot));
        }
    }
}

impl<M> Players<'_, M> {
    fn minds_in(&mut self, slot: usize) -> impl Iterator<Item = (Agent, &mut M)> {
        self.minds[self.slots[slot].0 * self.agents..][..self.agents].iter_mut().enumerate()
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut total = Self::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}
