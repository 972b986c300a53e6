//! One run, with its checkpoints and files.

use super::saving::{self, Pace};
use super::{Advance, SharedWork, TrainingLoop};
use crate::base::{Error, Event, Result};
use hexgym_env::gym::Tally;
use hexgym_env::input::Source;
use hexgym_minds::Blueprint;
use std::sync::Arc;

/// Trains one seed to its end, and returns its saved mind's results against each opponent of the check-up.
pub(super) fn run(job: &SharedWork, seed: usize) -> Result<Vec<Tally>> {
    let stop = &job.session.stop;
    stop.check()?;
    let is_finished = job.curves().0[seed].len() == job.experiment.evaluation.points();
    let (folder, checkpoint) = (job.folder.seed_path(seed), job.folder.checkpoint(seed)?);
    // An unfinished checkpoint means that the run was begun again, so its mind may not match the finished curve.
    let is_own =
        checkpoint.points.is_empty() || checkpoint.points.len() == job.experiment.evaluation.points();
    if let Some(path) = saving::mind_in(&folder).filter(|_| is_finished && is_own) {
        job.session.notify(Event::Finished { seed });
        // The user may have edited the mind so that it no longer plays. That must not stop the other seeds.
        let mind = Source::open(&path).and_then(|source| job.experiment.task.minds.read(&source));
        let play = |mind: Arc<dyn Blueprint>| job.checkup.play(job.experiment, &*mind, seed, stop);
        return match mind.map_err(Error::from).and_then(play) {
            Err(Error::Input(_)) => Ok(Vec::new()),
            tallies => tallies,
        };
    }
    let mut training = TrainingLoop::new(job.experiment, job.yardsticks, seed, checkpoint)?;
    let result = train(job, seed, &mut training);
    if training.is_worth_saving(&result) {
        save(job, seed, &mut training)?;
    }
    job.session.notify(Event::Finished { seed });
    result?;
    job.write_table_if_cheap()?;
    job.checkup.play(job.experiment, &*training.trainer.mind(), seed, stop)
}

fn train(job: &SharedWork, seed: usize, training: &mut TrainingLoop) -> Result<()> {
    let (session, total, mut pace) = (job.session, job.experiment.task.episodes, Pace::start());
    while let Some(advance) = training.advance(&session.stop)? {
        match advance {
            Advance::Trained(episodes) => {
                session.advance(episodes);
                session.notify(Event::Trained { seed, done: training.state.episodes, total });
            }
            Advance::Scored(value) => session.notify(Event::Scored { seed, value }),
        }
        pace.when_due(|| save(job, seed, training).and_then(|()| job.write_curves()))?;
    }
    Ok(())
}

fn save(job: &SharedWork, seed: usize, training: &mut TrainingLoop) -> Result<()> {
    let folder = job.folder.seed_path(seed);
    saving::write(&folder, saving::files_due(&folder, training))?;
    job.publish(seed, &training.state.points);
    Ok(())
}
