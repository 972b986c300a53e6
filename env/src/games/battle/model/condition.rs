//! The state of timed effects and limited uses.

use crate::Mask;
use crate::combat::Effect;

/// The timed effects on one combatant, and the limited-use actions that it has used.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    /// The stat changes, indexed by stat (attack, armour) and then by sign (gain, loss). Each is an amount and the
    /// last tick on which it applies.
    pub changes: [[(i32, u32); 2]; 2],
    /// The actions that an effect bars, and the tick from which they can be declared again.
    pub disabled: (Mask, u32),
    /// The actions that have no uses left.
    pub spent: Mask,
    /// How many times each action has been declared.
    pub declared: [u32; Mask::CAPACITY],
}

impl Condition {
    pub const NONE: Self = Self {
        changes: [[(0, 0); 2]; 2],
        disabled: (Mask::EMPTY, 0),
        spent: Mask::EMPTY,
        declared: [0; Mask::CAPACITY],
    };

    /// What effects add to its attack, and to its armour.
    pub fn totals(&self, now: u32) -> [i32; 2] {
        self.changes.map(|both| both.iter().filter(|(_, last)| now <= *last).map(|(amount, _)| amount).sum())
    }

    /// The senses `strengthened`, `weakened` and `disabled`. Agents sense after a tick has run, so an effect is not
    /// reported on its last tick.
    pub fn flags(&self, now: u32) -> [bool; 3] {
        let any = |sign: usize| self.changes.iter().any(|both| now < both[sign].1);
        [any(0), any(1), now < self.disabled.1]
    }

    /// Whether any part of `effect` would only replace an active effect of the same kind.
    pub fn has(&self, effect: &Effect, now: u32) -> bool {
        let mut changes = [effect.attack, effect.armour].into_iter().zip(&self.changes);
        changes.any(|(amount, both)| amount != 0 && now < both[usize::from(amount < 0)].1)
            || (!effect.disables.is_empty() && now < self.disabled.1)
    }
}
