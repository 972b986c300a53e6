//! The SIMD kernels that multiply one tile of a matrix, at most 64 by 64, by another.
//!
//! Each element of a product is summed in ascending order with fused multiply-adds, so the vector instructions change
//! the speed but never the result. Factors that are 0 are skipped: about half of an observation is 0, and so is about
//! half of a ReLU's output.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, u32x16};
use hexgym_env::Mask;

/// A matrix is stored as vertical strips of this many columns. One row of a strip is summed in registers, and a square
/// tile of this side fits the first-level cache.
pub const STRIP: usize = 64;
/// A strip of at most `NARROW` columns is multiplied `NARROW` rows at a time. One such row is a single vector, so on its
/// own each multiply-add would wait for the one before.
const NARROW: usize = 8;

/// One row of one strip. What it holds past the matrix's width is arbitrary.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Segment(pub [f32; STRIP]);

/// One bit for each of the first `count` values that is not 0.
#[inline(always)]
pub(super) fn nonzero<S: Simd>(simd: S, row: &Segment, count: usize) -> u64 {
    let mut zeros = 0;
    for first in (0..STRIP).step_by(32).take(count.div_ceil(32)) {
        for first in [first, first + 16] {
            zeros |= f32x16::from_slice(simd, &row.0[first..][..16]).simd_eq(0.0).to_bitmask() << first;
        }
    }
    !zeros & Mask::first(count).bits()
}

/// For each column, a bit mask of the rows in which it is not 0. There are at most 64 rows.
#[inline(always)]
pub(super) fn nonzero_by_column<S: Simd>(simd: S, rows: &[Segment]) -> [u64; STRIP] {
    let mut masks = [0; STRIP];
    for (half, rows) in rows.chunks(32).enumerate() {
        let (mut columns, mut bit) = ([u32x16::splat(simd, 0); 4], u32x16::splat(simd, 1));
        for row in rows {
            for (bits, values) in columns.iter_mut().zip(row.0.as_chunks().0) {
                *bits |=
                    f32x16::load_array_ref(simd, values).simd_eq(0.0).select(u32x16::splat(simd, 0), bit);
            }
            bit = bit + bit;
        }
        for (masks, bits) in masks.as_chunks_mut::<16>().0.iter_mut().zip(columns) {
            masks
                .iter_mut()
                .zip(bits.to_array())
                .for_each(|(mask, bits)| *mask |= u64::from(bits) << (32 * half));
        }
    }
    masks
}

/// The product `left × right`, with `left` transposed if `TRANSPOSED`.
pub(super) struct Product<'a, const TRANSPOSED: bool> {
    /// For each row of the product, a bit mask of the terms whose factor from `left` is not 0.
    pub masks: &'a [u64; STRIP],
    pub left: &'a [Segment],
    pub right: &'a [Segment],
    /// The initial value of every row's sums, such as the biases. With `None`, the product is added to the present sums.
    pub start: Option<&'a Segment>,
    pub end: End<'a>,
}

/// What happens to a row's sums while they are still in registers.
#[derive(Clone, Copy)]
pub(super) enum End<'a> {
    Store,
    /// They go through a ReLU.
    Rectify,
    /// They become 0 wherever the matching element of these segments is not above 0. This is a ReLU's backward pass.
    Gate(&'a [Segment]),
}

impl<const TRANSPOSED: bool> Product<'_, TRANSPOSED> {
    /// Adds the product to the first `width` columns of `sums`.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, sums: &mut [Segment], width: usize) {
        match width {
            ..=NARROW => {
                let done = self.add_narrow(simd, sums);
                self.add_sparse::<S, f32x8<S>, 1>(simd, sums, done);
            }
            9..=32 => self.add_sparse::<S, f32x16<S>, 2>(simd, sums, 0),
            _ => self.add_sparse::<S, f32x16<S>, 4>(simd, sums, 0),
        }
    }

    /// Adds to the rows from `first` on, one row at a time, and skips the terms that are 0. A row fills `N` vectors.
    #[inline(always)]
    fn add_sparse<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
        &self,
        simd: S,
        sums: &mut [Segment],
        first: usize,
    ) {
        for (row, own) in sums.iter_mut().enumerate().skip(first) {
            let mut totals: [V; N] = load(simd, self.start.unwrap_or(own));
            let (mut terms, factors) =
                (self.masks[row % STRIP], &self.left[if TRANSPOSED { 0 } else { row }].0);
            while terms != 0 {
                let term = terms.trailing_zeros() as usize;
                terms &= terms - 1;
                let factor = if TRANSPOSED { self.left[term].0[row % STRIP] } else { factors[term] };
                for (total, right) in totals.iter_mut().zip(load::<S, V, N>(simd, &self.right[term])) {
                    *total = V::splat(simd, factor).mul_add_precise(right, *total);
                }
            }
            self.store(simd, totals, row, own);
        }
    }

    /// Adds to whole blocks of [`NARROW`] rows without skipping any term, and returns the number of rows done.
    #[inline(always)]
    fn add_narrow<S: Simd>(&self, simd: S, sums: &mut [Segment]) -> usize {
        let blocks = sums.as_chunks_mut::<NARROW>().0;
        for (first, block) in (0..STRIP).step_by(NARROW).zip(blocks.iter_mut()) {
            let mut totals = [[f32x8::splat(simd, 0.0)]; NARROW];
            for (total, own) in totals.iter_mut().zip(&*block) {
                *total = load(simd, self.start.unwrap_or(own));
            }
            for term in 0..self.right.len().min(STRIP) {
                let [right] = load::<S, f32x8<S>, 1>(simd, &self.right[term]);
                for (row, [total]) in totals.iter_mut().enumerate() {
                    let factor = match TRANSPOSED {
                        true => self.left[term].0[first % STRIP..][..NARROW][row],
                        false => self.left[first..][..NARROW][row].0[term],
                    };
                    *total = f32x8::splat(simd, factor).mul_add_precise(right, *total);
                }
            }
            for (row, own) in block.iter_mut().enumerate() {
                self.store(simd, totals[row], first + row, own);
            }
        }
        blocks.len() * NARROW
    }

    #[inline(always)]
    fn store<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
        &self,
        simd: S,
        mut totals: [V; N],
        row: usize,
        own: &mut Segment,
    ) {
        let gates = match self.end {
            End::Store => None,
            End::Rectify => Some(totals),
            End::Gate(gates) => Some(load(simd, &gates[row])),
        };
        if let Some(gates) = gates {
            for (total, gate) in totals.iter_mut().zip(gates) {
                *total = gate.simd_gt(0.0).select(*total, V::splat(simd, 0.0));
            }
        }
        for (part, total) in totals.iter().enumerate() {
            total.store_slice(&mut own.0[part * V::LEN..][..V::LEN]);
        }
    }
}

/// The start of `segment` as `N` vectors.
#[inline(always)]
fn load<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(simd: S, segment: &Segment) -> [V; N] {
    let mut vectors = [V::splat(simd, 0.0); N];
    for (part, vector) in vectors.iter_mut().enumerate() {
        *vector = V::from_slice(simd, &segment.0[part * V::LEN..][..V::LEN]);
    }
    vectors
}
