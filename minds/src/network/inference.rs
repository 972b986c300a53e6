//! A network's forward pass, for one decision at a time.
//!
//! Each output is summed in one fixed order, always by fused multiply-adds, so wider vectors
//! change the speed and never the bits. Inputs that are 0, as half are after a ReLU, are skipped.

use super::{Input, Network};
use crate::table::ROW_ALIGNMENT;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Axis, Bins, Mask, Role, SenseKind, View};
use wide::f32x4;

/// The values of one cache line.
const LANES: usize = 16;
/// Lines that are summed at once, in registers.
const BLOCK: usize = 4;
/// The inputs that one word has a bit for.
const GROUP: usize = BLOCK * LANES;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f32; LANES]);

/// A network, laid out for one role. The first layer's rows for numbers come before those for bins.
pub(super) struct Packed {
    senses: Vec<usize>,
    /// For each of the first senses, which are numbers.
    centres: Vec<f32>,
    scales: Vec<f32>,
    /// For each of the rest.
    binned: Vec<Binned>,
    layers: Vec<Layer>,
    /// The role's actions, padded for [`best`](crate::table::best).
    scores: usize,
}

/// Which of the first layer's rows a sense's value stands for.
enum Binned {
    /// The first bin's row, and where each further bin starts.
    Edges(usize, Vec<f32>),
    /// The row for each of the game's names, if the network knows that name.
    Names(Vec<Option<usize>>),
}

struct Layer {
    /// Of its inputs.
    groups: usize,
    /// Its outputs, in order.
    wide: Vec<Block<BLOCK>>,
    narrow: Vec<Block<1>>,
}

/// The weights of `N` lines of outputs. Whole groups need no bounds checks.
struct Block<const N: usize> {
    weights: Vec<[[Line; N]; GROUP]>,
    biases: [Line; N],
}

/// Room for one mind to think in.
#[derive(Clone)]
pub(super) struct Scratch {
    senses: Vec<f32>,
    /// A layer's inputs and its outputs, in turn.
    signals: [Vec<f32>; 2],
    /// One bit for each input that is to be read.
    active: Vec<u64>,
}

