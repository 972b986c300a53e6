//! Plays many episodes at once for minds that [take questions](Mind::takes_questions), so that their batches are large.

use super::lockstep::{Cast, Lockstep};
use super::{Episode, Position, Tally, feedback};
use crate::simd::LANES;
use crate::{Action, Agent, Game, Mind, Questions, Rng, Seed};
use std::ops::Range;

/// Plays the same episodes as [`play`](super::play), each with its own copy of the minds.
pub fn play_side_by_side<G: Game, M: Mind + Clone>(
    game: &G,
    minds: &[M],
    faction: usize,
    seed: Seed,
    episodes: Range<u64>,
) -> Tally {
    let slots = episodes.end.saturating_sub(episodes.start).clamp(1, LANES as u64) as usize;
    let (questions, tally) = Default::default();
    let mut cast = SideBySide { slots: vec![(minds.to_vec(), 0.0); slots], faction, questions, tally };
    Lockstep::new(game, slots, false).play(game, &mut cast, seed, episodes);
    cast.tally
}

struct SideBySide<M> {
    /// For each slot, its minds, and the reward that `faction` has earned so far in its episode.
    slots: Vec<(Vec<M>, f64)>,
    faction: usize,
    questions: Questions,
    tally: Tally,
}

impl<G: Game, M: Mind> Cast<G> for SideBySide<M> {
    fn begin(&mut self, _game: &G, slot: usize, _index: u64, _rng: &mut Rng) {
        let (minds, earned) = &mut self.slots[slot];
        minds.iter_mut().for_each(Mind::reset);
        *earned = 0.0;
    }

    fn watch(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        for &agent in game.due(episode.state()) {
            self.slots[slot].0[agent].pose(&game.view(episode.state(), agent), &mut self.questions);
        }
    }

    fn act(&mut self, game: &G, slot: usize, agent: Agent, at: &Position<G::State>, rng: &mut Rng) -> Action {
        self.questions.answer();
        self.tally.decisions += 1;
        self.slots[slot].0[agent].act(&game.view(&at.state, agent), rng)
    }

    fn earn(&mut self, game: &G, slot: usize, at: &Position<G::State>) {
        let (minds, earned) = &mut self.slots[slot];
        *earned += game.rewards(&at.state).get(self.faction).map_or(0.0, |&reward| f64::from(reward));
        feedback::pay(game, at, minds.iter_mut().enumerate());
    }

    fn end(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        let (minds, earned) = &mut self.slots[slot];
        self.tally.count(game, episode.position(), self.faction, *earned);
        feedback::finish(game, episode.position(), minds.iter_mut().enumerate());
    }
}
