//! A faction's `objective` key.

use super::super::model::Objective;
use super::armies::{Armies, Army};
use super::places::Places;
use super::tables;
use crate::input::{Node, Result};

const MOST_OBJECTIVES: usize = 16;

const KINDS: [(&str, &[&str]); 6] = [
    ("eliminate", &["kind"]),
    ("hold", &["kind", "zone", "ticks"]),
    ("flag", &["kind", "flag", "zone"]),
    ("escort", &["kind", "combatant", "zone"]),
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
