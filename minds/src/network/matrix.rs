//! Matrices, and the products that a network's forward and backward passes are made of.

pub use super::kernels::{STRIP, Segment};

use super::kernels::{End, Product, nonzero, nonzero_by_column};
use fearless_simd::{Level, Simd, dispatch};

/// A matrix that is stored as vertical strips of up to [`STRIP`] columns. Each strip is stored row by row.
#[derive(Clone, Default)]
pub struct Matrix {
    height: usize,
    width: usize,
    segments: Vec<Segment>,
}

impl Matrix {
    /// A matrix of zeros.
    #[must_use]
    pub fn new(height: usize, width: usize) -> Self {
        Self { height, width, segments: vec![Segment([0.0; STRIP]); height * width.div_ceil(STRIP)] }
    }

    /// Changes the shape, and leaves the values arbitrary. It allocates only to grow past every earlier size.
    #[inline]
    pub fn reshape(&mut self, height: usize, width: usize) {
        (self.height, self.width) = (height, width);
        let needed = height * width.div_ceil(STRIP);
        if needed > self.segments.len() {
            self.segments.resize(needed, Segment([0.0; STRIP]));
        }
    }

    /// The number of rows.
    #[inline(always)]
    #[must_use]
    pub fn height(&self) -> usize {
        self.height
    }

    /// The number of columns.
    #[inline(always)]
    #[must_use]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Every row's part of the strip with this index.
    #[inline(always)]
    #[must_use]
    pub fn strip(&self, strip: usize) -> &[Segment] {
        &self.segments[strip * self.height..][..self.height]
    }

    /// See [`strip`](Self::strip).
    #[inline(always)]
    pub fn strip_mut(&mut self, strip: usize) -> &mut [Segment] {
        &mut self.segments[strip * self.height..][..self.height]
    }

    /// The index and the width of each strip.
    #[inline(always)]
    fn strips(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let width = self.width;
        (0..width.div_ceil(STRIP)).map(move |strip| (strip, STRIP.min(width - strip * STRIP)))
    }

    /// Sets every value to 0.
    pub fn clear(&mut self) {
        self.segments.fill(Segment([0.0; STRIP]));
    }

    /// Sets one row from the start of `values`.
    #[inline]
    pub fn set_row(&mut self, row: usize, values: &[f32]) {
        let (whole, rest) = values[..self.width].as_chunks();
        whole.iter().enumerate().for_each(|(strip, part)| self.strip_mut(strip)[row].0 = *part);
        if !rest.is_empty() {
            self.strip_mut(whole.len())[row].0[..rest.len()].copy_from_slice(rest);
        }
    }

    /// Adds the matrix to `sums`, which holds its rows one after another.
    #[inline(always)]
    pub fn add_to(&self, sums: &mut [f32]) {
        for (row, sums) in sums.chunks_exact_mut(self.width).enumerate() {
            for (strip, sums) in sums.chunks_mut(STRIP).enumerate() {
                sums.iter_mut().zip(&self.strip(strip)[row].0).for_each(|(sum, value)| *sum += value);
            }
        }
    }

    /// Sets this matrix to the transpose of `layer`'s weights, without its last row, which holds the biases.
    pub fn transpose_weights(&mut self, layer: &Self) {
        self.reshape(layer.width, layer.height - 1);
        for (down, _) in self.strips() {
            for (across, count) in layer.strips() {
                let rows = &layer.strip(across)[down * STRIP..layer.height - 1];
                for (column, own) in self.strip_mut(down)[across * STRIP..][..count].iter_mut().enumerate() {
                    own.0.iter_mut().zip(rows).for_each(|(value, row)| *value = row.0[column % STRIP]);
                }
            }
        }
    }

