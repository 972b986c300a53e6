//! Estimates how many ticks one body needs to kill another that does not defend itself.

use super::odds::{share, ticks_for_each_fp};
use hexgym_env::combat::{Body, Edge, Skill};

/// The prices of one fp to try, as fractions of the time needed to recover it by resting. Fp that the body already has
/// is free, and further fp costs the full time, so the true price lies between 0 and 1.
const PRICE_SHARES: [f32; 4] = [0.0, 0.35, 0.7, 1.0];
/// The ticks that stand for "never". A finite value keeps the arithmetic finite.
const NEVER: f32 = 1e9;

pub(super) struct TimeToKill {
    paces: [Pace; PRICE_SHARES.len()],
}

/// The damage rate of the body's most efficient attack, when each fp is charged at `fp_price` ticks.
#[derive(Clone, Copy)]
struct Pace {
    fp_price: f32,
    ticks_for_each_hp: f32,
    /// The damage that the last blow is expected to waste.
    overkill: f32,
}

impl TimeToKill {
    pub fn new(body: &Body, foe: &Body) -> Self {
        let rest_price = ticks_for_each_fp(body).min(NEVER);
        let pace = |share: f32| {
            let fp_price = share * rest_price;
            let of = |skill: &Skill| Pace {
                fp_price,
                ticks_for_each_hp: (skill.ticks as f32 + fp_price * skill.cost as f32)
                    / mean_damage(body, skill, foe),
                overkill: body.damage_of(skill, false, foe).min(foe.hp) as f32 / 3.0,
            };
            let harmless = Pace { fp_price: 0.0, ticks_for_each_hp: NEVER, overkill: 0.0 };
            let quicker = |best: Pace, next: Pace| {
                if next.ticks_for_each_hp < best.ticks_for_each_hp { next } else { best }
            };
            let direct = body.skills.iter().filter(|skill| is_steady(body, skill, foe)).map(of);
            direct.chain(body.skills.iter().filter_map(|skill| by_poison(skill, foe))).fold(harmless, quicker)
        };
        Self { paces: PRICE_SHARES.map(pace) }
    }

    /// The estimated ticks to deal `foe_hp` damage, starting with `fp`. Each price gives a lower bound on the
    /// time, so the highest bound is the tightest.
    pub fn ticks(&self, foe_hp: f32, fp: f32) -> f32 {
        let bound = |pace: &Pace| pace.ticks_for_each_hp * (foe_hp + pace.overkill) - pace.fp_price * fp;
        self.paces.iter().map(bound).fold(0.0, f32::max)
    }
}

/// Whether the body's pace may rest on this skill: it has no limits, or no skill without limits can hurt the foe.
pub(super) fn is_steady(body: &Body, skill: &Skill, foe: &Body) -> bool {
    let is_unlimited = |skill: &Skill| skill.uses.is_none() && !skill.is_conditional();
    is_unlimited(skill)
        || !body.skills.iter().any(|other| is_unlimited(other) && mean_damage(body, other, foe) > 0.0)
}

/// The pace of keeping the foe under an attack's poison, which does not stack.
fn by_poison(skill: &Skill, foe: &Body) -> Option<Pace> {
    let effect = skill.effect.as_ref().filter(|effect| effect.hp < 0 && lands(skill, foe) > 0.0)?;
    let ticks = (effect.ticks as f32).max(skill.ticks as f32 / lands(skill, foe));
    Some(Pace { fp_price: 0.0, ticks_for_each_hp: ticks / -effect.total_hp() as f32, overkill: 0.0 })
}

/// The probability that an attack lands on a foe that does not guard.
pub(super) fn lands(skill: &Skill, foe: &Body) -> f32 {
    share(skill.attack.hit) * (1.0 - share(foe.evasion))
}

pub(super) fn mean_damage(body: &Body, skill: &Skill, foe: &Body) -> f32 {
    mean_damage_with(Edge::default(), body, skill, foe)
}

/// The mean damage under effects. The skill's own bonuses replace the percent in `edge`.
pub(super) fn mean_damage_with(edge: Edge, body: &Body, skill: &Skill, foe: &Body) -> f32 {
    let (attack, edge) = (&skill.attack, Edge { percent: skill.bonus_against(foe), ..edge });
    let [plain, critical] =
        [false, true].map(|critical| body.damage_with(edge, attack, critical, foe).min(foe.hp) as f32);
    lands(skill, foe) * (plain + share(attack.critical) * (critical - plain))
}
