//! SARSA (Rummery and Niranjan, 1994): learns the action values of the policy that it follows, exploration included.

use super::rule::{Experience, Heredity, Moment, Rule, RuleFactory, Situation};
use super::td::Td;
use super::{Algorithm, q_learning};
use crate::support::schedule::Clock;
use hexgym_env::{Action, Rng};

pub(super) const ALGORITHM: Algorithm = Algorithm {
    name: "sarsa",
    about: "a table of the action values of its own play, exploration included",
    usual_rates: |defaults| defaults.sarsa,
    read: |_, _, _| Ok(RuleFactory::new(|td, _| Sarsa(td))),
    ..q_learning::ALGORITHM
};

struct Sarsa(Td);

impl Rule for Sarsa {
    fn td(&self) -> &Td {
        &self.0
    }

    fn td_mut(&mut self) -> &mut Td {
        &mut self.0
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

    /// No action follows a cut-off, so this is the expected action value under the ε-greedy policy.
    fn value(&self, at: Situation, clock: Clock) -> f32 {
        let (row, epsilon) = (self.0.values.row(at.row), self.0.epsilon(at, clock));
        let mean = at.legal.iter().map(|action| row[action]).sum::<f32>() / at.legal.len() as f32;
        epsilon * mean + (1.0 - epsilon) * self.0.values.best(at).0
    }

    fn heredity(&mut self) -> Option<Heredity<'_>> {
        Some(Heredity { values: &mut self.0.values, policy: None })
    }
}
