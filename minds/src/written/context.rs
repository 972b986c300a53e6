//! Resolving the names in a written mind to one agent's senses and actions.

use crate::AnyMind;
use crate::missing::Missing;
use hexgym_env::combat::{Body, Skill};
use hexgym_env::input::{InputError, Node, Result, unknown};
use hexgym_env::{Action, Agent, Mask, Role, SenseKind, Spec};
use std::cell::{Cell, RefCell};

/// Names that stand for all of a body's actions of one kind, such as all of its attacks.
const VERBS: [&str; 6] = ["attack", "guard", "rest", "heal", "reload", "boost"];

/// The agent that a written mind is being bound to, and the problems found while binding it.
pub(crate) struct BindContext<'a> {
    pub spec: &'a Spec,
    pub faction: usize,
    pub role: &'a Role,
    pub body: Option<&'a Body>,
    /// The fallback mind, which chooses when no rule fires.
    pub otherwise: Option<AnyMind>,
    pub missing: Missing,
    /// See [`Blueprint::doubts`].
    pub doubts: RefCell<Vec<String>>,
    /// Whether the game has any of the actions that the mind names.
    shares_an_action: Cell<bool>,
}

impl<'a> BindContext<'a> {
    pub fn new(spec: &'a Spec, agent: Agent, otherwise: Option<AnyMind>) -> Self {
        Self {
            spec,
            faction: spec.agents[agent].faction,
            role: spec.role_of(agent),
            body: spec.agents[agent].body.map(|body| &spec.bodies[body]),
            otherwise,
            missing: Missing::default(),
            doubts: RefCell::default(),
            shares_an_action: Cell::new(false),
        }
    }

    pub fn sense(&self, name: &str) -> Result<(usize, &'a SenseKind)> {
        let names = || self.role.senses.iter().map(|sense| &sense.name);
        let index = self.role.sense(name).ok_or_else(|| unknown("sense", name, names()))?;
        Ok((index, &self.role.senses[index].kind))
    }

    /// Resolves an action's name to its index. One of the `VERBS` resolves to all the body's actions of that
    /// kind, the most damaging first.
    pub fn actions(&self, name: &str) -> Result<Vec<Action>> {
        let is_verb =
            |body: &&Body| VERBS.contains(&name) && body.skills.iter().all(|skill| skill.name != name);
        if let Some(body) = self.body.filter(is_verb) {
            let mut skills: Vec<&Skill> =
                body.skills.iter().filter(|skill| skill.kind.name() == name).collect();
            skills.sort_by(|a, b| body.usual_rate(b).total_cmp(&body.usual_rate(a)));
            return Ok(skills.iter().filter_map(|skill| self.role.action(&skill.name)).collect());
        }
        Ok(vec![self.role.action(name).ok_or_else(|| unknown("action", name, self.action_names()))?])
    }

    /// Handles a `name` that is not a value of the categorical `sense`. An unknown body or action is only
    /// recorded as missing, because those differ between games of one kind. Any other unknown value is an
    /// error.
    pub fn lacks_value(
        &self,
        sense: &str,
        name: &str,
        known: &[String],
        place: impl FnOnce(InputError) -> InputError,
    ) -> Result<()> {
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        match sense.rsplit('.').next() {
            Some(what @ ("body" | "action")) => self.missing.note(what, name, &known, place),
            _ => Err(place(unknown(&format!("value of {sense}"), name, known))),
        }
    }

    fn action_names(&self) -> Vec<&str> {
        let verbs = VERBS.into_iter().filter(|verb| self.body.is_some() && self.role.action(verb).is_none());
        verbs.chain(self.role.actions.iter().map(String::as_str)).collect()
    }

    /// Fails if names were missing, and the mind is left with no action and no fallback.
    pub fn check_anything_shared(&self) -> Result<()> {
        if self.shares_an_action.get() || self.otherwise.is_some() { Ok(()) } else { self.missing.refuse() }
    }
}

/// The value of a `do` key: an action's name, or a list of names from which the first legal action is taken.
#[derive(Clone)]
pub struct ActionList(Vec<(String, Option<Node>)>);

impl ActionList {
    /// Creates a list for a mind that is built in memory, and so has no file for errors to point into.
    #[must_use]
    pub fn new(names: &[String]) -> Self {
        Self(names.iter().map(|name| (name.clone(), None)).collect())
    }

    pub(super) fn read(list: &Node) -> Result<Self> {
        let name = |node: &Node| Ok((node.text()?.to_owned(), Some(node.clone())));
        match list.one_or_many() {
            [] => Err(list.error("name at least one action")),
            nodes => nodes.iter().map(name).collect::<Result<_>>().map(Self),
        }
    }

    pub(super) fn bind(&self, context: &BindContext) -> Result<Vec<Action>> {
        let mut bound = Vec::new();
        for (name, node) in &self.0 {
            if let Ok(actions) = context.actions(name) {
                context.shares_an_action.set(true);
                bound.extend(actions);
            } else {
                context.missing.note("action", name, &context.action_names(), |error| blame(node, error))?;
            }
        }
        Ok(bound)
    }
}

/// Makes an error point at `node` in its file. A mind that is built in memory has no nodes.
pub(super) fn blame(node: &Option<Node>, error: InputError) -> InputError {
    node.iter().fold(error, |error, node| node.blame(error))
}

/// The first legal action in `actions`, as a mask with one bit set.
#[inline]
pub(super) fn first_legal(actions: &[Action], legal: Mask) -> Option<Mask> {
    actions.iter().find(|&&action| legal.contains(action)).map(|&action| Mask::EMPTY.with(action, true))
}
