//! A network mind as a safetensors file, laid out for PyTorch's `nn.Sequential`.

use super::Subject;
use crate::base::{Error, Result, store};
use hexgym_env::Game;
use hexgym_minds::NEVER;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::Path;

/// All metadata goes under this one key. Several keys would be written in random order, so exports would not repeat.
const KEY: &str = "hexgym";
const VERSION: u32 = 2;

#[derive(Deserialize)]
struct Stored {
    actions: Vec<String>,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    /// A row for each input.
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

/// Writes the network, with one output for each of the game's actions. Returns the widths of the input and of each
/// layer.
pub(crate) fn safetensors(subject: &Subject, file: &Path) -> Result<Vec<usize>> {
    let (_, text) = subject.network()?;
    let mut about: Map<String, Value> = serde_json::from_str(&text).expect("a network's file is JSON");
    let Stored { actions, mut layers } = serde_json::from_str(&text).expect("it has actions and layers");
    let names = &subject.game.spec().role_of(subject.agent).actions;
    // Reorder the outputs to follow the game's actions. An action that the mind lacks gets the constant logit `NEVER`.
    let outputs: Vec<_> = names.iter().map(|name| actions.iter().position(|own| own == name)).collect();
    let reorder = |row: &mut Vec<f32>, absent: f32| {
        *row = outputs.iter().map(|own| own.map_or(absent, |own| row[own])).collect();
    };
    let last = layers.last_mut().expect("a network has a layer");
    last.weights.iter_mut().for_each(|row| reorder(row, 0.0));
    reorder(&mut last.biases, NEVER);
    about.shift_remove("layers");
    about.insert("version".to_owned(), VERSION.into());
    about.insert("actions".to_owned(), names.as_slice().into());

    store::check_target(file)?;
    let is_ours = |bytes: Vec<u8>| {
        SafeTensors::read_metadata(&bytes)
            .is_ok_and(|(_, header)| header.metadata().as_ref().is_some_and(|keys| keys.contains_key(KEY)))
    };
    if std::fs::read(file).is_ok_and(|bytes| !bytes.is_empty() && !is_ours(bytes)) {
        return Err(Error::input(format!(
            "{} is not a file of tensors that hexgym wrote; choose another",
            file.display()
        )));
    }

    let mut tensors: Vec<(String, Vec<usize>, Vec<u8>)> = Vec::new();
    // Linear layers take the even indices of a `Sequential`, and ReLUs the odd ones.
    for (place, Layer { weights, biases }) in (0..).step_by(2).zip(&layers) {
        let transposed = (0..biases.len()).flat_map(|output| weights.iter().map(move |row| row[output]));
        let bytes = transposed.flat_map(f32::to_le_bytes).collect();
        tensors.push((format!("{place}.weight"), vec![biases.len(), weights.len()], bytes));
        let bytes = biases.iter().flat_map(|bias| bias.to_le_bytes()).collect();
        tensors.push((format!("{place}.bias"), vec![biases.len()], bytes));
    }
    let views = tensors.iter().map(|(name, shape, bytes)| {
        (name, TensorView::new(Dtype::F32, shape.clone(), bytes).expect("the mind's shapes were checked"))
    });
    let metadata = [(KEY.to_owned(), Value::from(about).to_string())].into_iter().collect();
    let bytes = safetensors::serialize(views, Some(metadata));
    store::write(file, bytes.map_err(|cause| Error::cannot("write", file, cause))?)?;
    Ok([layers[0].weights.len()].into_iter().chain(layers.iter().map(|layer| layer.biases.len())).collect())
}
