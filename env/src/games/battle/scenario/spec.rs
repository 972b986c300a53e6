//! Describes a scenario's battle: its roles and seats, with room for the values of every variant.

use super::super::VERSION;
use super::super::command::leader;
use super::super::model::{BodyTables, COMMON, Faction, FoodChain, HomeGround, Optional, WAIT};
use super::super::perception::senses::{self, Extremes};
use super::armies::Recruit;
use super::field::Field;
use super::{Scenario, defaults, index_in, name_is_taken};
use crate::board::KnownMap;
use crate::board::sight::MOST_SIGHT;
use crate::briefing::Briefing;
use crate::combat::{Body, SkillKind};
use crate::input::{Node, Result};
use crate::{Mask, Role, Seat, Sense, Spec};
use std::sync::Arc;

/// Twice the longest side that a map can have.
const MOST_EXTENT: usize = 1024;

pub(super) fn extremes(Scenario { file, fields, extent, .. }: &Scenario) -> Result<Extremes> {
    let needed = (MOST_SIGHT as usize).max(*extent);
    let extent = file.read_or("extent", needed, |node| match node.whole(1..=MOST_EXTENT)? {
        extent if extent < needed => Err(node.error(format!(
            "this must be at least {needed}, the greater of a map's width plus its height and the longest possible sight"
        ))),
        extent => Ok(extent),
    })?;
    let most_score = |Field { places, optional, settings, .. }: &Field| {
        let food: u32 = places.items.iter().filter_map(|item| item.score).sum();
        food.max(optional.chain.as_ref().map_or(0, FoodChain::most_score))
            + settings.control.map_or(0, |_| settings.clock)
    };
    let score = fields.iter().map(most_score).fold(0, u32::max);
    Ok(Extremes { distance: extent as u32, deadline: fields[0].settings.deadline.unwrap_or(0), score })
}

/// The combatants' role. `optional` holds the first map's optional rules, which add `errands`. Those rules and
/// the mechanics add `added_senses`.
pub(super) fn role(
    scenario: &Scenario,
    extremes: &Extremes,
    optional: Option<&Optional>,
    errands: &[&str],
    added_senses: Vec<Sense>,
) -> Result<Role> {
    let (bodies, Field { factions, settings, .. }) = (&scenario.armies.bodies, &scenario.fields[0]);
    let mut role = combatant_role(scenario.file.need("faction")?, bodies, extremes, errands)?;
    role.senses.extend(added_senses);
    role.table = match optional {
        Some(Optional { home: Some(_), .. }) => HomeGround::table(),
        Some(Optional { chain: Some(_), .. }) => FoodChain::table(),
        _ => defaults::state(&role, bodies, factions, settings.control.is_some()),
    };
    Ok(role)
}

fn combatant_role(place: &Node, bodies: &[Body], extremes: &Extremes, errands: &[&str]) -> Result<Role> {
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

pub(super) fn spec(
    Scenario { name, armies, fields, .. }: &Scenario,
    role: Role,
    briefing: Briefing,
    body_tables: &[Arc<BodyTables>],
    optional: Option<&Optional>,
    widest: u32,
) -> Spec {
    let names: Vec<&str> = armies.armies.iter().map(|army| army.name).collect();
    let mut spec = Spec::new(name, VERSION, &names, role);
    let seat = |recruit: &Recruit| {
        let bodies: Vec<usize> = recruit.bodies.iter().map(|&(body, _)| body).collect();
        let offered = bodies.iter().fold(Mask::EMPTY, |offered, &body| offered | body_tables[body].offered());
        Seat::new(&recruit.name, recruit.faction, 0, offered).with_bodies(bodies)
    };
    spec.agents = armies.recruits.iter().map(seat).collect();
    if armies.armies.iter().any(|army| army.has_leader) {
        let mut role = leader::role(
            armies.recruits.len(),
            armies.bodies.iter().map(|body| body.hp).max().unwrap_or(0),
            widest,
        );
        if let Some(influence) = optional.and_then(|optional| optional.influence.as_ref()) {
            role.senses.extend(influence.describe_for_leader(widest));
            role.actions.extend(leader::INFLUENCE_ORDERS.map(|(name, _)| name.to_owned()));
        }
        let led = armies.armies.iter().enumerate().filter(|(_, army)| army.has_leader);
        spec.agents.extend(led.map(|(faction, army)| {
            Seat::new(&format!("{}-leader", army.name), faction, 1, Mask::first(role.actions.len()))
        }));
        spec.roles.push(role);
    }
    let Field { board, factions, settings, .. } = &fields[0];
    let post = |faction: &Faction| (board.ground(faction.post).hex, faction.facing);
    // No sense tells which of several maps is in play, so a map is known only if there is just one.
    let is_known = fields.len() == 1 && optional.is_some_and(|optional| optional.compass);
    spec.known_map = is_known.then(|| {
        Arc::new(KnownMap { map: (*board.map).clone(), posts: factions.iter().map(post).collect() })
    });
    spec.briefing = Some(Arc::new(briefing));
    (spec.bodies, spec.discount, spec.last_tick) =
        (armies.bodies.clone(), defaults::discount(settings.clock), Some(settings.clock));
    spec.stall = -1.0;
    spec.embody(|_, body| body_tables[body].offered())
}
