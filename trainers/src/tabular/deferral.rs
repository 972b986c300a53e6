//! An extra action that defers the choice to another mind. The table learns its value like any other action's.

use super::prior::Prior;
use crate::Task;
use crate::support::start::Start;
use hexgym_env::input::Result;
use hexgym_env::{Action, Agent, Game};
use hexgym_minds::table::Table;
use hexgym_minds::{AnyMind, Fallback};

pub(super) struct Deferral {
    /// The index of the deferring action.
    pub action: Action,
    pub otherwise: Fallback,
    /// The `otherwise` mind, bound to each agent that the table plays.
    pub minds: Vec<Option<AnyMind>>,
}

impl Deferral {
    pub fn new(otherwise: Fallback, task: &Task, agents: &[Agent]) -> Result<Self> {
        let spec = task.game.spec();
        let bind = |agent| agents.contains(&agent).then(|| otherwise.mind.bind(spec, agent)).transpose();
        let minds = (0..spec.agents.len()).map(bind).collect::<Result<_>>()?;
        Ok(Self { action: Table::defer(spec.role_of(agents[0]))?, otherwise, minds })
    }

    /// The mind that a table defers to when it starts from `start`. A starting table passes on its own `otherwise`.
    /// In a battle, any other starting mind becomes the fallback, since a coarse table could not represent its
    /// policy.
    pub fn inherited(start: &Start, task: &Task) -> Result<Option<Fallback>> {
        match Prior::table_of(start, task) {
            Some(table) => Ok(table.otherwise().cloned()),
            None => task.is_skirmish().then(|| start.fallback(task)).transpose(),
        }
    }
}
