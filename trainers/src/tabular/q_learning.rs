//! Q-learning (Watkins, 1989): learns the value of the best action while it explores others.

use super::Algorithm;
use super::pending::Turns;
use super::prior::RowPrior;
use super::rule::{Experience, Frozen, Moment, Rule, Situation};
use super::td::{self, Td};
use super::values::ShortRows;
use crate::TrainError;
use crate::schedule::{ByVisits, Clock};
use hexgym_env::lockstep::{Column, Decisions, each_lane};
use hexgym_env::{Action, Mask, Rng};
use std::hint::select_unpredictable;
use std::sync::Arc;

pub(super) const ALGORITHM: Algorithm = Algorithm {
    name: "q-learning",
    about: "a table of the best play's action values, learned while exploring",
    settings: td::SETTINGS,
    joint: false,
    read: |table, _, defaults| {
        let rule = |td: Td| Box::new(QLearning { epsilons: vec![0.0; td.traces.threads()], td }) as _;
        Ok(Arc::new(td::Settings::read(table, defaults.off_policy, rule)?))
    },
};

struct QLearning {
    td: Td,
    /// ε at the start of each slot's episode.
    epsilons: Vec<f64>,
}

impl Rule for QLearning {
    fn add_row(&mut self, _legal: Mask) {
        self.td.values.add_row();
    }

    fn adopt(&mut self, row: usize, prior: &RowPrior) {
        self.td.values.adopt(row, prior);
    }

    fn begin(&mut self, slot: usize, clock: Clock, _rng: &mut Rng) {
        self.epsilons[slot] = self.td.settings.epsilon.at(clock, 0).into();
    }

    #[inline(always)]
    fn decide(
        &mut self,
        moment: &Moment,
        last: Option<&Experience>,
        now: Situation,
        rng: &mut Rng,
    ) -> Action {
        let (best, mut greedy) = self.td.values.best(now);
        if let Some(last) = last {
            self.td.learn(moment, last, best);
            if last.from.row == now.row {
                greedy = self.td.values.best(now).1;
            }
        }
        let action = self.td.explore(now, greedy, moment.clock, rng);
        // As in Watkins's Q(λ), an exploratory action cuts the trace: what follows is not the greedy policy's return.
        if !greedy.contains(action) {
            self.td.traces.cut(moment);
        }
        action
    }

    fn decide_in_lanes(&mut self, turns: &Turns, decisions: &mut Decisions) {
        let (td::Settings { alpha, epsilon, lambda, .. }, values) = (&self.td.settings, &mut self.td.values);
        values.fetch(turns.rows, decisions.lanes());
        match (values.short_rows(), alpha.by_visits()) {
            (Some(rows), Some(alpha)) if *lambda == 0.0 && epsilon.is_by_episode() => {
                decide_together(rows, alpha, &self.epsilons[turns.first..], *turns, decisions);
            }
            _ => turns.take_each(self, decisions),
        }
    }

    fn finish(&mut self, moment: &Moment, last: &Experience, next_value: f32) {
        self.td.learn(moment, last, next_value);
        self.td.traces.cut(moment);
    }

    fn value(&self, at: Situation, _clock: Clock) -> f32 {
        self.td.values.best(at).0
    }

    fn frozen(&self) -> Frozen<'_> {
        Frozen::Values(self.td.values.view())
    }

    fn save(&self) -> Vec<u8> {
        self.td.values.save()
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        self.td.values.load(saved)
    }
}

/// The fast path of `decide` for many lanes. Without traces, no update depends on another lane's new action, so all
/// lanes can sample their actions at once.
#[multiversion::multiversion(targets("x86_64+avx2+fma+bmi1+bmi2"))]
fn decide_together(
    mut rows: ShortRows,
    alpha: ByVisits,
    epsilons: &[f64],
    turns: Turns,
    decisions: &mut Decisions,
) {
    let (words, mut candidates) = (decisions.words(), Column::default());
    for lane in each_lane(decisions.lanes()) {
        let now = turns.situation(decisions, lane);
        let (best, mut greedy) = rows.best(now);
        if let Some(last) = turns.experience(lane) {
            rows.learn(last.from.row, last.action, last.target(best), alpha);
            if last.from.row == now.row {
                greedy = rows.best(now).1;
            }
        }
        let explores = Rng::unit_of(words[lane]) < epsilons[lane];
        candidates[lane] = select_unpredictable(explores, now.legal, greedy).bits() as i16;
    }
    decisions.pick(&candidates);
}
