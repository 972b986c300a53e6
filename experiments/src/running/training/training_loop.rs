//! One seed's training loop: rounds of training, and evaluations at scheduled episode counts. It writes no files.

use super::Checkpoint;
use crate::base::{Result, Stop};
use crate::running::{Experiment, Point};
use hexgym_env::gym::Tally;
use hexgym_minds::MindFile;
use hexgym_trainers::Trainer;
use std::time::{Duration, Instant};

/// A round shorter than this ends within an interruption's grace period, so it needs no backup of the trainer.
const SLOW_ROUND: Duration = Duration::from_millis(50);

pub(crate) struct TrainingLoop<'a> {
    experiment: &'a Experiment,
    seed: usize,
    pub trainer: Box<dyn Trainer>,
    pub state: Checkpoint,
    /// The snapshots that are still to be written, each with the episode count of its evaluation.
    pub snapshots: Vec<(u64, MindFile)>,
    /// Whether the loop started from the checkpoint of a finished run.
    pub began_finished: bool,
    longest_round: Duration,
    /// How long the last copy of the trainer took to make.
    copying: Duration,
    /// Whether a round was abandoned with no backup to restore, which leaves the trainer unfit to save.
    pub spoiled: bool,
}

/// What one call of [`TrainingLoop::advance`] did.
pub(crate) enum Advance {
    /// A round of this many episodes.
    Trained(u64),
    /// A new point of the curve, with this value.
    Scored(f64),
}

impl<'a> TrainingLoop<'a> {
    /// Resumes from `state`, which is the default checkpoint for a run that has not begun.
    pub fn new(experiment: &'a Experiment, seed: usize, mut state: Checkpoint) -> Result<Self> {
        let mut trainer = experiment.recipe.start(experiment.run_seed(seed).named("training"));
        if !state.trainer.is_empty() {
            trainer.load(&std::mem::take(&mut state.trainer))?;
        }
        let (snapshots, longest_round, copying, spoiled) = Default::default();
        let began_finished = state.points.len() >= experiment.evaluation.points();
        Ok(Self {
            experiment,
            seed,
            trainer,
            state,
            snapshots,
            began_finished,
            longest_round,
            copying,
            spoiled,
        })
    }

    pub fn is_finished(&self) -> bool {
        self.state.points.len() >= self.experiment.evaluation.points()
    }

    /// Trains one round or makes one evaluation, whichever is due. The run must not have finished.
    pub fn advance(&mut self, stop: &Stop) -> Result<Advance> {
        let target = self.experiment.evaluation.point(self.state.points.len());
        stop.check()?;
        let (started, next) = (Instant::now(), self.trainer.next_round());
        // Rounds are never shortened to fit the evaluation schedule, so the schedule cannot change what is learned.
        let (advance, seconds) = if next > 0 && self.state.episodes + next <= target {
            (self.round(stop)?, &mut self.state.training_seconds)
        } else {
            (self.evaluate(target, stop)?, &mut self.state.evaluation_seconds)
        };
        *seconds += started.elapsed().as_secs_f64();
        Ok(advance)
    }

    /// Backs up the trainer if rounds are slow enough to be abandoned, and a backup takes under a twentieth as long.
    fn copy_if_slow(&mut self) -> Option<Vec<u8>> {
        let started = Instant::now();
        let copy = (self.longest_round > SLOW_ROUND.max(20 * self.copying)).then(|| self.trainer.save())?;
        self.copying = started.elapsed();
        Some(copy)
    }

    fn round(&mut self, stop: &Stop) -> Result<Advance> {
        let (copy, started) = (self.copy_if_slow(), Instant::now());
        let progress = match self.trainer.round() {
            Err(_) if stop.requested() => {
                self.spoiled = copy.is_none_or(|copy| self.trainer.load(&copy).is_err());
                return Err(stop.interrupted());
            }
            progress => progress?,
        };
        self.longest_round = self.longest_round.max(started.elapsed());
        let state = &mut self.state;
        state.episodes += progress.episodes;
        state.decisions += progress.decisions;
        state.recent_episodes += progress.episodes - progress.aside;
        state.recent_reward += progress.reward;
        Ok(Advance::Trained(progress.episodes))
    }

    fn evaluate(&mut self, episodes: u64, stop: &Stop) -> Result<Advance> {
        let (experiment, state, mind) = (self.experiment, &mut self.state, self.trainer.mind());
        let lineups = experiment.evaluation.lineups(&*mind)?;
        let tallies = experiment.evaluate(&lineups, self.seed, stop)?;
        let tally: Tally = tallies.iter().copied().sum();
        let exact = experiment.exact_figures(&lineups, stop)?;
        let snapshot = experiment.evaluation.snapshots.then(|| mind.file()).flatten();
        self.snapshots.extend(snapshot.map(|file| (episodes, file)));
        let training = ("training_value", state.recent_reward / state.recent_episodes as f64);
        let endings = [("cut_off_share", tally.cut_off), ("mean_ticks", tally.ticks)]
            .map(|(name, total)| (name, total as f64 / tally.episodes() as f64));
        let figures = [training].into_iter().chain(self.trainer.figures()).chain(exact).chain(endings);
        let figures = figures
            .map(|(name, figure)| (name.to_owned(), figure))
            .chain(experiment.evaluation.columns(&tallies))
            .collect();
        state.points.push(Point::new(episodes, state.decisions, &tally, figures));
        (state.recent_episodes, state.recent_reward) = (0, 0.0);
        Ok(Advance::Scored(tally.value()))
    }
}
