//! The losses, and their gradients with respect to the networks' outputs. Those gradients are called `deltas`.

use super::experience::Decision;
use super::regularisers::Regularisers;
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, i32x8, mask32x8};
use hexgym_env::{Mask, dispatch_up_to_avx2};
use hexgym_minds::matrix::{Matrix, Segment};
use serde::{Deserialize, Serialize};

/// A logit's difference from the highest is clamped to this, which keeps subnormal numbers out of the gradients.
const LOWEST_EXPONENT: f32 = -30.0;

/// Label smoothing: the fraction of the teacher's target probability that is spread over all the legal actions.
const SMOOTHING: f32 = 0.03;

/// The losses and diagnostics, summed over decisions.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Losses {
    count: f64,
    pub policy: f64,
    pub value: f64,
    pub entropy: f64,
    kl: f64,
    clipped: f64,
}

/// What a network is trained to minimise.
#[derive(Clone, Copy)]
pub(super) enum Loss {
    /// The clipped surrogate loss, less `bonus` times the entropy, plus the regularisers.
    Policy { clip: f32, bonus: f32, regularisers: Regularisers },
    /// The cross-entropy with the teacher's action.
    Imitation,
    /// Half the squared error of the value.
    Value,
}

/// A policy's distribution over the legal actions of one decision.
pub(super) struct Softmax {
    /// A legal action's logit minus this is its log probability.
    pub log_total: f32,
    entropy: f32,
}

/// Goes through `count` actions in groups of eight. `visit` gets each group's first index, legal mask and logits.
#[inline(always)]
fn each_eight<S: Simd>(
    simd: S,
    logits: &Segment,
    count: usize,
    legal: Mask,
    mut visit: impl FnMut(usize, mask32x8<S>, f32x8<S>),
) {
    for (index, eight) in logits.0.as_chunks::<8>().0.iter().enumerate().take(count.div_ceil(8)) {
        visit(
            8 * index,
            mask32x8::from_bitmask(simd, legal.bits() >> (8 * index)),
            f32x8::load_array_ref(simd, eight),
        );
    }
}

impl Softmax {
    /// Writes the probability of each of `count` actions into `probabilities`. An illegal action gets 0.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        logits: &Segment,
        count: usize,
        legal: Mask,
        probabilities: &mut Segment,
    ) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        let mut highest = f32x8::splat(simd, f32::MIN);
        each_eight(
            simd,
            logits,
            count,
            legal,
            #[inline(always)]
            |_, legal, logits| {
                highest = (legal & logits.simd_gt(highest)).select(logits, highest);
            },
        );
        let (highest, mut totals, mut weighted) = (highest.reduce_max(), zero, zero);
        each_eight(
            simd,
            logits,
            count,
            legal,
            #[inline(always)]
            |first, legal, logits| {
                let shifted = legal.select(logits - highest, zero);
                let clamped =
                    shifted.simd_lt(LOWEST_EXPONENT).select(f32x8::splat(simd, LOWEST_EXPONENT), shifted);
                let weights = legal.select(exp(clamped), zero);
                (totals, weighted) = (totals + weights, weighted + weights * shifted);
                weights.store_slice(&mut probabilities.0[first..][..8]);
            },
        );
        let total = totals.reduce_sum();
        let (share, log_total) = (1.0 / total, libm::logf(total));
        for eight in probabilities.0.as_chunks_mut::<8>().0.iter_mut().take(count.div_ceil(8)) {
            *eight = (f32x8::load_array_ref(simd, eight) * share).to_array();
        }
        Self { log_total: highest + log_total, entropy: log_total - weighted.reduce_sum() * share }
    }
}

/// The exponential of values from [`LOWEST_EXPONENT`] to 0, with the same bits on every processor.
#[inline(always)]
fn exp<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // ln 2 is split so that the product with its first part is exact.
    const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
    let rounded = values * std::f32::consts::LOG2_E + ROUNDER;
    let rest = values - (rounded - ROUNDER) * LN_2[0] - (rounded - ROUNDER) * LN_2[1];
    let square = rest * rest;
    let higher = (rest * (1.0 / 120.0) + 1.0 / 24.0) + square * (1.0 / 720.0);
    let series = (rest + 1.0) + square * ((rest * (1.0 / 6.0) + 0.5) + square * higher);
    series * ((rounded.bitcast::<i32x8<S>>() + 127) << 23u32).bitcast::<f32x8<S>>()
}

