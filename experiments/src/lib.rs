//! hexgym: a fast, exactly repeatable reinforcement-learning gym and trainer for hex combat.
//!
//! This crate runs experiments and is the `hexgym` command. To add a game, a mind or a trainer, put
//! it in a [`Registry`] and call [`command_line`] from your own `main`.

pub use hexgym_env as env;
pub use hexgym_minds as minds;
pub use hexgym_trainers as trainers;

mod base;
pub mod bench;
mod cli;
mod comparing;
mod figures;
mod reporting;
mod running;
mod stats;
mod watching;

#[doc(hidden)]
pub use base::misfit;
pub use base::{error::Error, registry::Registry};
pub use cli::command_line;
#[doc(hidden)]
pub use cli::{CommandOutput, Host, command_line_through};
