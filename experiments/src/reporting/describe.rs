//! Describing a game, a body or a trainer.

use crate::base::{FileKind, Registry, Result, columns, numbers};
use hexgym_env::combat::{Body, Skill, SkillKind};
use hexgym_env::input::{Folder, Node};
use hexgym_env::{Axis, Bins, Game, Role, Sense, SenseKind, Spec};
use hexgym_trainers::{Key, Kind};
use serde_json::{Value, json};

/// The description of a game, a body or a kind of trainer, as JSON and as text.
pub fn describe(registry: &Registry, name: &str) -> Result<(Value, String)> {
    if let Some(kind) = registry.trainers.kinds().iter().find(|kind| kind.name() == name) {
        return Ok(describe_trainer(kind));
    }
    let (games, folder) = (&registry.games, Folder::default());
    let game = match games.load(name, &folder) {
        // A body has senses and actions only within a game, so describe its duel against itself.
        Err(_) if names_body(name, &folder) => games.load(&format!("duel:{name},{name}"), &folder),
        game => game,
    }?;
    Ok((game_json(game.spec()), game_text(game.spec())))
}

fn names_body(name: &str, folder: &Folder) -> bool {
    Body::built_in().any(|(known, _)| known == name)
        || folder
            .read(name)
            .and_then(Node::parse)
            .is_ok_and(|file| FileKind::of(&file) == Some(FileKind::Body))
}

fn describe_trainer(kind: &Kind) -> (Value, String) {
    let (mut settings, mut rows) = (Vec::new(), Vec::new());
    for Key { name, about, values, default } in kind.keys() {
        // A trainer that a user added declares neither values nor defaults.
        let [values, default] =
            [values, default].map(|words| Some(&**words).filter(|words| !words.is_empty()));
        settings.push(json!({"name": name, "about": about, "values": values, "default": default}));
        rows.push([name.to_string(), about.to_string()]);
        rows.extend(values.map(|values| [String::new(), format!("  values: {values}")]));
        rows.extend(default.map(|default| [String::new(), format!("  default: {default}")]));
    }
    let rows = columns(rows);
    let defaults = "Defaults can depend on the game; a run's experiment.toml shows the ones that it used.";
    let json = json!({"name": kind.name(), "about": kind.about(), "settings": settings});
    (json, format!("{}: {}\n{rows}{defaults}", kind.name(), kind.about()))
}

fn game_json(spec: &Spec) -> Value {
    let sense = |sense: &Sense| {
        let (least, most) = sense.bounds();
        let names = if let SenseKind::Category(names) = &sense.kind { Some(names) } else { None };
        json!({"name": sense.name, "about": sense.about, "least": least, "most": most, "names": names})
    };
    let role = |role: &Role| {
        json!({
            "name": role.name,
            "actions": role.actions,
            "senses": role.senses.iter().map(sense).collect::<Value>(),
            "observation_size": role.observation_size(),
            "table": role.table,
        })
    };
    let agents = spec.agents.iter().map(|seat| {
        let role = &spec.roles[seat.role];
        json!({
            "name": seat.name,
            "faction": spec.factions[seat.faction],
            "role": role.name,
            "body": seat.body.map(|body| &spec.bodies[body].name),
            "bodies": seat.bodies().iter().map(|&body| spec.bodies[body].name.as_str()).collect::<Value>(),
            "actions": seat.offered.iter().map(|action| role.actions[action].as_str()).collect::<Value>(),
        })
    });
    json!({
        "name": spec.name,
        "version": spec.version,
        "factions": spec.factions,
        "agents": agents.collect::<Value>(),
        "roles": spec.roles.iter().map(role).collect::<Value>(),
    })
}

