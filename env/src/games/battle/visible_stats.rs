//! What others can sense of a combatant. The values are stored in observation order, so that an observer copies
//! them as one block.

use super::actions::WAIT;
use super::body_tables::BodyTables;
use super::rules::Rules;
use super::state::BattleState;
use crate::Agent;
use crate::combat::fighter::Phase;

/// The default value is all zeros, which is what an empty foe or ally slot reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct VisibleStats {
    /// The senses that a foe observes, after the four that give the position. Two entries depend on the observer
    /// and the time, and are adjusted when read: `UNTIL` holds the tick when the phase ends, and `BLOW` holds the
    /// damage of the attack being wound up, whoever its target is.
    pub as_foe: [i32; 12],
    /// The senses that an ally observes, after the four that give the position.
    pub as_ally: [i32; 4],
    target: u32,
    pub heals_others: bool,
}

impl VisibleStats {
    /// The index in `as_foe` that becomes the sense `ticks_left`.
    pub const UNTIL: usize = 3;
    /// The index in `as_foe` that becomes the sense `threat`.
    pub const BLOW: usize = 8;

    /// Fills in the values that depend only on the body. `Rules::refresh_visible` fills in the rest.
    pub fn new(body_tables: &BodyTables) -> Self {
        let mut visible = Self { heals_others: body_tables.heal_reach > 0, ..Self::default() };
        (visible.as_foe[9], visible.as_foe[10], visible.as_ally[2]) =
            (body_tables.damage as i32, body_tables.reach as i32, body_tables.reach as i32);
        visible
    }

    #[inline(always)]
    pub fn hp_percent(&self) -> u32 {
        self.as_ally[1] as u32
    }

    /// The damage, before armour, of the attack that this combatant is winding up against `agent`, or 0.
    #[inline(always)]
    pub fn threat_to(&self, agent: Agent) -> i32 {
        self.as_foe[Self::BLOW] * i32::from(self.target as Agent == agent)
    }
}

impl Rules {
    /// Updates a combatant's `VisibleStats`. Call it after any change to the combatant.
    #[inline(always)]
    pub fn refresh_visible(&self, state: &mut BattleState, agent: Agent) {
        let (unit, visible) = (&state.units[agent], &mut state.visible_stats[agent]);
        let (fighter, hp_percent) = (&unit.fighter, unit.hp_percent.into());
        let winding_up = i32::from(fighter.phase == Phase::WindingUp);
        let blow = unit.blow as i32 * winding_up;
        visible.as_foe[..=VisibleStats::BLOW].copy_from_slice(&[
            fighter.hp as i32,
            fighter.fp as i32,
            hp_percent,
            // A free fighter's `until` is `NEVER`, which wraps to −1 here and so is sensed as 0 ticks left.
            fighter.until as i32,
            winding_up,
            (fighter.phase == Phase::Guarding).into(),
            (fighter.phase == Phase::Stunned).into(),
            winding_up & i32::from(usize::from(fighter.skill) < WAIT),
            blow,
        ]);
        (visible.as_foe[11], visible.target) = (unit.cover.into(), unit.target);
        (visible.as_ally[0], visible.as_ally[1], visible.as_ally[3]) =
            (fighter.hp as i32, hp_percent, (blow > 0).into());
    }
}
