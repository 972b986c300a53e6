//! Writes one agent's observation for every lane, exactly as the plain engine would.

use super::super::DuelState;
use super::{FIRST_ACTION, Lanes, duel, tables};
use crate::simd::{Column, LANES};
use crate::{Agent, Game};
use fearless_simd::f32x4;
use fearless_simd::prelude::*;

/// An observation in lanes has from `HALF` to `2 * HALF` values. Copying its first `HALF` and its last `HALF`
/// therefore covers it, with copies of a fixed length.
const HALF: usize = 16;

/// The parts of an agent's observations that depend only on what its foe is doing.
#[derive(Clone)]
pub(crate) struct Observer {
    agent: Agent,
    width: usize,
    /// For each value of the sense `foe.action`, the first and the last `HALF` values of an observation with it.
    templates: [[[f32; HALF]; 2]; 16],
}

impl Observer {
    pub fn new<G: Game>(game: &G, lanes: &Lanes, agent: Agent) -> Self {
        let (duel, mut lanes) = (duel(game), lanes.clone());
        let role = &duel.spec.roles[0];
        let (width, mut templates) = (role.observation_size(), [[[0.0; HALF]; 2]; 16]);
        for (doing, template) in (0..FIRST_ACTION + role.actions.len() as i16).zip(&mut templates) {
            let mut observation = [0.0; 2 * HALF];
            lanes.columns.fighters[!agent & 1].doing[0] = doing;
            let (fighters, now) = lanes.fighters(duel, 0);
            duel.observe(&DuelState { fighters, now, ..duel.new_state() }, agent, &mut observation[..width]);
            template[0].copy_from_slice(&observation[..HALF]);
            template[1].copy_from_slice(&observation[width - HALF..width]);
        }
        Self { agent, width, templates }
    }

    /// Writes lane `i`'s observation into row `i` of `observations`, for as many rows as it has.
    #[inline]
    pub fn write<G: Game>(&self, game: &G, lanes: &Lanes, observations: &mut [f32]) {
        let (duel, sides) = (duel(game), [self.agent & 1, !self.agent & 1]);
        let [own, foe] = sides.map(|side| &tables(duel)[side]);
        let first_number = 4 + FIRST_ACTION as usize + duel.spec.roles[0].actions.len();
        let most = [own.most_hp, own.most_fp, foe.most_hp, foe.most_fp];
        self.write_rows(lanes, most, &duel.scales, first_number, observations);
    }

    /// Copies a template into each row, and then overwrites the values that vary. The first four are both sides' hp and
    /// fp, whose maxima are `most`. The foe's ticks left are at `first_number`, followed by those four as percents.
    fn write_rows(
        &self,
        lanes: &Lanes,
        most: [i16; 4],
        scales: &[f32],
        first_number: usize,
        observations: &mut [f32],
    ) {
        let [own, foe] = [self.agent & 1, !self.agent & 1].map(|side| &lanes.columns.fighters[side]);
        crate::dispatch_up_to_avx2!(lanes.level, simd => {
            let (mut points, mut percents) = ([Column::<f32>::default(); 4], [Column::<f32>::default(); 4]);
            for (sense, column) in [&own.hp, &own.fp, &foe.hp, &foe.fp].into_iter().enumerate() {
                let (most, scale, percent_scale) = (f32::from(most[sense]), scales[sense], scales[6 + sense]);
                for lane in 0..LANES {
                    // This equals integer division: hp and fp are too small for the quotient to round up to an integer.
                    let value = f32::from(column[lane]);
                    let percent = (100.0 * value / most).trunc();
                    points[sense][lane] = value * scale;
                    percents[sense][lane] = if percent < 1.0 && value > 0.0 { 1.0 } else { percent } * percent_scale;
                }
            }
            let ticks_scale = scales[5];
            for (first, rows) in (0..LANES).step_by(4).zip(observations.chunks_mut(4 * self.width)) {
                let (points, percents) = (transposed(simd, &points, first), transposed(simd, &percents, first));
                for place in 0..4 {
                    let Some(row) = rows.get_mut(place * self.width..(place + 1) * self.width) else { break };
                    let [start, end] = &self.templates[foe.doing[first + place] as usize % 16];
                    row[..HALF].copy_from_slice(start);
                    row[self.width - HALF..].copy_from_slice(end);
                    points[place].store_slice(&mut row[..4]);
                    let numbers = &mut row[first_number..][..5];
                    numbers[0] = f32::from(foe.ticks_left[first + place]) * ticks_scale;
                    percents[place].store_slice(&mut numbers[1..]);
                }
            }
        });
    }
}

/// Transposes a 4 × 4 block: vector `i` of the result holds the four columns' values in lane `first + i`.
#[inline(always)]
fn transposed<S: Simd>(simd: S, [a, b, c, d]: &[Column<f32>; 4], first: usize) -> [f32x4<S>; 4] {
    let (low_ac, high_ac) = four(simd, a, first).interleave(four(simd, c, first));
    let (low_bd, high_bd) = four(simd, b, first).interleave(four(simd, d, first));
    let (low, high) = (low_ac.interleave(low_bd), high_ac.interleave(high_bd));
    [low.0, low.1, high.0, high.1]
}

#[inline(always)]
fn four<S: Simd>(simd: S, column: &Column<f32>, first: usize) -> f32x4<S> {
    f32x4::from_slice(simd, &column[first..][..4])
}
