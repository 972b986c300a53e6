//! The mind that training starts from.

use crate::company::source;
use crate::{Setting, Task};
use hexgym_env::Game;
use hexgym_env::input::{Folder, Node, Result};
use hexgym_minds::{Blueprint, bind_all};
use std::sync::Arc;
use toml::{Table, Value};

pub(crate) const START: Setting = ("start", "a mind to start from, such as an earlier run's folder");

/// The node that names the mind to start from, for a trainer that also takes it under a key of its own.
pub(crate) fn under<'a>(table: &'a Node, key: &str) -> Result<Option<&'a Node>> {
    match (table.get(key), table.get("start")) {
        (Some(_), Some(start)) => {
            Err(start.error(format!("`start` takes the place of `{key}`; give only one of them")))
        }
        (own, start) => Ok(own.or(start)),
    }
}

/// A mind that is known to fit the learner's seats.
#[derive(Clone)]
pub(crate) struct Start {
    pub mind: Arc<dyn Blueprint>,
    /// The mind as another mind's file would hold it: a built-in's name, a table, or JSON text.
    pub inline: Value,
}

impl Start {
    /// The mind that a `[trainer]` table names as its `start`, if it names one.
    pub fn of(table: &Node, task: &Task) -> Result<Option<Self>> {
        table.get("start").map(|node| Self::read(node, task)).transpose()
    }

    pub fn read(node: &Node, task: &Task) -> Result<Self> {
        Self::load(node, task).map_err(|error| node.blame(error))
    }

    fn load(node: &Node, task: &Task) -> Result<Self> {
        let (spec, learners, name) = (task.game.spec(), task.learners(), node.text()?);
        let mind = task.minds.load(name, node.folder(), Some(&task.game))?;
        let file = mind.file();
        if file.is_none() && task.minds.load(name, &Folder::default(), None).is_err() {
            return Err(node.error(format!(
                "`{name}` cannot be kept in a mind's file, so training cannot start from it"
            )));
        }
        let role = mind.role(spec);
        let played =
            learners.iter().filter(|&&agent| role.is_none_or(|role| role == spec.agents[agent].role));
        if bind_all(&*mind, spec, played.copied())?.is_empty() {
            let [its, learned] =
                [&spec.roles[role.unwrap_or(0)], spec.role_of(learners[0])].map(|role| &role.name);
            return Err(
                node.error(format!("`{name}` plays a {its}, and the experiment's `role` is {learned}"))
            );
        }
        Ok(Self { mind, inline: file.map_or_else(|| name.into(), |file| file.inline()) })
    }

    /// The same mind in a form that has a file, and that plays every role that the learner does.
    pub fn storable(&self, task: &Task) -> Result<Arc<dyn Blueprint>> {
        let (spec, learners) = (task.game.spec(), task.learners());
        let role = self.mind.role(spec);
        let mut file = Table::new();
        if role.is_some_and(|role| learners.iter().any(|&agent| spec.agents[agent].role != role)) {
            file.insert("kind".to_owned(), "faction".into());
            file.insert(if role == Some(0) { "default" } else { "leader" }.to_owned(), self.inline.clone());
        } else if self.mind.file().is_none() {
            file.insert("kind".to_owned(), "script".into());
            file.insert("role".to_owned(), spec.role_of(learners[0]).name.as_str().into());
            file.insert("otherwise".to_owned(), self.inline.clone());
        } else {
            return Ok(self.mind.clone());
        }
        task.minds.read(&source(&file.into()))
    }
}
