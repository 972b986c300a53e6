//! Errors and warnings for a mind that does not wholly fit its seat.

use hexgym_env::combat::SkillKind;
use hexgym_env::input::{InputError, Node, Result, Source, unknown};
use hexgym_env::{Agent, AnyGame, Game};
use hexgym_minds::{Blueprint, Side};
use std::collections::BTreeSet;
use std::path::Path;
use toml::Value;

/// Runs [`check_seat`] on each faction's mind, and collects the [`warnings`] about all of them.
pub(crate) fn of_sides(sides: &[Side], game: &AnyGame) -> Result<BTreeSet<String>> {
    let mut all = BTreeSet::new();
    for (faction, (name, mind)) in sides.iter().enumerate() {
        check_seat(name, &**mind, game, faction)?;
        all.extend(warnings(name, &**mind, game, faction));
    }
    Ok(all)
}

/// Refuses to seat a stored mind as `faction` if it knows none of that faction's attacks but can attack in another
/// seat. It could never hit there, so its results would not measure its strength.
pub fn check_seat(name: &str, mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> Result<()> {
    let (factions, own) = (&game.spec().factions, home(mind, game));
    if own == faction
        || can_attack(mind, game, faction)
        || !can_attack(mind, game, own)
        || mind.file().is_none()
    {
        return Ok(());
    }
    Err(InputError::new(format!(
        "{name} cannot play `{}`, since it knows none of that seat's attacks; it was trained for the seat `{}`",
        factions[faction], factions[own]
    )))
}

/// The seat in which to score a mind if the user names none. A mind from self-play or a league can play every seat, so the
/// seat of the run that holds it comes first.
pub(crate) fn usual_seat((name, mind): &Side, game: &AnyGame) -> usize {
    let Some(path) = Path::new(name).canonicalize().ok().filter(|_| mind.file().is_some()) else {
        return mind.file().map_or(0, |_| home(&**mind, game));
    };
    let seat_of_run = |folder: &Path| {
        let file = Node::parse(Source::open(&folder.join("experiment.toml")).ok()?).ok()?;
        let seat = file.get("seat").filter(|_| file.get("version").is_some())?.text().ok()?;
        game.spec().factions.iter().position(|faction| faction == seat)
    };
    let fits = |&seat: &usize| {
        unusable(mind.actions(), game, seat).is_empty() || was_trained_for(&**mind, game, seat)
    };
    // The deepest mind is a snapshot, such as `seed-0/snapshots/100/mind.json`. A rival played against the run's seat.
    let is_rival = path.ancestors().take(2).any(|folder| folder.ends_with("rival"));
    let stored = path.ancestors().take(5).find_map(seat_of_run).filter(|_| !is_rival);
    stored.filter(fits).unwrap_or_else(|| home(&**mind, game))
}

/// The faction that suits the mind best: the one that can use the most of its actions, or the first of those tied.
pub(crate) fn home(mind: &dyn Blueprint, game: &AnyGame) -> usize {
    let mut actions = mind.actions().to_vec();
    if let Some(file) = mind.file().filter(|_| actions.is_empty()) {
        let json = serde_json::from_str(file.text()).ok();
        gather_actions(&json.unwrap_or_else(|| file.inline()), &mut actions);
    }
    (0..game.spec().factions.len())
        .min_by_key(|&faction| unusable(&actions, game, faction).len())
        .unwrap_or(0)
}

/// Adds the actions that a written mind's rules or a tier's mistakes name.
fn gather_actions(value: &Value, actions: &mut Vec<String>) {
    for (key, inner) in value.as_table().into_iter().flatten() {
        for item in inner.as_array().map_or(std::slice::from_ref(inner), Vec::as_slice) {
            actions.extend(
                item.as_str()
                    .filter(|_| ["do", "instead_of", "does"].contains(&key.as_str()))
                    .map(str::to_owned),
            );
            gather_actions(item, actions);
        }
    }
}

/// The index of the faction that the user named.
pub(crate) fn named_seat(name: &str, game: &AnyGame) -> Result<usize> {
    let factions = &game.spec().factions;
    factions.iter().position(|known| known == name).ok_or_else(|| unknown("seat", name, factions))
}

/// The faction that the user named, or else the mind's [`usual_seat`].
pub(crate) fn seat(named: Option<&str>, mind: &Side, game: &AnyGame) -> Result<usize> {
    named.map_or_else(|| Ok(usual_seat(mind, game)), |name| named_seat(name, game))
}

/// Whether the mind knows one of the faction's attacks. Only a duel can make this false, because a battle has attacks
/// that every body shares.
fn can_attack(mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> bool {
    let spec = game.spec();
    let skills = spec
        .members(faction)
        .flat_map(|agent| spec.agents[agent].bodies())
        .flat_map(|&body| &spec.bodies[body].skills);
    let mut attacks = skills.filter(|skill| skill.kind == SkillKind::Attack).peekable();
    spec.briefing.is_some()
        || attacks.peek().is_none()
        || attacks.any(|skill| mind.actions().contains(&skill.name))
}

/// The warnings about `mind` when it plays `faction`. They refer to the mind as `name`.
pub fn warnings(name: &str, mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> Vec<String> {
    let (spec, unusable) = (game.spec(), unusable(mind.actions(), game, faction).join(" or "));
    let unusable = (!unusable.is_empty() && !was_trained_for(mind, game, faction))
        .then(|| format!("{name} plays `{}`, which can never {unusable}", spec.factions[faction]));
    let doubts = doubts(mind, game, faction).into_iter().map(|doubt| format!("{name}: {doubt}"));
    missing(name, mind, game, faction).into_iter().chain(unusable).chain(doubts).collect()
}

/// A warning that lists the bodies and actions that the mind refers to and the game lacks, if there are any.
pub(crate) fn missing(name: &str, mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> Option<String> {
    let names = gather(mind, game, faction, |agent| mind.missing(game.spec(), agent));
    let names = Vec::from_iter(names).join(", ");
    (!names.is_empty()).then(|| format!("{name} plays without what {} lacks: {names}", game.spec().name))
}

/// Collects the mind's [`Blueprint::doubts`] over the agents that it plays in `faction`.
pub(crate) fn doubts(mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> BTreeSet<String> {
    gather(mind, game, faction, |agent| mind.doubts(game.spec(), agent))
}

/// Collects what `ask` returns for the agents that the mind plays. Asking binds the mind, so only one agent is asked
/// for each combination of role, body and delegate.
fn gather(
    mind: &dyn Blueprint,
    game: &AnyGame,
    faction: usize,
    ask: impl Fn(Agent) -> Vec<String>,
) -> BTreeSet<String> {
    let (spec, role, mut kinds) = (game.spec(), mind.role(game.spec()), BTreeSet::new());
    let is_first_of_its_kind = |&agent: &Agent| {
        let part = mind.delegate(spec, agent).ok().flatten().map(|part| std::ptr::from_ref(part).addr());
        kinds.insert((spec.kind_of(agent), part))
    };
    let played =
        spec.members(faction).filter(|&agent| role.is_none_or(|role| role == spec.agents[agent].role));
    played.filter(is_first_of_its_kind).flat_map(ask).collect()
}

/// Those of `actions` that exist in the game, but that only other factions' bodies have.
fn unusable<'a>(actions: &'a [String], game: &AnyGame, faction: usize) -> Vec<&'a str> {
    let spec = game.spec();
    let offered = spec.offered(spec.members(faction).filter(|&agent| spec.agents[agent].role == 0));
    let unusable =
        |action: &&String| spec.roles[0].action(action).is_some_and(|action| !offered.contains(action));
    actions.iter().filter(unusable).map(String::as_str).collect()
}

/// Whether a stored mind knows an action that only this faction has. Self-play gives such a mind, for every seat at once.
fn was_trained_for(mind: &dyn Blueprint, game: &AnyGame, faction: usize) -> bool {
    let spec = game.spec();
    let combatants = || (0..spec.agents.len()).filter(|&agent| spec.agents[agent].role == 0);
    let [own, others] = [true, false].map(|is_own| {
        spec.offered(combatants().filter(|&agent| (spec.agents[agent].faction == faction) == is_own))
    });
    let mut known = mind.actions().iter().filter_map(|action| spec.roles[0].action(action));
    known.any(|action| own.contains(action) && !others.contains(action)) && mind.file().is_some()
}
