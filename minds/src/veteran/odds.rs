//! Small sums that the tactics for duels and for battles share.

use hexgym_env::combat::{Body, SkillKind};

pub(super) fn share(percent: u32) -> f32 {
    percent.min(100) as f32 / 100.0
}

/// The price of fatigue, by the body's best free rest.
pub(super) fn ticks_for_each_fp(body: &Body) -> f32 {
    let rests = body.skills.iter().filter(|skill| skill.kind == SkillKind::Rest && skill.cost == 0);
    rests.map(|rest| rest.ticks as f32 / rest.restores.min(body.fp) as f32).fold(f32::MAX, f32::min)
}

/// The chance that something due in `ticks` comes before something due in `other`.
pub(super) fn comes_first(ticks: f32, other: f32) -> f32 {
    (0.5 + other - ticks).clamp(0.0, 1.0)
}
