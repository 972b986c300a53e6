//! A network's forward pass, for one decision at a time.
//!
//! Each output is summed in the order of the inputs, with no fused multiply-add, so wider vectors
//! change the speed and never the bits. Inputs that are 0, as half are after a ReLU, are skipped.

use super::{Input, Network};
use crate::table::ROW_ALIGNMENT;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Role, SenseKind, View};
use wide::f32x4;

/// The values of one cache line.
const LANES: usize = 16;
/// Lines that are summed at once, in registers.
const BLOCK: usize = 4;
/// The inputs that one word has a bit for.
const GROUP: usize = 64;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f32; LANES]);

/// A network, laid out for one role.
pub(super) struct Packed {
    senses: Vec<usize>,
    feeds: Vec<Feed>,
    layers: Vec<Layer>,
    /// The role's actions, padded for [`best`](crate::table::best).
    scores: usize,
}

/// How one sense enters the first layer.
enum Feed {
    Number {
        row: usize,
        centre: f32,
        scale: f32,
    },
    /// The row for each of the game's names, if the network knows that name.
    Category(Vec<Option<usize>>),
}

struct Layer {
    inputs: usize,
    /// Lines to a row.
    stride: usize,
    weights: Vec<Line>,
    biases: Vec<Line>,
}

/// Room for one mind to think in.
#[derive(Clone)]
pub(super) struct Scratch {
    senses: Vec<f32>,
    /// A layer's inputs and its outputs, in turn.
    signals: [Vec<f32>; 2],
    /// One bit for each input that is not 0.
    active: Vec<u64>,
}

impl Packed {
    /// `role` must have all of the network's senses and actions.
    pub fn new(network: &Network, role: &Role) -> Result<Self> {
        let (mut senses, mut feeds, mut row) = (Vec::new(), Vec::new(), 0);
        for input in &network.inputs {
            let sense = role.sense(input.sense()).expect("the names were checked");
            feeds.push(match (input, &role.senses[sense].kind) {
                (Input::Category { names: known, .. }, SenseKind::Category(names)) => Feed::Category(
                    names
                        .iter()
                        .map(|name| Some(row + known.iter().position(|known| known == name)?))
                        .collect(),
                ),
                (Input::Category { sense, .. }, _)
                | (Input::Number { sense, .. }, SenseKind::Category(_)) => {
                    return Err(InputError::new(format!("the input `{sense}` is for another kind of sense")));
                }
                (&Input::Number { centre, scale, .. }, _) => Feed::Number { row, centre, scale },
            });
            senses.push(sense);
            row += input.width();
        }
        let actions: Vec<Action> = network.actions.iter().filter_map(|name| role.action(name)).collect();
        let last = network.widths.len() - 2;
        let layers = network.layers().enumerate().map(|(index, (outputs, rows))| match index == last {
            // An action that the network does not know is taken only when no other is legal.
            true => Layer::new(rows, &actions, role.actions.len(), f32::NEG_INFINITY),
            false => Layer::new(rows, &(0..outputs).collect::<Vec<_>>(), outputs, 0.0),
        });
        Ok(Self {
            senses,
            feeds,
            layers: layers.collect(),
            scores: role.actions.len().next_multiple_of(ROW_ALIGNMENT),
        })
    }

    pub fn scratch(&self) -> Scratch {
        let widths = self.layers.iter().flat_map(|layer| [layer.inputs, layer.stride * LANES]);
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

#[multiversion::multiversion(targets("x86_64+avx512f+bmi1", "x86_64+avx2+bmi1"))]
fn forward(network: &Packed, scratch: &mut Scratch) {
    let Scratch { senses, signals: [first, second], active } = scratch;
    let (mut inputs, mut outputs) = (&mut first[..], &mut second[..]);
    active.fill(0);
    for (feed, &value) in network.feeds.iter().zip(&*senses) {
        let (row, input) = match feed {
            Feed::Number { row, centre, scale } => (*row, (value - centre) * scale),
            Feed::Category(rows) => match rows.get(value as usize) {
                Some(&Some(row)) => (row, 1.0),
                _ => continue,
            },
        };
        inputs[row] = input;
        active[row / GROUP] |= 1 << (row % GROUP);
    }
    for (index, layer) in network.layers.iter().enumerate() {
        if index > 0 {
            mark_positive(&inputs[..layer.inputs.next_multiple_of(LANES)], active);
        }
        layer.apply(inputs, &active[..layer.inputs.div_ceil(GROUP)], outputs);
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
    for (word, group) in active.iter_mut().zip(values.chunks(GROUP)) {
        *word = 0;
        for (line, values) in group.as_chunks::<LANES>().0.iter().enumerate() {
            for (place, &four) in values.as_chunks().0.iter().enumerate() {
                *word |= u64::from(f32x4::from(four).simd_gt(f32x4::ZERO).to_bitmask())
                    << (line * LANES + place * 4);
            }
        }
    }
}

impl Layer {
    /// Column `i` of `rows` goes to the output `places[i]`. The other outputs are always `unused`.
    fn new(rows: &[f32], places: &[usize], outputs: usize, unused: f32) -> Self {
        let (inputs, stride) = (rows.len() / places.len() - 1, outputs.div_ceil(LANES));
        let mut weights = vec![Line::default(); inputs * stride];
        let mut biases = vec![Line([unused; LANES]); stride];
        for (lines, row) in weights.chunks_mut(stride).chain([&mut biases[..]]).zip(rows.chunks(places.len()))
        {
            places
                .iter()
                .zip(row)
                .for_each(|(place, &weight)| lines[place / LANES].0[place % LANES] = weight);
        }
        Self { inputs, stride, weights, biases }
    }

    #[inline(always)]
    fn apply(&self, inputs: &[f32], active: &[u64], outputs: &mut [f32]) {
        let whole = self.stride / BLOCK * BLOCK;
        for first in (0..whole).step_by(BLOCK) {
            self.sum::<BLOCK>(first, inputs, active, outputs);
        }
        for first in whole..self.stride {
            self.sum::<1>(first, inputs, active, outputs);
        }
    }

    /// Works out `N` lines of outputs, from the line `first` on.
    #[inline(always)]
    fn sum<const N: usize>(&self, first: usize, inputs: &[f32], active: &[u64], outputs: &mut [f32]) {
        let mut sums: [Line; N] = *self.biases[first..].first_chunk().expect("a whole block");
        for (group, (&word, inputs)) in active.iter().zip(inputs.as_chunks::<GROUP>().0).enumerate() {
            let mut rest = word;
            while rest != 0 {
                let place = rest.trailing_zeros() as usize;
                rest &= rest - 1;
                let start = (group * GROUP + place) * self.stride + first;
                let (input, row) = (inputs[place], &self.weights[start..start + N]);
                for line in 0..N {
                    for lane in 0..LANES {
                        sums[line].0[lane] += input * row[line].0[lane];
                    }
                }
            }
        }
        for (line, sum) in sums.iter().enumerate() {
            outputs[(first + line) * LANES..][..LANES].copy_from_slice(&sum.0);
        }
    }
}
