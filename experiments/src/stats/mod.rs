//! Figures with their 95% intervals.

mod bootstrap;
mod ratings;

pub(crate) use bootstrap::{Scores, improvement};
pub(crate) use ratings::{Pairing, ratings};

/// The normal distribution's 97.5% point.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// A figure and its 95% interval. The bounds are NaN where the data cannot give one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub fn alone(value: f64) -> Self {
        Self { value, low: f64::NAN, high: f64::NAN }
    }

    /// For many figures. One gives no interval.
    pub fn of_mean(figures: &[f64]) -> Self {
        let count = figures.len() as f64;
        let mean = figures.iter().sum::<f64>() / count;
        let squares: f64 = figures.iter().map(|figure| (figure - mean) * (figure - mean)).sum();
        Self::normal(mean, (squares / (count - 1.0) / count).sqrt())
    }

    pub fn normal(value: f64, standard_error: f64) -> Self {
        Self { value, low: value - Z * standard_error, high: value + Z * standard_error }
    }
}
