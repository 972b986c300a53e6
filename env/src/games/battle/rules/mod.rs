//! How a battle starts, what actions do, how time passes, and who wins.

mod actions;
pub(super) mod effects;
mod movement;
mod objective;
mod potential;
mod start;
mod tick;
