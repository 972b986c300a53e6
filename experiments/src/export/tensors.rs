//! A network mind as a safetensors file, laid out for PyTorch's `nn.Sequential`.

use crate::error::{Error, Result};
use crate::{Registry, store};
use hexgym_env::input::Folder;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::Path;

/// The one key of the file's metadata. With more, their order would change from run to run.
const KEY: &str = "hexgym";

#[derive(Deserialize)]
struct Stored {
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    /// A row for each input.
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

/// Gives the widths of the input and of each layer.
pub(crate) fn safetensors(registry: &Registry, mind: &str, file: &Path) -> Result<Vec<usize>> {
    let text = registry
        .minds
        .load(mind, &Folder::default(), None)?
        .file()
        .map(|file| file.text().to_owned())
        .unwrap_or_default();
    let about = serde_json::from_str::<Map<String, Value>>(&text)
        .ok()
        .filter(|about| about.get("kind").is_some_and(|kind| kind == "network"));
    let (Some(mut about), Ok(Stored { layers })) = (about, serde_json::from_str(&text)) else {
        return Err(Error::input(format!("{mind} is not one network, so it has no tensors")));
    };
    about.shift_remove("layers");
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
    // The odd places of a `Sequential` are its ReLUs.
    for (place, Layer { weights, biases }) in (0..).step_by(2).zip(&layers) {
        let transposed = (0..biases.len()).flat_map(|output| weights.iter().map(move |row| row[output]));
        tensors.push((
            format!("{place}.weight"),
            vec![biases.len(), weights.len()],
            transposed.flat_map(f32::to_le_bytes).collect(),
        ));
        tensors.push((
            format!("{place}.bias"),
            vec![biases.len()],
            biases.iter().flat_map(|bias| bias.to_le_bytes()).collect(),
        ));
    }
    let views = tensors.iter().map(|(name, shape, bytes)| {
        (name, TensorView::new(Dtype::F32, shape.clone(), bytes).expect("the mind's shapes were checked"))
    });
    let metadata = [(KEY.to_owned(), Value::from(about).to_string())].into_iter().collect();
    store::write(
        file,
        safetensors::serialize(views, Some(metadata)).map_err(|cause| Error::cannot("write", file, cause))?,
    )?;
    Ok([layers[0].weights.len()].into_iter().chain(layers.iter().map(|layer| layer.biases.len())).collect())
}
