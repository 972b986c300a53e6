//! What combatants perceive, and the senses and observations that are made from it.

pub(super) mod asked;
mod global;
pub(super) mod mechanics;
mod perceive;
pub(super) mod senses;
