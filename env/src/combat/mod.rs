//! The combat engine: bodies, and the rules that duels and battles share. It knows nothing of learning.

mod body;
mod body_file;
pub(crate) mod condition;
#[doc(hidden)]
pub mod fighter;
pub(crate) mod limits;
pub(crate) mod mechanics;
mod skill;
mod skill_file;

#[doc(hidden)]
pub use body::Edge;
pub use body::{Body, Recovery};
#[doc(hidden)]
pub use mechanics::warn_of_unknown_tags;
pub use skill::{Attack, Effect, Guard, Skill, SkillKind};
