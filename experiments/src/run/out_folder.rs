//! The folder that an experiment writes, held by one process at a time.

use super::Checkpoint;
use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::{Registry, store};
use hexgym_env::Game;
use hexgym_env::input::{Node, Source};
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

const HEADER: &str = "# Written by hexgym, with every setting resolved.\n";

pub(super) struct OutFolder {
    path: PathBuf,
    /// A fingerprint of the stored settings, but for `seeds`, and of the game's version.
    identity: u64,
    /// The system releases the lock however the process ends, so none is ever left stale.
    _lock: File,
}

impl OutFolder {
    /// Takes a folder that is new or holds this experiment, perhaps with fewer seeds.
    pub fn claim(path: &Path, experiment: &Experiment, registry: &Registry) -> Result<Self> {
        // Checking first leaves a refused folder untouched; checking again closes the race.
        stored_settings(path, experiment, registry)?;
        let lock = lock(path)?;
        let mut settings =
            stored_settings(path, experiment, registry)?.unwrap_or_else(|| experiment.resolved.clone());

        settings.insert("seeds".to_owned(), 0.into());
        let identity = store::fingerprint(format!("{settings}{}", experiment.task.game.spec().version));
        let folder = Self { path: path.to_owned(), identity, _lock: lock };
        for (name, text) in &experiment.inputs {
            folder.write(name, text.as_bytes())?;
        }
        settings.insert("seeds".to_owned(), (experiment.seeds as i64).into());
        folder.write("experiment.toml", format!("{HEADER}{settings}"))?;
        Ok(folder)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        store::write(&self.path.join(name), contents)
    }

    /// Where a run stands: at its checkpoint, or at the start if it has none.
    pub fn checkpoint(&self, seed: usize) -> Result<Checkpoint> {
        let (path, owner) = (self.checkpoint_path(seed), self.identity.wrapping_add(seed as u64));
        let decoded = match fs::read(&path) {
            Ok(bytes) => Checkpoint::decode(&bytes),
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                return Ok(Checkpoint { owner, ..Checkpoint::default() });
            }
            Err(cause) => return Err(Error::cannot("read", &path, cause)),
        };
        let cause = match decoded {
            Ok(checkpoint) if checkpoint.owner == owner => return Ok(checkpoint),
            Ok(_) => "it belongs to another run, or to another version of the game".to_owned(),
            Err(cause) => cause,
        };
        Err(Error::input(format!(
            "cannot resume from {}: {cause}. Delete it to train that seed again",
            path.display()
        )))
    }

    pub fn save_checkpoint(&self, seed: usize, checkpoint: &Checkpoint) -> Result<()> {
        store::write(&self.checkpoint_path(seed), checkpoint.encode())
    }

    fn checkpoint_path(&self, seed: usize) -> PathBuf {
        self.path.join(format!("seed-{seed}")).join("checkpoint.bin")
    }
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(".lock");
    fs::create_dir_all(folder).map_err(|cause| Error::cannot("create", folder, cause))?;
    let file = File::options()
        .append(true)
        .create(true)
        .open(&path)
        .map_err(|cause| Error::cannot("write", &path, cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(refusal(folder, "is being written by another process")),
        Err(TryLockError::Error(cause)) => Err(Error::cannot("lock", &path, cause)),
    }
}

fn refusal(folder: &Path, cause: &str) -> Error {
    Error::input(format!("{} {cause}; choose another folder with --out", folder.display()))
}

/// The settings in the folder, if it has any. Fails unless going on would overwrite nothing else's.
fn stored_settings(folder: &Path, experiment: &Experiment, registry: &Registry) -> Result<Option<Table>> {
    let path = folder.join("experiment.toml");
    if folder.exists() && !folder.is_dir() {
        return Err(refusal(folder, "is a file"));
    }
    if !path.exists() {
        let outputs = ["curves.csv", "curves.svg"].map(str::to_owned).into_iter();
        let mut outputs = outputs.chain((0..experiment.seeds).map(|seed| format!("seed-{seed}")));
        // Another process writes its settings before these, so look for the settings once more.
        return match outputs.find(|name| folder.join(name).exists()) {
            Some(name) if !path.exists() => {
                Err(refusal(folder, &format!("already holds a {name} from something else")))
            }
            _ => Ok(None),
        };
    }
    let source = Source::open(&path)?;
    let settings = source.text().strip_prefix(HEADER).and_then(|text| text.parse::<Table>().ok());
    let settings =
        settings.ok_or_else(|| refusal(folder, "holds an experiment.toml that training did not write"))?;
    if settings == experiment.resolved {
        return Ok(Some(settings));
    }

    // Reading it afresh fills in settings that a later release has added.
    let stored = Experiment::read(&Node::parse(source)?, registry)
        .map_err(|error| refusal(folder, &format!("holds an experiment that cannot be read ({error})")))?;
    let mut stored_resolved = stored.resolved;
    if stored.seeds < experiment.seeds {
        stored_resolved["seeds"] = experiment.resolved["seeds"].clone();
    }
    match difference(&stored_resolved, &experiment.resolved) {
        Some(difference) => Err(refusal(folder, &format!("holds a different experiment: {difference}"))),
        None => Ok(Some(settings)),
    }
}

fn difference(there: &Table, here: &Table) -> Option<String> {
    there.keys().chain(here.keys()).find_map(|key| match (there.get(key), here.get(key)) {
        (Some(Value::Table(there)), Some(Value::Table(here))) => {
            Some(format!("{key}.{}", difference(there, here)?))
        }
        (there, here) if there == here => None,
        (there, here) => {
            let show = |value: Option<&Value>| value.map_or("not set".to_owned(), Value::to_string);
            Some(format!("{key} is {} there and {} here", show(there), show(here)))
        }
    })
}
