//! Dense layers, laid out for one forward pass at a time (a batch size of 1).
//!
//! Each output is summed in a fixed order with fused multiply-adds, so the SIMD width changes the speed but
//! never the result. Inputs that are 0, as about half are after a ReLU, are skipped.

use wide::f32x4;

/// The number of `f32` values in one cache line.
const LANES: usize = 16;
/// The number of cache lines of outputs that are summed at once, in registers.
const BLOCK: usize = 4;
/// The number of inputs in a group, which is what one `u64` of the `active` mask covers.
pub(super) const GROUP: usize = BLOCK * LANES;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f32; LANES]);

pub(super) struct Layer {
    /// The number of groups that the layer's inputs take up.
    groups: usize,
    /// The weights for as many outputs as fill whole blocks. `narrow` holds the rest, one line at a time.
    wide: Vec<Block<BLOCK>>,
    narrow: Vec<Block<1>>,
}

/// The weights and biases for `N` lines of outputs. The inputs are padded to whole groups, which avoids bounds checks.
pub(super) struct Block<const N: usize> {
    weights: Vec<[[Line; N]; GROUP]>,
    biases: [Line; N],
}

/// The size, in groups, of a buffer that can hold the inputs or the outputs of any of `layers`.
pub(super) fn most_groups(layers: &[Layer]) -> usize {
    layers.iter().map(|layer| layer.groups.max(layer.outputs().div_ceil(GROUP))).max().unwrap_or(0)
}

/// Applies all `layers`, with a ReLU between each two. The first layer reads only the inputs that `active`
/// marks. The two buffers swap at each layer, and the one that ends up with the outputs is returned.
#[inline(always)]
pub(super) fn apply_all<'a>(
    layers: &[Layer],
    inputs: &'a mut [f32],
    outputs: &'a mut [f32],
    active: &mut [u64],
) -> &'a mut [f32] {
    layers[0].apply(inputs, active, outputs);
    apply_hidden(&layers[1..], outputs, inputs, active)
}

/// Applies `layers` with a ReLU before each, and returns the buffer that ends up with the outputs.
#[inline(always)]
pub(super) fn apply_hidden<'a>(
    layers: &[Layer],
    mut inputs: &'a mut [f32],
    mut outputs: &'a mut [f32],
    active: &mut [u64],
) -> &'a mut [f32] {
    for layer in layers {
        mark(&inputs[..layer.groups * GROUP], active, |four| four.simd_gt(f32x4::ZERO));
        layer.apply(inputs, active, outputs);
        std::mem::swap(&mut inputs, &mut outputs);
    }
    inputs
}

/// Sets the bit in `active` for each value that is `wanted`. Unmarked inputs are never read, so marking the
/// positive values implements the ReLU.
#[inline(always)]
pub(super) fn mark(values: &[f32], active: &mut [u64], wanted: impl Fn(f32x4) -> f32x4) {
    for (word, group) in active.iter_mut().zip(values.as_chunks::<GROUP>().0) {
        *word = 0;
        for (place, &four) in group.as_chunks().0.iter().enumerate() {
            *word |= u64::from(wanted(four.into()).to_bitmask()) << (4 * place);
        }
    }
}

impl Layer {
    /// Packs `rows`, which has a row of weights for each input and then a row of biases. Column `i` becomes
    /// output `places[i]`, or is dropped if that is `None`. An output with no column always has the value
    /// `unused`.
    pub fn new(rows: &[f32], places: &[Option<usize>], outputs: usize, unused: f32) -> Self {
        let (groups, lines) = ((rows.len() / places.len() - 1).div_ceil(GROUP), outputs.div_ceil(LANES));
        let whole = lines / BLOCK * BLOCK;
        Self {
            groups,
            wide: (0..whole)
                .step_by(BLOCK)
                .map(|first| Block::new(rows, places, groups, first, unused))
                .collect(),
            narrow: (whole..lines).map(|first| Block::new(rows, places, groups, first, unused)).collect(),
        }
    }

    fn outputs(&self) -> usize {
        (self.wide.len() * BLOCK + self.narrow.len()) * LANES
    }

    /// The layer's only block, if its outputs fit in one cache line.
    #[inline(always)]
    pub fn as_line(&self) -> Option<&Block<1>> {
        self.narrow.first().filter(|_| self.outputs() == LANES)
    }

