//! Observation normalisation. The stored weights are for standardised inputs. The standardisation is folded into the
//! first layer wherever the network runs, so that it takes the game's raw observation.

use serde::{Deserialize, Serialize};

/// Added to each variance, so that an input that seldom changes is not blown up.
const LEAST_VARIANCE: f64 = 0.01;

/// The sums of all inputs seen, and of their squares.
#[derive(Clone, Default, Serialize, Deserialize)]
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

    pub fn standardiser(&self) -> Standardiser {
        let term = |(sum, squares): (&f64, &f64)| {
            let mean = sum / self.count;
            let scale = 1.0 / ((squares / self.count - mean * mean).max(0.0) + LEAST_VARIANCE).sqrt();
            if self.count > 0.0 { (mean as f32, scale as f32) } else { (0.0, 1.0) }
        };
        Standardiser(self.sums.iter().zip(&self.squares).map(term).collect())
    }

    /// The statistics of these rows of inputs.
    #[inline(always)]
    pub fn of(inputs: &[f32], width: usize) -> Self {
        let mut seen = Self { count: (inputs.len() / width) as f64, ..Self::new(width) };
        for row in inputs.chunks_exact(width) {
            for ((&input, sum), squares) in row.iter().zip(&mut seen.sums).zip(&mut seen.squares) {
                *sum += f64::from(input);
                *squares += f64::from(input * input);
            }
        }
        seen
    }
}

/// Each input's mean, and the factor that standardises it once the mean is subtracted.
pub(super) struct Standardiser(pub Vec<(f32, f32)>);

impl Standardiser {
    /// Calls `change` with each weight of the first layer, its unit's bias, and its input's mean and factor.
    #[inline(always)]
    fn each_weight(
        &self,
        weights: &mut [f32],
        widths: &[usize],
        change: impl Fn(&mut f32, &mut f32, f32, f32),
    ) {
        let (rows, biases) = weights.split_at_mut(widths[0] * widths[1]);
        for (row, &(mean, factor)) in rows.chunks_exact_mut(widths[1]).zip(&self.0) {
            row.iter_mut().zip(&mut *biases).for_each(|(weight, bias)| change(weight, bias, mean, factor));
        }
    }

    /// Changes weights for standardised inputs into ones that give the same outputs on raw inputs.
    pub fn fold_into(&self, weights: &mut [f32], widths: &[usize]) {
        self.each_weight(weights, widths, |weight, bias, mean, factor| {
            *weight *= factor;
            *bias -= *weight * mean;
        });
    }

    /// The inverse of [`fold_into`](Self::fold_into).
    pub fn take_out_of(&self, folded: &mut [f32], widths: &[usize]) {
        self.each_weight(folded, widths, |weight, bias, mean, factor| {
            *bias += *weight * mean;
            *weight /= factor;
        });
    }

    /// Changes a gradient with respect to folded weights into one with respect to the stored ones, by the chain rule.
    #[inline(always)]
    pub fn unfold_gradient(&self, gradient: &mut [f32], widths: &[usize]) {
        self.each_weight(gradient, widths, |weight, bias, mean, factor| {
            *weight = (*weight - mean * *bias) * factor
        });
    }
}
