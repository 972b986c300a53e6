//! The data that the replay page shows, as JSON. A frame holds only what changed since the previous one.

use crate::base::terrain_effects;
use crate::watching::{Recorder, Replay, Step, Told, narrate};
use hexgym_env::scene::{Colour, Scene, Stage, faction_colours, terrain_colour};
use hexgym_env::{Agent, AnyGame, AnyState, Game, Role, SenseKind, Spec};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub(super) fn of(replay: &Replay, game: &AnyGame) -> String {
    let mut recorder = Recorder::again(game, replay);
    let (spec, stage, colours) =
        (game.spec(), Stage::of(game, &recorder.position().state), faction_colours(&game.spec().factions));
    let faction = |(faction, name): (usize, &String)| {
        let objectives: Vec<_> = stage.iter().flat_map(|stage| stage.objectives(faction)).collect();
        let team = stage.map_or(faction, |stage| stage.team(faction));
        json!({"name": name, "mind": replay.minds[faction], "colour": css(colours[faction]), "team": team, "objectives": objectives})
    };
    let setting = json!({
        "game": spec.name,
        "result": replay.end.in_words(),
        "factions": spec.factions.iter().enumerate().map(faction).collect::<Value>(),
        "agents": (0..spec.agents.len()).map(|agent| about_agent(spec, stage, agent)).collect::<Value>(),
        "roles": spec.roles.iter().map(about_role).collect::<Value>(),
        "reasons": replay.reasons,
        "map": stage.map(|stage| about_map(spec, stage)),
    });
    let mut text = format!("{{\"setting\":{setting},\"frames\":[");
    let mut camera = Camera { game, scene: Scene::default(), senses: vec![Vec::new(); spec.agents.len()] };
    for step in &replay.steps {
        text += &format!("{},", camera.frame(&recorder.position().state, step));
        recorder.repeat(replay, step);
    }
    let end = Step { tick: replay.end.tick, choices: Vec::new(), events: Vec::new() };
    let state = &recorder.position().state;
    let why = stage.map_or_else(|| explain_duel(game, state, replay), |stage| stage.explain_end(state));
    text + &format!("{}],\"why\":{}}}", camera.frame(state, &end), json!(why))
}

/// Says why a duel ended. For a game with no combatants, the text is empty unless the episode was cut off.
fn explain_duel(game: &AnyGame, state: &AnyState, replay: &Replay) -> String {
    let figures = Scene::of(game, state).figures;
    let fallen = figures.iter().zip(&game.spec().agents).filter(|(figure, _)| !figure.present);
    match fallen.map(|(_, seat)| format!("{} has fallen", seat.name)).collect::<Vec<_>>() {
        _ if replay.end.cut_off => "the time limit has come".to_owned(),
        fallen => fallen.join(", and "),
    }
}

