//! One run: rounds of training, evaluations on the grid, and checkpoints.

use super::{Checkpoint, Job};
use crate::curves::Point;
use crate::error::{Error, Result};
use hexgym_trainers::Trainer;
use serde_json::json;
use std::time::{Duration, Instant};

/// Checkpoints are at least this far apart, and take at most a twentieth of the time. They change no result.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_FOR_EACH_SECOND_SAVING: u32 = 20;

pub(super) fn run(job: &Job, seed: usize) -> Result<()> {
    if job.stop.requested() {
        return Err(job.stop.interrupted());
    }
    let mut trainer = job.experiment.recipe.start(job.experiment.run_seed(seed).named("training"));
    let state = job.folder.checkpoint(seed)?;
    if !state.trainer.is_empty() {
        trainer.load(&state.trainer)?;
    }
    let mut run = Run { job, seed, trainer, state, next_save: Instant::now() + SHORTEST_PAUSE };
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
    trainer: Box<dyn Trainer>,
    state: Checkpoint,
    next_save: Instant,
}

impl Run<'_> {
    fn train(&mut self) -> Result<()> {
        while let Some(target) = self.job.experiment.evaluation.point(self.state.points.len()) {
            if self.job.stop.requested() {
                return Err(self.job.stop.interrupted());
            }
            let (started, next) = (Instant::now(), self.trainer.next_round());
            // Rounds are never cut to fit the grid, so the grid cannot change what is learned.
            if next > 0 && self.state.episodes + next <= target {
                self.round()?;
                self.state.training_seconds += started.elapsed().as_secs_f64();
            } else {
                self.evaluate(target)?;
                self.state.evaluation_seconds += started.elapsed().as_secs_f64();
            }
            if started > self.next_save {
                let started = Instant::now();
                self.save()?;
                self.job.write_curves()?;
                self.next_save =
                    Instant::now() + SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FOR_EACH_SECOND_SAVING);
            }
        }
        Ok(())
    }

    fn round(&mut self) -> Result<()> {
        let (progress, state) = (self.trainer.round()?, &mut self.state);
        state.episodes += progress.episodes;
        state.decisions += progress.decisions;
        state.recent_episodes += progress.episodes;
        state.recent_reward += progress.reward;
        self.job.watcher.trained(self.seed, state.episodes, progress.episodes);
        Ok(())
    }

    fn evaluate(&mut self, episodes: u64) -> Result<()> {
        let (Job { experiment, stop, watcher, .. }, state) = (self.job, &mut self.state);
        let seed = experiment.run_seed(self.seed).named("evaluation");
        let tally = experiment.evaluation.score(&experiment.task, &*self.trainer.mind(), seed, stop)?;
        let tally = tally.ok_or_else(|| stop.interrupted())?;
        let training = ("training_value", state.recent_reward / state.recent_episodes as f64);
        let figures = [training]
            .into_iter()
            .chain(self.trainer.figures())
            .map(|(name, figure)| (name.to_owned(), figure));
        state.points.push(Point::new(episodes, state.decisions, &tally, figures.collect()));
        (state.recent_episodes, state.recent_reward) = (0, 0.0);
        watcher.scored(self.seed, tally.value());
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let (folder, seed, state) = (&self.job.folder, self.seed, &mut self.state);
        state.trainer = self.trainer.save();
        folder.save_checkpoint(seed, state)?;
        state.trainer = Vec::new();
        for (place, mind) in [("", Some(self.trainer.mind())), ("rival/", self.trainer.rival_mind())] {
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
