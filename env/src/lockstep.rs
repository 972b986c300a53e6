//! The seam that many episodes go through: "play these, side by side, with this cast".
//!
//! Behind it is the plain engine or the lane engine, and either gives a cast the same decisions in the same order.
//! This module is shared by hexgym's own crates. It is not a supported interface, and may change in any release.

pub use crate::games::duel::lanes::{Bins, Column, Decisions, LANES, Linear, Term, each_lane};
pub use crate::gym::ledger::Transitions;

use crate::games::duel::lanes::{Lanes, Starts};
use crate::gym::{Episode, Position};
use crate::{Action, Agent, Game, Rng, Seed};
use std::ops::Range;

/// Whoever plays the episodes. A slot holds one episode at a time.
///
/// Of an episode that has ended by the rules, a cast may read the clock, rewards, outcome, health and potential alone.
pub trait Cast<G: Game> {
    /// The episode with this index starts. `rng` is its minds' stream.
    fn begin(&mut self, game: &G, slot: usize, index: u64, rng: &mut Rng);

    /// Comes before anyone chooses in a step. A cast that uses it has no lane form.
    #[inline(always)]
    fn watch(&mut self, _game: &G, _slot: usize, _episode: &Episode<G::State>) {}

    /// Chooses for a due agent.
    fn act(&mut self, game: &G, slot: usize, agent: Agent, at: &Position<G::State>, rng: &mut Rng) -> Action;

    /// Does what [`act`](Self::act) would in each lane, in rising order. Lane 0 is the slot `first`.
    fn act_in_lanes(&mut self, first: usize, agent: Agent, decisions: &mut Decisions);

    /// A step has paid rewards.
    fn earn(&mut self, game: &G, slot: usize, at: &Position<G::State>);

    /// The episode is over.
    fn end(&mut self, game: &G, slot: usize, episode: &Episode<G::State>);
}

/// Room for episodes that advance together.
///
/// Each step has four parts, and each part goes through the slots in order: idle slots start the
/// next episodes, due agents choose (all of agent 0's choices, then agent 1's...), the rules run, and finished episodes end.
pub struct Lockstep<G: Game> {
    slots: usize,
    /// One for each slot, or one in all to pass episodes into and out of lanes.
    episodes: Vec<Episode<G::State>>,
    lanes: Vec<Lanes>,
}

impl<G: Game> Lockstep<G> {
    /// Exactly `slots`, for a cast that learns as it goes. `has_lane_form` says whether its
    /// [`Cast::act_in_lanes`] may be called.
    pub fn new(game: &G, slots: usize, has_lane_form: bool) -> Self {
        Self::with(game, slots, Lanes::for_episodes(game, if has_lane_form { slots } else { 0 }))
    }

    /// As many slots as are fastest, at most [`LANES`], for a cast to which the order makes no difference.
    pub(crate) fn fastest(game: &G, episodes: u64, has_lane_form: bool) -> Self {
        // Slots fall idle at the end, which tells unless each has had a few episodes.
        let most = if episodes < 3 * LANES as u64 { LANES / 2 } else { LANES };
        let slots = if has_lane_form { episodes.min(most as u64) as usize } else { 1 };
        let lanes = Lanes::for_episodes(game, slots);
        Self::with(game, if lanes.is_empty() { 1 } else { slots }, lanes)
    }

    fn with(game: &G, slots: usize, lanes: Vec<Lanes>) -> Self {
        let episodes = (0..if lanes.is_empty() { slots } else { 1 }).map(|_| Episode::new(game)).collect();
        Self { slots, episodes, lanes }
    }

    /// Plays the episodes `seed.child(n)` for `n` in `episodes`, to the end of the last.
    #[inline]
    pub fn play(&mut self, game: &G, cast: &mut impl Cast<G>, seed: Seed, episodes: Range<u64>) {
        match self.slots {
            _ if !self.lanes.is_empty() => self.play_in_lanes(game, cast, seed, episodes),
            1 => self.play_alone(game, cast, seed, episodes),
            _ => self.play_in_turn(game, cast, seed, episodes),
        }
    }

    /// With one slot, nothing needs to look for who is next.
    fn play_alone(&mut self, game: &G, cast: &mut impl Cast<G>, seed: Seed, episodes: Range<u64>) {
        let episode = &mut self.episodes[0];
        for index in episodes {
            episode.start(game, seed.child(index));
            cast.begin(game, 0, index, episode.rng());
            while episode.running() {
                cast.watch(game, 0, episode);
                episode.choose_all(
                    game,
                    #[inline(always)]
                    |agent, position, rng| cast.act(game, 0, agent, position, rng),
                );
                step(game, cast, 0, episode);
            }
            cast.end(game, 0, episode);
        }
    }

    fn play_in_turn(&mut self, game: &G, cast: &mut impl Cast<G>, seed: Seed, mut waiting: Range<u64>) {
        loop {
            let mut any = false;
            for (slot, episode) in self.episodes.iter_mut().enumerate() {
                while let Some(index) = if episode.running() { None } else { waiting.next() } {
                    episode.start(game, seed.child(index));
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
                        let action = cast.act(game, slot, agent, &episode.position, &mut episode.choices);
                        episode.choose(agent, action);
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

    fn play_in_lanes(&mut self, game: &G, cast: &mut impl Cast<G>, seed: Seed, episodes: Range<u64>) {
        let (episode, mut waiting) = (&mut self.episodes[0], Starts::new(&self.lanes[0], seed, episodes));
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
                    lanes.unload(game, lane, episode);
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
