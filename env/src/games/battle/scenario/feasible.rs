//! Checks that everyone has room to start, and that each objective can be reached.

use super::super::model::{Objective, Start};
use super::armies::Armies;
use super::field::Field;
use super::musters::{self, Muster};
use super::places::Places;
use crate::board::{Board, Cell, Travel};
use crate::combat::Body;
use crate::input::Result;
use std::collections::BTreeSet;
use std::ops::Range;

/// A recruit that takes part in a variant.
#[derive(Clone, Copy)]
struct Enlisted<'a> {
    recruit: usize,
    body: &'a Body,
    start: Start,
}

/// Checks every variant. Variant `i` has the muster `i`, and the field `i % fields.len()`.
pub(super) fn check_all(armies: &Armies, fields: &[Field], musters: &[Muster]) -> Result<()> {
    // Only a food chain tells apart bodies that move alike, so most variants of a map need no check of their own.
    let gait = |body: &Body| (body.travel, body.skills.is_empty());
    let first_alike = |body: usize| match fields[0].optional.chain {
        Some(_) => Some(body),
        None => armies.bodies.iter().position(|other| gait(other) == gait(&armies.bodies[body])),
    };
    let (mut checked, varies) = (BTreeSet::new(), armies.armies.iter().any(|army| armies.varies(army)));
    for ((index, field), muster) in fields.iter().enumerate().cycle().zip(musters) {
        if checked.insert((index, muster.iter().map(|body| body.and_then(first_alike)).collect::<Vec<_>>())) {
            check(armies, field, muster).map_err(|error| {
                let each = armies
                    .armies
                    .iter()
                    .map(|army| (army.name, muster[army.members.clone()].iter().copied()));
                let drawn =
                    varies.then(|| format!("with the armies {}", musters::in_words(each, &armies.bodies)));
                let map = Some(field.name.clone()).filter(|name| !name.is_empty());
                error.in_variant(&map.into_iter().chain(drawn).collect::<Vec<_>>().join(", "))
            })?;
        }
    }
    Ok(())
}

fn check(armies: &Armies, field: &Field, muster: &Muster) -> Result<()> {
    let Field { board, places, factions, optional, settings, starts, .. } = field;
    let enlisted = |recruits: Range<usize>| -> Vec<Enlisted> {
        let one = |recruit: usize| {
            Some(Enlisted { recruit, body: &armies.bodies[muster[recruit]?], start: starts[recruit] })
        };
        recruits.filter_map(one).collect()
    };
    check_starts(armies, &enlisted(0..muster.len()), board, places)?;
    let reach = Reach { armies, board, places };
    let ground: Vec<Vec<bool>> =
        factions.iter().map(|faction| reach.of(&enlisted(faction.members.clone()))).collect();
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
                    let own = reach.of(&enlisted(agent..agent + 1));
                    places.zones[zone].cells.iter().any(|&cell| own[cell as usize])
                }
                Objective::Slay { agent } => {
                    reach.can_meet(&ground[index], &reach.of(&enlisted(agent..agent + 1)))
                }
                Objective::Survive { .. } => true,
                Objective::Raid { home } => places.items.iter().any(|item| {
                    item.score.is_some() && reaches(&item.at) && !places.zones[home].holds(item.at)
                }),
                Objective::Score { .. }
                    if optional.chain.as_ref().is_some_and(|chain| {
                        let allies = factions.iter().filter(|ally| ally.team == faction.team);
                        allies
                            .flat_map(|ally| &muster[ally.members.clone()])
                            .flatten()
                            .any(|&body| chain.can_score(body))
                    }) =>
                {
                    true
                }
                Objective::Score { points } => {
                    let allied = |cell: Cell| {
                        (0..factions.len())
                            .any(|ally| factions[ally].team == faction.team && ground[ally][cell as usize])
                    };
                    let controls = settings
                        .control
                        .is_some_and(|zone| places.zones[zone].cells.iter().any(|&cell| allied(cell)));
                    settings.clock * u32::from(controls)
                        + places
                            .items
                            .iter()
                            .filter(|item| allied(item.at))
                            .filter(|item| {
                                optional.home.iter().all(|home| home.is_abroad(faction.team, item.at))
                            })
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
                    what_is_needed(objective, settings.control.is_some())
                )));
            }
        }
    }
    Ok(())
}

fn what_is_needed(objective: &Objective, has_control: bool) -> &'static str {
    match objective {
        Objective::Eliminate => "an enemy, so it cannot eliminate them",
        Objective::Flag { .. } => "both the flag and the zone",
        Objective::Escort { .. } => "the zone with the escorted combatant",
        Objective::Slay { .. } => "the enemy that it must slay",
        Objective::Raid { .. } => "the enemy's food",
        Objective::Score { .. } if has_control => "the control zone for long enough to score that",
        Objective::Score { .. } => "enough food for that score",
        Objective::Hold { .. } | Objective::Survive { .. } => "the zone",
    }
}

fn check_starts(armies: &Armies, enlisted: &[Enlisted], board: &Board, places: &Places) -> Result<()> {
    let travel = |one: &Enlisted| one.body.travel;
    let mut given = BTreeSet::new();
    for one in enlisted {
        let (Start::At(cell), recruit) = (one.start, &armies.recruits[one.recruit]) else { continue };
        if !board.admits(cell, travel(one)) {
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
    for group in enlisted.chunk_by(|a, b| a.start == b.start && travel(a) == travel(b)) {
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
            return Err(armies.recruits[group[0].recruit].start_key.error(message));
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
    fn of(&self, recruits: &[Enlisted]) -> Vec<bool> {
        let mut reached = vec![false; self.board.size()];
        for (travel, moves) in Travel::ALL.into_iter().flat_map(|travel| [(travel, true), (travel, false)]) {
            let alike = recruits
                .iter()
                .filter(|recruit| recruit.body.travel == travel && recruit.body.skills.is_empty() != moves);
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
