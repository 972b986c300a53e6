//! One run, with its checkpoints and files.

use super::saving::{self, Pace};
use super::{Advance, Course, Job};
use crate::error::{Error, Result};
use hexgym_env::gym::Tally;
use hexgym_env::input::Source;
use hexgym_minds::{Blueprint, MindFile};
use std::sync::Arc;

/// Trains one seed to its end, and gives how its saved mind does against each opponent of the check-up.
pub(super) fn run(job: &Job, seed: usize) -> Result<Vec<Tally>> {
    if job.stop.requested() {
        return Err(job.stop.interrupted());
    }
    let course = Course::new(job.experiment, job.yardsticks, seed, job.folder.checkpoint(seed)?)?;
    let mut run = Run { job, seed, course };
    let mind = match run.finished_mind() {
        Some(mind) => Ok(mind),
        None => run.train_and_save().map(|()| run.course.trainer.mind()),
    };
    job.watcher.finished(seed);
    job.checkup.play(job.experiment, &*mind?, seed, job.stop)
}

struct Run<'a> {
    job: &'a Job<'a>,
    seed: usize,
    course: Course<'a>,
}

impl Run<'_> {
    /// The mind that a finished run has saved. It is not written again, since today's release might write another.
    fn finished_mind(&self) -> Option<Arc<dyn Blueprint>> {
        let folder = self.job.folder.seed_path(self.seed);
        let paths = MindFile::NAMES.map(|name| folder.join(name));
        let path = paths.iter().find(|path| self.course.is_finished() && path.exists())?;
        self.job.experiment.task.minds.read(&Source::open(path).ok()?).ok()
    }

    fn train_and_save(&mut self) -> Result<()> {
        let result = self.train();
        // A trainer that failed may be unsound, so its last good checkpoint stays.
        if matches!(result, Ok(()) | Err(Error::Interrupted(_))) {
            self.save()?;
        }
        result
    }

    fn train(&mut self) -> Result<()> {
        let (Job { stop, watcher, .. }, mut pace) = (self.job, Pace::start());
        while let Some(advance) = self.course.advance(stop)? {
            match advance {
                Advance::Trained(episodes) => {
                    watcher.trained(self.seed, self.course.state.episodes, episodes)
                }
                Advance::Scored(value) => watcher.scored(self.seed, value),
            }
            pace.when_due(|| self.save().and_then(|()| self.job.write_curves()))?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        saving::write(&self.job.folder.seed_path(self.seed), saving::files(&mut self.course))?;
        self.job.publish(self.seed, &self.course.state.points);
        Ok(())
    }
}
