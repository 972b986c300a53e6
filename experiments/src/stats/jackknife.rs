//! The error that training seeds add to a figure that depends on the runs of several methods.

use super::{Estimate, variance};

/// The jackknife's variance of one figure, summed over independent groups of runs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Jackknife {
    variance: f64,
    /// The denominator of Satterthwaite's degrees of freedom.
    squares: f64,
}

impl Jackknife {
    /// Adds one group, given the figure with each of its runs left out in turn.
    pub fn add(&mut self, left_out: &[f64]) {
        let freedom = left_out.len() as f64 - 1.0;
        let part = variance(left_out) * freedom * freedom / (freedom + 1.0);
        self.variance += part;
        self.squares += part * part / freedom;
    }

    /// Widens an interval over episodes so that it covers the seeds too. Few runs can agree by luck, so the episodes'
    /// share is kept although the jackknife has seen it.
    pub fn widen(self, Estimate { value, low, high }: Estimate) -> Estimate {
        let freedom = (self.variance * self.variance / self.squares).max(1.5);
        let reach = (Estimate::student(0.0, self.variance.sqrt(), freedom).high).max(0.0);
        Estimate {
            value,
            low: value - libm::hypot(value - low, reach),
            high: value + libm::hypot(high - value, reach),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::mean;
    use hexgym_env::Seed;

    #[test]
    fn for_a_mean_it_gives_students_interval_and_with_no_runs_it_changes_nothing() {
        let (runs, mut jackknife) = ([0.1, 0.5, 0.2, 0.9], Jackknife::default());
        let episodes = Estimate { value: 0.5, low: 0.25, high: 1.0 };
        assert_eq!(jackknife.widen(episodes), episodes);
        jackknife.add(&runs.map(|run| (runs.iter().sum::<f64>() - run) / 3.0));
        let (value, expected) = (mean(&runs), Estimate::of_mean(&runs));
        assert!(
            (jackknife.widen(Estimate { value, low: value, high: value }).high - expected.high).abs() < 1e-12
        );
    }

    /// Each run has a strength of its own, and each pair of runs a matchup of its own. The true mean payoff is 0.
    #[test]
    fn the_mean_of_a_cross_play_matrix_is_covered() {
        let mut rng = Seed::new(0).rng();
        for [rows, columns] in [[3, 3], [5, 5], [10, 3]] {
            let mut covered = 0;
            for _ in 0..1000 {
                let mut noise = |count: usize| (0..count).map(|_| rng.unit() - 0.5).collect::<Vec<_>>();
                let (ours, theirs, matchups) = (noise(rows), noise(columns), noise(rows * columns));
                let without = |row: usize, column: usize| {
                    let cells =
                        (0..rows * columns).filter(|cell| cell / columns != row && cell % columns != column);
                    mean(
                        &cells
                            .map(|cell| ours[cell / columns] - theirs[cell % columns] + matchups[cell] / 2.0)
                            .collect::<Vec<_>>(),
                    )
                };
                let (mut jackknife, value) = (Jackknife::default(), without(rows, columns));
                jackknife.add(&(0..rows).map(|row| without(row, columns)).collect::<Vec<_>>());
                jackknife.add(&(0..columns).map(|column| without(rows, column)).collect::<Vec<_>>());
                let Estimate { low, high, .. } = jackknife.widen(Estimate { value, low: value, high: value });
                covered += usize::from((low..=high).contains(&0.0));
            }
            assert!(covered >= 930, "{rows} by {columns}: {covered}");
        }
    }
}
