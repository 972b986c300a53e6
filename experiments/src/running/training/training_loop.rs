//! One seed's training loop: rounds of training, and evaluations at scheduled points of the budget. It writes no files.

use super::Checkpoint;
use crate::base::{Result, Stop};
use crate::running::curves::STEPS;
use crate::running::experiment::FrozenTest;
use crate::running::{Experiment, Point};
use hexgym_env::Seed;
use hexgym_env::gym::Tally;
use hexgym_minds::{Blueprint, MindFile};
use hexgym_trainers::cpu_time::{Meter, charging};
use hexgym_trainers::{Progress, Recipe, Task, Trainer};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A round shorter than this ends within an interruption's grace period, so it needs no backup of the trainer.
const SLOW_ROUND: Duration = Duration::from_millis(50);

pub(crate) struct TrainingLoop<'a> {
    experiment: &'a Experiment,
    seed: usize,
    pub trainer: Box<dyn Trainer>,
    pub state: Checkpoint,
    /// The snapshots that are still to be written, each with its evaluation's place in the budget.
    pub snapshots: Vec<(u64, MindFile)>,
    /// Whether the loop started from the checkpoint of a finished run.
    pub began_finished: bool,
    longest_round: Duration,
    /// How long the last copy of the trainer took to make.
    copying: Duration,
    /// Whether a round was abandoned with no backup to restore, which leaves the trainer unfit to save.
    pub spoiled: bool,
    /// The processor time of training that `state` does not hold yet.
    pub(super) meter: Meter,
}

/// What one call of [`TrainingLoop::advance`] did.
pub(crate) enum Advance {
    /// A round that spent this much of the budget.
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
        let (snapshots, longest_round, copying, spoiled, meter) = Default::default();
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
            meter,
        })
    }

    pub fn is_finished(&self) -> bool {
        self.state.points.len() >= self.experiment.evaluation.points()
    }

    /// How much of the budget is spent.
    pub fn spent(&self) -> u64 {
        self.experiment.task.spent(self.state.totals())
    }

    /// Brings the state's processor time up to date.
    pub(super) fn read_meter(&mut self) {
        self.state.cpu.seconds += self.meter.take_seconds();
    }

    /// Trains one round or makes one evaluation, whichever is due. The run must not have finished.
    pub fn advance(&mut self, stop: &Stop) -> Result<Advance> {
        let target = self.experiment.evaluation.point(self.state.points.len());
        stop.check()?;
        let (task, done) = (&self.experiment.task, self.state.totals());
        let (started, next) = (Instant::now(), task.next_round(&mut *self.trainer, done));
        // A round's steps are only an estimate, so the trainer itself says when the last point is due.
        let fits = task.steps == Some(target) || task.spent_after(done, next) <= target;
        // Rounds are never shortened to fit the evaluation schedule, so the schedule cannot change what is learned.
        let (advance, seconds) = if next > 0 && fits {
            (self.round(stop)?, &mut self.state.training_seconds)
        } else {
            (charging(None, || self.evaluate(target, stop))?, &mut self.state.evaluation_seconds)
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
        let before = self.spent();
        let state = &mut self.state;
        state.episodes += progress.episodes;
        state.decisions += progress.decisions;
        state.recent_episodes += progress.episodes - progress.aside;
        state.recent_reward += progress.reward;
        Ok(Advance::Trained(self.spent() - before))
    }

    /// Makes the point that is `scheduled` after this much of the budget.
    fn evaluate(&mut self, scheduled: u64, stop: &Stop) -> Result<Advance> {
        let (experiment, mind) = (self.experiment, self.trainer.mind());
        let lineups = experiment.evaluation.lineups(&*mind)?;
        let tallies = experiment.evaluate(&lineups, self.seed, stop)?;
        let exact = experiment.exact_figures(&lineups, stop)?;
        let test = |test: &FrozenTest| {
            let seed = experiment.run_seed(self.seed).named("test").named(&test.name).child(scheduled);
            let is_due = test.is_due(experiment.budget.amount - scheduled);
            if is_due { test.run(&*mind, &experiment.task, seed, stop) } else { Ok(Tally::default()) }
        };
        let tested = experiment.evaluation.tests.iter().map(test).collect::<Result<Vec<_>>>()?;
        let point = self.point(scheduled, &tallies, exact, &tested)?;
        let snapshot = experiment.evaluation.snapshots.then(|| mind.file()).flatten();
        self.snapshots.extend(snapshot.map(|file| (scheduled, file)));
        let advance = Advance::Scored(point.value);
        self.state.points.push(point);
        self.read_meter();
        self.state.cpu.at_points.push(self.state.cpu.seconds);
        (self.state.recent_episodes, self.state.recent_reward) = (0, 0.0);
        Ok(advance)
    }

    /// A point that has the columns of this run's curve, but no results.
    pub fn blank_point(&self) -> Result<Point> {
        let evaluation = &self.experiment.evaluation;
        let [tallies, tested] = [evaluation.pairings().count(), evaluation.tests.len()]
            .map(|count| vec![Tally::default(); count]);
        self.point(0, &tallies, evaluation.exact.columns().map(|name| (name, f64::NAN)).collect(), &tested)
    }

    /// Makes a point from the tally of each of the evaluation's pairings, the solver's columns, and each test's tally.
    fn point(
        &self,
        scheduled: u64,
        tallies: &[Tally],
        exact: Vec<(&'static str, f64)>,
        tested: &[Tally],
    ) -> Result<Point> {
        let (Self { experiment, state, trainer, .. }, tally) = (self, tallies.iter().copied().sum::<Tally>());
        let steps = experiment.task.steps.map(|_| (STEPS, scheduled as f64));
        let training = ("training_value", state.recent_reward / state.recent_episodes as f64);
        let endings = [("cut_off_share", tally.cut_off), ("mean_ticks", tally.ticks)]
            .map(|(name, total)| (name, total as f64 / tally.episodes() as f64));
        let figures =
            steps.into_iter().chain([training]).chain(trainer.figures()).chain(exact).chain(endings);
        let figures = figures
            .map(|(name, figure)| (name.to_owned(), figure))
            .chain(experiment.evaluation.columns(tallies))
            .chain(experiment.policy_figures(&**trainer)?)
            .chain(
                experiment.evaluation.tests.iter().zip(tested).flat_map(|(test, tally)| test.figures(tally)),
            )
            .collect();
        Ok(Point::new(
            if steps.is_some() { state.episodes } else { scheduled },
            state.decisions,
            &tally,
            figures,
        ))
    }
}

/// Trains a mind for as many whole rounds as the task's budget holds, with no curve and no checkpoints.
pub(crate) fn train_whole(
    task: &Task,
    recipe: &dyn Recipe,
    seed: Seed,
    stop: &Stop,
) -> Result<Arc<dyn Blueprint>> {
    let (mut trainer, mut done) = (recipe.start(seed), Progress::default());
    while let next @ 1.. = task.next_round(&mut *trainer, done)
        && (task.steps.is_some() || done.episodes + next <= task.episodes)
    {
        stop.check()?;
        done += trainer.round().or_else(|error| stop.check().and(Err(error.into())))?;
    }
    Ok(trainer.mind())
}
