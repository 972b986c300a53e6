//! Computes a network's scores (its outputs, one for each action) for one decision or for a batch.

use super::Network;
use super::matrix::{Matrix, Segment};
use super::perceptron::{Activations, Perceptron};
use super::wiring::Wiring;
use crate::lookup::ROW_ALIGNMENT;
use fearless_simd::Level;
use hexgym_env::simd::Linear;
use hexgym_env::{Action, Decisions, Rng, View};
use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

/// A network bound to one role, with its inputs and outputs in that role's order.
pub(super) struct Packed {
    pub wiring: Arc<Wiring>,
    pub perceptron: Perceptron,
    /// The number of output scores: the role's action count, padded for [`best`](crate::lookup::best).
    pub scores: usize,
    /// The network in linear form, for scoring many duels at once. It is built on first use, because many
    /// candidates in a search never play enough duels at once to need it.
    pub linear: OnceLock<Option<Linear>>,
}

/// The buffers of the forward pass. All the minds on a thread share them, so they stay in the cache.
#[derive(Default)]
struct Scratch {
    senses: Vec<f32>,
    inputs: Vec<f32>,
    activations: Activations,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Packed {
    pub fn new(network: &Network, wiring: Arc<Wiring>) -> Self {
        let (scores, count) =
            (wiring.role.actions.len().next_multiple_of(ROW_ALIGNMENT), network.widths.len() - 1);
        let pack = |(index, (width, weights)): (usize, (usize, &[f32]))| {
            let (height, is_last) = (weights.len() / width, index + 1 == count);
            let mut layer = Matrix::new(height, if is_last { scores } else { width });
            for row in 0..height {
                let stored = if index == 0 { wiring.rows.get(row).copied().unwrap_or(row) } else { row };
                let values = &weights[stored * width..][..width];
                if !is_last {
                    layer.set_row(row, values);
                    continue;
                }
                let Segment(own) = &mut layer.strip_mut(0)[row];
                if row + 1 == height {
                    // An action that the network does not know is taken only when no other is legal.
                    own.fill(f32::NEG_INFINITY);
                }
                for (action, &value) in wiring.actions.iter().zip(values) {
                    action.iter().for_each(|&action| own[action] = value);
                }
            }
            layer
        };
        let perceptron = Perceptron { layers: network.layers().enumerate().map(pack).collect() };
        Self { perceptron, scores, wiring, linear: OnceLock::new() }
    }

    /// Calls `read` with a score for each of the role's actions. No score is NaN or +∞.
    #[inline]
    pub fn score<T>(&self, level: Level, view: &dyn View, read: impl FnOnce(&[f32]) -> T) -> T {
        SCRATCH.with_borrow_mut(|scratch| {
            self.sense(view, scratch, 1, 0);
            read(bounded(
                &mut self.perceptron.forward(level, &mut scratch.activations).strip_mut(0)[0].0
                    [..self.scores],
            ))
        })
    }

    /// Scores all of `decisions` in one forward pass, and then calls `choose` with each row's scores to get its action.
    /// No score is NaN or +∞.
    pub fn score_together(
        &self,
        level: Level,
        decisions: &mut dyn Decisions,
        choose: impl Fn(&[f32], &dyn View, &mut Rng) -> Action,
    ) {
        SCRATCH.with_borrow_mut(|scratch| {
            let (count, mut rows) = (decisions.rows().count_ones() as usize, 0..);
            decisions.look(&mut |_, view| self.sense(view, scratch, count, rows.next().unwrap_or_default()));
            let mut scores = self.perceptron.forward(level, &mut scratch.activations).strip_mut(0).iter_mut();
            decisions.choose(&mut |_, view, rng| {
                let Segment(scores) = scores.next().expect("each decision was scored");
                choose(bounded(&mut scores[..self.scores]), view, rng)
            });
        });
    }

    /// Writes one `row` of the inputs for a batch of `count` decisions.
    fn sense(&self, view: &dyn View, scratch: &mut Scratch, count: usize, row: usize) {
        let (Scratch { senses, inputs, activations }, wiring) = (scratch, &*self.wiring);
        senses.resize(wiring.senses.len(), 0.0);
        inputs.resize(wiring.rows.len(), 0.0);
        view.senses(&wiring.senses, senses);
        let (numbers, binned) = senses.split_at(wiring.centres.len());
        let scaling = wiring.centres.iter().zip(&wiring.scales);
        for (input, (value, (centre, scale))) in inputs.iter_mut().zip(numbers.iter().zip(scaling)) {
            *input = (value - centre) * scale;
        }
        inputs[numbers.len()..].fill(0.0);
        for (bins, &value) in wiring.binned.iter().zip(binned) {
            bins.row(value).into_iter().for_each(|row| inputs[row] = 1.0);
        }
        self.perceptron.inputs(activations, count).set_row(row, inputs);
    }
}

/// Replaces NaN and +∞ with `f32::MAX`. Huge weights can overflow, and there must still be a best action.
#[inline(always)]
pub(super) fn bounded(scores: &mut [f32]) -> &[f32] {
    scores.iter_mut().for_each(|score| *score = if *score < f32::MAX { *score } else { f32::MAX });
    scores
}
