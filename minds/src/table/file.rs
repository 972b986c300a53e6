//! A table as JSON, with one line for each row.

use super::Table;
use crate::file::{Origin, parse_json, to_json};
use crate::lookup::count_states;
use crate::{Fallback, Minds};
use hexgym_env::Axis;
use hexgym_env::input::{Folder, InputError, Result, Source};
use ndarray::Array2;
use serde::Deserialize;

#[derive(Deserialize)]
struct Stored {
    kind: String,
    game: String,
    game_version: u32,
    role: String,
    state: Vec<Axis>,
    actions: Vec<String>,
    otherwise: Option<String>,
    /// Each row has a bin for each axis, and then a value for each action, plus one for `otherwise` if there is one.
    rows: Vec<(Vec<usize>, Vec<f32>)>,
}

impl Table {
    /// Reads the text of a table's file.
    #[doc(hidden)]
    pub fn from_text(text: &str, minds: &Minds) -> Result<Self> {
        Self::read(&Source::new("a table", text, Folder::default()), minds)
    }

    pub(crate) fn read(source: &Source, minds: &Minds) -> Result<Self> {
        Self::check(parse_json(source)?, minds).map_err(|error| source.blame(error, None))
    }

    fn check(stored: Stored, minds: &Minds) -> Result<Self> {
        let Stored { kind, game, game_version, role, state: axes, actions, otherwise, rows } = stored;
        let otherwise = otherwise.map(|written| Fallback::new(&written, minds)).transpose()?;
        let width = actions.len() + usize::from(otherwise.is_some());
        let mixed = kind == "policy";
        count_states(&axes, actions.len())?;
        let mut keys = Vec::with_capacity(rows.len());
        for (number, (bins, values)) in (1..).zip(&rows) {
            let counts = axes.iter().map(|axis| axis.bins.count());
            let in_state =
                bins.len() == axes.len() && bins.iter().zip(counts.clone()).all(|(&bin, count)| bin < count);
            if !in_state || values.len() != width || values.iter().any(|value| !value.is_finite()) {
                return Err(InputError::new(format!(
                    "row {number} does not fit the table's state and actions"
                )));
            } else if mixed && values.iter().any(|&chance| chance < 0.0) {
                return Err(InputError::new(format!("row {number} has a negative chance")));
            }
            keys.push(bins.iter().zip(counts).fold(0, |key, (bin, count)| key * count + bin) as u32);
        }
        let values = Array2::from_shape_fn((rows.len(), width), |(row, action)| rows[row].1[action]);
        Ok(Self {
            origin: Origin { game, game_version, role },
            axes,
            actions,
            keys,
            values,
            mixed,
            otherwise,
        })
    }

    pub(super) fn write(&self) -> String {
        let kind = if self.mixed { "policy" } else { "table" };
        let mut text = self.origin.heading(kind);
        text.extend(self.otherwise.as_ref().map(Fallback::line));
        text += &format!(
            "\"state\": {},\n\"actions\": {},\n\"rows\": [",
            to_json(&self.axes),
            to_json(&self.actions)
        );
        let mut order: Vec<usize> = (0..self.keys.len()).collect();
        order.sort_unstable_by_key(|&row| self.keys[row]);
        for (place, row) in order.into_iter().enumerate() {
            text += if place == 0 { "\n" } else { ",\n" };
            text += &to_json(&(self.bins_of(self.keys[row]), self.values.row(row).to_vec()));
        }
        text + "\n]}\n"
    }

    fn bins_of(&self, key: u32) -> Vec<usize> {
        let (mut bins, mut rest) = (vec![0; self.axes.len()], key as usize);
        for (bin, axis) in bins.iter_mut().zip(&self.axes).rev() {
            (*bin, rest) = (rest % axis.bins.count(), rest / axis.bins.count());
        }
        bins
    }
}
