//! Matrices, and the products that a network's forward and backward passes are made of.
//!
//! Each element of a product is summed in ascending order with fused multiply-adds, so the vector instructions change
//! the speed but never the result. Factors that are 0 are skipped: about half of an observation is 0, and so is about
//! half of what a ReLU gives.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, f32x16};
use hexgym_env::Mask;

/// The number of columns in a strip. One row of a strip is summed in registers, and a square of this side fits the
/// first-level cache.
pub const STRIP: usize = 64;
/// A strip that is at most this wide is multiplied this many rows at a time, because one row would leave the processor
/// waiting for each sum in turn.
const NARROW: usize = 8;

/// One row of one strip. What it holds past the matrix's width is arbitrary.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Segment(pub [f32; STRIP]);

/// A matrix that is stored as strips of up to [`STRIP`] columns, each of them row by row.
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

    #[inline(always)]
    fn used(&mut self) -> &mut [Segment] {
        &mut self.segments[..self.height * self.width.div_ceil(STRIP)]
    }

    /// Sets every value to 0.
    pub fn clear(&mut self) {
        self.used().fill(Segment([0.0; STRIP]));
    }

    /// Sets one row from the start of `values`.
    #[inline]
    pub fn set_row(&mut self, row: usize, values: &[f32]) {
        for (strip, part) in values[..self.width].chunks(STRIP).enumerate() {
            self.strip_mut(strip)[row].0[..part.len()].copy_from_slice(part);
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

    /// Becomes the transpose of all but the last row of `layer`.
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

    /// Becomes the outputs of `layer` for each row of `inputs`. A layer has a row of weights for each input, and then
    /// a row of biases.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&mut self, simd: S, inputs: &Self, layer: &Self) {
        self.reshape(inputs.height, layer.width);
        for (strip, _) in layer.strips() {
            self.strip_mut(strip).fill(layer.strip(strip)[inputs.width]);
        }
        self.add_product(simd, inputs, layer);
    }

    /// Applies the ReLU.
    #[inline(always)]
    pub(super) fn rectify(&mut self) {
        for segment in self.used() {
            segment.0.iter_mut().for_each(|value| *value = if *value > 0.0 { *value } else { 0.0 });
        }
    }

    /// Becomes the gradient with respect to what went into a ReLU. `rectified` is what came out, `transposed` has the
    /// weights of the next layer, and `slopes` is the gradient with respect to that layer's outputs.
    pub fn pass_back(&mut self, level: Level, slopes: &Self, transposed: &Self, rectified: &Self) {
        self.reshape(rectified.height, rectified.width);
        dispatch!(level, simd => {
            self.used().fill(Segment([0.0; STRIP]));
            self.add_product(simd, slopes, transposed);
            for (own, rectified) in self.used().iter_mut().zip(&rectified.segments) {
                for (slope, &output) in own.0.iter_mut().zip(&rectified.0) {
                    *slope = if output > 0.0 { *slope } else { 0.0 };
                }
            }
        });
    }

    /// Adds the gradient of a layer's weights and biases, given its `inputs` and the gradient with respect to its
    /// outputs. Those have at most [`STRIP`] rows.
    pub fn add_gradient(&mut self, level: Level, inputs: &Self, slopes: &Self) {
        dispatch!(level, simd => {
            for (group, count) in inputs.strips() {
                let left = inputs.strip(group);
                let masks = nonzero_by_column(left);
                for (strip, width) in slopes.strips() {
                    let sums = &mut self.strip_mut(strip)[group * STRIP..][..count];
                    multiply::<_, true>(simd, sums, width, &masks, left, slopes.strip(strip));
                }
            }
            for (strip, _) in slopes.strips() {
                let mut biases = self.strip(strip)[inputs.width].0;
                for row in slopes.strip(strip) {
                    biases.iter_mut().zip(&row.0).for_each(|(sum, slope)| *sum += slope);
                }
                self.strip_mut(strip)[inputs.width].0 = biases;
            }
        });
    }

    /// Adds `left × right`, one square at a time. Rows of `right` past the width of `left` are ignored.
    #[inline(always)]
    fn add_product<S: Simd>(&mut self, simd: S, left: &Self, right: &Self) {
        let mut masks = [0; STRIP];
        for (group, count) in left.strips() {
            for (block, left) in left.strip(group).chunks(STRIP).enumerate() {
                for (mask, row) in masks.iter_mut().zip(left) {
                    *mask = nonzero(simd, row) & Mask::first(count).bits();
                }
                for (strip, width) in right.strips() {
                    let sums = &mut self.strip_mut(strip)[block * STRIP..][..left.len()];
                    let right = &right.strip(strip)[group * STRIP..][..count];
                    multiply::<_, false>(simd, sums, width, &masks, left, right);
                }
            }
        }
    }
}

/// One bit for each value that is not 0.
#[inline(always)]
fn nonzero<S: Simd>(simd: S, row: &Segment) -> u64 {
    let mut zeros = 0;
    for first in (0..STRIP).step_by(S::f32s::LEN) {
        zeros |=
            S::f32s::from_slice(simd, &row.0[first..][..S::f32s::LEN]).simd_eq(0.0).to_bitmask() << first;
    }
    !zeros
}

/// For each column, one bit for each of up to 64 rows where it is not 0.
#[inline(always)]
fn nonzero_by_column(rows: &[Segment]) -> [u64; STRIP] {
    let mut masks = [0; STRIP];
    for (half, rows) in rows.chunks(32).enumerate() {
        let mut bits = [0u32; STRIP];
        for row in rows.iter().rev() {
            bits.iter_mut()
                .zip(&row.0)
                .for_each(|(bits, &value)| *bits = *bits << 1 | u32::from(value != 0.0));
        }
        masks.iter_mut().zip(bits).for_each(|(mask, bits)| *mask |= u64::from(bits) << (32 * half));
    }
    masks
}

