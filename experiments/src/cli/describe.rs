//! `hexgym describe`.

use super::Context;
use super::file_kind::FileKind;
use crate::base::{Result, columns};
use hexgym_env::combat::{Body, Skill, SkillKind};
use hexgym_env::input::{Folder, Node};
use hexgym_env::{Axis, Bins, Game, Role, Sense, SenseKind, Spec};
use hexgym_trainers::Kind;
use serde_json::{Value, json};

/// Show a game's factions, bodies, senses and actions, or a trainer's settings
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hexgym describe duel:soldier,brute\n  hexgym describe q-learning")]
pub(super) struct Describe {
    /// A game, a body, or a kind of trainer (see `hexgym list`)
    game: String,
}

impl Describe {
    pub fn run(&self, context: &Context) -> Result<()> {
        context.registry.trainers.check_installed(&self.game)?;
        if let Some(kind) = context.registry.trainers.kinds().iter().find(|kind| kind.name() == self.game) {
            return describe_trainer(context, kind);
        }
        let (name, games, folder) = (&self.game, &context.registry.games, Folder::default());
        let game = match games.load(name, &folder) {
            // A body's senses and actions are those of its duel.
            Err(_) if names_body(name, &folder) => games.load(&format!("duel:{name},{name}"), &folder),
            game => game,
        }?;
        context.print(&game_json(game.spec()), &game_text(game.spec()))
    }
}

fn names_body(name: &str, folder: &Folder) -> bool {
    Body::built_in().any(|(known, _)| known == name)
        || folder
            .read(name)
            .and_then(Node::parse)
            .is_ok_and(|file| FileKind::of(&file) == Some(FileKind::Body))
}

fn describe_trainer(context: &Context, kind: &Kind) -> Result<()> {
    let settings: Vec<Value> =
        kind.settings().iter().map(|(key, about)| json!({"name": key, "about": about})).collect();
    let rows = columns(kind.settings().iter().map(|&setting| <[&str; 2]>::from(setting)));
    let defaults = "Defaults can depend on the game; a run's experiment.toml shows the ones that it used.";
    let json = json!({"name": kind.name(), "about": kind.about(), "settings": settings});
    context.print(&json, &format!("{}: {}\n{rows}{defaults}", kind.name(), kind.about()))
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
        let Body { name, hp, fp, attack, armour, block, evasion, .. } = body;
        let numbers = [
            ("hp", hp),
            ("fp", fp),
            ("attack", attack),
            ("armour", armour),
            ("block", block),
            ("evasion", evasion),
            ("ammunition", &body.ammunition),
        ];
        text +=
            &format!("\nbody {name}: {}\n{}", nonzero(&numbers), columns(body.skills.iter().map(skill_row)));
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
    let mut kinds: Vec<(&str, usize)> = Vec::new();
    for seat in spec.members(faction).map(|agent| &spec.agents[agent]) {
        let name = seat.body.map_or(&spec.roles[seat.role].name, |body| &spec.bodies[body].name);
        match kinds.iter_mut().find(|(kind, _)| kind == name) {
            Some((_, count)) => *count += 1,
            None => kinds.push((name, 1)),
        }
    }
    kinds.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

fn skill_row(skill: &Skill) -> [String; 3] {
    let Skill { attack, guard, .. } = skill;
    let mut numbers = nonzero(&[
        ("ticks", &skill.ticks),
        ("cost", &skill.cost),
        ("hit", &attack.hit),
        ("power", &attack.power),
        ("critical", &attack.critical),
        ("critical_power", &attack.critical_power),
        ("fatigue", &attack.fatigue),
        ("stun", &attack.stun),
        ("block", &guard.block),
        ("absorb", &guard.absorb),
        ("dodge", &guard.dodge),
        ("restores", &skill.restores),
        ("range", &if skill.kind == SkillKind::Attack && skill.range == 1 { 0 } else { skill.range }),
        ("shots", &skill.shots),
        ("uses", &skill.uses.unwrap_or(0)),
    ]);
    if let Some(effect) = &skill.effect {
        let changes =
            [("attack", effect.attack), ("armour", effect.armour)].into_iter().filter(|(_, by)| *by != 0);
        let barred = effect.disables.iter().map(|kind| format!("no {}", kind.name()));
        let parts: Vec<String> = changes.map(|(what, by)| format!("{what} {by:+}")).chain(barred).collect();
        numbers += &format!("; {} for {} ticks", parts.join(", "), effect.ticks);
    }
    [skill.name.clone(), skill.kind.name().to_owned(), numbers]
}

fn nonzero(numbers: &[(&str, &u32)]) -> String {
    let shown =
        numbers.iter().filter(|(_, number)| **number > 0).map(|(key, number)| format!("{key} {number}"));
    shown.collect::<Vec<_>>().join(", ")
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
