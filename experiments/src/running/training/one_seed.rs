//! One run, with its checkpoints and files.

use super::saving::{self, Pace};
use super::{Advance, SharedWork, TrainingLoop};
use crate::base::{Error, Result};
use hexgym_env::gym::Tally;
use hexgym_env::input::Source;

/// Trains one seed to its end, and returns its saved mind's results against each opponent of the check-up.
pub(super) fn run(job: &SharedWork, seed: usize) -> Result<Vec<Tally>> {
    if job.stop.requested() {
        return Err(job.stop.interrupted());
    }
    let is_finished = job.curves().0[seed].len() == job.experiment.evaluation.points();
    let (folder, checkpoint) = (job.folder.seed_path(seed), job.folder.checkpoint(seed)?);
    // An unfinished checkpoint means that the run was begun again, so its mind may not match the finished curve.
    let is_own =
        checkpoint.points.is_empty() || checkpoint.points.len() == job.experiment.evaluation.points();
    if let Some(path) = saving::mind_in(&folder).filter(|_| is_finished && is_own) {
        job.watcher.finished(seed);
        // The user may have edited the mind so that it no longer plays. That must not stop the other seeds.
        let mind = Source::open(&path).and_then(|source| job.experiment.task.minds.read(&source));
        return match mind
            .map_err(Error::from)
            .and_then(|mind| job.checkup.play(job.experiment, &*mind, seed, job.stop))
        {
            Err(Error::Input(_)) => Ok(Vec::new()),
            tallies => tallies,
        };
    }
    let mut run =
        Run { job, seed, training: TrainingLoop::new(job.experiment, job.yardsticks, seed, checkpoint)? };
    let result = run.train_and_save();
    job.watcher.finished(seed);
    result?;
    job.write_table_if_cheap()?;
    job.checkup.play(job.experiment, &*run.training.trainer.mind(), seed, job.stop)
}

struct Run<'a> {
    job: &'a SharedWork<'a>,
    seed: usize,
    training: TrainingLoop<'a>,
}

impl Run<'_> {
    fn train_and_save(&mut self) -> Result<()> {
        let result = self.train();
        if self.training.is_worth_saving(&result) {
            self.save()?;
        }
        result
    }

    fn train(&mut self) -> Result<()> {
        let (SharedWork { stop, watcher, .. }, mut pace) = (self.job, Pace::start());
        while let Some(advance) = self.training.advance(stop)? {
            match advance {
                Advance::Trained(episodes) => {
                    watcher.trained(self.seed, self.training.state.episodes, episodes)
                }
                Advance::Scored(value) => watcher.scored(self.seed, value),
            }
            pace.when_due(|| self.save().and_then(|()| self.job.write_curves()))?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let folder = self.job.folder.seed_path(self.seed);
        saving::write(&folder, saving::files_due(&folder, &mut self.training))?;
        self.job.publish(self.seed, &self.training.state.points);
        Ok(())
    }
}
