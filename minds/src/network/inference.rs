//! A network's forward pass, for one decision at a time.

use super::Network;
use super::layer::{self, GROUP, Layer};
use super::wiring::Wiring;
use crate::table::ROW_ALIGNMENT;
use hexgym_env::lockstep::Linear;
use hexgym_env::{Mask, View};
use std::sync::{Arc, OnceLock};

/// A network bound to one role, with its weights laid out for fast inference.
pub(super) struct Packed {
    pub wiring: Arc<Wiring>,
    pub layers: Vec<Layer>,
    /// The number of output scores: the role's action count, padded for [`best`](crate::table::best).
    pub scores: usize,
    /// The network in linear form, for scoring many duels at once. It is built on first use, because many
    /// candidates in a search never play enough duels at once to need it.
    pub linear: OnceLock<Option<Linear>>,
}

/// One mind's buffers for the forward pass.
#[derive(Clone)]
pub(super) struct Scratch {
    senses: Vec<f32>,
    /// Two activation buffers, which swap between input and output at each layer.
    pub signals: [Vec<f32>; 2],
    /// One bit for each input of the current layer. Inputs whose bit is clear are skipped.
    pub active: Vec<u64>,
}

impl Packed {
    /// Packs `network` for a role that has `actions` actions.
    pub fn new(network: &Network, wiring: Arc<Wiring>, actions: usize) -> Self {
        let (outputs, first) = network.layers().next().expect("a network has a layer");
        let mut reordered = Vec::with_capacity(first.len());
        for rows in &wiring.rows {
            reordered.extend_from_slice(&first[rows.start * outputs..rows.end * outputs]);
        }
        reordered.extend_from_slice(&first[reordered.len()..]);

        let layers = network.layers().enumerate().map(|(index, (outputs, rows))| {
            let rows = if index == 0 { &reordered } else { rows };
            match index + 2 == network.widths.len() {
                // An action that the network does not know is taken only when no other is legal.
                true => Layer::new(rows, &wiring.actions, actions, f32::NEG_INFINITY),
                false => Layer::new(rows, &(0..outputs).map(Some).collect::<Vec<_>>(), outputs, 0.0),
            }
        });
        Self {
            layers: layers.collect(),
            scores: actions.next_multiple_of(ROW_ALIGNMENT),
            wiring,
            linear: OnceLock::new(),
        }
    }

    pub fn scratch(&self) -> Scratch {
        let groups = layer::most_groups(&self.layers);
        let signal = vec![0.0; groups * GROUP];
        Scratch {
            senses: vec![0.0; self.wiring.senses.len()],
            signals: [signal.clone(), signal],
            active: vec![0; groups],
        }
    }

    /// Runs the forward pass, and returns a score for each of the role's actions. No score is NaN or +∞.
    pub fn scores<'a>(&self, view: &dyn View, scratch: &'a mut Scratch) -> &'a [f32] {
        view.senses(&self.wiring.senses, &mut scratch.senses);
        forward(self, scratch);
        &scratch.signals[self.layers.len() % 2][..self.scores]
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+fma+bmi1", "x86_64+avx2+fma+bmi1"))]
fn forward(network: &Packed, scratch: &mut Scratch) {
    let Scratch { senses, signals: [first, second], active } = scratch;
    let (inputs, wiring) = (&mut first[..], &*network.wiring);
    let (numbers, binned) = senses.split_at(wiring.centres.len());
    for (input, (value, (centre, scale))) in
        inputs.iter_mut().zip(numbers.iter().zip(wiring.centres.iter().zip(&wiring.scales)))
    {
        *input = (value - centre) * scale;
    }
    for (word, first) in active.iter_mut().zip((0..).step_by(GROUP)) {
        *word = Mask::first(numbers.len().saturating_sub(first)).bits();
    }
    for (bins, &value) in wiring.binned.iter().zip(binned) {
        if let Some(row) = bins.row(value) {
            inputs[row] = 1.0;
            active[row / GROUP] |= 1 << (row % GROUP);
        }
    }
    let outputs = layer::apply_all(&network.layers, inputs, second, active);
    bound(&mut outputs[..network.scores]);
}

/// Replaces NaN and +∞ with the largest finite score. Huge weights can overflow, and there must still be a best action.
#[inline(always)]
pub(super) fn bound(scores: &mut [f32]) {
    for score in scores {
        *score = if *score < f32::MAX { *score } else { f32::MAX };
    }
}
