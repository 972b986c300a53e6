//! Reads a scenario's `food_chain` key, which is a table, the path of a file, or the name of the built-in chain.

use super::super::model::{Faction, FoodChain, Objective, Species};
use super::MOST_TICKS;
use super::armies::Armies;
use super::places::Places;
use crate::board::{Board, Cell};
use crate::combat::{Body, SkillKind};
use crate::input::{Node, Result, Source};

const BUILT_IN: (&str, &str) = ("woodland", include_str!("../../../../data/woodland.toml"));
/// The name of the zone where the dead respawn. A scenario may define this zone itself.
pub(super) const FERTILE: &str = "fertile";
const MOST_NOURISHMENT: u32 = 1000;

pub(super) fn open(file: &Node) -> Result<Option<Node>> {
    let Some(key) = file.get("food_chain") else { return Ok(None) };
    let table = match key.is_table() {
        true => key.clone(),
        false if key.text().is_err() => {
            return Err(key.error(format!("give \"{}\", the path of a file, or a table", BUILT_IN.0)));
        }
        false if key.text()?.contains(['.', '/']) => {
            Node::parse(key.folder().read(key.text()?).map_err(|error| key.blame(error))?)?
        }
        false => {
            key.one_of("food chain", &[BUILT_IN.0])?;
            Node::parse(Source::new(BUILT_IN.0, BUILT_IN.1, key.folder().clone()))?
        }
    };
    table.only(&["species", "body", "fertile", "returns", "meal"])?;
    Ok(Some(table))
}

pub(super) fn fertile_cells(table: &Node, board: &Board) -> Result<Vec<Cell>> {
    let known: Vec<&str> = board.map.terrains().iter().map(|terrain| terrain.name.as_str()).collect();
    let named = |list: &Node| {
        list.one_or_many().iter().map(|name| Ok(known[name.one_of("terrain", &known)?])).collect()
    };
    let fertile: Vec<&str> = table.read_or("fertile", vec!["vegetation", "water"], named)?;
    Ok(board
        .cells()
        .filter(|&cell| board.terrain(cell).is_some_and(|terrain| fertile.contains(&terrain.name.as_str())))
        .collect())
}

pub(super) fn read(
    table: &Node,
    armies: &Armies,
    factions: &[Faction],
    board: &Board,
    places: &Places,
) -> Result<FoodChain> {
    if let Some(army) = armies.armies.iter().find(|army| army.has_leader) {
        return Err(army
            .table
            .need("leader")?
            .error("a leader fights other sides, and a food chain has none"));
    }
    let listed = table.need("species")?;
    let names: Vec<&str> = listed.entries()?.iter().map(Node::key).collect();
    for entry in listed.entries()? {
        entry.only(&["eats", "nourishment", "starves"])?;
        armies.check_body_name(entry)?;
        prey_of(entry).iter().try_for_each(|prey| prey.one_of("prey", &names).map(drop))?;
        if let Some(key) = entry.get("starves").filter(|_| prey_of(entry).is_empty()) {
            return Err(key.error(format!("{} would starve, since it `eats` nothing", entry.key())));
        }
    }
    let fertile = places.zones.iter().find(|zone| zone.name == FERTILE).map_or(&[][..], |zone| &zone.cells);
    let species = |body: &Body| {
        let lacking =
            || listed.error(format!("the body `{}` takes part, and is not among the species", body.name));
        let entry = listed.get(&body.name).ok_or_else(lacking)?;
        let habitat: Vec<Cell> =
            fertile.iter().copied().filter(|&cell| board.admits(cell, body.travel)).collect();
        if habitat.is_empty() {
            let travel = format!("{:?}", body.travel).to_lowercase();
            return Err(entry.error(format!(
                "{} has nowhere to live: the map has no fertile cell that a {travel} can enter",
                body.name
            )));
        } else if let Some(key) = entry.get("eats").filter(|_| {
            !prey_of(entry).is_empty() && body.skills.iter().all(|skill| skill.kind != SkillKind::Attack)
        }) {
            return Err(key.error(format!("{} has no attack to kill these with", body.name)));
        }
        let eaten =
            |other: &Body| prey_of(entry).iter().any(|prey| prey.text().is_ok_and(|name| name == other.name));
        Ok(Species {
            eats: armies
                .bodies
                .iter()
                .enumerate()
                .map(|(body, other)| u128::from(eaten(other)) << body)
                .sum(),
            nourishment: entry.read_or("nourishment", 1, |node| node.whole(0..=MOST_NOURISHMENT))?,
            starves: entry.get("starves").map(|node| node.whole(1..=MOST_TICKS)).transpose()?,
            habitat,
        })
    };
    let delay = table.read_or("returns", 50, |node| node.whole(1..=MOST_TICKS))?;
    let returns = armies
        .armies
        .iter()
        .map(|army| Ok(army.table.read_or("returns", true, Node::flag)?.then_some(delay)));
    let mut needed = vec![u32::MAX; factions.iter().map(|faction| faction.team + 1).max().unwrap_or(0)];
    for (team, objective) in factions
        .iter()
        .flat_map(|faction| faction.objectives.iter().map(|objective| (faction.team, objective)))
    {
        if let Objective::Score { points } = *objective {
            needed[team] = needed[team].min(points);
        }
    }
    Ok(FoodChain {
        species: armies.bodies.iter().map(species).collect::<Result<_>>()?,
        meal: table.read_or("meal", 20, |node| node.whole(1..=MOST_TICKS))?,
        returns: returns.collect::<Result<_>>()?,
        needed,
        longest_sight: armies.bodies.iter().map(|body| body.sight).max().unwrap_or(1),
    })
}

fn prey_of(species: &Node) -> &[Node] {
    species.get("eats").map_or(&[][..], Node::one_or_many)
}
