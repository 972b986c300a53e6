//! The loop that plays whole episodes, one at a time or many side by side. It asks a `Cast` for every decision, and
//! tells it the rewards and results.
//!
//! The episodes run on the plain engine (one state at a time) or on the lane engine (duels in SIMD lanes). Both give a
//! cast the same decisions in the same order.
//!
//! This module is shared by hexgym's own crates. It is not a supported interface, and may change in any release.

pub use super::ledger::Transitions;
pub use crate::games::duel::lanes::LaneDecisions;

use super::{Episode, Position};
use crate::episode::Schedule;
use crate::games::duel::lanes::{Lanes, Starts};
use crate::simd::{LANES, each_lane};
use crate::{Action, Agent, Game, Rng, Seed};
use std::ops::Range;

/// The callbacks that play the episodes, such as a learner with its opponents. A slot holds one episode at a time.
///
/// After an episode has terminated, a cast may read only its clock, rewards, outcome, health and potential, because the
/// lane engine does not copy out the rest of the state.
pub trait Cast<G: Game> {
    /// Called when the episode with this index starts in `slot`. `rng` is the episode's generator for minds.
    fn begin(&mut self, game: &G, slot: usize, index: u64, rng: &mut Rng);

    /// Called in each step before any agent chooses. The lane engine never calls it, so a cast that needs it must pass
    /// false for `has_lane_form` in [`Lockstep::new`].
    #[inline(always)]
    fn watch(&mut self, _game: &G, _slot: usize, _episode: &Episode<G::State>) {}

    /// Chooses for a due agent.
    fn act(&mut self, game: &G, slot: usize, agent: Agent, at: &Position<G::State>, rng: &mut Rng) -> Action;

    /// Does what [`act`](Self::act) would in each lane, in ascending order. Lane `i` holds the slot `first + i`.
    fn act_in_lanes(&mut self, _first: usize, _agent: Agent, _decisions: &mut LaneDecisions) {
        unreachable!("only a cast that claims a lane form is asked in lanes");
    }

    /// Does what [`act`](Self::act) would for each due agent in turn. It is called only if there is one slot.
    #[inline(always)]
    fn act_for_all(&mut self, game: &G, episode: &mut Episode<G::State>) {
        episode.choose_all(
            game,
            #[inline(always)]
            |agent, position, rng| self.act(game, 0, agent, position, rng),
        );
    }

    /// Called after each step that gives rewards.
    fn earn(&mut self, game: &G, slot: usize, at: &Position<G::State>);

    /// Called when the episode in `slot` is over.
    fn end(&mut self, game: &G, slot: usize, episode: &Episode<G::State>);
}

/// Slots for episodes that advance together.
///
/// Each step has four parts, and each part goes through the slots in order: idle slots start the next episodes, due
/// agents choose (agent 0 in every slot, then agent 1, and so on), the rules run, and finished episodes end.
pub struct Lockstep<G: Game> {
    slots: usize,
    /// One episode for each slot. The lane engine keeps just one, into which it copies each finished lane.
    episodes: Vec<Episode<G::State>>,
    lanes: Vec<Lanes>,
}

impl<G: Game> Lockstep<G> {
    /// Makes exactly `slots` slots. This is for a cast that learns as it plays, whose results depend on the number of
    /// slots. `has_lane_form` says whether its [`Cast::act_in_lanes`] may be called.
    pub fn new(game: &G, slots: usize, has_lane_form: bool) -> Self {
        Self::with(game, slots, Lanes::for_episodes(game, if has_lane_form { slots } else { 0 }))
    }

    /// Makes the fastest number of slots, at most [`LANES`], for a cast whose results do not depend on the order of
    /// play.
    pub(crate) fn fastest(game: &G, episodes: u64, has_lane_form: bool) -> Self {
        // Slots sit idle while the last episodes finish. That is costly when each slot plays only a few episodes, so a
        // short run uses fewer slots.
        let most = if episodes < 3 * LANES as u64 { LANES / 2 } else { LANES };
        let slots = if has_lane_form { episodes.min(most as u64) as usize } else { 1 };
        let lanes = Lanes::for_episodes(game, slots);
        Self::with(game, if lanes.is_empty() { 1 } else { slots }, lanes)
    }

    fn with(game: &G, slots: usize, lanes: Vec<Lanes>) -> Self {
        let episodes = (0..if lanes.is_empty() { slots } else { 1 }).map(|_| Episode::new(game)).collect();
        Self { slots, episodes, lanes }
    }

