//! Reads the factions' `home` keys, which switch on the home-ground rule.

use super::super::model::{Faction, HomeGround};
use super::MOST_TICKS;
use super::armies::Armies;
use super::places::Places;
use crate::board::{Board, Cell, Travel};
use crate::input::{Node, Result};

pub(super) fn read(
    file: &Node,
    items: &[Node],
    armies: &Armies,
    factions: &[Faction],
    board: &Board,
    places: &Places,
) -> Result<Option<HomeGround>> {
    let Some(first) = armies.armies.iter().find_map(|army| army.table.get("home")) else {
        return file
            .get("tag_penalty")
            .map_or(Ok(None), |key| Err(key.error("nobody is tagged unless the factions have a `home`")));
    };
    if factions.iter().any(|faction| faction.team > 1) {
        return Err(first.error("home ground is for two teams"));
    } else if let Some(key) = file.get("clock_is_rule").filter(|key| key.flag().is_ok_and(|rule| !rule)) {
        return Err(key.error("on home ground the clock is a rule"));
    }
    let (mut halves, mut owners) = ([None; 2], vec![None; board.size()]);
    for (army, faction) in armies.armies.iter().zip(factions) {
        let key = army.table.need("home")?;
        let zone = places.zone(key)?;
        if halves[faction.team].replace(zone).is_some_and(|allies| allies != zone) {
            return Err(key.error("allies must have the same home"));
        }
        for &cell in &places.zones[zone].cells {
            if owners[cell as usize]
                .replace(faction.team as u8)
                .is_some_and(|owner| usize::from(owner) != faction.team)
            {
                return Err(key.error("this home overlaps the enemy's"));
            }
        }
    }
    let food = || places.items.iter().filter(|item| item.score.is_some());
    let tables = items.iter().zip(&places.items);
    let open = |cell: Cell| Travel::ALL.into_iter().any(|travel| board.admits(cell, travel));
    if let Some((table, item)) =
        tables.into_iter().find(|(_, item)| item.score.is_some() && owners[item.at as usize].is_none())
    {
        let place = if open(item.at) { "nobody's home" } else { "a cell that nobody can enter" };
        return Err(table.error(format!("this food is in {place}, so nobody could take it")));
    }
    let in_half =
        |team: usize| food().filter(|item| owners[item.at as usize] == Some(team as u8)).collect::<Vec<_>>();
    let mut rounds = Vec::new();
    for (army, faction) in armies.armies.iter().zip(factions) {
        let [own, enemy] = [faction.team, 1 - faction.team]
            .map(|team| in_half(team).iter().map(|item| item.at).collect::<Vec<_>>());
        let is_gate = |&cell: &Cell| {
            let outside = |next: Cell| open(next) && owners[next as usize] != owners[cell as usize];
            owners[cell as usize] == Some(faction.team as u8)
                && board.around(cell, 0).into_iter().any(outside)
        };
        let mut gates: Vec<Cell> = board.cells().filter(is_gate).collect();
        if own.is_empty() || gates.is_empty() {
            let lacking = if own.is_empty() { "food" } else { "way in" };
            return Err(army.table.need("home")?.error(format!("this home has no {lacking}")));
        }
        gates.sort_by_key(|&cell| {
            let [ahead, right] = board.ground(cell).hex.bearing(faction.facing);
            (right, ahead)
        });
        rounds.push([tour(board, faction, enemy), gates, tour(board, faction, own)]);
    }
    Ok(Some(HomeGround {
        halves: halves.map(|zone| zone.expect("each team has a faction")),
        at_stake: [1, 0].map(|other| in_half(other).iter().filter_map(|item| item.score).sum()).to_vec(),
        rounds,
        penalty: file.read_or("tag_penalty", 1, |node| node.whole(1..=MOST_TICKS))?,
        largest_faction: factions.iter().map(|faction| faction.members.len()).max().unwrap_or(1),
        owners,
    }))
}

/// Orders `cells` into a nearest-neighbour tour from the faction's post. Ties are broken relative to its facing, so
/// that mirrored sides get mirrored tours.
fn tour(board: &Board, faction: &Faction, mut cells: Vec<Cell>) -> Vec<Cell> {
    let mut last = faction.post;
    for done in 0..cells.len() {
        let rank = |&place: &usize| {
            (board.distance(last, cells[place]), board.ground(cells[place]).hex.bearing(faction.facing))
        };
        let nearest = (done..cells.len()).min_by_key(rank).unwrap_or(done);
        cells.swap(done, nearest);
        last = cells[done];
    }
    cells
}
