//! A network as JSON, with one line for each row of weights.

use super::{Input, Network, check_shape};
use crate::file::{Origin, parse_json, to_json};
use crate::lookup::check_bins;
use hexgym_env::input::{Folder, InputError, Result, Source};
use serde::Deserialize;
use std::collections::BTreeSet;

#[derive(Deserialize)]
struct Stored {
    game: String,
    game_version: u32,
    role: String,
    inputs: Vec<Input>,
    actions: Vec<String>,
    #[serde(default)]
    draw: bool,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    /// A row for each input.
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

impl Network {
    /// Reads the text of a network's file.
    #[doc(hidden)]
    pub fn from_text(text: &str) -> Result<Self> {
        Self::read(&Source::new("a network", text, Folder::default()))
    }

    pub(crate) fn read(source: &Source) -> Result<Self> {
        Self::check(parse_json(source)?).map_err(|error| source.blame(error, None))
    }

    fn check(stored: Stored) -> Result<Self> {
        let Stored { game, game_version, role, inputs, actions, draw, layers } = stored;
        for input in &inputs {
            match input {
                Input::Binned(axis) => check_bins(axis)?,
                Input::Number { centre, scale, .. } if centre.is_finite() && scale.is_finite() => {}
                Input::Number { sense, .. } => {
                    return Err(InputError::new(format!("the centre and scale of `{sense}` must be finite")));
                }
            }
        }
        if actions.iter().collect::<BTreeSet<_>>().len() < actions.len() {
            return Err(InputError::new("an action is listed twice"));
        }
        let first = inputs.iter().map(Input::width).sum();
        let widths: Vec<usize> =
            [first].into_iter().chain(layers.iter().map(|layer| layer.biases.len())).collect();
        check_shape(&widths)?;
        let mut weights = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            let (from, to) =
                (widths[index], if index + 1 < layers.len() { widths[index + 1] } else { actions.len() });
            let rows = || layer.weights.iter().chain([&layer.biases]);
            let sound = |row: &Vec<f32>| row.len() == to && row.iter().all(|weight| weight.is_finite());
            if layer.weights.len() != from || !rows().all(sound) {
                return Err(InputError::new(format!(
                    "layer {} must have {from} rows of weights, and one of biases, each of {to} finite numbers",
                    index + 1
                )));
            }
            weights.extend(rows().flatten());
        }
        Ok(Self {
            origin: Origin { game, game_version, role }.into(),
            wiring: Default::default(),
            packed: Default::default(),
            inputs: inputs.into(),
            actions: actions.into(),
            widths,
            weights,
            draw,
        })
    }

    /// Serialises the network as a mind file of this `kind`. `more_keys` holds whole lines to insert before the layers.
    pub(super) fn write_as(&self, kind: &str, more_keys: &str) -> String {
        let layer = |(outputs, rows): (usize, &[f32])| {
            let (weights, biases) = rows.split_at(rows.len() - outputs);
            let weights: Vec<String> = weights.chunks(outputs).map(|row| to_json(&row)).collect();
            format!("{{\"weights\": [\n{}\n], \"biases\":\n{}}}", weights.join(",\n"), to_json(&biases))
        };
        format!(
            "{}\"inputs\": [\n{}\n],\n\"actions\": {},\n{}\"layers\": [{}]}}\n",
            self.origin.heading(kind),
            self.inputs.iter().map(to_json).collect::<Vec<_>>().join(",\n"),
            to_json(&&*self.actions),
            more_keys,
            self.layers().map(layer).collect::<Vec<_>>().join(",\n"),
        )
    }
}
