//! What a tabular algorithm implements.

use super::minimax_q::MinimaxQ;
use super::pending::Turns;
use super::prior::RowPrior;
use super::values::Values;
use crate::TrainError;
use crate::schedule::Clock;
use hexgym_env::lockstep::Decisions;
use hexgym_env::{Action, Mask, Rng};
use ndarray::{Array2, ArrayView2};

/// A state as an algorithm sees it: a row of the table, and the legal actions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Situation {
    pub row: usize,
    pub legal: Mask,
}

/// One transition: a state, an action and the reward. The next state's value is supplied separately.
#[derive(Clone, Copy, Debug)]
pub(super) struct Experience {
    pub from: Situation,
    pub action: Action,
    pub reward: f32,
    /// The discount on the next state's value. It is 0 if that state is terminal.
    pub discount: f32,
}

impl Experience {
    /// The TD target for this transition's action value.
    #[inline(always)]
    pub fn target(&self, next_value: f32) -> f32 {
        self.reward + self.discount * next_value
    }
}

/// Who decides, and when.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    /// The index of this agent's trajectory, unique among all agents of all episodes in lockstep. It is not an OS
    /// thread.
    pub thread: usize,
    /// The index of this episode among those in lockstep.
    pub slot: usize,
    pub clock: Clock,
}

/// The action values or probabilities of a frozen mind, with a row for each state and a column for each action.
pub(super) enum Frozen<'a> {
    Values(ArrayView2<'a, f32>),
    Chances(Array2<f32>),
}

/// The tables that recombination reads and overwrites, with a row for each state that the learner has visited.
pub(super) struct Heredity<'a> {
    pub values: &'a mut Values,
    /// Each action's probability, for a learner that keeps an explicit policy.
    pub policy: Option<&'a mut [f32]>,
}

/// The dimensions of a rule's tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// The number of rows to reserve capacity for. More may be added.
    pub rows: usize,
    pub actions: usize,
    /// One more than the largest [`Moment::thread`].
    pub threads: usize,
}

/// An algorithm's own settings.
pub(super) trait RuleSettings: Send + Sync {
    fn settings(&self) -> toml::Table;
    /// The value that every action starts with.
    fn initial(&self) -> f32;
    fn start(&self, shape: Shape) -> Box<dyn Rule>;
}

/// A tabular algorithm.
pub(super) trait Rule: Send {
    /// Adds a row for a state that is visited for the first time, with these actions legal.
    fn add_row(&mut self, legal: Mask);

    /// Initialises a newly added row from `prior`.
    fn adopt(&mut self, row: usize, prior: &RowPrior);

    /// Called when an episode starts in `slot`.
    fn begin(&mut self, _slot: usize, _clock: Clock, _rng: &mut Rng) {}

    /// Called when the episode in `slot` ends. `reward` is the episode's total for this learner's faction.
    fn end(&mut self, _slot: usize, _reward: f64) {}

    /// Learns from the agent's `last` decision, which led to `now`, and chooses the next action.
    fn decide(&mut self, moment: &Moment, last: Option<&Experience>, now: Situation, rng: &mut Rng)
    -> Action;

    /// Does what [`decide`](Self::decide) would in each lane, in order.
    fn decide_in_lanes(&mut self, turns: &Turns, decisions: &mut Decisions) {
        if let Some(heredity) = self.heredity() {
            heredity.values.fetch(turns.rows, decisions.lanes());
        }
        turns.take_each(self, decisions);
    }

    /// Learns from an agent's final decision of an episode.
    fn finish(&mut self, moment: &Moment, last: &Experience, next_value: f32);

    /// The value of a state, to bootstrap from at a cut-off.
    fn value(&self, at: Situation, clock: Clock) -> f32;

    fn frozen(&self) -> Frozen<'_>;

    /// The average policy, which is each row's mean over its visits, if the algorithm keeps one.
    fn average(&self) -> Option<Array2<f32>> {
        None
    }

    /// Extra columns for the learning curve.
    fn figures(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Returns the algorithm as minimax-Q, if it learns from both sides' actions.
    fn joint(&mut self) -> Option<&mut MinimaxQ> {
        None
    }

    /// The algorithm's tables, if it supports recombination in a population.
    fn heredity(&mut self) -> Option<Heredity<'_>> {
        None
    }

    fn save(&self) -> Vec<u8>;

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError>;
}
