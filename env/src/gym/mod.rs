//! Environments: a game with its random streams, its opponents and its bookkeeping.
//!
//! [`Env`] is for one learner, [`MultiEnv`] for a learner in every seat, and [`VecEnv`] for many
//! games at once. [`play`] runs whole episodes between minds. All are built from an [`Episode`],
//! and all that give transitions take them from a [`Ledger`].

mod block;
#[doc(hidden)]
pub mod feedback;
mod ledger;
#[doc(hidden)]
pub mod lockstep;
mod multi;
mod origin;
mod play;
mod random_play;
mod seats;
mod side_by_side;
mod single;
mod vector;

pub use crate::episode::{Episode, Position};
#[doc(hidden)]
pub use block::{GameBlock, Results};
pub use ledger::{Ledger, Stakes, Transition};
pub use multi::MultiEnv;
#[doc(hidden)]
pub use origin::Origin;
pub use play::{Tally, play, play_lineups};
#[doc(hidden)]
pub use random_play::random_play;
#[doc(hidden)]
pub use seats::Seats;
#[doc(hidden)]
pub use side_by_side::play_side_by_side;
pub use single::{Env, Step, idle};
pub use vector::{Batch, VecEnv};

use crate::{Action, Agent};

/// The error for a call that an environment refuses. The call leaves the environment unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum GymError {
    /// The action is not in the agent's mask.
    #[error("action {action} is not legal for agent {agent} now")]
    Illegal { agent: Agent, action: Action },
    /// A list has the wrong length.
    #[error("expected {expected} {what}, got {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    /// The episode is over or has not begun.
    #[error("no episode is running: call reset")]
    NotRunning,
    /// The agents that the caller controls have different roles, or none of them gets to act.
    #[error("the caller's seats must have one role, and one of them must get to act before episodes end")]
    Seats,
}

fn expect_count(what: &'static str, expected: usize, found: usize) -> Result<(), GymError> {
    if expected == found { Ok(()) } else { Err(GymError::Count { what, expected, found }) }
}
