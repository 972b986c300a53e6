//! A random generator in each lane, with vector versions of [`Rng`], [`Roll`](crate::Roll) and
//! [`Mask::pick`](crate::Mask::pick) that give identical results.

use crate::Rng;
use crate::seed::next_word;
use crate::simd::columns::{Column, Span, Table};
use fearless_simd::prelude::*;

/// The xoshiro256++ state of each lane, as one column for each of its four words.
#[derive(Clone, Default)]
pub(super) struct Generators([Column<u64>; 4]);

/// A 64-bit random word for each lane of a span: first the lower half of the lanes, then the upper half.
#[derive(Clone, Copy)]
pub(super) struct Words<S: Simd>([Halves<S>; 2]);

/// The low and the high 32 bits of a vector of words.
#[derive(Clone, Copy)]
struct Halves<S: Simd> {
    low: S::u32s,
    high: S::u32s,
}

impl Generators {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Rng {
        Rng([self.0[0][lane], self.0[1][lane], self.0[2][lane], self.0[3][lane]])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, rng: &Rng) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane], self.0[3][lane]] = rng.0;
    }

    /// Draws the next `N` words in each live lane. The generators of the other lanes do not advance.
    #[inline(always)]
    pub fn draw<S: Simd, const N: usize>(&mut self, span: Span<S>) -> [Words<S>; N] {
        let zero = S::u32s::splat(span.simd, 0);
        let mut words = [Words([Halves { low: zero, high: zero }; 2]); N];
        self.draw_half(span, 0, &mut words);
        if span.live_bits >> S::u32s::LEN != 0 {
            self.draw_half(span, 1, &mut words);
        }
        words
    }

    #[inline(always)]
    fn draw_half<S: Simd, const N: usize>(&mut self, span: Span<S>, half: usize, words: &mut [Words<S>; N]) {
        let lower = self.draw_quarter::<S, N>(span, 2 * half);
        let upper = self.draw_quarter::<S, N>(span, 2 * half + 1);
        for index in 0..N {
            let (low, high) = lower[index].deinterleave(upper[index]);
            words[index].0[half] = Halves { low, high };
        }
    }

    #[inline(always)]
    fn draw_quarter<S: Simd, const N: usize>(&mut self, span: Span<S>, quarter: usize) -> [S::u32s; N] {
        let (simd, first) = (span.simd, span.first + quarter * S::u64s::LEN);
        let live = S::mask64s::from_bitmask(simd, span.live_bits >> (quarter * S::u64s::LEN));
        let mut before = [S::u64s::splat(simd, 0); 4];
        for (part, column) in before.iter_mut().zip(&self.0) {
            *part = S::u64s::from_slice(simd, &column[first..][..S::u64s::LEN]);
        }
        let (mut after, mut words) = (before, [S::u32s::splat(simd, 0); N]);
        for word in &mut words {
            *word = next_word(
                &mut after,
                #[inline(always)]
                |a, b| a + b,
            )
            .bitcast();
        }
        for part in 0..4 {
            live.select(after[part], before[part]).store_slice(&mut self.0[part][first..][..S::u64s::LEN]);
        }
        words
    }
}

/// The number of set bits in each nibble.
const COUNTS: Table = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

/// The positions of each nibble's set bits, lowest first, packed in two bits each.
const PLACES: Table = {
    let (mut table, mut index) = ([0; 16], 64);
    while index > 0 {
        index -= 1;
        if (index / 4) >> (index % 4) & 1 == 1 {
            table[index / 4] = table[index / 4] << 2 | (index % 4) as u8;
        }
    }
    table
};

impl<S: Simd> Halves<S> {
    #[inline(always)]
    fn dice(self) -> [S::i32s; 3] {
        const FACES: u32 = (1 << 21) - 1;
        let [first, second, third] = [self.low, self.low >> 21 | self.high << 11, self.high >> 10];
        // Scaling by 10,000 would overflow 32 bits. It is 625 × 2⁴, so this multiplies by 625 and shifts 4 bits less.
        [
            (((first & FACES) * 625) >> 17).bitcast(),
            (((second & FACES) * 100) >> 21).bitcast(),
            (((third & FACES) * 100) >> 21).bitcast(),
        ]
    }

    /// A uniform number in `0..count`, for a `count` below 16. It is `word × count / 2⁶⁴`, as in `Rng::below`.
    #[inline(always)]
    fn below(self, count: S::i32s) -> S::i32s {
        const DIGIT: u32 = (1 << 24) - 1;
        let count: S::u32s = count.bitcast();
        // The top 28 bits decide the result unless a carry from the lower bits could change it, which is the case once
        // in 17 million words.
        let rough = (self.high >> 4) * count;
        if !(rough | (15u32 << 28 | 15)).simd_eq(u32::MAX).any_true() {
            return (rough >> 28).bitcast();
        }
        let carry = ((self.low & DIGIT) * count) >> 24;
        let carry = (((self.low >> 24 | self.high << 8) & DIGIT) * count + carry) >> 24;
        (((self.high >> 16) * count + carry) >> 16).bitcast()
    }
}

