//! Small calculations that the duel and battle tactics share.

use hexgym_env::combat::Body;

/// Converts a percentage to a probability, capped at 1.
pub(super) fn share(percent: u32) -> f32 {
    percent.min(100) as f32 / 100.0
}

/// The price of one fp in ticks: how long the body's best rest that costs no fp takes to restore one.
pub(super) fn ticks_for_each_fp(body: &Body) -> f32 {
    let rests = body.skills.iter().filter(|skill| skill.is_free_rest());
    rests.map(|rest| rest.ticks as f32 / rest.restores.min(body.fp) as f32).fold(f32::MAX, f32::min)
}

/// The probability that an event due in `ticks` happens before one due in `other`. A tie counts as one half.
pub(super) fn comes_first(ticks: f32, other: f32) -> f32 {
    (0.5 + other - ticks).clamp(0.0, 1.0)
}
