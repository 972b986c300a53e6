//! What a run saves, and how often.

use super::{Advance, Checkpoint, TrainingLoop, archive};
use crate::base::{Error, Result, Stop, rounded, store};
use hexgym_minds::MindFile;
use hexgym_trainers::cpu_time::charging;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The shortest time between checkpoints. The pause grows so that saving takes at most a twentieth of the time.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_FOR_EACH_SECOND_SAVING: u32 = 20;

const TIMINGS: &str = "timings.json";

/// The name and contents of each file to save in a run's folder, in writing order.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

/// The run's minds: its snapshots that are still to be written, its own, its rival's, and in the end its archive.
pub(crate) fn minds(training: &mut TrainingLoop) -> Files {
    let archive = training.is_finished().then(|| training.trainer.archive()).flatten();
    let TrainingLoop { trainer, snapshots, .. } = training;
    let minds = [("", Some(trainer.mind())), ("rival/", trainer.rival_mind())]
        .into_iter()
        .filter_map(|(place, mind)| Some((place.to_owned(), mind?.file()?)));
    let snapshots = snapshots.drain(..).map(|(episodes, file)| (format!("snapshots/{episodes}/"), file));
    snapshots
        .chain(minds)
        .map(|(place, file)| (format!("{place}{}", file.name()), file.text().into()))
        .chain(archive.into_iter().flat_map(archive::files))
        .collect()
}

/// The name and contents of the run's checkpoint.
pub(crate) fn checkpoint(training: &mut TrainingLoop) -> (String, Vec<u8>) {
    training.read_meter();
    let TrainingLoop { trainer, state, .. } = training;
    state.trainer = trainer.save();
    let bytes = state.encode();
    state.trainer = Vec::new();
    (Checkpoint::FILE.to_owned(), bytes)
}

/// Everything that a run saves. The checkpoint is written after the minds, so it is never ahead of them.
fn files(training: &mut TrainingLoop) -> Files {
    let (is_finished, mut files) = (training.is_finished(), minds(training));
    files.push(checkpoint(training));
    let state = &training.state;
    let timings = json!({
        "finished": is_finished,
        "episodes": state.episodes,
        "decisions": state.decisions,
        "training_seconds": state.training_seconds,
        "evaluation_seconds": state.evaluation_seconds,
        "cpu_seconds": state.cpu.at_points.iter().copied().map(rounded).collect::<Value>(),
    });
    files.push((TIMINGS.to_owned(), format!("{timings:#}\n").into()));
    files
}

/// The mind's file in a run's folder, if it has one.
pub(crate) fn mind_in(folder: &Path) -> Option<PathBuf> {
    MindFile::NAMES.map(|name| folder.join(name)).into_iter().find(|path| path.exists())
}

/// A run's timings, or null if it has none that can be read.
fn timings_in(folder: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(folder.join(TIMINGS)).unwrap_or_default()).unwrap_or_default()
}

/// The processor time that the run in `folder` had trained for at each point of its curve, if that was measured.
pub(crate) fn cpu_seconds(folder: &Path) -> Option<Vec<f64>> {
    serde_json::from_value(timings_in(folder)["cpu_seconds"].take()).ok()
}

/// The files that the run in `folder` must write now. The user may have edited a finished run's minds, so they are
/// written only if missing. That holds even while the run is being retrained to restore a lost curve.
pub(crate) fn files_due(folder: &Path, training: &mut TrainingLoop) -> Files {
    let says_finished = timings_in(folder)["finished"] == true;
    let (mut files, had_finished) = (files(training), training.began_finished);
    if had_finished || (says_finished && mind_in(folder).is_some()) {
        files.retain(|(name, _)| match folder.join(name) {
            path if MindFile::NAMES.iter().any(|mind| path.ends_with(mind)) => {
                path.parent().and_then(mind_in).is_none()
            }
            path => !path.exists() || (name == Checkpoint::FILE && !had_finished),
        });
    }
    files
}

/// Whether saving a run in `folder` would replace a mind or timings. [`Checkpoint::open`] guards the checkpoint.
pub(crate) fn would_replace(folder: &Path) -> bool {
    mind_in(folder).is_some() || folder.join(TIMINGS).exists()
}

/// Writes `files` into a run's folder.
pub(crate) fn write(folder: &Path, files: Files) -> Result<()> {
    for (name, contents) in files {
        store::write(&folder.join(&name), &contents)?;
        // A learned mind has another file name than the hand-written `start` that it replaces, so remove the old file.
        if MindFile::NAMES.contains(&name.as_str()) {
            MindFile::NAMES
                .iter()
                .filter(|other| **other != name)
                .try_for_each(|other| store::remove(&folder.join(other)))?;
        }
    }
    Ok(())
}

/// Trains until the curve has `points` points, and calls `save` from time to time and on an interruption. The caller
/// makes the last save of a run that succeeds.
pub(crate) fn train_until(
    training: &mut TrainingLoop,
    points: usize,
    stop: &Stop,
    observe: impl Fn(&TrainingLoop, Advance),
    save: impl Fn(&mut TrainingLoop) -> Result<()>,
) -> Result<()> {
    let (mut due, meter) = (Instant::now() + SHORTEST_PAUSE, training.meter.clone());
    let save = |training: &mut TrainingLoop| charging(None, || save(training));
    charging(Some(&meter), || {
        while training.state.points.len() < points {
            let advance = training.advance(stop);
            // A trainer that was left in the middle of a round is not saved, so its last good checkpoint stays.
            if matches!(advance, Err(Error::Interrupted(_))) && !training.spoiled {
                save(training)?;
            }
            observe(training, advance?);
            let started = Instant::now();
            if started > due {
                save(training)?;
                due = Instant::now() + SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FOR_EACH_SECOND_SAVING);
            }
        }
        Ok(())
    })
}
