//! Merges the specs of a mixture's games. Everything but factions is matched by name.

use super::Translation;
use crate::combat::Body;
use crate::forms::Part;
use crate::indices::index_in;
use crate::input::{InputError, Result};
use crate::{Agent, Axis, Bins, Mask, Role, Seat, Sense, SenseKind, Spec};
use std::collections::BTreeSet;

pub(super) fn merge(specs: &[&Spec]) -> Result<Spec> {
    let first = *specs.first().ok_or_else(|| InputError::new("the list has no game"))?;
    for other in specs {
        let [own, others] = [first, other].map(|spec| spec.factions.len());
        let unlike = match () {
            () if own != others => format!("have {own} and {others} factions"),
            () if first.roles[0].name != other.roles[0].name
                || first.briefing.is_some() != other.briefing.is_some() =>
            {
                "are different kinds of game".to_owned()
            }
            () if first
                .factions
                .iter()
                .zip(&other.factions)
                .any(|(own, others)| own != others && other.factions.contains(own)) =>
            {
                "list their factions in different orders".to_owned()
            }
            () => continue,
        };
        return Err(InputError::new(format!(
            "{} and {} {unlike}, so one mind cannot train on both",
            first.name, other.name
        )));
    }
    let (roles, bodies) = (merge_roles(specs)?, merge_bodies(specs));
    let role_index =
        |role: &Role| roles.iter().position(|known| known.name == role.name).expect("every role was merged");
    let actions_of =
        |role: &Role| role.actions.iter().filter_map(|name| roles[role_index(role)].action(name)).collect();
    let part = |spec: &&Spec| Part {
        spec: (*spec).clone(),
        agents: Vec::new(),
        actions: spec.roles.iter().map(actions_of).collect(),
    };
    let (mut parts, mut agents): (Vec<Part>, _) = (specs.iter().map(part).collect(), Vec::new());
    for (role, faction) in
        (0..roles.len()).flat_map(|role| (0..first.factions.len()).map(move |faction| (role, faction)))
    {
        let in_game = |spec: &&Spec| {
            spec.members(faction).filter(|&agent| role_index(spec.role_of(agent)) == role).collect()
        };
        let members: Vec<Vec<Agent>> = specs.iter().map(in_game).collect();
        for place in 0..members.iter().map(Vec::len).fold(0, usize::max) {
            parts
                .iter_mut()
                .zip(&members)
                .for_each(|(part, members)| part.agents.push(members.get(place).copied()));
            let seats = || {
                parts.iter().filter_map(|part| Some((part, &part.spec.agents[part.agents[agents.len()]?])))
            };
            let names: BTreeSet<&String> = seats().map(|(_, seat)| &seat.name).collect();
            let numbered = format!("{}-{}-{}", first.factions[faction], roles[role].name, place + 1);
            let name = names.first().filter(|_| names.len() == 1).map_or(&numbered, |name| *name);
            let own_bodies =
                seats().flat_map(|(part, seat)| seat.bodies().iter().map(|&body| &part.spec.bodies[body]));
            let own_bodies: BTreeSet<usize> =
                own_bodies.filter_map(|own| bodies.iter().position(|body| body.name == own.name)).collect();
            let offered = seats().fold(Mask::EMPTY, |all, (part, seat)| all | offered(part, seat));
            agents
                .push(Seat::new(name, faction, role, offered).with_bodies(own_bodies.into_iter().collect()));
        }
    }
    let spec = Spec {
        name: specs.iter().map(|spec| spec.name.as_str()).collect::<Vec<_>>().join(" and "),
        version: specs.iter().map(|spec| spec.version).fold(0, u32::max),
        discount: specs.iter().map(|spec| spec.discount).fold(0.0, f64::max),
        stall: specs.iter().map(|spec| spec.stall).fold(f64::MAX, f64::min),
        last_tick: specs.iter().try_fold(0, |last, spec| Some(spec.last_tick?.max(last))),
        lockstep: 1,
        known_map: None,
        embodied: Default::default(),
        parts: parts.into(),
        roles,
        agents,
        bodies,
        ..first.clone()
    };
    Ok(spec.clone().embody(|agent, body| {
        let with_body = spec.parts.iter().filter_map(|part| {
            let own = part.agents[agent]?;
            let same = part.spec.agents[own]
                .bodies()
                .iter()
                .find(|&&same| part.spec.bodies[same].name == spec.bodies[body].name)?;
            Some(offered(part, &part.spec.with_body(*same).agents[own]))
        });
        with_body.fold(Mask::EMPTY, |all, offered| all | offered)
    }))
}

