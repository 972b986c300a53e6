//! Finds trainers by kind.

use crate::start::START;
use crate::tabular::{self, Algorithm};
use crate::{Recipe, Task, evolution, keep, petri, scripting};
use hexgym_env::input::{InputError, Node, Result};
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
    family: Family,
    /// Whether the registry handles `keep` and selects the best mind. An added trainer saves whichever mind it
    /// returns.
    built_in: bool,
}

#[derive(Clone)]
enum Family {
    /// A tabular algorithm. Only these can train against a rival learner.
    Tabular(&'static Algorithm),
    Other(Arc<Reader>),
}

impl Kind {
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
}

/// Finds trainers by kind. The default holds the built-in ones.
#[derive(Clone)]
pub struct Trainers {
    kinds: Vec<Kind>,
}

impl Default for Trainers {
    fn default() -> Self {
        let tabular = tabular::ALGORITHMS.iter().map(|algorithm| Kind {
            name: algorithm.name,
            about: algorithm.about,
            settings: algorithm.all_settings(),
            family: Family::Tabular(algorithm),
            built_in: true,
        });
        let mut trainers = Self { kinds: tabular.collect() };
        tabular::were::register(&mut trainers);
        scripting::register(&mut trainers);
        petri::register(&mut trainers);
        evolution::register(&mut trainers);
        #[cfg(feature = "ppo")]
        crate::ppo::register(&mut trainers);
        for kind in &mut trainers.kinds {
            kind.settings.extend([START, keep::KEEP]);
            kind.built_in = true;
        }
        trainers
    }
}

impl Trainers {
    /// Adds a trainer. `read` receives a `[trainer]` table whose only keys are `kind` and those listed in `settings`.
    pub fn add(
        &mut self,
        name: &'static str,
        about: &'static str,
        settings: &[Setting],
        read: impl Fn(&Node, &Task) -> Result<Box<dyn Recipe>> + Send + Sync + 'static,
    ) {
        self.kinds.retain(|kind| kind.name != name);
        self.kinds.push(Kind {
            name,
            about,
            settings: settings.to_vec(),
            family: Family::Other(Arc::new(read)),
            built_in: false,
        });
    }

    /// Every registered kind of trainer.
    #[must_use]
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// Fails, with the command that installs it, if `name` is a trainer that this build left out.
    #[doc(hidden)]
    pub fn check_installed(&self, name: &str) -> Result<()> {
        if name == "ppo" && self.kinds.iter().all(|kind| kind.name != name) {
            return Err(not_built("ppo"));
        }
        Ok(())
    }

    /// Reads a `[trainer]` table and, if the task has a rival, the rival's table.
    pub fn read(&self, table: &Node, rival: Option<&Node>, task: &Task) -> Result<Box<dyn Recipe>> {
        let tabular = |table: &Node| {
            match self.kind_of(table)?.family {
            Family::Tabular(algorithm) => Ok(algorithm),
            Family::Other(_) => {
                Err(table.need("kind")?.error("only a single table can train against a second learner; for self-play, use `opponent = \"self\"`, and for weights a list such as `[{ mind = \"veteran\", weight = 3 }, \"random\"]`"))
            }
        }
        };
        let kind = self.kind_of(table)?;
        let read = |task: &Task| match (&kind.family, rival) {
            (Family::Other(read), None) => read(table, task),
            (_, None) => tabular::recipe(&[(tabular(table)?, table)], task),
            (_, Some(rival)) if rival.get("start").is_some() => {
                Err(rival.need("start")?.error("only the learner can have a `start`, and not its rival"))
            }
            (_, Some(rival)) => tabular::recipe(&[(tabular(table)?, table), (tabular(rival)?, rival)], task),
        };
        if kind.built_in { keep::recipe(table, task, read) } else { read(task) }
    }

    fn kind_of(&self, table: &Node) -> Result<&Kind> {
        let keys = |kinds: &[Kind]| -> Vec<&str> {
            ["kind"]
                .into_iter()
                .chain(kinds.iter().flat_map(|kind| &kind.settings).map(|(key, _)| *key))
                .collect()
        };
        if table.get("kind").is_none() {
            table.only(&keys(&self.kinds))?;
        }
        let names: Vec<&str> = self.kinds.iter().map(|kind| kind.name).collect();
        let named = table.need("kind")?;
        self.check_installed(named.text()?).map_err(|error| named.blame(error))?;
        let kind = &self.kinds[named.one_of("trainer", &names)?];
        table.only_for_kind(kind.name, &keys(std::slice::from_ref(kind)), &keys(&self.kinds))?;
        Ok(kind)
    }
}

pub(crate) fn not_built(feature: &str) -> InputError {
    InputError::new(format!(
        "this hexgym was built without the feature `{feature}`; in its source folder, run \
         `cargo install --locked --path experiments --features {feature}`"
    ))
}
