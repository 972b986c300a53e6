//! How version 1 of the veteran values each action in one exchange of blows, in hit points.
//!
//! Time and fatigue have prices, set so that the best sustainable attack and a full rest each have a net value
//! of zero. An opportunity such as a kill, an interruption or a blow to stop then stands out as a gain.

use crate::veteran::incoming::Incoming;
use crate::veteran::odds::{comes_first, share, ticks_for_each_fp};
use hexgym_env::combat::{Body, Guard, Skill, SkillKind};
use hexgym_env::{Action, Mask, Role};

/// The combatant that an attack would strike.
#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    pub hp: f32,
    /// The ticks until the target can act again.
    pub ticks_left: f32,
    pub stunned: bool,
    pub guard: Option<Guard>,
    /// The mean damage of the blow that the target is winding up.
    pub blow: f32,
    /// The probability that the target steps out of reach if it has enough time, and the ticks that the step takes.
    pub slips_away: (f32, f32),
}

pub(super) struct ActionPrices {
    pub body: Body,
    pub foe: Body,
    pub skills: Vec<(Action, Skill)>,
    tick_price: f32,
    fp_price: f32,
    /// The damage per tick that the foe can sustain.
    foe_rate: f32,
}

impl ActionPrices {
    pub fn new(role: &Role, body: &Body, foe: &Body) -> Self {
        let rate = |body: &Body, foe: &Body| {
            body.skills.iter().map(|skill| body.damage_rate(skill, foe)).fold(0.01, f64::max) as f32
        };
        let usable = body
            .skills
            .iter()
            .filter(|skill| !matches!(skill.kind, SkillKind::Move | SkillKind::Reload | SkillKind::Boost));
        Self {
            skills: usable.filter_map(|skill| Some((role.action(&skill.name)?, skill.clone()))).collect(),
            tick_price: rate(body, foe),
            fp_price: rate(body, foe) * ticks_for_each_fp(body),
            foe_rate: rate(foe, body),
            body: body.clone(),
            foe: foe.clone(),
        }
    }

    /// The legal action with the highest value, with that value and the reason. `target` maps an attack's range
    /// to the combatant that it would strike.
    pub fn best(
        &self,
        legal: Mask,
        [hp, fp]: [f32; 2],
        incoming: &Incoming,
        target: impl Fn(u32) -> Target,
    ) -> Option<(Action, f32, &'static str)> {
        let mut best = None;
        for (action, skill) in self.skills.iter().filter(|(action, _)| legal.contains(*action)) {
            let ticks = skill.ticks as f32;
            let broken = incoming.kills_within(ticks, hp);
            let (gain, why) = match skill.kind {
                SkillKind::Attack => self.strike(skill, &target(skill.range)),
                SkillKind::Guard => (incoming.stopped_by(skill, &self.body, hp), "guard against the blow"),
                SkillKind::Heal => ((skill.restores as f32).min(self.body.hp as f32 - hp), "heal"),
                // Fp left over at the end of a fight is worth nothing, so a rest is discounted and becomes the
                // last resort.
                _ => (0.8 * self.fp_price * (skill.restores as f32).min(self.body.fp as f32 - fp), "rest"),
            };
            let kept = if skill.kind == SkillKind::Guard { gain } else { gain * (1.0 - broken) };
            let worth = kept - ticks * self.tick_price - skill.cost as f32 * self.fp_price;
            if best.is_none_or(|(_, most, _)| worth > most) {
                best = Some((*action, worth, why));
            }
        }
        best
    }

    fn strike(&self, skill: &Skill, target: &Target) -> (f32, &'static str) {
        let (attack, ticks) = (&skill.attack, skill.ticks as f32);
        let while_busy = ticks <= target.ticks_left;
        let guard = target.guard.filter(|_| while_busy);
        let evasion = if target.stunned && while_busy {
            0
        } else {
            self.foe.evasion + guard.map_or(0, |guard| guard.dodge)
        };
        let blocked = guard.map_or(0.0, |guard| share(self.foe.block + guard.block) * share(guard.absorb));
        let (slips, step_ticks) = target.slips_away;
        let stays = if skill.range > 1 {
            1.0
        } else {
            1.0 - slips * comes_first(target.ticks_left + step_ticks, ticks)
        };
        let lands = share(attack.hit) * (1.0 - share(evasion)) * (1.0 - blocked) * stays;

        let [plain, critical] =
            [false, true].map(|critical| self.body.damage(attack, critical, &self.foe) as f32);
        let mean = |of: &dyn Fn(f32) -> f32| of(plain) + share(attack.critical) * (of(critical) - of(plain));
        let (damage, kills) =
            (mean(&|damage| damage.min(target.hp)), mean(&|damage| f32::from(damage >= target.hp)));
        let forestalled = target.blow * comes_first(ticks, target.ticks_left);
        let idled =
            attack.stun as f32 - if target.stunned { (target.ticks_left - ticks).max(0.0) } else { 0.0 };
        let stun = if attack.stun > 0 { forestalled + idled.max(0.0) * self.foe_rate } else { 0.0 };
        let finish = kills * (forestalled + self.foe.hp as f32 / 3.0);
        let why = match () {
            () if kills > 0.5 => "go for the kill",
            () if attack.stun > 0 && forestalled > 0.0 => "stun it before its blow lands",
            () => "the best blow for its time and fatigue",
        };
        (lands * (damage + finish + (1.0 - kills) * stun + attack.fatigue as f32 * self.fp_price), why)
    }
}
