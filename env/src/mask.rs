//! Sets of actions.

use crate::{Action, Rng};

/// A set of actions, such as the legal ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask(u64);

/// For each byte, the positions of its set bits in ascending order. The last entry is their count.
static SET_BITS: [[u8; 9]; 256] = {
    let mut table = [[0; 9]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        if byte >> bit & 1 == 1 {
            table[byte][table[byte][8] as usize] = bit as u8;
            table[byte][8] += 1;
        }
        index += 1;
    }
    table
};

/// For each byte, its bits as flags.
static FLAGS: [[bool; 8]; 256] = {
    let mut table = [[false; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = (index / 8) >> (index % 8) & 1 == 1;
        index += 1;
    }
    table
};

impl Mask {
    /// The most actions that a role can have.
    pub const CAPACITY: usize = 64;

    /// No actions.
    pub const EMPTY: Self = Self(0);

    /// The actions `0..count`.
    #[inline]
    #[must_use]
    pub fn first(count: usize) -> Self {
        Self(if count >= Self::CAPACITY { u64::MAX } else { (1 << count) - 1 })
    }

    /// The actions whose bits are set.
    #[inline]
    #[must_use]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Bit `n` is set if the set holds action `n`.
    #[inline]
    #[must_use]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// This set, with `action` added if `condition` holds.
    #[inline]
    #[must_use]
    pub fn with(self, action: Action, condition: bool) -> Self {
        Self(self.0 | u64::from(condition) << action)
    }

    /// This set, less the actions of `other`.
    #[inline]
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the set holds `action`.
    #[inline]
    #[must_use]
    pub fn contains(self, action: Action) -> bool {
        action < Self::CAPACITY && self.0 >> action & 1 == 1
    }

    /// How many actions the set holds.
    #[inline]
    #[must_use]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set holds nothing.
    #[inline]
    #[must_use]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The actions in rising order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Action> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as Action);
            rest &= rest.wrapping_sub(1);
            lowest
        })
    }

    /// Writes the probability that [`pick`](Self::pick) gives each action. Returns false if the set is empty.
    pub fn share_evenly(self, chances: &mut [f64]) -> bool {
        chances.fill(0.0);
        self.iter().for_each(|action| chances[action] = 1.0 / self.len() as f64);
        !self.is_empty()
    }

    /// Writes the probability that [`draw`](Self::draw) gives each action. Returns false if the set is empty.
    pub fn share_by(self, weights: &[f32], chances: &mut [f64]) -> bool {
        let total: f64 = self.iter().map(|action| f64::from(weights[action])).sum();
        let any = self.share_evenly(chances);
        if total > 0.0 {
            self.iter().for_each(|action| chances[action] = f64::from(weights[action]) / total);
        }
        any
    }

    /// Samples an action in proportion to its weight, or uniformly if every weight is 0. The set must not be empty.
    /// Consumes one word of `rng`.
    #[inline]
    pub fn draw(self, weights: &[f32], rng: &mut Rng) -> Action {
        let total: f64 = self.iter().map(|action| f64::from(weights[action])).sum();
        if total <= 0.0 {
            return self.pick(rng);
        }
        let (mark, mut passed, mut chosen) = (rng.unit() * total, 0.0, 0);
        for action in self.iter() {
            chosen = std::hint::select_unpredictable(passed <= mark, action, chosen);
            passed += f64::from(weights[action]);
        }
        chosen
    }

    /// Sets `flags[action]` to whether the set holds `action`, for each index of `flags`.
    #[doc(hidden)]
    #[inline]
    pub fn write_flags(self, flags: &mut [bool]) {
        let Some(last) = flags.len().checked_sub(8) else {
            return flags.iter_mut().enumerate().for_each(|(action, flag)| *flag = self.contains(action));
        };
        // Write the last eight flags as one block. It may overlap the whole blocks below, which saves a loop over the
        // remainder.
        flags[last..].copy_from_slice(&FLAGS[(self.0 >> last) as usize & 0xFF]);
        self.write_blocks(flags.as_chunks_mut().0);
    }

    /// Like [`write_flags`](Self::write_flags), for whole blocks of eight flags.
    #[inline(always)]
    pub(crate) fn write_blocks(self, blocks: &mut [[bool; 8]]) {
        let mut bits = self.0;
        for block in blocks {
            *block = FLAGS[bits as usize & 0xFF];
            bits >>= 8;
        }
    }

    /// Samples an action uniformly. The set must not be empty. Consumes one word of `rng`.
    #[inline(always)]
    pub fn pick(self, rng: &mut Rng) -> Action {
        // This uses lookup tables, because a loop of random length costs a mispredicted branch on every decision.
        if let Some(places) = SET_BITS.get(self.0 as usize) {
            return places[rng.below(places[8].into())].into();
        }
        self.pick_among_many(rng)
    }

    fn pick_among_many(self, rng: &mut Rng) -> Action {
        const EACH_BYTE: u64 = u64::MAX / 0xFF;
        // Byte `i` of `totals` is the number of set bits in bytes 0 to `i` of the mask (Vigna, 2008).
        let pairs = self.0 - (self.0 >> 1 & (EACH_BYTE * 0x55));
        let fours = (pairs & (EACH_BYTE * 0x33)) + (pairs >> 2 & (EACH_BYTE * 0x33));
        let totals = ((fours + (fours >> 4)) & (EACH_BYTE * 0x0F)).wrapping_mul(EACH_BYTE);
        let rank = rng.below((totals >> 56) as usize) as u64;
        let passed = (((rank | 0x80) * EACH_BYTE - totals) >> 7) & EACH_BYTE;
        let shift = 8 * (passed.wrapping_mul(EACH_BYTE) >> 56);
        let skip = rank - (totals << 8 >> shift & 0xFF);
        shift as usize + usize::from(SET_BITS[(self.0 >> shift) as usize & 0xFF][skip as usize % 8])
    }
}

impl FromIterator<Action> for Mask {
    fn from_iter<I: IntoIterator<Item = Action>>(actions: I) -> Self {
        actions.into_iter().fold(Self::EMPTY, |mask, action| mask.with(action, true))
    }
}

impl std::ops::BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn pick_takes_the_member_at_a_uniform_rank() {
        let mut rng = Seed::new(3).rng();
        for case in 0..20_000 {
            let mask = Mask((rng.word() >> (case % 64)).max(1));
            let rank = rng.clone().below(mask.len());
            assert_eq!(Some(mask.pick(&mut rng)), mask.iter().nth(rank));
        }
    }
}
