//! The vector environment.

use super::single::Seating;
use super::{GymError, Ledger, Step, expect_count};
use crate::{Action, Agent, Game, Mask, Mind, Role};
use ndarray::{Array1, Array2};

/// How many episodes in a row may end before the learner's first decision.
const MOST_EMPTY_EPISODES: usize = 1000;

/// The next decision of each game, and what came of the last. Row `i` belongs to game `i`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The agent to decide for.
    pub agents: Array1<Agent>,
    /// Its observation.
    pub observations: Array2<f32>,
    /// Its legal actions, one column an action.
    pub masks: Array2<bool>,
    /// The same actions as sets.
    pub legal: Array1<Mask>,
    /// See [`Step::reward`].
    pub rewards: Array1<f32>,
    /// See [`Step::ticks`].
    pub ticks: Array1<u64>,
    /// See [`Step::discount`].
    pub discounts: Array1<f32>,
    /// The rules ended the episode, and the row's observation is the first of a new one.
    pub terminated: Array1<bool>,
    /// A time limit stopped the episode, and the row's observation is the first of a new one.
    pub truncated: Array1<bool>,
    /// Where `truncated` is set, the stopped episode's last observation, to bootstrap from.
    pub final_observations: Array2<f32>,
}

/// Many copies of an [`Env`](super::Env), stepped together. A finished game starts its next episode
/// in the same step. It runs on the calling thread; give each thread its own.
#[derive(Clone)]
pub struct VecEnv<G: Game, M> {
    game: G,
    seatings: Vec<Seating<G, M>>,
    batch: Batch,
    role: usize,
}

impl<G: Game, M: Mind + Clone> VecEnv<G, M> {
    /// `count` games, each seated as in [`Env::new`](super::Env::new).
    pub fn new(game: G, seats: Vec<Option<M>>, count: usize) -> Result<Self, GymError> {
        let seating = Seating::new(&game, seats)?;
        let role = game.spec().agents[seating.agent].role;
        let names = &game.spec().roles[role];
        let batch = Batch {
            agents: Array1::default(count),
            observations: Array2::zeros((count, names.observation_size())),
            masks: Array2::default((count, names.actions.len())),
            legal: Array1::default(count),
            rewards: Array1::zeros(count),
            ticks: Array1::zeros(count),
            discounts: Array1::zeros(count),
            terminated: Array1::default(count),
            truncated: Array1::default(count),
            final_observations: Array2::zeros((count, names.observation_size())),
        };
        Ok(Self { game, seatings: vec![seating; count], batch, role })
    }

    /// Discounts rewards by the tick, and shapes them; see [`Ledger::new`]. The default is neither.
    #[must_use]
    pub fn with_rewards(mut self, discount: f64, shaping: f32) -> Self {
        let ledger = Ledger::new(&self.game, discount, shaping);
        self.seatings.iter_mut().for_each(|seating| seating.ledger = ledger.clone());
        self
    }

    /// Starts every game: game `i` plays the episodes of the seed `seed + i`.
    pub fn reset(&mut self, seed: u64) -> Result<&Batch, GymError> {
        for index in 0..self.seatings.len() {
            let step = self.restart(index, Some(seed.wrapping_add(index as u64)))?;
            self.write(index, step);
        }
        Ok(&self.batch)
    }

    /// Takes one action for each game. If any is illegal, no game moves.
    pub fn step(&mut self, actions: &[Action]) -> Result<&Batch, GymError> {
        expect_count("actions", self.seatings.len(), actions.len())?;
        if let Some(index) =
            self.batch.legal.iter().zip(actions).position(|(legal, &action)| !legal.contains(action))
        {
            self.seatings[index].check(&self.game, actions[index])?;
        }
        for (index, &action) in actions.iter().enumerate() {
            let seating = &mut self.seatings[index];
            let step = seating.step(&self.game, action);
            if step.truncated {
                self.game.observe(
                    seating.episode.state(),
                    seating.agent,
                    row(&mut self.batch.final_observations, index),
                );
            }
            if step.done() {
                self.restart(index, None)?;
            }
            self.write(index, step);
        }
        Ok(&self.batch)
    }

    /// What the last reset or step wrote.
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    /// The names of the learner's senses and actions.
    pub fn role(&self) -> &Role {
        &self.game.spec().roles[self.role]
    }

    fn restart(&mut self, index: usize, mut seed: Option<u64>) -> Result<Step, GymError> {
        let starts = std::iter::repeat_with(|| self.seatings[index].reset(&self.game, seed.take()));
        starts.take(MOST_EMPTY_EPISODES).find(|step| !step.done()).ok_or(GymError::Seats)
    }

    #[inline]
    fn write(&mut self, index: usize, step: Step) {
        let (batch, seating) = (&mut self.batch, &self.seatings[index]);
        let (state, agent) = (seating.episode.state(), seating.agent);
        self.game.observe(state, agent, row(&mut batch.observations, index));
        let legal = self.game.legal(state, agent);
        legal.write_flags(row(&mut batch.masks, index));
        batch.legal[index] = legal;
        batch.agents[index] = agent;
        batch.rewards[index] = step.reward;
        batch.ticks[index] = step.ticks;
        batch.discounts[index] = step.discount;
        batch.terminated[index] = step.terminated;
        batch.truncated[index] = step.truncated;
    }
}

#[inline]
fn row<T>(array: &mut Array2<T>, index: usize) -> &mut [T] {
    let width = array.ncols();
    &mut array.as_slice_mut().expect("a batch is laid out row by row")[index * width..][..width]
}
