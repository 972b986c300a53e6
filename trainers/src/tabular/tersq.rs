//! TERSQ (after Peña, LaTorre, Peña and Ossowski, 2009): Q-learning in which the probability σ of taking the best
//! action is fixed for each episode, and is chosen by the rewards that each σ has earned so far.

use super::Algorithm;
use super::defaults::Defaults;
use super::prior::RowPrior;
use super::rule::{Experience, Frozen, Moment, Rule, RuleSettings, Shape, Situation};
use super::td::{ALPHA, INITIAL, LAMBDA, read_initial, read_lambda};
use super::traces::Traces;
use super::values::Values;
use crate::TrainError;
use crate::schedule::{Clock, Schedule};
use crate::trainer::{decode, encode, to_table};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, Rng};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub(super) const ALGORITHM: Algorithm = Algorithm {
    name: "tersq",
    about: "Q-learning that picks its own rate of exploration by the results",
    settings: &[
        ALPHA,
        LAMBDA,
        INITIAL,
        ("sigmas", "the rates to choose from; going down the ranked actions, each is taken with this chance"),
        ("try_until", "the share of the budget in which the rates take turns"),
        ("draw_until", "the share until which they are drawn by their results; after it the best is kept"),
    ],
    joint: false,
    read: |table, _, defaults| Ok(Arc::new(Settings::read(table, defaults)?)),
};

#[derive(Clone, Serialize)]
struct Settings {
    alpha: Schedule,
    lambda: f64,
    initial: f64,
    sigmas: Vec<f64>,
    try_until: f64,
    draw_until: f64,
}

impl Settings {
    fn read(table: &Node, defaults: &Defaults) -> Result<Self> {
        let sigmas = |list: &Node| match list.one_or_many() {
            sigmas if (1..=Mask::CAPACITY).contains(&sigmas.len()) => {
                sigmas.iter().map(|sigma| sigma.real(0.0..=1.0)).collect()
            }
            _ => Err(list.error(format!("give from 1 to {} rates", Mask::CAPACITY))),
        };
        let try_until = table.read_or("try_until", 0.3, |node| node.real(0.0..=1.0))?;
        Ok(Self {
            alpha: table.read_or("alpha", defaults.off_policy.alpha, Schedule::read)?,
            lambda: table.read_or("lambda", defaults.off_policy.lambda, read_lambda)?,
            initial: table.read_or("initial", defaults.off_policy.initial, read_initial)?,
            sigmas: table.read_or("sigmas", defaults.sigmas.clone(), sigmas)?,
            try_until,
            draw_until: table.read_or("draw_until", try_until.max(0.7), |node| node.real(try_until..=1.0))?,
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
        let record =
            Record { results: vec![(0.0, 0); self.sigmas.len()], lowest: f64::INFINITY, episodes: 0 };
        let (values, traces) = (Values::new(shape, self.initial as f32), Traces::new(shape, self.lambda));
        Box::new(Tersq { settings: self.clone(), values, traces, record, in_use: vec![0; shape.threads] })
    }
}

struct Tersq {
    settings: Settings,
    values: Values,
    traces: Traces,
    record: Record,
    /// For each slot, the index of its episode's σ.
    in_use: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// For each σ, its episodes' total reward and their number.
    results: Vec<(f64, u64)>,
    /// The lowest total reward of any episode. A σ's merit is its mean reward minus this.
    lowest: f64,
    episodes: usize,
}

impl Record {
    fn merits(&self) -> [f32; Mask::CAPACITY] {
        std::array::from_fn(|index| match self.results.get(index) {
            Some(&(total, count)) if count > 0 => (total / count as f64 - self.lowest).max(0.0) as f32,
            _ => 0.0,
        })
    }

    fn best(&self) -> Mask {
        hexgym_minds::table::best(&self.merits(), Mask::first(self.results.len())).1
    }
}

impl Rule for Tersq {
    fn add_row(&mut self, _legal: Mask) {
        self.values.add_row();
    }

    fn adopt(&mut self, row: usize, prior: &RowPrior) {
        self.values.adopt(row, prior);
    }

    fn begin(&mut self, slot: usize, clock: Clock, rng: &mut Rng) {
        let count = self.settings.sigmas.len();
        self.in_use[slot] = match clock.progress {
            progress if progress < self.settings.try_until => self.record.episodes % count,
            progress if progress < self.settings.draw_until => {
                Mask::first(count).draw(&self.record.merits(), rng)
            }
            _ => self.record.best().pick(rng),
        };
        self.record.episodes += 1;
    }

    fn end(&mut self, slot: usize, reward: f64) {
        let (total, count) = &mut self.record.results[self.in_use[slot]];
        (*total, *count, self.record.lowest) = (*total + reward, *count + 1, self.record.lowest.min(reward));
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
            let next_value = self.values.best(now).0;
            self.traces.learn(&mut self.values, &self.settings.alpha, moment, last, next_value);
        }
        let (sigma, mut left) = (self.settings.sigmas[self.in_use[moment.slot]], now);
        loop {
            let action = self.values.best(left).1.pick(rng);
            left.legal = left.legal.without(Mask::EMPTY.with(action, true));
            if left.legal.is_empty() || rng.unit() < sigma {
                return action;
            }
            self.traces.cut(moment);
        }
    }

    fn finish(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        self.traces.learn(&mut self.values, &self.settings.alpha, moment, last, next_value);
        self.traces.cut(moment);
    }

    fn value(&self, at: Situation, _clock: Clock) -> f32 {
        self.values.best(at).0
    }

    fn frozen(&self) -> Frozen<'_> {
        Frozen::Values(self.values.view())
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        let best = self.record.best().iter().next().filter(|_| self.record.episodes > 0);
        vec![("best_sigma", best.map_or(f64::NAN, |best| self.settings.sigmas[best]))]
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.values.save(), &self.record))
    }

    fn load(&mut self, saved: &[u8]) -> std::result::Result<(), TrainError> {
        let (values, record): (&[u8], Record) = decode(saved)?;
        self.record = record;
        self.values.load(values)
    }
}
