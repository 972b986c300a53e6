//! The games, minds and trainers that can be named.

use crate::base::stop;
use hexgym_env::games::Games;
use hexgym_env::input;
use hexgym_minds::{Blueprint, Minds, Request};
use hexgym_trainers::{Trainers, add_optimal_while};
use std::sync::Arc;

/// Everything that commands and experiment files can name. The default holds the built-ins.
#[derive(Clone)]
#[non_exhaustive]
pub struct Registry {
    /// Games by name.
    pub games: Games,
    /// Minds by name, and kinds of mind file.
    pub minds: Minds,
    /// Trainers by kind.
    pub trainers: Trainers,
    /// Returns false once solving and training should stop.
    pub(crate) keep_going: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::working_while(|| stop::signal().is_none())
    }
}

impl Registry {
    pub(crate) fn working_while(keep_going: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Self {
        let mut minds = Minds::default();
        add_optimal_while(&mut minds, keep_going.clone());
        let (games, trainers) = Default::default();
        Self { games, minds, trainers, keep_going: Arc::new(keep_going) }
    }

    /// Adds a mind that lives outside hexgym. An experiment that uses it records `fingerprint`, to detect changes.
    #[doc(hidden)]
    pub fn add_outside_mind(
        &mut self,
        name: &str,
        about: &str,
        fingerprint: String,
        load: impl Fn(&Request) -> input::Result<Arc<dyn Blueprint>> + Send + Sync + 'static,
    ) {
        let own = name.to_owned();
        self.minds.add(name, about, move |request| {
            request.folder.note_program(&own, &fingerprint);
            load(request)
        });
    }
}
