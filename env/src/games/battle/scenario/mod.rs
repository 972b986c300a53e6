//! Reads a scenario file, checks it, and compiles it into [`Rules`].

mod armies;
mod chain;
mod feasible;
mod home;
pub(super) mod influence;
mod objectives;
mod places;

use super::body_tables::BodyTables;
use super::briefing::Briefing;
use super::objective::Objective;
use super::optional::Optional;
use super::optional::chain::FoodChain;
use super::optional::home::HomeGround;
use super::rules::{Faction, Member, Pulse, Rules, Settings, Squad};
use super::{VERSION, actions, defaults, leader, senses};
use crate::board::paths::{Gait, Paths};
use crate::board::sight::{MOST_SIGHT, SightTable};
use crate::board::{Board, Hex, KnownMap, Map};
use crate::combat::{Body, Recovery, SkillKind};
use crate::input::{Node, Result};
use crate::{Mask, Role, Seat, Sense, Spec};
use armies::Armies;
use places::Places;
use std::sync::Arc;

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

pub(super) const MOST_FACTIONS: usize = 26;
const MOST_TICKS: u32 = 1_000_000;

/// The memory limit for the sight and path tables, not counting the distance fields that are computed later.
const MOST_TABLE_BYTES: usize = 1 << 30;

pub(super) fn read(file: &Node) -> Result<Rules> {
    file.only(KEYS)?;
    let name = file.read_or("name", "scenario", Node::name)?;
    let ticks = |key, default, least| file.read_or(key, default, |node| node.whole(least..=MOST_TICKS));
    let mut settings = Settings {
        clock: ticks("clock", 1000, 1)?,
        clock_is_rule: file.read_or("clock_is_rule", false, Node::flag)?,
        deadline: None,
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
    let factions = compile_factions(&armies, &board, &places, settings.clock)?;
    let mut team_hp = vec![0; factions.iter().map(|faction| faction.team + 1).max().unwrap_or(0)];
    for recruit in &armies.recruits {
        team_hp[factions[recruit.faction].team] += u64::from(armies.bodies[recruit.body].hp);
    }
    let optional = Optional {
        home: home::read(file, &armies, &factions, &board, &places)?,
        chain: food_chain
            .map(|table| chain::read(&table, &armies, &factions, &board, &places))
            .transpose()?,
        influence: influence::read(file, &board.map, armies.recruits.len(), &team_hp)?,
        compass: file.read_or("compass", false, Node::flag)?,
        ..Optional::default()
    };
    if let Some(key) = file.get("food_chain").filter(|_| optional.home.is_some()) {
        return Err(key.error("a scenario has a food chain or home ground, not both"));
    }
    feasible::check(&armies, &factions, &board, &places, &optional)?;
    settings.clock_is_rule |= optional.home.is_some();
    let survivals =
        factions.iter().flat_map(|faction| &faction.objectives).filter_map(|objective| match *objective {
            Objective::Survive { ticks } => Some(ticks),
            _ => None,
        });
    settings.deadline = survivals.chain(settings.clock_is_rule.then_some(settings.clock)).min();

    let extremes = senses::Extremes {
        distance: (board.map.width() + board.map.height()).max(MOST_SIGHT as usize) as u32,
        deadline: settings.deadline.unwrap_or(0),
        score: places
            .items
            .iter()
            .filter_map(|item| item.score)
            .sum::<u32>()
            .max(optional.chain.as_ref().map_or(0, FoodChain::most_score)),
    };
    let (optional, errands, senses) = optional.described(extremes.distance);
    let mut role = combatant_role(file.need("faction")?, &armies.bodies, &extremes, &errands)?;
    role.senses.extend(senses);
    role.table = match optional.as_deref() {
        Some(Optional { home: Some(_), .. }) => HomeGround::table(),
        Some(Optional { chain: Some(_), .. }) => FoodChain::table(),
        _ => defaults::state(&armies.bodies, &factions),
    };
    let mut gaits = Vec::new();
    let mut body_tables = |body: &Body| {
        let own =
            body.moves().map(|skill| index_in(&mut gaits, Gait { travel: body.travel, ticks: skill.ticks }));
        BodyTables::new(body.clone(), &role, errands.len(), own)
    };
    let all_body_tables: Vec<BodyTables> = armies.bodies.iter().map(&mut body_tables).collect();
    let mut eyes = Vec::new();
    let member = |recruit: &armies::Recruit| {
        let Faction { team, facing, .. } = factions[recruit.faction];
        let eye = index_in(&mut eyes, (armies.bodies[recruit.body].sight, facing));
        let armies::Recruit { body: body_tables, faction, squad, leadership, start, .. } = *recruit;
        Member { body_tables, eye, faction, team, facing, squad, leadership, start }
    };
    let members: Vec<Member> = armies.recruits.iter().map(member).collect();
    let bytes = board.size()
        * (eyes.iter().map(|&(radius, _)| 8 * SightTable::words_for(radius) + 8).sum::<usize>()
            + 64 * gaits.len());
    if bytes > MOST_TABLE_BYTES {
        return Err(file.need("map")?.error(format!(
            "sight and paths on this map would take {bytes} bytes, and the limit is {MOST_TABLE_BYTES}; \
             use a smaller map, or fewer different sights and speeds"
        )));
    }

    let cover = board.cells().filter(|&cell| board.gives_cover(cell)).collect();
    let areas = places.zones.iter().map(|zone| zone.cells.clone()).chain([cover]).collect();
    let mut spec = spec(name, role, &armies, &all_body_tables, extremes.distance, settings.clock);
    if let Some((leader, influence)) =
        spec.roles.get_mut(1).zip(optional.as_ref().and_then(|optional| optional.influence.as_ref()))
    {
        leader.senses.extend(influence.describe_for_leader(extremes.distance));
        leader.actions.extend(leader::INFLUENCE_ORDERS.map(|(name, _)| name.to_owned()));
        let offered = Mask::first(leader.actions.len());
        spec.agents.iter_mut().filter(|seat| seat.role == 1).for_each(|seat| seat.offered = offered);
    }
    let post = |faction: &Faction| (board.ground(faction.post).hex, faction.facing);
    spec.chart = optional
        .as_ref()
        .filter(|optional| optional.compass)
        .map(|_| Arc::new(KnownMap { map: board.map.clone(), posts: factions.iter().map(post).collect() }));
    let has_food_chain = optional.as_ref().is_some_and(|optional| optional.chain.is_some());
    let briefing = Briefing::new(&board, &places.zones, &factions, settings.health_bands, has_food_chain);
    spec.briefing = Some(Arc::new(briefing));
    let role = &spec.roles[0];
    Ok(Rules {
        scales: role.senses.iter().map(Sense::scale).collect(),
        longest_ticks: role.sense("foe.ticks_left").map_or(0, |sense| role.senses[sense].bounds().1 as i32),
        most_score: extremes.score,
        spec,
        optional,
        paths: Paths::new(&board, gaits, areas),
        eyes: eyes.into_iter().map(|(radius, facing)| SightTable::new(&board, radius, facing)).collect(),
        pulses: pulses(file, &armies.bodies, &board)?,
        squads: (factions.iter().enumerate())
            .flat_map(|(faction, own)| own.squads.clone().map(move |_| Squad { faction }))
            .collect(),
        zones: places.zones,
        items: places.items,
        board,
        all_body_tables,
        members,
        factions,
        team_hp,
        settings,
    })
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

fn compile_factions(armies: &Armies, board: &Board, places: &Places, clock: u32) -> Result<Vec<Faction>> {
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

fn combatant_role(
    place: &Node,
    bodies: &[Body],
    extremes: &senses::Extremes,
    errands: &[&str],
) -> Result<Role> {
    let mut names = actions::COMMON.map(str::to_owned).to_vec();
    for (body, skill) in bodies.iter().flat_map(|body| body.skills.iter().map(move |skill| (body, skill))) {
        let is_common =
            skill.kind != SkillKind::Move && index_in(&mut names, skill.name.clone()) < actions::COMMON.len();
        if is_common || errands.contains(&skill.name.as_str()) {
            let user = if is_common { "every battle" } else { "an optional rule" };
            return Err(place.error(name_is_taken(body, &skill.name, user)));
        }
    }
    names.extend(errands.iter().map(|&name| name.to_owned()));
    if names.len() > Mask::CAPACITY {
        let [own, most] =
            [names.len(), Mask::CAPACITY].map(|count| count - actions::COMMON.len() - errands.len());
        return Err(
            place.error(format!("the bodies have {own} different action names, and the limit is {most}"))
        );
    }
    let mut role = Role::new("combatant", senses::describe(bodies, extremes), names);
    (role.default_mind, role.pause) = ("veteran".to_owned(), Some(actions::WAIT));
    Ok(role)
}

fn spec(
    name: &str,
    role: Role,
    armies: &Armies,
    all_body_tables: &[BodyTables],
    widest: u32,
    clock: u32,
) -> Spec {
    let names: Vec<&str> = armies.armies.iter().map(|army| army.name).collect();
    let mut spec = Spec::new(name, VERSION, &names, role);
    let seat = |recruit: &armies::Recruit| Seat {
        body: Some(recruit.body),
        ..Seat::new(&recruit.name, recruit.faction, 0, all_body_tables[recruit.body].offered())
    };
    spec.agents = armies.recruits.iter().map(seat).collect();
    if armies.armies.iter().any(|army| army.has_leader) {
        let role = leader::role(
            armies.recruits.len(),
            armies.bodies.iter().map(|body| body.hp).max().unwrap_or(0),
            widest,
        );
        let led = armies.armies.iter().enumerate().filter(|(_, army)| army.has_leader);
        spec.agents.extend(led.map(|(faction, army)| {
            Seat::new(&format!("{}-leader", army.name), faction, 1, Mask::first(role.actions.len()))
        }));
        spec.roles.push(role);
    }
    (spec.bodies, spec.discount, spec.last_tick) =
        (armies.bodies.clone(), defaults::discount(clock), Some(clock));
    spec.stall = -1.0;
    spec
}

fn pulses(file: &Node, bodies: &[Body], board: &Board) -> Result<Vec<Pulse>> {
    let shared =
        file.get("recovery").map(Recovery::read).transpose()?.map(|recovery| Pulse::Recovery(None, recovery));
    let own = bodies
        .iter()
        .enumerate()
        .filter_map(|(body_tables, body)| Some(Pulse::Recovery(Some(body_tables), body.recovery?)));
    let used = |index: u8| board.cells().any(|cell| board.ground(cell).terrain == Some(index));
    let terrains = (0..).zip(board.map.terrains()).filter(|(index, terrain)| terrain.hp != 0 && used(*index));
    let terrains =
        terrains.map(|(index, terrain)| Pulse::Terrain { index, hp: terrain.hp, every: terrain.every });
    Ok(shared.into_iter().chain(own).chain(terrains).collect())
}
