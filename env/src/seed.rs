//! Hierarchical seeds, and the random generator that a seed starts.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::{BitOr, BitXor, Shl, Shr};

/// A node in a tree of independent random streams, reached by a path such as (experiment, run, purpose, episode).
///
/// Work that derives its seed from its path gives the same result on any thread, in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seed(u64);

/// A seed is serialised as a string, because JavaScript would round a 64-bit number.
impl Serialize for Seed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Seed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

impl Seed {
    /// The root of a tree.
    #[must_use]
    pub fn new(number: u64) -> Self {
        Self(0).child(number)
    }

    /// The child seed with this index.
    #[inline]
    #[must_use]
    pub fn child(self, index: u64) -> Self {
        // MurmurHash3's finaliser. The generator expands a seed with SplitMix64, whose constants
        // differ, so a child never equals a word of its parent's generator.
        let mut bits = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0xD1B5_4A32_D192_ED03));
        bits = (bits ^ (bits >> 33)).wrapping_mul(0xFF51_AFD7_ED55_8CCD);
        bits = (bits ^ (bits >> 33)).wrapping_mul(0xC4CE_B9FE_1A85_EC53);
        Self(bits ^ (bits >> 33))
    }

    /// The child seed for a purpose, such as `"evaluation"`.
    #[must_use]
    pub fn named(self, purpose: &str) -> Self {
        purpose.bytes().fold(self.child(u64::MAX - 1), |seed, byte| seed.child(byte.into()))
    }

    /// The generator that this seed starts.
    #[inline]
    #[must_use]
    pub fn rng(self) -> Rng {
        let mut words = SplitMix64::seed_from_u64(self.0);
        Rng([words.next_u64(), words.next_u64(), words.next_u64(), words.next_u64()])
    }
}

/// A xoshiro256++ generator. Every draw takes exactly one word of it.
#[derive(Clone, Debug)]
pub struct Rng(pub(crate) [u64; 4]);

/// One step of xoshiro256++ (Blackman and Vigna, 2021), on a word or on a vector of words.
#[inline(always)]
pub(crate) fn next_word<W>([a, b, c, d]: &mut [W; 4], add: impl Fn(W, W) -> W) -> W
where
    W: Copy + BitXor<Output = W> + BitOr<Output = W> + Shl<u32, Output = W> + Shr<u32, Output = W>,
{
    let (sum, second) = (add(*a, *d), *b);
    let word = add(sum << 23 | sum >> 41, *a);
    (*c, *d) = (*c ^ *a, *d ^ *b);
    (*a, *b) = (*a ^ *d, *b ^ *c);
    (*c, *d) = (*c ^ second << 17, *d << 45 | *d >> 19);
    word
}

impl Rng {
    /// 64 random bits.
    #[inline]
    pub fn word(&mut self) -> u64 {
        next_word(&mut self.0, u64::wrapping_add)
    }

    /// A uniform whole number in `0..count`.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.word()) * count as u128) >> 64) as usize
    }

    /// A uniform number in `0.0..1.0`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        Self::unit_of(self.word())
    }

    /// Converts a random word to a number in `0.0..1.0`, as [`unit`](Self::unit) does.
    #[doc(hidden)]
    #[inline]
    #[must_use]
    pub fn unit_of(word: u64) -> f64 {
        (word >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn it_draws_what_rand_xoshiro_draws() {
        for seed in (0..100).map(Seed::new) {
            let (mut ours, mut theirs) =
                (seed.rng(), rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed.0));
            assert!((0..100).all(|_| ours.word() == theirs.next_u64()));
        }
    }

    #[test]
    fn different_paths_give_different_streams() {
        let mut firsts = BTreeSet::new();
        for root in 0..20 {
            for purpose in ["training", "evaluation"] {
                for episode in 0..500 {
                    assert!(firsts.insert(Seed::new(root).named(purpose).child(episode).rng().word()));
                }
            }
        }
    }

    #[test]
    fn first_draws_of_neighbouring_seeds_are_uniform() {
        let mut counts = [0.0f64; 10];
        for episode in 0..100_000 {
            counts[Seed::new(1).child(episode).rng().below(10)] += 1.0;
        }
        let chi_squared: f64 = counts.iter().map(|count| (count - 1e4).powi(2) / 1e4).sum();
        assert!(chi_squared < 27.9, "{chi_squared} is past the 0.1% point for 9 degrees of freedom");
    }
}
