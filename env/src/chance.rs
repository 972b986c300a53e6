//! Sources of a game's randomness: a generator, a fixed script, or an enumeration of every outcome.

use crate::Rng;

/// One 64-bit random word, which splits into three dice and a coin.
///
/// A rule takes all its rolls up front, and each random event reads its own die. The number of words that a step
/// consumes therefore does not depend on how those events turn out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roll(u64);

/// A uniform random fraction with 21 bits. A probability sampled with it is off by less than one in two million.
#[derive(Clone, Copy, Debug)]
pub struct Die(u64);

const DIE_BITS: u32 = 21;

impl Roll {
    /// Three independent dice.
    #[inline]
    #[must_use]
    pub fn dice(self) -> [Die; 3] {
        let die = |slot: u32| Die((self.0 >> (slot * DIE_BITS)) & ((1 << DIE_BITS) - 1));
        [die(0), die(1), die(2)]
    }

    /// The one bit that the dice leave over. It is valid only for a single choice between two equally likely outcomes.
    #[inline]
    #[must_use]
    pub fn coin(self) -> Die {
        Die((self.0 >> 63) << (DIE_BITS - 1))
    }
}

/// A source of randomness. A game uses no other, which lets a solver enumerate a step's outcomes.
pub trait Chance {
    /// Draws a new roll. A source that does not use dice, such as a solver's, returns `Roll::default()`.
    fn roll(&mut self) -> Roll;

    /// Returns true with probability `times / out_of`.
    fn happens(&mut self, die: Die, times: u32, out_of: u32) -> bool;

    /// A uniform choice in `0..count`.
    fn pick(&mut self, die: Die, count: u32) -> u32;

    /// The generator, if that is what this source is.
    #[doc(hidden)]
    #[inline]
    fn as_rng(&mut self) -> Option<&mut Rng> {
        None
    }
}

/// Wraps any `Chance`, so that a battle's rules are compiled only once. An `Rng` still needs no virtual call.
pub(crate) enum AnyChance<'a> {
    Generator(&'a mut Rng),
    Other(&'a mut dyn Chance),
}

impl<'a> AnyChance<'a> {
    #[inline(always)]
    pub fn new(chance: &'a mut impl Chance) -> Self {
        match chance.as_rng().is_some() {
            true => Self::Generator(chance.as_rng().expect("it has just given one")),
            false => Self::Other(chance),
        }
    }
}

impl Chance for AnyChance<'_> {
    #[inline(always)]
    fn roll(&mut self) -> Roll {
        match self {
            Self::Generator(rng) => rng.roll(),
            Self::Other(other) => other.roll(),
        }
    }

    #[inline(always)]
    fn happens(&mut self, die: Die, times: u32, out_of: u32) -> bool {
        match self {
            Self::Generator(rng) => rng.happens(die, times, out_of),
            Self::Other(other) => other.happens(die, times, out_of),
        }
    }

    #[inline(always)]
    fn pick(&mut self, die: Die, count: u32) -> u32 {
        match self {
            Self::Generator(rng) => rng.pick(die, count),
            Self::Other(other) => other.pick(die, count),
        }
    }
}

impl Chance for Rng {
    #[inline]
    fn roll(&mut self) -> Roll {
        Roll(self.word())
    }

    #[inline]
    fn happens(&mut self, die: Die, times: u32, out_of: u32) -> bool {
        self.pick(die, out_of) < times
    }

    #[inline]
    fn pick(&mut self, die: Die, count: u32) -> u32 {
        ((die.0 * u64::from(count)) >> DIE_BITS) as u32
    }

    #[inline]
    fn as_rng(&mut self) -> Option<&mut Rng> {
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn a_chance_takes_its_share_of_the_faces() {
        let mut rng = Seed::new(0).rng();
        let faces = 1u64 << DIE_BITS;
        for (times, out_of) in [(0, 100), (1, 10_000), (8075, 10_000), (100, 100)] {
            let hits = (0..faces).filter(|&face| rng.happens(Die(face), times, out_of)).count() as u64;
            assert_eq!(hits, (faces * u64::from(times)).div_ceil(out_of.into()));
        }
    }

    #[test]
    fn dice_and_coin_share_no_bit() {
        for bit in 0..64 {
            let roll = Roll(1 << bit);
            let moved = roll.dice().into_iter().chain([roll.coin()]).filter(|die| die.0 != 0).count();
            assert_eq!(moved, 1);
        }
    }
}
