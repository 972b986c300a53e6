//! What the veteran remembers between decisions, mainly so that it can notice a stall.

use super::Decision;
use super::advance::Errand;
use super::arsenal::Arsenal;
use super::effects::Running;
use super::moment::{Foe, Moment};
use hexgym_env::board::Hex;
use hexgym_env::combat::SkillKind;
use hexgym_env::{Action, Mask};

/// The veteran's patience lasts as long as it normally takes to land this many blows. After that long without progress,
/// it stops dodging, guarding and keeping its range.
const PATIENCE_IN_BLOWS: f32 = 6.0;
/// The longest that patience can last, in ticks.
const MOST_PATIENCE: f32 = 40.0;

#[derive(Clone, Default)]
pub(in crate::veteran) struct Memory {
    /// The total ticks that the veteran's own actions have taken. No sense gives the time.
    pub(super) clock: f32,
    /// The actions that are known to have no uses left.
    pub(super) spent: Mask,
    pub(super) effects: Running,
    pub(super) patience: Patience,
    pub(super) errand: Errand,
    /// The veteran's hp at its last decision.
    pub(super) last_hp: f32,
    /// The total hp of the heals that the veteran has declared.
    pub(super) healed: f32,
    /// The steps that the veteran has taken toward a healer since it last gained hp.
    pub(super) steps_to_healer: u32,
}

/// Detects a fight that is making no progress.
#[derive(Clone, Default)]
pub(super) struct Patience {
    /// The ticks spent fighting or evading since a blow last brought a foe to a new lowest hp.
    fruitless: f32,
    /// Whether the choice that is being made counts as fighting or evading.
    engaged: bool,
    /// How often patience has run out since the last kill. Each lapse halves the time allowed.
    lapses: i32,
    /// Whether patience has run out, so that the veteran does only what brings a kill nearer.
    pub pressing: bool,
    /// The steps taken to get out of a fire since the veteran's last attack.
    pub steps_from_fire: u32,
    mark: Option<Mark>,
}

/// The foe that the veteran attacked last. The senses do not identify foes, so it is recognised by its position.
#[derive(Clone, Copy)]
struct Mark {
    place: Hex,
    hp: f32,
    /// The lowest hp seen on this foe. Only a new low is progress, since a foe may heal as fast as it is hurt.
    lowest_hp: f32,
    /// Whether the attack was the veteran's last action, so that its result has yet to be checked.
    fresh: bool,
}

impl Patience {
    /// Counts the duration of the current choice against the veteran's patience.
    pub fn spend(&mut self) {
        self.engaged = true;
    }

    pub fn strike_at(&mut self, foe: &Foe) {
        self.steps_from_fire = 0;
        let same = self.mark.filter(|mark| mark.place == foe.place);
        let lowest_hp = same.map_or(foe.hp, |mark| mark.lowest_hp.min(foe.hp));
        self.mark = Some(Mark { place: foe.place, hp: foe.hp, lowest_hp, fresh: true });
    }

    /// Checks whether the last attack made progress, and whether patience has run out.
    fn review(&mut self, now: &Moment) {
        if let Some(mark) = self.mark.as_mut().filter(|mark| mark.fresh) {
            mark.fresh = false;
            // The veteran has not moved since its attack, but the foe has had time for a step or two.
            let stayed = now.foes().iter().find(|foe| foe.place == mark.place);
            let nearby = || now.foes().iter().filter(|foe| (foe.place - mark.place).length() <= 2);
            let gained = match stayed {
                Some(foe) => foe.hp < mark.lowest_hp,
                None => nearby().all(|foe| foe.hp != mark.hp),
            };
            if gained {
                self.fruitless = 0.0;
                self.pressing = false;
            }
            if stayed.is_none() && nearby().all(|foe| foe.hp > mark.hp) {
                self.lapses = 0;
                self.mark = None;
            }
        }
        if let Some(foe) = now.quarry().filter(|_| !self.pressing) {
            let limit = (PATIENCE_IN_BLOWS / foe.body.dealt.blows).min(MOST_PATIENCE);
            if self.fruitless * (1 << self.lapses.min(8)) as f32 > limit {
                self.pressing = true;
                self.lapses += 1;
            }
        }
    }
}

impl Memory {
    /// Marks an action with limited uses as spent if nothing else explains why it is illegal. The veteran cannot just
    /// count its uses, because a script that falls back on it may have used the action too.
    pub(super) fn note_spent(&mut self, arsenal: &Arsenal, now: &Moment) {
        // A caller from Python may start a new episode without a reset.
        self.spent = self.spent.without(now.legal);
        let suspects = arsenal.limited.without(now.legal | self.spent);
        if suspects.is_empty() || now.disabled {
            return;
        }
        for (action, skill) in arsenal.among(suspects) {
            let possible = match skill.kind {
                _ if (skill.cooldown > 0 && now.sensed.cooling)
                    || arsenal.locked(now.hp).contains(action) =>
                {
                    false
                }
                SkillKind::Attack => now.foes().iter().any(|foe| skill.reaches(foe.distance as u32)),
                SkillKind::Reload => now.ammunition < arsenal.body.ammunition as f32,
                _ => true,
            };
            let paid_for = skill.affordable(now.fp as u32) && skill.shots as f32 <= now.ammunition;
            self.spent = self.spent.with(action, possible && paid_for);
        }
    }
}

impl Decision<'_> {
    /// Updates the memory with the outcome of the last action.
    pub(super) fn take_stock(&mut self) {
        self.memory.patience.review(self.now);
        if self.now.hp > self.memory.last_hp {
            self.memory.steps_to_healer = 0;
        }
        self.review_errand();
    }

    /// Records the chosen action, and advances the clock by its duration.
    pub(super) fn remember(&mut self, action: Action) {
        let (actions, arsenal) = (self.actions, self.arsenal);
        let own = arsenal.among(Mask::EMPTY.with(action, true)).next().map(|(_, skill)| skill);
        let skill = own.or_else(|| self.aimed_attack(action.checked_sub(actions.attack_foe)?));
        let ticks = match skill {
            Some(skill) => skill.ticks as f32,
            None if action == actions.wait => 1.0,
            None if action == actions.flee || action == actions.charge => arsenal.run + self.now.slowness,
            None => arsenal.walk + self.now.slowness,
        };
        let memory = &mut *self.memory;
        memory.clock += ticks;
        memory.last_hp = self.now.hp;
        if std::mem::take(&mut memory.patience.engaged) && !self.tactics.mission.gains_by_waiting() {
            // Time counts half while allies are near, because keeping a foe busy lets them strike it.
            memory.patience.fruitless += if self.now.allies_near > 0.0 { ticks / 2.0 } else { ticks };
        }
        if let Some(skill) = skill {
            memory.effects.start(skill, memory.clock);
            memory.healed += if skill.kind == SkillKind::Heal { skill.restores as f32 } else { 0.0 };
            memory.healed += skill.effect.as_ref().map_or(0.0, |effect| effect.total_hp().max(0) as f32);
        }
        // A heal is progress only if a wounded ally is sensed. Healing its own burns brings the veteran no
        // nearer a foe.
        let helps = |kind| kind == SkillKind::Heal && self.now.wounded_distance > 0.0;
        let useful = skill.is_some_and(|skill| skill.kind == SkillKind::Attack || helps(skill.kind));
        let is_step = (actions.step_ahead..actions.step_ahead + 6).contains(&action);
        let led_by_engine = skill.is_none() && action != actions.wait && !is_step;
        memory.errand.pass(ticks, useful, led_by_engine);
    }
}
