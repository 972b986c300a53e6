//! The senses of a duellist, and the observation that is built from them.

use super::{Duel, DuelState};
use crate::combat::Body;
use crate::combat::fighter::{Fighter, Phase, percent};
use crate::{Agent, Sense, SenseKind};
use std::hint::select_unpredictable;

/// How many senses every duel has. Those of the mechanics follow them.
pub(super) const COUNT: usize = 15;

/// The senses, in the order that [`plain`] and [`derived`] number them.
pub(super) fn describe(bodies: &[Body], actions: &[String]) -> Vec<Sense> {
    let up_to = |most: u32| SenseKind::Whole(0, most as i32);
    let most = |of: fn(&Body) -> u32| up_to(bodies.iter().map(of).max().unwrap_or(0));
    let longest =
        |body: &Body| body.skills.iter().map(|skill| skill.ticks.max(skill.attack.stun)).max().unwrap_or(0);
    let names = || SenseKind::Category(bodies.iter().map(|body| body.name.clone()).collect());
    // An action's name cannot contain brackets, so these two names cannot clash with one.
    let doings = ["(free)", "(stunned)"].map(str::to_owned).into_iter().chain(actions.iter().cloned());
    vec![
        Sense::new("hp", most(|body| body.hp), "own hit points"),
        Sense::new("fp", most(|body| body.fp), "own fatigue points"),
        Sense::new("foe.hp", most(|body| body.hp), "the foe's hit points"),
        Sense::new("foe.fp", most(|body| body.fp), "the foe's fatigue points"),
        Sense::new("foe.action", SenseKind::Category(doings.collect()), "what the foe has declared"),
        Sense::new("foe.ticks_left", most(longest), "ticks until the foe's action or stun ends"),
        Sense::new("hp_percent", up_to(100), "own hp as a percent of the maximum"),
        Sense::new("fp_percent", up_to(100), "own fp as a percent of the maximum"),
        Sense::new("foe.hp_percent", up_to(100), "the same for the foe's hp"),
        Sense::new("foe.fp_percent", up_to(100), "the same for the foe's fp"),
        Sense::new("foe.winding_up", SenseKind::Flag, "the foe has declared anything but a guard"),
        Sense::new("foe.guarding", SenseKind::Flag, "the foe's guard is up"),
        Sense::new("foe.stunned", SenseKind::Flag, "the foe is stunned"),
        Sense::new("body", names(), "own body"),
        Sense::new("foe.body", names(), "the foe's body"),
    ]
}

/// The first six senses, which are cheap to read, and determine the whole state of a duel with no mechanics.
#[inline(always)]
pub(super) fn plain(fighters: &[Fighter; 2], now: u32, agent: Agent) -> [f32; 6] {
    let (own, foe) = (&fighters[agent & 1], &fighters[!agent & 1]);
    let busy = (foe.phase == Phase::WindingUp) | (foe.phase == Phase::Guarding);
    let action = select_unpredictable(busy, 2 + u32::from(foe.skill), u32::from(foe.phase == Phase::Stunned));
    [own.hp, own.fp, foe.hp, foe.fp, action, foe.ticks_left(now)].map(|value| value as i32 as f32)
}

/// The value of any sense after the first six.
#[inline]
pub(super) fn later(duel: &Duel, state: &DuelState, agent: Agent, sense: usize) -> f32 {
    match &duel.extras {
        Some(extras) if sense >= COUNT => extras.sense(state, agent, sense - COUNT) as f32,
        _ => derived(duel, &state.fighters, agent, sense),
    }
}

/// The value of one of the other senses that every duel has.
#[inline]
pub(super) fn derived(duel: &Duel, fighters: &[Fighter; 2], agent: Agent, sense: usize) -> f32 {
    let (own_side, foe_side) = (agent & 1, !agent & 1);
    let (own, foe) = (&fighters[own_side], &fighters[foe_side]);
    let (own_body, foe_body) = (&duel.sides[own_side].body, &duel.sides[foe_side].body);
    let body_index = |side: usize| duel.spec.agents[side].body.unwrap_or(0) as u32;
    let value = match sense {
        6 => percent(own.hp, own_body.hp),
        7 => percent(own.fp, own_body.fp),
        8 => percent(foe.hp, foe_body.hp),
        9 => percent(foe.fp, foe_body.fp),
        10 => u32::from(foe.phase == Phase::WindingUp),
        11 => u32::from(foe.phase == Phase::Guarding),
        12 => u32::from(foe.phase == Phase::Stunned),
        13 => body_index(own_side),
        14 => body_index(foe_side),
        _ => panic!("a duel has no sense {sense}"),
    };
    value as f32
}

/// Writes the same values as [`Role::observe`](crate::Role::observe), but faster, because the layout is fixed here.
#[inline]
pub(super) fn observe(duel: &Duel, state: &DuelState, agent: Agent, observation: &mut [f32]) {
    let (plain, bodies) = (plain(&state.fighters, state.now, agent), duel.spec.bodies.len());
    let scaled = |sense: usize| {
        plain.get(sense).copied().unwrap_or_else(|| derived(duel, &state.fighters, agent, sense))
            * duel.scales[sense]
    };
    let (points, rest) = observation.split_at_mut(4);
    let (doing, rest) = rest.split_at_mut(2 + duel.spec.roles[0].actions.len());
    let (numbers, names) = rest.split_at_mut(8);
    points.copy_from_slice(&[scaled(0), scaled(1), scaled(2), scaled(3)]);
    doing.fill(0.0);
    doing[plain[4] as usize] = 1.0;
    numbers[..4].copy_from_slice(&[scaled(5), scaled(6), scaled(7), scaled(8)]);
    numbers[4..].copy_from_slice(&[scaled(9), scaled(10), scaled(11), scaled(12)]);
    for (first, side) in [(0, agent & 1), (bodies, !agent & 1)] {
        // There are at most two bodies, so these two writes clear the whole one-hot block.
        names[first + bodies - 1] = 0.0;
        names[first] = 0.0;
        names[first + duel.spec.agents[side].body.unwrap_or(0)] = 1.0;
    }
    if let Some(extras) = &duel.extras {
        let senses = duel.spec.roles[0].senses[COUNT..].iter().enumerate();
        for (value, (index, sense)) in names[2 * bodies..].iter_mut().zip(senses) {
            *value = extras.sense(state, agent, index) as f32 * sense.scale();
        }
    }
}
