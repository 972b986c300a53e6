//! Computes, in every lane, the key of a tabular learner's state from the senses.

use super::columns::{Column, SenseColumns, Span, Table, for_each_span};
use fearless_simd::prelude::*;

/// For each axis of a table: the index of its sense, the bin of each sense value, and the axis's stride in the key.
#[derive(Clone, Debug)]
pub struct Bins(Vec<(usize, Vec<Table>, i32)>);

impl Bins {
    /// Each item of `axes` is a sense's index, the offset that each of its values adds to the key, and a stride that
    /// divides all those offsets. Returns `None` if a sense has no column, or more than 256 values or bins.
    pub fn new<'a>(axes: impl Iterator<Item = (usize, &'a [u32], usize)>) -> Option<Self> {
        let axis = |(sense, offsets, stride): (usize, &[u32], usize)| {
            if sense >= SenseColumns::SENSES || !(1..=256).contains(&offsets.len()) {
                return None;
            }
            let mut tables = vec![Table::default(); offsets.len().div_ceil(16)];
            for (bin, &offset) in tables.as_flattened_mut().iter_mut().zip(offsets) {
                *bin = (offset as usize / stride).try_into().ok()?;
            }
            Some((sense, tables, stride as i32))
        };
        axes.map(axis).collect::<Option<_>>().map(Self)
    }

    /// The key of each lane's state.
    #[must_use]
    pub fn keys(&self, columns: SenseColumns) -> Column<i32> {
        let mut keys = Column::default();
        for_each_span!(columns.level, columns.lanes, |span| {
            span.store_wide(&mut keys, self.key(span, columns.senses));
        });
        keys
    }

    #[inline(always)]
    fn key<S: Simd>(&self, span: Span<S>, senses: [&Column; SenseColumns::SENSES]) -> [S::i32s; 2] {
        let mut keys = [S::i32s::splat(span.simd, 0); 2];
        for (sense, tables, stride) in &self.0 {
            let values = span.load(senses[*sense]);
            let mut bins = span.look_up(&tables[0], values & 15);
            for (first, table) in (16..).step_by(16).zip(&tables[1..]) {
                bins = values.simd_lt(first).select(bins, span.look_up(table, values & 15));
            }
            // These tables need not start with 0, so the upper byte of each lane must be masked off.
            let (lower, upper) = (bins & 255).widen();
            keys = [keys[0] + lower * *stride, keys[1] + upper * *stride];
        }
        keys
    }
}
