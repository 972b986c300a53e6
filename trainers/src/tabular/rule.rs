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

/// A row of the table, and what may be done there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Situation {
    pub row: usize,
    pub legal: Mask,
}

/// One decision and what came of it, but for the value of where it led.
#[derive(Clone, Copy, Debug)]
pub(super) struct Experience {
    pub from: Situation,
    pub action: Action,
    pub reward: f32,
    /// What the next value is multiplied by; 0 after an ending.
    pub discount: f32,
}

impl Experience {
    /// What its action's value should move toward.
    #[inline(always)]
    pub fn target(&self, next_value: f32) -> f32 {
        self.reward + self.discount * next_value
    }
}

/// Who decides, and when.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    /// Tells apart each agent of each episode in lockstep.
    pub thread: usize,
    /// Tells apart the episodes in lockstep.
    pub slot: usize,
    pub clock: Clock,
}

/// What a frozen mind is made of: a row for each state, and a column for each action.
pub(super) enum Frozen<'a> {
    Values(ArrayView2<'a, f32>),
    Chances(Array2<f32>),
}

/// What a learner passes on, with a row for each state that it has met.
pub(super) struct Heredity<'a> {
    pub values: &'a mut Values,
    /// Each action's chance, for a learner that keeps a policy.
    pub policy: Option<&'a mut [f32]>,
}

/// The size of what a rule must hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// The rows to have room for. It may be asked to add more.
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
    /// Makes room for a state met for the first time, with these actions legal.
    fn add_row(&mut self, legal: Mask);

    /// Has a row that was just added start from what another mind knows.
    fn adopt(&mut self, row: usize, prior: &RowPrior);

    /// An episode starts in the slot with this number.
    fn begin(&mut self, _slot: usize, _clock: Clock, _rng: &mut Rng) {}

    /// That slot's episode is over, and paid this learner's faction `reward` in all.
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

    /// What a situation is worth, to bootstrap from at a cut-off.
    fn value(&self, at: Situation, clock: Clock) -> f32;

    fn frozen(&self) -> Frozen<'_>;

    /// The mean of each row's policy over its visits, if it keeps that.
    fn average(&self) -> Option<Array2<f32>> {
        None
    }

    /// Columns of its own for the learning curve.
    fn figures(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Itself, if it learns from both sides' actions.
    fn joint(&mut self) -> Option<&mut MinimaxQ> {
        None
    }

    /// Its tables, if a population can be made of it.
    fn heredity(&mut self) -> Option<Heredity<'_>> {
        None
    }

    fn save(&self) -> Vec<u8>;

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError>;
}
