//! Games for reinforcement learning, and the environments that wrap them.
//!
//! A [`Game`] offers named senses (observation features) and a masked list of named actions to the agents that are due,
//! which are those that must act now. A [`Mind`] is a policy over those, so any mind can play any game. [`gym`] holds
//! the single-agent, multi-agent and vector environments, [`games`] the built-in games, and [`combat`] their engine.

mod any_game;
pub mod board;
mod chance;
pub mod combat;
mod event;
mod game;
pub mod games;
pub mod gym;
pub mod input;
#[doc(hidden)]
pub mod lockstep;
mod mask;
mod mind;
#[doc(hidden)]
pub mod scene;
mod seed;
mod simd;
mod spec;

pub use any_game::{AnyGame, AnyState, WithGame};
pub use chance::{Chance, Die, Roll};
pub use event::{Event, Sink};
pub use game::{Action, Agent, Game, Outcome, Status, Turn};
pub use mask::Mask;
pub use mind::{Mind, Random, View};
pub use seed::{Rng, Seed};
pub use simd::InstructionSet;
pub use spec::{Axis, Bins, Role, Seat, Sense, SenseKind, Spec};
