//! What the tabular algorithms share: action values, ε-greedy choice, and updates with eligibility traces.

use super::rule::{Dimensions, Experience, Moment, Situation};
use super::settings::Rates;
use super::traces::Traces;
use super::values::Values;
use crate::support::schedule::Clock;
use hexgym_env::{Action, Mask, Rng};
use std::hint::select_unpredictable;

pub(super) struct Td {
    pub values: Values,
    pub rates: Rates,
    pub traces: Traces,
}

impl Td {
    pub fn new(rates: Rates, shape: Dimensions) -> Self {
        Self {
            values: Values::new(shape, rates.initial as f32),
            rates,
            traces: Traces::new(shape, rates.lambda),
        }
    }

    #[inline]
    pub fn epsilon(&self, at: Situation, clock: Clock) -> f32 {
        self.rates.epsilon.at(clock, self.values.row_visits(at.row))
    }

    /// Chooses ε-greedily: any legal action with probability ε, and otherwise one of `greedy`.
    #[inline(always)]
    pub fn explore(&self, at: Situation, greedy: Mask, clock: Clock, rng: &mut Rng) -> Action {
        select_unpredictable(rng.unit() < f64::from(self.epsilon(at, clock)), at.legal, greedy).pick(rng)
    }

    #[inline(always)]
    pub fn learn(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        self.traces.learn(&mut self.values, &self.rates.alpha, moment, last, next_value);
    }
}
