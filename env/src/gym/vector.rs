//! The vector environment.

use super::single::Seating;
use super::{GymError, Ledger, Step, expect_count};
use crate::games::duel::lanes::{LANES, Lanes};
use crate::{Action, Agent, Game, Mask, Mind, Role};
use ndarray::{Array, Array1, Array2, Dimension};

/// How many episodes in a row may end before the learner's first decision. After that, the reset fails.
const MOST_EMPTY_EPISODES: usize = 1000;

/// Each game's next decision, and the result of its last one. Row `i` belongs to game `i`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The agent to decide for.
    pub agents: Array1<Agent>,
    /// Its observation.
    pub observations: Array2<f32>,
    /// Its action mask, with one column for each action.
    pub masks: Array2<bool>,
    /// Its legal actions as a bit set.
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
    /// The lane engine, or empty if it is not in use. In use, it holds the episodes, and each seating has a copy of its
    /// episode's position.
    lanes: Vec<Lanes>,
    batch: Batch,
    role: usize,
}

impl<G: Game, M: Mind + Clone> VecEnv<G, M> {
    /// `count` games, each seated as in [`Env::new`](super::Env::new).
    pub fn new(game: G, seats: Vec<Option<M>>, count: usize) -> Result<Self, GymError> {
        let mut seating = Seating::new(&game, seats)?;
        let lanes = Lanes::for_episodes(&game, seating.memoryless_foe().map_or(0, |_| count));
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
        Ok(Self { game, seatings: vec![seating; count], lanes, batch, role })
    }

    /// Sets the discount per tick and the shaping weight; see [`Ledger::new`]. By default rewards are neither
    /// discounted nor shaped.
    #[must_use]
    pub fn with_rewards(mut self, discount: f64, shaping: f32) -> Self {
        let ledger = Ledger::new(&self.game, discount, shaping);
        self.seatings.iter_mut().for_each(|seating| seating.ledger = ledger.clone());
        self
    }

    /// Starts every game: game `i` plays the episodes of the seed `seed + i`.
    pub fn reset(&mut self, seed: u64) -> Result<&Batch, GymError> {
        let mut rows = Rows::of(&mut self.batch);
        for (index, seating) in self.seatings.iter_mut().enumerate() {
            let step = restart(&self.game, seating, Some(seed.wrapping_add(index as u64)))?;
            if let Some(lanes) = self.lanes.get_mut(index / LANES) {
                lanes.load(&self.game, index % LANES, &seating.episode);
            }
            rows.write(index, &self.game, seating, step);
        }
        Ok(&self.batch)
    }

    /// Takes one action for each game. If any is illegal, no game moves.
    pub fn step(&mut self, actions: &[Action]) -> Result<&Batch, GymError> {
        expect_count("actions", self.seatings.len(), actions.len())?;
        if let Some(index) = flat(&mut self.batch.legal)
            .iter()
            .zip(actions)
            .position(|(legal, &action)| !legal.contains(action))
        {
            self.seatings[index].check(&self.game, actions[index])?;
        }
        let (game, mut rows) = (&self.game, Rows::of(&mut self.batch));
        for ((lanes, seatings), actions) in
            self.lanes.iter_mut().zip(self.seatings.chunks_mut(LANES)).zip(actions.chunks(LANES))
        {
            let agent = seatings[0].agent;
            lanes.act_and_wait(game, agent, actions, seatings[0].memoryless_foe().expect("lanes need one"));
        }
        for (index, (seating, &action)) in self.seatings.iter_mut().zip(actions).enumerate() {
            let lanes = self.lanes.get_mut(index / LANES);
            let step = if let Some(lanes) = &lanes {
                seating.ledger.reopen(game, seating.episode.position(), seating.agent);
                lanes.unload(game, index % LANES, &mut seating.episode);
                seating.ledger.record(game, seating.episode.position());
                seating.conclude(game, seating.agent)
            } else {
                seating.step(game, action)
            };
            if step.truncated {
                let last = &mut rows.final_observations[index * rows.width..][..rows.width];
                self.game.observe(seating.episode.state(), seating.agent, last);
            }
            if step.done() {
                restart(&self.game, seating, None)?;
                if let Some(lanes) = lanes {
                    lanes.load(game, index % LANES, &seating.episode);
                }
            }
            rows.write(index, &self.game, seating, step);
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
}

#[cold]
fn restart<G: Game, M: Mind>(
    game: &G,
    seating: &mut Seating<G, M>,
    mut seed: Option<u64>,
) -> Result<Step, GymError> {
    let starts = std::iter::repeat_with(|| seating.reset(game, seed.take()));
    starts.take(MOST_EMPTY_EPISODES).find(|step| !step.done()).ok_or(GymError::Seats)
}

/// A batch as plain slices, which are quicker to index.
struct Rows<'a> {
    width: usize,
    actions: usize,
    agents: &'a mut [Agent],
    observations: &'a mut [f32],
    masks: &'a mut [bool],
    legal: &'a mut [Mask],
    rewards: &'a mut [f32],
    ticks: &'a mut [u64],
    discounts: &'a mut [f32],
    terminated: &'a mut [bool],
    truncated: &'a mut [bool],
    final_observations: &'a mut [f32],
}

impl<'a> Rows<'a> {
    fn of(batch: &'a mut Batch) -> Self {
        Self {
            width: batch.observations.ncols(),
            actions: batch.masks.ncols(),
            agents: flat(&mut batch.agents),
            observations: flat(&mut batch.observations),
            masks: flat(&mut batch.masks),
            legal: flat(&mut batch.legal),
            rewards: flat(&mut batch.rewards),
            ticks: flat(&mut batch.ticks),
            discounts: flat(&mut batch.discounts),
            terminated: flat(&mut batch.terminated),
            truncated: flat(&mut batch.truncated),
            final_observations: flat(&mut batch.final_observations),
        }
    }

    #[inline(always)]
    fn write<G: Game, M>(&mut self, index: usize, game: &G, seating: &Seating<G, M>, step: Step) {
        let (state, agent) = (seating.episode.state(), seating.agent);
        game.observe(state, agent, &mut self.observations[index * self.width..][..self.width]);
        let legal = game.legal(state, agent);
        legal.write_flags(&mut self.masks[index * self.actions..][..self.actions]);
        (self.legal[index], self.agents[index]) = (legal, agent);
        (self.rewards[index], self.ticks[index], self.discounts[index]) =
            (step.reward, step.ticks, step.discount);
        (self.terminated[index], self.truncated[index]) = (step.terminated, step.truncated);
    }
}

fn flat<T, D: Dimension>(array: &mut Array<T, D>) -> &mut [T] {
    array.as_slice_mut().expect("a batch is laid out row by row")
}
