//! A mind before it meets a game.

use crate::AnyMind;
use crate::any_mind::Kind;
use hexgym_env::input::Result;
use hexgym_env::{Agent, Random, Spec};
use std::collections::btree_map::{BTreeMap, Entry};

/// A mind that knows senses and actions only by name.
pub trait Blueprint: Send + Sync {
    /// The mind for `agent`, or an error that names what the game lacks. Agents of one faction, role
    /// and body may be given clones of one such mind.
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind>;

    /// The index of the role that it plays, or `None` for every role. A faction's other roles get
    /// their [`default_mind`](hexgym_env::Role::default_mind).
    fn role(&self, _spec: &Spec) -> Option<usize> {
        Some(0)
    }

    /// Another mind that plays `agent` in its place.
    fn delegate(&self, _spec: &Spec, _agent: Agent) -> Result<Option<&dyn Blueprint>> {
        Ok(None)
    }

    /// The names of the actions that it is built around.
    fn actions(&self) -> &[String] {
        &[]
    }

    /// The file that stores it, if it has a file form.
    fn file(&self) -> Option<MindFile> {
        None
    }
}

/// The minds for several agents, binding once for those that are alike.
pub fn bind_all(
    blueprint: &dyn Blueprint,
    spec: &Spec,
    agents: impl IntoIterator<Item = Agent>,
) -> Result<Vec<AnyMind>> {
    let mut bound = BTreeMap::new();
    let bind = |agent: Agent| {
        let (seat, blueprint) = (&spec.agents[agent], blueprint.delegate(spec, agent)?.unwrap_or(blueprint));
        Ok(match bound.entry((std::ptr::from_ref(blueprint).addr(), seat.faction, seat.role, seat.body)) {
            Entry::Occupied(known) => AnyMind::clone(known.get()),
            Entry::Vacant(place) => place.insert(blueprint.bind(spec, agent)?).clone(),
        })
    };
    agents.into_iter().map(bind).collect()
}

/// A stored mind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MindFile {
    /// The text of a `mind.json`.
    Json(String),
    /// The text of a `mind.toml`.
    Toml(String),
}

impl MindFile {
    pub(crate) const NAMES: [&str; 2] = ["mind.json", "mind.toml"];

    /// What the file is called in a run's folder.
    #[must_use]
    pub fn name(&self) -> &'static str {
        Self::NAMES[usize::from(matches!(self, Self::Toml(_)))]
    }

    /// The file's text.
    #[must_use]
    pub fn text(&self) -> &str {
        let (Self::Json(text) | Self::Toml(text)) = self;
        text
    }
}

impl Blueprint for Random {
    fn bind(&self, _spec: &Spec, _agent: Agent) -> Result<AnyMind> {
        Ok(AnyMind(Kind::Random))
    }

    fn role(&self, _spec: &Spec) -> Option<usize> {
        None
    }
}
