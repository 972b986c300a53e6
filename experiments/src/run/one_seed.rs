//! One run, with its checkpoints and files.

use super::saving::{self, Pace};
use super::{Advance, Course, Job};
use crate::error::{Error, Result};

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
        for (name, contents) in saving::files(&mut self.course) {
            self.job.folder.write(&format!("seed-{}/{name}", self.seed), contents)?;
        }
        self.job.publish(self.seed, &self.course.state.points);
        Ok(())
    }
}
