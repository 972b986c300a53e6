//! One run, with its checkpoints and files.

use super::{Advance, Course, Job};
use crate::error::{Error, Result};
use serde_json::json;
use std::time::{Duration, Instant};

/// Checkpoints are at least this far apart, and take at most a twentieth of the time. They change no result.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_FOR_EACH_SECOND_SAVING: u32 = 20;

pub(super) fn run(job: &Job, seed: usize) -> Result<()> {
    if job.stop.requested() {
        return Err(job.stop.interrupted());
    }
    let course = Course::new(job.experiment, job.yardsticks, seed, job.folder.checkpoint(seed)?)?;
    let mut run = Run { job, seed, course };
    let result = run.train();
    // A trainer that failed may be unsound, so its last good checkpoint stays.
    if matches!(result, Ok(()) | Err(Error::Interrupted(_))) {
        run.save()?;
    }
    job.watcher.finished(seed);
    result
}

struct Run<'a> {
    job: &'a Job<'a>,
    seed: usize,
    course: Course<'a>,
}

impl Run<'_> {
    fn train(&mut self) -> Result<()> {
        let (Job { stop, watcher, .. }, mut next_save) = (self.job, Instant::now() + SHORTEST_PAUSE);
        while let Some(advance) = self.course.advance(stop)? {
            match advance {
                Advance::Trained(episodes) => {
                    watcher.trained(self.seed, self.course.state.episodes, episodes)
                }
                Advance::Scored(value) => watcher.scored(self.seed, value),
            }
            let started = Instant::now();
            if started > next_save {
                self.save()?;
                self.job.write_curves()?;
                next_save =
                    Instant::now() + SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FOR_EACH_SECOND_SAVING);
            }
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let (folder, seed, Course { trainer, state, .. }) = (&self.job.folder, self.seed, &mut self.course);
        state.trainer = trainer.save();
        folder.save_checkpoint(seed, state)?;
        state.trainer = Vec::new();
        for (place, mind) in [("", Some(trainer.mind())), ("rival/", trainer.rival_mind())] {
            if let Some(file) = mind.and_then(|mind| mind.file()) {
                folder.write(&format!("seed-{seed}/{place}{}", file.name()), file.text())?;
            }
        }
        let timings = json!({
            "episodes": state.episodes,
            "decisions": state.decisions,
            "training_seconds": state.training_seconds,
            "evaluation_seconds": state.evaluation_seconds,
        });
        folder.write(&format!("seed-{seed}/timings.json"), format!("{timings:#}\n"))?;
        self.job.publish(seed, &state.points);
        Ok(())
    }
}
