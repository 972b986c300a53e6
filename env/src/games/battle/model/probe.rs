//! The senses that the mechanics add, as instructions for computing them.

use crate::combat::condition::Part;

/// Whom a sense is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Own,
    /// The tracked foe in this slot.
    Foe(usize),
    /// The nearest tracked ally that is under a harmful effect.
    Afflicted,
    /// The nearest tracked foe that the combatant's faction must slay.
    Quarry,
}

/// What a sense tells of its subject. `perception/mechanics.rs` describes each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    /// One of the flags of its condition, by index.
    Flag(usize),
    /// The hp that this part of an effect has yet to give or take, up to the given bound.
    HpToCome(Part, u32),
    Afflicted,
    Distance,
    Bonus,
    BonusAgainst,
    Moved,
    FoesInArea,
    AreaThreat,
    FoesTooNear,
    MinRange,
    Cooling,
    /// The ticks until the skill with this name is ready.
    Cooldown(String),
    Phase,
    Quarry,
    Hunted,
    Opening,
}

/// One sense. It is 0 if there is no such subject.
pub(crate) type Probe = (Subject, Fact);
