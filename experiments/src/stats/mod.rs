//! Estimates with 95% confidence intervals. Each kind keeps its coverage on small samples, or gives no interval.

#[cfg(test)]
mod coverage;
mod episodes;
mod importance;
mod jackknife;
mod matrix;
mod ratings;
mod seeds;

pub(crate) use episodes::{share, value};
pub(crate) use importance::{Feature, importance};
pub(crate) use jackknife::Jackknife;
pub(crate) use matrix::{Matrix, inverted};
pub(crate) use ratings::{point_ratings, ratings, round_robin};
pub(crate) use seeds::{Scores, improvement};

/// The standard normal distribution's 97.5% quantile.
const Z: f64 = 1.959_963_984_540_054;

/// The lowest and highest values that a quantity can have.
pub(crate) type Bounds = [f64; 2];
pub(crate) const UNBOUNDED: Bounds = [f64::NEG_INFINITY, f64::INFINITY];

/// A point estimate and its 95% confidence interval. The bounds are NaN where the data cannot give one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The point estimate.
    pub value: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

impl Estimate {
    pub(crate) fn alone(value: f64) -> Self {
        Self { value, low: f64::NAN, high: f64::NAN }
    }

    pub(crate) fn of_mean(figures: &[f64]) -> Self {
        let (count, mean) = (figures.len() as f64, mean(figures));
        Self::student(mean, (variance(figures) / count).sqrt(), count - 1.0)
    }

    /// The mean of `one` minus the mean of `other`, which are independent samples.
    pub(crate) fn of_difference(one: &[f64], other: &[f64]) -> Self {
        let squared_error = |figures: &[f64]| variance(figures) / figures.len() as f64;
        let freedom = one.len().min(other.len()) as f64 - 1.0;
        Self::student(mean(one) - mean(other), (squared_error(one) + squared_error(other)).sqrt(), freedom)
    }

    /// Student's t interval, with `freedom` degrees of freedom. Samples that are all equal say nothing of their spread,
    /// so they give no interval.
    fn student(value: f64, standard_error: f64, freedom: f64) -> Self {
        if !(freedom > 1.0 && standard_error > 1e-12 * value.abs()) {
            return Self::alone(value);
        }
        // Small samples may not be normal, so widen the interval. The plain one has 92% coverage for 3 uniform samples.
        let reach = standard_error * student_point(freedom) * (1.0 + 0.6 / freedom);
        Self { value, low: value - reach, high: value + reach }
    }

    /// A confidence interval by test inversion: bisection finds the values within `bounds` that `is_plausible` accepts.
    /// Those values must form one range around `value`.
    fn inverting(value: f64, bounds: Bounds, is_plausible: impl Fn(f64) -> bool) -> Self {
        let [low, high] = bounds.map(|mut outside| {
            let mut inside = value;
            for _ in 0..60 {
                let middle = (inside + outside) / 2.0;
                *(if is_plausible(middle) { &mut inside } else { &mut outside }) = middle;
            }
            outside
        });
        Self { value, low, high }
    }

    pub(crate) fn within(self, [least, most]: Bounds) -> Self {
        if self.low.is_nan() {
            return self;
        }
        Self { low: self.low.max(least.min(self.value)), high: self.high.min(most.max(self.value)), ..self }
    }

    /// The interval as text, such as ` (0.12 to 0.34)`, or nothing if there is none. `show` formats a bound.
    pub(crate) fn in_brackets(self, show: impl Fn(f64) -> String) -> String {
        if self.low.is_nan() {
            String::new()
        } else {
            format!(" ({} to {})", show(self.low), show(self.high))
        }
    }
}

/// The 97.5% quantile of Student's t distribution, by the Cornish-Fisher expansion. It is within 1% from two degrees of
/// freedom up.
fn student_point(freedom: f64) -> f64 {
    let polynomial = |factors: &[f64]| Z * factors.iter().fold(0.0, |sum, factor| sum * Z * Z + factor);
    let terms = [
        polynomial(&[79.0, 776.0, 1482.0, -1920.0, -945.0]) / 92_160.0,
        polynomial(&[3.0, 19.0, 17.0, -15.0]) / 384.0,
        polynomial(&[5.0, 16.0, 3.0]) / 96.0,
        polynomial(&[1.0, 1.0]) / 4.0,
    ];
    Z + terms.iter().fold(0.0, |sum, term| (sum + term) / freedom)
}

/// Every pair of indices below `count`, with the lower one first.
pub(crate) fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |one| (one + 1..count).map(move |other| [one, other]))
}

pub(crate) fn mean(figures: &[f64]) -> f64 {
    figures.iter().sum::<f64>() / figures.len() as f64
}

fn variance(figures: &[f64]) -> f64 {
    let mean = mean(figures);
    figures.iter().map(|figure| (figure - mean) * (figure - mean)).sum::<f64>() / (figures.len() as f64 - 1.0)
}
