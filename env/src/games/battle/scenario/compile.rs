//! Compiles a scenario into the lookup tables of each variant. The variants of one map share that map's tables.

use super::super::model::{
    AskedSenses, BodyTables, Faction, Member, Pulse, Rules, Squad, Start, Surroundings,
};
use super::super::perception::{asked, mechanics};
use super::armies::{Armies, Recruit};
use super::field::Field;
use super::musters::Muster;
use super::{Scenario, index_in, spec};
use crate::Sense;
use crate::board::paths::{Gait, Paths};
use crate::board::sight::SightTable;
use crate::board::{Board, Travel};
use crate::combat::mechanics::Mechanics;
use crate::combat::{Body, Recovery};
use crate::input::{Folder, Node, Result};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The memory limit for the sight and path tables, not counting the distance fields that are computed later.
const MOST_TABLE_BYTES: usize = 1 << 30;
const MOST_SHARED_CELLS: usize = 4096;

/// A sight radius and a facing.
type Eye = (u32, usize);

pub(super) fn variants(mut scenario: Scenario) -> Result<Vec<Rules>> {
    let extremes = spec::extremes(&scenario)?;
    let briefing = super::briefing::write(&scenario.fields);
    let (mut optionals, mut errands, mut added_senses) = (Vec::new(), Vec::new(), None::<Vec<Sense>>);
    for field in &mut scenario.fields {
        let (optional, names, senses) = std::mem::take(&mut field.optional).described(extremes.distance);
        added_senses
            .get_or_insert_with(|| senses.clone())
            .iter_mut()
            .zip(&senses)
            .for_each(|(all, own)| all.widen(own));
        optionals.push(optional);
        errands = names;
    }
    let mechanics = Mechanics::of(&scenario.armies.bodies);
    let has_slay = scenario.fields[0].factions.iter().any(|faction| faction.quarries().next().is_some());
    let (probes, mut own_senses) = mechanics::describe(&scenario.armies.bodies, mechanics, has_slay);
    own_senses.extend(added_senses.unwrap_or_default());
    let mut role = spec::role(&scenario, &extremes, optionals[0].as_deref(), &errands, own_senses)?;
    let asked = AskedSenses { first: role.senses.len(), names_slay: has_slay, ..scenario.asked };
    role.senses.extend(asked.describe(&scenario.armies.bodies));

    let mut gaits = Vec::new();
    let tabulate = |body: &Body| {
        let own =
            body.moves().map(|skill| index_in(&mut gaits, Gait { travel: body.travel, ticks: skill.ticks }));
        Arc::new(BodyTables::new(body.clone(), &role, errands.len(), own))
    };
    let body_tables: Vec<_> = scenario.armies.bodies.iter().map(tabulate).collect();
    check_size(&scenario, gaits.len())?;
    let scales: Arc<[f32]> = role.senses.iter().map(Sense::scale).collect();
    let longest_ticks = role.sense("foe.ticks_left").map_or(0, |sense| role.senses[sense].bounds().1 as i32);
    let spec = Arc::new(spec::spec(
        &scenario,
        role,
        briefing,
        &body_tables,
        optionals[0].as_deref(),
        extremes.distance,
    ));

    let Scenario { file, armies, fields, musters, .. } = scenario;
    let (maps, mut empty_fields) = (fields.len(), Vec::new());
    let mut first_tables: BTreeMap<(Eye, [usize; 2]), Arc<SightTable>> = BTreeMap::new();
    for (index, (field, optional)) in fields.into_iter().zip(optionals).enumerate() {
        // A board's size depends on the longest sight. A large one's tables would take too much memory to keep.
        let board_key = (index, field.board.size());
        let folder = if field.board.size() <= MOST_SHARED_CELLS { file.folder() } else { &Folder::default() };
        let tabulate = |eye @ (radius, facing)| {
            let size = [field.board.map.width(), field.board.map.height()];
            let table = folder.table((board_key, eye), || match first_tables.get(&(eye, size)) {
                Some(first) => first.on(&field.board, radius, facing),
                None => SightTable::new(&field.board, radius, facing),
            });
            first_tables.entry((eye, size)).or_insert_with(|| table.clone());
            (eye, table)
        };
        let eyes = eyes(&armies, &field.factions).into_iter().map(tabulate).collect();
        let outlooks = outlooks(&armies, &field.factions, asked);
        let surroundings = outlooks
            .iter()
            .map(|&(travel, facing)| asked::surroundings(&field.board, travel, facing))
            .collect();
        let Field { board, places, starts, factions, settings, .. } = field;
        let cover = board.cells().filter(|&cell| board.gives_cover(cell)).collect();
        let areas: Vec<_> = places.zones.iter().map(|zone| zone.cells.clone()).chain([cover]).collect();
        let squads = factions
            .iter()
            .enumerate()
            .flat_map(|(faction, own)| own.squads.clone().map(move |_| Squad { faction }));
        let rules = Rules {
            spec: spec.clone(),
            paths: folder.table((board_key, &gaits, &areas), || {
                Paths::new(&board, gaits.clone(), areas.clone(), maps)
            }),
            members: Vec::new(),
            team_hp: vec![0; factions.iter().map(|faction| faction.team + 1).max().unwrap_or(0)],
            squads: squads.collect(),
            factions: factions.into(),
            zones: places.zones.into(),
            items: places.items.into(),
            pulses: pulses(file, &armies.bodies, &board)?.into(),
            scales: scales.clone(),
            surroundings,
            has_other_maps: maps > 1,
            most_score: extremes.score,
            board,
            settings,
            asked,
            mechanics,
            probes: probes.clone(),
            longest_ticks,
            optional,
        };
        empty_fields.push(EmptyField { rules, starts, eyes, outlooks });
    }
    let variant = |(field, muster): (&EmptyField, &Muster)| field.with(muster, &armies, &body_tables);
    Ok(empty_fields.iter().cycle().zip(&musters).map(variant).collect())
}

