//! A body's actions, and the effects that they leave.

use super::Body;

/// The greatest percent that bonuses, or a move, can add to a blow.
pub(super) const MOST_BONUS: i32 = 1000;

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
    /// How many times it can be used in one fight, if there is a limit.
    pub uses: Option<u32>,
    /// The effect that a boost, or an attack that lands unblocked, applies to its target.
    pub effect: Option<Effect>,
    /// For each of these tags, the percent more damage that an attack does to a body that has it. It may be negative.
    pub bonus: Vec<(String, i32)>,
    /// On a board: the percent more damage that an attack does if the combatant's last action was a move.
    pub after_move: u32,
    /// On a board: an attack also strikes the foes within this many cells of its target.
    pub area: u32,
    /// On a board: an attack cannot strike a target that is nearer than this.
    pub min_range: u32,
    /// The ticks from declaring the action until it can be declared again.
    pub cooldown: u32,
    /// The percent of its hp at or under which a combatant must be to declare the action, if there is one.
    pub below_hp: Option<u32>,
    /// Whether a heal ends the harmful effects on its target.
    pub cures: bool,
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
    /// The hp that the combatant regains each time, or loses if this is negative.
    pub hp: i32,
    /// The ticks from one change of hp to the next. It is at least 1.
    pub every: u32,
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
    /// Applies an effect to the combatant itself or, on a board, to an ally.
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

impl Skill {
    /// Whether a combatant with `fp` left may choose this action. At 0 fp it can only rest.
    #[inline]
    #[must_use]
    pub fn affordable(&self, fp: u32) -> bool {
        self.cost <= fp && (fp > 0 || self.kind == SkillKind::Rest)
    }

    /// The percent more damage that this does to `target`. The bonuses against its tags add up, from −100 to 1,000.
    #[inline]
    #[must_use]
    pub fn bonus_against(&self, target: &Body) -> i32 {
        if self.bonus.is_empty() {
            return 0;
        }
        let matching = self.bonus.iter().filter(|(tag, _)| target.tags.contains(tag));
        matching.fold(0i32, |sum, (_, percent)| sum.saturating_add(*percent)).clamp(-100, MOST_BONUS)
    }

    /// The percent more damage that this does to `target` in all, if the attacker `has_moved` just before or not.
    #[doc(hidden)]
    #[inline]
    #[must_use]
    pub fn percent_against(&self, target: &Body, has_moved: bool) -> i32 {
        self.bonus_against(target) + self.after_move as i32 * i32::from(has_moved)
    }

    /// Whether a target at this distance is neither too near nor too far.
    #[inline]
    #[must_use]
    pub fn reaches(&self, distance: u32) -> bool {
        (self.min_range..=self.range).contains(&distance)
    }

    /// The most hp that a combatant with `body` can have and still declare this.
    #[inline]
    #[must_use]
    pub fn most_hp(&self, body: &Body) -> u32 {
        self.below_hp.map_or(body.hp, |percent| body.hp * percent / 100)
    }

    /// Whether a cooldown or the combatant's hp can bar this action.
    #[inline]
    #[must_use]
    pub fn is_conditional(&self) -> bool {
        self.cooldown > 0 || self.below_hp.is_some()
    }

    /// Whether this is a rest that is always legal.
    #[inline]
    #[must_use]
    pub fn is_free_rest(&self) -> bool {
        self.kind == SkillKind::Rest && self.cost == 0 && !self.is_conditional()
    }

    /// Whether its effect takes hp from the target.
    #[inline]
    #[must_use]
    pub fn poisons(&self) -> bool {
        self.effect.as_ref().is_some_and(|effect| effect.hp < 0)
    }
}

impl Effect {
    /// The hp that the effect gives over its whole time, or takes if this is negative.
    #[must_use]
    pub fn total_hp(&self) -> i64 {
        i64::from(self.hp) * i64::from(self.ticks / self.every.max(1))
    }
}
