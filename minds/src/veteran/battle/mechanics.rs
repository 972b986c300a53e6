//! What the veteran senses of bonuses, poison and the other mechanics, and the behaviours that only they call for.

use super::Decision;
use super::moment::{FOES, Foe};
use super::tend::BADLY_HURT;
use crate::veteran::Choice;
use hexgym_env::board::Hex;
use hexgym_env::combat::{Skill, SkillKind};
use hexgym_env::{Role, View};
use std::cmp::Reverse;

const OWN: [&str; 8] = [
    "moved",
    "cooling",
    "poison",
    "regeneration",
    "afflicted",
    "afflicted.distance",
    "afflicted.poison",
    "area_threat",
];
const OF_A_FOE: [&str; 4] = ["bonus", "bonus_against", "poison", "quarry"];

/// A step before each charge must raise the damage rate by this factor, since the foe may move meanwhile.
const WORTH_WHEELING: f32 = 1.15;
/// The veteran backs away for an attack with a least range if that multiplies its damage rate by this much.
const WORTH_BACKING: f32 = 1.5;

/// The indices of the senses of the mechanics. A scenario has only those that it uses.
pub(super) struct MechanicSenses {
    own: [Option<usize>; OWN.len()],
    foes: [[Option<usize>; OF_A_FOE.len()]; FOES],
}

/// The values of the veteran's own senses of the mechanics. Those that the scenario lacks are 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Sensed {
    pub moved: bool,
    pub cooling: bool,
    pub poison: f32,
    pub regenerating: bool,
    afflicted: bool,
    /// The distance to the nearest ally that a cure would help, and the hp that poison has yet to take from it.
    afflicted_ally: [f32; 2],
    area_threat: bool,
    /// Whether any tracked foe is marked as the quarry.
    pub has_quarry: bool,
}

fn read<const N: usize>(view: &dyn View, senses: &[Option<usize>; N]) -> [f32; N] {
    senses.map(|sense| sense.map_or(0.0, |sense| view.sense(sense)))
}

impl MechanicSenses {
    /// Returns `None` if the scenario has none of these senses.
    pub fn new(role: &Role) -> Option<Self> {
        let own = OWN.map(|name| role.sense(name));
        let foes = ["foe", "foe2", "foe3", "foe4"]
            .map(|foe| OF_A_FOE.map(|name| role.sense(&format!("{foe}.{name}"))));
        own.iter().chain(&foes[0]).any(Option::is_some).then_some(Self { own, foes })
    }

    pub fn own(&self, view: &dyn View) -> Sensed {
        let [moved, cooling, poison, regeneration, afflicted, distance, its_poison, area_threat] =
            read(view, &self.own);
        Sensed {
            moved: moved != 0.0,
            cooling: cooling != 0.0,
            poison,
            regenerating: regeneration != 0.0,
            afflicted: afflicted != 0.0,
            afflicted_ally: [distance, its_poison],
            area_threat: area_threat != 0.0,
            has_quarry: false,
        }
    }

    /// The values of `OF_A_FOE` for the tracked foe with this index.
    pub fn foe(&self, view: &dyn View, index: usize) -> [f32; OF_A_FOE.len()] {
        read(view, &self.foes[index])
    }
}

