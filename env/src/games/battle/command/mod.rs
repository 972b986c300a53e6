//! The chain of command: leaders choose orders, and squads carry them to their members.

pub(super) mod leader;
mod squads;
