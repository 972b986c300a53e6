//! What effects are worth in a duel. They outlast the veteran's lookahead, so each is priced as a burden: the hp that it
//! will cost each side before the duel ends.

use super::odds::ticks_for_each_fp;
use super::time_to_kill::{is_steady, mean_damage_with};
use hexgym_env::combat::{Body, Edge, Effect, Skill, SkillKind};
use hexgym_env::{Mask, Role, View};

/// The parts of an effect, as the duel's senses name them, and the index of each.
const PARTS: [&str; 7] =
    ["attack_gain", "attack_loss", "armour_gain", "armour_loss", "disabled", "regeneration", "poison"];
const ATTACK_GAIN: usize = 0;
const ATTACK_LOSS: usize = 1;
const ARMOUR_GAIN: usize = 2;
const ARMOUR_LOSS: usize = 3;
const DISABLED: usize = 4;
const REGENERATION: usize = 5;
const POISON: usize = 6;

/// One part of an effect on a side.
#[derive(Clone, Copy, Default)]
struct Running {
    amount: f32,
    ticks: f32,
    every: f32,
}

/// The parts on the veteran, and then those on its foe.
type Effects = [[Running; PARTS.len()]; 2];

/// The indices of the senses of a duel's mechanics. A duel has only those that it needs.
pub(super) struct StakeSenses {
    /// For each side and part, the senses of the fields of [`Running`].
    parts: [[[Option<usize>; 3]; PARTS.len()]; 2],
    /// For each of the foe's skills, the senses of its uses left and of its cooldown.
    limits: Vec<[Option<usize>; 2]>,
}

/// The effects and limits at one decision. Each array has the veteran first.
pub(super) struct Stakes {
    /// What effects now do to each side's blows.
    pub edges: [Edge; 2],
    /// The burden of the effects that are running.
    pub burden: [f32; 2],
    /// For each side and skill, what its effect or its cure would add to the burden.
    pub changes: [Vec<[f32; 2]>; 2],
    /// The indices of the skills that the foe's limits, or an effect, bar.
    pub foe_barred: Mask,
}

impl StakeSenses {
    /// Returns `None` if the duel has no effects or limits.
    pub fn new(role: &Role, bodies: &[Body; 2]) -> Option<Self> {
        let is_special =
            |skill: &Skill| skill.effect.is_some() || skill.uses.is_some() || skill.is_conditional();
        let find = |name: String| role.sense(&name);
        let part =
            |side, part| ["amount", "ticks_left", "every"].map(|field| find(format!("{side}{part}.{field}")));
        let limits =
            |skill: &Skill| ["uses", "cooldown"].map(|limit| find(format!("foe.{limit}.{}", skill.name)));
        bodies.iter().flat_map(|body| &body.skills).any(is_special).then(|| Self {
            parts: ["", "foe."].map(|side| PARTS.map(|name| part(side, name))),
            limits: bodies[1].skills.iter().map(limits).collect(),
        })
    }

