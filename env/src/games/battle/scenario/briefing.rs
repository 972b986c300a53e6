//! Writes the briefing that scripted minds read.

use super::super::model::{Faction, Objective, Zone};
use crate::board::Board;
use crate::briefing::{Briefing, Mission, Task};

impl Briefing {
    pub(super) fn new(
        board: &Board,
        zones: &[Zone],
        factions: &[Faction],
        health_bands: bool,
        food_chain: bool,
    ) -> Self {
        let task = |objective: &Objective, facing: usize| match *objective {
            Objective::Eliminate => Task::Eliminate,
            Objective::Hold { zone, ticks } => {
                let middle = board.ground(zones[zone].middle[facing]).hex;
                let cells = zones[zone].cells.iter().map(|&cell| board.ground(cell).hex - middle);
                Task::Hold { ticks, cells: cells.map(|offset| offset.bearing(facing)).collect() }
            }
            Objective::Flag { .. } => Task::Flag,
            Objective::Escort { .. } => Task::Escort,
            Objective::Survive { .. } => Task::Survive,
            Objective::Score { .. } => Task::Score,
            Objective::Raid { .. } => Task::Raid,
        };
        let mission = |faction: &Faction| Mission {
            team: faction.team,
            tasks: faction.objectives.iter().map(|objective| task(objective, faction.facing)).collect(),
            can_escape: faction.escape.is_some(),
        };
        Self { missions: factions.iter().map(mission).collect(), health_bands, food_chain }
    }
}
