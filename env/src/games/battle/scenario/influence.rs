//! Reads a scenario's `influence` key, which is a flag or a table of settings.

use super::super::model::{Faction, Falloff, Influence};
use super::MOST_TICKS;
use super::armies::Armies;
use crate::board::Map;
use crate::input::{Node, Result};

/// The limit on combatants. With a low threshold each one influences every other's cell, which takes quadratic time.
const MOST_COMBATANTS: usize = 2000;

const FALLOFFS: [(&str, Falloff); 3] =
    [("linear", Falloff::Linear), ("square", Falloff::Square), ("root", Falloff::Root)];

pub(super) fn read(
    file: &Node,
    map: &Map,
    armies: &Armies,
    factions: &[Faction],
) -> Result<Option<Influence>> {
    let combatants = armies.recruits.len();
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
    let mut team_hp = vec![0; factions.iter().map(|faction| faction.team + 1).max().unwrap_or(0)];
    for recruit in &armies.recruits {
        let stoutest = recruit.bodies.iter().map(|&(body, _)| armies.bodies[body].hp).max();
        team_hp[factions[recruit.faction].team] += u64::from(stoutest.unwrap_or(0));
    }
    let most = team_hp.iter().sum::<u64>() - team_hp.iter().min().unwrap_or(&0);
    let falloff = key.read_or("falloff", Falloff::Linear, |node| {
        Ok(FALLOFFS[node.one_of("falloff", &FALLOFFS.map(|(name, _)| name))?].1)
    })?;
    let threshold =
        key.read_or("threshold", Influence::THRESHOLD, |node| Ok(node.real(0.0..=1e5)? as f32))?;
    let strongest = armies.bodies.iter().map(|body| body.hp).max().unwrap_or(0) as f32;
    let range =
        (0..map.width() + map.height()).rfind(|&distance| strongest * falloff.share(distance) >= threshold);
    Ok(Some(Influence {
        falloff,
        threshold,
        range: range.unwrap_or(0) as i32,
        memory: key.read_or("memory", 12, |node| node.whole(1..=MOST_TICKS))?,
        most: most as i32,
    }))
}
