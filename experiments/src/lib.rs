//! hexgym: a fast, exactly repeatable reinforcement-learning gym and trainer for hex combat.
//!
//! This crate runs experiments and is the `hexgym` command. To add a game, a mind or a trainer, put
//! it in a [`Registry`] and call [`command_line`] from your own `main`.

pub use hexgym_env as env;
pub use hexgym_minds as minds;
pub use hexgym_trainers as trainers;

mod balance;
pub mod bench;
mod cells;
mod chart;
mod cli;
mod compare;
mod curves;
mod error;
mod experiment;
mod export;
mod fallbacks;
mod identity;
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
mod text;
mod threads;
mod tournament;
mod viewer;

pub use cli::command_line;
#[doc(hidden)]
pub use cli::{CommandOutput, Host, command_line_through};
pub use error::Error;

use std::sync::Arc;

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
    /// Returns false once solving and training should stop.
    keep_going: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::working_while(|| stop::signal().is_none())
    }
}

impl Registry {
    fn working_while(keep_going: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Self {
        let mut minds = minds::Minds::default();
        trainers::add_optimal_while(&mut minds, keep_going.clone());
        let (games, trainers) = Default::default();
        Self { games, minds, trainers, keep_going: Arc::new(keep_going) }
    }

    /// Adds a mind that lives outside hexgym. `fingerprint` becomes part of the identity of whatever uses the mind.
    #[doc(hidden)]
    pub fn add_outside_mind(
        &mut self,
        name: &str,
        about: &str,
        fingerprint: String,
        load: impl Fn(&minds::Request) -> env::input::Result<Arc<dyn minds::Blueprint>> + Send + Sync + 'static,
    ) {
        let own = name.to_owned();
        self.minds.add(name, about, move |request| {
            request.folder.note_program(&own, &fingerprint);
            load(request)
        });
    }
}
