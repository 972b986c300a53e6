//! Bodies: a combatant's statistics and actions, as opposed to the mind that chooses among those actions.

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
    /// On a board: what it regains without acting.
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

/// One action of a body. Fields that do not apply to its `kind` are 0 or `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skill {
    /// The action's name, which is unique in the body.
    pub name: String,
    /// What it does.
    pub kind: SkillKind,
    /// How many ticks it takes.
    pub ticks: u32,
    /// What it costs in fp.
    pub cost: u32,
    /// The numbers of an attack.
    pub attack: Attack,
    /// The numbers of a guard.
    pub guard: Guard,
    /// The fp that a rest regains, or the hp that a heal does.
    pub restores: u32,
    /// On a board: how many cells an attack, a heal or a boost reaches.
    pub range: u32,
    /// On a board: the ammunition that an attack uses.
    pub shots: u32,
    /// On a board: how many times it can be used in one battle, if there is a limit.
    pub uses: Option<u32>,
    /// On a board: the effect that a boost, or an attack that lands unblocked, applies to its target.
    pub effect: Option<Effect>,
}

/// A change to a combatant that wears off.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// How many ticks it lasts.
    pub ticks: u32,
    /// Added to the damage that the combatant deals. It may be negative.
    pub attack: i32,
    /// Added to the combatant's armour. It may be negative.
    pub armour: i32,
    /// The kinds of action that the combatant cannot declare while the effect lasts.
    pub disables: Vec<SkillKind>,
}

/// The kinds of action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkillKind {
    /// Strikes when its ticks have passed.
    Attack,
    /// Protects from the moment it is declared.
    Guard,
    /// Regains fp.
    #[default]
    Rest,
    /// Regains hp.
    Heal,
    /// On a board: moves one cell.
    Move,
    /// On a board: refills the ammunition.
    Reload,
    /// On a board: applies an effect to the combatant itself or to an ally.
    Boost,
}

/// The numbers of an attack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attack {
    /// Percent chance to land, before evasion.
    pub hit: u32,
    /// Added to the damage.
    pub power: u32,
    /// Percent chance that a strike which lands is critical.
    pub critical: u32,
    /// Added to the damage of a critical strike.
    pub critical_power: u32,
    /// The fp that the target loses.
    pub fatigue: u32,
    /// The ticks that the target is stunned for.
    pub stun: u32,
}

/// The numbers of a guard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guard {
    /// Percent chance to block, added to the body's.
    pub block: u32,
    /// The percentage of the damage and the fatigue that a successful block prevents.
    pub absorb: u32,
    /// Percent added to the body's evasion.
    pub dodge: u32,
}

impl Body {
    /// What people call the body: its label if it has one, and otherwise its name.
    #[must_use]
    pub fn shown_name(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    /// The damage of one of this body's attacks when it lands on `target` unblocked.
    #[inline]
    #[must_use]
    pub fn damage(&self, attack: &Attack, critical: bool, target: &Body) -> u32 {
        self.damage_with(0, attack, critical, target)
    }

    /// Like `damage`, but adds `edge`: the attacker's attack bonus from effects, minus the target's armour bonus.
    #[inline]
    pub(crate) fn damage_with(&self, edge: i32, attack: &Attack, critical: bool, target: &Body) -> u32 {
        (self.attack + attack.power + u32::from(critical) * attack.critical_power)
            .saturating_add_signed(edge)
            .saturating_sub(target.armour)
    }

    /// The two moves that the body uses on a board: its walk (the cheapest move) and its run (the quickest).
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
            moves().min_by_key(|skill| (skill.cost, skill.ticks)),
            moves().min_by_key(|skill| (skill.ticks, skill.cost)),
        ]
        .map(|skill| skill.cloned().unwrap_or_else(plain))
    }

    /// Whether any of its actions has an effect or limited uses.
    pub(crate) fn has_effects(&self) -> bool {
        self.skills.iter().any(|skill| skill.uses.is_some() || skill.effect.is_some())
    }

    /// The expected damage per tick from using `skill` repeatedly on an unguarded `target`. The time includes the
    /// resting that is needed to regain the skill's fp.
    #[must_use]
    pub fn damage_rate(&self, skill: &Skill, target: &Body) -> f64 {
        let share = |percent: u32| f64::from(percent) / 100.0;
        let [plain, critical] =
            [false, true].map(|critical| f64::from(self.damage(&skill.attack, critical, target)));
        let landed = plain + share(skill.attack.critical) * (critical - plain);
        let rests = self.skills.iter().filter(|rest| rest.kind == SkillKind::Rest && rest.cost == 0);
        let ticks_for_each_fp =
            rests.map(|rest| f64::from(rest.ticks) / f64::from(rest.restores.min(self.fp)));
        let resting = f64::from(skill.cost) * ticks_for_each_fp.reduce(f64::min).unwrap_or(0.0);
        share(skill.attack.hit) * share(100 - target.evasion) * landed / (f64::from(skill.ticks) + resting)
    }
}

impl Skill {
    /// Whether a combatant with `fp` left may choose this action. At 0 fp it can only rest.
    #[inline]
    #[must_use]
    pub fn affordable(&self, fp: u32) -> bool {
        self.cost <= fp && (fp > 0 || self.kind == SkillKind::Rest)
    }
}