    /// Sets this matrix to the outputs of `layer` for each row of `inputs`, after a ReLU if the layer is `hidden`. A
    /// layer has a row of weights for each input, and then a row of biases.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&mut self, simd: S, inputs: &Self, layer: &Self, hidden: bool) {
        if inputs.width == 0 {
            return self.set_to_biases(inputs.height, layer, hidden);
        }
        self.set_product(simd, inputs, layer, hidden, None);
    }

    /// Does what `apply` would for a layer that has no inputs, as the first of a blind network.
    #[cold]
    fn set_to_biases(&mut self, height: usize, layer: &Self, hidden: bool) {
        self.reshape(height, layer.width);
        for (strip, _) in layer.strips() {
            let biases = layer.strip(strip)[0].0.map(|bias| if hidden { bias.max(0.0) } else { bias });
            self.strip_mut(strip).fill(Segment(biases));
        }
    }

    /// Sets this matrix to the gradient with respect to a ReLU's input. `rectified` is the ReLU's output, `transposed`
    /// has the weights of the next layer, and `deltas` is the gradient with respect to that layer's outputs.
    pub fn pass_back(&mut self, level: Level, deltas: &Self, transposed: &Self, rectified: &Self) {
        dispatch!(level, simd => self.set_product(simd, deltas, transposed, false, Some(rectified)));
    }

    /// Adds the gradient with respect to a layer's weights and biases, given its `inputs` and `deltas`, the gradient
    /// with respect to its outputs. Both must have at most [`STRIP`] rows.
    pub fn add_gradient(&mut self, level: Level, inputs: &Self, deltas: &Self) {
        dispatch!(level, simd => {
            for (group, count) in inputs.strips() {
                let left = inputs.strip(group);
                let masks = nonzero_by_column(simd, left);
                for (strip, width) in deltas.strips() {
                    let sums = &mut self.strip_mut(strip)[group * STRIP..][..count];
                    let (right, end) = (deltas.strip(strip), End::Store);
                    Product::<true> { masks: &masks, left: &left[..right.len()], right, start: None, end }.add(simd, sums, width);
                }
            }
            for (strip, _) in deltas.strips() {
                let mut biases = self.strip(strip)[inputs.width].0;
                for row in deltas.strip(strip) {
                    biases.iter_mut().zip(&row.0).for_each(|(sum, delta)| *sum += delta);
                }
                self.strip_mut(strip)[inputs.width].0 = biases;
            }
        });
    }

    /// Sets this matrix to `left × right`, one tile at a time. If `right` has an extra last row, it is added as biases.
    /// The result goes through a ReLU if `rectifies`, and is 0 wherever `gates` are not above 0.
    #[inline(always)]
    fn set_product<S: Simd>(
        &mut self,
        simd: S,
        left: &Self,
        right: &Self,
        rectifies: bool,
        gates: Option<&Self>,
    ) {
        self.reshape(left.height, right.width);
        let (mut masks, terms) = ([0; STRIP], left.width);
        for (group, count) in left.strips() {
            for (first, left) in (0..).step_by(STRIP).zip(left.strip(group).chunks(STRIP)) {
                for (mask, row) in masks.iter_mut().zip(left) {
                    *mask = nonzero(simd, row, count);
                }
                for (strip, width) in right.strips() {
                    let (right, sums) =
                        (right.strip(strip), &mut self.strip_mut(strip)[first..][..left.len()]);
                    let start = (group == 0).then(|| right.get(terms).unwrap_or(&Segment([0.0; STRIP])));
                    let end = match gates {
                        _ if group * STRIP + count < terms => End::Store,
                        Some(gates) => End::Gate(&gates.strip(strip)[first..]),
                        None if rectifies => End::Rectify,
                        None => End::Store,
                    };
                    let right = &right[group * STRIP..][..count];
                    Product::<false> { masks: &masks, left, right, start, end }.add(simd, sums, width);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::{InstructionSet, Rng, Seed};

    /// A matrix with many zeros, and with NaN in its padding.
    fn random(height: usize, width: usize, rng: &mut Rng) -> Matrix {
        let mut matrix = Matrix::new(height, width);
        matrix.segments.fill(Segment([f32::NAN; STRIP]));
        for row in 0..height {
            let values: Vec<f32> =
                (0..width).map(|_| (rng.unit() - 0.3) as f32 * rng.below(2) as f32).collect();
            matrix.set_row(row, &values);
        }
        matrix
    }

    fn at(matrix: &Matrix, row: usize, column: usize) -> f32 {
        matrix.strip(column / STRIP)[row].0[column % STRIP]
    }

    fn assert_is(matrix: &Matrix, expected: impl Fn(usize, usize) -> f32) {
        for (row, column) in
            (0..matrix.height).flat_map(|row| (0..matrix.width).map(move |column| (row, column)))
        {
            assert_eq!(at(matrix, row, column), expected(row, column));
        }
    }

    #[test]
    fn every_product_equals_its_sum_in_ascending_order_with_any_instructions() {
        let mut rng = Seed::new(0).rng();
        for level in InstructionSet::available().into_iter().map(InstructionSet::level) {
            for _ in 0..40 {
                let mut size = || [1, 7, 8, 9, 32, 33, 64, 65, 72, 131][rng.below(10)];
                let (rows, from, to) = (size().min(STRIP), size(), size());
                let [inputs, layer, deltas] = [(rows, from), (from + 1, to), (rows, to)]
                    .map(|(height, width)| random(height, width, &mut rng));
                let sum = |start: f32, count: usize, term: &dyn Fn(usize) -> [f32; 2]| {
                    (0..count).map(term).fold(start, |sum, [left, right]| left.mul_add(right, sum))
                };
                let (mut result, mut transposed, mut gradient) =
                    (Matrix::default(), Matrix::default(), layer.clone());
                dispatch!(level, simd => result.apply(simd, &inputs, &layer, rows > 8));
                assert_is(&result, |row, out| {
                    let sum = sum(at(&layer, from, out), from, &|term| {
                        [at(&inputs, row, term), at(&layer, term, out)]
                    });
                    if rows > 8 { sum.max(0.0) } else { sum }
                });
                transposed.transpose_weights(&layer);
                result.pass_back(level, &deltas, &transposed, &inputs);
                assert_is(&result, |row, input| {
                    let delta = sum(0.0, to, &|term| [at(&deltas, row, term), at(&layer, input, term)]);
                    if at(&inputs, row, input) > 0.0 { delta } else { 0.0 }
                });
                gradient.add_gradient(level, &inputs, &deltas);
                assert_is(&gradient, |input, out| {
                    let factor = |row| if input == from { 1.0 } else { at(&inputs, row, input) };
                    sum(at(&layer, input, out), rows, &|row| [factor(row), at(&deltas, row, out)])
                });
            }
        }
    }
}
