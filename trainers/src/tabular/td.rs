//! What Q-learning and SARSA share: ε-greedy choice, and updates with eligibility traces.

use super::defaults::Rates;
use super::rule::{Experience, Moment, Rule, RuleSettings, Shape, Situation};
use super::values::Values;
use crate::Setting;
use crate::schedule::{Clock, Schedule};
use crate::trainer::to_table;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, Rng};
use serde::Serialize;
use std::hint::select_unpredictable;

/// A trace is dropped once it has faded below this, or is this many decisions old.
const FAINTEST_TRACE: f32 = 0.01;
const LONGEST_TRACE: usize = 64;

pub(super) const ALPHA: Setting = ("alpha", "the learning rate");
pub(super) const EPSILON: Setting = ("epsilon", "the chance of a random legal action");
pub(super) const INITIAL: Setting = ("initial", "the value that every action starts with");
pub(super) const SETTINGS: &[Setting] = &[
    ALPHA,
    EPSILON,
    ("lambda", "how much of an eligibility trace is left after each decision; 0 for none"),
    INITIAL,
];

pub(super) fn read_initial(node: &Node) -> Result<f64> {
    node.real(-1e6..=1e6)
}

#[derive(Clone, Serialize)]
pub(super) struct Settings {
    pub alpha: Schedule,
    pub epsilon: Schedule,
    pub lambda: f64,
    pub initial: f64,
    /// Makes the algorithm that these are for.
    #[serde(skip)]
    pub rule: fn(Td) -> Box<dyn Rule>,
}

impl Settings {
    pub fn read(table: &Node, defaults: Rates, rule: fn(Td) -> Box<dyn Rule>) -> Result<Self> {
        Ok(Self {
            alpha: table.read_or("alpha", defaults.alpha, Schedule::read)?,
            epsilon: table.read_or("epsilon", defaults.epsilon, Schedule::read)?,
            lambda: table.read_or("lambda", 0.0, |node| node.real(0.0..=1.0))?,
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
    /// For each thread, the cells that it chose before its last, oldest first, with their eligibility.
    traces: Vec<Vec<(usize, f32)>>,
}

impl Td {
    fn new(settings: &Settings, shape: Shape) -> Self {
        let room = if settings.lambda > 0.0 { LONGEST_TRACE + 1 } else { 0 };
        let traces = (0..shape.threads).map(|_| Vec::with_capacity(room)).collect();
        Self { values: Values::new(shape, settings.initial as f32), settings: settings.clone(), traces }
    }

    pub fn threads(&self) -> usize {
        self.traces.len()
    }

    #[inline]
    pub fn epsilon(&self, at: Situation, clock: Clock) -> f32 {
        self.settings.epsilon.at(clock, self.values.row_visits(at.row))
    }

    /// One of `greedy`, or with chance ε any legal action.
    #[inline(always)]
    pub fn explore(&self, at: Situation, greedy: Mask, clock: Clock, rng: &mut Rng) -> Action {
        select_unpredictable(rng.unit() < f64::from(self.epsilon(at, clock)), at.legal, greedy).pick(rng)
    }

    /// Moves the last decision toward its target, and earlier ones by their replacing traces
    /// (Singh and Sutton, 1996).
    #[inline(always)]
    pub fn learn(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        let Settings { alpha, lambda, .. } = &self.settings;
        let error =
            self.values.learn(last.from.row, last.action, last.target(next_value), alpha, moment.clock);
        if *lambda > 0.0 {
            self.learn_along_trace(moment, last, error);
        }
    }

    fn learn_along_trace(&mut self, moment: &Moment, last: &Experience, error: f32) {
        let Settings { alpha, lambda, .. } = &self.settings;
        let (trace, cell) = (&mut self.traces[moment.thread], self.values.cell(last.from.row, last.action));
        let fade = last.discount * *lambda as f32;
        trace.retain_mut(|(earlier, eligibility)| {
            if *earlier != cell {
                self.values.nudge(*earlier, error * *eligibility, alpha, moment.clock);
            }
            *eligibility *= fade;
            *earlier != cell && *eligibility >= FAINTEST_TRACE
        });
        trace.push((cell, fade));
        if trace.len() > LONGEST_TRACE {
            trace.remove(0);
        }
    }

    /// Forgets a thread's earlier decisions.
    #[inline]
    pub fn cut_trace(&mut self, moment: &Moment) {
        self.traces[moment.thread].clear();
    }
}
