//! Choosing among the body's own actions while a foe is in reach.

use super::Decision;
use super::moment::Foe;
use crate::veteran::Choice;
use crate::veteran::incoming::Incoming;
use hexgym_env::combat::{Skill, SkillKind};
use hexgym_env::{Action, Mask};

/// An action with limited uses is charged this fraction of the damage or healing that it would waste.
const THRIFT: f32 = 0.5;
/// Fp left over at the end of a fight is worth nothing, so a rest is credited with only this fraction of the
/// fp's price.
const REST_SHARE: f32 = 0.8;

/// An action that could be declared.
struct Candidate<'a> {
    action: Action,
    skill: &'a Skill,
    target: Option<&'a Foe<'a>>,
    /// The expected gain in hit points, before the price of time and fatigue is subtracted.
    gain: f32,
    why: &'static str,
}

impl<'a> Decision<'a> {
    pub(super) fn fight(&mut self) -> Option<Choice> {
        let foe = self.now.foes().iter().find(|foe| foe.in_reach())?;
        let choice = (self.reload(self.needs_ammunition(foe)))
            .or_else(|| self.close_to_best_range(foe))
            .or_else(|| self.arsenal.has_min_range.then(|| self.make_room(foe))?)
            .or_else(|| self.shoot_as_ordered())
            .or_else(|| self.arsenal.has_percents.then(|| self.wheel(foe))?)
            .or_else(|| self.exchange_blows(foe))
            .or_else(|| self.reload(true))
            .or_else(|| self.wait_for_cooldown(foe));
        choice.inspect(|_| self.memory.patience.spend())
    }

    /// Whether the veteran should reload: it has too little ammunition to shoot, and either no foe is adjacent or it
    /// has nothing else to strike with.
    fn needs_ammunition(&self, foe: &Foe) -> bool {
        let (now, arsenal) = (self.now, self.arsenal);
        let useful = || {
            let attacks = arsenal.attacks(now.remaining).map(|(_, skill)| skill);
            attacks.filter(|skill| {
                foe.distance <= skill.range as f32 && arsenal.hurts(skill, foe.body, foe.edge)
            })
        };
        now.ammunition < arsenal.body.ammunition as f32
            && useful().filter(|skill| skill.shots > 0).map(|skill| skill.shots).min()
                > Some(now.ammunition as u32)
            && (now.foes()[0].distance > 1.0 || useful().all(|skill| skill.shots > 0))
    }

    /// Closes in once patience has run out, if that raises the damage rate enough. A weak attack from long
    /// range may never outpace a foe's healing.
    fn close_to_best_range(&self, foe: &Foe) -> Option<Choice> {
        let is_nearest = foe.place == self.now.foes()[0].place;
        if !self.memory.patience.pressing || !is_nearest || self.memory.errand.is_barred() {
            return None;
        }
        let arsenal = self.arsenal;
        let rate = |skill: &Skill| arsenal.mean_damage(skill, foe.body, foe.edge) / arsenal.full_ticks(skill);
        let best_from = |distance: f32| {
            let attacks = arsenal.attacks(self.now.remaining).map(|(_, skill)| skill);
            attacks.filter(|skill| skill.reaches(distance as u32)).map(rate).fold(0.0, f32::max)
        };
        self.take(
            best_from(1.0) > 1.5 * best_from(foe.distance),
            self.actions.close_in,
            "close in to hit harder",
        )
    }

    fn shoot_as_ordered(&mut self) -> Option<Choice> {
        let index = self.now.ordered_foe.filter(|_| self.now.reach > 1.0)?;
        let (skill, foe) = (self.aimed_attack(index)?, &self.now.foes()[index]);
        let hurts = self.arsenal.hurts(skill, foe.body, foe.edge);
        (self.take(hurts, self.actions.attack_foe + index, "shoot as ordered"))
            .inspect(|_| self.memory.patience.strike_at(foe))
    }