/// One map's rules, with nobody on it yet.
struct EmptyField {
    rules: Rules,
    starts: Vec<Start>,
    eyes: Vec<(Eye, Arc<SightTable>)>,
    outlooks: Vec<(Travel, usize)>,
}

impl EmptyField {
    fn with(&self, muster: &Muster, armies: &Armies, body_tables: &[Arc<BodyTables>]) -> Rules {
        let mut rules = self.rules.clone();
        rules.members.reserve_exact(muster.len());
        for ((recruit, &drawn), &start) in armies.recruits.iter().zip(muster).zip(&self.starts) {
            let (&Recruit { faction, squad, leadership, .. }, body) =
                (recruit, drawn.unwrap_or(recruit.bodies[0].0));
            let (&Faction { team, facing, .. }, tables) =
                (&self.rules.factions[faction], body_tables[body].clone());
            let (_, eye) = self
                .eyes
                .iter()
                .find(|(eye, _)| *eye == (tables.body.sight, facing))
                .expect("each eye has a table");
            rules.team_hp[team] += drawn.map_or(0, |_| u64::from(tables.body.hp));
            let (takes_part, leadership) = (drawn.is_some(), leadership.unwrap_or(tables.body.leadership));
            let outlook =
                self.outlooks.iter().position(|&own| own == (tables.body.travel, facing)).unwrap_or(0) as u8;
            rules.members.push(Member {
                outlook,
                takes_part,
                body,
                tables,
                eye: eye.clone(),
                faction,
                team,
                facing,
                squad,
                leadership,
                start,
            });
        }
        rules
    }
}

/// The distinct values that `of` gives for the bodies and facings that the combatants can have.
fn distinct<T: PartialEq>(armies: &Armies, factions: &[Faction], of: impl Fn(&Body, usize) -> T) -> Vec<T> {
    let mut all = Vec::new();
    for recruit in &armies.recruits {
        for &(body, _) in &recruit.bodies {
            index_in(&mut all, of(&armies.bodies[body], factions[recruit.faction].facing));
        }
    }
    all
}

fn eyes(armies: &Armies, factions: &[Faction]) -> Vec<Eye> {
    distinct(armies, factions, |body, facing| (body.sight, facing))
}

/// The ways of travel and the facings for which the terrain around each cell is tabulated.
fn outlooks(armies: &Armies, factions: &[Faction], asked: AskedSenses) -> Vec<(Travel, usize)> {
    if asked.terrain { distinct(armies, factions, |body, facing| (body.travel, facing)) } else { Vec::new() }
}

fn check_size(Scenario { file, armies, fields, asked, .. }: &Scenario, gaits: usize) -> Result<()> {
    let bytes_for = |Field { board, factions, .. }: &Field| {
        let sight: usize =
            eyes(armies, factions).iter().map(|&(radius, _)| 8 * SightTable::words_for(radius) + 8).sum();
        board.size()
            * (sight + 64 * gaits + size_of::<Surroundings>() * outlooks(armies, factions, *asked).len())
    };
    match fields.iter().map(bytes_for).sum() {
        ..=MOST_TABLE_BYTES => Ok(()),
        bytes => Err(file.need("map")?.error(format!(
            "sight and paths would take {bytes} bytes, and the limit is {MOST_TABLE_BYTES}; \
             use fewer or smaller maps, or fewer different sights and speeds"
        ))),
    }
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
