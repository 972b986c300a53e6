//! The mind that training starts from.

use super::inline::source;
use super::settings::Parsed;
use crate::{Key, Task};
use hexgym_env::Game;
use hexgym_env::input::{Folder, Node, Result};
use hexgym_minds::{Blueprint, Fallback, bind_all};
use std::borrow::Cow;
use std::sync::Arc;
use toml::{Table, Value};

pub(crate) const START: Key = Key {
    name: "start",
    about: "a mind to start from, such as an earlier run's folder",
    values: Cow::Borrowed(A_MIND),
    default: Cow::Borrowed("none"),
};

pub(crate) const OTHERWISE: Key = Key {
    name: "otherwise",
    about: "the mind that chooses wherever the trained one does not, or `none`",
    default: Cow::Borrowed("veteran for combatants in a battle, and otherwise none"),
    values: Cow::Borrowed(A_MIND),
};

const A_MIND: &str = "a mind's name or path";
pub(crate) const MIND: Parsed<Option<String>> = Parsed(A_MIND, |node| Ok(Some(node.text()?.to_owned())));

/// The `otherwise` setting: the fallback mind, which chooses wherever the trained mind does not.
pub(crate) struct Otherwise {
    pub mind: Option<Start>,
    /// The setting with its default filled in, or `None` if it does not apply.
    pub setting: Option<Value>,
}

impl Otherwise {
    /// Reads the setting. `ruled_out_by` names another setting that is incompatible with it, if there is one.
    ///
    /// A battle's budget has too few episodes to learn a whole policy from results alone. So by default, training
    /// there builds on `veteran` and looks for the states in which it can do better.
    pub fn read(table: &Node, task: &Task, ruled_out_by: Option<&str>) -> Result<Self> {
        Self::read_under("otherwise", table, task, ruled_out_by)
    }

    /// Like `read`, but under `key`, for a trainer that uses the mind in another way, such as PPO's `teacher`.
    pub fn read_under(key: &str, table: &Node, task: &Task, ruled_out_by: Option<&str>) -> Result<Self> {
        let node = table.get(key);
        let is_none = node.is_some_and(|node| node.text().is_ok_and(|name| name == "none"));
        let mind = match (node, table.get("start").map(Node::key).or(ruled_out_by)) {
            (Some(node), Some(other)) if !is_none => {
                return Err(node.error(format!("`{key}` does not apply with this `{other}`, which settles what the mind is made of; give only one")));
            }
            (_, Some(_)) => return Ok(Self { mind: None, setting: None }),
            (None, None) if task.is_skirmish() => Some(Start::usual(task)?),
            _ => Start::named(node.filter(|_| !is_none), task)?,
        };
        let usual = mind.as_ref().map_or("none".into(), |mind| mind.inline.clone());
        Ok(Self { mind, setting: Some(node.map_or(usual, Node::to_toml)) })
    }

    /// The key and the value to store among the settings, if the setting applies.
    pub fn entry(&self) -> Option<(String, Value)> {
        Some((OTHERWISE.name.to_owned(), self.setting.clone()?))
    }
}

/// The node that names the starting mind: either `start`, or the trainer's own `key` for it. Giving both is an error.
pub(crate) fn under<'a>(table: &'a Node, key: &str) -> Result<Option<&'a Node>> {
    match (table.get(key), table.get("start")) {
        (Some(_), Some(start)) => {
            Err(start.error(format!("`start` takes the place of `{key}`; give only one of them")))
        }
        (own, start) => Ok(own.or(start)),
    }
}

/// A starting mind, which has been checked to fit the agents that the learner plays.
#[derive(Clone)]
pub(crate) struct Start {
    pub mind: Arc<dyn Blueprint>,
    /// The mind as another mind's file would hold it: a built-in's name, a table, or JSON text.
    pub inline: Value,
}

impl Start {
    /// The mind that a `[trainer]` table names as its `start`, if it names one.
    pub fn of(table: &Node, task: &Task) -> Result<Option<Self>> {
        Self::named(table.get("start"), task)
    }

    /// The mind that `node` names, if there is a node.
    pub fn named(node: Option<&Node>, task: &Task) -> Result<Option<Self>> {
        node.map(|node| Self::load(node, task).map_err(|error| node.blame(error))).transpose()
    }

    /// The game's default mind, such as `veteran`, for the role of the learner's first agent.
    fn usual(task: &Task) -> Result<Self> {
        let name = task.game.spec().role_of(task.learners()[0]).default_mind.as_str();
        Ok(Self { mind: task.minds.load(name, &Folder::default(), Some(&task.game))?, inline: name.into() })
    }

    fn load(node: &Node, task: &Task) -> Result<Self> {
        let (spec, learners, name) = (task.game.spec(), task.learners(), node.text()?);
        let first = *learners.first().ok_or_else(|| node.error("this learner has no seat"))?;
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
            let [its, learned] = [&spec.roles[role.unwrap_or(0)], spec.role_of(first)].map(|role| &role.name);
            return Err(
                node.error(format!("`{name}` plays a {its}, and the experiment's `role` is {learned}"))
            );
        }
        Ok(Self { mind, inline: file.map_or_else(|| name.into(), |file| file.inline()) })
    }

    /// Converts this mind into a fallback that a table or a network can defer to.
    pub fn fallback(&self, task: &Task) -> Result<Fallback> {
        Fallback::new(source(&self.inline).text(), &task.minds)
    }

    /// Returns this mind in a form that can be saved as a file, and that plays every role that the learner does.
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
