//! The default settings that trainers use for a battle.

use super::super::model::{Faction, Objective};
use crate::combat::{Body, SkillKind};
use crate::{Axis, Role};
use std::collections::BTreeSet;

/// The default discount per tick. It discounts a reward at the end of the clock to about a third (1/e).
pub(super) fn discount(clock: u32) -> f64 {
    ((1.0 - 1.0 / f64::from(clock.max(10))) * 1e6).round() / 1e6
}

/// The default state discretisation for tabular learners, with bin edges that suit these bodies and objectives.
pub(super) fn state(role: &Role, bodies: &[Body], factions: &[Faction], has_control: bool) -> Vec<Axis> {
    let skills = || bodies.iter().flat_map(|body| body.skills.iter().map(move |skill| (body, skill)));
    let attacks = || skills().filter(|(_, skill)| skill.kind == SkillKind::Attack);
    let dearest = skills().map(|(_, skill)| skill.cost).max().unwrap_or(0).max(2);
    let reach = attacks().map(|(_, skill)| skill.range).max().unwrap_or(1);
    let blows = attacks().map(|(body, skill)| body.attack + skill.attack.power);
    let usual_blow = blows.sum::<u32>().div_ceil(attacks().count().max(1) as u32);
    let step = bodies.iter().map(|body| body.moves()[0].ticks).max().unwrap_or(2);
    let mut state = vec![
        axis("fp", [1, dearest]),
        axis("hp_percent", [35]),
        axis("threat", [1]),
        axis("foes_in_reach", [1, 2]),
        // The first bin, 0, is for no foe in sight.
        axis("foe.distance", [1, 2, 3, reach + 1]),
        // The bins separate foes that die in one average blow, in two, and in more.
        axis("foe.hp", [usual_blow + 1, 2 * usual_blow + 1]),
        // The bins tell whether the foe is free and, if it is not, whether there is time to step out of its way.
        axis("foe.ticks_left", [1, 2, step + 1]),
    ];
    let objectives = || factions.iter().flat_map(|faction| &faction.objectives);
    if has_control
        || objectives().any(|objective| !matches!(objective, Objective::Eliminate | Objective::Slay { .. }))
    {
        state.push(axis("objective.inside", [1]));
    }
    if objectives().any(|objective| matches!(objective, Objective::Flag { .. })) {
        state.push(axis("carrying", [1]));
    }
    // The mask already tells which actions are ready. One sense for all the other mechanics keeps the table small.
    let flags = ["opening", "foe.quarry"].into_iter().filter(|name| role.sense(name).is_some());
    state.extend(flags.map(|name| axis(name, [1])));
    state
}

/// An axis with these bin edges, which may be unsorted and may repeat.
fn axis<const N: usize>(sense: &str, edges: [u32; N]) -> Axis {
    Axis::edges(sense, BTreeSet::from(edges).into_iter().map(|edge| edge as f32))
}
