//! The backward pass on the CPU. Its buffers are made once, and are used again in every step.

use fearless_simd::Level;
use hexgym_minds::matrix::{Matrix, STRIP};
use hexgym_minds::{Activations, Perceptron};

/// How many decisions go through the layers at once. Their activations then stay in the first-level cache.
pub(super) const BLOCK: usize = STRIP;

/// A network's weights, laid out for both passes.
pub(super) struct Layers {
    perceptron: Perceptron,
    /// The transposed weights of each layer after the first, whose inputs need no gradient.
    transposed: Vec<Matrix>,
}

impl Layers {
    pub fn new(widths: &[usize], weights: &[f32]) -> Self {
        let transposed = vec![Matrix::default(); widths.len() - 2];
        let mut layers = Self { perceptron: Perceptron::new(widths, weights), transposed };
        layers.load(widths, weights);
        layers
    }

    /// Replaces the weights with others for the same `widths`.
    pub fn load(&mut self, widths: &[usize], weights: &[f32]) {
        self.perceptron.load(widths, weights);
        for (transposed, layer) in self.transposed.iter_mut().zip(&self.perceptron.layers[1..]) {
            transposed.transpose_weights(layer);
        }
    }
}

/// A sum of gradients, with the buffers that computing one needs.
pub(super) struct Gradient {
    /// One matrix in the shape of each layer.
    sums: Vec<Matrix>,
    activations: Activations,
    /// The gradient with respect to a layer's outputs, and to its inputs.
    deltas: [Matrix; 2],
}

impl Gradient {
    /// A sum of 0.
    pub fn new(widths: &[usize]) -> Self {
        let sums = widths.windows(2).map(|pair| Matrix::new(pair[0] + 1, pair[1])).collect();
        let widest = widths[1..].iter().copied().max().unwrap_or(1);
        Self {
            sums,
            activations: Activations::default(),
            deltas: [(); 2].map(|()| Matrix::new(BLOCK, widest)),
        }
    }

    /// Adds the gradient of a loss on up to [`BLOCK`] rows of `inputs`. `loss` receives the network's outputs, and
    /// writes the gradient with respect to them.
    pub fn add<'a>(
        &mut self,
        level: Level,
        Layers { perceptron, transposed }: &Layers,
        inputs: impl ExactSizeIterator<Item = &'a [f32]>,
        loss: impl FnOnce(&Matrix, &mut Matrix),
    ) {
        let Self { sums, activations, deltas: [deltas, earlier] } = self;
        let batch = perceptron.inputs(activations, inputs.len());
        inputs.enumerate().for_each(|(row, values)| batch.set_row(row, values));
        let outputs = perceptron.forward(level, activations);
        deltas.reshape(outputs.height(), outputs.width());
        loss(outputs, deltas);
        for (layer, sum) in sums.iter_mut().enumerate().rev() {
            sum.add_gradient(level, activations.entering(layer), deltas);
            if layer > 0 {
                earlier.pass_back(level, deltas, &transposed[layer - 1], activations.entering(layer));
                std::mem::swap(deltas, earlier);
            }
        }
    }

    /// Sets the sum back to 0.
    pub fn clear(&mut self) {
        self.sums.iter_mut().for_each(Matrix::clear);
    }

    /// Adds the sum to `total`, which is laid out as a [`Perceptron`] takes its weights.
    #[inline(always)]
    pub fn add_to(&self, mut total: &mut [f32]) {
        for sum in &self.sums {
            sum.add_to(total.split_off_mut(..sum.height() * sum.width()).expect("a whole layer"));
        }
    }
}
