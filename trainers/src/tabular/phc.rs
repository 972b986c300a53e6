//! Policy hill-climbing, and its "win or learn fast" form (Bowling and Veloso, 2002): Q-learning
//! with a mixed policy that moves a small step toward the greedy action.

use super::Algorithm;
use super::defaults::Defaults;
use super::prior::RowPrior;
use super::rule::{Experience, Frozen, Heredity, Moment, Rule, RuleSettings, Shape, Situation};
use super::td::{ALPHA, EPSILON, INITIAL, LAMBDA, read_initial, read_lambda};
use super::traces::Traces;
use super::values::{Values, restore};
use crate::schedule::{Clock, Schedule};
use crate::trainer::{decode, encode, to_table};
use crate::{Setting, TrainError};
use hexgym_env::input::{Node, Result, unknown};
use hexgym_env::{Action, Mask, Rng, Role};
use ndarray::Array2;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

const POLICY: Setting =
    ("policy", "each action's weight in the policy that every state starts with; 1 if left out");

pub(super) const PHC: Algorithm = Algorithm {
    name: "phc",
    about: "a mixed policy that climbs toward the best action of a Q-table",
    settings: &[ALPHA, EPSILON, LAMBDA, INITIAL, ("delta", "the policy's step"), POLICY],
    joint: false,
    read: |table, role, defaults| Settings::read(table, role, defaults, None),
};

pub(super) const WOLF_PHC: Algorithm = Algorithm {
    name: "wolf-phc",
    about: "policy hill-climbing with a longer step while it is losing, so that self-play can settle",
    settings: &[
        ALPHA,
        EPSILON,
        LAMBDA,
        INITIAL,
        ("delta", "the policy's step while it is winning"),
        ("ratio", "how many times as long the step is while it is losing"),
        POLICY,
    ],
    joint: false,
    read: |table, role, defaults| {
        Settings::read(
            table,
            role,
            defaults,
            Some(table.read_or("ratio", 4.0, |node| node.real(1.0..=1000.0))?),
        )
    },
};

#[derive(Clone, Serialize)]
struct Settings {
    alpha: Schedule,
    epsilon: Schedule,
    lambda: f64,
    initial: f64,
    delta: Schedule,
    ratio: Option<f64>,
    policy: BTreeMap<String, f64>,
    /// The weights in `policy`, indexed by action.
    #[serde(skip)]
    weights: Vec<f32>,
}

impl Settings {
    fn read(
        table: &Node,
        role: &Role,
        defaults: &Defaults,
        ratio: Option<f64>,
    ) -> Result<Arc<dyn RuleSettings>> {
        let (mut policy, mut weights) = (BTreeMap::new(), vec![1.0; role.actions.len()]);
        for entry in table.read_or("policy", &[][..], Node::entries)? {
            let action = role
                .action(entry.key())
                .ok_or_else(|| entry.blame(unknown("action", entry.key(), &role.actions)))?;
            let weight = entry.real(0.0..=1e6)?;
            weights[action] = weight as f32;
            policy.insert(entry.key().to_owned(), weight);
        }
        Ok(Arc::new(Self {
            alpha: table.read_or("alpha", defaults.off_policy.alpha, Schedule::read)?,
            epsilon: table.read_or("epsilon", defaults.off_policy.epsilon, Schedule::read)?,
            lambda: table.read_or("lambda", defaults.off_policy.lambda, read_lambda)?,
            initial: table.read_or("initial", defaults.off_policy.initial, read_initial)?,
            delta: table.read_or("delta", defaults.delta, Schedule::read)?,
            ratio,
            policy,
            weights,
        }))
    }
}

impl RuleSettings for Settings {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn initial(&self) -> f32 {
        self.initial as f32
    }

    fn start(&self, shape: Shape) -> Box<dyn Rule> {
        let cells = shape.rows * shape.actions;
        let values = Values::new(shape, self.initial as f32);
        let mut settings = self.clone();
        settings.weights.resize(shape.actions, 1.0);
        Box::new(Phc {
            settings,
            traces: Traces::new(shape, self.lambda),
            values,
            policy: Vec::with_capacity(cells),
            average: Vec::with_capacity(cells),
        })
    }
}

struct Phc {
    settings: Settings,
    values: Values,
    traces: Traces,
    policy: Vec<f32>,
    /// The average policy: each row's mean over its visits. It is `f64` because its updates get too small for `f32`.
    average: Vec<f64>,
}

impl Phc {
    fn cells(&self, row: usize) -> std::ops::Range<usize> {
        row * self.settings.weights.len()..(row + 1) * self.settings.weights.len()
    }

