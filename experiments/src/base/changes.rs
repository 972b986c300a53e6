//! Applies `KEY=VALUE` assignments to settings, and the `[body]` table to the numbers of a game's bodies.

use crate::base::Registry;
use hexgym_env::input::{Folder, InputError, Node, Result, Source, unknown};
use hexgym_env::{AnyGame, Game};
use std::collections::BTreeMap;
use toml::Value;

/// Loads the named game, and applies the `changes` of a `[body]` table to its bodies.
pub(crate) fn load_game(
    registry: &Registry,
    name: &str,
    folder: &Folder,
    changes: Option<&Node>,
) -> Result<AnyGame> {
    let game = load_with(registry, name, folder, changes)?;
    check_bodies(changes, [&game])?;
    Ok(game)
}

/// Like `load_game`, but ignores the changes to bodies that the game lacks.
pub(crate) fn load_with(
    registry: &Registry,
    name: &str,
    folder: &Folder,
    changes: Option<&Node>,
) -> Result<AnyGame> {
    registry
        .games
        .load(name, &changes.map_or_else(|| folder.clone(), |changes| folder.changing_bodies(changes)))
}

/// Refuses a change to a body that none of `games` has.
pub(crate) fn check_bodies<'a>(
    changes: Option<&Node>,
    games: impl IntoIterator<Item = &'a AnyGame>,
) -> Result<()> {
    let names: Vec<&str> = games.into_iter().flat_map(body_names).collect();
    match changes.map_or(Ok(&[][..]), Node::entries)?.iter().find(|change| !names.contains(&change.key())) {
        Some(stray) => Err(stray.blame(unknown("body of this game", stray.key(), names))),
        None => Ok(()),
    }
}

/// The names that changes to a game's bodies go by.
pub(crate) fn body_names(game: &AnyGame) -> Vec<&str> {
    let mut names: Vec<&str> = game.spec().bodies.iter().map(|body| body.name.as_str()).collect();
    // A duel renames the second of two bodies that share a name, but changes go by the name in the file.
    let without_option = game.spec().name.split('+').next();
    if names.first().is_some_and(|name| without_option == Some(&format!("duel:{name},{name}"))) {
        names.truncate(1);
    }
    names
}

/// Normalises the changes so that they are equal however they were typed: keys are sorted, and `1e1` becomes 10.
pub(crate) fn resolved(changes: Value) -> Value {
    match changes {
        Value::Table(table) => {
            let sorted: BTreeMap<_, _> =
                table.into_iter().map(|(key, value)| (key, resolved(value))).collect();
            sorted.into()
        }
        Value::Float(number) => (number as i64).into(),
        other => other,
    }
}

/// Flattens a table of changes under `key` into the `KEY=VALUE` assignments that `--set` takes.
pub(crate) fn assignments(key: &str, changes: &Value) -> Vec<String> {
    match changes {
        Value::Table(table) => {
            table.iter().flat_map(|(part, inner)| assignments(&format!("{key}.{part}"), inner)).collect()
        }
        value => vec![format!("{key}={value}")],
    }
}

/// Applies each `--set KEY=VALUE`, and any `--seeds`, to the file.
pub(crate) fn changed(mut file: Node, assignments: &[String], seeds: Option<u64>) -> Result<Node> {
    for assignment in assignments {
        let malformed = || InputError::new(format!("--set takes KEY=VALUE, not `{assignment}`"));
        let (key, value) = assignment.split_once('=').ok_or_else(malformed)?;
        file.set(key, value, "--set")?;
        remove_other_budget(&mut file, key.trim());
    }
    seeds.map(|seeds| file.set("seeds", &seeds.to_string(), "--seeds")).transpose()?;
    Ok(file)
}

/// An experiment has one budget, so setting `key` to one in steps replaces one in episodes, and the reverse.
pub(crate) fn remove_other_budget(file: &mut Node, key: &str) {
    match key {
        "steps" => _ = file.take("episodes"),
        "episodes" => _ = file.take("steps"),
        _ => {}
    }
}

/// Applies the assignments to an empty file. Fails if they set a key outside the named `tables`.
pub(crate) fn alone(assignments: &[String], folder: &Folder, tables: &[&str]) -> Result<Node> {
    let file = changed(Node::parse(Source::new("--set", "", folder.clone()))?, assignments, None)?;
    file.only(tables)?;
    Ok(file)
}

/// The file as JSON with sorted keys, for a fingerprint that does not depend on their order.
pub(crate) fn sorted(file: &Node) -> serde_json::Value {
    let mut json = serde_json::to_value(file.to_toml()).unwrap_or_default();
    json.sort_all_objects();
    json
}
