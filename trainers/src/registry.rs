//! Finds trainers by kind.

use crate::league::League;
use crate::support::keep;
use crate::{Key, Kind, Recipe, Setting, Task, evolution, petri, ppo, scripting, tabular};
use hexgym_env::input::{Node, Result};

/// Finds trainers by kind. The default holds the built-in ones.
#[derive(Clone)]
pub struct Trainers {
    kinds: Vec<Kind>,
}

impl Default for Trainers {
    fn default() -> Self {
        let kinds =
            [tabular::kinds(), vec![scripting::kind(), petri::kind()], evolution::kinds(), vec![ppo::kind()]];
        Self { kinds: kinds.concat() }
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
        let key = |&(name, about): &Setting| Key { name, about, values: "".into(), default: "".into() };
        self.kinds.retain(|kind| kind.name() != name);
        self.kinds.push(Kind::new(name, about, settings.iter().map(key).collect(), None, read));
    }

    /// Every registered kind of trainer.
    #[must_use]
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// Reads a `[trainer]` table and, if the task has a rival, the rival's table.
    pub fn read(&self, table: &Node, rival: Option<&Node>, task: &Task) -> Result<Box<dyn Recipe>> {
        let kind = self.kind_of(table)?;
        if task.steps.is_some() && kind.traits.is_none() {
            return Err(table
                .need("kind")?
                .error("this trainer counts only episodes, so it takes no `steps`"));
        }
        let (task, league) = match League::of(task) {
            Some(league) if kind.traits.is_some_and(|traits| traits.needs_fixed_opponents) => {
                (&league.scripts_alone(task), None)
            }
            Some(league) => (&league.first_season(task), Some(league)),
            None => (task, None),
        };
        let read = |task: &Task| match rival {
            None => match league {
                Some(league) => league.recipe(self, kind, table, task),
                None => (kind.read)(table, task),
            },
            Some(rival) if rival.get("start").is_some() => {
                Err(rival.need("start")?.error("only the learner can have a `start`, and not its rival"))
            }
            Some(rival) => {
                tabular::recipe(&[(self.tabular(table)?, table), (self.tabular(rival)?, rival)], task)
            }
        };
        match kind.traits {
            Some(traits) => keep::recipe(table, task, traits, read),
            None => read(task),
        }
    }

    /// The tabular algorithm that `table` names. Only these can train against a rival learner.
    fn tabular(&self, table: &Node) -> Result<&'static tabular::Algorithm> {
        let (kind, named) = (self.kind_of(table)?, table.need("kind")?);
        let found = tabular::ALGORITHMS.iter().find(|algorithm| algorithm.name == kind.name());
        found.filter(|_| kind.traits.is_some()).ok_or_else(|| {
            named.error(
                "only a single table can train against a second learner; for self-play, use `opponent = \"self\"`, \
                 and for weights a list such as `[{ mind = \"veteran\", weight = 3 }, \"random\"]`",
            )
        })
    }

    fn kind_of(&self, table: &Node) -> Result<&Kind> {
        let keys = |kinds: &[Kind]| -> Vec<&str> {
            ["kind"].into_iter().chain(kinds.iter().flat_map(Kind::keys).map(|key| key.name)).collect()
        };
        if table.get("kind").is_none() {
            table.only(&keys(&self.kinds))?;
        }
        let names: Vec<&str> = self.kinds.iter().map(Kind::name).collect();
        let named = table.need("kind")?;
        let kind = &self.kinds[named.one_of("trainer", &names)?];
        table.only_for_kind(kind.name(), &keys(std::slice::from_ref(kind)), &keys(&self.kinds))?;
        Ok(kind)
    }
}
