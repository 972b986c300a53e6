//! Reads a scenario's `influence` key, which is a flag or a table of settings.

use super::super::model::Influence;
use super::MOST_TICKS;
use crate::board::Map;
use crate::input::{Node, Result};

/// The limit on combatants, since updating an influence map takes time quadratic in their number.
const MOST_COMBATANTS: usize = 2000;

/// Maps 1 + the distance to the number that a combatant's strength is divided by.
type Falloff = fn(f32) -> f32;
const FALLOFFS: [(&str, Falloff); 3] =
    [("linear", |far| far), ("square", |far| far * far), ("root", f32::sqrt)];

/// The default settings. The viewer also draws its influence layer with them when a scenario has no influence maps.
pub(crate) fn usual(map: &Map, most: i32) -> Influence {
    Influence { falloff: shares(map, FALLOFFS[0].1), threshold: 2.0, memory: 12, most }
}

fn shares(map: &Map, falloff: Falloff) -> Vec<f32> {
    (1..=map.width() + map.height()).map(|far| 1.0 / falloff(far as f32)).collect()
}

pub(super) fn read(file: &Node, map: &Map, combatants: usize, team_hp: &[u64]) -> Result<Option<Influence>> {
    let Some(key) = file.get("influence") else { return Ok(None) };
    if key.is_table() {
        key.only(&["falloff", "threshold", "memory"])?;
    } else if !key.flag()? {
        return Ok(None);
    }
    if file.get("food_chain").is_some() {
        return Err(key.error("influence is of sides, and a food chain has none"));
    } else if combatants > MOST_COMBATANTS {
        return Err(key.error(format!(
            "there are {combatants} combatants, and with influence the limit is {MOST_COMBATANTS}"
        )));
    }
    // The senses are bounded by the enemies' total hp, which is largest for the weakest team.
    let most = team_hp.iter().sum::<u64>() - team_hp.iter().min().unwrap_or(&0);
    let usual = usual(map, most as i32);
    let falloff =
        key.read_or("falloff", 0, |node| node.one_of("falloff", &FALLOFFS.map(|(name, _)| name)))?;
    Ok(Some(Influence {
        falloff: shares(map, FALLOFFS[falloff].1),
        threshold: key.read_or("threshold", usual.threshold, |node| Ok(node.real(0.0..=1e5)? as f32))?,
        memory: key.read_or("memory", usual.memory, |node| node.whole(1..=MOST_TICKS))?,
        ..usual
    }))
}
