//! A network's choices in many duels at once.
//!
//! A vector holds one duel's outputs, not one output of many duels: fewer than half the lanes are due
//! at a time, and a binned sense then costs one addition.

use super::inference::{Packed, Scratch, bound};
use super::layer;
use crate::table::{ROW_ALIGNMENT, best};
use hexgym_env::Role;
use hexgym_env::lockstep::{Column, Decisions, LANES, each_lane};

/// A sense with more values than this is not worth a table.
const MOST_VALUES: usize = 1024;

pub(super) struct Readings {
    /// Each input's sense, and where its readings start.
    inputs: Vec<(usize, usize)>,
    /// For each value of each, a row of the first layer and what that is multiplied by.
    readings: Vec<(u32, f32)>,
}

impl Readings {
    /// `read` takes the index of an input and a value. `None` unless lanes have a column for each sense.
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

/// The best legal actions in each lane.
#[multiversion::multiversion(targets("x86_64+avx512f+fma+bmi1", "x86_64+avx2+fma+bmi1"))]
pub(super) fn best_actions(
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
    let (first, rest) = network.layers.split_first().expect("a network has a layer");
    if let Some(line) = first.as_line().filter(|_| rest.is_empty() && network.scores == ROW_ALIGNMENT) {
        // Two short loops let the processor overlap more lanes than one long one would.
        let mut scores = [[0.0; ROW_ALIGNMENT]; LANES];
        for lane in each_lane(decisions.lanes()) {
            scores[lane] = match all {
                // With a known count, the loop unrolls.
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
    let Scratch { signals: [hidden, spare], active, .. } = scratch;
    for lane in each_lane(decisions.lanes()) {
        first.apply_to(inputs(lane), hidden);
        let scores = &mut layer::apply_hidden(rest, hidden, spare, active)[..network.scores];
        bound(scores);
        ties[lane] = best(scores, decisions.legal(lane)).1.bits() as i16;
    }
    ties
}
