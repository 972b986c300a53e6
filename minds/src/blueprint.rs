//! A mind before it meets a game.

use crate::AnyMind;
use crate::any_mind::Kind;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Agent, Random, Spec};
use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::RangeInclusive;
use std::sync::Arc;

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

    /// What it names and the game lacks, such as "action `lance`". It plays `agent` without those.
    fn missing(&self, _spec: &Spec, _agent: Agent) -> Vec<String> {
        Vec::new()
    }

    /// A sentence for each other thing that lets it play `agent`, but probably not as its author meant.
    #[doc(hidden)]
    fn doubts(&self, _spec: &Spec, _agent: Agent) -> Vec<String> {
        Vec::new()
    }

    /// False if it says nothing of `agent`, who then gets a built-in mind.
    #[doc(hidden)]
    fn speaks_for(&self, _spec: &Spec, _agent: Agent) -> bool {
        true
    }

    /// The file that stores it, if it has a file form.
    fn file(&self) -> Option<MindFile> {
        None
    }

    /// The numbers that evolution may change.
    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    /// For each of its [`parameters`](Self::parameters), the values that make sense in this game.
    #[doc(hidden)]
    fn parameter_ranges(&self, _spec: &Spec) -> Vec<RangeInclusive<f64>> {
        vec![Parameter::ANY; self.parameters().len()]
    }

    /// The same mind with these values, one for each of its [`parameters`](Self::parameters). A value
    /// that it cannot hold is taken to the nearest that it can.
    fn with_parameters(&self, _values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        Err(InputError::new("this mind has no parameters"))
    }
}

/// One number of a mind.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// What it is now.
    pub value: f64,
    /// About how far it must move to change the mind's play by much.
    pub scale: f64,
}

impl Parameter {
    pub(crate) const ANY: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

    /// Describes a parameter.
    #[must_use]
    pub fn new(value: f64, scale: f64) -> Self {
        Self { value, scale }
    }
}

/// Checks what [`Blueprint::with_parameters`] was given.
pub(crate) fn expect_parameters<T: Copy + Into<f64>>(count: usize, values: &[T]) -> Result<()> {
    if values.len() == count && !values.iter().any(|&value| value.into().is_nan()) {
        return Ok(());
    }
    Err(InputError::new(format!(
        "this mind takes {count} parameters, none of them NaN, and got {}",
        values.len()
    )))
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
    /// What a mind's file can be called in a run's folder.
    #[doc(hidden)]
    pub const NAMES: [&str; 2] = ["mind.json", "mind.toml"];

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

    /// The value that holds this mind inside another's file: a table, or for JSON its text.
    #[must_use]
    pub fn inline(&self) -> toml::Value {
        let table = if let Self::Toml(text) = self { text.parse().ok() } else { None };
        table.map_or_else(|| self.text().into(), toml::Value::Table)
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
