//! What a battle is made of: the compiled scenario, which never changes, and the state of an episode.

mod actions;
mod body_tables;
mod command;
mod influence;
mod optional;
mod percept;
mod probe;
mod rules;
mod state;
mod team_positions;
mod visible_stats;

pub(crate) use actions::*;
pub(crate) use body_tables::*;
pub(crate) use command::*;
pub(crate) use influence::*;
pub(crate) use optional::*;
pub(crate) use percept::*;
pub(crate) use probe::*;
pub(crate) use rules::*;
pub use state::BattleState;
pub(crate) use state::*;
pub(crate) use team_positions::*;
pub(crate) use visible_stats::*;
