//! A faction's `objective` key.

use super::super::model::Objective;
use super::armies::{Armies, Army};
use super::places::Places;
use super::tables;
use crate::Agent;
use crate::input::{Node, Result, unknown};

const MOST_OBJECTIVES: usize = 16;

const KINDS: [(&str, &[&str]); 7] = [
    ("eliminate", &["kind"]),
    ("hold", &["kind", "zone", "ticks"]),
    ("flag", &["kind", "flag", "zone"]),
    ("escort", &["kind", "combatant", "zone"]),
    ("slay", &["kind", "combatant"]),
    ("survive", &["kind", "ticks"]),
    ("score", &["kind", "points"]),
];

pub(super) fn read(army: &Army, armies: &Armies, places: &Places, clock: u32) -> Result<Vec<Objective>> {
    let one = |table: &Node| {
        let any_kind = KINDS.map(|(_, keys)| keys).concat();
        table.only(&any_kind)?;
        let (kind, keys) = KINDS[table.need("kind")?.one_of("objective", &KINDS.map(|(name, _)| name))?];
        table.only_for_kind(kind, keys, &any_kind)?;
        let zone = || places.zone(table.need("zone")?);
        let ticks = || match table.need("ticks")?.whole(1..=u32::MAX)? {
            ticks if ticks > clock => {
                Err(table.need("ticks")?.error(format!("nobody can reach this: the clock stops at {clock}")))
            }
            ticks => Ok(ticks),
        };
        Ok(match kind {
            "eliminate" => Objective::Eliminate,
            "hold" => Objective::Hold { zone: zone()?, ticks: ticks()? },
            "flag" => {
                let flags = places.items.iter().enumerate().filter(|(_, item)| item.score.is_none());
                let (indices, names): (Vec<usize>, Vec<&str>) =
                    flags.map(|(index, item)| (index, item.name.as_str())).unzip();
                Objective::Flag { item: indices[table.need("flag")?.one_of("flag", &names)?], zone: zone()? }
            }
            "escort" => {
                let names: Vec<&str> = armies.recruits[army.members.clone()]
                    .iter()
                    .map(|recruit| recruit.name.as_str())
                    .collect();
                let named = table.need("combatant")?;
                let agent = army.members.start + named.one_of("member", &names)?;
                if !armies.recruits[agent].always_takes_part {
                    return Err(named.error(
                        "this member is left out when its army is drawn small, so it cannot be escorted",
                    ));
                }
                Objective::Escort { agent, zone: zone()? }
            }
            "slay" => Objective::Slay { agent: read_quarry(table.need("combatant")?, army, armies)? },
            "survive" => Objective::Survive { ticks: ticks()? },
            _ => Objective::Score { points: table.need("points")?.whole(1..=u32::MAX)? },
        })
    };
    match tables(army.table, "objective", MOST_OBJECTIVES)? {
        [] => match army.table.get("home") {
            Some(home) => Ok(vec![Objective::Raid { home: places.zone(home)? }]),
            None => Ok(vec![Objective::Eliminate]),
        },
        given => given.iter().map(one).collect(),
    }
}

/// The enemy of `army` that a `slay` objective names.
fn read_quarry(named: &Node, army: &Army, armies: &Armies) -> Result<Agent> {
    let (name, teams, recruits) = (named.text()?, armies.teams()?, &armies.recruits);
    let is_enemy =
        |agent: Agent| teams[recruits[agent].faction] != teams[recruits[army.members.start].faction];
    match recruits.iter().position(|recruit| recruit.name == name) {
        None if armies.bodies.iter().any(|body| body.name == name) => Err(named.error(format!(
            "`{name}` is a body, and this must name one combatant; give that member `name = \"{name}\"`"
        ))),
        None => {
            let enemies = (0..recruits.len()).filter(|&agent| is_enemy(agent));
            Err(named.blame(unknown("enemy", name, enemies.map(|agent| &recruits[agent].name))))
        }
        Some(agent) if !is_enemy(agent) => {
            Err(named
                .error(format!("`{name}` is on the side of `{}`, which can slay only an enemy", army.name)))
        }
        Some(agent) if !recruits[agent].always_takes_part => {
            Err(named.error("this enemy is left out when its army is drawn small, so it cannot be slain"))
        }
        Some(agent) => Ok(agent),
    }
}
