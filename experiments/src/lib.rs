//! hexgym: a fast, exactly repeatable reinforcement-learning gym and trainer for hex combat.
//!
//! This crate runs experiments and is the `hexgym` command. To add a game, a mind or a trainer, put
//! it in a [`Registry`] and call [`command_line`] from your own `main`.

pub use hexgym_env as env;
pub use hexgym_minds as minds;
pub use hexgym_trainers as trainers;

mod balance;
pub mod bench;
mod chart;
mod cli;
mod compare;
mod curves;
mod error;
mod experiment;
mod export;
#[doc(hidden)]
pub mod misfit;
mod page;
mod play;
mod replay;
mod report;
mod results;
mod run;
mod stats;
mod stop;
mod store;
mod study;
mod sweep;
mod tournament;
mod viewer;

pub use cli::command_line;
#[doc(hidden)]
pub use cli::{Heard, Host};
pub use error::Error;

/// Everything that commands and experiment files can name. The default holds the built-ins.
#[derive(Clone)]
#[non_exhaustive]
pub struct Registry {
    /// Games by name.
    pub games: env::games::Games,
    /// Minds by name, and kinds of mind file.
    pub minds: minds::Minds,
    /// Trainers by kind.
    pub trainers: trainers::Trainers,
}

impl Default for Registry {
    fn default() -> Self {
        Self::solving_while(|| true)
    }
}

impl Registry {
    fn solving_while(keep_going: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Self {
        let mut minds = minds::Minds::default();
        trainers::add_optimal_while(&mut minds, keep_going);
        Self { games: env::games::Games::default(), minds, trainers: trainers::Trainers::default() }
    }
}
