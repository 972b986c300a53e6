//! What a game reports while it runs.

use crate::{Action, Agent};
use serde::{Deserialize, Serialize};

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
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
    /// An attack, a heal or a boost came to nothing, because its target was gone, too far or out of sight.
    #[non_exhaustive]
    OutOfReach { agent: Agent, target: Agent },
    /// A combatant moved to a column and row.
    #[non_exhaustive]
    Moved { agent: Agent, x: i32, y: i32 },
    /// A move failed, because another combatant occupied its destination first.
    #[non_exhaustive]
    Bumped { agent: Agent },
    /// A combatant refilled its ammunition.
    #[non_exhaustive]
    Reloaded { agent: Agent },
    /// A combatant lost `hp` to the terrain that it stands in.
    #[non_exhaustive]
    Harmed { agent: Agent, hp: u32 },
    /// A combatant picked up a flag, or took food.
    #[non_exhaustive]
    Took { agent: Agent, flag: bool },
    /// A combatant stopped carrying a flag.
    #[non_exhaustive]
    Dropped { agent: Agent },
    /// A combatant left the board by its faction's escape zone.
    #[non_exhaustive]
    Fled { agent: Agent },
    /// A leader's order reached the squad commander `agent`, who may have received it altered or ignored it.
    #[non_exhaustive]
    Ordered { agent: Agent, altered: bool, ignored: bool },
    /// A combatant took command of its squad.
    #[non_exhaustive]
    Promoted { agent: Agent },
    /// The effect of `agent`'s `action` was applied to `target`, and lasts for `ticks`.
    #[non_exhaustive]
    Affected { agent: Agent, target: Agent, action: Action, ticks: u32 },
    /// Under the home-ground rule, `agent` tagged the intruder `target` and so sent it back to its start.
    #[non_exhaustive]
    Tagged { agent: Agent, target: Agent },
    /// In a food chain, `agent` killed `target`, and scored.
    #[non_exhaustive]
    Ate { agent: Agent, target: Agent, points: u32 },
    /// Hunger is about to kill a creature.
    #[non_exhaustive]
    Starved { agent: Agent },
    /// A dead combatant respawned on the board.
    #[non_exhaustive]
    Returned { agent: Agent },
    /// The strike that follows does `percent` more damage, for the tags of its target. The percent may be negative.
    #[non_exhaustive]
    Favoured { agent: Agent, target: Agent, percent: i32 },
    /// The strikes that follow do `percent` more damage, because the attacker moved just before.
    #[non_exhaustive]
    Charged { agent: Agent, target: Agent, percent: u32 },
    /// `agent`'s `action` is about to strike `target`, and the foes within `area` cells of it.
    #[non_exhaustive]
    Burst { agent: Agent, target: Agent, action: Action, area: u32 },
    /// An attack came to nothing, because its target had come nearer than its least range.
    #[non_exhaustive]
    TooNear { agent: Agent, target: Agent },
    /// A combatant has declared `action`, and cannot do so again for `ticks`.
    #[non_exhaustive]
    Cooling { agent: Agent, action: Action, ticks: u32 },
    /// A combatant's hp has fallen far enough for it to use `action`.
    #[non_exhaustive]
    Unlocked { agent: Agent, action: Action },
    /// A combatant lost `hp` to poison.
    #[non_exhaustive]
    Poisoned { agent: Agent, hp: u32 },
    /// A combatant regained `hp` from an effect.
    #[non_exhaustive]
    Regenerated { agent: Agent, hp: u32 },
    /// A heal ended the harmful effects on `target`, who may be the healer.
    #[non_exhaustive]
    Cured { agent: Agent, target: Agent },
}

/// Receives a game's events. `()` ignores them at no cost, and a `Vec` keeps them.
pub trait Sink {
    /// Takes an event and the tick when it happened.
    fn record(&mut self, tick: u32, event: Event);

    /// Whether it discards every event, so that none need be reported.
    #[doc(hidden)]
    #[inline]
    fn ignores_all(&self) -> bool {
        false
    }
}

/// Wraps any `Sink`, so that a battle's rules are compiled only once. A sink that ignores events is never called.
pub(crate) struct AnySink<'a>(Option<&'a mut dyn Sink>);

impl<'a> AnySink<'a> {
    #[inline(always)]
    pub fn new(sink: &'a mut impl Sink) -> Self {
        Self(if sink.ignores_all() { None } else { Some(sink) })
    }
}

impl Sink for AnySink<'_> {
    #[inline(always)]
    fn record(&mut self, tick: u32, event: Event) {
        if let Some(sink) = &mut self.0 {
            sink.record(tick, event);
        }
    }
}

impl Sink for () {
    #[inline]
    fn record(&mut self, _tick: u32, _event: Event) {}

    #[inline]
    fn ignores_all(&self) -> bool {
        true
    }
}

impl Sink for Vec<(u32, Event)> {
    fn record(&mut self, tick: u32, event: Event) {
        self.push((tick, event));
    }
}
