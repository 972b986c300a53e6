//! A multilayer perceptron on plain vectors: the forward pass of every network, in play and in training.

use super::matrix::Matrix;
use super::{check_shape, layers};
use fearless_simd::{Level, dispatch};
use hexgym_env::input::Result;

/// Dense layers with a ReLU between each two.
#[derive(Clone)]
pub struct Perceptron {
    /// Each layer has a row of weights for each of its inputs, and then a row of biases.
    pub layers: Vec<Matrix>,
}

/// What enters each layer for a batch of decisions, and then what leaves the last. Each matrix has a row per decision.
#[derive(Clone, Default)]
pub struct Activations(Vec<Matrix>);

impl Perceptron {
    /// `widths` are those of the input, each hidden layer and the output. `weights` has the layers' rows in turn.
    #[must_use]
    pub fn new(widths: &[usize], weights: &[f32]) -> Self {
        let layers = widths.windows(2).map(|pair| Matrix::new(pair[0] + 1, pair[1])).collect();
        let mut perceptron = Self { layers };
        perceptron.load(widths, weights);
        perceptron
    }

    /// Replaces the weights with others for the same `widths`.
    pub fn load(&mut self, widths: &[usize], weights: &[f32]) {
        for (layer, (width, rows)) in self.layers.iter_mut().zip(layers(widths, weights)) {
            rows.chunks_exact(width).enumerate().for_each(|(row, values)| layer.set_row(row, values));
        }
    }

    /// The number of weights and biases for these widths, or an error if they exceed a network's limits.
    pub fn weight_count(widths: &[usize]) -> Result<usize> {
        check_shape(widths)
    }

    /// Makes room in `activations` for a batch of `rows`, and returns the matrix of inputs for the caller to fill.
    #[inline]
    pub fn inputs<'a>(&self, activations: &'a mut Activations, rows: usize) -> &'a mut Matrix {
        if activations.0.len() <= self.layers.len() {
            activations.0.resize_with(self.layers.len() + 1, Matrix::default);
        }
        activations.0[0].reshape(rows, self.layers[0].height() - 1);
        &mut activations.0[0]
    }

    /// Runs the forward pass on the [`inputs`](Self::inputs), and returns the outputs.
    pub fn forward<'a>(&self, level: Level, activations: &'a mut Activations) -> &'a mut Matrix {
        dispatch!(level, simd => for (index, layer) in self.layers.iter().enumerate() {
            let [inputs, outputs, ..] = &mut activations.0[index..] else { unreachable!("`inputs` made room") };
            outputs.apply(simd, inputs, layer, index + 1 < self.layers.len());
        });
        &mut activations.0[self.layers.len()]
    }
}

impl Activations {
    /// What entered the layer with this index, or left the one before it.
    #[inline]
    #[must_use]
    pub fn entering(&self, layer: usize) -> &Matrix {
        &self.0[layer]
    }
}
