//! What a strike is worth in one exchange of blows, in hit points.
//!
//! Time and fatigue have prices, set so that the best sustainable attack and a full rest each have a net value
//! of zero. An opportunity such as a kill, an interruption or a blow to stop then stands out as a gain.

use super::Decision;
use super::enemy::Enemy;
use super::moment::Foe;
use crate::veteran::incoming::FOE_HITS;
use crate::veteran::odds::{comes_first, share};
use hexgym_env::combat::Skill;

/// The probability that a foe that has enough time steps out of a blow's reach.
const SLIPS_AWAY: f32 = 0.9;
/// Damage to an enemy that must be slain counts this many times, since only that damage ends the battle.
pub(super) const QUARRY_WORTH: f32 = 2.0;

impl Decision<'_> {
    /// The price of one fp, as the damage that the veteran could deal to `enemy` in the time needed to recover it.
    pub(super) fn fp_price(&self, enemy: &Enemy) -> f32 {
        enemy.dealt.rate * self.arsenal.ticks_for_each_fp
    }

    /// The probability that an attack lands on `foe` unblocked.
    fn lands(&self, skill: &Skill, foe: &Foe) -> f32 {
        let ticks = skill.ticks as f32;
        let while_busy = ticks <= foe.ticks_left;
        let guard = foe.body.guard.filter(|_| foe.guarding && while_busy && !self.memory.patience.pressing);
        let evasion = if foe.stunned && while_busy {
            0
        } else {
            foe.body.evasion + guard.map_or(0, |guard| guard.dodge)
        };
        let blocked = guard.map_or(0.0, |guard| share(foe.body.block + guard.block) * share(guard.absorb));
        let slips = match () {
            () if skill.range > 1 => 0.0,
            () if foe.moving => comes_first(foe.ticks_left, ticks),
            () if self.memory.patience.pressing => 0.0,
            () => SLIPS_AWAY * comes_first(foe.ticks_left + foe.body.walk, ticks),
        };
        share(skill.attack.hit) * (1.0 - share(evasion)) * (1.0 - blocked) * (1.0 - slips)
    }

    /// The expected gain of an attack on `foe`, and the reason to report for it. `effect` is the gain from the
    /// attack's effect if it is applied.
    pub(super) fn strike(&self, skill: &Skill, foe: &Foe, effect: f32) -> (f32, &'static str) {
        let (attack, ticks) = (&skill.attack, skill.ticks as f32);
        let edge = if self.now.sensed.moved { foe.edge + self.arsenal.momentum(skill) } else { foe.edge };
        let [plain, critical] = self.arsenal.damage(skill, foe.body, edge);
        let mean = |plain: f32, critical: f32| plain + share(attack.critical) * (critical - plain);
        let damage = mean(plain.min(foe.hp), critical.min(foe.hp));
        let kills = mean(f32::from(plain >= foe.hp), f32::from(critical >= foe.hp));
        let blow = FOE_HITS * (foe.threat - self.arsenal.body.armour as f32).max(0.0);
        let forestalled = blow * comes_first(ticks, foe.ticks_left);
        let idled = attack.stun as f32 - if foe.stunned { (foe.ticks_left - ticks).max(0.0) } else { 0.0 };
        let stun = if attack.stun > 0 { forestalled + idled.max(0.0) * foe.body.taken.rate } else { 0.0 };
        let finish = kills * (forestalled + foe.body.hp / 3.0);
        let hindrance = (1.0 - kills) * stun + attack.fatigue as f32 * self.fp_price(foe.body);
        let hindrance = if self.memory.patience.pressing { 0.0 } else { hindrance };
        let why = match () {
            () if kills > 0.5 => "go for the kill",
            () if attack.stun > 0 && forestalled > 0.0 => "stun it before its blow lands",
            () if effect > damage => "its effect is worth more than a plain blow",
            () if foe.is_quarry => "strike the one to slay",
            () if self.arsenal.has_percents && skill.after_move > 0 && self.now.sensed.moved => {
                "charge after its move"
            }
            () if self.arsenal.has_percents && skill.bonus_against(&foe.body.body) > 0 => {
                "it has a bonus against this foe"
            }
            () => "the best blow for its time and fatigue",
        };
        let damage = if foe.is_quarry { QUARRY_WORTH * damage } else { damage };
        (self.lands(skill, foe) * (damage + finish + hindrance + (1.0 - kills) * effect), why)
    }
}