/// The actions that are offered to a seat of one game, as the mixture numbers them.
fn offered(part: &Part, seat: &Seat) -> Mask {
    seat.offered.iter().map(|action| part.actions[seat.role][action]).collect()
}

/// Minds know a body by its name, so each name has one entry. Games may give it different numbers, as in a curriculum.
fn merge_bodies(specs: &[&Spec]) -> Vec<Body> {
    let mut bodies: Vec<Body> = Vec::new();
    for body in specs.iter().flat_map(|spec| &spec.bodies) {
        if bodies.iter().all(|known| known.name != body.name) {
            bodies.push(body.clone());
        }
    }
    bodies
}

fn merge_roles(specs: &[&Spec]) -> Result<Vec<Role>> {
    let mut roles: Vec<Role> = Vec::new();
    for own in specs.iter().flat_map(|spec| &spec.roles) {
        let Some(role) = roles.iter_mut().find(|role| role.name == own.name) else {
            roles.push(own.clone());
            continue;
        };
        let is_category = |sense: &Sense| matches!(sense.kind, SenseKind::Category(_));
        let bounds =
            |role: &Role, axis: &Axis| role.sense(&axis.sense).map(|sense| role.senses[sense].bounds().1);
        for axis in &own.table {
            // The bins come from the game in which the sense goes highest, so that they cover every game.
            match role.table.iter().position(|known| known.sense == axis.sense) {
                Some(known) if bounds(own, axis) > bounds(role, axis) => role.table[known] = axis.clone(),
                Some(_) => {}
                None => role.table.push(axis.clone()),
            }
        }
        role.senses.retain_mut(|sense| {
            let same = own.sense(&sense.name).map(|index| &own.senses[index]);
            same.filter(|same| is_category(same) == is_category(sense))
                .map(|same| sense.widen(same))
                .is_some()
        });
        own.actions.iter().for_each(|name| _ = index_in(&mut role.actions, name.clone()));
        role.pause = role.pause.filter(|&pause| {
            own.pause == Some(pause) && pause < own.actions.len() && own.actions[pause] == role.actions[pause]
        });
    }
    for role in &mut roles {
        if role.actions.len() > Mask::CAPACITY {
            let (count, most) = (role.actions.len(), Mask::CAPACITY);
            return Err(InputError::new(format!(
                "the games have {count} different actions in all, and the limit is {most}"
            )));
        }
        let refit = |axis: &Axis| {
            let sense = &role.senses[role.sense(&axis.sense)?];
            Some(if matches!(axis.bins, Bins::Names(_)) { sense.exact() } else { axis.clone() })
        };
        role.table = role.table.iter().filter_map(refit).collect();
    }
    Ok(roles)
}

/// Maps the senses and actions of the `merged` role to those of one game's `own`.
pub(super) fn translate(own: &Role, merged: &Role) -> Translation {
    let senses: Vec<usize> = merged.senses.iter().filter_map(|sense| own.sense(&sense.name)).collect();
    let names = |(merged, &index): (&Sense, &usize)| match (&merged.kind, &own.senses[index].kind) {
        (SenseKind::Category(all), SenseKind::Category(names)) => Some(
            names
                .iter()
                .filter_map(|name| all.iter().position(|known| known == name))
                .map(|index| index as f32)
                .collect(),
        ),
        _ => None,
    };
    let kinds = |role: &'_ Role| {
        role.senses.iter().map(|sense| (sense.name.clone(), sense.kind.clone())).collect::<Vec<_>>()
    };
    Translation {
        names: merged.senses.iter().zip(&senses).map(names).collect(),
        // An action that the game lacks is never legal in it.
        actions: merged.actions.iter().map(|name| own.action(name).unwrap_or(0)).collect(),
        has_same_senses: kinds(own) == kinds(merged),
        has_same_actions: merged.actions.starts_with(&own.actions),
        senses,
    }
}
