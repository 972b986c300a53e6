//! The learned table: a row of action values for each binned state.

mod deferring;
mod file;

pub use crate::lookup::{Grid, ROW_ALIGNMENT, best};
pub use deferring::choices;

use crate::any_mind::Kind;
use crate::blueprint::expect_parameters;
use crate::file::Origin;
use crate::lookup::{Bound, MixedPlayer, TablePlayer};
use crate::{AnyMind, Blueprint, Fallback, MindFile, Parameter, missing};
use deferring::DeferringPlayer;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Agent, Axis, Mask, Role, Spec};
use ndarray::{Array2, ArrayView1, ArrayView2};

use std::sync::{Arc, OnceLock};

/// A tabular mind. It takes the legal action with the highest value in its state's row and breaks ties at
/// random, or samples from the row if it is [`mixed`](Self::mixed). It plays at random in a state that has no
/// row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    origin: Origin,
    axes: Vec<Axis>,
    actions: Vec<String>,
    /// The [`Grid::key`] of each row.
    keys: Vec<u32>,
    /// A row for each key and a column for each action. With `otherwise`, a last column is for deferring to that mind.
    values: Array2<f32>,
    mixed: bool,
    otherwise: Option<Fallback>,
}

impl Table {
    /// Creates a table for the role that `agents` share. Row `i` of `values` is for the state `keys[i]`, and has a
    /// column for each of the role's actions. Actions that are offered to none of `agents` are dropped.
    #[must_use]
    pub fn new(spec: &Spec, agents: &[Agent], axes: &[Axis], keys: &[u32], values: ArrayView2<f32>) -> Self {
        let role = spec.role_of(agents[0]);
        let offered = spec.offered(agents.iter().copied());
        let columns: Vec<Action> = offered.iter().collect();
        Self {
            origin: Origin::new(spec, role),
            axes: axes.to_vec(),
            actions: columns.iter().map(|&action| role.actions[action].clone()).collect(),
            keys: keys.to_vec(),
            values: Array2::from_shape_fn((keys.len(), columns.len()), |(row, at)| {
                values[[row, columns[at]]]
            }),
            mixed: false,
            otherwise: None,
        }
    }

    /// Lets the table defer to the fallback mind `otherwise`. `column` holds each row's cell for the action of
    /// deferring. The fallback also plays in the states that have no row.
    #[doc(hidden)]
    #[must_use]
    pub fn deferring(mut self, otherwise: Fallback, column: ArrayView1<f32>) -> Self {
        self.values.push_column(column).expect("there is a cell for each row");
        Self { otherwise: Some(otherwise), ..self }
    }

    /// The fallback mind that the table can defer to.
    #[doc(hidden)]
    #[must_use]
    pub fn otherwise(&self) -> Option<&Fallback> {
        self.otherwise.as_ref()
    }

    /// The action index that stands for deferring to `otherwise`: one past the role's last action.
    #[doc(hidden)]
    pub fn defer(role: &Role) -> Result<Action> {
        let most = Mask::CAPACITY - 1;
        Some(role.actions.len()).filter(|&count| count <= most).ok_or_else(|| {
            InputError::new(format!("a table with an `otherwise` can have at most {most} actions"))
        })
    }

    /// Makes the table a stochastic policy, which samples the legal actions in proportion to their cells. No
    /// cell may be negative.
    #[must_use]
    pub fn mixed(self) -> Self {
        Self { mixed: true, ..self }
    }

    /// Whether the rows hold sampling weights instead of action values.
    #[doc(hidden)]
    #[must_use]
    pub fn is_mixed(&self) -> bool {
        self.mixed
    }