    /// The stakes in a duel where the sides have `hp`, and that is expected to last `horizon` more ticks.
    pub fn read(&self, view: &dyn View, bodies: &[Body; 2], hp: [u32; 2], horizon: f32) -> Stakes {
        // A Python caller can pass anything, so each value is held to what a body file allows.
        let value = |sense: Option<usize>| sense.map_or(0.0, |sense| view.sense(sense).clamp(0.0, 1e5));
        let running = |senses: [Option<usize>; 3]| {
            let [amount, ticks, every] = senses.map(value);
            Running { amount, ticks, every }
        };
        let effects: Effects = self.parts.map(|side| side.map(running));
        let burden = burden(&effects, bodies, hp, horizon);
        let change = |side: usize, skill: &Skill| {
            let mut after = effects;
            if let Some(effect) = &skill.effect {
                apply(&mut after[side ^ usize::from(skill.kind == SkillKind::Attack)], effect);
            } else if skill.cures {
                [ATTACK_LOSS, ARMOUR_LOSS, DISABLED, POISON]
                    .into_iter()
                    .for_each(|part| after[side][part] = Running::default());
            } else {
                return [0.0; 2];
            }
            // The new effect starts only once the action completes, and the old ones run until then.
            let rest = (horizon - skill.ticks as f32).max(0.0);
            let mut before = effects;
            for (old, new) in before.as_flattened_mut().iter_mut().zip(after.as_flattened_mut()) {
                let is_kept = (old.amount, old.ticks) == (new.amount, new.ticks);
                old.ticks = (old.ticks - skill.ticks as f32).max(0.0);
                new.ticks = if is_kept { old.ticks } else { new.ticks };
            }
            let [before, after] = [before, after].map(|effects| self::burden(&effects, bodies, hp, rest));
            [after[0] - before[0], after[1] - before[1]]
        };
        let is_barred = |&index: &usize| {
            let (skill, [uses, cooldown]) = (&bodies[1].skills[index], self.limits[index]);
            (skill.uses.is_some() && value(uses) == 0.0)
                || value(cooldown) > 1.0
                || hp[1] > skill.most_hp(&bodies[1])
                || disables(&effects[1][DISABLED], skill.kind)
        };
        let net = |side: usize, gain: usize, loss: usize| {
            (effects[side][gain].amount - effects[side][loss].amount) as i32
        };
        Stakes {
            edges: [0, 1].map(|side| Edge {
                attack: net(side, ATTACK_GAIN, ATTACK_LOSS),
                armour: net(side ^ 1, ARMOUR_GAIN, ARMOUR_LOSS),
                percent: 0,
            }),
            changes: [0, 1].map(|side| bodies[side].skills.iter().map(|skill| change(side, skill)).collect()),
            foe_barred: (0..self.limits.len()).filter(is_barred).collect(),
            burden,
        }
    }
}

fn disables(disabled: &Running, kind: SkillKind) -> bool {
    disabled.amount as u32 >> kind as u32 & 1 == 1
}

fn apply(parts: &mut [Running; PARTS.len()], effect: &Effect) {
    let kinds = effect.disables.iter().fold(0, |kinds, &kind| kinds | 1 << kind as u32);
    let Effect { attack, armour, hp, .. } = *effect;
    for (part, amount) in parts.iter_mut().zip([attack, -attack, armour, -armour, kinds, hp, -hp]) {
        if amount > 0 {
            *part = Running { amount: amount as f32, ticks: effect.ticks as f32, every: effect.every as f32 };
        }
    }
}

/// The hp that `effects` will cost each side within `horizon` ticks. Each part is priced as if it were alone.
fn burden(effects: &Effects, bodies: &[Body; 2], hp: [u32; 2], horizon: f32) -> [f32; 2] {
    [0, 1].map(|side| {
        let (own, foe, body, foe_body) =
            (&effects[side], &effects[side ^ 1], &bodies[side], &bodies[side ^ 1]);
        let rate = |attack: f32, armour: f32| {
            damage_rate(Edge { attack: attack as i32, armour: armour as i32, percent: 0 }, foe_body, body)
        };
        let (usual, time) = (rate(0.0, 0.0), |part: &Running| part.ticks.min(horizon));
        let extra = |part: &Running, attack: f32, armour: f32| match part.amount {
            0.0 => 0.0,
            amount => (rate(attack * amount, armour * amount) - usual) * time(part),
        };
        let over_time = |part: &Running| part.amount * time(part) / part.every.max(1.0);
        let room = (body.hp - hp[side]) as f32 + usual * time(&own[REGENERATION]) / 2.0;
        extra(&foe[ATTACK_GAIN], 1.0, 0.0)
            + extra(&foe[ATTACK_LOSS], -1.0, 0.0)
            + extra(&own[ARMOUR_GAIN], 0.0, 1.0)
            + extra(&own[ARMOUR_LOSS], 0.0, -1.0)
            - usual * time(&foe[DISABLED]) * f32::from(disables(&foe[DISABLED], SkillKind::Attack))
            + over_time(&own[POISON])
            - over_time(&own[REGENERATION]).min(room)
    })
}

/// The damage for each tick of the body's best attack, with the time that resting for it takes.
fn damage_rate(edge: Edge, body: &Body, target: &Body) -> f32 {
    let ticks = |skill: &Skill| skill.ticks as f32 + skill.cost as f32 * ticks_for_each_fp(body);
    let steady =
        body.skills.iter().filter(|skill| skill.kind == SkillKind::Attack && is_steady(body, skill, target));
    steady.map(|skill| mean_damage_with(edge, body, skill, target) / ticks(skill)).fold(0.0, f32::max)
}
