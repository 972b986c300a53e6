//! A multilayer perceptron on plain vectors, for trainers that work with observations instead of named senses.

use super::layer::{self, GROUP, Layer};
use super::{check_shape, layers};
use crate::blueprint::expect_parameters;
use hexgym_env::input::Result;
use std::sync::Arc;
use wide::f32x4;

/// The forward pass of a [`Network`](super::Network), from a vector to a vector. Clones share their weights.
#[doc(hidden)]
#[derive(Clone)]
pub struct Perceptron {
    layers: Arc<[Layer]>,
    outputs: usize,
    signals: [Vec<f32>; 2],
    active: Vec<u64>,
}

impl Perceptron {
    /// `widths` are those of the input, each hidden layer and the output. `weights` has, for each layer, a
    /// row for each of its inputs and then a row of biases.
    pub fn new(widths: &[usize], weights: &[f32]) -> Result<Self> {
        expect_parameters(Self::weight_count(widths)?, weights)?;
        let pack =
            |(outputs, rows)| Layer::new(rows, &(0..outputs).map(Some).collect::<Vec<_>>(), outputs, 0.0);
        let layers: Arc<[Layer]> = layers(widths, weights).map(pack).collect();
        let groups = layer::most_groups(&layers);
        let signals = [(); 2].map(|()| vec![0.0; groups * GROUP]);
        Ok(Self { layers, outputs: widths[widths.len() - 1], signals, active: vec![0; groups] })
    }

    /// The number of weights and biases for these widths, or an error if they exceed a network's limits.
    pub fn weight_count(widths: &[usize]) -> Result<usize> {
        check_shape(widths)
    }

    /// Runs the forward pass. The length of `inputs` must be the first of the widths.
    pub fn outputs(&mut self, inputs: &[f32]) -> &[f32] {
        forward(self, inputs);
        &self.signals[self.layers.len() % 2][..self.outputs]
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+fma+bmi1", "x86_64+avx2+fma+bmi1"))]
fn forward(perceptron: &mut Perceptron, inputs: &[f32]) {
    let Perceptron { layers, signals: [first, second], active, .. } = perceptron;
    let padded = &mut first[..inputs.len().next_multiple_of(GROUP)];
    padded[..inputs.len()].copy_from_slice(inputs);
    padded[inputs.len()..].fill(0.0);
    layer::mark(padded, active, |four| four.abs().simd_gt(f32x4::ZERO));
    layer::apply_all(layers, first, second, active);
}
