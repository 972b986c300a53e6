//! Everything about a scenario that depends on its map, but not on which armies are drawn.

use super::super::model::{Faction, Objective, Optional, Settings, Start};
use super::armies::{Armies, Army};
use super::maps::ListedMap;
use super::places::{self, Places};
use super::{MOST_TICKS, chain, home, influence, objectives};
use crate::board::{Board, Hex};
use crate::input::{Node, Result};

pub(super) struct Field {
    /// How messages name the map. It is empty if the scenario has only one.
    pub name: String,
    pub board: Board,
    pub places: Places,
    /// One for each recruit.
    pub starts: Vec<Start>,
    pub factions: Vec<Faction>,
    pub settings: Settings,
    pub optional: Optional,
}

impl Field {
    pub fn read(file: &Node, map: ListedMap, armies: &Armies, food_chain: Option<&Node>) -> Result<Self> {
        let name = map.name.clone();
        Self::on(map, file, armies, food_chain).map_err(|error| error.in_variant(&name))
    }

    fn on(
        ListedMap { name, map, table, .. }: ListedMap,
        file: &Node,
        armies: &Armies,
        food_chain: Option<&Node>,
    ) -> Result<Self> {
        let board = Board::new(map, armies.longest_sight());
        board.map.import().map(|import| import.check_covered(table)).transpose()?;
        let mut places = Places::read(file, table, &board)?;
        if let Some(table) = food_chain
            && !places.add_unless_named(chain::FERTILE, chain::fertile_cells(table, &board)?, &board)
        {
            return Err(file
                .need("food_chain")?
                .error("nothing has anywhere to live: the map has no fertile cell"));
        }
        let starts = armies.recruits.iter().map(|recruit| match recruit.has_own_cell {
            true => places::cell(recruit.start_key, &board).map(Start::At),
            false => places.zone(recruit.start_key).map(Start::In),
        });
        let starts: Vec<Start> = starts.collect::<Result<_>>()?;
        let mut settings = read_settings(file, &places)?;
        let factions = read_factions(armies, &starts, &board, &places, settings.clock)?;
        let optional = Optional {
            home: home::read(file, places::item_tables(file, table)?, armies, &factions, &board, &places)?,
            chain: food_chain
                .map(|table| chain::read(table, armies, &factions, &board, &places))
                .transpose()?,
            influence: influence::read(file, &board.map, armies, &factions)?,
            compass: file.read_or("compass", false, Node::flag)?,
            ..Optional::default()
        };
        if let Some(key) = file.get("food_chain").filter(|_| optional.home.is_some()) {
            return Err(key.error("a scenario has a food chain or home ground, not both"));
        } else if let Some(key) =
            file.get("control").filter(|_| optional.home.is_some() || optional.chain.is_some())
        {
            return Err(
                key.error("a food chain and home ground keep their own score, so neither has a control zone")
            );
        }
        settings.clock_is_rule |= optional.home.is_some();
        settings.only_elimination = optional.home.is_none()
            && settings.control.is_none()
            && factions.iter().all(|faction| faction.objectives == [Objective::Eliminate]);
        let survivals =
            factions.iter().flat_map(|faction| &faction.objectives).filter_map(
                |objective| match *objective {
                    Objective::Survive { ticks } => Some(ticks),
                    _ => None,
                },
            );
        settings.deadline = survivals.chain(settings.clock_is_rule.then_some(settings.clock)).min();
        Ok(Self { name, board, places, starts, factions, settings, optional })
    }
}

fn read_settings(file: &Node, places: &Places) -> Result<Settings> {
    let ticks = |key, default, least| file.read_or(key, default, |node| node.whole(least..=MOST_TICKS));
    let control = file.get("control").map(|node| places.zone(node)).transpose()?;
    Ok(Settings {
        clock: ticks("clock", 1000, 1)?,
        clock_is_rule: file.read_or("clock_is_rule", control.is_some(), Node::flag)?,
        deadline: None,
        only_elimination: false,
        control,
        health_bands: file.read_or("health_bands", false, Node::flag)?,
        order_period: ticks("order_period", 12, 1)?,
        regroup: ticks("regroup", 30, 0)?,
    })
}

fn read_factions(
    armies: &Armies,
    starts: &[Start],
    board: &Board,
    places: &Places,
    clock: u32,
) -> Result<Vec<Faction>> {
    let compile = |(army, team): (&Army, usize)| {
        let middles = |facing| {
            starts[army.members.clone()]
                .iter()
                .map(|&start| places.middle_facing(start, facing))
                .collect::<Vec<_>>()
        };
        let facing = army.table.read_or("facing", places::facing_inward(board, &middles(0)), |node| {
            node.one_of("facing", &Hex::DIRECTION_NAMES)
        })?;
        Ok(Faction {
            team,
            facing,
            members: army.members.clone(),
            squads: army.squads.clone(),
            has_leader: army.has_leader,
            post: army.table.read_or("post", places::middle(board, &middles(facing), facing), |node| {
                places::cell(node, board)
            })?,
            escape: army.table.get("escape").map(|node| places.zone(node)).transpose()?,
            objectives: objectives::read(army, armies, places, clock)?,
            patrol: places::patrol(board, facing),
        })
    };
    armies.armies.iter().zip(armies.teams()?).map(compile).collect()
}
