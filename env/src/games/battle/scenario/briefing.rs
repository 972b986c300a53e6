//! Writes the briefing that scripted minds read.

use super::super::model::{Faction, Objective};
use super::field::Field;
use super::index_in;
use crate::briefing::{Briefing, Mission, Task};

/// The briefing for all of a scenario's maps, which differ only in where things are.
pub(super) fn write(fields: &[Field]) -> Briefing {
    let Field { factions, settings, optional, .. } = &fields[0];
    let mission = |(index, faction): (usize, &Faction)| Mission {
        team: faction.team,
        tasks: (0..faction.objectives.len()).map(|place| task_on_all(fields, index, place)).collect(),
        can_escape: faction.escape.is_some(),
    };
    let missions = factions.iter().enumerate().map(mission).collect();
    Briefing { missions, health_bands: settings.health_bands, food_chain: optional.chain.is_some() }
}

/// No sense tells which map is in play, so a zone to hold counts as every cell that it has on any map.
fn task_on_all(fields: &[Field], faction: usize, place: usize) -> Task {
    let mut all = task(&fields[0], faction, place);
    for field in &fields[1..] {
        if let (Task::Hold { cells: known, .. }, Task::Hold { cells, .. }) =
            (&mut all, task(field, faction, place))
        {
            cells.into_iter().for_each(|cell| _ = index_in(known, cell));
        }
    }
    all
}

fn task(Field { board, places, factions, settings, .. }: &Field, faction: usize, place: usize) -> Task {
    let Faction { objectives, facing, .. } = &factions[faction];
    let hold = |zone: usize, ticks: u32| {
        let (zone, hex) = (&places.zones[zone], |cell| board.ground(cell).hex);
        Task::Hold {
            ticks,
            cells: zone
                .cells
                .iter()
                .map(|&cell| (hex(cell) - hex(zone.middle[*facing])).bearing(*facing))
                .collect(),
        }
    };
    let points = objectives.iter().filter_map(|objective| {
        if let Objective::Score { points } = *objective { Some(points) } else { None }
    });
    match objectives[place] {
        // These lead to the control zone, if there is one.
        Objective::Eliminate | Objective::Score { .. } if place == 0 && settings.control.is_some() => {
            hold(settings.control.unwrap_or_default(), points.fold(settings.clock, u32::min))
        }
        Objective::Eliminate => Task::Eliminate,
        Objective::Hold { zone, ticks } => hold(zone, ticks),
        Objective::Flag { .. } => Task::Flag,
        Objective::Escort { .. } => Task::Escort,
        Objective::Slay { .. } => Task::Slay,
        Objective::Survive { .. } => Task::Survive,
        Objective::Score { .. } => Task::Score,
        Objective::Raid { .. } => Task::Raid,
    }
}