impl Packed {
    /// `role` must have all of the network's senses and actions.
    pub fn new<'a>(network: &'a Network, role: &Role) -> Result<Self> {
        let mut first_rows = network.layers().next().map_or(&[][..], |(_, rows)| rows);
        let own_rows = |input: &'a Input| {
            (input, first_rows.split_off(..input.width() * network.widths[1]).expect("its rows"))
        };
        let mut inputs: Vec<_> = network.inputs.iter().map(own_rows).collect();
        inputs.sort_by_key(|(input, _)| matches!(input, Input::Binned(_)));
        let reordered: Vec<f32> =
            inputs.iter().flat_map(|(_, rows)| *rows).chain(first_rows).copied().collect();

        let actions: Vec<Action> = network.actions.iter().filter_map(|name| role.action(name)).collect();
        let layers = network.layers().enumerate().map(|(index, (outputs, rows))| {
            let rows = if index == 0 { &reordered } else { rows };
            match index + 2 == network.widths.len() {
                // An action that the network does not know is taken only when no other is legal.
                true => Layer::new(rows, &actions, role.actions.len(), f32::NEG_INFINITY),
                false => Layer::new(rows, &(0..outputs).collect::<Vec<_>>(), outputs, 0.0),
            }
        });
        let (mut senses, mut centres, mut scales, mut binned, mut row) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), 0);
        for (input, _) in &inputs {
            let sense = role.sense(input.sense()).expect("the names were checked");
            match (input, &role.senses[sense].kind) {
                (Input::Binned(Axis { bins: Bins::Names(known), .. }), SenseKind::Category(names)) => {
                    let row_of = |name| Some(row + known.iter().position(|known| known == name)?);
                    binned.push(Binned::Names(names.iter().map(row_of).collect()));
                }
                (Input::Binned(Axis { bins: Bins::Names(_), .. }), _) | (_, SenseKind::Category(_)) => {
                    return Err(InputError::new(format!(
                        "the input `{}` is for another kind of sense",
                        input.sense()
                    )));
                }
                (Input::Binned(Axis { bins: Bins::Edges(edges), .. }), _) => {
                    binned.push(Binned::Edges(row, edges.clone()))
                }
                (Input::Number { centre, scale, .. }, _) => {
                    centres.push(*centre);
                    scales.push(*scale);
                }
            }
            senses.push(sense);
            row += input.width();
        }
        let scores = role.actions.len().next_multiple_of(ROW_ALIGNMENT);
        Ok(Self { senses, centres, scales, binned, layers: layers.collect(), scores })
    }

    pub fn scratch(&self) -> Scratch {
        let widths = self.layers.iter().flat_map(|layer| [layer.groups * GROUP, layer.outputs()]);
        let groups = widths.max().unwrap_or(0).div_ceil(GROUP);
        let signal = vec![0.0; groups * GROUP];
        Scratch {
            senses: vec![0.0; self.senses.len()],
            signals: [signal.clone(), signal],
            active: vec![0; groups],
        }
    }

    /// A score for each of the role's actions, none of them NaN or +∞.
    pub fn scores<'a>(&self, view: &dyn View, scratch: &'a mut Scratch) -> &'a [f32] {
        view.senses(&self.senses, &mut scratch.senses);
        forward(self, scratch);
        &scratch.signals[self.layers.len() % 2][..self.scores]
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+fma+bmi1", "x86_64+avx2+fma+bmi1"))]
fn forward(network: &Packed, scratch: &mut Scratch) {
    let Scratch { senses, signals: [first, second], active } = scratch;
    let (mut inputs, mut outputs) = (&mut first[..], &mut second[..]);
    let (numbers, binned) = senses.split_at(network.centres.len());
    for (input, (value, (centre, scale))) in
        inputs.iter_mut().zip(numbers.iter().zip(network.centres.iter().zip(&network.scales)))
    {
        *input = (value - centre) * scale;
    }
    for (word, first) in active.iter_mut().zip((0..).step_by(GROUP)) {
        *word = Mask::first(numbers.len().saturating_sub(first)).bits();
    }
    for (bins, &value) in network.binned.iter().zip(binned) {
        let row = match bins {
            Binned::Edges(first, edges) => Some(first + edges.iter().filter(|&&edge| edge <= value).count()),
            Binned::Names(rows) => rows.get(value as usize).copied().flatten(),
        };
        if let Some(row) = row {
            inputs[row] = 1.0;
            active[row / GROUP] |= 1 << (row % GROUP);
        }
    }
    for (index, layer) in network.layers.iter().enumerate() {
        if index > 0 {
            mark_positive(&inputs[..layer.groups * GROUP], active);
        }
        layer.apply(inputs, active, outputs);
        std::mem::swap(&mut inputs, &mut outputs);
    }
    // Absurd weights can overflow, and there must still be a best action.
    for score in &mut inputs[..network.scores] {
        *score = if *score < f32::MAX { *score } else { f32::MAX };
    }
}

/// This is the ReLU: what is not marked is never read.
#[inline(always)]
fn mark_positive(values: &[f32], active: &mut [u64]) {
    for (word, group) in active.iter_mut().zip(values.as_chunks::<GROUP>().0) {
        *word = 0;
        for (place, &four) in group.as_chunks().0.iter().enumerate() {
            *word |= u64::from(f32x4::from(four).simd_gt(f32x4::ZERO).to_bitmask()) << (4 * place);
        }
    }
}

impl Layer {
    /// Column `i` of `rows` goes to the output `places[i]`. The other outputs are always `unused`.
    fn new(rows: &[f32], places: &[usize], outputs: usize, unused: f32) -> Self {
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

    /// Leaves the rest of the outputs' last group at 0.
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
    /// Takes the columns of `rows` whose places lie in `N` lines, from the line `first` on.
    fn new(rows: &[f32], places: &[usize], groups: usize, first: usize, unused: f32) -> Self {
        let mut block =
            Self { weights: vec![[[Line::default(); N]; GROUP]; groups], biases: [Line([unused; LANES]); N] };
        let weights = block.weights.as_flattened_mut().iter_mut().take(rows.len() / places.len() - 1);
        for (lines, row) in weights.chain([&mut block.biases]).zip(rows.chunks(places.len())) {
            for (place, &weight) in places.iter().zip(row) {
                if let Some(line) = lines.get_mut((place / LANES).wrapping_sub(first)) {
                    line.0[place % LANES] = weight;
                }
            }
        }
        block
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
