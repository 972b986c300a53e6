//! Minds that people write, each a TOML file.

pub(crate) mod faction;
pub(crate) mod machine;
pub(crate) mod script;
pub(crate) mod tree;

use crate::{AnyMind, Blueprint, MindFile};
use hexgym_env::combat::{Body, Skill};
use hexgym_env::input::{Node, Result, Source, unknown};
use hexgym_env::{Action, Agent, Mask, Role, SenseKind, Spec};
use std::sync::Arc;

/// The most rules of a script or a state, and states of a machine.
const MOST_ITEMS: usize = 10_000;
/// How deep machines and trees may nest.
const MOST_DEPTH: usize = 32;

/// The keys that every written mind may have.
const COMMON_KEYS: [&str; 3] = ["kind", "version", "role"];

/// Names that stand for all of a body's actions of one kind.
const VERBS: [&str; 5] = ["attack", "guard", "rest", "heal", "reload"];

/// The agent that a written mind is being bound to.
pub(crate) struct Sitter<'a> {
    role: &'a Role,
    body: Option<&'a Body>,
}

impl<'a> Sitter<'a> {
    pub fn new(spec: &'a Spec, agent: Agent) -> Self {
        Self { role: spec.role_of(agent), body: spec.agents[agent].body.map(|body| &spec.bodies[body]) }
    }

    pub fn sense(&self, name: &str) -> Result<(usize, &'a SenseKind)> {
        let names = || self.role.senses.iter().map(|sense| &sense.name);
        let index = self.role.sense(name).ok_or_else(|| unknown("sense", name, names()))?;
        Ok((index, &self.role.senses[index].kind))
    }

    /// The action with this name; or for a verb, the body's actions of that kind, the most damaging first.
    pub fn actions(&self, name: &str) -> Result<Vec<Action>> {
        let is_verb =
            |body: &&Body| VERBS.contains(&name) && body.skills.iter().all(|skill| skill.name != name);
        if let Some(body) = self.body.filter(is_verb) {
            let mut skills: Vec<&Skill> =
                body.skills.iter().filter(|skill| skill.kind.name() == name).collect();
            skills.sort_by(|a, b| body.damage_rate(b, body).total_cmp(&body.damage_rate(a, body)));
            return Ok(skills.iter().filter_map(|skill| self.role.action(&skill.name)).collect());
        }
        let verbs = VERBS.into_iter().filter(|verb| self.body.is_some() && self.role.action(verb).is_none());
        let known = || verbs.chain(self.role.actions.iter().map(String::as_str));
        Ok(vec![self.role.action(name).ok_or_else(|| unknown("action", name, known()))?])
    }
}

/// A `do` key: an action's name, or a list to take the first legal one of.
#[derive(Clone)]
pub(crate) struct Doing(Node);

impl Doing {
    fn read(node: &Node) -> Result<Self> {
        node.one_or_many().iter().try_for_each(|name| name.text().map(drop))?;
        if node.one_or_many().is_empty() {
            Err(node.error("name at least one action"))
        } else {
            Ok(Self(node.clone()))
        }
    }

    fn bind(&self, sitter: &Sitter) -> Result<Vec<Action>> {
        let one = |name: &Node| sitter.actions(name.text()?).map_err(|error| name.blame(error));
        Ok(self.0.one_or_many().iter().map(one).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The first legal one of `actions`, as a set.
#[inline]
fn first_legal(actions: &[Action], legal: Mask) -> Option<Mask> {
    actions.iter().find(|&&action| legal.contains(action)).map(|&action| Mask::EMPTY.with(action, true))
}

/// The tables under a key, within the limit.
fn items<'a>(parent: &'a Node, key: &str) -> Result<&'a [Node]> {
    let items = parent.get(key).map_or(&[][..], Node::one_or_many);
    match items.get(MOST_ITEMS) {
        Some(extra) => {
            Err(extra.error(format!("there are {} of these, and the limit is {MOST_ITEMS}", items.len())))
        }
        None => Ok(items),
    }
}

/// What a script, a machine or a tree is, apart from its file.
pub(crate) trait Design: Sized + Send + Sync + 'static {
    /// The file's keys besides the common ones.
    const KEYS: &[&str];

    fn read(file: &Node) -> Result<Self>;
    fn bind(&self, sitter: &Sitter) -> Result<AnyMind>;
}

struct Written<D> {
    design: D,
    role: Option<Node>,
    text: String,
}

pub(crate) fn read<D: Design>(source: &Source) -> Result<Arc<dyn Blueprint>> {
    let file = Node::parse(source.clone())?;
    file.only(&[&COMMON_KEYS, D::KEYS].concat())?;
    file.get("role").map(Node::name).transpose()?;
    Ok(Arc::new(Written {
        design: D::read(&file)?,
        role: file.get("role").cloned(),
        text: source.text().to_owned(),
    }))
}

impl<D: Design> Blueprint for Written<D> {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        self.role
            .as_ref()
            .map(|role| role.one_of("role for this seat", &[&spec.role_of(agent).name]))
            .transpose()?;
        self.design.bind(&Sitter::new(spec, agent))
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        let name = self.role.as_ref().and_then(|role| role.text().ok());
        Some(spec.roles.iter().position(|role| Some(role.name.as_str()) == name).unwrap_or(0))
    }

    fn file(&self) -> Option<MindFile> {
        Some(MindFile::Toml(self.text.clone()))
    }
}
