//! The vector environment.

use super::{GameBlock, GymError, expect_count};
use crate::simd::{LANES, each_lane};
use crate::{Action, Agent, Game, Mask, Mind, Role};
use ndarray::{Array, Array1, Array2, Dimension};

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
    /// See [`Step::reward`](super::Step::reward).
    pub rewards: Array1<f32>,
    /// See [`Step::ticks`](super::Step::ticks).
    pub ticks: Array1<u64>,
    /// See [`Step::discount`](super::Step::discount).
    pub discounts: Array1<f32>,
    /// The rules ended the episode, and the row's observation is the first of a new one.
    pub terminated: Array1<bool>,
    /// A time limit stopped the episode, and the row's observation is the first of a new one.
    pub truncated: Array1<bool>,
    /// Where `truncated` is set, the stopped episode's last observation, to bootstrap from.
    pub final_observations: Array2<f32>,
}

/// Many copies of an [`Env`](super::Env), stepped together. A finished game starts its next episode in the same step.
/// The games run on the calling thread, so to use several threads, give each its own `VecEnv`.
#[derive(Clone)]
pub struct VecEnv<G: Game, M> {
    game: G,
    blocks: Vec<GameBlock<G, M>>,
    batch: Batch,
    role: usize,
}

impl<G: Game, M: Mind + Clone> VecEnv<G, M> {
    /// Makes `count` games. `seats` is as for [`Env::new`](super::Env::new), and each game gets a copy of the minds.
    pub fn new(game: G, seats: Vec<Option<M>>, count: usize) -> Result<Self, GymError> {
        let role = seats.iter().zip(&game.spec().agents).find(|(mind, _)| mind.is_none());
        let role = role.map_or(0, |(_, seat)| seat.role);
        let blocks = GameBlock::for_games(&game, seats.into(), count)?;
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
        Ok(Self { game, blocks, batch, role })
    }

    /// Sets the discount per tick and the shaping weight; see [`Ledger::new`](super::Ledger::new). By default rewards
    /// are neither discounted nor shaped.
    #[must_use]
    pub fn with_rewards(mut self, discount: f64, shaping: f32) -> Self {
        self.blocks.iter_mut().for_each(|block| block.set_rewards(&self.game, discount, shaping));
        self
    }

    /// Starts every game: game `i` plays the episodes of the seed `seed + i`.
    pub fn reset(&mut self, seed: u64) -> Result<&Batch, GymError> {
        let origins = self.blocks.iter_mut().flat_map(|block| &mut block.origins);
        origins.zip(0..).for_each(|(origin, index)| *origin = origin.next(Some(seed.wrapping_add(index))));
        for (first, block) in (0..).step_by(LANES).zip(&mut self.blocks) {
            block.start(&self.game, block.all())?;
            self.batch.note_results(first, block);
            self.batch.note_decisions(first, &self.game, block, None);
        }
        Ok(&self.batch)
    }

    /// Takes one action for each game. If any is illegal, no game moves.
    pub fn step(&mut self, actions: &[Action]) -> Result<&Batch, GymError> {
        self.advance(actions, None)
    }

    /// Like [`step`](Self::step), but writes the observations into the caller's array, row by row, and leaves
    /// [`Batch::observations`] unchanged. This lets a learner fill its rollout buffer without a copy.
    pub fn step_into(&mut self, actions: &[Action], observations: &mut [f32]) -> Result<&Batch, GymError> {
        expect_count("observation values", self.batch.observations.len(), observations.len())?;
        self.advance(actions, Some(observations))
    }

    fn advance(
        &mut self,
        actions: &[Action],
        mut observations: Option<&mut [f32]>,
    ) -> Result<&Batch, GymError> {
        let Self { game, blocks, batch, .. } = self;
        expect_count("actions", batch.agents.len(), actions.len())?;
        if batch.legal.iter().next_back().is_some_and(|legal| legal.is_empty()) {
            return Err(GymError::NotRunning);
        }
        for (block, actions) in blocks.iter().zip(actions.chunks(LANES)) {
            if let Some(index) = each_lane(block.illegal(actions)).next() {
                return Err(GymError::Illegal { agent: block.results.agents[index], action: actions[index] });
            }
        }
        for ((first, block), actions) in (0..).step_by(LANES).zip(blocks).zip(actions.chunks(LANES)) {
            block.step(game, actions, block.all(), 0);
            batch.note_results(first, block);
            let over = block.results.over();
            if over != 0 {
                block.observe(game, block.results.truncated, rows(&mut batch.final_observations, first));
                each_lane(over).for_each(|index| block.origins[index] = block.origins[index].next(None));
                block.start(game, over)?;
            }
            batch.note_decisions(first, game, block, observations.as_deref_mut());
        }
        Ok(batch)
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

/// In these methods, `first` is the index of the block's first game.
impl Batch {
    fn note_results<G: Game, M: Mind + Clone>(&mut self, first: usize, block: &GameBlock<G, M>) {
        let (results, count) = (&block.results, block.origins.len());
        rows(&mut self.rewards, first).copy_from_slice(&results.rewards[..count]);
        rows(&mut self.ticks, first).copy_from_slice(&results.ticks[..count]);
        rows(&mut self.discounts, first).copy_from_slice(&results.discounts[..count]);
        Mask::from_bits(results.terminated).write_flags(rows(&mut self.terminated, first));
        Mask::from_bits(results.truncated).write_flags(rows(&mut self.truncated, first));
    }

    fn note_decisions<G: Game, M: Mind + Clone>(
        &mut self,
        first: usize,
        game: &G,
        block: &GameBlock<G, M>,
        observations: Option<&mut [f32]>,
    ) {
        let (results, count, width) = (&block.results, block.origins.len(), self.observations.ncols());
        rows(&mut self.agents, first).copy_from_slice(&results.agents[..count]);
        rows(&mut self.legal, first).copy_from_slice(&results.legal[..count]);
        results.write_masks(self.masks.ncols(), rows(&mut self.masks, first));
        let own = rows(&mut self.observations, first);
        block.observe(
            game,
            block.all(),
            observations.map_or(own, |all| &mut all[first * width..][..count * width]),
        );
    }
}

/// The rows of `array` for the block whose first game is `first`.
#[inline]
fn rows<T, D: Dimension>(array: &mut Array<T, D>, first: usize) -> &mut [T] {
    let (games, width) = (array.shape()[0], array.shape().get(1).copied().unwrap_or(1));
    let all = array.as_slice_mut().expect("a batch is laid out row by row");
    &mut all[first * width..games.min(first + LANES) * width]
}
