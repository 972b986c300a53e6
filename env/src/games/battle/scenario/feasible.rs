//! Checks that everyone has room to start, and that each objective can be reached.

use super::super::model::{Faction, Objective, Optional, Start};
use super::armies::{Armies, Recruit};
use super::places::Places;
use crate::board::{Board, Cell, Travel};
use crate::input::Result;
use std::collections::BTreeSet;

pub(super) fn check(
    armies: &Armies,
    factions: &[Faction],
    board: &Board,
    places: &Places,
    optional: &Optional,
) -> Result<()> {
    check_starts(armies, board, places)?;
    let reach = Reach { armies, board, places };
    let ground: Vec<Vec<bool>> =
        factions.iter().map(|faction| reach.of(&armies.recruits[faction.members.clone()])).collect();
    for (index, (faction, army)) in factions.iter().zip(&armies.armies).enumerate() {
        let reaches = |cell: &Cell| ground[index][*cell as usize];
        for (place, objective) in faction.objectives.iter().enumerate() {
            let possible = match *objective {
                Objective::Eliminate => (0..factions.len()).any(|enemy| {
                    factions[enemy].team != faction.team && reach.can_meet(&ground[index], &ground[enemy])
                }),
                Objective::Hold { zone, .. } => places.zones[zone].cells.iter().any(reaches),
                Objective::Flag { item, zone } => {
                    reaches(&places.items[item].at) && places.zones[zone].cells.iter().any(reaches)
                }
                Objective::Escort { agent, zone } => {
                    let own = reach.of(&armies.recruits[agent..=agent]);
                    places.zones[zone].cells.iter().any(|&cell| own[cell as usize])
                }
                Objective::Survive { .. } => true,
                Objective::Raid { home } => places.items.iter().any(|item| {
                    item.score.is_some() && reaches(&item.at) && !places.zones[home].holds(item.at)
                }),
                Objective::Score { .. }
                    if optional.chain.as_ref().is_some_and(|chain| {
                        let allies = armies
                            .recruits
                            .iter()
                            .filter(|recruit| factions[recruit.faction].team == faction.team);
                        allies.into_iter().any(|recruit| chain.can_score(recruit.body))
                    }) =>
                {
                    true
                }
                Objective::Score { points } => {
                    let allied = |cell: Cell| {
                        (0..factions.len())
                            .any(|ally| factions[ally].team == faction.team && ground[ally][cell as usize])
                    };
                    places
                        .items
                        .iter()
                        .filter(|item| allied(item.at))
                        .filter(|item| optional.home.iter().all(|home| home.is_abroad(faction.team, item.at)))
                        .filter_map(|item| item.score)
                        .sum::<u32>()
                        >= points
                }
            };
            if !possible {
                let table = army
                    .table
                    .get("objective")
                    .and_then(|list| list.one_or_many().get(place))
                    .unwrap_or(army.table);
                return Err(table.error(format!(
                    "nobody in `{}` can reach {}",
                    army.name,
                    what_is_needed(objective)
                )));
            }
        }
    }
    Ok(())
}

fn what_is_needed(objective: &Objective) -> &'static str {
    match objective {
        Objective::Eliminate => "an enemy, so it cannot eliminate them",
        Objective::Flag { .. } => "both the flag and the zone",
        Objective::Escort { .. } => "the zone with the escorted combatant",
        Objective::Raid { .. } => "the enemy's food",
        Objective::Score { .. } => "enough food for that score",
        Objective::Hold { .. } | Objective::Survive { .. } => "the zone",
    }
}

fn check_starts(armies: &Armies, board: &Board, places: &Places) -> Result<()> {
    let travel = |recruit: &Recruit| armies.bodies[recruit.body].travel;
    let mut given = BTreeSet::new();
    for recruit in &armies.recruits {
        let Start::At(cell) = recruit.start else { continue };
        if !board.admits(cell, travel(recruit)) {
            let terrain = board.terrain(cell).map_or("", |terrain| &terrain.name);
            return Err(recruit
                .start_key
                .error(format!("{} would start inside {terrain}, which it cannot enter", recruit.name)));
        } else if !given.insert(cell) {
            return Err(recruit.start_key.error("two combatants start in this cell"));
        }
    }
    // Each group is a set of start cells and the number of combatants so far that draw from it. The check assumes
    // the worst case, in which earlier groups take as many shared cells as they can.
    let mut groups: Vec<(Vec<Cell>, usize)> = Vec::new();
    for group in armies.recruits.chunk_by(|a, b| a.start == b.start && travel(a) == travel(b)) {
        let Start::In(zone) = group[0].start else { continue };
        let mut open = places.zones[zone].cells.clone();
        open.retain(|cell| board.admits(*cell, travel(&group[0])) && !given.contains(cell));
        let shared = |cells: &[Cell]| cells.iter().filter(|cell| open.binary_search(cell).is_ok()).count();
        let needed =
            group.len() + groups.iter().map(|(cells, count)| shared(cells).min(*count)).sum::<usize>();
        if needed > open.len() {
            let message = format!(
                "the zone is too small: {needed} combatants may need it, and it has {} cells for them",
                open.len()
            );
            return Err(group[0].start_key.error(message));
        }
        match groups.iter_mut().find(|(cells, _)| *cells == open) {
            Some((_, count)) => *count += group.len(),
            None => groups.push((open, group.len())),
        }
    }
    Ok(())
}

struct Reach<'a> {
    armies: &'a Armies<'a>,
    board: &'a Board,
    places: &'a Places,
}

impl Reach<'_> {
    /// For each cell, whether any of `recruits` could come to stand there.
    fn of(&self, recruits: &[Recruit]) -> Vec<bool> {
        let mut reached = vec![false; self.board.size()];
        for (travel, moves) in Travel::ALL.into_iter().flat_map(|travel| [(travel, true), (travel, false)]) {
            let body = |recruit: &&Recruit| &self.armies.bodies[recruit.body];
            let alike = recruits
                .iter()
                .filter(|recruit| body(recruit).travel == travel && body(recruit).skills.is_empty() != moves);
            let mut starts: Vec<Start> = alike.map(|recruit| recruit.start).collect();
            starts.dedup();
            let cells = starts
                .iter()
                .flat_map(|start| self.places.cells_of(start))
                .copied()
                .filter(|&cell| self.board.admits(cell, travel));
            let steps = self.board.spread(cells, |cell| moves && self.board.admits(cell, travel));
            reached.iter_mut().zip(steps).for_each(|(reached, steps)| *reached |= steps != u32::MAX);
        }
        reached
    }

    /// Whether two sides could ever fight, given the cells that each can reach. Some pair of those cells must be within
    /// the longest skill's range, by a route with nothing opaque on it.
    fn can_meet(&self, own: &[bool], enemy: &[bool]) -> bool {
        let range = self
            .armies
            .bodies
            .iter()
            .flat_map(|body| &body.skills)
            .map(|skill| skill.range)
            .fold(1, u32::max);
        let clear = |cell: Cell| {
            enemy[cell as usize] || self.board.terrain(cell).is_some_and(|terrain| !terrain.opaque)
        };
        let steps = self.board.spread(self.board.cells().filter(|&cell| own[cell as usize]), clear);
        steps.iter().zip(enemy).any(|(&steps, &enemy)| enemy && steps <= range)
    }
}
