//! Reads a scenario file and checks it.

mod armies;
mod briefing;
mod chain;
mod compile;
mod defaults;
mod feasible;
mod home;
mod influence;
mod objectives;
mod places;

use super::model::{Faction, Objective, Optional, Rules, Settings};
use crate::board::sight::MOST_SIGHT;
use crate::board::{Board, Hex, Map};
use crate::combat::Body;
use crate::input::{Node, Result};
use armies::Armies;
use places::Places;

const KEYS: &[&str] = &[
    "name",
    "clock",
    "clock_is_rule",
    "health_bands",
    "recovery",
    "order_period",
    "regroup",
    "map",
    "terrain",
    "zones",
    "item",
    "body",
    "faction",
    "tag_penalty",
    "food_chain",
    "influence",
    "compass",
];

const MOST_TICKS: u32 = 1_000_000;

pub(super) fn read(file: &Node) -> Result<Rules> {
    file.only(KEYS)?;
    let name = file.read_or("name", "scenario", Node::name)?;
    let ticks = |key, default, least| file.read_or(key, default, |node| node.whole(least..=MOST_TICKS));
    let mut settings = Settings {
        clock: ticks("clock", 1000, 1)?,
        clock_is_rule: file.read_or("clock_is_rule", false, Node::flag)?,
        deadline: None,
        only_elimination: false,
        health_bands: file.read_or("health_bands", false, Node::flag)?,
        order_period: ticks("order_period", 12, 1)?,
        regroup: ticks("regroup", 30, 0)?,
    };
    let board = Board::new(Map::read(file)?, MOST_SIGHT);
    board.map.import().map(|import| import.check_covered(file.need("map")?)).transpose()?;
    let food_chain = chain::open(file)?;
    let mut places = Places::read(file, &board)?;
    if let Some(table) = &food_chain
        && !places.add_unless_named(chain::FERTILE, chain::fertile_cells(table, &board)?, &board)
    {
        return Err(file
            .need("food_chain")?
            .error("nothing has anywhere to live: the map has no fertile cell"));
    }
    let armies = Armies::read(file, food_chain.as_ref(), &board, &places)?;
    let factions = read_factions(&armies, &board, &places, settings.clock)?;
    let mut team_hp = vec![0; factions.iter().map(|faction| faction.team + 1).max().unwrap_or(0)];
    for recruit in &armies.recruits {
        team_hp[factions[recruit.faction].team] += u64::from(armies.bodies[recruit.body].hp);
    }
    let optional = Optional {
        home: home::read(file, &armies, &factions, &board, &places)?,
        chain: food_chain
            .map(|table| chain::read(&table, &armies, &factions, &board, &places))
            .transpose()?,
        influence: influence::read(file, &board.map, &armies, &team_hp)?,
        compass: file.read_or("compass", false, Node::flag)?,
        ..Optional::default()
    };
    if let Some(key) = file.get("food_chain").filter(|_| optional.home.is_some()) {
        return Err(key.error("a scenario has a food chain or home ground, not both"));
    }
    feasible::check(&armies, &factions, &board, &places, &optional)?;
    settings.clock_is_rule |= optional.home.is_some();
    settings.only_elimination = optional.home.is_none()
        && factions.iter().all(|faction| faction.objectives == [Objective::Eliminate]);
    let survivals =
        factions.iter().flat_map(|faction| &faction.objectives).filter_map(|objective| match *objective {
            Objective::Survive { ticks } => Some(ticks),
            _ => None,
        });
    settings.deadline = survivals.chain(settings.clock_is_rule.then_some(settings.clock)).min();

    compile::rules(file, Scenario { name, settings, board, places, armies, factions, team_hp, optional })
}

/// A scenario that has been read and checked.
struct Scenario<'a> {
    name: &'a str,
    settings: Settings,
    board: Board,
    places: Places,
    armies: Armies<'a>,
    factions: Vec<Faction>,
    team_hp: Vec<u64>,
    optional: Optional,
}

/// The index of `item` in `list`. The item is appended if it is new.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// The tables listed under `key`, or none if the key is missing. More than `most` is an error.
fn tables<'a>(parent: &'a Node, key: &str, most: usize) -> Result<&'a [Node]> {
    let tables = parent.get(key).map_or(&[][..], Node::one_or_many);
    match tables.get(most) {
        Some(extra) => {
            Err(extra.error(format!("there are {} of these, and the limit is {most}", tables.len())))
        }
        None => Ok(tables),
    }
}

/// Reads a name, and refuses it if it is among `taken`.
fn fresh_name(node: &Node, mut taken: impl Iterator<Item = impl AsRef<str>>) -> Result<&str> {
    let name = node.name()?;
    if taken.any(|other| other.as_ref() == name) {
        Err(node.error(format!("the name `{name}` is taken")))
    } else {
        Ok(name)
    }
}

fn read_factions(armies: &Armies, board: &Board, places: &Places, clock: u32) -> Result<Vec<Faction>> {
    let teams = armies.teams()?;
    let compile = |(army, team): (&armies::Army, usize)| {
        let starts: Vec<_> =
            army.members.clone().map(|agent| places.middle_of(armies.recruits[agent].start)).collect();
        let facing = army.table.read_or("facing", places::facing_inward(board, &starts), |node| {
            node.one_of("facing", &Hex::DIRECTION_NAMES)
        })?;
        let starts: Vec<_> = army
            .members
            .clone()
            .map(|agent| places.middle_facing(armies.recruits[agent].start, facing))
            .collect();
        Ok(Faction {
            team,
            facing,
            members: army.members.clone(),
            squads: army.squads.clone(),
            has_leader: army.has_leader,
            post: army
                .table
                .read_or("post", places::middle(board, &starts, facing), |node| places::cell(node, board))?,
            escape: army.table.get("escape").map(|node| places.zone(node)).transpose()?,
            objectives: objectives::read(army, armies, places, clock)?,
            patrol: places::patrol(board, facing),
        })
    };
    armies.armies.iter().zip(teams).map(compile).collect()
}

pub(super) fn name_is_taken(body: &Body, action: &str, user: &str) -> String {
    let body = &body.name;
    format!("{body}'s action `{action}` has a name that {user} uses; rename it, as to `{body}_{action}`")
}
