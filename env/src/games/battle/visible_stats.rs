//! What others can sense of a combatant, kept in the order of their senses so that they copy it whole.

use super::actions::WAIT;
use super::body_tables::BodyTables;
use super::rules::Rules;
use super::state::BattleState;
use crate::Agent;
use crate::combat::fighter::Phase;

/// The default is the face of nobody.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct VisibleStats {
    /// A foe's senses after its whereabouts, but for two that depend on who looks and when: this
    /// has the tick when its phase ends, and its blow whoever that is aimed at.
    pub as_foe: [i32; 12],
    /// An ally's senses after its whereabouts.
    pub as_ally: [i32; 4],
    target: u32,
    pub heals_others: bool,
}

impl VisibleStats {
    pub const UNTIL: usize = 3;
    pub const BLOW: usize = 8;

    /// The parts that never change.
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

    #[inline(always)]
    pub fn threat_to(&self, agent: Agent) -> i32 {
        self.as_foe[Self::BLOW] * i32::from(self.target as Agent == agent)
    }
}

impl Rules {
    /// Brings a combatant's face up to date. Call it after any change to the combatant.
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
            // A free fighter's time wraps round to −1.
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
