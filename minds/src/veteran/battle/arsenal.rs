//! The veteran's own body, with its skills indexed for the queries that each decision makes.

use super::enemy::Enemy;
use crate::veteran::odds::{share, ticks_for_each_fp};
use hexgym_env::combat::{Body, Edge, Skill, SkillKind};
use hexgym_env::{Action, Mask, Role};
use std::cmp::Reverse;
use std::hint::black_box;

pub(super) struct Arsenal {
    pub body: Body,
    /// For each skill except the moves, its action and its index in the body.
    skills: Vec<(Action, usize)>,
    /// The attacks among `skills`, in the order in which `attack_foe` tries them.
    attacks: Vec<(Action, usize)>,
    /// The attacks among `skills`, the longest range first.
    by_range: Vec<(Action, usize)>,
    /// The actions that have a limit on their uses.
    pub limited: Mask,
    /// The ticks that the body's cheapest move takes.
    pub walk: f32,
    /// The ticks that the body's quickest move takes.
    pub run: f32,
    pub ticks_for_each_fp: f32,
    pub has_boosts: bool,
    pub has_heals: bool,
    pub has_effects: bool,
    /// Whether any attack has a bonus, or gains from a move.
    pub has_percents: bool,
    pub has_min_range: bool,
    /// Whether it can do more than now and then from afar. A spell with a cooldown, or a poison, is no reason for a
    /// body that fights hand to hand to keep its distance.
    pub fights_from_afar: bool,
    /// The actions that have `below_hp`.
    desperate: Mask,
}

impl Arsenal {
    pub fn new(role: &Role, body: &Body) -> Self {
        let own = body.skills.iter().enumerate().filter(|(_, skill)| skill.kind != SkillKind::Move);
        let skills: Vec<_> =
            own.filter_map(|(index, skill)| Some((role.action(&skill.name)?, index))).collect();
        let those = |test: &dyn Fn(&Skill) -> bool| -> Mask {
            skills.iter().filter(|(_, index)| test(&body.skills[*index])).map(|(action, _)| *action).collect()
        };
        let mut attacks = skills.clone();
        attacks.retain(|(_, index)| body.skills[*index].kind == SkillKind::Attack);
        let rate = |index: usize| body.usual_rate(&body.skills[index]);
        attacks.sort_by(|a, b| rate(b.1).total_cmp(&rate(a.1)).then(a.0.cmp(&b.0)));
        let mut by_range = attacks.clone();
        by_range.sort_by_key(|(_, index)| Reverse(body.skills[*index].range));
        let [walk, run] = body.moves().map(|skill| skill.ticks as f32);
        // Without `black_box`, this compiles to a harmless branch on the bytes of an absent effect, which Valgrind reports.
        let is_staple = |skill: &Skill| {
            skill.kind == SkillKind::Attack && !skill.is_conditional() && !black_box(skill.poisons())
        };
        Self {
            fights_from_afar: those(&is_staple).is_empty()
                || !those(&|skill| is_staple(skill) && skill.range > 1).is_empty(),
            limited: those(&|skill| skill.uses.is_some()),
            has_boosts: !those(&|skill| skill.kind == SkillKind::Boost).is_empty(),
            has_heals: !those(&|skill| skill.kind == SkillKind::Heal).is_empty(),
            has_effects: !those(&|skill| skill.effect.is_some()).is_empty(),
            has_percents: !those(&|skill| !skill.bonus.is_empty() || skill.after_move > 0).is_empty(),
            has_min_range: !those(&|skill| skill.min_range > 1).is_empty(),
            desperate: those(&|skill| skill.below_hp.is_some()),
            ticks_for_each_fp: ticks_for_each_fp(body),
            body: body.clone(),
            skills,
            attacks,
            by_range,
            walk,
            run,
        }
    }

    /// The skills whose actions are in `actions`.
    pub fn among(&self, actions: Mask) -> impl Iterator<Item = (Action, &Skill)> {
        let listed = self.skills.iter().filter(move |(action, _)| actions.contains(*action));
        listed.map(|&(action, index)| (action, &self.body.skills[index]))
    }

    /// The attacks whose actions are in `actions`.
    pub fn attacks(&self, actions: Mask) -> impl Iterator<Item = (Action, &Skill)> {
        let listed = self.attacks.iter().filter(move |(action, _)| actions.contains(*action));
        listed.map(|&(action, index)| (action, &self.body.skills[index]))
    }