/// Adds `left × right` to the first `width` columns of `sums`, with `left` transposed if `TRANSPOSED`. For each row of
/// `sums`, `masks` marks the factors that are not 0.
#[inline(always)]
fn multiply<S: Simd, const TRANSPOSED: bool>(
    simd: S,
    sums: &mut [Segment],
    width: usize,
    masks: &[u64; STRIP],
    left: &[Segment],
    right: &[Segment],
) {
    let left = if TRANSPOSED { &left[..right.len()] } else { left };
    let product = Product::<TRANSPOSED> { masks, left, right };
    match width {
        ..=NARROW => {
            let done = product.add_narrow(simd, sums);
            product.add::<S, f32x8<S>, 1>(simd, sums, done);
        }
        9..=32 => product.add::<S, f32x16<S>, 2>(simd, sums, 0),
        _ => product.add::<S, f32x16<S>, 4>(simd, sums, 0),
    }
}

struct Product<'a, const TRANSPOSED: bool> {
    masks: &'a [u64; STRIP],
    left: &'a [Segment],
    right: &'a [Segment],
}

impl<const TRANSPOSED: bool> Product<'_, TRANSPOSED> {
    #[inline(always)]
    fn factor(&self, row: usize, term: usize) -> f32 {
        if TRANSPOSED { self.left[term].0[row % STRIP] } else { self.left[row].0[term % STRIP] }
    }

    /// Adds to the rows from `first` on, one at a time in `N` vectors.
    #[inline(always)]
    fn add<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
        &self,
        simd: S,
        sums: &mut [Segment],
        first: usize,
    ) {
        for row in first..sums.len() {
            let (own, mut totals) = (&mut sums[row].0, [V::splat(simd, 0.0); N]);
            for (part, total) in totals.iter_mut().enumerate() {
                *total = V::from_slice(simd, &own[part * V::LEN..][..V::LEN]);
            }
            let mut terms = self.masks[row % STRIP];
            while terms != 0 {
                let term = terms.trailing_zeros() as usize;
                terms &= terms - 1;
                let (factor, right) = (V::splat(simd, self.factor(row, term)), &self.right[term].0);
                for (part, total) in totals.iter_mut().enumerate() {
                    *total = factor
                        .mul_add_precise(V::from_slice(simd, &right[part * V::LEN..][..V::LEN]), *total);
                }
            }
            for (part, total) in totals.iter().enumerate() {
                total.store_slice(&mut own[part * V::LEN..][..V::LEN]);
            }
        }
    }

    /// Adds to whole blocks of [`NARROW`] rows without skipping any term, and returns how many rows those are.
    #[inline(always)]
    fn add_narrow<S: Simd>(&self, simd: S, sums: &mut [Segment]) -> usize {
        let blocks = sums.as_chunks_mut::<NARROW>().0;
        for (first, block) in (0..STRIP).step_by(NARROW).zip(blocks.iter_mut()) {
            let mut totals = [f32x8::splat(simd, 0.0); NARROW];
            for (total, own) in totals.iter_mut().zip(&*block) {
                *total = f32x8::from_slice(simd, &own.0[..NARROW]);
            }
            for (term, right) in self.right.iter().enumerate() {
                let right = f32x8::from_slice(simd, &right.0[..NARROW]);
                for (row, total) in totals.iter_mut().enumerate() {
                    *total =
                        f32x8::splat(simd, self.factor(first + row, term)).mul_add_precise(right, *total);
                }
            }
            for (total, own) in totals.iter().zip(block) {
                total.store_slice(&mut own.0[..NARROW]);
            }
        }
        blocks.len() * NARROW
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::{InstructionSet, Rng, Seed};

    /// A matrix with many zeros, and with NaN in its padding.
    fn random(height: usize, width: usize, rng: &mut Rng) -> Matrix {
        let mut matrix = Matrix::new(height, width);
        matrix.used().fill(Segment([f32::NAN; STRIP]));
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
                let [inputs, layer, slopes] = [(rows, from), (from + 1, to), (rows, to)]
                    .map(|(height, width)| random(height, width, &mut rng));
                let sum = |start: f32, count: usize, term: &dyn Fn(usize) -> [f32; 2]| {
                    (0..count).map(term).fold(start, |sum, [left, right]| left.mul_add(right, sum))
                };
                let (mut result, mut transposed, mut gradient) =
                    (Matrix::default(), Matrix::default(), layer.clone());
                dispatch!(level, simd => result.apply(simd, &inputs, &layer));
                assert_is(&result, |row, out| {
                    sum(at(&layer, from, out), from, &|term| [at(&inputs, row, term), at(&layer, term, out)])
                });
                transposed.transpose_weights(&layer);
                result.pass_back(level, &slopes, &transposed, &inputs);
                assert_is(&result, |row, input| {
                    let slope = sum(0.0, to, &|term| [at(&slopes, row, term), at(&layer, input, term)]);
                    if at(&inputs, row, input) > 0.0 { slope } else { 0.0 }
                });
                gradient.add_gradient(level, &inputs, &slopes);
                assert_is(&gradient, |input, out| {
                    let factor = |row| if input == from { 1.0 } else { at(&inputs, row, input) };
                    sum(at(&layer, input, out), rows, &|row| [factor(row), at(&slopes, row, out)])
                });
            }
        }
    }
}
