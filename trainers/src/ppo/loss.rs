//! The losses, and their gradients with respect to the networks' outputs. `scores` are logits, and `slopes`
//! gradients.
//!
//! These are scalar loops over the legal actions. Tensor code would need dozens of passes over every action, and
//! would use an `exp` that differs between platforms.

use super::experience::Decision;
use hexgym_env::Mask;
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

/// Writes each legal action's probability, and returns the log-sum-exp: a logit minus that is a log probability.
#[inline]
pub(super) fn softmax(scores: &[f32], legal: Mask, chances: &mut [f32; Mask::CAPACITY]) -> f32 {
    let highest = legal.iter().map(|action| scores[action]).fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for action in legal.iter() {
        chances[action] = libm::expf((scores[action] - highest).max(LOWEST_EXPONENT));
        total += chances[action];
    }
    legal.iter().for_each(|action| chances[action] /= total);
    highest + libm::logf(total)
}

impl Losses {
    /// Accumulates the clipped surrogate loss and the entropy, and writes the gradient with respect to the logits
    /// into `slopes`, which must be zeroed. `bonus` is the entropy coefficient.
    #[inline]
    pub fn of_policy(
        &mut self,
        decision: &Decision,
        scores: &[f32],
        clip: f32,
        bonus: f32,
        slopes: &mut [f32],
    ) {
        let (Decision { legal, action, advantage, .. }, mut chances) = (*decision, [0.0; Mask::CAPACITY]);
        let log_total = softmax(scores, legal, &mut chances);
        let entropy: f32 = legal.iter().map(|action| chances[action] * (log_total - scores[action])).sum();
        let log_ratio = scores[action] - log_total - decision.log_chance;
        let ratio = libm::expf(log_ratio);
        let (free, bounded) = (ratio * advantage, ratio.clamp(1.0 - clip, 1.0 + clip) * advantage);
        let pull = if bounded < free { 0.0 } else { free };
        for other in legal.iter() {
            slopes[other] = chances[other] * (pull + bonus * (scores[other] - log_total + entropy));
        }
        slopes[action] -= pull;
        self.count += 1.0;
        self.policy -= f64::from(if bounded < free { bounded } else { free });
        self.entropy += f64::from(entropy);
        // This is Schulman's estimator of the KL divergence, which is never negative.
        self.kl += f64::from(ratio - 1.0 - log_ratio);
        self.clipped += f64::from((ratio - 1.0).abs() > clip);
    }

    /// Accumulates the cross-entropy with the teacher's action, and writes the label-smoothed gradient with respect
    /// to the logits into `slopes`, which must be zeroed.
    pub fn of_imitation(&mut self, decision: &Decision, scores: &[f32], slopes: &mut [f32]) {
        let (Decision { legal, action, .. }, mut chances) = (*decision, [0.0; Mask::CAPACITY]);
        let log_total = softmax(scores, legal, &mut chances);
        for other in legal.iter() {
            // Each legal action keeps a little probability, so that there is something to explore with later.
            slopes[other] = chances[other] - SMOOTHING / legal.len() as f32;
            self.entropy += f64::from(chances[other] * (log_total - scores[other]));
        }
        slopes[action] -= 1.0 - SMOOTHING;
        self.count += 1.0;
        self.policy += f64::from(log_total - scores[action]);
    }

    /// Accumulates the value loss, which is half the squared error, and returns its gradient with respect to `value`.
    #[inline]
    pub fn of_critic(&mut self, decision: &Decision, value: f32) -> f32 {
        let error = value - decision.target;
        self.value += f64::from(error * error / 2.0);
        error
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
