//! The actions that combatants have in every battle.

use crate::Action;

/// The actions that every battle has. The bodies' own actions follow them in the action space.
pub(crate) const COMMON: [&str; 21] = [
    "step_ahead",
    "step_ahead_left",
    "step_back_left",
    "step_back",
    "step_back_right",
    "step_ahead_right",
    "close_in",
    "retreat",
    "take_cover",
    "go_to_objective",
    "go_to_wounded",
    "go_to_healer",
    "follow_order",
    "charge",
    "flee",
    "wait",
    "drop",
    "attack_foe",
    "attack_foe2",
    "attack_foe3",
    "attack_foe4",
];

pub(crate) const CLOSE_IN: Action = 6;
pub(crate) const RETREAT: Action = 7;
pub(crate) const TAKE_COVER: Action = 8;
pub(crate) const GO_TO_OBJECTIVE: Action = 9;
pub(crate) const GO_TO_WOUNDED: Action = 10;
pub(crate) const GO_TO_HEALER: Action = 11;
pub(crate) const FOLLOW_ORDER: Action = 12;
pub(crate) const CHARGE: Action = 13;
pub(crate) const FLEE: Action = 14;
pub(crate) const WAIT: Action = 15;
pub(crate) const DROP: Action = 16;
pub(crate) const ATTACK_FOE: Action = 17;

/// How a chosen action is carried out: the action whose skill is used, and the combatant or cell that it is aimed at.
pub(crate) type Plan = (Action, u32);

pub(crate) const STAND: Plan = (WAIT, 0);
