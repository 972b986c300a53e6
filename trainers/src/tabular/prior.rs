//! Initial rows for a table, taken from the mind that training starts from.

use crate::Task;
use crate::support::start::Start;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Agent, Axis, Mask, Mind, Role, Seed, View};
use hexgym_minds::AnyMind;
use hexgym_minds::table::{Table, best};

/// An inherited value counts as this many visits, so that the first few updates do not erase it.
const PRIOR_VISITS: u32 = 30;
/// If a mind gives only probabilities, an action that it never takes starts this far in value below its likeliest one.
const DISFAVOUR: f32 = 0.3;
/// The action that defers to `otherwise` starts with a value this far above the other actions.
const DEFERENCE: f32 = 1.0;

/// The initial contents of one row.
pub(super) struct RowPrior {
    /// The actions for which `values` and `chances` are meaningful.
    pub actions: Mask,
    pub values: [f32; Mask::CAPACITY],
    pub chances: [f32; Mask::CAPACITY],
    /// How many visits each value counts as.
    pub visits: u32,
}

impl RowPrior {
    /// The prior of an untrained row, which prefers to defer to `otherwise`.
    pub fn deferring(defer: Action, initial: f32) -> Self {
        let actions = Mask::EMPTY.with(defer, true);
        Self { visits: 0, ..Self::from_values(actions, [initial + DEFERENCE; Mask::CAPACITY]) }
    }

    fn from_values(actions: Mask, values: [f32; Mask::CAPACITY]) -> Self {
        let greedy = best(&values, actions).1;
        let chances = std::array::from_fn(|action| f32::from(greedy.contains(action)) / greedy.len() as f32);
        Self { actions, values, chances, visits: PRIOR_VISITS }
    }

    fn from_chances(actions: Mask, chances: [f32; Mask::CAPACITY], initial: f32) -> Self {
        let likeliest = best(&chances, actions).0.max(f32::MIN_POSITIVE);
        Self {
            actions,
            values: chances.map(|chance| initial - DISFAVOUR * (1.0 - chance / likeliest)),
            chances,
            visits: PRIOR_VISITS,
        }
    }
}

pub(super) enum Prior {
    /// A table with the same senses and bins as the learner's, whose rows are copied.
    Rows(Box<Table>),
    /// Any other mind, bound to each agent. It is queried whenever a state is first visited.
    Advice(Vec<Option<AnyMind>>),
}

impl Prior {
    /// Returns `start` as a table, if it is one.
    pub fn table_of(start: &Start, task: &Task) -> Option<Table> {
        Table::from_text(start.inline.as_str()?, &task.minds).ok()
    }

    pub fn new(start: &Start, node: &Node, task: &Task, axes: &[Axis]) -> Result<Self> {
        match Self::table_of(start, task).filter(|table| table.axes() == axes) {
            Some(table) => Ok(Self::Rows(Box::new(table))),
            None => task.bind_learners(&*start.mind).map(Self::Advice).map_err(|error| node.blame(error)),
        }
    }

    /// The rows that are known before any play, each with its state's key.
    pub fn rows<'a>(&'a self, role: &'a Role, initial: f32) -> impl Iterator<Item = (u32, RowPrior)> + 'a {
        let table = if let Self::Rows(table) = self { Some(table) } else { None };
        table.into_iter().flat_map(move |table| {
            table.rows_for(role).map(move |(key, actions, cells)| match table.is_mixed() {
                true => (key, RowPrior::from_chances(actions, cells, initial)),
                false => (key, RowPrior::from_values(actions, cells)),
            })
        })
    }

    /// Queries the starting mind for the initial row of a state that is visited for the first time.
    pub fn advice(&self, agent: Agent, view: &dyn View, initial: f32) -> Option<RowPrior> {
        let Self::Advice(minds) = self else { return None };
        let (mind, legal) = (minds[agent].as_ref()?, view.legal());
        let mut numbers = [0.0; Mask::CAPACITY];
        if mind.values(view, &mut numbers) {
            return Some(RowPrior::from_values(legal, numbers.map(|value| value as f32)));
        }
        if !mind.chances(view, &mut numbers) {
            // A mind with memory is queried through a fresh copy, so that a resumed run gets the same answer.
            numbers.fill(0.0);
            numbers[mind.clone().act(view, &mut Seed::new(0).rng())] = 1.0;
        }
        Some(RowPrior::from_chances(legal, numbers.map(|chance| chance as f32), initial))
    }
}
