//! What boosts and the effects of attacks are worth in hit points, and which of the veteran's own effects are active.

use super::Decision;
use super::action_prices::QUARRY_WORTH;
use super::arsenal::Arsenal;
use super::moment::Foe;
use crate::veteran::Choice;
use hexgym_env::Mask;
use hexgym_env::combat::{Effect, Skill, SkillKind};

/// The assumed fraction of an effect's duration that its bearer spends exchanging blows.
const IN_ACTION: f32 = 0.7;
/// With an ally in range, a boost's bearer is assumed to land at least this many blows per tick.
const ALLY_BLOWS: f32 = 0.15;
/// The veteran boosts before a fight once it or a foe is within this many steps of being able to strike the other.
const STEPS_AHEAD: f32 = 2.0;

/// The effects that the veteran has cast. It must remember them, because the senses show neither an effect's
/// strength nor the effects on allies.
#[derive(Clone, Default)]
pub(super) struct Running(Vec<Cast>);

#[derive(Clone)]
struct Cast {
    is_boost: bool,
    attack: i32,
    armour: i32,
    hp: i32,
    disables: bool,
    until: f32,
}

impl Running {
    /// Notes the skill's effect, if it has one, as starting at `clock`.
    pub fn start(&mut self, skill: &Skill, clock: f32) {
        if let Some(effect) = &skill.effect {
            self.0.retain(|cast| cast.until > clock);
            self.0.push(Cast {
                is_boost: skill.kind == SkillKind::Boost,
                attack: effect.attack,
                armour: effect.armour,
                hp: effect.hp,
                disables: !effect.disables.is_empty(),
                until: clock + effect.ticks as f32,
            });
        }
    }

    fn at(&self, clock: f32, is_boost: bool) -> impl Iterator<Item = &Cast> {
        self.0.iter().filter(move |cast| cast.until > clock && cast.is_boost == is_boost)
    }

    /// What the veteran's active boosts add to an attack. A boost that an ally cast is assumed to add 1.
    pub fn attack_gain(&self, clock: f32) -> f32 {
        self.at(clock, true).map(|cast| cast.attack).max().unwrap_or(1).max(0) as f32
    }

    /// How much armour the veteran's active effects take from a foe.
    pub fn armour_loss(&self, clock: f32) -> f32 {
        self.at(clock, false).map(|cast| -cast.armour).max().unwrap_or(0).max(0) as f32
    }

    /// Whether one of the veteran's boosts is still giving hp to someone.
    pub fn regenerates(&self, clock: f32) -> bool {
        self.at(clock, true).any(|cast| cast.hp > 0)
    }

    /// How many active effects are so similar to `effect` that it would replace them instead of stacking.
    fn count_like(&self, effect: &Effect, clock: f32, is_boost: bool) -> usize {
        let alike = |cast: &&Cast| {
            cast.attack.signum() * effect.attack.signum() > 0
                || cast.armour.signum() * effect.armour.signum() > 0
                || (cast.disables && !effect.disables.is_empty())
        };
        self.at(clock, is_boost).filter(alike).count()
    }
}

/// The most extra damage that the effects of the `remaining` actions could add to a blow, and the range from
/// which they can be applied.
pub(super) fn best_edge(arsenal: &Arsenal, remaining: Mask) -> (f32, f32) {
    let (mut gain, mut loss, mut range) = (0, 0, f32::MAX);
    for (_, skill) in arsenal.among(remaining) {
        match &skill.effect {
            Some(effect) if skill.kind == SkillKind::Boost => gain = gain.max(effect.attack),
            Some(effect) if -effect.armour > loss => {
                loss = -effect.armour;
                range = skill.range as f32;
            }
            _ => {}
        }
    }
    ((gain + loss) as f32, range)
}

impl<'a> Decision<'a> {
    /// Whether the veteran can hurt `foe` only with the help of an effect that is not yet active.
    fn needs_an_edge(&self, foe: &Foe) -> bool {
        let mut attacks = self.arsenal.attacks(self.now.remaining);
        foe.hurt_from > 0.0 && !attacks.any(|(_, skill)| self.arsenal.hurts(skill, foe.body, foe.edge))
    }

    /// The ticks for which `effect` is useful, if the fight ends once the veteran's side has dealt `hp` damage
    /// to bodies like `foe`.
    fn useful_ticks(&self, effect: &Effect, foe: &Foe, hp: f32) -> f32 {
        let side_rate = foe.body.dealt.rate * (1.0 + self.now.allies_near);
        IN_ACTION * (effect.ticks as f32).min(hp / side_rate)
    }