impl<S: Simd> Words<S> {
    #[inline(always)]
    pub fn store(self, span: Span<S>, column: &mut Column<u64>) {
        let halves = column[span.first..][..S::u16s::LEN].chunks_exact_mut(S::u32s::LEN);
        for (words, places) in self.0.into_iter().zip(halves) {
            let (lower, upper) = words.low.interleave(words.high);
            let (first, second) = places.split_at_mut(S::u64s::LEN);
            lower.bitcast::<S::u64s>().store_slice(first);
            upper.bitcast::<S::u64s>().store_slice(second);
        }
    }

    /// The three dice of each word, scaled as an attack reads them: the first to `0..10_000`, the others to `0..100`.
    #[inline(always)]
    pub fn dice(self) -> [S::i16s; 3] {
        let ([a, b, c], [upper_a, upper_b, upper_c]) = (self.0[0].dice(), self.0[1].dice());
        [narrow::<S>(a, upper_a), narrow::<S>(b, upper_b), narrow::<S>(c, upper_c)]
    }

    #[inline(always)]
    pub fn coin(self) -> S::mask16s {
        self.0[0].high.bitcast::<S::i16s>().unzip_high(self.0[1].high.bitcast::<S::i16s>()).simd_lt(0)
    }

    /// A uniform choice from each lane's set of actions, which must fit in the lowest `NIBBLES` nibbles.
    #[inline(always)]
    pub fn pick<const NIBBLES: usize>(self, span: Span<S>, sets: S::i16s) -> S::i16s {
        // `parts` holds each nibble of the set, with the number of set bits in the nibbles below it.
        let (mut parts, mut count) = ([(sets, sets); NIBBLES], span.splat(0));
        for (shift, part) in (0u32..).step_by(4).zip(&mut parts) {
            *part = (sets >> shift & 15, count);
            count += span.look_up(&COUNTS, part.0);
        }
        let (lower, upper) = count.widen();
        let rank = narrow::<S>(self.0[0].below(lower), self.0[1].below(upper));
        let ((mut nibble, mut passed), mut first) = (parts[0], span.splat(0));
        for (index, &(next, below)) in parts.iter().enumerate().skip(1) {
            let reached = rank.simd_ge(below);
            nibble = reached.select(next, nibble);
            passed = reached.select(below, passed);
            first = reached.select(span.splat(4 * index as i16), first);
        }
        // Only AVX-512 can shift each 16-bit lane by its own amount, so this selects among fixed shifts instead.
        let (places, rank) = (span.look_up(&PLACES, nibble), rank - passed);
        let places = rank.simd_gt(1).select(places >> 4, places);
        first + ((rank & 1).simd_eq(0).select(places, places >> 2) & 3)
    }
}

#[inline(always)]
fn narrow<S: Simd>(lower: S::i32s, upper: S::i32s) -> S::i16s {
    lower.bitcast::<S::i16s>().unzip_low(upper.bitcast::<S::i16s>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::columns::{LANES, for_each_span};
    use crate::{InstructionSet, Mask, Seed};

    /// Random words almost never fall on the boundary between two choices, so this test builds words that do.
    #[test]
    fn a_pick_is_the_plain_one_even_where_the_last_bit_decides() {
        let mut rng = Seed::new(0).rng();
        for level in InstructionSet::available().into_iter().filter_map(InstructionSet::lane_level) {
            for _ in 0..200 {
                let (mut generators, mut sets, mut picked) = <(Generators, Column, Column)>::default();
                let mut expected = [0; LANES];
                for lane in 0..LANES {
                    let set = Mask::from_bits(rng.word() >> 50).with(rng.below(14), true);
                    let edge = ((rng.below(set.len()) as u128) << 64).div_ceil(set.len() as u128) as u64;
                    let word = edge.wrapping_sub(rng.below(2) as u64);
                    let mut rigged = Rng([0, 1, 2, word.rotate_right(23)]);
                    assert_eq!(rigged.clone().word(), word);
                    generators.set(lane, &rigged);
                    (sets[lane], expected[lane]) = (set.bits() as i16, set.pick(&mut rigged) as i16);
                }
                for_each_span!(level, u64::MAX, |span| {
                    let [word] = generators.draw(span);
                    span.store(&mut picked, word.pick::<4>(span, span.load(&sets)));
                });
                assert_eq!(picked.0, expected, "{level:?}");
            }
        }
    }
}
