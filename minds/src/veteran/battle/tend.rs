//! Healing, and going to heal or to be healed.

use super::Decision;
use super::moment::Foe;
use crate::veteran::Choice;
use hexgym_env::combat::{Skill, SkillKind};

/// The hp percentages below which a wound is worth healing, and is urgent. Both were tuned by playing variants.
const WORTH_HEALING: f32 = 80.0;
pub(super) const BADLY_HURT: f32 = 35.0;
/// Once the veteran has healed this many times its own maximum hp, healing is only dragging the fight out. From then
/// on, while it has a foe to fight, it heals only badly hurt allies. After twice this amount, it stops healing those
/// too.
const MOST_LIVES: f32 = 3.0;
/// The veteran gives up on a healer after this many steps without being healed. The healer may be unable or
/// unwilling to help.
const MOST_STEPS_TO_HEALER: u32 = 8;

impl Decision<'_> {
    /// Whether the veteran should strike a foe in reach rather than heal itself.
    pub(super) fn is_done_healing(&self) -> bool {
        self.memory.patience.pressing || self.has_healed_too_long()
    }

    pub(super) fn has_healed_too_long(&self) -> bool {
        self.memory.healed > MOST_LIVES * self.arsenal.body.hp as f32
            && !self.tactics.mission.gains_by_waiting()
    }

    pub(super) fn tend(&mut self) -> Option<Choice> {
        let (now, arsenal) = (self.now, self.arsenal);
        let own_percent = 100.0 * now.hp / arsenal.body.hp as f32;
        if !arsenal.has_heals || arsenal.first(SkillKind::Heal, now.legal).is_none() {
            let hopeful =
                self.memory.steps_to_healer < MOST_STEPS_TO_HEALER && !self.memory.patience.pressing;
            let needs = own_percent < BADLY_HURT && now.healer_distance > 2.0;
            return (self.take(hopeful && needs, self.actions.go_to_healer, "go to be healed"))
                .inspect(|_| self.memory.steps_to_healer += 1);
        }
        // Healing may never catch up with the fire's damage, so the veteran walks on first.
        if now.burning && !now.foes().iter().any(Foe::in_reach) {
            return None;
        }
        let heals = || {
            arsenal.among(now.legal).filter(|(_, skill)| skill.kind == SkillKind::Heal && skill.restores > 0)
        };
        let helps_ally = |skill: &Skill| self.ally_needs(skill) && now.wounded_distance <= skill.range as f32;
        let rate = |skill: &Skill| skill.restores as f32 / arsenal.full_ticks(skill);
        let best = heals()
            .filter(|(_, skill)| helps_ally(skill) || self.needs(skill, own_percent))
            .max_by(|a, b| rate(a.1).total_cmp(&rate(b.1)));
        if let Some((action, skill)) = best {
            if !helps_ally(skill) && now.foes().iter().any(Foe::in_reach) {
                self.memory.patience.spend();
            }
            return Some((action, "heal the most wounded"));
        }
        let is_needed = heals().any(|(_, skill)| self.ally_needs(skill)) && !self.is_restless();
        self.take(is_needed, self.actions.go_to_wounded, "reach a wounded ally")
    }

    /// Whether the veteran should use this heal on itself.
    fn needs(&self, heal: &Skill, own_percent: f32) -> bool {
        let restored = (heal.restores as f32).min(self.arsenal.body.hp as f32 - self.now.hp);
        // Save a heal with limited uses until none of it would be wasted, unless the veteran is badly hurt.
        let wasteful = heal.uses.is_some() && restored < heal.restores as f32 && own_percent >= BADLY_HURT;
        let beats_striking = |foe: &Foe| {
            let rate = restored / self.arsenal.full_ticks(heal);
            // With no ally to do the killing, a heal that is slower than the foe's blows only delays the end.
            let keeps_up = self.now.allies_near > 0.0 || rate > foe.body.taken.rate;
            !self.is_done_healing() && rate >= foe.body.dealt.rate.min(foe.body.taken.rate) && keeps_up
        };
        own_percent < WORTH_HEALING
            && !wasteful
            && self.now.foes().iter().find(|foe| foe.in_reach()).is_none_or(beats_striking)
    }

    fn ally_needs(&self, heal: &Skill) -> bool {
        let can_fight_instead = self.has_healed_too_long() && self.now.quarry().is_some();
        let threshold = match heal.uses {
            _ if can_fight_instead && self.memory.healed > 2.0 * MOST_LIVES * self.arsenal.body.hp as f32 => {
                0.0
            }
            _ if can_fight_instead => BADLY_HURT,
            Some(_) => (BADLY_HURT + WORTH_HEALING) / 2.0,
            None => WORTH_HEALING,
        };
        heal.range > 0 && self.now.wounded_percent < threshold
    }
}