fn game_text(spec: &Spec) -> String {
    let mut text = format!("{} (version {})\n\nfactions\n", spec.name, spec.version);
    text += &columns(
        spec.factions.iter().enumerate().map(|(faction, name)| [name.clone(), roster(spec, faction)]),
    );
    for body in &spec.bodies {
        let numbers = nonzero(numbers::of_body(body), &["sight", "leadership"]);
        let label = body.label.as_ref().map_or(String::new(), |label| format!(" ({label})"));
        let tags =
            if body.tags.is_empty() { String::new() } else { format!("; tags {}", body.tags.join(", ")) };
        text += &format!("\nbody {}{label}: {numbers}{tags}\n", body.name);
        text += &columns(body.skills.iter().map(skill_row));
    }
    for role in &spec.roles {
        text += &format!("\n{} actions\n  {}\n", role.name, role.actions.join(", "));
        text += &format!("\n{} senses ({} values in an observation)\n", role.name, role.observation_size());
        text += &columns(
            role.senses.iter().map(|sense| [sense.name.clone(), values(sense), sense.about.clone()]),
        );
        text +=
            &format!("\n{} table's default state\n{}", role.name, columns(role.table.iter().map(axis_row)));
    }
    text
}

/// A faction's members counted by body, such as `2 archer, 1 leader`.
fn roster(spec: &Spec, faction: usize) -> String {
    let mut kinds: Vec<(String, usize)> = Vec::new();
    for seat in spec.members(faction).map(|agent| &spec.agents[agent]) {
        let name = match &seat
            .bodies()
            .iter()
            .map(|&body| spec.bodies[body].name.as_str())
            .collect::<Vec<_>>()[..]
        {
            [] => spec.roles[seat.role].name.clone(),
            [only] => (*only).to_owned(),
            several => format!("drawn from {}", several.join(" or ")),
        };
        match kinds.iter_mut().find(|(kind, _)| *kind == name) {
            Some((_, count)) => *count += 1,
            None => kinds.push((name, 1)),
        }
    }
    kinds.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

fn skill_row(skill: &Skill) -> [String; 3] {
    let is_melee = skill.kind == SkillKind::Attack && skill.range == 1;
    let mut numbers = nonzero(numbers::of_skill(skill), if is_melee { &["range"] } else { &[] });
    numbers.extend(numbers::of_bonuses(skill).map(|(key, percent)| format!(", {key} {percent}")));
    numbers.extend(skill.cures.then_some(", cures"));
    if let Some(effect) = &skill.effect {
        let changes =
            [("attack", effect.attack), ("armour", effect.armour)].into_iter().filter(|(_, by)| *by != 0);
        let barred = effect.disables.iter().map(|kind| format!("no {}", kind.name()));
        let hp = (effect.hp != 0).then(|| format!("hp {:+} every {}", effect.hp, effect.every));
        let parts: Vec<String> =
            changes.map(|(what, by)| format!("{what} {by:+}")).chain(hp).chain(barred).collect();
        numbers += &format!("; {} for {} ticks", parts.join(", "), effect.ticks);
    }
    [skill.name.clone(), skill.kind.name().to_owned(), numbers]
}

/// Lists the positive numbers as text, leaving out the `hidden` keys and any dotted key.
fn nonzero(mut numbers: numbers::Numbers, hidden: &[&str]) -> String {
    numbers.retain(|(key, number)| *number > 0 && !key.contains('.') && !hidden.contains(key));
    numbers.iter().map(|(key, number)| format!("{key} {number}")).collect::<Vec<_>>().join(", ")
}

fn values(sense: &Sense) -> String {
    match &sense.kind {
        SenseKind::Flag => "flag".to_owned(),
        SenseKind::Category(names) => format!("1 of {}", names.len()),
        _ => format!("{} to {}", sense.bounds().0, sense.bounds().1),
    }
}

fn axis_row(axis: &Axis) -> [String; 2] {
    let bins = match &axis.bins {
        Bins::Edges(edges) => format!("new bins at {edges:?}").replace(".0,", ",").replace(".0]", "]"),
        Bins::Names(names) => names.join(", "),
    };
    [axis.sense.clone(), bins]
}
