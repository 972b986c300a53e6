//! The minds that play an environment's other agents.

use super::{Position, feedback};
use crate::{Agent, Game, Mind, Pool, Questions, Seed};
use std::ops::{Deref, DerefMut};

/// For each agent, the mind that plays it in this episode, or `None` for the caller. There may be several such lineups,
/// of which each episode draws one.
#[derive(Clone)]
pub struct Seats<M> {
    playing: Vec<Option<M>>,
    /// Every lineup by its index, except that the entry of the one that is playing is empty.
    waiting: Vec<Vec<Option<M>>>,
    drawn: usize,
    pool: Pool,
    listens: bool,
    takes_questions: bool,
}

impl<M: Mind> From<Vec<Option<M>>> for Seats<M> {
    fn from(lineup: Vec<Option<M>>) -> Self {
        Self::pool(vec![lineup], Pool::new([1.0]))
    }
}

impl<M: Mind> Seats<M> {
    /// Seats with a lineup for each of the pool's weights. All must leave the same agents to the caller.
    #[must_use]
    pub fn pool(mut lineups: Vec<Vec<Option<M>>>, pool: Pool) -> Self {
        let minds = || lineups.iter().flatten().flatten();
        let (listens, takes_questions) = (minds().any(Mind::listens), minds().any(Mind::takes_questions));
        Self {
            playing: std::mem::take(&mut lineups[0]),
            waiting: lineups,
            drawn: 0,
            pool,
            listens,
            takes_questions,
        }
    }

    /// The index of this episode's lineup, if there are several.
    #[must_use]
    pub fn drawn(&self) -> Option<usize> {
        (self.waiting.len() > 1).then_some(self.drawn)
    }

    /// Whether any mind [takes questions](Mind::takes_questions).
    #[must_use]
    pub fn takes_questions(&self) -> bool {
        self.takes_questions
    }

    /// Seats the minds of the episode with this seed, and clears their memory. The draw has a stream of its own, so the
    /// episode is the one that its lineup would play without a pool.
    pub fn start(&mut self, episode: Seed) {
        if self.waiting.len() > 1 {
            std::mem::swap(&mut self.playing, &mut self.waiting[self.drawn]);
            self.drawn = self.pool.draw(&mut episode.named("opponent").rng());
            std::mem::swap(&mut self.playing, &mut self.waiting[self.drawn]);
        }
        self.playing.iter_mut().flatten().for_each(Mind::reset);
    }

    /// Adds the decisions of the minds of these due agents to `questions`.
    pub fn pose<G: Game>(&mut self, game: &G, state: &G::State, due: &[Agent], questions: &mut Questions) {
        for &agent in due {
            self.playing[agent].iter_mut().for_each(|mind| mind.pose(&game.view(state, agent), questions));
        }
    }

    /// Tells the minds what the step that led to `at` gave.
    #[inline]
    pub fn report<G: Game>(&mut self, game: &G, at: &Position<G::State>) {
        if self.listens {
            feedback::pay(game, at, self.minds());
            feedback::finish(game, at, self.minds());
        }
    }

    fn minds(&mut self) -> impl Iterator<Item = (Agent, &mut M)> {
        self.playing.iter_mut().enumerate().filter_map(|(agent, mind)| Some((agent, mind.as_mut()?)))
    }
}

impl<M> Deref for Seats<M> {
    type Target = [Option<M>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.playing
    }
}

impl<M> DerefMut for Seats<M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.playing
    }
}
