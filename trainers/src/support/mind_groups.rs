//! Divides the learner's agents into groups that share a mind, and puts the groups' minds together as one.

use super::inline;
use super::start::Start;
use crate::Task;
use hexgym_env::input::{Folder, Result};
use hexgym_env::{Agent, Game, Random, Spec};
use hexgym_minds::{AnyMind, Blueprint, ByBody, Minds};
use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;
use toml::{Table, Value};

pub(crate) struct MindGroups {
    pub groups: Vec<Group>,
    /// The mind that training starts from, if one was named.
    pub start: Option<Arc<dyn Blueprint>>,
    /// For each agent that is in a group, the index of its group with each of its bodies.
    pub group_of: Arc<[Option<ByBody<usize>>]>,
    pub minds: Minds,
}

/// Agents of one role that share a mind. An agent whose body is drawn may be in one group for each body.
pub(crate) struct Group {
    /// The path of keys to the group's mind in a faction's file.
    path: Vec<String>,
    pub agents: Vec<Agent>,
    /// The body that its agents have while they are in it, if the group is that of one body.
    body: Option<usize>,
    /// The mind that the group starts from, as a faction's file would hold it.
    pub start: Option<Value>,
    /// The name of the group's role, or `None` for the game's first role.
    role: Option<String>,
}

impl MindGroups {
    /// Makes a group for each role, and for each part of a faction's mind that `start` names. With `by_body`, each
    /// body also gets its own group.
    pub fn new(task: &Task, start: Option<Start>, by_body: bool) -> Result<Self> {
        let (spec, mut groups) = (task.game.spec(), Vec::<Group>::new());
        let mut join = |spec: &Spec, agent: Agent| {
            let (path, named) = place(spec, agent, start.as_ref(), by_body);
            if let Some(index) = groups.iter().position(|group| group.path == path) {
                let agents = &mut groups[index].agents;
                agents.extend((agents.last() != Some(&agent)).then_some(agent));
                return index;
            }
            // A built-in mind that has a file is replaced by the file's contents, so that training can edit it.
            let written_out = |value: Value| {
                let built_in = inline::name(&value);
                let mind = built_in.and_then(|name| task.minds.load(name, &Folder::default(), None).ok());
                mind.and_then(|mind| mind.file()).map_or(value, |file| file.inline())
            };
            let role = (spec.agents[agent].role > 0).then(|| spec.role_of(agent).name.clone());
            let body = spec.agents[agent].body.filter(|_| path[0] == "bodies");
            groups.push(Group { path, agents: vec![agent], body, start: named.map(written_out), role });
            groups.len() - 1
        };
        let mut group_of = vec![None; spec.agents.len()];
        for agent in task.learners().into_iter().filter(|&agent| !spec.agents[agent].offered.is_empty()) {
            group_of[agent] = Some(ByBody::new(spec, agent, |spec| Ok(join(spec, agent)))?);
        }
        Ok(Self {
            groups,
            group_of: group_of.into(),
            start: start.map(|start| start.mind),
            minds: task.minds.clone(),
        })
    }

    /// For each agent that is in a group, what `make` returns for each of its bodies. It is given the index of the group,
    /// and the spec in which the agent has that body. Agents of one kind get clones.
    pub fn for_each_form<T: Clone>(
        &self,
        spec: &Spec,
        mut make: impl FnMut(usize, &Spec, Agent) -> Result<T>,
    ) -> Result<Vec<Option<ByBody<T>>>> {
        let mut made = BTreeMap::new();
        let mut for_agent = |agent: Agent, groups: &ByBody<usize>| {
            let mut groups = groups.each.iter();
            ByBody::new(spec, agent, |spec| {
                let group = *groups.next().expect("each body has a group");
                Ok(match made.entry((group, spec.kind_of(agent))) {
                    Entry::Occupied(known) => T::clone(known.get()),
                    Entry::Vacant(place) => place.insert(make(group, spec, agent)?).clone(),
                })
            })
        };
        let agents = self.group_of.iter().enumerate();
        agents
            .map(|(agent, groups)| groups.as_ref().map(|groups| for_agent(agent, groups)).transpose())
            .collect()
    }

    /// Combines one mind per group into a faction's mind. With a single group, returns that group's mind itself.
    pub fn assemble(&self, parts: impl IntoIterator<Item = Value>) -> Result<Arc<dyn Blueprint>> {
        let mut faction = Table::from_iter([("kind".to_owned(), "faction".into())]);
        for (group, part) in self.groups.iter().zip(parts) {
            match &group.path[..] {
                _ if self.groups.len() == 1 => return inline::load(&part, &self.minds),
                [within, key] => {
                    let within = faction.entry(within).or_insert_with(|| Table::new().into());
                    within.as_table_mut().expect("it was made a table").insert(key.clone(), part)
                }
                path => faction.insert(path[0].clone(), part),
            };
        }
        inline::load(&faction.into(), &self.minds)
    }

    /// Like `assemble`, for minds that are only to be played. The result has no file.
    pub fn combine(&self, parts: Vec<Arc<dyn Blueprint>>) -> Arc<dyn Blueprint> {
        Arc::new(ByGroup { group_of: self.group_of.clone(), parts })
    }
}

struct ByGroup {
    group_of: Arc<[Option<ByBody<usize>>]>,
    parts: Vec<Arc<dyn Blueprint>>,
}

impl Blueprint for ByGroup {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        if let Some(only) = self.delegate(spec, agent)? {
            return only.bind(spec, agent);
        }
        let mut groups = self.group_of[agent].iter().flat_map(|groups| &groups.each);
        let bind = |spec| self.parts[*groups.next().expect("each body has a group")].bind(spec, agent);
        Ok(ByBody::new(spec, agent, bind)?.into_mind())
    }

    fn delegate(&self, _spec: &Spec, agent: Agent) -> Result<Option<&dyn Blueprint>> {
        // A learner that is in no group has no actions, so its mind is never asked.
        let Some(ByBody { each: groups, .. }) = &self.group_of[agent] else { return Ok(Some(&Random)) };
        Ok(groups.iter().all(|group| *group == groups[0]).then(|| &*self.parts[groups[0]]))
    }
}

impl Group {
    /// The game's spec as the group's agents see it, in which they have the group's body.
    pub fn spec<'a>(&self, spec: &'a Spec) -> &'a Spec {
        self.body.map_or(spec, |body| spec.with_body(body))
    }

    /// The keys that open a mind's file for this group: `kind`, and `role` if it is needed.
    pub fn heading(&self, kind: &str) -> Table {
        let role = self.role.as_deref().map(|role| ("role".to_owned(), role.into()));
        [("kind".to_owned(), kind.into())].into_iter().chain(role).collect()
    }

    /// The `kind` of the group's starting mind, if that is held as a TOML table.
    pub fn start_kind(&self) -> Option<&str> {
        self.start.as_ref()?.get("kind")?.as_str()
    }

    /// The evolving script's fallback: the `otherwise` of a starting script, or any other starting mind as a whole.
    pub fn otherwise(&self) -> Option<&Value> {
        let start = self.start.as_ref()?;
        if self.start_kind() == Some("script") { start.get("otherwise") } else { Some(start) }
    }
}

/// Returns the path of an agent's mind in a faction's file, and the mind that `start` gives that agent.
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