    /// The attack that an aimed action, such as `attack_foe`, would use on the tracked foe with this index.
    pub(super) fn aimed_attack(&self, index: usize) -> Option<&'a Skill> {
        let (foe, arsenal) = (self.now.foes().get(index)?, self.arsenal);
        let mut attacks = arsenal
            .attacks(self.now.legal)
            .map(|(_, skill)| skill)
            .filter(|skill| skill.reaches(foe.distance as u32));
        if !arsenal.has_percents {
            return attacks.next();
        }
        let (target, moved) = (&foe.body.body, self.now.sensed.moved);
        let rate = |skill: &Skill| {
            arsenal.body.damage_rate_with(skill.percent_against(target, moved), skill, target)
        };
        attacks.min_by(|a, b| rate(b).total_cmp(&rate(a)))
    }

    /// Takes the action with the highest net value, among those whose gain is above 0. The prices of time and fatigue
    /// come from the veteran's damage rate against `foe`.
    fn exchange_blows(&mut self, foe: &Foe) -> Option<Choice> {
        let now = self.now;
        let incoming =
            Incoming::heaviest(&self.arsenal.body, now.foes().iter().map(|foe| (foe.threat, foe.ticks_left)));
        let (tick_price, fp_price) = (foe.body.dealt.rate, self.fp_price(foe.body));
        let mut best: Option<(f32, Candidate)> = None;
        let mut consider = |candidate: Candidate<'a>| {
            let worth = self.net_worth(&candidate, &incoming, [tick_price, fp_price]);
            if candidate.gain > 0.0 && best.as_ref().is_none_or(|(most, _)| worth > *most) {
                best = Some((worth, candidate));
            }
        };
        let (body, pressing) = (&self.arsenal.body, self.memory.patience.pressing);
        let mut misdirected = Mask::EMPTY;
        for (action, skill) in self.arsenal.among(now.legal) {
            let restored = |missing: f32| (skill.restores as f32).min(missing);
            let mut target = None;
            let (gain, why) = match skill.kind {
                SkillKind::Attack => {
                    let Some((foe, effect)) = self.target_of(skill) else { continue };
                    target = Some(foe);
                    misdirected = misdirected.with(action, !self.arsenal.hurts(skill, foe.body, foe.edge));
                    self.strike_with_area(skill, foe, effect)
                }
                SkillKind::Guard if !pressing => {
                    (incoming.stopped_by(skill, body, now.hp), "guard against the blow")
                }
                SkillKind::Heal if !self.is_done_healing() => (restored(body.hp as f32 - now.hp), "heal"),
                SkillKind::Boost => (self.boost_gain(skill, foe), "a boost pays for its time"),
                SkillKind::Rest => (REST_SHARE * fp_price * restored(body.fp as f32 - now.fp), "rest"),
                _ => continue,
            };
            consider(Candidate { action, skill, target, gain, why });
        }
        // An attack declared by its own name hits the weakest foe in range, even one that it cannot hurt. In that case,
        // also consider aiming the attack at each tracked foe. Do so too if a bonus or the objective tells foes apart.
        let is_choosy = self.arsenal.has_percents || now.sensed.has_quarry;
        for (index, foe) in now.foes().iter().enumerate().filter(|_| is_choosy || !misdirected.is_empty()) {
            let action = self.actions.attack_foe + index;
            if let Some(skill) = self.aimed_attack(index).filter(|_| now.legal.contains(action))
                && (foe.is_quarry
                    || (self.arsenal.has_percents && self.has_another_bonus(skill, foe))
                    || self.arsenal.attacks(misdirected).any(|(_, named)| std::ptr::eq(named, skill)))
            {
                let (gain, why) = self.strike_with_area(skill, foe, 0.0);
                consider(Candidate { action, skill, target: Some(foe), gain, why });
            }
        }
        let (_, Candidate { action, target, why, .. }) = best?;
        target.into_iter().for_each(|foe| self.memory.patience.strike_at(foe));
        Some((action, why))
    }

    /// A candidate's gain, less the risk of dying first and the price of its ticks, its fp and its use.
    #[inline(always)]
    fn net_worth(&self, candidate: &Candidate, incoming: &Incoming, [tick_price, fp_price]: [f32; 2]) -> f32 {
        let (skill, ticks) = (candidate.skill, candidate.skill.ticks as f32);
        let broken =
            if skill.kind == SkillKind::Guard { 0.0 } else { incoming.kills_within(ticks, self.now.hp) };
        let price = ticks * tick_price + skill.cost as f32 * fp_price;
        let is_limited = skill.uses.is_some() || skill.cooldown > skill.ticks;
        candidate.gain * (1.0 - broken)
            - price
            - if is_limited { self.price_of_a_use(candidate) } else { 0.0 }
    }

    /// The foe that an attack would strike if declared by its own name, and what its effect would gain. An attack with
    /// no effect or area strikes the weakest foe in its range, which focuses a faction's fire.
    #[inline(always)]
    fn target_of(&self, skill: &Skill) -> Option<(&'a Foe<'a>, f32)> {
        let in_range = self.now.foes().iter().filter(|foe| skill.reaches(foe.distance as u32));
        if skill.area > 0 || skill.poisons() {
            return self.target_of_area_or_poison(skill);
        } else if let Some(effect) = &skill.effect {
            return self.target_of_effect(skill, effect);
        }
        in_range.min_by(|a, b| a.hp.total_cmp(&b.hp)).map(|foe| (foe, 0.0))
    }

    /// Whether an attack's bonus against `foe` differs from that against the foe that it would strike by its own name.
    #[cold]
    fn has_another_bonus(&self, skill: &Skill, foe: &Foe) -> bool {
        let bonus = |foe: &Foe| skill.bonus_against(&foe.body.body);
        bonus(foe) != self.target_of(skill).map_or(0, |(named, _)| bonus(named))
    }

    /// The cost of spending one of an action's limited uses now, or of starting its cooldown. It stops the veteran from wasting a strong attack on a
    /// foe that is nearly dead, or a heal on a small wound.
    #[inline(never)]
    fn price_of_a_use(&self, &Candidate { skill, target, .. }: &Candidate) -> f32 {
        let wasted = match target {
            Some(foe) => self.arsenal.damage(skill, foe.body, foe.edge)[0].min(foe.body.hp) - foe.hp,
            None => self.now.hp + skill.restores as f32 - self.arsenal.body.hp as f32,
        };
        THRIFT * wasted.max(0.0)
    }
}
