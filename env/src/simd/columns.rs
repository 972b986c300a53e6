//! Columns, which hold a number for each lane, and spans, the register-sized pieces that SIMD kernels work on.

use crate::Mask;
use fearless_simd::Level;
use fearless_simd::prelude::*;
use std::ops::{Deref, DerefMut};

/// How many episodes or decisions one set of columns holds. A set of lanes is a `u64` with a bit for each.
pub const LANES: usize = 64;

/// A number for each lane.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Column<T = i16>(pub [T; LANES]);

impl<T: Copy + Default> Default for Column<T> {
    #[inline]
    fn default() -> Self {
        Self([T::default(); LANES])
    }
}

impl<T> Deref for Column<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &[T; LANES] {
        &self.0
    }
}

impl<T> DerefMut for Column<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; LANES] {
        &mut self.0
    }
}

/// The first senses and the legal actions of a decision in each of several lanes. All are small whole numbers.
#[derive(Clone, Copy)]
pub struct SenseColumns<'a> {
    pub(crate) level: Level,
    /// The lanes that have a decision.
    pub lanes: u64,
    /// The values of the senses whose index is below [`SENSES`](Self::SENSES).
    pub senses: [&'a Column; SenseColumns::SENSES],
    pub(crate) legal: &'a Column,
}

impl SenseColumns<'_> {
    /// How many senses have a column.
    pub const SENSES: usize = 6;

    /// The legal actions in a lane.
    #[inline(always)]
    #[must_use]
    pub fn legal(&self, lane: usize) -> Mask {
        Mask::from_bits((self.legal[lane] as u16).into())
    }
}

/// The lanes of a set, in ascending order.
#[inline(always)]
pub fn each_lane(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (lanes != 0).then(|| lanes.trailing_zeros() as usize % LANES);
        lanes &= lanes.wrapping_sub(1);
        lowest
    })
}

/// A table of 16 bytes, which one shuffle instruction looks up for a whole vector. The first entry must be 0, because
/// lanes are 16 bits wide and the upper byte of each, which is 0, is looked up too.
pub(crate) type Table = [u8; 16];

/// A run of consecutive lanes that fills one SIMD register.
#[derive(Clone, Copy)]
pub(crate) struct Span<S: Simd> {
    pub simd: S,
    pub first: usize,
    /// The lanes of the span that the kernel should change.
    pub live: S::mask16s,
    /// `live` as a bit set, in which bit 0 is the lane `first`.
    pub live_bits: u64,
}

/// Runs `$body` on each [`Span`] that has any of `$lanes`, compiled for each instruction set.
macro_rules! for_each_span {
    ($level:expr, $lanes:expr, |$span:ident| $body:expr) => {
        fearless_simd::dispatch!($level, simd => {
            let width = $crate::simd::columns::width(simd);
            for first in (0..$crate::simd::LANES / width).map(|index| index * width) {
                let lanes: u64 = $lanes >> first & ((1 << width) - 1);
                if lanes != 0 {
                    let live = fearless_simd::SimdMask::from_bitmask(simd, lanes);
                    let $span = $crate::simd::columns::Span { simd, first, live, live_bits: lanes };
                    $body;
                }
            }
        })
    };
}
pub(crate) use for_each_span;

#[inline(always)]
pub(crate) fn width<S: Simd>(_: S) -> usize {
    S::i16s::LEN
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    pub fn splat(self, value: i16) -> S::i16s {
        S::i16s::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn load(self, column: &Column) -> S::i16s {
        S::i16s::from_slice(self.simd, &column[self.first..][..S::i16s::LEN])
    }

    #[inline(always)]
    pub fn store(self, column: &mut Column, values: S::i16s) {
        values.store_slice(&mut column[self.first..][..S::i16s::LEN]);
    }

    /// Stores a span's 32-bit values, which fill two registers: one for its lower lanes, and one for its upper lanes.
    #[inline(always)]
    pub fn store_wide(self, column: &mut Column<i32>, [lower, upper]: [S::i32s; 2]) {
        let (first, second) = column[self.first..][..S::i16s::LEN].split_at_mut(S::i32s::LEN);
        lower.store_slice(first);
        upper.store_slice(second);
    }

    /// `values` where `condition` holds, and 0 elsewhere.
    #[inline(always)]
    pub fn only(self, condition: S::mask16s, values: S::i16s) -> S::i16s {
        condition.select(values, self.splat(0))
    }

    /// Looks up each lane's index in `table`. The indices must be from 0 to 15.
    #[inline(always)]
    pub fn look_up(self, table: &Table, indices: S::i16s) -> S::i16s {
        let table = S::u8s::block_splat(fearless_simd::u8x16::from_slice(self.simd, table));
        table.swizzle_dyn_within_blocks(indices.bitcast::<S::u8s>()).bitcast()
    }

    /// The set of lanes where `condition` holds.
    #[inline(always)]
    pub fn lanes(self, condition: S::mask16s) -> u64 {
        condition.to_bitmask() << self.first
    }
}
