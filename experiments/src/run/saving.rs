//! What a run saves, and how often.

use super::{Checkpoint, Course};
use crate::error::Result;
use serde_json::json;
use std::time::{Duration, Instant};

/// Checkpoints are at least this far apart, and take at most a twentieth of the time. They change no result.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_FOR_EACH_SECOND_SAVING: u32 = 20;

/// Each file of a run's folder, by name.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

pub(crate) fn files(Course { trainer, state, .. }: &mut Course) -> Files {
    state.trainer = trainer.save();
    let mut files = vec![(Checkpoint::FILE.to_owned(), state.encode())];
    state.trainer = Vec::new();
    for (place, mind) in [("", Some(trainer.mind())), ("rival/", trainer.rival_mind())] {
        if let Some(file) = mind.and_then(|mind| mind.file()) {
            files.push((format!("{place}{}", file.name()), file.text().into()));
        }
    }
    let timings = json!({
        "episodes": state.episodes,
        "decisions": state.decisions,
        "training_seconds": state.training_seconds,
        "evaluation_seconds": state.evaluation_seconds,
    });
    files.push(("timings.json".to_owned(), format!("{timings:#}\n").into()));
    files
}

/// When the next save falls due.
pub(crate) struct Pace(Instant);

impl Pace {
    pub fn start() -> Self {
        Self(Instant::now() + SHORTEST_PAUSE)
    }

    pub fn when_due(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let started = Instant::now();
        if started > self.0 {
            save()?;
            self.0 = Instant::now() + SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FOR_EACH_SECOND_SAVING);
        }
        Ok(())
    }
}