impl Losses {
    /// Accumulates the loss of each decision, and writes its gradient with respect to that row of `outputs`. Each
    /// decision comes with the magnet's logits, which may be empty if the loss has no use for them.
    pub fn add_batch<'a>(
        &mut self,
        level: Level,
        loss: Loss,
        decisions: impl Iterator<Item = (&'a Decision, &'a [f32])>,
        outputs: &Matrix,
        deltas: &mut Matrix,
    ) {
        let (count, rows) = (outputs.width(), decisions.zip(outputs.strip(0)).zip(deltas.strip_mut(0)));
        dispatch_up_to_avx2!(level, simd => for (((decision, magnet_logits), logits), deltas) in rows {
            match loss {
                Loss::Policy { clip, bonus, regularisers } => {
                    let softmax = Softmax::new(simd, logits, count, decision.legal, deltas);
                    let probabilities = regularisers.are_used().then_some(*deltas);
                    self.of_policy(simd, decision, (logits, count), softmax, [clip, bonus], deltas);
                    if let Some(probabilities) = &probabilities {
                        regularisers.add_gradient(decision.legal, probabilities, [&logits.0, magnet_logits], deltas);
                    }
                }
                Loss::Imitation => self.of_imitation(simd, decision, (logits, count), deltas),
                Loss::Value => {
                    let error = logits.0[0] - decision.target;
                    self.value += f64::from(error * error / 2.0);
                    deltas.0[0] = error;
                }
            }
        });
    }

    /// `deltas` holds the policy's probabilities on entry.
    #[inline(always)]
    fn of_policy<S: Simd>(
        &mut self,
        simd: S,
        &Decision { legal, action, advantage, log_probability, .. }: &Decision,
        (logits, count): (&Segment, usize),
        Softmax { log_total, entropy }: Softmax,
        [clip, bonus]: [f32; 2],
        deltas: &mut Segment,
    ) {
        let log_ratio = logits.0[action] - log_total - log_probability;
        let ratio = libm::expf(log_ratio);
        let (unclipped, clipped) = (ratio * advantage, ratio.clamp(1.0 - clip, 1.0 + clip) * advantage);
        // This is the objective's derivative with respect to the action's log probability. It is 0 where clipped.
        let surrogate_gradient = std::hint::select_unpredictable(clipped < unclipped, 0.0, unclipped);
        each_eight(
            simd,
            logits,
            count,
            legal,
            #[inline(always)]
            |first, _, logits| {
                let own = &mut deltas.0[first..][..8];
                (f32x8::from_slice(simd, own)
                    * ((logits + (entropy - log_total)) * bonus + surrogate_gradient))
                    .store_slice(own);
            },
        );
        deltas.0[action] -= surrogate_gradient;
        self.count += 1.0;
        self.policy -= f64::from(if clipped < unclipped { clipped } else { unclipped });
        self.entropy += f64::from(entropy);
        // This is Schulman's estimator of the KL divergence, which is never negative.
        self.kl += f64::from(ratio - 1.0 - log_ratio);
        self.clipped += f64::from((ratio - 1.0).abs() > clip);
    }

    #[inline(always)]
    fn of_imitation<S: Simd>(
        &mut self,
        simd: S,
        &Decision { legal, action, .. }: &Decision,
        (logits, count): (&Segment, usize),
        deltas: &mut Segment,
    ) {
        let Softmax { log_total, entropy } = Softmax::new(simd, logits, count, legal, deltas);
        // Each legal action keeps a little probability, so that there is something to explore with later.
        legal.iter().for_each(|other| deltas.0[other] -= SMOOTHING / legal.len() as f32);
        deltas.0[action] -= 1.0 - SMOOTHING;
        self.count += 1.0;
        self.policy += f64::from(log_total - logits.0[action]);
        self.entropy += f64::from(entropy);
    }

    pub fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.policy += other.policy;
        self.value += other.value;
        self.entropy += other.entropy;
        self.kl += other.kl;
        self.clipped += other.clipped;
    }

    pub fn are_finite(&self) -> bool {
        (self.policy + self.value + self.entropy).is_finite()
    }

    /// The mean of each sum per decision, or NaN before any decision.
    pub fn figures(&self) -> [(&'static str, f64); 5] {
        let sums = [
            ("policy_loss", self.policy),
            ("value_loss", self.value),
            ("entropy", self.entropy),
            ("kl", self.kl),
            ("clipped", self.clipped),
        ];
        sums.map(|(name, sum)| (name, f64::from((sum / self.count) as f32)))
    }
}

#[test]
fn exp_is_within_three_units_in_the_last_place() {
    for step in 0..=300_000 {
        let value = LOWEST_EXPONENT * step as f32 / 300_000.0;
        let ours = f64::from(exp(f32x8::splat(hexgym_env::simd::baseline(), value))[0]);
        assert!((ours / f64::from(value).exp() - 1.0).abs() < 3.0 * f64::from(f32::EPSILON), "{value}");
    }
}
