//! The training algorithms. A trainer runs one round at a time, and leaves stopping, logging and saving to its
//! caller.
//!
//! [`Trainers`] reads a `[trainer]` table into a [`Recipe`] for a [`Task`], and the recipe starts
//! one [`Trainer`] for each seed. [`evaluate`] scores minds on all of rayon's threads, and
//! a [`Solver`] does so exactly.

mod archive;
mod arena;
#[doc(hidden)]
pub mod cpu_time;
mod evaluate;
mod evolution;
mod kind;
mod league;
mod pace;
#[doc(hidden)]
pub mod parallel;
mod petri;
mod ppo;
mod registry;
mod scripting;
mod solver;
mod support;
mod tabular;
mod task;
mod trainer;

/// The crate whose tables hold a [`Recipe`]'s settings.
pub use toml;

pub use archive::{Archive, Elite, Style};
pub use evaluate::evaluate;
pub use hexgym_env::Pool;
pub use kind::{Kind, Setting};
#[doc(hidden)]
pub use league::SCRIPTS;
#[doc(hidden)]
pub use pace::Pace;
pub use registry::Trainers;
pub use solver::{Solution, SolveError, Solver, Solving, add_optimal, add_optimal_while};
#[doc(hidden)]
pub use support::{matrix_game::MatrixGame, random::Draws, settings::Key};
pub use task::{Player, Task};
pub use trainer::{Progress, Recipe, TrainError, Trainer};