fn css([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn about_agent(spec: &Spec, stage: Option<Stage>, agent: Agent) -> Value {
    let (seat, drawn) = (&spec.agents[agent], stage.map(|stage| stage.body(agent)));
    let is_absent = drawn == Some(None) && !seat.bodies().is_empty();
    let body =
        drawn.flatten().or(seat.bodies().first().copied()).map(|body| &spec.bodies[body]).map(|body| {
            let kinds: Value = body.skills.iter().map(|skill| (&skill.name, skill.kind.name())).collect();
            let areas: Value = body
                .skills
                .iter()
                .filter(|skill| skill.area > 0)
                .map(|skill| (&skill.name, skill.area))
                .collect();
            json!({
                "name": body.shown_name(),
                "tags": body.tags,
                "hp": body.hp,
                "fp": body.fp,
                "sight": body.sight,
                "kinds": kinds,
                "areas": areas,
            })
        });
    json!({"name": spec.shown_name(agent), "faction": seat.faction, "role": seat.role, "body": body, "absent": is_absent})
}

fn about_role(role: &Role) -> Value {
    let senses = role.senses.iter().map(|sense| {
        let names = if let SenseKind::Category(names) = &sense.kind { Some(names) } else { None };
        json!({"name": sense.name, "about": sense.about, "names": names})
    });
    json!({"actions": role.actions, "senses": senses.collect::<Value>()})
}

fn about_map(spec: &Spec, stage: Stage) -> Value {
    let map = stage.map();
    let terrains = map.terrains().iter().map(|terrain| {
        json!({"name": terrain.name, "colour": css(terrain_colour(terrain)), "effects": terrain_effects(terrain), "opaque": terrain.opaque, "cover": terrain.cover})
    });
    let index = |(x, y)| map.terrains().iter().position(|terrain| std::ptr::eq(terrain, map.terrain(x, y)));
    let lookers: BTreeMap<u32, Agent> = (0..spec.agents.len())
        .filter_map(|agent| Some((spec.bodies[stage.body(agent)?].sight, agent)))
        .collect();
    json!({
        "width": map.width(),
        "height": map.height(),
        "terrains": terrains.collect::<Value>(),
        "cells": map.places().map(index).collect::<Value>(),
        "influence": stage.influence(),
        "zones": stage.zones().collect::<Vec<_>>(),
        "sight": lookers.into_iter().map(|(sight, agent)| (sight.to_string(), fields_of_view(stage, agent, sight as usize))).collect::<Value>(),
    })
}

/// The field of view from every cell, as hexadecimal digits. Each cell has a bitmap of the square of side `2 * sight +
/// 1` centred on it, row by row and lowest bit first.
fn fields_of_view(stage: Stage, agent: Agent, sight: usize) -> String {
    let (side, mut text) = (2 * sight + 1, String::new());
    for (x, y) in stage.map().places() {
        let mut digits = vec![0; (side * side).div_ceil(4)];
        for [seen_x, seen_y] in stage.field_of_view(agent, [x, y]) {
            let bit = (seen_y + sight - y) * side + seen_x + sight - x;
            digits[bit / 4] |= 1 << (bit % 4);
        }
        text.extend(digits.into_iter().filter_map(|digit| char::from_digit(digit, 16)));
    }
    text
}

/// Makes frames. It remembers what earlier frames showed, so that each holds only the changes.
struct Camera<'a> {
    game: &'a AnyGame,
    scene: Scene,
    /// Each agent's sense values at its last choice.
    senses: Vec<Vec<f32>>,
}

impl Camera<'_> {
    fn frame(&mut self, state: &AnyState, step: &Step) -> Value {
        let (spec, scene) = (self.game.spec(), Scene::of(self.game, state));
        let changed = scene
            .figures
            .iter()
            .enumerate()
            .filter(|(agent, figure)| self.scene.figures.get(*agent) != Some(figure));
        let event = |(tick, event): &(u32, _)| {
            let (Told { agent, target, text }, mut json) =
                (narrate(spec, event, |agent| spec.shown_name(agent))?, json!(event));
            (json["tick"], json["agent"], json["target"], json["text"]) =
                (json!(tick), json!(agent), json!(target), json!(text));
            Some(json)
        };
        let choice = |&(agent, action, reason)| {
            json!([agent, action, reason, Self::sensed(self.game, &mut self.senses[agent], state, agent)])
        };
        let frame = json!({
            "tick": step.tick,
            "figures": changed.collect::<Vec<_>>(),
            "things": (scene.things != self.scene.things).then_some(&scene.things),
            "scores": scene.scores,
            "progress": scene.progress,
            "text": scene.figures.is_empty().then(|| self.game.draw(state)),
            "choices": step.choices.iter().map(choice).collect::<Value>(),
            "events": step.events.iter().filter_map(event).collect::<Value>(),
        });
        self.scene = scene;
        frame
    }

    /// A flat list of the index and value of each sense that differs from `last`, which starts as zeros and is updated.
    fn sensed(game: &AnyGame, last: &mut Vec<f32>, state: &AnyState, agent: Agent) -> Vec<Value> {
        last.resize(game.spec().role_of(agent).senses.len(), 0.0);
        let mut changes = Vec::new();
        for (sense, last) in last.iter_mut().enumerate() {
            let value = game.sense(state, agent, sense);
            if std::mem::replace(last, value) != value {
                changes.extend([
                    json!(sense),
                    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) },
                ]);
            }
        }
        changes
    }
}
