//! Observation normalisation. The networks train on standardised inputs, and the scaling is folded into the first
//! layer for play, so a saved mind takes the game's raw observation.

use super::experience::Experience;
use crate::parallel;
use serde::{Deserialize, Serialize};

/// Added to each variance, so that an input that seldom changes is not blown up.
const LEAST_VARIANCE: f64 = 0.01;

/// The sums of all inputs seen, and of their squares.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Scaling {
    count: f64,
    sums: Vec<f64>,
    squares: Vec<f64>,
}

impl Scaling {
    pub fn new(inputs: usize) -> Self {
        Self { count: 0.0, sums: vec![0.0; inputs], squares: vec![0.0; inputs] }
    }

    pub fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.sums.iter_mut().zip(&other.sums).for_each(|(sum, more)| *sum += more);
        self.squares.iter_mut().zip(&other.squares).for_each(|(sum, more)| *sum += more);
    }

    /// Each input's mean, and the factor that standardises it once the mean is subtracted.
    fn terms(&self) -> (Vec<f32>, Vec<f32>) {
        let term = |(sum, squares): (&f64, &f64)| {
            let mean = sum / self.count;
            let scale = 1.0 / ((squares / self.count - mean * mean).max(0.0) + LEAST_VARIANCE).sqrt();
            if self.count > 0.0 { (mean as f32, scale as f32) } else { (0.0, 1.0) }
        };
        self.sums.iter().zip(&self.squares).map(term).unzip()
    }

    /// Returns the statistics of the inputs in `parts` alone, without adding them to `self`.
    pub fn survey(&self, parts: &[Experience]) -> Self {
        let width = self.sums.len();
        let of_part = |part: &Experience| {
            let mut seen = Self { count: part.decisions.len() as f64, ..Self::new(width) };
            for row in part.inputs.chunks_exact(width) {
                for ((&input, sum), squares) in row.iter().zip(&mut seen.sums).zip(&mut seen.squares) {
                    *sum += f64::from(input);
                    *squares += f64::from(input * input);
                }
            }
            seen
        };
        let mut seen = Self::new(width);
        parallel::map(parts, of_part).iter().for_each(|part| seen.add(part));
        seen
    }

    /// Standardises the inputs in place.
    pub fn apply(&self, parts: &mut [Experience]) {
        let (centres, scales) = self.terms();
        parallel::map(parts, |part| {
            for row in part.inputs.chunks_exact_mut(centres.len()) {
                row.iter_mut()
                    .zip(&centres)
                    .zip(&scales)
                    .for_each(|((input, centre), scale)| *input = (*input - centre) * scale);
            }
        });
    }

    /// Returns weights that give the same outputs on raw inputs as `weights` give on standardised ones.
    pub fn folded_into(&self, weights: &[f32], widths: &[usize]) -> Vec<f32> {
        let (mut folded, (centres, scales)) = (weights.to_vec(), self.terms());
        let (rows, rest) = folded.split_at_mut(widths[0] * widths[1]);
        for ((row, centre), scale) in rows.chunks_exact_mut(widths[1]).zip(centres).zip(scales) {
            for (weight, bias) in row.iter_mut().zip(&mut *rest) {
                *weight *= scale;
                *bias -= *weight * centre;
            }
        }
        folded
    }

    /// The inverse of [`folded_into`](Self::folded_into).
    pub fn taken_out_of(&self, folded: &[f32], widths: &[usize]) -> Vec<f32> {
        let (mut weights, (centres, scales)) = (folded.to_vec(), self.terms());
        let (rows, rest) = weights.split_at_mut(widths[0] * widths[1]);
        for ((row, centre), scale) in rows.chunks_exact_mut(widths[1]).zip(centres).zip(scales) {
            for (weight, bias) in row.iter_mut().zip(&mut *rest) {
                *bias += *weight * centre;
                *weight /= scale;
            }
        }
        weights
    }
}
