//! A table's default state for a duel, worked out from the two bodies.

use crate::combat::Body;
use crate::{Axis, Role};

pub(super) const DISCOUNT: f64 = 1.0;

pub(super) fn default_state(role: &Role, _bodies: [&Body; 2]) -> Vec<Axis> {
    [6, 12, 6, 12, 0, 8].into_iter().zip(&role.senses).map(|(bins, sense)| sense.even(bins)).collect()
}
