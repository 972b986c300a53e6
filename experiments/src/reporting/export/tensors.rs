//! A network mind as a safetensors file, laid out for PyTorch's `nn.Sequential`.

use crate::base::{Error, Registry, Result, store};
use crate::running::experiment;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{AnyGame, Game};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::Path;

/// All metadata goes under this one key. Several keys would be written in random order, so exports would not repeat.
const KEY: &str = "hexgym";
const VERSION: u32 = 2;
/// The logit of an action that the mind never takes. It is finite, so that a softmax over only such actions is uniform.
const NEVER: f32 = -1e9;

#[derive(Deserialize)]
struct Stored {
    game: String,
    actions: Vec<String>,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    /// A row for each input.
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

/// Loads the game called `name` that a mind was trained on. It prefers the stored experiment in a folder above the
/// mind, which has copies of the game's files, and falls back to loading the game by name.
fn trained_on(registry: &Registry, mind: &str, name: &str) -> Result<AnyGame> {
    let stored = |folder: &Path| {
        let file = Node::parse(Source::open(&folder.join("experiment.toml")).ok()?).ok()?;
        experiment::use_stored_inputs(&file).ok()?;
        Some(experiment::Games::read(&file, registry, &[]).ok()?.training)
    };
    let path = Path::new(mind).canonicalize().unwrap_or_default();
    // The deepest mind is a snapshot, such as `seed-0/snapshots/100/mind.json`, so five ancestors are enough.
    let found = path.ancestors().take(5).filter_map(stored).find(|game| game.spec().name == name);
    found.or_else(|| registry.games.load(name, &Folder::default()).ok()).ok_or_else(|| {
        Error::input(format!(
            "{mind} was trained on {name}, whose actions the outputs must follow; name its file with --game"
        ))
    })
}

/// Writes the network, with one output for each of the game's actions. Returns the widths of the input and of each
/// layer.
pub(crate) fn safetensors(
    registry: &Registry,
    mind: &str,
    game: Option<&str>,
    file: &Path,
) -> Result<Vec<usize>> {
    let game = game.map(|game| registry.games.load(game, &Folder::default())).transpose()?;
    let network = registry.minds.load(mind, &Folder::default(), game.as_ref())?;
    let text = network.file().map(|file| file.text().to_owned()).unwrap_or_default();
    let about = serde_json::from_str::<Map<String, Value>>(&text)
        .ok()
        .filter(|about| about.get("kind").is_some_and(|kind| kind == "network"));
    let (Some(mut about), Ok(Stored { game: name, actions, mut layers })) =
        (about, serde_json::from_str(&text))
    else {
        return Err(Error::input(format!("{mind} is not one network, so it has no tensors")));
    };
    let game = match game {
        Some(game) => game,
        None => trained_on(registry, mind, &name)?,
    };
    let (spec, role) = (game.spec(), network.role(game.spec()).unwrap_or(0));
    let agent = spec.agents.iter().position(|seat| seat.role == role).unwrap_or(0);
    network.bind(spec, agent).map_err(|error| error.about(mind))?;
    let names = &spec.roles[role].actions;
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
