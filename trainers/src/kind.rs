//! A kind of trainer: its name, its settings, and the function that reads them.

use crate::support::keep::{KeepSetting, TrainerTraits};
use crate::support::start::START;
use crate::{Key, Recipe, Task};
use hexgym_env::input::{Node, Result};
use std::sync::Arc;

type Reader = dyn Fn(&Node, &Task) -> Result<Box<dyn Recipe>> + Send + Sync;

/// A key of the `[trainer]` table, and what it does.
pub type Setting = (&'static str, &'static str);

/// One kind of trainer.
#[derive(Clone)]
pub struct Kind {
    name: &'static str,
    about: &'static str,
    settings: Vec<Setting>,
    keys: Vec<Key>,
    pub(crate) read: Arc<Reader>,
    /// Only built-in trainers have traits and take the `keep` setting. A user's trainer saves the mind that it returns.
    pub(crate) traits: Option<TrainerTraits>,
}

impl Kind {
    /// Describes a trainer. One that has `traits` also takes the keys `start` and `keep`.
    pub(crate) fn new(
        name: &'static str,
        about: &'static str,
        mut keys: Vec<Key>,
        traits: Option<TrainerTraits>,
        read: impl Fn(&Node, &Task) -> Result<Box<dyn Recipe>> + Send + Sync + 'static,
    ) -> Self {
        if traits.is_some() {
            keys.extend([START].into_iter().chain(KeepSetting::keys()));
        }
        let settings = keys.iter().map(|key| (key.name, key.about)).collect();
        Self { name, about, settings, keys, read: Arc::new(read), traits }
    }

    /// The value of `kind` that selects this trainer.
    #[must_use]
    pub fn name(&self) -> &str {
        self.name
    }

    /// A one-line description of the trainer.
    #[must_use]
    pub fn about(&self) -> &str {
        self.about
    }

    /// The keys that the trainer accepts besides `kind`.
    #[must_use]
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The same keys, with their values and defaults.
    #[doc(hidden)]
    #[must_use]
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }
}