    fn learn(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        let (Situation { row, legal }, cells) = (last.from, self.cells(last.from.row));
        let mut step = self.settings.delta.at(moment.clock, self.values.row_visits(row));
        self.traces.learn(&mut self.values, &self.settings.alpha, moment, last, next_value);
        let (policy, average) = (&mut self.policy[cells.clone()], &mut self.average[cells]);

        if let Some(ratio) = self.settings.ratio {
            let weight = 1.0 / f64::from(self.values.row_visits(row));
            average
                .iter_mut()
                .zip(&*policy)
                .for_each(|(mean, &chance)| *mean += (f64::from(chance) - *mean) * weight);
            let values = self.values.row(row);
            let winning = expected(legal, values, |action| policy[action].into())
                > expected(legal, values, |action| average[action]);
            step *= if winning { 1.0 } else { ratio as f32 };
        }

        let greedy = self.values.best(last.from).1;
        let (share, mut given) = (step / (legal.len() - 1).max(1) as f32, 0.0);
        for action in legal.without(greedy).iter() {
            let gives = policy[action].min(share);
            policy[action] -= gives;
            given += gives;
        }
        greedy.iter().for_each(|action| policy[action] += given / greedy.len() as f32);
    }
}

/// The expected action value under a policy that is renormalised over the legal actions.
fn expected(legal: Mask, values: &[f32], chance: impl Fn(Action) -> f64) -> f64 {
    let total: f64 = legal.iter().map(&chance).sum();
    legal.iter().map(|action| chance(action) * f64::from(values[action])).sum::<f64>() / total
}

impl Rule for Phc {
    fn add_row(&mut self, legal: Mask) {
        let (weights, chances) = (&self.settings.weights, &mut [0.0; Mask::CAPACITY]);

        let chances = &mut chances[..weights.len()];
        legal.share_by(weights, chances);
        self.values.add_row();
        self.policy.extend(chances.iter().map(|&chance| chance as f32));
        self.average.extend(&*chances);
    }

    fn adopt(&mut self, row: usize, prior: &RowPrior) {
        self.values.adopt(row, prior);
        let mut chances = [0.0; Mask::CAPACITY];
        prior.actions.share_by(&prior.chances, &mut chances);
        for (cell, chance) in self.cells(row).zip(chances) {
            (self.policy[cell], self.average[cell]) = (chance as f32, chance);
        }
    }

    #[inline(always)]
    fn decide(
        &mut self,
        moment: &Moment,
        last: Option<&Experience>,
        now: Situation,
        rng: &mut Rng,
    ) -> Action {
        if let Some(last) = last {
            self.learn(moment, last, self.values.best(now).0);
        }
        let epsilon = self.settings.epsilon.at(moment.clock, self.values.row_visits(now.row));
        let action = match rng.unit() < f64::from(epsilon) {
            true => now.legal.pick(rng),
            false => now.legal.draw(&self.policy[self.cells(now.row)], rng),
        };
        if self.settings.lambda > 0.0 && !self.values.best(now).1.contains(action) {
            self.traces.cut(moment);
        }
        action
    }

    fn finish(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        self.learn(moment, last, next_value);
        self.traces.cut(moment);
    }

    fn value(&self, at: Situation, _clock: Clock) -> f32 {
        self.values.best(at).0
    }

    fn frozen(&self) -> Frozen<'_> {
        let shape = (self.values.rows(), self.settings.weights.len());
        Frozen::Chances(Array2::from_shape_vec(shape, self.policy.clone()).expect("rows are whole"))
    }

    fn average(&self) -> Option<Array2<f32>> {
        let shape = (self.values.rows(), self.settings.weights.len());
        let chances = self.average.iter().map(|&chance| chance as f32).collect();
        Some(Array2::from_shape_vec(shape, chances).expect("rows are whole"))
    }

    /// The average policy is not inherited, because WoLF compares against it to tell whether this learner is winning.
    fn heredity(&mut self) -> Option<Heredity<'_>> {
        Some(Heredity { values: &mut self.values, policy: Some(&mut self.policy) })
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.values.save(), &self.policy, &self.average))
    }

    fn load(&mut self, saved: &[u8]) -> std::result::Result<(), TrainError> {
        let (values, policy, average): (&[u8], Vec<f32>, Vec<f64>) = decode(saved)?;
        self.values.load(values)?;
        restore(&mut self.policy, &policy)?;
        restore(&mut self.average, &average)
    }
}
