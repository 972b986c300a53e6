//! The indices by which games and minds refer to agents and actions.

/// An index into [`Spec::agents`](crate::Spec::agents).
pub type Agent = usize;

/// An index into [`Role::actions`](crate::Role::actions).
pub type Action = usize;
