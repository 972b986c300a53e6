//! The interquartile mean and the probability of improvement (Agarwal et al., 2021), with intervals over seeds.
//!
//! That paper's percentile bootstrap is too narrow below about twenty runs, so these have intervals in closed form.

use super::{Bounds, Estimate, UNBOUNDED, mean, student_point, variance};

/// [`improvement`] blends a model-based variance with the observed one. This is the former's weight, in runs.
const ASSUMED_RUNS: f64 = 8.0;

/// One method's scores: for each task, those of its runs. Tasks may differ in their number of runs.
#[derive(Clone, Debug)]
pub(crate) struct Scores {
    tasks: Vec<Vec<f64>>,
    bounds: Bounds,
}

impl Scores {
    /// Collects the scores of each task. Those that are not finite are left out, since NaN stands for no score.
    pub fn new(tasks: impl IntoIterator<Item = impl IntoIterator<Item = f64>>) -> Self {
        let finite = |score: &f64| score.is_finite();
        let mut tasks: Vec<Vec<f64>> =
            tasks.into_iter().map(|runs| runs.into_iter().filter(finite).collect()).collect();
        tasks.iter_mut().for_each(|runs| runs.sort_by(f64::total_cmp));
        Self { tasks, bounds: UNBOUNDED }
    }

    /// Sets the range of possible scores, to which confidence intervals are clamped.
    pub fn within(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    pub fn runs(&self) -> usize {
        self.tasks.iter().map(Vec::len).sum()
    }

    pub fn task(&self, task: usize) -> Self {
        Self { tasks: vec![self.tasks[task].clone()], bounds: self.bounds }
    }

    pub fn covers_every_task(&self) -> bool {
        self.tasks.iter().all(|runs| !runs.is_empty())
    }

    /// Each task that has runs, with the weight of each of its runs. All tasks have the same total weight, even if some
    /// of their runs failed.
    fn weighted_tasks(&self) -> impl Iterator<Item = (&[f64], f64)> {
        let present = self.tasks.iter().filter(|task| !task.is_empty());
        let (runs, tasks) = (self.runs() as f64, present.clone().count());
        present.map(move |task| (&task[..], runs / (tasks * task.len()) as f64))
    }

    /// The sorted scores with their weights, without the lowest and the highest quarter (each rounded down).
    fn middle(&self) -> Vec<(f64, f64)> {
        let mut all = Vec::new();
        for (task, weight) in self.weighted_tasks() {
            all.extend(task.iter().map(|&score| (score, weight)));
        }
        all.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (from, to, mut end) = ((all.len() / 4) as f64, (all.len() - all.len() / 4) as f64, 0.0);
        all.retain_mut(|(_, weight)| {
            let start: f64 = end;
            end += *weight;
            *weight = to.min(end) - from.max(start);
            *weight > 1e-9
        });
        all
    }

    /// The lowest and the highest score.
    pub fn extent(&self) -> Bounds {
        let all = self.tasks.iter().flatten();
        all.fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], &score| {
            [least.min(score), most.max(score)]
        })
    }

    /// The share of the runs whose score `passes`, with every task weighted equally, and Wilson's interval.
    pub fn share(&self, passes: impl Fn(f64) -> bool) -> Estimate {
        let passed = |(task, weight): (&[f64], f64)| {
            weight * task.iter().filter(|&&score| passes(score)).count() as f64
        };
        super::episodes::wilson(self.weighted_tasks().map(passed).sum(), self.runs() as f64)
    }

    /// The interquartile mean.
    pub fn iqm(&self) -> f64 {
        weighted_mean(&self.middle())
    }

    /// Whether there are enough runs to estimate their variance, which an interval needs.
    fn shows_spread(&self) -> bool {
        let lengths = || self.tasks.iter().map(Vec::len).filter(|&runs| runs > 0);
        lengths().all(|runs| runs > 1) && lengths().map(|runs| runs - 1).sum::<usize>() > 1
    }

    /// The IQM with Tukey and McLaughlin's interval for a trimmed mean, from the variance of the winsorised scores. The
    /// variance is taken within each task, so gaps between tasks add nothing. The degrees of freedom are
    /// Satterthwaite's.
    pub fn estimate(&self) -> Estimate {
        let (middle, runs) = (self.middle(), self.runs() as f64);
        if !self.shows_spread() {
            return Estimate::alone(weighted_mean(&middle));
        }
        // Fewer than three middle scores say too little about the variance, so then all the scores are used.
        let (kept, [least, most]) = match middle[..] {
            [(first, _), _, .., (last, _)] => (runs - 2.0 * (runs / 4.0).floor(), [first, last]),
            _ => (runs, UNBOUNDED),
        };
        let (mut total, mut squares) = (0.0, 0.0);
        for (task, weight) in self.weighted_tasks() {
            let winsorised: Vec<f64> = task.iter().map(|score| score.clamp(least, most)).collect();
            let part = task.len() as f64 * variance(&winsorised) * weight * weight;
            total += part;
            squares += part * part / (task.len() - 1) as f64;
        }
        let error = (total * (runs - 1.0) / runs / (kept * (kept - 1.0))).sqrt();
        let freedom = (total * total / squares * (kept - 1.0) / (runs - 1.0)).max(1.5);
        Estimate::student(weighted_mean(&middle), error, freedom).within(self.bounds)
    }
}

/// The mean of scores that are each paired with a weight.
fn weighted_mean(scores: &[(f64, f64)]) -> f64 {
    scores.iter().map(|(score, weight)| score * weight).sum::<f64>()
        / scores.iter().map(|(_, weight)| weight).sum::<f64>()
}

