//! What a game reports while it runs.

use crate::{Action, Agent};

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// An agent chose an action.
    #[non_exhaustive]
    Declared { agent: Agent, action: Action },
    /// A strike did not land.
    #[non_exhaustive]
    Missed { agent: Agent, target: Agent },
    /// A strike landed. `damage` is what is left after armour and any block.
    #[non_exhaustive]
    Struck { agent: Agent, target: Agent, damage: u32, critical: bool, blocked: bool, stunned: bool },
    /// A rest regained `fp`.
    #[non_exhaustive]
    Rested { agent: Agent, fp: u32 },
    /// A heal regained `hp` for `target`, who may be the healer.
    #[non_exhaustive]
    Healed { agent: Agent, target: Agent, hp: u32 },
    /// A combatant fell to 0 hp.
    #[non_exhaustive]
    Died { agent: Agent },
}

/// Receives a game's events. `()` ignores them at no cost, and a `Vec` keeps them.
pub trait Sink {
    /// Takes an event and the tick when it happened.
    fn record(&mut self, tick: u32, event: Event);
}

impl Sink for () {
    #[inline]
    fn record(&mut self, _tick: u32, _event: Event) {}
}

impl Sink for Vec<(u32, Event)> {
    fn record(&mut self, tick: u32, event: Event) {
        self.push((tick, event));
    }
}