    /// The binned senses that make up the table's state.
    #[doc(hidden)]
    #[must_use]
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// For each row: its state's key, the actions of `role` that the table knows, and its cells indexed by the
    /// role's actions.
    #[doc(hidden)]
    pub fn rows_for(&self, role: &Role) -> impl Iterator<Item = (u32, Mask, [f32; Mask::CAPACITY])> {
        let defer = self.otherwise.as_ref().map(|_| Self::defer(role).ok());
        let columns: Vec<Option<Action>> =
            self.actions.iter().map(|name| role.action(name)).chain(defer).collect();
        let known: Mask = columns.iter().flatten().copied().collect();
        self.keys.iter().zip(self.values.rows()).map(move |(&key, learned)| {
            let mut cells = [0.0; Mask::CAPACITY];
            for (column, &value) in columns.iter().zip(learned) {
                column.inspect(|&action| cells[action] = value);
            }
            (key, known, cells)
        })
    }
}

impl Blueprint for Table {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let role = spec.role_of(agent);
        self.origin.check_names(spec, role, self.axes.iter().map(|axis| &axis.sense), &self.actions)?;
        self.origin.check_bodies(spec, &self.axes)?;
        missing::check_spelling(role, self.axes.iter())?;
        let grid = Grid::new(role, &self.axes)?;
        let width =
            (role.actions.len() + usize::from(self.otherwise.is_some())).next_multiple_of(ROW_ALIGNMENT);
        // Row 0 is for unknown states. All its actions tie, so the table plays at random there with no special case.
        let mut values =
            vec![if self.mixed { 0.0 } else { f32::NEG_INFINITY }; (self.keys.len() + 1) * width];
        let mut rows = vec![0; grid.states()];
        for (row, (key, known, cells)) in (1..).zip(self.rows_for(role)) {
            rows[key as usize] = row;
            known.iter().for_each(|action| values[row as usize * width + action] = cells[action]);
        }
        let mut bound = Bound { grid, rows, values, width, remembered: OnceLock::new() };
        Ok(match &self.otherwise {
            Some(otherwise) => {
                let (defer, otherwise) = (Self::defer(role)?, otherwise.mind.bind(spec, agent)?);
                bound.values[defer] = 1.0;
                AnyMind::new(DeferringPlayer {
                    table: Arc::new(bound),
                    mixed: self.mixed,
                    defer,
                    otherwise,
                    deferred: false,
                })
            }
            None if self.mixed => AnyMind::new(MixedPlayer(Arc::new(bound))),
            None => AnyMind(Kind::Table(TablePlayer(Arc::new(bound)))),
        })
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        Some(self.origin.role_in(spec))
    }

    fn actions(&self) -> &[String] {
        &self.actions
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let others = self.otherwise.iter().flat_map(|otherwise| otherwise.mind.missing(spec, agent));
        missing::from_learned(spec, agent, self.axes.iter(), &self.actions)
            .into_iter()
            .chain(others)
            .collect()
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let mut doubts = missing::doubts_of_learned(spec, agent, &self.origin, self.axes.iter());
        doubts.extend(self.otherwise.iter().flat_map(|otherwise| otherwise.mind.doubts(spec, agent)));
        doubts
    }

    fn file(&self) -> Option<MindFile> {
        Some(MindFile::Json(self.write()))
    }

    /// Only the differences within a row matter, so the scale is the cells' mean absolute deviation from their
    /// row's mean.
    fn parameters(&self) -> Vec<Parameter> {
        let spread = |row: ArrayView1<f32>| {
            let mean = row.iter().map(|&value| f64::from(value)).sum::<f64>() / row.len() as f64;
            row.iter().map(|&value| (f64::from(value) - mean).abs()).sum::<f64>()
        };
        let usual = self.values.rows().into_iter().map(spread).sum::<f64>() / self.values.len() as f64;
        let scale = if usual > 0.0 { usual } else { 1.0 };
        self.values.iter().map(|&value| Parameter::new(value.into(), scale)).collect()
    }

    fn with_parameters(&self, values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        expect_parameters(self.values.len(), values)?;
        let (mut table, least) = (self.clone(), if self.mixed { 0.0 } else { -1e30 });
        table.values.iter_mut().zip(values).for_each(|(cell, value)| *cell = value.clamp(least, 1e30) as f32);
        Ok(Arc::new(table))
    }
}
