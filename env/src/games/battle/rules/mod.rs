//! How a battle starts, what actions do, how time passes, and who wins.

mod actions;
mod aim;
mod arrange;
mod effects;
mod movement;
mod objective;
mod potential;
mod start;
mod strike;
mod tick;
