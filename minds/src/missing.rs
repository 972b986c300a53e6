//! The bodies and actions that a mind names and a game lacks. The mind plays without them.

use crate::file::Origin;
use hexgym_env::combat::Body;
use hexgym_env::input::{Folder, InputError, Result, is_misspelling, unknown};
use hexgym_env::{Agent, Axis, Bins, Role, SenseKind, Spec};
use std::cell::RefCell;

/// The bodies and actions that a table or a network names but the game lacks. `axes` are its binned senses.
pub(crate) fn from_learned<'a>(
    spec: &Spec,
    agent: Agent,
    mut axes: impl Iterator<Item = &'a Axis>,
    actions: &[String],
) -> Vec<String> {
    let bodies = match axes.find(|axis| axis.sense == "body") {
        Some(Axis { bins: Bins::Names(names), .. }) => &names[..],
        _ => &[],
    };
    let bodies = bodies.iter().filter(|name| spec.bodies.iter().all(|body| body.name != **name));
    let actions = actions.iter().filter(|name| spec.role_of(agent).action(name).is_none());
    bodies
        .map(|name| format!("body `{name}`"))
        .chain(actions.map(|name| format!("action `{name}`")))
        .collect()
}

/// For each categorical sense among `axes`: its name, the values that only the mind has, and the values that
/// only the game has.
fn unshared_names<'a>(
    role: &'a Role,
    axes: impl Iterator<Item = &'a Axis>,
) -> impl Iterator<Item = (&'a str, Vec<&'a str>, Vec<&'a str>)> {
    let only_in = |one: &'a [String], other: &[String]| {
        one.iter().filter(|name| !other.contains(name)).map(String::as_str).collect()
    };
    axes.filter_map(move |axis| match (&axis.bins, &role.senses[role.sense(&axis.sense)?].kind) {
        (Bins::Names(own), SenseKind::Category(games)) => {
            Some((axis.sense.as_str(), only_in(own, games), only_in(games, own)))
        }
        _ => None,
    })
}

/// Whether `name` looks like a typo for `known`. Brackets are ignored, because they are easily left out of a
/// name such as `(free)`.
fn is_slip(name: &str, known: &str) -> bool {
    is_misspelling(name.trim_matches(['(', ')']), known.trim_matches(['(', ')']))
}

/// Rejects a typo in one of the engine's own category values, such as `(free)`. Those are in brackets and are
/// the same for all bodies, so a near miss cannot be a name from another game.
pub(crate) fn check_spelling<'a>(role: &'a Role, axes: impl Iterator<Item = &'a Axis>) -> Result<()> {
    for (sense, own, games) in unshared_names(role, axes) {
        for meant in games.iter().filter(|name| name.starts_with('(')) {
            if let Some(slip) = own.iter().find(|name| is_slip(name, meant)) {
                return Err(InputError::new(format!(
                    "unknown value `{slip}` of {sense}; did you mean `{meant}`?"
                )));
            }
        }
    }
    Ok(())
}

/// Warnings about a table or a network: the category values in this game that it does not know, and whether the
/// rules have changed since it was trained.
pub(crate) fn doubts_of_learned<'a>(
    spec: &'a Spec,
    agent: Agent,
    origin: &Origin,
    axes: impl Iterator<Item = &'a Axis>,
) -> Vec<String> {
    let (mut doubts, listed) = (Vec::new(), |names: &[&str]| format!("`{}`", names.join("`, `")));
    for (sense, own, games) in
        unshared_names(spec.role_of(agent), axes).filter(|(.., games)| !games.is_empty())
    {
        let instead = if own.is_empty() { String::new() } else { format!(", but has {}", listed(&own)) };
        doubts.push(format!("it does not know {} as values of {sense}{instead}", listed(&games)));
    }
    if origin.game_version < spec.version && origin.has_rules_of(spec) {
        let (old, new) = (origin.game_version, spec.version);
        doubts
            .push(format!("it was trained on version {old} of the game's rules, and this is version {new}"));
    }
    doubts
}

/// The names found missing while a written mind is being bound, each with the error to report if it turns out
/// to be fatal.
#[derive(Default)]
pub(crate) struct Missing(RefCell<Vec<(String, InputError)>>);

impl Missing {
    /// Records a name that is not among `known`. A likely typo is an error instead, because the mind would
    /// otherwise play on without something that its author meant it to have.
    pub fn note(
        &self,
        what: &str,
        name: &str,
        known: &[&str],
        place: impl FnOnce(InputError) -> InputError,
    ) -> Result<()> {
        let error = place(unknown(what, name, known));
        if known.iter().any(|known| is_slip(name, known)) && !is_built_in_action(name) {
            return Err(error);
        }
        self.0.borrow_mut().push((format!("{what} `{name}`"), error));
        Ok(())
    }

    /// Runs `bind` strictly: a name that it finds missing is returned as an error instead of being recorded.
    pub fn forbidding<T>(&self, bind: impl FnOnce() -> Result<T>) -> Result<T> {
        let before = self.0.borrow().len();
        let bound = bind();
        let first = self.0.borrow_mut().split_off(before).into_iter().next();
        first.map_or(bound, |(_, error)| Err(error))
    }

    /// Fails with the first missing name, if there is one.
    pub fn refuse(&self) -> Result<()> {
        self.0.take().into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
    }

    pub fn names(self) -> Vec<String> {
        self.0.into_inner().into_iter().map(|(name, _)| name).collect()
    }
}

/// Whether a built-in body has an action called `name`. Such a name is never a typo, even if it is one letter
/// from another, as `slash` is from `smash`.
fn is_built_in_action(name: &str) -> bool {
    let bodies = Body::built_in().filter_map(|(body, _)| Body::load(body, &Folder::default()).ok());
    bodies.flat_map(|body| body.skills).any(|skill| skill.name == name)
}
