//! Compiles a scenario into the lookup tables and the spec of its battle.

use super::super::VERSION;
use super::super::command::leader;
use super::super::model::{
    BodyTables, COMMON, Faction, FoodChain, HomeGround, Member, Optional, Pulse, Rules, Squad, WAIT,
};
use super::super::perception::senses;
use super::armies::{self, Armies};
use super::{Scenario, defaults, index_in, name_is_taken};
use crate::board::paths::{Gait, Paths};
use crate::board::sight::{MOST_SIGHT, SightTable};
use crate::board::{Board, KnownMap};
use crate::briefing::Briefing;
use crate::combat::{Body, Recovery, SkillKind};
use crate::input::{Node, Result};
use crate::{Mask, Role, Seat, Sense, Spec};
use std::sync::Arc;

/// The memory limit for the sight and path tables, not counting the distance fields that are computed later.
const MOST_TABLE_BYTES: usize = 1 << 30;

pub(super) fn rules(file: &Node, scenario: Scenario) -> Result<Rules> {
    let Scenario { name, settings, board, places, armies, factions, team_hp, optional } = scenario;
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
        Arc::new(BodyTables::new(body.clone(), &role, errands.len(), own))
    };
    let all_body_tables: Vec<_> = armies.bodies.iter().map(&mut body_tables).collect();
    let (mut eyes, sight_of) = (Vec::new(), |recruit: &armies::Recruit| armies.bodies[recruit.body].sight);
    let eye = |recruit: &armies::Recruit| {
        index_in(&mut eyes, (sight_of(recruit), factions[recruit.faction].facing))
    };
    let eye_of: Vec<usize> = armies.recruits.iter().map(eye).collect();
    let bytes = board.size()
        * (eyes.iter().map(|&(radius, _)| 8 * SightTable::words_for(radius) + 8).sum::<usize>()
            + 64 * gaits.len());
    if bytes > MOST_TABLE_BYTES {
        return Err(file.need("map")?.error(format!(
            "sight and paths on this map would take {bytes} bytes, and the limit is {MOST_TABLE_BYTES}; \
             use a smaller map, or fewer different sights and speeds"
        )));
    }

    let eyes: Vec<_> =
        eyes.iter().map(|&(radius, facing)| Arc::new(SightTable::new(&board, radius, facing))).collect();
    let member = |(recruit, eye): (&armies::Recruit, usize)| {
        let armies::Recruit { body, faction, squad, leadership, start, .. } = *recruit;
        let (Faction { team, facing, .. }, tables) = (&factions[faction], all_body_tables[body].clone());
        Member {
            body,
            tables,
            eye: eyes[eye].clone(),
            faction,
            team: *team,
            facing: *facing,
            squad,
            leadership,
            start,
        }
    };
    let members = armies.recruits.iter().zip(eye_of).map(member).collect();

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
    spec.known_map = optional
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
        pulses: pulses(file, &armies.bodies, &board)?,
        squads: (factions.iter().enumerate())
            .flat_map(|(faction, own)| own.squads.clone().map(move |_| Squad { faction }))
            .collect(),
        zones: places.zones,
        items: places.items,
        board,
        members,
        factions,
        team_hp,
        settings,
    })
}

fn combatant_role(
    place: &Node,
    bodies: &[Body],
    extremes: &senses::Extremes,
    errands: &[&str],
) -> Result<Role> {
    let mut names = COMMON.map(str::to_owned).to_vec();
    for (body, skill) in bodies.iter().flat_map(|body| body.skills.iter().map(move |skill| (body, skill))) {
        let is_common =
            skill.kind != SkillKind::Move && index_in(&mut names, skill.name.clone()) < COMMON.len();
        if is_common || errands.contains(&skill.name.as_str()) {
            let user = if is_common { "every battle" } else { "an optional rule" };
            return Err(place.error(name_is_taken(body, &skill.name, user)));
        }
    }
    names.extend(errands.iter().map(|&name| name.to_owned()));
    if names.len() > Mask::CAPACITY {
        let [own, most] = [names.len(), Mask::CAPACITY].map(|count| count - COMMON.len() - errands.len());
        return Err(
            place.error(format!("the bodies have {own} different action names, and the limit is {most}"))
        );
    }
    let mut role = Role::new("combatant", senses::describe(bodies, extremes), names);
    (role.default_mind, role.pause) = ("veteran".to_owned(), Some(WAIT));
    Ok(role)
}

fn spec(
    name: &str,
    role: Role,
    armies: &Armies,
    all_body_tables: &[Arc<BodyTables>],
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
        .filter_map(|(index, body)| Some(Pulse::Recovery(Some(index), body.recovery?)));
    let used = |index: u8| board.cells().any(|cell| board.ground(cell).terrain == Some(index));
    let terrains = (0..).zip(board.map.terrains()).filter(|(index, terrain)| terrain.hp != 0 && used(*index));
    let terrains =
        terrains.map(|(index, terrain)| Pulse::Terrain { index, hp: terrain.hp, every: terrain.every });
    Ok(shared.into_iter().chain(own).chain(terrains).collect())
}
