//! Bodies: a combatant's statistics and actions, as opposed to the mind that chooses among those actions.

use super::{Attack, Skill, SkillKind};
use crate::board::Travel;

/// The ticks that one step takes for a body that has no move action.
const PLAIN_WALK_TICKS: u32 = 2;

/// A combatant's numbers and actions. The fields are the keys of a body file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Body {
    /// The body's name, made of letters, digits, `_` and `-`.
    pub name: String,
    /// Free text, such as `Heavy Cavalry`, that the viewer and the narration show in place of the name.
    pub label: Option<String>,
    /// What the body is, such as `mounted`. An attack can have a bonus against a tag.
    pub tags: Vec<String>,
    /// What the body costs in an army, if it has a price. It plays no part in a fight.
    pub price: Option<u32>,
    /// Hit points: the start value and the maximum.
    pub hp: u32,
    /// Fatigue points: the start value and the maximum.
    pub fp: u32,
    /// Added to damage dealt.
    pub attack: u32,
    /// Taken off damage received.
    pub armour: u32,
    /// Percent added to a guard's chance to block.
    pub block: u32,
    /// Percent taken off the chance of being hit.
    pub evasion: u32,
    /// On a board: how many cells it sees.
    pub sight: u32,
    /// On a board: which terrain it can enter.
    pub travel: Travel,
    /// On a board: how well it passes on orders as a commander, from 0 to 100.
    pub leadership: u32,
    /// On a board: the ammunition that it starts with, and that a reload restores.
    pub ammunition: u32,
    /// What it regains without acting. A duel honours this only with the option `+recovery`.
    pub recovery: Option<Recovery>,
    /// Its actions, in the file's order.
    pub skills: Vec<Skill>,
}

/// Points regained without acting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recovery {
    /// The hp regained each time.
    pub hp: u32,
    /// The fp regained each time.
    pub fp: u32,
    /// The ticks from one recovery to the next.
    pub every: u32,
}

/// What changes the damage of one blow, beyond the numbers of the attack and of the two bodies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edge {
    /// What effects add to the attacker's `attack`.
    pub attack: i32,
    /// What effects add to the target's `armour`.
    pub armour: i32,
    /// The percent that bonuses and a move add to the damage, before armour. It is at least −100.
    pub percent: i32,
}

impl Edge {
    /// The damage, before armour, of a blow that would otherwise do `damage`. It is negative if effects outweigh it.
    #[inline(always)]
    #[must_use]
    pub fn before_armour(self, damage: u32) -> i32 {
        let damage = damage as i32 + self.attack;
        if self.percent == 0 { damage } else { damage.max(0) * (100 + self.percent) / 100 }
    }
}

impl Body {
    /// What people call the body: its label if it has one, and otherwise its name.
    #[must_use]
    pub fn shown_name(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    /// The damage of one of this body's attacks when it lands on `target` unblocked. An [`Attack`] does not hold its
    /// action's bonuses; [`damage_of`](Self::damage_of) counts those.
    #[inline]
    #[must_use]
    pub fn damage(&self, attack: &Attack, critical: bool, target: &Body) -> u32 {
        self.damage_with(Edge::default(), attack, critical, target)
    }

    /// Like [`damage`](Self::damage), with the action's bonuses against the target's tags.
    #[must_use]
    pub fn damage_of(&self, skill: &Skill, critical: bool, target: &Body) -> u32 {
        self.damage_with(
            Edge { percent: skill.bonus_against(target), ..Edge::default() },
            &skill.attack,
            critical,
            target,
        )
    }

    /// Like [`damage`](Self::damage), with whatever else changes this blow.
    #[doc(hidden)]
    #[inline(always)]
    #[must_use]
    pub fn damage_with(&self, edge: Edge, attack: &Attack, critical: bool, target: &Body) -> u32 {
        let blow =
            edge.before_armour(self.attack + attack.power + u32::from(critical) * attack.critical_power);
        (blow - edge.armour - target.armour as i32).max(0) as u32
    }

    /// The largest in size of its attacks' bonuses against `target`.
    #[doc(hidden)]
    #[must_use]
    pub fn bonus_against(&self, target: &Body) -> i32 {
        let bonuses = self.skills.iter().map(|skill| skill.bonus_against(target));
        bonuses.max_by_key(|&percent| (percent.abs(), percent)).unwrap_or(0)
    }

    /// The two moves that the body uses on a board: its walk (the cheapest move) and its run (the quickest). A move
    /// with a `cooldown` or `below_hp` is the walk only if the body has no other.
    #[must_use]
    pub fn moves(&self) -> [Skill; 2] {
        let moves = || self.skills.iter().filter(|skill| skill.kind == SkillKind::Move);
        let plain = || Skill {
            name: "walk".to_owned(),
            kind: SkillKind::Move,
            ticks: PLAIN_WALK_TICKS,
            ..Skill::default()
        };
        [
            moves().min_by_key(|skill| (skill.is_conditional(), skill.cost, skill.ticks)),
            moves().min_by_key(|skill| (skill.ticks, skill.cost)),
        ]
        .map(|skill| skill.cloned().unwrap_or_else(plain))
    }

    /// The expected damage per tick from using `skill` repeatedly on an unguarded `target`. The time includes the
    /// resting that is needed to regain the skill's fp, but no cooldown.
    #[must_use]
    pub fn damage_rate(&self, skill: &Skill, target: &Body) -> f64 {
        self.damage_rate_with(skill.bonus_against(target), skill, target)
    }

    /// The damage rate that ranks a body's attacks when the target is unknown: against its own defences, with no bonus.
    #[doc(hidden)]
    #[must_use]
    pub fn usual_rate(&self, skill: &Skill) -> f64 {
        self.damage_rate_with(0, skill, self)
    }

    /// Like [`damage_rate`](Self::damage_rate), with `percent` more damage in place of the skill's bonuses.
    #[doc(hidden)]
    #[must_use]
    pub fn damage_rate_with(&self, percent: i32, skill: &Skill, target: &Body) -> f64 {
        let edge = Edge { percent, ..Edge::default() };
        let share = |percent: u32| f64::from(percent) / 100.0;
        let [plain, critical] =
            [false, true].map(|critical| f64::from(self.damage_with(edge, &skill.attack, critical, target)));
        let landed = plain + share(skill.attack.critical) * (critical - plain);
        let rests = self.skills.iter().filter(|rest| rest.is_free_rest());
        let ticks_for_each_fp =
            rests.map(|rest| f64::from(rest.ticks) / f64::from(rest.restores.min(self.fp)));
        let resting = f64::from(skill.cost) * ticks_for_each_fp.reduce(f64::min).unwrap_or(0.0);
        share(skill.attack.hit) * share(100 - target.evasion) * landed / (f64::from(skill.ticks) + resting)
    }
}
