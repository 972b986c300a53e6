//! Heuristics that narrow a search that builds on another mind in a battle. They are needed because each candidate
//! costs many episodes, and most changes to a good mind do harm.

use hexgym_env::Role;

/// The senses that a new overriding network reads. With more, each weight would affect too few decisions to show in
/// the fitness.
const COARSE_SENSES: [&str; 3] = ["foes_in_reach", "foe.seen", "fp_percent"];

/// The indices of `COARSE_SENSES`, if `role` is that of combatants in a battle.
pub(super) fn coarse_senses(role: &Role) -> Option<Vec<usize>> {
    role.table.iter().find(|axis| axis.sense == COARSE_SENSES[0])?;
    COARSE_SENSES.iter().map(|name| role.sense(name)).collect()
}

/// Whether an action names a direction or a position in the list of foes. The right direction or foe changes from one
/// decision to the next, so a simple rule that takes such an action seldom helps.
pub(super) fn is_fine_grained(action: &str) -> bool {
    action.starts_with("step_") || ["attack_foe2", "attack_foe3", "attack_foe4"].contains(&action)
}
