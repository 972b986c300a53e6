//! The two terms of the policy's loss that let self-play settle.
//!
//! In self-play, plain policy gradients circle an equilibrium. Entropy damps that, but only by moving the point of rest
//! toward uniform play. A pull toward a policy that follows slowly behind damps it as well, and vanishes at rest. It is the
//! *magnet* of magnetic mirror descent (Sokota et al., 2023).
//!
//! The gradients of the reward and of the entropy both shrink with an action's probability, so an action that was bad
//! against an early opponent never returns. The gradient of a log *barrier* does not shrink (Agarwal et al., 2021).

use hexgym_env::Mask;
use hexgym_minds::matrix::Segment;

/// The weight of each term.
#[derive(Clone, Copy)]
pub(super) struct Regularisers {
    /// Of KL(policy ‖ magnet).
    pub magnet: f32,
    /// Of KL(uniform ‖ policy).
    pub barrier: f32,
}

impl Regularisers {
    pub fn are_used(self) -> bool {
        self.magnet > 0.0 || self.barrier > 0.0
    }

    /// Adds the terms' gradient with respect to the policy's logits to `deltas`.
    #[inline(always)]
    pub fn add_gradient(
        self,
        legal: Mask,
        Segment(probabilities): &Segment,
        [logits, magnet_logits]: [&[f32]; 2],
        Segment(deltas): &mut Segment,
    ) {
        let gap = |action: usize| magnet_logits.get(action).map_or(0.0, |magnet| logits[action] - magnet);
        let mean_gap: f32 = legal.iter().map(|action| probabilities[action] * gap(action)).sum();
        let uniform = 1.0 / legal.len() as f32;
        for action in legal.iter() {
            let own = probabilities[action];
            deltas[action] += self.magnet * own * (gap(action) - mean_gap) + self.barrier * (own - uniform);
        }
    }
}