    /// Plays the episodes `seed.child(n)` for `n` in `episodes`, until all have finished.
    #[inline]
    pub fn play(&mut self, game: &G, cast: &mut impl Cast<G>, seed: Seed, episodes: Range<u64>) {
        self.play_schedule(game, cast, Schedule::new(seed, episodes, 1));
    }

    #[inline]
    pub(super) fn play_schedule(&mut self, game: &G, cast: &mut impl Cast<G>, episodes: Schedule) {
        match self.slots {
            _ if !self.lanes.is_empty() => self.play_in_lanes(game, cast, episodes),
            1 => self.play_alone(game, cast, episodes),
            _ => self.play_in_turn(game, cast, episodes),
        }
    }

    /// The fast path for one slot, which plays each episode straight through.
    fn play_alone(&mut self, game: &G, cast: &mut impl Cast<G>, episodes: Schedule) {
        let episode = &mut self.episodes[0];
        for (index, seed) in episodes {
            episode.start(game, seed);
            cast.begin(game, 0, index, episode.rng());
            while episode.running() {
                cast.watch(game, 0, episode);
                cast.act_for_all(game, episode);
                step(game, cast, 0, episode);
            }
            cast.end(game, 0, episode);
        }
    }

    fn play_in_turn(&mut self, game: &G, cast: &mut impl Cast<G>, mut waiting: Schedule) {
        loop {
            let mut any = false;
            for (slot, episode) in self.episodes.iter_mut().enumerate() {
                while let Some((index, seed)) = if episode.running() { None } else { waiting.next() } {
                    episode.start(game, seed);
                    cast.begin(game, slot, index, episode.rng());
                    if !episode.running() {
                        cast.end(game, slot, episode);
                    }
                }
                if episode.running() {
                    cast.watch(game, slot, episode);
                    any = true;
                }
            }
            if !any {
                return;
            }
            for agent in 0..game.spec().agents.len() {
                for (slot, episode) in self.episodes.iter_mut().enumerate() {
                    if episode.running() && game.due(episode.state()).binary_search(&agent).is_ok() {
                        episode
                            .consult(game, agent, |position, rng| cast.act(game, slot, agent, position, rng));
                    }
                }
            }
            for (slot, episode) in
                self.episodes.iter_mut().enumerate().filter(|(_, episode)| episode.running())
            {
                step(game, cast, slot, episode);
                if !episode.running() {
                    cast.end(game, slot, episode);
                }
            }
        }
    }

    fn play_in_lanes(&mut self, game: &G, cast: &mut impl Cast<G>, episodes: Schedule) {
        let (episode, mut waiting) = (&mut self.episodes[0], Starts::new(&self.lanes[0], episodes));
        let firsts = || (0..).step_by(LANES);
        while !waiting.is_empty() || self.lanes.iter().any(|lanes| lanes.running() != 0) {
            for (first, lanes) in firsts().zip(&mut self.lanes) {
                let own = u64::MAX >> LANES.saturating_sub(self.slots - first);
                for lane in each_lane(own & !lanes.running()) {
                    let Some((index, chance, mut choices)) = waiting.next() else { break };
                    cast.begin(game, first + lane, index, &mut choices);
                    lanes.start(game, lane, &chance, &choices);
                }
            }
            for agent in 0..2 {
                for (first, lanes) in firsts().zip(&mut self.lanes) {
                    if let Some(mut decisions) = lanes.decisions(game, agent, u64::MAX) {
                        cast.act_in_lanes(first, agent, &mut decisions);
                    }
                }
            }
            for (first, lanes) in firsts().zip(&mut self.lanes) {
                for lane in each_lane(lanes.step(game, lanes.running())) {
                    lanes.unload(game, lane, &mut episode.position);
                    pay(game, cast, first + lane, episode);
                    cast.end(game, first + lane, episode);
                }
            }
        }
    }
}

#[inline(always)]
fn step<G: Game>(game: &G, cast: &mut impl Cast<G>, slot: usize, episode: &mut Episode<G::State>) {
    episode.step(game, &mut ());
    pay(game, cast, slot, episode);
}

#[inline(always)]
fn pay<G: Game>(game: &G, cast: &mut impl Cast<G>, slot: usize, episode: &Episode<G::State>) {
    if !game.rewards(episode.state()).is_empty() {
        cast.earn(game, slot, episode.position());
    }
}
