//! Trainers' defaults for a battle.

use crate::combat::Body;
use crate::{Axis, Role};

/// A result keeps about a third of its worth over the whole clock.
pub(super) fn discount(clock: u32) -> f64 {
    ((1.0 - 1.0 / f64::from(clock.max(10))) * 1e6).round() / 1e6
}

/// Few states, since a battle has many actions and each episode teaches little about any one.
pub(super) fn state(role: &Role, bodies: &[Body]) -> Vec<Axis> {
    let most = |name: &str| role.sense(name).map_or(0.0, |sense| role.senses[sense].bounds().1);
    let dearest =
        bodies.iter().flat_map(|body| &body.skills).map(|skill| skill.cost).max().unwrap_or(0).max(2);
    let beyond_reach = most("reach").max(2.0) + 1.0;
    vec![
        Axis::edges("fp", [1.0, dearest as f32]),
        Axis::edges("hp_percent", [35.0]),
        Axis::edges("threat", [1.0]),
        Axis::edges("foes_in_reach", [1.0]),
        Axis::edges("foe.distance", [1.0, 2.0, beyond_reach]),
    ]
}
