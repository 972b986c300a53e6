//! Divides the learner's agents into groups that share a mind, and puts the groups' minds together as one.

use crate::Task;
use crate::start::Start;
use hexgym_env::input::{Folder, Result, Source};
use hexgym_env::{Agent, Game, Spec};
use hexgym_minds::{Blueprint, Minds};
use std::sync::Arc;
use toml::{Table, Value};

pub(crate) struct MindGroups {
    pub groups: Vec<Group>,
    /// The mind that was named to start from.
    pub start: Option<Arc<dyn Blueprint>>,
    minds: Minds,
}

/// Agents of one role that share a mind.
pub(crate) struct Group {
    /// The keys that lead to its mind in a faction's file.
    path: Vec<String>,
    pub agents: Vec<Agent>,
    /// The mind that it starts from, as a faction's file would hold it.
    pub start: Option<Value>,
    /// The role's name, unless it is the first.
    role: Option<String>,
}

impl MindGroups {
    /// There is a group for each role, for each part of a faction's mind that `start` names, and with
    /// `by_body` for each body.
    pub fn new(task: &Task, start: Option<Start>, by_body: bool) -> Self {
        let (spec, learners) = (task.game.spec(), task.learners());
        let mut groups: Vec<Group> = Vec::new();
        for &agent in learners.iter().filter(|&&agent| !spec.agents[agent].offered.is_empty()) {
            let (path, named) = place(spec, agent, start.as_ref(), by_body);
            if let Some(group) = groups.iter_mut().find(|group| group.path == path) {
                group.agents.push(agent);
                continue;
            }
            // A built-in that is a file is written out, so that it can be changed.
            let written_out = |value: Value| {
                let built_in = value.as_str().filter(|name| !is_json(name));
                let mind = built_in.and_then(|name| task.minds.load(name, &Folder::default(), None).ok());
                mind.and_then(|mind| mind.file()).map_or(value, |file| file.inline())
            };
            let role = (spec.agents[agent].role > 0).then(|| spec.role_of(agent).name.clone());
            groups.push(Group { path, agents: vec![agent], start: named.map(written_out), role });
        }
        Self { groups, start: start.map(|start| start.mind), minds: task.minds.clone() }
    }

    /// The mind that gives each group its part. With one group, that is the part itself.
    pub fn assemble(&self, parts: impl IntoIterator<Item = Value>) -> Result<Arc<dyn Blueprint>> {
        let mut faction = Table::from_iter([("kind".to_owned(), "faction".into())]);
        for (group, part) in self.groups.iter().zip(parts) {
            match &group.path[..] {
                _ if self.groups.len() == 1 => return self.read(&part),
                [within, key] => {
                    let within = faction.entry(within).or_insert_with(|| Table::new().into());
                    within.as_table_mut().expect("it was made a table").insert(key.clone(), part)
                }
                path => faction.insert(path[0].clone(), part),
            };
        }
        self.read(&faction.into())
    }

    fn read(&self, mind: &Value) -> Result<Arc<dyn Blueprint>> {
        match mind.as_str() {
            Some(name) if !is_json(name) => self.minds.load(name, &Folder::default(), None),
            _ => self.minds.read(&source(mind)),
        }
    }
}

impl Group {
    /// The first keys of a written mind for this group.
    pub fn heading(&self, kind: &str) -> Table {
        let role = self.role.as_deref().map(|role| ("role".to_owned(), role.into()));
        [("kind".to_owned(), kind.into())].into_iter().chain(role).collect()
    }

    /// The `kind` of the written mind that it starts from.
    pub fn start_kind(&self) -> Option<&str> {
        self.start.as_ref()?.get("kind")?.as_str()
    }
}

/// The file of a mind that is held as a table or as JSON.
pub(crate) fn source(mind: &Value) -> Source {
    let text = mind.as_table().map_or_else(|| mind.as_str().unwrap_or_default().to_owned(), Table::to_string);
    Source::new("the mind in training", &text, Folder::default())
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// Where an agent's mind goes in a faction's file, and what `start` gives it.
fn place(spec: &Spec, agent: Agent, start: Option<&Start>, by_body: bool) -> (Vec<String>, Option<Value>) {
    let seat = &spec.agents[agent];
    let by_name = vec!["combatants", &seat.name];
    let body = seat.body.map(|body| vec!["bodies", &spec.bodies[body].name]);
    let role = vec![if seat.role == 0 { "default" } else { "leader" }];
    let usual = || Value::from(spec.role_of(agent).default_mind.as_str());
    let (path, named) = match start {
        None => (&role, None),
        Some(Start { inline: whole, .. }) if whole.get("kind").and_then(Value::as_str) == Some("faction") => {
            let at = |path: &[&str]| path.iter().try_fold(whole, |table, key| table.get(key)).cloned();
            let found =
                [&by_name].into_iter().chain(&body).chain([&role]).find_map(|path| Some((path, at(path)?)));
            found.map_or((&role, Some(usual())), |(path, part)| (path, Some(part)))
        }
        Some(Start { mind, inline: whole }) if mind.role(spec).is_none_or(|role| role == seat.role) => {
            (&role, Some(whole.clone()))
        }
        Some(_) => (&role, Some(usual())),
    };
    let path = body.as_ref().filter(|_| by_body && *path == role).unwrap_or(path);
    (path.iter().map(|&key| key.to_owned()).collect(), named)
}
