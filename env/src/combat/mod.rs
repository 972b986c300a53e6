//! The combat engine: bodies, and the rules that duels and battles share. It knows nothing of learning.

mod body;
mod body_file;
#[doc(hidden)]
pub mod fighter;

pub use body::{Attack, Body, Effect, Guard, Recovery, Skill, SkillKind};
