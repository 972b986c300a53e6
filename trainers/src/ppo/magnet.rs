//! A running average of the policy's weights, and the loss that pulls the policy toward it.
//!
//! In self-play, plain policy gradients circle an equilibrium. Entropy damps that, but only by moving the point of rest
//! toward uniform play. A pull toward a policy that follows slowly behind damps it as well, and vanishes at rest. It is the
//! magnet of magnetic mirror descent (Sokota et al., 2023).

use hexgym_env::Mask;
use hexgym_minds::matrix::Segment;

/// Moves `average` toward `weights` by the fraction `rate`.
pub(super) fn follow(average: &mut [f32], weights: &[f32], rate: f32) {
    let rate = rate.min(1.0);
    average.iter_mut().zip(weights).for_each(|(mean, weight)| *mean += rate * (weight - *mean));
}

/// Adds to `deltas` the gradient of `weight` times KL(policy ‖ magnet), with respect to the policy's logits.
#[inline(always)]
pub(super) fn add_gradient(
    weight: f32,
    legal: Mask,
    probabilities: &Segment,
    [logits, magnet_logits]: [&[f32]; 2],
    deltas: &mut Segment,
) {
    let gap = |action: usize| logits[action] - magnet_logits[action];
    let mean: f32 = legal.iter().map(|action| probabilities.0[action] * gap(action)).sum();
    legal
        .iter()
        .for_each(|action| deltas.0[action] += weight * probabilities.0[action] * (gap(action) - mean));
}
