//! A network's choices in many duels at once. Each duel runs in one *lane*.
//!
//! A SIMD vector usually holds all the outputs of one duel, not one output of many duels. That is faster
//! because fewer than half the lanes have a decision at a time, and a binned sense then costs one addition.
//! Only a linear network on AVX-512 gains from vectorising across duels.

use super::inference::{Packed, Scratch, bound};
use super::layer;
use crate::table::{ROW_ALIGNMENT, best};
use hexgym_env::Role;
use hexgym_env::lockstep::{Column, Decisions, LANES, Linear, Term, each_lane};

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
        if senses.iter().any(|&sense| sense >= Decisions::SENSES || values(sense) > MOST_VALUES) {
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

/// For each lane, a bit mask of the legal actions with the highest score.
pub(super) fn best_actions(
    network: &Packed,
    readings: &Readings,
    decisions: &Decisions,
    scratch: &mut Scratch,
) -> Column {
    let at_once = decisions.best_by(|| network.linear.get_or_init(|| linear(network, readings)).as_ref());
    at_once.unwrap_or_else(|| lane_by_lane(network, readings, decisions, scratch))
}

/// The network's weights, if it has no hidden layer and few enough actions for `Linear`.
#[inline(always)]
fn only_line(network: &Packed) -> Option<&layer::Block<1>> {
    network.layers[0].as_line().filter(|_| network.layers.len() == 1 && network.scores == Linear::ACTIONS)
}

fn linear(network: &Packed, Readings { inputs, readings }: &Readings) -> Option<Linear> {
    let line = only_line(network)?;
    let mut terms = Vec::with_capacity(inputs.len());
    for (input, &(sense, first)) in inputs.iter().enumerate() {
        let term = if let Some(&centre) = network.wiring.centres.get(input) {
            Term::Scaled(centre, network.wiring.scales[input], line.row(input as u32))
        } else {
            let end = inputs.get(input + 1).map_or(readings.len(), |&(_, next)| next);
            let mut lists = [[0.0; Linear::VALUES]; Linear::ACTIONS];
            for (value, &(row, factor)) in readings[first..end].iter().enumerate() {
                for (list, weight) in lists.iter_mut().zip(line.row::<{ Linear::ACTIONS }>(row)) {
                    *list.get_mut(value)? = factor * weight;
                }
            }
            Term::Listed(lists)
        };
        terms.push((sense, term));
    }
    Some(Linear { biases: line.sum_first(std::iter::empty()), terms })
}

#[multiversion::multiversion(targets("x86_64+avx512f+fma+bmi1", "x86_64+avx2+fma+bmi1"))]
fn lane_by_lane(
    network: &Packed,
    readings: &Readings,
    decisions: &Decisions,
    scratch: &mut Scratch,
) -> Column {
    let (columns, mut ties) = (decisions.senses(), Column::default());
    let Readings { inputs, readings } = readings;
    let reading =
        |(sense, first): (usize, usize), lane: usize| readings[first + columns[sense][lane] as usize];
    let all = <&[_; Decisions::SENSES]>::try_from(&inputs[..]).ok().copied();
    let inputs = |lane: usize| inputs.iter().map(move |&input| reading(input, lane));
    if let Some(line) = only_line(network) {
        // Two short loops let the processor overlap more lanes than one long one would.
        let mut scores = [[0.0; ROW_ALIGNMENT]; LANES];
        for lane in each_lane(decisions.lanes()) {
            scores[lane] = match all {
                // The number of inputs is a constant here, so the compiler unrolls the loop.
                Some(all) => line.sum_first(all.iter().map(|&input| reading(input, lane))),
                None => line.sum_first(inputs(lane)),
            };
            bound(&mut scores[lane]);
        }
        for lane in each_lane(decisions.lanes()) {
            ties[lane] = best(&scores[lane], decisions.legal(lane)).1.bits() as i16;
        }
        return ties;
    }
    let (first, rest) = network.layers.split_first().expect("a network has a layer");
    let Scratch { signals: [hidden, spare], active, .. } = scratch;
    for lane in each_lane(decisions.lanes()) {
        first.apply_to(inputs(lane), hidden);
        let scores = &mut layer::apply_hidden(rest, hidden, spare, active)[..network.scores];
        bound(scores);
        ties[lane] = best(scores, decisions.legal(lane)).1.bits() as i16;
    }
    ties
}