/// The probability that a run of `one` scores above a run of `other` on a task drawn uniformly; a tie counts half. Both
/// must cover the same tasks.
///
/// The interval is Newcombe's score interval (2006, method 5), which has a width even when one method wins every
/// comparison. The more runs overlap between the methods, the closer its variance is to DeLong's estimate.
pub(crate) fn improvement(one: &Scores, other: &Scores) -> Estimate {
    // For each of `ours`, the share of `theirs` that it beats.
    let placements = |ours: &[f64], theirs: &[f64]| -> Vec<f64> {
        let beaten =
            |score: &f64| theirs.partition_point(|x| x < score) + theirs.partition_point(|x| x <= score);
        ours.iter().map(|score| beaten(score) as f64 / (2 * theirs.len()) as f64).collect()
    };
    let pairs = || one.tasks.iter().zip(&other.tasks);
    let tasks = one.tasks.len() as f64;
    let value = pairs().map(|(ours, theirs)| mean(&placements(ours, theirs))).sum::<f64>() / tasks;
    if !(one.shows_spread() && other.shows_spread()) {
        return Estimate::alone(value);
    }
    let over_tasks = |part: &dyn Fn(f64, f64) -> f64| {
        pairs().map(|(ours, theirs)| part(ours.len() as f64, theirs.len() as f64)).sum::<f64>()
    };
    let assumed = |chance: f64| {
        let shape = (1.0 - chance) / (2.0 - chance) + chance / (1.0 + chance);
        over_tasks(&|m, n| chance * (1.0 - chance) * (1.0 + ((m + n) / 2.0 - 1.0) * shape) / (m * n))
            / (tasks * tasks)
    };
    let spread = |ours: &[f64], theirs: &[f64]| variance(&placements(ours, theirs)) / ours.len() as f64;
    let seen = pairs().map(|(ours, theirs)| spread(ours, theirs) + spread(theirs, ours)).sum::<f64>()
        / (tasks * tasks);
    let overlapping = over_tasks(&|m, n| m.min(n) - 1.0) * 4.0 * value * (1.0 - value);
    let ratio = (overlapping * seen / assumed(value).max(f64::MIN_POSITIVE) + ASSUMED_RUNS)
        / (overlapping + ASSUMED_RUNS);
    let (point, half_step) =
        (student_point(over_tasks(&|m, n| m + n - 2.0)), over_tasks(&|m, n| 0.5 / (m * n)) / (tasks * tasks));
    Estimate::inverting(value, [0.0, 1.0], |chance| {
        (value - chance).abs() - half_step <= point * (ratio * assumed(chance)).sqrt()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;

    /// `benches/peers/statistics_reference.py` wrote the sample, with the figures that rliable gives.
    #[test]
    fn figures_agree_with_rliable() {
        let cases: Vec<Value> = serde_json::from_str(include_str!("../../tests/data/rliable.json")).unwrap();
        assert_eq!(cases.len(), 6);
        for case in cases {
            let [x, y] = ["x", "y"].map(|name| {
                Scores::new(serde_json::from_value::<Vec<Vec<f64>>>(case[name].clone()).unwrap())
            });
            for (name, ours) in [("iqm", x.estimate()), ("improvement", improvement(&x, &y))] {
                assert!(
                    (ours.value - case[name][0].as_f64().unwrap()).abs() < 1e-12,
                    "{name} of {}",
                    case["name"]
                );
            }
        }
    }

    #[test]
    fn small_cases_worked_by_hand() {
        assert_eq!(Scores::new([[9.0, 1.0, f64::NAN], [2.0, 4.0, f64::NAN]]).iqm(), 3.0);
        assert_eq!(Scores::new([[1.0, 2.0, 9.0]]).iqm(), 4.0);
        // Failing on the hard task must not raise the score.
        assert!((Scores::new([vec![0.0], vec![1.0; 7]]).iqm() - 0.5).abs() < 1e-9);
        assert_eq!(improvement(&Scores::new([[1.0, 3.0]]), &Scores::new([[1.0, 2.0]])).value, 0.625);
        // Winsorised, these are 2, 2, 3, 4, 4, whose squared deviations sum to 4. The t quantile for 2 degrees of
        // freedom is 4.303.
        let high = Scores::new([[0.0, 2.0, 3.0, 4.0, 50.0]]).estimate().high;
        assert!((high - 3.0 - (4.0f64 / 6.0).sqrt() * 4.303 * 1.3).abs() < 0.05, "{high}");
        // Tasks are never mixed, so the gap between them adds nothing to the interval.
        let width = |gap: f64| {
            let estimate = Scores::new([[0.0, 0.1, 0.2], [gap, gap + 0.1, gap + 0.2]]).estimate();
            estimate.high - estimate.low
        };
        assert!((width(1.0) - width(100.0)).abs() < 1e-9);
    }

    #[test]
    fn too_few_runs_or_no_spread_give_no_interval_and_bounds_hold() {
        for runs in [&[][..], &[1.0], &[0.0, 1.0], &[0.1; 7]] {
            assert!(Scores::new([runs.to_vec()]).estimate().low.is_nan(), "{runs:?}");
        }
        assert!(improvement(&Scores::new([[2.0, 3.0]]), &Scores::new([[0.0, 1.0]])).low.is_nan());
        assert_eq!(Scores::new([[0.2, 0.9, 1.0]]).within([-1.0, 1.0]).estimate().high, 1.0);
        // By luck alone, three runs all beat three others one time in twenty, so the interval must include 0.5.
        let sweep = improvement(&Scores::new([[4.0, 5.0, 6.0]]), &Scores::new([[1.0, 2.0, 3.0]]));
        assert!(sweep.value == 1.0 && sweep.high == 1.0 && sweep.low < 0.5, "{sweep:?}");
    }
}
