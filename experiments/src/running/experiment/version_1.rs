//! The migration of experiment files in format version 1.
//!
//! Such a file lists every setting that version 1 had. This module supplies the settings added since. It also restores
//! version 1's default state features, because the genomes and networks in its checkpoints are laid out by them.

use crate::base::Registry;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Axis, Game, Spec};
use hexgym_trainers::Task;
use toml::Table;

/// The settings added after version 1, each with the value that keeps version 1's behaviour.
const LATER_SETTINGS: [(&str, &str); 13] = [
    ("teacher", "none"),
    ("lambda", "0"),
    ("keep", "last"),
    ("stall", "0"),
    ("margin", "0"),
    ("fitness", "survival"),
    ("otherwise", "none"),
    ("magnet", "0"),
    ("averaging", "1"),
    ("tremble", "0"),
    ("barrier", "0"),
    ("one_hot", "0"),
    ("credit", "fired"),
];

pub(super) struct Upgraded {
    pub file: Node,
    /// Each table and key that was added.
    added: Vec<[&'static str; 2]>,
}

pub(super) fn upgrade(file: &Node, task: &mut Task, registry: &Registry) -> Result<Upgraded> {
    if let Some(state) = battle_state(task.game.spec()) {
        task.default_states[0] = state;
    }
    let mut upgraded = Upgraded { file: file.clone(), added: Vec::new() };
    for name in ["trainer", "opponent"] {
        let Some(table) = file.get(name) else { continue };
        let named = table.get("kind").and_then(|kind| kind.text().ok());
        let Some(kind) = registry.trainers.kinds().iter().find(|kind| Some(kind.name()) == named) else {
            continue;
        };
        for (key, value) in LATER_SETTINGS {
            if table.get(key).is_none() && kind.settings().iter().any(|(known, _)| *known == key) {
                upgraded.file.set(&format!("{name}.{key}"), value, "format version 1")?;
                upgraded.added.push([name, key]);
            }
        }
    }
    Ok(upgraded)
}

impl Upgraded {
    /// Removes the added keys from the resolved settings, so that their fingerprint still names the same sweep folders.
    pub fn remove_added_keys(&self, resolved: &mut Table) {
        for &[name, added] in &self.added {
            if let Some(table) = resolved.get_mut(name).and_then(toml::Value::as_table_mut) {
                table.retain(|key, _| key != added);
            }
        }
    }
}

/// Version 1's default state features for a combatant in a battle with no home ground and no food chain.
fn battle_state(spec: &Spec) -> Option<Vec<Axis>> {
    let role = &spec.roles[0];
    role.table.iter().find(|axis| axis.sense == "foes_in_reach")?;
    let costs = spec.bodies.iter().flat_map(|body| &body.skills).map(|skill| skill.cost);
    let dearest = costs.max().unwrap_or(0).max(2);
    let beyond_reach = role.senses[role.sense("reach")?].bounds().1.max(2.0) + 1.0;
    Some(vec![
        Axis::edges("fp", [1.0, dearest as f32]),
        Axis::edges("hp_percent", [35.0]),
        Axis::edges("threat", [1.0]),
        Axis::edges("foes_in_reach", [1.0]),
        Axis::edges("foe.distance", [1.0, 2.0, beyond_reach]),
    ])
}
