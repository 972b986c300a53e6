//! The tree-structured Parzen estimator (Bergstra et al., 2011), in its multivariate form (Falkner et al., 2018).
//!
//! The trials so far are split into the best few and the rest, and each group gets a kernel density estimate. The next
//! trial is the candidate that is likeliest under the first estimate relative to the second.

use hexgym_env::Rng;
use std::f64::consts::{SQRT_2, TAU};

/// The share of the trials that count as good, and the most that do.
const GOOD_SHARE: f64 = 0.15;
const MOST_GOOD: usize = 25;
/// At most this many of the other trials stand for them all, so that a proposal's cost does not grow with the sweep.
const MOST_BAD: usize = 256;
const CANDIDATES: usize = 24;
/// The narrowest kernel, as a share of a range. Scores are noisy, so narrower ones would only chase luck.
const LEAST_BANDWIDTH: f64 = 0.04;

/// One key of the search. A trial has a coordinate for each.
#[derive(Clone, Copy, Debug)]
pub(super) enum Dimension {
    /// A place from 0 to 1 in a range that has this many distinct values, which may be infinite.
    Ordered(f64),
    /// The index of one of this many values that have no order.
    Choice(usize),
}

impl Dimension {
    /// A coordinate drawn uniformly.
    pub fn draw(self, rng: &mut Rng) -> f64 {
        match self {
            Self::Ordered(_) => rng.unit(),
            Self::Choice(count) => rng.below(count) as f64,
        }
    }
}

pub(super) struct Tpe {
    dimensions: Vec<Dimension>,
    /// Each scored trial's merit and coordinates, best first. Among equals, the earlier comes first.
    ranked: Vec<(f64, Vec<f64>)>,
}

impl Tpe {
    pub fn new(dimensions: Vec<Dimension>) -> Self {
        Self { dimensions, ranked: Vec::new() }
    }

    /// Records a trial. A higher `merit` is better, and a trial that failed has negative infinity.
    pub fn observe(&mut self, trial: Vec<f64>, merit: f64) {
        let place = self.ranked.partition_point(|(other, _)| *other >= merit);
        self.ranked.insert(place, (merit, trial));
    }

    pub fn observed(&self) -> usize {
        self.ranked.len()
    }

    /// Candidates for the next trial, the most promising first. The `pending` trials have no score yet. They count as
    /// bad, which spreads the trials of one round apart.
    pub fn candidates(&self, pending: &[Vec<f64>], rng: &mut Rng) -> Vec<Vec<f64>> {
        let count = ((GOOD_SHARE * self.ranked.len() as f64).ceil() as usize).min(MOST_GOOD);
        let (good, bad) = self.ranked.split_at(count);
        // Weights go by rank, since one lucky score must not take them all.
        let good = good
            .iter()
            .zip(0..)
            .map(|((_, trial), rank)| (&trial[..], libm::log((count as f64 + 1.0) / (rank as f64 + 1.0))));
        let stride = bad.len().div_ceil(MOST_BAD).max(1);
        let bad = bad.iter().skip(rng.below(stride)).step_by(stride).map(|(_, trial)| trial);
        let bad = bad.chain(pending.iter().rev().take(MOST_BAD)).map(|trial| (&trial[..], 1.0));
        let (good, bad) =
            (Density::new(&self.dimensions, good.collect()), Density::new(&self.dimensions, bad.collect()));
        let rate = |trial: Vec<f64>| (good.at(&trial) / bad.at(&trial), trial);
        let mut candidates: Vec<_> = (0..CANDIDATES).map(|_| rate(good.draw(rng))).collect();
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        candidates.into_iter().map(|(_, trial)| trial).collect()
    }
}

/// A mixture of the uniform distribution and a kernel around each of some trials. A kernel is a product of truncated
/// Gaussians for the ordered dimensions, and Aitchison and Aitken's kernel for the choices.
struct Density<'a> {
    dimensions: &'a [Dimension],
    kernels: Vec<Kernel<'a>>,
    uniform_weight: f64,
    /// For an ordered dimension, the Gaussians' standard deviation. For a choice, the probability of choosing anew.
    bandwidths: Vec<f64>,
}

struct Kernel<'a> {
    centre: &'a [f64],
    weight: f64,
    /// The weight, divided by the integral of the Gaussians over their ranges.
    height: f64,
}