    pub fn first(&self, kind: SkillKind, actions: Mask) -> Option<Action> {
        self.among(actions).find(|(_, skill)| skill.kind == kind).map(|(action, _)| action)
    }

    /// The actions that can still be used at some point: those that are not `spent`, and have enough ammunition
    /// or a way to reload.
    pub fn remaining(&self, spent: Mask, ammunition: f32) -> Mask {
        let unspent = Mask::from_bits(u64::MAX).without(spent);
        if ammunition >= self.body.ammunition as f32 || self.first(SkillKind::Reload, unspent).is_some() {
            return unspent;
        }
        let empty = self.attacks(unspent).filter(|(_, skill)| skill.shots as f32 > ammunition);
        unspent.without(empty.map(|(action, _)| action).collect())
    }

    /// The actions that the veteran has too much `hp` to use.
    #[inline]
    pub fn locked(&self, hp: f32) -> Mask {
        if self.desperate.is_empty() {
            return Mask::EMPTY;
        }
        self.among(self.desperate)
            .filter(|(_, skill)| hp > skill.most_hp(&self.body) as f32)
            .map(|(action, _)| action)
            .collect()
    }

    /// The extra damage that an attack does just after a move.
    pub fn momentum(&self, skill: &Skill) -> f32 {
        ((self.body.attack + skill.attack.power) * skill.after_move / 100) as f32
    }

    /// A blow of `damage` with an attack's bonuses against `enemy`, before armour.
    #[cold]
    fn with_bonus(skill: &Skill, enemy: &Enemy, damage: u32) -> f32 {
        Edge { percent: skill.bonus_against(&enemy.body), ..Edge::default() }.before_armour(damage) as f32
    }

    /// The damage of a plain and of a critical strike. `edge` is the extra damage from effects and health bands.
    #[inline(always)]
    pub fn damage(&self, skill: &Skill, enemy: &Enemy, edge: f32) -> [f32; 2] {
        let (blow, extra) = (self.body.attack + skill.attack.power, skill.attack.critical_power);
        let [plain, critical] = if skill.bonus.is_empty() {
            [blow as f32, (blow + extra) as f32]
        } else {
            [Self::with_bonus(skill, enemy, blow), Self::with_bonus(skill, enemy, blow + extra)]
        };
        [(plain + edge - enemy.armour).max(0.0), (critical + edge - enemy.armour).max(0.0)]
    }

    /// The expected damage of an attack on a foe that stands still, with misses counted as 0.
    pub fn mean_damage(&self, skill: &Skill, enemy: &Enemy, edge: f32) -> f32 {
        let [plain, critical] = self.damage(skill, enemy, edge);
        let lands = share(skill.attack.hit) * (1.0 - share(enemy.evasion));
        lands * (plain + share(skill.attack.critical) * (critical - plain))
    }

    /// Whether an attack can do any damage. This is called often, so it avoids computing how much.
    #[inline(always)]
    pub fn hurts(&self, skill: &Skill, enemy: &Enemy, edge: f32) -> bool {
        let attack = &skill.attack;
        let most = self.body.attack + attack.power + attack.critical_power * attack.critical.min(1);
        let most = if skill.bonus.is_empty() { most as f32 } else { Self::with_bonus(skill, enemy, most) };
        (most + edge > enemy.armour || skill.poisons()) && attack.hit > 0 && enemy.evasion < 100
    }

    /// The longest range from which one of `actions` can hurt `enemy`, or 0 if none can.
    #[inline(always)]
    pub fn reach(&self, actions: Mask, enemy: &Enemy, edge: f32) -> f32 {
        let listed = self.by_range.iter().filter(|(action, _)| actions.contains(*action));
        let mut skills = listed.map(|(_, index)| &self.body.skills[*index]);
        skills.find(|skill| self.hurts(skill, enemy, edge)).map_or(0.0, |skill| skill.range as f32)
    }

    /// The ticks that a skill takes, plus the ticks of rest needed to recover its fp cost.
    pub fn full_ticks(&self, skill: &Skill) -> f32 {
        skill.ticks as f32 + skill.cost as f32 * self.ticks_for_each_fp
    }
}