impl<'a> Decision<'a> {
    /// The tracked foes within `area` cells of `target`, which is one of them.
    fn caught(&self, target: &Foe, area: u32) -> impl Iterator<Item = &'a Foe<'a>> + use<'a> {
        let centre = target.place;
        self.now.foes().iter().filter(move |foe| (foe.place - centre).length() <= area)
    }

    /// The foe that an attack with an area or a poison would strike by its own name, and what its effect would gain.
    #[cold]
    pub(super) fn target_of_area_or_poison(&self, skill: &Skill) -> Option<(&'a Foe<'a>, f32)> {
        let in_range = self.now.foes().iter().filter(|foe| skill.reaches(foe.distance as u32));
        let rank = |foe: &&Foe| {
            (Reverse(self.caught(foe, skill.area).count()), skill.poisons() && foe.poisoned, foe.hp as u32)
        };
        in_range.min_by_key(rank).map(|foe| (foe, self.effect_gain(skill, foe)))
    }

    /// Like `strike`, with what the attack would gain from the other foes in its area.
    #[inline(always)]
    pub(super) fn strike_with_area(&self, skill: &Skill, target: &Foe, effect: f32) -> (f32, &'static str) {
        let (gain, why) = self.strike(skill, target, effect);
        match if skill.area == 0 { 0.0 } else { self.splash(skill, target) } {
            0.0 => (gain, why),
            splash => (gain + splash, "its area catches several foes"),
        }
    }

    #[cold]
    fn splash(&self, skill: &Skill, target: &Foe) -> f32 {
        let others = self.caught(target, skill.area).filter(|foe| foe.place != target.place);
        others.map(|foe| self.strike(skill, foe, self.effect_gain(skill, foe)).0).sum()
    }

    /// The damage for each tick of the best of `attacks` on `foe`. `wheels` adds a step before each, for `after_move`.
    fn best_rate<'b>(&self, attacks: impl Iterator<Item = &'b Skill>, foe: &Foe, wheels: bool) -> f32 {
        let (arsenal, step) = (self.arsenal, f32::from(wheels) * (self.arsenal.walk + self.now.slowness));
        let rate = |skill: &Skill| {
            let edge = foe.edge + f32::from(wheels) * arsenal.momentum(skill);
            arsenal.mean_damage(skill, foe.body, edge) / (arsenal.full_ticks(skill) + step)
        };
        attacks.map(rate).fold(0.0, f32::max)
    }

    /// A legal step to a cell that passes `test`. The veteran takes no single steps where one could be an escape.
    fn step_to(&self, test: impl Fn(Hex) -> bool, why: &'static str) -> Option<Choice> {
        let mut steps = Hex::DIRECTIONS.iter().enumerate().filter(|_| !self.tactics.mission.can_escape);
        steps.find_map(|(turn, &step)| self.take(test(step), self.actions.step_ahead + turn, why))
    }

    /// Steps to another cell in reach of `foe`, if a charge from there gains more than the step costs.
    pub(super) fn wheel(&mut self, foe: &Foe) -> Option<Choice> {
        let (now, arsenal) = (self.now, self.arsenal);
        if now.sensed.moved || now.at_objective || self.memory.patience.pressing {
            return None;
        }
        let legal = || {
            arsenal
                .attacks(now.legal)
                .map(|(_, skill)| skill)
                .filter(|skill| skill.reaches(foe.distance as u32))
        };
        let rate = |skill: &&Skill| self.best_rate([*skill].into_iter(), foe, true);
        let charge =
            legal().filter(|skill| skill.after_move > 0).max_by(|a, b| rate(a).total_cmp(&rate(b)))?;
        let dies_anyway = legal().any(|skill| arsenal.damage(skill, foe.body, foe.edge)[0] >= foe.hp);
        let pays = !dies_anyway && rate(&charge) > WORTH_WHEELING * self.best_rate(legal(), foe, false);
        let choice =
            self.step_to(|step| pays && charge.reaches((foe.place - step).length()), "move to charge again");
        choice.inspect(|_| self.memory.errand.lose_bearings())
    }

    /// Backs away when every foe in reach is too near for the veteran's best attack.
    pub(super) fn make_room(&self, foe: &Foe) -> Option<Choice> {
        let (now, arsenal) = (self.now, self.arsenal);
        let attacks = || arsenal.attacks(now.remaining).map(|(_, skill)| skill);
        let has_target = |skill: &&Skill| now.foes().iter().any(|foe| skill.reaches(foe.distance as u32));
        let here = self.best_rate(attacks().filter(has_target), foe, false);
        let further = self.best_rate(
            attacks().filter(|skill| foe.distance < skill.min_range as f32 && skill.uses.is_none()),
            foe,
            false,
        );
        // A foe that is as quick just follows, so stepping back pays only while that foe is busy or has others to fight.
        let gets_clear =
            arsenal.walk + now.slowness < foe.body.walk + foe.ticks_left || now.allies_near > 0.0;
        let pays = here == 0.0 || (gets_clear && !self.memory.patience.pressing && self.can_back_away(foe));
        self.take(
            pays && further > WORTH_BACKING * here,
            self.actions.retreat,
            "get far enough away to shoot",
        )
    }

    /// Waits in reach of `foe` if only a cooldown keeps the veteran from striking, and no other attack is worth nearing it.
    pub(super) fn wait_for_cooldown(&self, foe: &Foe) -> Option<Choice> {
        let mut useful = self
            .arsenal
            .attacks(self.now.remaining)
            .filter(|(_, skill)| self.arsenal.hurts(skill, foe.body, foe.edge));
        let waits = self.now.sensed.cooling
            && useful.all(|(_, skill)| skill.cooldown > 0 || foe.distance <= skill.range as f32);
        self.take(waits, self.actions.wait, "wait for the cooldown")
    }

    /// Steps out of the area of an attack that is aimed at someone else, if the veteran loses no blow by it.
    pub(super) fn leave_the_area(&mut self) -> Option<Choice> {
        let now = self.now;
        if !now.sensed.area_threat
            || self.memory.patience.pressing
            || now.foes().iter().any(|foe| foe.threat > 0.0)
        {
            return None;
        }
        let nearest = self.tactics.senses.allies(self.view).next()?;
        let has_time =
            now.foes().iter().any(|foe| foe.reach > 1.0 && foe.ticks_left > self.arsenal.walk + now.slowness);
        let foe = now.foes().first().filter(|foe| has_time && !foe.in_reach())?;
        let is_better = |step: Hex| {
            (nearest.place - step).length() as f32 > nearest.distance
                && (foe.place - step).length() as f32 <= foe.distance
        };
        self.step_to(is_better, "step out of the blast's area").inspect(|_| {
            self.memory.patience.spend();
            self.memory.errand.lose_bearings();
        })
    }

    /// Cures the veteran or an ally, if that saves more hp than the time would have cost a foe in reach.
    pub(super) fn cure(&mut self) -> Option<Choice> {
        let (now, arsenal, Sensed { afflicted, poison, afflicted_ally: [distance, its_poison], .. }) =
            (self.now, self.arsenal, self.now.sensed);
        if (!afflicted && distance == 0.0) || self.is_done_healing() {
            return None;
        }
        let price = now.foes().iter().find(|foe| foe.in_reach()).map_or(0.0, |foe| foe.body.dealt.rate);
        let worth = |skill: &Skill| {
            let ally = (1.0..=skill.range as f32).contains(&distance).then_some(its_poison);
            let saved = ally.into_iter().chain(afflicted.then_some(poison)).reduce(f32::max)?;
            // The senses do not say how bad any other effect is, so it counts as a light wound.
            let saved = if saved > 0.0 { saved } else { 2.0 };
            Some(saved + skill.restores as f32 / 2.0 - price * arsenal.full_ticks(skill))
        };
        let cures = arsenal.among(now.legal).filter(|(_, skill)| skill.cures);
        let (action, worth) = cures
            .filter_map(|(action, skill)| Some((action, worth(skill)?)))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.take(worth > 0.0, action, "cure a harmful effect").inspect(|_| self.memory.patience.spend())
    }

    /// The hp that a boost's regeneration would give the veteran or a wounded ally, or take from its bearer.
    pub(super) fn regeneration_gain(&self, skill: &Skill, foe: Option<&Foe>) -> f32 {
        let (now, hp) = (self.now, self.arsenal.body.hp as f32);
        let Some(effect) = skill.effect.as_ref().filter(|effect| effect.hp != 0) else { return 0.0 };
        let total = effect.total_hp() as f32;
        let blows = foe
            .filter(|foe| foe.distance <= foe.reach)
            .map_or(0.0, |foe| foe.body.taken.rate * effect.ticks as f32 / 2.0);
        let own = if now.sensed.regenerating { 0.0 } else { hp - now.hp + blows };
        let has_ally = (1.0..=skill.range as f32).contains(&now.wounded_distance)
            && !self.memory.effects.regenerates(self.memory.clock);
        // The senses give an ally's share of hp, and the veteran's own hp stands in for its maximum.
        let ally = if has_ally { hp * (1.0 - now.wounded_percent / 100.0) + blows } else { 0.0 };
        let gain = total.min(own.max(ally));
        // Limited uses are saved until none of one would be wasted, unless the veteran is badly hurt.
        let is_saved = skill.uses.is_some() && gain < total && 100.0 * now.hp >= BADLY_HURT * hp;
        if total > 0.0 && (is_saved || self.is_done_healing()) { 0.0 } else { gain }
    }

    /// Starts a regeneration while no foe is in reach, if most of it would be used.
    pub(super) fn regenerate(&self) -> Option<Choice> {
        if !self.arsenal.has_boosts || self.now.burning || self.is_restless() {
            return None;
        }
        let mut boosts =
            self.arsenal.among(self.now.legal).filter(|(_, skill)| skill.kind == SkillKind::Boost);
        let (action, _) = boosts.find(|(_, skill)| {
            let total = skill.effect.as_ref().map_or(0.0, |effect| effect.total_hp() as f32);
            total > 0.0
                && self.regeneration_gain(skill, None) > (total / 2.0).min(self.arsenal.body.hp as f32 / 4.0)
        })?;
        Some((action, "regenerate"))
    }

    /// Heads for the enemy that the veteran must slay, if that one is in sight and no other is nearer by much.
    pub(super) fn hunt_the_quarry(&self) -> Option<Choice> {
        let foes = self.now.foes();
        let quarry = foes.iter().find(|foe| foe.is_quarry && foe.hurt_from > 0.0)?;
        let goes =
            self.tactics.mission.slays && !self.is_restless() && quarry.distance <= foes[0].distance + 2.0;
        self.take(goes, self.actions.go_to_objective, "go for the one to slay")
    }
}
