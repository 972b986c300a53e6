//! What others can sense of a combatant, laid out so that an observer copies it as whole vectors.

use crate::Agent;

/// The default value is all zeros, which is what an empty foe or ally slot reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub(crate) struct VisibleStats {
    /// What an observer senses of this combatant as a foe, and as an ally; see `perception/senses.rs`. The first four
    /// senses of each depend on where the observer stands, and are 0 here.
    pub as_foe: [i32; 16],
    pub as_ally: [i32; 8],
    /// The combatant that its action is aimed at, and the damage of that action before armour.
    pub target: u32,
    pub blow: i32,
    pub hp_percent: u32,
    /// The index of its body, plus 1.
    pub body: u32,
    pub heals_others: bool,
}

impl VisibleStats {
    /// The damage, before armour, of the attack that this combatant is winding up against `agent`, or 0.
    #[inline(always)]
    pub fn threat_to(&self, agent: Agent) -> i32 {
        self.blow * i32::from(self.target as Agent == agent)
    }
}
