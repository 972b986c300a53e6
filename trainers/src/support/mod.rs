//! The parts that several trainers share.

pub mod checkpoint;
pub mod hall;
pub mod inline;
pub mod keep;
pub mod matrix_game;
pub mod mind_groups;
pub mod prefetch;
pub mod random;
pub mod schedule;
mod selection;
pub mod settings;
pub mod start;
