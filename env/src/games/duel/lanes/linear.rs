//! Scores that are sums over the senses, as those of a network with no hidden layer are.

use super::vector::Span;
use super::{Column, Decisions};
use fearless_simd::prelude::*;

/// A score for each action: its bias, and then each term in order.
pub struct Linear {
    /// One for each action.
    pub biases: [f32; Linear::ACTIONS],
    /// Each with the sense that it reads, which must have a column.
    pub terms: Vec<(usize, Term)>,
}

/// What one sense adds to each action's score.
#[expect(clippy::large_enum_variant, reason = "there are six at most, read in a hot loop")]
pub enum Term {
    /// `(sense − centre) × scale`, times a weight: the centre, the scale and the weights.
    Scaled(f32, f32, [f32; Linear::ACTIONS]),
    /// An entry for each of the sense's values.
    Listed([[f32; Linear::VALUES]; Linear::ACTIONS]),
}

impl Linear {
    /// The most actions.
    pub const ACTIONS: usize = 8;
    /// The most values of a listed sense. They fill one register of AVX-512.
    pub const VALUES: usize = 16;

    /// The set of best legal actions in each lane. Registers must hold [`VALUES`](Self::VALUES) scores.
    #[inline(always)]
    pub(super) fn best<S: Simd>(
        &self,
        span: Span<S>,
        senses: [&Column; Decisions::SENSES],
        legal: &Column,
    ) -> S::i16s {
        let splat = |value: f32| S::f32s::splat(span.simd, value);
        let mut ties = [S::i32s::splat(span.simd, 0); 2];
        for (upper, ties) in ties.iter_mut().enumerate() {
            let mut scores = [splat(0.0); Self::ACTIONS];
            for (score, &bias) in scores.iter_mut().zip(&self.biases) {
                *score = splat(bias);
            }
            for (sense, term) in &self.terms {
                let values = half(span, senses[*sense], upper);
                match term {
                    Term::Scaled(centre, scale, weights) => {
                        let input = (values.to_float::<S::f32s>() - *centre) * *scale;
                        for (score, &weight) in scores.iter_mut().zip(weights) {
                            *score = input.mul_add_precise(splat(weight), *score);
                        }
                    }
                    Term::Listed(lists) => {
                        let bytes: S::u8s = (values * 0x0404_0404 + 0x0302_0100).bitcast();
                        for (score, list) in scores.iter_mut().zip(lists) {
                            *score +=
                                S::f32s::from_slice(span.simd, &list[..S::f32s::LEN]).swizzle_dyn(bytes);
                        }
                    }
                }
            }
            let (legal, mut highest) = (half(span, legal, upper), splat(f32::NEG_INFINITY));
            for (action, score) in scores.iter_mut().enumerate() {
                // Absurd weights can overflow, and there must still be a best action.
                *score = score.simd_lt(f32::MAX).select(*score, splat(f32::MAX));
                highest = (legal & (1 << action)).simd_gt(0).select(highest.max(*score), highest);
            }
            for (action, score) in scores.iter().enumerate() {
                *ties = score.simd_ge(highest).select(*ties | (1 << action), *ties);
            }
            *ties &= legal;
        }
        ties[0].narrow(ties[1])
    }
}

#[inline(always)]
fn half<S: Simd>(span: Span<S>, column: &Column, upper: usize) -> S::i32s {
    <[_; 2]>::from(span.load(column).widen())[upper]
}
