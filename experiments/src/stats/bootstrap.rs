//! The interquartile mean and the probability of improvement, with stratified percentile bootstraps
//! (Agarwal et al., 2021).

use super::Estimate;
use hexgym_env::{Rng, Seed};

const RESAMPLES: usize = 10_000;
/// Enough for a line on a chart, which needs many intervals.
const CHART_RESAMPLES: usize = 2_000;

/// One method's scores: for each task, those of its runs. Tasks may differ in their number of runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scores(Vec<Vec<f64>>);

impl Scores {
    /// Leaves out NaN, which stands for no score.
    pub fn new(tasks: impl IntoIterator<Item = impl IntoIterator<Item = f64>>) -> Self {
        let finite = |score: &f64| score.is_finite();
        let mut tasks: Vec<Vec<f64>> =
            tasks.into_iter().map(|runs| runs.into_iter().filter(finite).collect()).collect();
        tasks.iter_mut().for_each(|runs| runs.sort_by(f64::total_cmp));
        Self(tasks)
    }

    pub fn runs(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn task(&self, task: usize) -> Self {
        Self(vec![self.0[task].clone()])
    }

    pub fn covers_every_task(&self) -> bool {
        self.0.iter().all(|runs| !runs.is_empty())
    }

    /// The mean of all scores but the lowest quarter and the highest, each rounded down.
    pub fn iqm(&self) -> f64 {
        let mut all = self.0.concat();
        all.sort_by(f64::total_cmp);
        middle_mean(&all, &vec![1; all.len()])
    }

    pub fn estimate(&self) -> Estimate {
        self.resampled(RESAMPLES)
    }

    pub fn rough_estimate(&self) -> Estimate {
        self.resampled(CHART_RESAMPLES)
    }

    fn varies(&self) -> bool {
        self.0.iter().any(|runs| runs.len() > 1)
    }

    /// A resample is a count for each score, in their sorted order, so none needs sorting.
    fn resampled(&self, resamples: usize) -> Estimate {
        if !self.varies() {
            return Estimate::alone(self.iqm());
        }
        let mut sorted = self.0.concat();
        sorted.sort_by(f64::total_cmp);
        let place = |score: &f64| sorted.partition_point(|other| other < score);
        let places: Vec<Vec<usize>> = self.0.iter().map(|runs| runs.iter().map(place).collect()).collect();
        let mut counts = vec![0; sorted.len()];
        percentiles(self.iqm(), resamples, |rng| {
            counts.fill(0);
            for runs in &places {
                runs.iter().for_each(|_| counts[runs[rng.below(runs.len())]] += 1);
            }
            middle_mean(&sorted, &counts)
        })
    }
}

/// The interquartile mean of as many scores as `sorted` has, where each is taken `counts` times.
fn middle_mean(sorted: &[f64], counts: &[usize]) -> f64 {
    let (first, end) = (sorted.len() / 4, sorted.len() - sorted.len() / 4);
    let (mut sum, mut before) = (0.0, 0);
    for (score, count) in sorted.iter().zip(counts) {
        sum += score * ((before + count).clamp(first, end) - before.clamp(first, end)) as f64;
        before += count;
    }
    sum / (end - first) as f64
}

/// The chance that a run of `one` scores above a run of `other` on a task drawn evenly; a tie counts
/// half. Both must cover the same tasks.
pub(crate) fn improvement(one: &Scores, other: &Scores) -> Estimate {
    // For each of `one`'s runs, how many of `other`'s lie below it, and how many not above.
    let standing = |(ours, theirs): (&Vec<f64>, &Vec<f64>)| {
        let place =
            |score: &f64| [theirs.partition_point(|x| x < score), theirs.partition_point(|x| x <= score)];
        (ours.iter().map(place).collect(), theirs.len())
    };
    let tasks: Vec<(Vec<[usize; 2]>, usize)> = one.0.iter().zip(&other.0).map(standing).collect();
    let mut below = Vec::new();
    // `pick` is told a run's index and how many there are, and gives the run to take in its place.
    let mut chance = |pick: &mut dyn FnMut(usize, usize) -> usize| {
        let mut sum = 0.0;
        for (ours, theirs) in &tasks {
            below.clear();
            below.resize(theirs + 1, 0);
            (0..*theirs).for_each(|run| below[pick(run, *theirs) + 1] += 1);
            (0..*theirs).for_each(|run| below[run + 1] += below[run]);
            let places = (0..ours.len()).flat_map(|run| ours[pick(run, ours.len())]);
            sum += places.map(|place| below[place]).sum::<usize>() as f64 / (2 * ours.len() * theirs) as f64;
        }
        sum / tasks.len() as f64
    };
    let value = chance(&mut |run, _| run);
    if !(one.varies() || other.varies()) {
        return Estimate::alone(value);
    }
    percentiles(value, RESAMPLES, |rng| chance(&mut |_, runs| rng.below(runs)))
}

/// The seed is fixed, so the same scores always give the same interval.
fn percentiles(value: f64, resamples: usize, mut resample: impl FnMut(&mut Rng) -> f64) -> Estimate {
    let mut rng = Seed::new(0).named("bootstrap").rng();
    let mut figures: Vec<f64> = (0..resamples).map(|_| resample(&mut rng)).collect();
    let [low, high] = [0.025, 0.975].map(|share| {
        let place = share * (resamples - 1) as f64;
        let (_, below, rest) = figures.select_nth_unstable_by(place as usize, f64::total_cmp);
        let above = rest.iter().copied().fold(f64::INFINITY, f64::min);
        *below + place.fract() * (above - *below)
    });
    Estimate { value, low, high }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;

    /// `benches/peers/statistics_reference.py` wrote the sample, with the figures that rliable gives.
    #[test]
    fn figures_and_intervals_agree_with_rliable() {
        let cases: Vec<Value> = serde_json::from_str(include_str!("../../tests/data/rliable.json")).unwrap();
        assert_eq!(cases.len(), 6);
        for case in cases {
            let [x, y] = ["x", "y"].map(|name| {
                Scores::new(serde_json::from_value::<Vec<Vec<f64>>>(case[name].clone()).unwrap())
            });
            for (name, ours) in [("iqm", x.estimate()), ("improvement", improvement(&x, &y))] {
                let [value, low, high] = [0, 1, 2].map(|index| case[name][index].as_f64().unwrap());
                // Two bootstraps draw different resamples, so their bounds differ by a little of the width.
                // With few runs, a probability moves in steps of one pair, which are larger than that.
                let step = if name == "iqm" { 0.0 } else { 1.001 / (x.runs() * y.0[0].len()) as f64 };
                let close = |ours: f64, theirs: f64| (ours - theirs).abs() <= step.max(0.03 * (high - low));
                assert!((ours.value - value).abs() < 1e-12, "{name} of {}", case["name"]);
                assert!(
                    close(ours.low, low) && close(ours.high, high),
                    "{name} of {}: {ours:?}",
                    case["name"]
                );
            }
        }
    }

    #[test]
    fn small_cases_worked_by_hand() {
        assert_eq!(Scores::new([[9.0, 1.0, f64::NAN], [2.0, 4.0, f64::NAN]]).iqm(), 3.0);
        assert_eq!(Scores::new([[1.0, 2.0, 9.0]]).iqm(), 4.0);
        assert_eq!(Scores::new([[0.0, 1.0]]).estimate(), Estimate { value: 0.5, low: 0.0, high: 1.0 });
        assert!(Scores::new([[1.0], [2.0]]).estimate().low.is_nan());
        assert!(Scores::default().estimate().value.is_nan());
        // Tasks are never mixed, so the gap between them adds nothing to the interval.
        assert_eq!(
            Scores::new([[0.0; 4], [8.0; 4]]).estimate(),
            Estimate { value: 4.0, low: 4.0, high: 4.0 }
        );
        assert_eq!(improvement(&Scores::new([[1.0, 3.0]]), &Scores::new([[1.0, 2.0]])).value, 0.625);
    }
}
