//! Blueprints: minds that are not yet bound to a game.

use crate::AnyMind;
use crate::any_mind::Kind;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Agent, Random, Spec};
use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A mind that is not yet bound to a game. It refers to senses and actions by name, and binding resolves the
/// names to one game's indices.
#[doc(alias = "policy factory", alias = "model")]
pub trait Blueprint: Send + Sync {
    /// Builds the mind that plays `agent`, or returns an error that names what the game lacks. Agents with the
    /// same faction, role and body may be given clones of one bound mind.
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind>;

    /// The index of the role that this mind plays, or `None` if it plays every role. A faction's other roles
    /// get their [`default_mind`](hexgym_env::Role::default_mind).
    fn role(&self, _spec: &Spec) -> Option<usize> {
        Some(0)
    }

    /// The blueprint to bind for `agent` instead of this one, if any. A faction's mind uses this to give each
    /// agent its own part.
    fn delegate(&self, _spec: &Spec, _agent: Agent) -> Result<Option<&dyn Blueprint>> {
        Ok(None)
    }

    /// Whether what [`bind`](Self::bind) returns may depend on the agent's name.
    #[doc(hidden)]
    fn names_agents(&self) -> bool {
        false
    }

    /// The names of the actions that this mind was trained with or told to prefer.
    fn actions(&self) -> &[String] {
        &[]
    }

    /// The names that this mind uses but the game lacks, such as "action `lance`". The mind plays without them.
    fn missing(&self, _spec: &Spec, _agent: Agent) -> Vec<String> {
        Vec::new()
    }

    /// Warnings other than missing names: one sentence for each reason why this mind can play `agent`, but
    /// probably not as its author meant.
    #[doc(hidden)]
    fn doubts(&self, _spec: &Spec, _agent: Agent) -> Vec<String> {
        Vec::new()
    }

    /// Returns false if this mind says nothing about `agent`, so that a stand-in such as a built-in mind plays it.
    #[doc(hidden)]
    fn speaks_for(&self, _spec: &Spec, _agent: Agent) -> bool {
        true
    }

    /// This mind serialised as a file, if it has a file form.
    fn file(&self) -> Option<MindFile> {
        None
    }

    /// The numbers that evolution may change.
    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    /// For each of this mind's [`parameters`](Self::parameters), the range of values that make sense in this game.
    #[doc(hidden)]
    fn parameter_ranges(&self, _spec: &Spec) -> Vec<RangeInclusive<f64>> {
        vec![Parameter::ANY; self.parameters().len()]
    }

    /// Returns a copy of this mind with new `values`, one for each of its [`parameters`](Self::parameters). A
    /// value that the mind cannot hold is clamped or rounded to the nearest one that it can.
    fn with_parameters(&self, _values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        Err(InputError::new("this mind has no parameters"))
    }
}

/// One tunable number of a mind, such as a network's weight or a rule's threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The current value.
    pub value: f64,
    /// Roughly how far the value must move to change the mind's play noticeably.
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

/// Checks that there are `count` values and that none is NaN, as [`Blueprint::with_parameters`] requires.
pub(crate) fn expect_parameters<T: Copy + Into<f64>>(count: usize, values: &[T]) -> Result<()> {
    if values.len() == count && !values.iter().any(|&value| value.into().is_nan()) {
        return Ok(());
    }
    Err(InputError::new(format!(
        "this mind takes {count} parameters, none of them NaN, and got {}",
        values.len()
    )))
}

/// Binds one mind for each of `agents`. Agents with the same blueprint, faction, role and body get clones of
/// one bound mind.
pub fn bind_all(
    blueprint: &dyn Blueprint,
    spec: &Spec,
    agents: impl IntoIterator<Item = Agent>,
) -> Result<Vec<AnyMind>> {
    let mut bound = BTreeMap::new();
    let bind = |agent: Agent| {
        let blueprint = blueprint.delegate(spec, agent)?.unwrap_or(blueprint);
        let named = blueprint.names_agents().then_some(agent);
        Ok(match bound.entry((std::ptr::from_ref(blueprint).addr(), spec.kind_of(agent), named)) {
            Entry::Occupied(known) => AnyMind::clone(known.get()),
            Entry::Vacant(place) => place.insert(blueprint.bind(spec, agent)?).clone(),
        })
    };
    agents.into_iter().map(bind).collect()
}

/// A mind serialised as the text of its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MindFile {
    /// The text of a `mind.json`.
    Json(String),
    /// The text of a `mind.toml`.
    Toml(String),
}

impl MindFile {
    /// The names that a mind's file can have in a run's folder.
    #[doc(hidden)]
    pub const NAMES: [&str; 2] = ["mind.json", "mind.toml"];

    /// Whether `text` is JSON. Any other text is TOML or, inside another mind's file, a name or a path.
    #[doc(hidden)]
    #[must_use]
    pub fn is_json(text: &str) -> bool {
        text.trim_start().starts_with('{')
    }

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

    /// The TOML value that embeds this mind in another mind's file: a table for TOML, or a string for JSON.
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
