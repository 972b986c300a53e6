//! The choices of a network with no hidden layer, in many duels at once. Each duel runs in one *lane*.
//!
//! A SIMD vector usually holds all the outputs of one duel, not one output of many duels. That is faster
//! because fewer than half the lanes have a decision at a time, and a binned sense then costs one addition.
//! Only AVX-512 gains from vectorising across duels.

use super::inference::{Packed, bounded};
use super::matrix::Segment;
use crate::lookup::best;
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};
use hexgym_env::simd::{Column, Linear, SenseColumns, Term, each_lane};
use hexgym_env::{Role, dispatch_up_to_avx2};

/// A sense with more values than this is not worth a lookup table.
const MOST_VALUES: usize = 1024;

/// A lookup table from each sense value to its contribution to the first layer.
pub(super) struct Readings {
    /// For each input, the index of its sense and the index of its first entry in `readings`.
    inputs: Vec<(usize, usize)>,
    /// For each value of each input, a row of the first layer's weights and the factor to multiply that row by.
    readings: Vec<(u32, f32)>,
}

impl Readings {
    /// Tabulates `read`, which maps an input's index and a sense value to a row and a factor. Returns `None` if
    /// a sense is not stored in the lanes or has too many values.
    pub fn new(role: &Role, senses: &[usize], read: impl Fn(usize, f32) -> (usize, f32)) -> Option<Self> {
        let values = |sense: usize| (role.senses[sense].bounds().1 as usize).saturating_add(1);
        if senses.iter().any(|&sense| sense >= SenseColumns::SENSES || values(sense) > MOST_VALUES) {
            return None;
        }
        let mut readings = Vec::with_capacity(senses.iter().map(|&sense| values(sense)).sum());
        let input = |(input, &sense): (usize, &usize)| {
            let first = readings.len();
            let own = (0..values(sense) as u32).map(|value| read(input, value as f32));
            readings.extend(own.map(|(row, factor)| (row as u32, factor)));
            (sense, first)
        };
        Some(Self { inputs: senses.iter().enumerate().map(input).collect(), readings })
    }
}

/// For each lane, a bit mask of the legal actions with the highest score. It is `None` if the network has a hidden
/// layer, too many actions or a sense with no column.
pub(super) fn best_actions(network: &Packed, level: Level, columns: SenseColumns) -> Option<Column> {
    let ([layer], Linear::ACTIONS) = (&network.perceptron.layers[..], network.scores) else { return None };
    let (rows, readings) = (layer.strip(0), network.wiring.readings.as_ref()?);
    if Linear::suits(columns)
        && let Some(linear) = network.linear.get_or_init(|| linear(network, rows, readings))
    {
        return Some(linear.best_actions(columns));
    }
    Some(dispatch_up_to_avx2!(level, simd => lane_by_lane(simd, rows, readings, columns)))
}

/// The weights from one input to the actions.
#[inline(always)]
fn weights(Segment(row): &Segment) -> [f32; Linear::ACTIONS] {
    *row.first_chunk().expect("a segment is wider")
}

fn linear(network: &Packed, rows: &[Segment], Readings { inputs, readings }: &Readings) -> Option<Linear> {
    let mut terms = Vec::with_capacity(inputs.len());
    for (input, &(sense, first)) in inputs.iter().enumerate() {
        let term = if let Some(&centre) = network.wiring.centres.get(input) {
            Term::Scaled(centre, network.wiring.scales[input], weights(&rows[input]))
        } else {
            let end = inputs.get(input + 1).map_or(readings.len(), |&(_, next)| next);
            let mut lists = [[0.0; Linear::VALUES]; Linear::ACTIONS];
            for (value, &(row, factor)) in readings[first..end].iter().enumerate() {
                for (list, weight) in lists.iter_mut().zip(weights(&rows[row as usize])) {
                    *list.get_mut(value)? = factor * weight;
                }
            }
            Term::Listed(lists)
        };
        terms.push((sense, term));
    }
    Some(Linear { biases: weights(rows.last()?), terms })
}

#[inline(always)]
fn lane_by_lane<S: Simd>(simd: S, rows: &[Segment], readings: &Readings, columns: SenseColumns) -> Column {
    let (biases, mut ties) = (weights(&rows[rows.len() - 1]), Column::default());
    for lane in each_lane(columns.lanes) {
        let mut sums = f32x8::load_array(simd, biases);
        for &(sense, first) in &readings.inputs {
            let (row, factor) = readings.readings[first + columns.senses[sense][lane] as usize];
            sums = f32x8::splat(simd, factor)
                .mul_add_precise(f32x8::load_array(simd, weights(&rows[row as usize])), sums);
        }
        ties[lane] = best(bounded(&mut sums.to_array()), columns.legal(lane)).1.bits() as i16;
    }
    ties
}
