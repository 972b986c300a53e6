//! A network's forward pass, for one decision at a time.

use super::lanes::Readings;
use super::layer::{self, GROUP, Layer};
use super::{Input, Network};
use crate::table::ROW_ALIGNMENT;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Axis, Bins, Mask, Role, SenseKind, View};

/// A network, laid out for one role. The first layer's rows for numbers come before those for bins.
pub(super) struct Packed {
    senses: Vec<usize>,
    /// For each of the first senses, which are numbers.
    centres: Vec<f32>,
    scales: Vec<f32>,
    /// For each of the rest.
    binned: Vec<Binned>,
    pub layers: Vec<Layer>,
    /// The role's actions, padded for [`best`](crate::table::best).
    pub scores: usize,
    /// For the lane form, if it has one.
    pub readings: Option<Readings>,
}

/// Which of the first layer's rows a sense's value stands for.
enum Binned {
    /// The first bin's row, and where each further bin starts.
    Edges(usize, Vec<f32>),
    /// The row for each of the game's names, if the network knows that name.
    Names(Vec<Option<usize>>),
}

impl Binned {
    #[inline(always)]
    fn row(&self, value: f32) -> Option<usize> {
        match self {
            Self::Edges(first, edges) => Some(first + edges.iter().filter(|&&edge| edge <= value).count()),
            Self::Names(rows) => rows.get(value as usize).copied().flatten(),
        }
    }
}

/// Room for one mind to think in.
#[derive(Clone)]
pub(super) struct Scratch {
    senses: Vec<f32>,
    /// A layer's inputs and its outputs, in turn.
    pub signals: [Vec<f32>; 2],
    /// One bit for each input that is to be read.
    pub active: Vec<u64>,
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
        let read = |input: usize, value: f32| match input.checked_sub(centres.len()) {
            None => (input, (value - centres[input]) * scales[input]),
            Some(index) => binned[index].row(value).map_or((0, 0.0), |row| (row, 1.0)),
        };
        let readings = Readings::new(role, &senses, read);
        Ok(Self { senses, centres, scales, binned, layers: layers.collect(), scores, readings })
    }

    pub fn scratch(&self) -> Scratch {
        let groups = layer::most_groups(&self.layers);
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
    let inputs = &mut first[..];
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
        if let Some(row) = bins.row(value) {
            inputs[row] = 1.0;
            active[row / GROUP] |= 1 << (row % GROUP);
        }
    }
    let outputs = layer::apply_all(&network.layers, inputs, second, active);
    bound(&mut outputs[..network.scores]);
}

/// Absurd weights can overflow, and there must still be a best action.
#[inline(always)]
pub(super) fn bound(scores: &mut [f32]) {
    for score in scores {
        *score = if *score < f32::MAX { *score } else { f32::MAX };
    }
}
