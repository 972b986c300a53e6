//! SARSA (Rummery and Niranjan, 1994): learns the action values of the policy that it follows, exploration included.

use super::Algorithm;
use super::prior::RowPrior;
use super::rule::{Experience, Frozen, Heredity, Moment, Rule, Situation};
use super::td::{self, Td};
use crate::TrainError;
use crate::schedule::Clock;
use hexgym_env::{Action, Mask, Rng};
use std::sync::Arc;

pub(super) const ALGORITHM: Algorithm = Algorithm {
    name: "sarsa",
    about: "a table of the action values of its own play, exploration included",
    settings: td::SETTINGS,
    joint: false,
    read: |table, _, defaults| {
        Ok(Arc::new(td::Settings::read(table, defaults.sarsa, |td| Box::new(Sarsa(td)))?))
    },
};

struct Sarsa(Td);

impl Rule for Sarsa {
    fn add_row(&mut self, _legal: Mask) {
        self.0.values.add_row();
    }

    fn adopt(&mut self, row: usize, prior: &RowPrior) {
        self.0.values.adopt(row, prior);
    }

    #[inline(always)]
    fn decide(
        &mut self,
        moment: &Moment,
        last: Option<&Experience>,
        now: Situation,
        rng: &mut Rng,
    ) -> Action {
        let action = self.0.explore(now, self.0.values.best(now).1, moment.clock, rng);
        if let Some(last) = last {
            self.0.learn(moment, last, self.0.values.row(now.row)[action]);
        }
        action
    }

    fn finish(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        self.0.learn(moment, last, next_value);
        self.0.traces.cut(moment);
    }

    /// No action follows a cut-off, so this is the expected action value under the ε-greedy policy.
    fn value(&self, at: Situation, clock: Clock) -> f32 {
        let (row, epsilon) = (self.0.values.row(at.row), self.0.epsilon(at, clock));
        let mean = at.legal.iter().map(|action| row[action]).sum::<f32>() / at.legal.len() as f32;
        epsilon * mean + (1.0 - epsilon) * self.0.values.best(at).0
    }

    fn frozen(&self) -> Frozen<'_> {
        Frozen::Values(self.0.values.view())
    }

    fn heredity(&mut self) -> Option<Heredity<'_>> {
        Some(Heredity { values: &mut self.0.values, policy: None })
    }

    fn save(&self) -> Vec<u8> {
        self.0.values.save()
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        self.0.values.load(saved)
    }
}