impl<'a> Density<'a> {
    fn new(dimensions: &'a [Dimension], trials: Vec<(&'a [f64], f64)>) -> Self {
        let (count, total) = (trials.len() as f64, trials.iter().map(|(_, weight)| weight).sum::<f64>());
        let mean = |of: &dyn Fn(&[f64]) -> f64| {
            trials.iter().map(|(trial, weight)| weight * of(trial)).sum::<f64>() / total
        };
        let bandwidth = |(key, dimension): (usize, &Dimension)| match *dimension {
            // Scott's rule, which leaves a key that does not matter wide open.
            Dimension::Ordered(values) => {
                let middle = mean(&|trial| trial[key]);
                let spread = mean(&|trial| (trial[key] - middle) * (trial[key] - middle)).sqrt();
                let least = LEAST_BANDWIDTH.max(0.5 / (count + 1.0)).max(0.4 / values);
                (spread * libm::pow(count, -0.2)).max(least)
            }
            Dimension::Choice(values) => (values as f64 / (count + values as f64)).max(0.1),
        };
        let bandwidths: Vec<f64> = dimensions.iter().enumerate().map(bandwidth).collect();
        let uniform_weight = 1.0 / (count + 1.0);
        let kernel = |&(centre, weight): &(&'a [f64], f64)| {
            let ordered =
                (0..dimensions.len()).filter(|&key| matches!(dimensions[key], Dimension::Ordered(_)));
            let integral = |key: usize| {
                let part = |distance: f64| libm::erf(distance / bandwidths[key] / SQRT_2) / 2.0;
                bandwidths[key] * TAU.sqrt() * (part(centre[key]) + part(1.0 - centre[key]))
            };
            let weight = (1.0 - uniform_weight) * weight / total;
            Kernel { centre, weight, height: weight / ordered.map(integral).product::<f64>() }
        };
        Self { dimensions, kernels: trials.iter().map(kernel).collect(), uniform_weight, bandwidths }
    }

    /// The density at `trial`, relative to that of the uniform distribution.
    fn at(&self, trial: &[f64]) -> f64 {
        let mut density = self.uniform_weight;
        for Kernel { centre, height, .. } in &self.kernels {
            let (mut height, mut exponent) = (*height, 0.0);
            for (key, &bandwidth) in self.bandwidths.iter().enumerate() {
                let distance = (trial[key] - centre[key]) / bandwidth;
                match self.dimensions[key] {
                    Dimension::Ordered(_) => exponent -= distance * distance / 2.0,
                    Dimension::Choice(values) if distance == 0.0 => {
                        height *= bandwidth + (1.0 - bandwidth) * values as f64
                    }
                    Dimension::Choice(_) => height *= bandwidth,
                }
            }
            density += height * libm::exp(exponent);
        }
        density
    }

    fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        let mut mark = rng.unit();
        let kernel = self.kernels.iter().find(|kernel| {
            mark -= kernel.weight;
            mark < 0.0
        });
        let coordinate = |(key, dimension): (usize, &Dimension)| match (kernel, dimension) {
            (Some(kernel), Dimension::Ordered(_)) => loop {
                let normal = (-2.0 * libm::log(1.0 - rng.unit())).sqrt() * libm::cos(TAU * rng.unit());
                let place = kernel.centre[key] + self.bandwidths[key] * normal;
                if (0.0..1.0).contains(&place) {
                    break place;
                }
            },
            (Some(kernel), Dimension::Choice(_)) if rng.unit() >= self.bandwidths[key] => kernel.centre[key],
            _ => dimension.draw(rng),
        };
        self.dimensions.iter().enumerate().map(coordinate).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::Seed;

    const ORDERED: Dimension = Dimension::Ordered(f64::INFINITY);

    #[test]
    fn a_density_integrates_to_one_and_its_draws_follow_it() {
        let dimensions = [ORDERED, Dimension::Choice(3)];
        let density =
            Density::new(&dimensions, vec![(&[0.02, 1.0], 3.0), (&[0.3, 1.0], 1.0), (&[1.0, 2.0], 1.0)]);
        let mass = |choice: f64, below: f64| {
            (0..1000).map(|step| density.at(&[below * (f64::from(step) + 0.5) / 1000.0, choice])).sum::<f64>()
                * below
                / 3000.0
        };
        assert!((mass(0.0, 1.0) + mass(1.0, 1.0) + mass(2.0, 1.0) - 1.0).abs() < 1e-5);
        let mut rng = Seed::new(0).rng();
        let draws = (0..40_000).map(|_| density.draw(&mut rng));
        let share = draws.filter(|trial| trial[0] < 0.2 && trial[1] == 1.0).count() as f64 / 40_000.0;
        assert!((share - mass(1.0, 0.2)).abs() < 0.01, "{share}");
    }

    /// Each problem is a noisy bowl at a random place, with one key that does not matter and one best choice of four.
    #[test]
    fn a_hundred_trials_beat_a_thousand_random_ones_on_noisy_bowls() {
        let dimensions = [vec![ORDERED; 5], vec![Dimension::Choice(4)]].concat();
        let mut regrets = [0.0; 2];
        for problem in 0..12 {
            let mut rng = Seed::new(problem).rng();
            let uniform =
                |rng: &mut Rng| dimensions.iter().map(|dimension| dimension.draw(rng)).collect::<Vec<_>>();
            let best = uniform(&mut rng);
            let regret = |trial: &[f64]| {
                (0..4).map(|key| (trial[key] - best[key]).powi(2)).sum::<f64>()
                    + 0.1 * f64::from(trial[5] != best[5])
            };
            for (total, learns) in regrets.iter_mut().zip([true, false]) {
                let mut tpe = Tpe::new(dimensions.clone());
                for round in 0..if learns { 12 } else { 125 } {
                    let mut pending = Vec::new();
                    for _ in 0..8 {
                        pending.push(if learns && round > 0 {
                            tpe.candidates(&pending, &mut rng).remove(0)
                        } else {
                            uniform(&mut rng)
                        });
                    }
                    pending
                        .into_iter()
                        .for_each(|trial| tpe.observe(trial.clone(), 0.02 * rng.unit() - regret(&trial)));
                }
                *total += regret(&tpe.ranked[0].1);
            }
        }
        assert!(regrets[0] < regrets[1], "{regrets:?}");
    }
}