    /// The foe that an attack with an effect would strike, and what the effect would gain. The rules pick the weakest
    /// foe that is not under a similar effect. The senses show whether the nearest foe is under one, and the veteran
    /// guesses for the other foes.
    #[inline(always)]
    pub(super) fn target_of_effect(&self, skill: &Skill, effect: &Effect) -> Option<(&'a Foe<'a>, f32)> {
        let now = self.now;
        let in_range = &now.foes()[..now.foes().partition_point(|foe| foe.distance <= skill.range as f32)];
        let too_near = in_range.partition_point(|foe| foe.distance < skill.min_range as f32);
        let (in_range, nearest_has_it) = (&in_range[too_near..], too_near == 0 && self.nearest_has(effect));
        let others = in_range.get(usize::from(nearest_has_it)..)?;
        let running = self.memory.effects.count_like(effect, self.memory.clock, false);
        let weakest = |foes: &'a [Foe<'a>]| foes.iter().min_by(|a, b| a.hp.total_cmp(&b.hp));
        match weakest(others).filter(|_| !nearest_has_it || running < in_range.len()) {
            Some(foe) => Some((foe, self.curse_gain(effect, foe))),
            None => weakest(in_range).map(|foe| (foe, 0.0)),
        }
    }

    /// Whether the nearest foe is already weakened or disabled as `effect` would leave it.
    fn nearest_has(&self, effect: &Effect) -> bool {
        (self.now.foe_weakened && effect.attack.min(effect.armour) < 0)
            || (self.now.foe_disabled && !effect.disables.is_empty())
    }

    /// What an attack's effect would gain on `foe`, which is nothing if the foe is known to be under it already.
    pub(super) fn effect_gain(&self, skill: &Skill, foe: &Foe) -> f32 {
        let Some(effect) = &skill.effect else { return 0.0 };
        let is_nearest = foe.place == self.now.foes()[0].place;
        let curse = if is_nearest && self.nearest_has(effect) { 0.0 } else { self.curse_gain(effect, foe) };
        if effect.hp < 0 && foe.poisoned {
            return 0.0;
        }
        // Poison works wherever its bearer goes, but only until the other blows have killed it.
        let lifetime = foe.hp / (foe.body.dealt.rate * (1.0 + self.now.allies_near / 2.0));
        let poison = (-effect.total_hp() as f32 * (lifetime / effect.ticks as f32).min(1.0)).min(foe.hp);
        curse + if foe.is_quarry { QUARRY_WORTH * poison } else { poison }
    }

    /// What applying a harmful `effect` to `foe` would gain, in hit points.
    fn curse_gain(&self, effect: &Effect, foe: &Foe) -> f32 {
        let (dealt, taken) = (foe.body.dealt, foe.body.taken);
        let ticks = self.useful_ticks(effect, foe, foe.hp);
        let pierced = -effect.armour as f32 * dealt.blows * (1.0 + self.now.allies_near / 2.0);
        if self.memory.patience.pressing {
            return if self.needs_an_edge(foe) { pierced * ticks } else { 0.0 };
        }
        let barred = |kind: &SkillKind| match kind {
            SkillKind::Attack => taken.rate,
            // An immobilised foe can still strike anyone in its reach. An ally may be there, so count half.
            SkillKind::Move if foe.distance > foe.reach => taken.rate / 2.0,
            SkillKind::Heal => foe.body.heal_rate / 4.0,
            _ => 0.0,
        };
        let weakened = (-effect.attack as f32 * taken.blows).min(taken.rate);
        (pierced + weakened + effect.disables.iter().map(barred).fold(0.0, f32::max)) * ticks
    }

    /// What a boost would gain in a fight with `foe` and the others in sight.
    pub(super) fn boost_gain(&self, skill: &Skill, foe: &Foe) -> f32 {
        let (now, memory) = (self.now, &*self.memory);
        let Some(effect) = &skill.effect else { return 0.0 };
        let is_needed = effect.attack > 0 && self.needs_an_edge(foe);
        let allies = self.tactics.senses.allies(self.view);
        let friends = 1 + allies.take_while(|ally| ally.distance <= skill.range as f32).count();
        // If the veteran has no boost of its own running, any boost on it is an ally's, and may well be the same kind.
        let by_another = memory.effects.at(memory.clock, true).next().is_none() && !is_needed;
        let running = memory.effects.count_like(effect, memory.clock, true) + usize::from(by_another);
        if (now.strengthened && running >= friends) || (memory.patience.pressing && !is_needed) {
            // A boost that only regenerates is no less useful for another that strengthens.
            return if effect.attack.max(effect.armour) > 0 {
                0.0
            } else {
                self.regeneration_gain(skill, Some(foe))
            };
        }
        let (dealt, taken) = (foe.body.dealt, foe.body.taken);
        let blows = if friends > 1 { dealt.blows.max(ALLY_BLOWS) } else { dealt.blows };
        // The foes' blows are spread over the veteran and its nearby allies.
        let attackers = now.foes().len() as f32 / (1.0 + now.allies_near);
        let shielded = (effect.armour as f32 * taken.blows).min(taken.rate) * attackers.min(2.0);
        let hampered = if effect.disables.contains(&SkillKind::Attack) { dealt.rate } else { 0.0 };
        let hp = now.foes().iter().map(|foe| foe.hp).sum();
        (effect.attack as f32 * blows + shielded - hampered) * self.useful_ticks(effect, foe, hp)
            + self.regeneration_gain(skill, Some(foe))
    }

    /// Boosts just before a fight, while no foe is in reach yet.
    pub(super) fn prepare(&mut self) -> Option<Choice> {
        if !self.arsenal.has_boosts || self.is_restless() {
            return None;
        }
        let now = self.now;
        let foe = now.foes().iter().find(|foe| foe.distance <= foe.hurt_from.max(foe.reach) + STEPS_AHEAD)?;
        let roots =
            |skill: &Skill| skill.effect.iter().any(|effect| effect.disables.contains(&SkillKind::Move));
        let boosts = self
            .arsenal
            .among(now.legal)
            .filter(|(_, skill)| skill.kind == SkillKind::Boost && !roots(skill));
        let worth =
            |skill| self.boost_gain(skill, foe) - self.arsenal.full_ticks(skill) * foe.body.dealt.rate / 2.0;
        let (action, worth) =
            boosts.map(|(action, skill)| (action, worth(skill))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.take(worth > 0.0, action, "boost before the fight").inspect(|_| self.memory.patience.spend())
    }
}
