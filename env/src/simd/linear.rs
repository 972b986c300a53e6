//! Vectorised action scores that are sums of one term per sense, as in a network with no hidden layer.

use super::columns::{Column, SenseColumns, Span, for_each_span, width};
use fearless_simd::prelude::*;

/// A linear policy's scores. An action's score is its bias plus each term, added in order.
pub struct Linear {
    /// The bias of each action.
    pub biases: [f32; Linear::ACTIONS],
    /// The terms, each with the index of the sense that it reads. That sense must have a column.
    pub terms: Vec<(usize, Term)>,
}

/// What one sense adds to each action's score.
#[expect(clippy::large_enum_variant, reason = "there are six at most, read in a hot loop")]
pub enum Term {
    /// Adds `(sense − centre) × scale × weight`. The fields are the centre, the scale and each action's weight.
    Scaled(f32, f32, [f32; Linear::ACTIONS]),
    /// Adds an entry from a table, which is indexed by the action and then by the sense's value.
    Listed([[f32; Linear::VALUES]; Linear::ACTIONS]),
}

impl Linear {
    /// The most actions that can be scored.
    pub const ACTIONS: usize = 8;
    /// The most values that the sense of a `Term::Listed` can have. This many `f32`s fill one AVX-512 register.
    pub const VALUES: usize = 16;

    /// Whether scoring all lanes at once is quicker than scoring one lane at a time.
    #[must_use]
    pub fn suits(columns: SenseColumns) -> bool {
        columns.lanes.count_ones() >= 8
            && fearless_simd::dispatch!(columns.level, simd => width(simd) == 2 * Self::VALUES)
    }

    /// The set of best legal actions in each lane. Call it only if [`suits`](Self::suits) is true for `columns`.
    #[must_use]
    pub fn best_actions(&self, columns: SenseColumns) -> Column {
        let mut ties = Column::default();
        for_each_span!(columns.level, columns.lanes, |span| if width(span.simd) == 2 * Self::VALUES {
            span.store(&mut ties, self.best(span, columns.senses, columns.legal));
        });
        ties
    }

    /// The best legal actions in one span. It requires a register that holds [`VALUES`](Self::VALUES) scores.
    #[inline(always)]
    fn best<S: Simd>(
        &self,
        span: Span<S>,
        senses: [&Column; SenseColumns::SENSES],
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
                // Huge weights can give scores of infinity or NaN. Clamping them ensures that some action is best.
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
