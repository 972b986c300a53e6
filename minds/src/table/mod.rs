//! The learned table: a row of action values for each binned state.

mod best;
mod file;
mod grid;

pub use best::{ROW_ALIGNMENT, best};
pub use grid::Grid;

use crate::any_mind::Kind;
use crate::{AnyMind, Blueprint, MindFile};
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Agent, Axis, Mask, Mind, Rng, Spec, View};
use ndarray::{Array2, ArrayView2};

use std::sync::Arc;

/// A mind that takes the legal action with the highest value in its state's row, or if it is
/// [`mixed`](Self::mixed) draws one. It breaks ties at random, and plays at random in a state that has no row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    game: String,
    game_version: u32,
    role: String,
    axes: Vec<Axis>,
    actions: Vec<String>,
    /// The [`Grid::key`] of each row.
    keys: Vec<u32>,
    values: Array2<f32>,
    mixed: bool,
}

impl Table {
    /// A table for the role that `agents` share. Row `i` of `values` is for the state `keys[i]`, and has
    /// a column for each of the role's actions; those that none of `agents` is offered are left out.
    #[must_use]
    pub fn new(spec: &Spec, agents: &[Agent], axes: &[Axis], keys: &[u32], values: ArrayView2<f32>) -> Self {
        let role = spec.role_of(agents[0]);
        let offered = agents.iter().fold(Mask::EMPTY, |mask, &agent| mask | spec.agents[agent].offered);
        let columns: Vec<Action> = offered.iter().collect();
        Self {
            game: spec.name.clone(),
            game_version: spec.version,
            role: role.name.clone(),
            axes: axes.to_vec(),
            actions: columns.iter().map(|&action| role.actions[action].clone()).collect(),
            keys: keys.to_vec(),
            values: Array2::from_shape_fn((keys.len(), columns.len()), |(row, at)| {
                values[[row, columns[at]]]
            }),
            mixed: false,
        }
    }

    /// Takes the values, which must not be negative, as weights to draw the legal actions by.
    #[must_use]
    pub fn mixed(self) -> Self {
        Self { mixed: true, ..self }
    }
}

impl Blueprint for Table {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let role = spec.role_of(agent);
        let senses = self.axes.iter().map(|axis| &axis.sense).filter(|name| role.sense(name).is_none());
        let actions = self.actions.iter().filter(|name| role.action(name).is_none());
        let missing: Vec<String> = senses
            .map(|name| format!("sense `{name}`"))
            .chain(actions.map(|name| format!("action `{name}`")))
            .collect();
        if !missing.is_empty() {
            let (trained_on, game, missing) = (&self.game, &spec.name, missing.join(", "));
            return Err(InputError::new(format!(
                "it was trained on {trained_on}, and {game} has no {missing}"
            )));
        }
        let grid = Grid::new(role, &self.axes)?;
        let width = role.actions.len().next_multiple_of(ROW_ALIGNMENT);
        let columns: Vec<Action> = self.actions.iter().filter_map(|name| role.action(name)).collect();
        // Row 0 is for unknown states. Equal values tie, so it plays at random with no special case.
        let mut values =
            vec![if self.mixed { 0.0 } else { f32::NEG_INFINITY }; (self.keys.len() + 1) * width];
        let mut rows = vec![0; grid.states()];
        for (row, (&key, learned)) in (1..).zip(self.keys.iter().zip(self.values.rows())) {
            rows[key as usize] = row;
            for (&column, &value) in columns.iter().zip(learned) {
                values[row as usize * width + column] = value;
            }
        }
        let bound = Arc::new(Bound { grid, rows, values, width });
        Ok(if self.mixed {
            AnyMind::new(MixedPlayer(bound))
        } else {
            AnyMind(Kind::Table(TablePlayer(bound)))
        })
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        Some(spec.roles.iter().position(|role| role.name == self.role).unwrap_or(0))
    }

    fn actions(&self) -> &[String] {
        &self.actions
    }

    fn file(&self) -> Option<MindFile> {
        Some(MindFile::Json(self.write()))
    }
}

#[derive(Clone)]
pub(crate) struct TablePlayer(Arc<Bound>);

struct Bound {
    grid: Grid,
    rows: Vec<u32>,
    values: Vec<f32>,
    width: usize,
}

impl Bound {
    #[inline(always)]
    fn row(&self, view: &dyn View) -> &[f32] {
        let row = self.rows.get(self.grid.key(view)).map_or(0, |&row| row as usize);
        &self.values[row * self.width..][..self.width]
    }
}

impl Mind for TablePlayer {
    #[inline(always)]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        best(self.0.row(view), view.legal()).1.pick(rng)
    }

    fn reason(&self, view: &dyn View) -> String {
        match best(self.0.row(view), view.legal()).0 {
            f32::NEG_INFINITY => "a state that it never met, so at random".to_owned(),
            value => format!("its best value, {value:.3}"),
        }
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        best(self.0.row(view), view.legal()).1.share_evenly(chances)
    }
}

#[derive(Clone)]
struct MixedPlayer(Arc<Bound>);

impl Mind for MixedPlayer {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        view.legal().draw(self.0.row(view), rng)
    }

    fn reason(&self, view: &dyn View) -> String {
        let mut chances = [0.0; Mask::CAPACITY];
        self.chances(view, &mut chances);
        format!(
            "drawn from a policy whose likeliest action has {:.0}%",
            100.0 * chances.into_iter().fold(0.0, f64::max)
        )
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        view.legal().share_by(self.0.row(view), chances)
    }
}
