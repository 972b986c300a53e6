//! What Q-learning and SARSA share: ε-greedy choice, and updates with eligibility traces.

use super::defaults::Rates;
use super::rule::{Experience, Moment, Rule, RuleSettings, Shape, Situation};
use super::traces::Traces;
use super::values::Values;
use crate::Setting;
use crate::schedule::{Clock, Schedule};
use crate::trainer::to_table;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, Rng};
use serde::Serialize;
use std::hint::select_unpredictable;

pub(super) const ALPHA: Setting = ("alpha", "the learning rate");
pub(super) const EPSILON: Setting = ("epsilon", "the chance of a random legal action");
pub(super) const INITIAL: Setting = ("initial", "the value that every action starts with");
pub(super) const LAMBDA: Setting =
    ("lambda", "how much of an eligibility trace is left after each decision; 0 for none");
pub(super) const SETTINGS: &[Setting] = &[ALPHA, EPSILON, LAMBDA, INITIAL];

pub(super) fn read_initial(node: &Node) -> Result<f64> {
    node.real(-1e6..=1e6)
}

pub(super) fn read_lambda(node: &Node) -> Result<f64> {
    node.real(0.0..=1.0)
}

#[derive(Clone, Serialize)]
pub(super) struct Settings {
    pub alpha: Schedule,
    pub epsilon: Schedule,
    pub lambda: f64,
    pub initial: f64,
    /// Constructs the algorithm that these settings are for: Q-learning or SARSA.
    #[serde(skip)]
    pub rule: fn(Td) -> Box<dyn Rule>,
}

impl Settings {
    pub fn read(table: &Node, defaults: Rates, rule: fn(Td) -> Box<dyn Rule>) -> Result<Self> {
        Ok(Self {
            alpha: table.read_or("alpha", defaults.alpha, Schedule::read)?,
            epsilon: table.read_or("epsilon", defaults.epsilon, Schedule::read)?,
            lambda: table.read_or("lambda", defaults.lambda, read_lambda)?,
            initial: table.read_or("initial", defaults.initial, read_initial)?,
            rule,
        })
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
        (self.rule)(Td::new(self, shape))
    }
}

pub(super) struct Td {
    pub values: Values,
    pub settings: Settings,
    pub traces: Traces,
}

impl Td {
    fn new(settings: &Settings, shape: Shape) -> Self {
        let (values, traces) =
            (Values::new(shape, settings.initial as f32), Traces::new(shape, settings.lambda));
        Self { values, settings: settings.clone(), traces }
    }

    #[inline]
    pub fn epsilon(&self, at: Situation, clock: Clock) -> f32 {
        self.settings.epsilon.at(clock, self.values.row_visits(at.row))
    }

    /// Chooses ε-greedily: any legal action with probability ε, and otherwise one of `greedy`.
    #[inline(always)]
    pub fn explore(&self, at: Situation, greedy: Mask, clock: Clock, rng: &mut Rng) -> Action {
        select_unpredictable(rng.unit() < f64::from(self.epsilon(at, clock)), at.legal, greedy).pick(rng)
    }

    #[inline(always)]
    pub fn learn(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        self.traces.learn(&mut self.values, &self.settings.alpha, moment, last, next_value);
    }
}
