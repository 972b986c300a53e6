//! A table's option to leave a choice to another mind, which it learns the value of as of any action.

use super::prior::Prior;
use crate::Task;
use crate::start::Start;
use hexgym_env::input::Result;
use hexgym_env::{Action, Agent, Game};
use hexgym_minds::table::Table;
use hexgym_minds::{AnyMind, Fallback};

pub(super) struct Deferral {
    /// The number that the option has among the actions.
    pub action: Action,
    pub otherwise: Fallback,
    /// That mind, for each agent that the table plays.
    pub minds: Vec<Option<AnyMind>>,
}

impl Deferral {
    pub fn new(otherwise: Fallback, task: &Task, agents: &[Agent]) -> Result<Self> {
        let spec = task.game.spec();
        let bind = |agent| agents.contains(&agent).then(|| otherwise.mind.bind(spec, agent)).transpose();
        let minds = (0..spec.agents.len()).map(bind).collect::<Result<_>>()?;
        Ok(Self { action: Table::defer(spec.role_of(agents[0]))?, otherwise, minds })
    }

    /// What a table that starts from `start` leaves choices to. A table passes its own `otherwise` on. In a
    /// battle any other mind becomes one, since a few rows could not hold what it knows.
    pub fn inherited(start: &Start, task: &Task) -> Result<Option<Fallback>> {
        match Prior::table_of(start, task) {
            Some(table) => Ok(table.otherwise().cloned()),
            None => task.is_skirmish().then(|| start.fallback(task)).transpose(),
        }
    }
}