    /// Like [`apply`](Self::apply), but for sparse inputs, given as (row, value) pairs in ascending order of row.
    #[inline(always)]
    pub fn apply_to(&self, inputs: impl Iterator<Item = (u32, f32)> + Clone, outputs: &mut [f32]) {
        let (wide, narrow) = outputs.split_at_mut(self.wide.len() * GROUP);
        for (block, outputs) in self.wide.iter().zip(wide.as_chunks_mut::<GROUP>().0) {
            *outputs = block.sum_first(inputs.clone());
        }
        if !self.narrow.is_empty() {
            narrow[..GROUP].fill(0.0);
            for (block, outputs) in self.narrow.iter().zip(narrow.as_chunks_mut::<LANES>().0) {
                *outputs = block.sum_first(inputs.clone());
            }
        }
    }

    /// Computes the outputs from the inputs that `active` marks, and pads the last group of outputs with 0.
    #[inline(always)]
    fn apply(&self, inputs: &[f32], active: &[u64], outputs: &mut [f32]) {
        let (wide, narrow) = outputs.split_at_mut(self.wide.len() * BLOCK * LANES);
        for (block, outputs) in self.wide.iter().zip(wide.as_chunks_mut::<GROUP>().0) {
            block.sum(inputs, active, outputs);
        }
        if !self.narrow.is_empty() {
            narrow[..GROUP].fill(0.0);
            for (block, outputs) in self.narrow.iter().zip(narrow.as_chunks_mut::<LANES>().0) {
                block.sum(inputs, active, outputs);
            }
        }
    }
}

impl<const N: usize> Block<N> {
    /// Packs the columns of `rows` whose outputs fall in the `N` lines that start at line `first`.
    fn new(rows: &[f32], places: &[Option<usize>], groups: usize, first: usize, unused: f32) -> Self {
        let mut block =
            Self { weights: vec![[[Line::default(); N]; GROUP]; groups], biases: [Line([unused; LANES]); N] };
        let weights = block.weights.as_flattened_mut().iter_mut().take(rows.len() / places.len() - 1);
        let own: Vec<(usize, usize)> = places
            .iter()
            .enumerate()
            .filter_map(|(column, place)| Some((column, place.as_ref()?.wrapping_sub(first * LANES))))
            .filter(|(_, place)| *place < N * LANES)
            .collect();
        for (lines, row) in weights.chain([&mut block.biases]).zip(rows.chunks(places.len())) {
            own.iter().for_each(|&(column, place)| lines[place / LANES].0[place % LANES] = row[column]);
        }
        block
    }

    /// The weights from one input to the block's first `M` outputs.
    pub fn row<const M: usize>(&self, input: u32) -> [f32; M] {
        let row = &self.weights.as_flattened()[input as usize];
        std::array::from_fn(|place| row[place / LANES].0[place % LANES])
    }

    /// Computes the block's first `M` outputs from sparse inputs, given as (row, value) pairs.
    #[inline(always)]
    pub fn sum_first<const M: usize>(&self, inputs: impl Iterator<Item = (u32, f32)>) -> [f32; M] {
        let (rows, mut sums) = (self.weights.as_flattened(), [0.0; M]);
        for (place, sum) in sums.iter_mut().enumerate() {
            *sum = self.biases[place / LANES].0[place % LANES];
        }
        for (row, input) in inputs {
            let row = &rows[row as usize];
            for (place, sum) in sums.iter_mut().enumerate() {
                *sum = input.mul_add(row[place / LANES].0[place % LANES], *sum);
            }
        }
        sums
    }

    #[inline(always)]
    fn sum(&self, inputs: &[f32], active: &[u64], outputs: &mut [f32]) {
        let mut sums = self.biases;
        for ((&word, inputs), rows) in active.iter().zip(inputs.as_chunks::<GROUP>().0).zip(&self.weights) {
            let mut rest = word;
            while rest != 0 {
                let place = rest.trailing_zeros() as usize;
                rest &= rest - 1;
                let (input, row) = (inputs[place], &rows[place]);
                for line in 0..N {
                    for lane in 0..LANES {
                        sums[line].0[lane] = input.mul_add(row[line].0[lane], sums[line].0[lane]);
                    }
                }
            }
        }
        for (line, sum) in sums.iter().enumerate() {
            outputs[line * LANES..][..LANES].copy_from_slice(&sum.0);
        }
    }
}
