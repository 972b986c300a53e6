//! Warnings about a mind that plays a game which it does not wholly fit.

use hexgym_env::{AnyGame, Game};
use hexgym_minds::{Blueprint, Side};
use std::collections::BTreeSet;

/// Every warning about the minds of a game's factions.
pub(crate) fn of_sides(sides: &[Side], game: &AnyGame) -> BTreeSet<String> {
    sides
        .iter()
        .enumerate()
        .flat_map(|(faction, (name, mind))| warnings(name, &**mind, game, faction))
        .collect()
}

/// Every warning about `mind`, known as `name`, when it plays `faction`.
pub(crate) fn warnings(name: &str, mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> Vec<String> {
    missing(name, mind, game, faction).into_iter().chain(unusable(name, mind, game, faction)).collect()
}

/// Names the bodies and actions that the mind has and the game lacks.
pub fn missing(name: &str, mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> Option<String> {
    let (spec, role) = (game.spec(), mind.role(game.spec()));
    let (mut kinds, mut names) = (BTreeSet::new(), BTreeSet::new());
    for agent in
        spec.members(faction).filter(|&agent| role.is_none_or(|role| role == spec.agents[agent].role))
    {
        // Asking binds the mind, so only one of the agents that are alike is asked.
        let part = mind.delegate(spec, agent).ok().flatten().map(|part| std::ptr::from_ref(part).addr());
        if kinds.insert((spec.agents[agent].role, spec.agents[agent].body, part)) {
            names.extend(mind.missing(spec, agent));
        }
    }
    let names = Vec::from_iter(names).join(", ");
    (!names.is_empty()).then(|| format!("{name} plays without what {} lacks: {names}", spec.name))
}

/// Names the actions that are in the game, but only in other factions' bodies.
fn unusable(name: &str, mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> Option<String> {
    let spec = game.spec();
    let offered = spec.offered(spec.members(faction).filter(|&agent| spec.agents[agent].role == 0));
    let unusable =
        |action: &&String| spec.roles[0].action(action).is_some_and(|action| !offered.contains(action));
    let unusable: Vec<&str> = mind.actions().iter().filter(unusable).map(String::as_str).collect();
    (!unusable.is_empty()).then(|| {
        format!("{name} plays `{}`, which can never {}", spec.factions[faction], unusable.join(" or "))
    })
}
