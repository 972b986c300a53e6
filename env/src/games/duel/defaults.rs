//! Trainers' defaults for a duel, worked out from the two bodies.

use crate::combat::{Body, SkillKind};
use crate::{Axis, Role};
use std::collections::BTreeSet;

/// A sense with no more values than this gets a bin for each.
const FEW: u32 = 9;
/// Each effect that a table tells apart doubles its size, so it has at most this many.
const MOST_FLAGS: usize = 3;

/// The default discount per tick, chosen so that the final reward keeps about 95% of its value over the time that the
/// slower body needs to kill the other. A lower discount factor would trade wins for speed, and with no discounting a
/// cycle of states that does no damage could sustain a wrong value estimate.
pub(super) fn discount([first, second]: [&Body; 2]) -> f64 {
    let ticks_to_kill = |attacker: &Body, target: &Body| {
        let rates = attacker.skills.iter().map(|skill| attacker.damage_rate(skill, target));
        f64::from(target.hp) / rates.fold(0.0, f64::max)
    };
    let ticks = ticks_to_kill(first, second).max(ticks_to_kill(second, first)).clamp(5.0, 500.0);
    ((1.0 - 0.05 / ticks) * 1e6).round() / 1e6
}

/// The default state of a tabular learner: the senses that it uses, and their bins.
pub(super) fn state(role: &Role, bodies: [&Body; 2]) -> Vec<Axis> {
    let sense = |name: &str| &role.senses[role.sense(name).expect("the duel has this sense")];
    let axis = |name: &str, edges: &dyn Fn(u32) -> BTreeSet<u32>| {
        let most = sense(name).bounds().1 as u32;
        Axis::edges(
            name,
            edges(most).into_iter().filter(|edge| (1..=most).contains(edge)).map(|edge| edge as f32),
        )
    };
    let skills = || bodies.into_iter().flat_map(|body| &body.skills);

    // What matters about fp is which actions it pays for, so the edges are the costs of one action or of two in a row.
    let costs: BTreeSet<u32> = skills().map(|skill| skill.cost).collect();
    let fp = |most| landmarks(costs.iter().flat_map(|a| costs.iter().map(move |b| a + b)).chain([1]), most);
    // The foe's remaining ticks matter for whether our action would finish before, with or after the foe's.
    let ticks = |most| landmarks(skills().flat_map(|skill| [skill.ticks, skill.ticks + 1]), most);
    let mut state = vec![
        axis("hp", &|most| finer_near_zero(6, most)),
        axis("fp", &fp),
        axis("foe.hp", &|most| finer_near_zero(16, most)),
        axis("foe.fp", &fp),
        sense("foe.action").exact(),
        axis("foe.ticks_left", &ticks),
    ];
    // The mask tells which actions are ready, but not whether an effect would only replace itself.
    let is_useful = |name: &&str| {
        let (of_foe, own) = name.strip_prefix("foe.").map_or((false, *name), |own| (true, own));
        let kind = if of_foe || own == "poison" { SkillKind::Attack } else { SkillKind::Boost };
        let mut effects = skills().filter(|skill| skill.kind == kind).flat_map(|skill| &skill.effect);
        effects.any(|effect| match own {
            "strengthened" => effect.attack.max(effect.armour) > 0,
            "weakened" => effect.attack.min(effect.armour) < 0,
            "disabled" => !effect.disables.is_empty(),
            "regeneration" => effect.hp > 0,
            _ => effect.hp < 0 && (of_foe || skills().any(|skill| skill.cures)),
        })
    };
    let flags = ["foe.poison", "poison", "strengthened", "regeneration", "foe.weakened", "foe.disabled"];
    state.extend(flags.into_iter().filter(is_useful).take(MOST_FLAGS).map(|name| Axis::edges(name, [1.0])));
    state
}

/// Bin edges for hp. The last few hp decide which blow kills, so the bins there are half as wide as at full health.
fn finer_near_zero(bins: u32, most: u32) -> BTreeSet<u32> {
    (1..bins).map(|bin| (most * bin * (2 * bins + bin)).div_ceil(3 * bins * bins).max(2)).collect()
}

/// Bin edges for a sense with the values `0..=most`. If there are few values, each gets a bin. Otherwise the edges are
/// the lowest `FEW - 1` of `marks`, plus two that divide the rest of the range into thirds.
fn landmarks(marks: impl Iterator<Item = u32>, most: u32) -> BTreeSet<u32> {
    if most < FEW {
        return (1..=most).collect();
    }
    let marks: BTreeSet<u32> = marks.filter(|mark| (1..=most).contains(mark)).collect();
    let mut edges: BTreeSet<u32> = marks.into_iter().take(FEW as usize - 1).collect();
    let last = edges.last().copied().unwrap_or(0);
    edges.extend([1, 2].map(|third| last + ((most - last) * third).div_ceil(3)));
    edges
}
