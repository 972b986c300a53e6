//! Q-learning (Watkins, 1989): learns the value of the best action while it explores others.

use super::Algorithm;
use super::rule::{Experience, Frozen, Moment, Rule, Situation};
use super::td::{self, Td};
use crate::TrainError;
use crate::schedule::{Clock, Schedule};
use hexgym_env::{Action, Mask, Rng};
use std::sync::Arc;

pub(super) const ALGORITHM: Algorithm = Algorithm {
    name: "q-learning",
    about: "a table of the best play's action values, learned while exploring",
    settings: td::SETTINGS,
    joint: false,
    read: |table, _| Ok(Arc::new(td::Settings::read(table, &DEFAULTS)?)),
};

pub(super) const DEFAULTS: td::Settings = td::Settings {
    alpha: Schedule::Visits { a: 2.0, b: 6.0, floor: 0.0 },
    epsilon: Schedule::Linear { from: 0.5, to: 0.0, until: 1.0 },
    lambda: 0.0,
    initial: 0.2,
    rule: |td| Box::new(QLearning(td)),
};

struct QLearning(Td);

impl Rule for QLearning {
    fn add_row(&mut self, _legal: Mask) {
        self.0.values.add_row();
    }

    fn decide(
        &mut self,
        moment: &Moment,
        last: Option<&Experience>,
        now: Situation,
        rng: &mut Rng,
    ) -> Action {
        let (best, mut greedy) = self.0.values.best(now);
        if let Some(last) = last {
            self.0.learn(moment, last, best);
            if last.from.row == now.row {
                greedy = self.0.values.best(now).1;
            }
        }
        let action = self.0.explore(now, greedy, moment.clock, rng);
        // What follows an exploring action says nothing about the greedy play before it.
        if !greedy.contains(action) {
            self.0.cut_trace(moment);
        }
        action
    }

    fn finish(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        self.0.learn(moment, last, next_value);
        self.0.cut_trace(moment);
    }

    fn value(&self, at: Situation, _clock: Clock) -> f32 {
        self.0.values.best(at).0
    }

    fn frozen(&self) -> Frozen<'_> {
        Frozen::Values(self.0.values.view())
    }

    fn save(&self) -> Vec<u8> {
        self.0.values.save()
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        self.0.values.load(saved)
    }
}
