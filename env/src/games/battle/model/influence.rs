//! The settings of influence maps, and what one faction knows for its map.

use crate::Agent;
use crate::board::{Cell, Hex};
use fearless_simd::i16x16;
use fearless_simd::prelude::*;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Influence {
    pub falloff: Falloff,
    /// A contribution below this threshold counts as zero.
    pub threshold: f32,
    /// The distance past which even the strongest body's contribution is below the threshold.
    pub range: i32,
    /// The number of ticks for which a faction remembers a sighting.
    pub memory: u32,
    /// The bound of the influence senses: the largest total hp that any team's enemies start with.
    pub most: i32,
}

impl Influence {
    /// The default threshold.
    pub const THRESHOLD: f32 = 2.0;
}

/// How a combatant's influence falls with the distance d: its strength is divided by 1 + d, (1 + d)² or √(1 + d).
#[derive(Clone, Copy, Debug)]
pub(crate) enum Falloff {
    Linear,
    Square,
    Root,
}

impl Falloff {
    /// The share of its strength that a combatant contributes at each of `distances`.
    #[inline(always)]
    pub fn shares<S: Simd, V: SimdFloat<S, Element = f32>>(self, simd: S, distances: V) -> V {
        let far = distances + 1.0;
        V::splat(simd, 1.0)
            / match self {
                Self::Linear => far,
                Self::Square => far * far,
                Self::Root => far.sqrt(),
            }
    }

    /// Like `shares`, for a single distance.
    pub fn share(self, distance: usize) -> f32 {
        let simd = crate::simd::baseline();
        self.shares(simd, fearless_simd::f32x4::splat(simd, distance as f32))[0]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct InfluenceMap {
    /// One for each combatant.
    sources: Vec<Source>,
    /// The axial coordinates `q` and `r` of the sources, in blocks of 16. An unknown source is placed far off the map,
    /// so that it is never in range.
    coordinates: Vec<[[i16; 16]; 2]>,
    /// The reading in each known source's cell, as `Rules::redraw_maps` last computed it.
    pub readings: Vec<Reading>,
    /// Whether `readings` is up to date. Any change to a source clears this.
    pub is_drawn: bool,
    /// A buffer for sorting the known sources by place.
    pub order: Vec<u32>,
    /// The front and the enemy's weak spot, or `None` while no enemy is known.
    pub places: Option<[Cell; 2]>,
}

/// What a faction knows of one combatant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Source {
    pub cell: Cell,
    pub hex: Hex,
    /// Its hp when last seen, or 0 if it is not known.
    pub strength: f32,
    pub expires: u32,
}

/// The values of an influence map at one cell.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    /// The strongest team's influence minus the second strongest's, negated if the strongest is an enemy.
    pub control: f32,
    /// The total influence of all enemies.
    pub danger: f32,
}

impl InfluenceMap {
    pub fn new(combatants: usize) -> Self {
        Self {
            sources: vec![Source::default(); combatants],
            coordinates: vec![[[i16::MIN; 16]; 2]; combatants.div_ceil(16)],
            readings: vec![Reading::default(); combatants],
            is_drawn: false,
            order: vec![0; combatants],
            places: None,
        }
    }

    pub fn clear(&mut self) {
        (0..self.sources.len()).for_each(|agent| self.set(agent, Source::default()));
        self.places = None;
    }

    #[inline(always)]
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    #[inline(always)]
    pub fn set(&mut self, agent: Agent, source: Source) {
        let [qs, rs] = &mut self.coordinates[agent / 16];
        qs[agent % 16] = if source.strength > 0.0 { source.hex.q as i16 } else { i16::MIN };
        rs[agent % 16] = source.hex.r as i16;
        (self.sources[agent], self.is_drawn) = (source, false);
    }

    /// The indices of the blocks of 16 sources, which `near` takes.
    #[inline(always)]
    pub fn blocks(&self) -> Range<usize> {
        0..self.coordinates.len()
    }

    /// The known sources of one block that lie in the box from `least` to `most`, widened by `range` on every side.
    #[inline(always)]
    pub fn near<S: Simd>(
        &self,
        simd: S,
        block: usize,
        [least, most]: [Hex; 2],
        range: i32,
    ) -> impl Iterator<Item = Agent> + use<S> {
        let [qs, rs] = &self.coordinates[block];
        let (qs, rs) = (i16x16::load_array_ref(simd, qs), i16x16::load_array_ref(simd, rs));
        let within = qs.simd_ge((least.q - range) as i16)
            & qs.simd_le((most.q + range) as i16)
            & rs.simd_ge((least.r - range) as i16)
            & rs.simd_le((most.r + range) as i16);
        crate::simd::each_lane(within.to_bitmask()).map(move |place| 16 * block + place)
    }
}
