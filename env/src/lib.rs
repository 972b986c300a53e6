//! Games for reinforcement learning, and the environments that wrap them.
//!
//! A [`Game`] offers named senses (observation features) and a masked list of named actions to the agents that are due,
//! which are those that must act now. A [`Mind`] is a policy over those, so any mind can play any game. [`gym`] holds
//! the single-agent, multi-agent and vector environments, [`games`] the built-in games, and [`combat`] their engine.

// Each group of modules uses only itself and the groups above it.
mod chance;
mod event;
mod indices;
pub mod input;
mod mask;
mod pool;
mod seed;

pub mod board;
pub mod combat;
#[doc(hidden)]
pub mod simd;

mod any_game;
mod briefing;
mod episode;
mod forms;
mod game;
mod mind;
mod questions;
mod spec;
mod view;

pub mod games;

pub mod gym;

/// The data needed to draw a duel or a battle. Other games have only their [text](Game::draw).
#[doc(hidden)]
pub mod scene {
    pub use crate::games::battle::Stage;
    pub use crate::games::scene::*;
}

pub use any_game::{AnyGame, AnyState, WithGame};
pub use chance::{Chance, Die, Roll};
pub use event::{Event, Sink};
pub use game::{Game, Outcome, Status, Turn};
#[doc(hidden)]
pub use gym::lockstep;
pub use indices::{Action, Agent};
pub use mask::Mask;
pub use mind::{Mind, Random};
pub use pool::Pool;
#[doc(hidden)]
pub use questions::{Questionnaire, Questions};
pub use seed::{Rng, Seed};
pub use simd::InstructionSet;
pub use spec::{Axis, Bins, Role, Seat, Sense, SenseKind, Spec};
#[doc(hidden)]
pub use view::Decisions;
pub use view::View;
