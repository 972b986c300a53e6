//! Runs an experiment: one run for each seed, in parallel, into one folder.

mod checkpoint;
mod checkup;
mod one_seed;
mod out_folder;
pub(crate) mod saving;
mod training_loop;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use checkup::Finding;
pub(crate) use out_folder::{HEADER as SETTINGS_HEADER, record_settings, seed_folder};
pub(crate) use training_loop::{Advance, TrainingLoop};

use crate::base::{Error, Registry, Result, Stop, each};
use crate::running::{Curves, Experiment, Point, Yardsticks};
use checkup::Checkup;
use out_folder::OutFolder;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Writing `curves.csv` after each seed may take one part in this many of the time, plus `TABLE_ALLOWANCE`.
const TABLE_PART: u32 = 10;
const TABLE_ALLOWANCE: Duration = Duration::from_secs(5);

/// Receives progress reports from the runs. `()` ignores them.
pub(crate) trait Watcher: Sync {
    /// Called before any work, with the episodes that earlier commands have trained, summed over all runs.
    fn resuming(&self, _episodes: u64) {}
    fn trained(&self, _seed: usize, _so_far: u64, _this_round: u64) {}
    fn scored(&self, _seed: usize, _value: f64) {}
    fn finished(&self, _seed: usize) {}
}

impl Watcher for () {}

/// What the runs of one experiment share.
struct SharedWork<'a> {
    experiment: &'a Experiment,
    yardsticks: Yardsticks,
    folder: OutFolder,
    curves: Mutex<Curves>,
    /// The time budget for `curves.csv`: each write moves this on by `TABLE_PART` times its duration, and writes are
    /// skipped while it is more than `TABLE_ALLOWANCE` ahead of the clock.
    next_table: Mutex<Instant>,
    checkup: Checkup,
    stop: &'a Stop,
    watcher: &'a dyn Watcher,
}

/// Trains every seed on the current rayon pool, resuming from whatever `out` holds, and checks the saved minds.
pub(crate) fn train(
    experiment: &Experiment,
    out: &Path,
    registry: &Registry,
    stop: &Stop,
    watcher: &dyn Watcher,
) -> Result<Trained> {
    let yardsticks = experiment.evaluation.yardsticks(&experiment.task, stop)?;
    let folder = OutFolder::claim(out, experiment, registry)?;
    let (mut curves, mut done, mut stored) = (Curves::default(), 0, folder.stored_curves());
    for seed in 0..experiment.seeds {
        let checkpoint = folder.checkpoint(seed)?;
        // A finished run's checkpoint may have been deleted. Its stored curve then shows that it finished.
        match stored.remove(&seed).filter(|points| points.len() == experiment.evaluation.points()) {
            Some(points) if checkpoint.points.len() < points.len() => {
                done += experiment.task.episodes;
                curves.0.push(points);
            }
            _ => {
                done += checkpoint.episodes;
                curves.0.push(checkpoint.points);
            }
        }
    }
    watcher.resuming(done);
    let checkup = Checkup::new(&experiment.task);
    let (curves, next_table) = (Mutex::new(curves), Mutex::new(Instant::now()));
    let job = SharedWork { experiment, yardsticks, folder, curves, next_table, checkup, stop, watcher };

    let result = each(experiment.seeds, stop, |seed| one_seed::run(&job, seed));
    if matches!(result, Ok(_) | Err(Error::Interrupted(_))) {
        job.write_curves()?;
    }
    let (findings, curves) = (job.checkup.findings(&result?), job.curves().clone());
    // `veteran` is the baseline only in battles. In a duel it is slow, and the solver gives an exact one.
    let in_battle = hexgym_env::Game::spec(&experiment.task.game).briefing.is_some();
    let veteran = if in_battle { checkup::veterans_value(experiment, stop)? } else { None };
    Ok(Trained { curves, findings, veteran })
}

/// The results of a finished experiment.
pub(crate) struct Trained {
    pub curves: Curves,
    pub findings: Vec<Finding>,
    /// What `veteran` scores in the learner's place, in a battle.
    pub veteran: Option<f64>,
}

impl SharedWork<'_> {
    fn curves(&self) -> MutexGuard<'_, Curves> {
        self.curves.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, seed: usize, points: &[Point]) {
        let own = &mut self.curves().0[seed];
        if points.len() >= own.len() {
            *own = points.to_vec();
        }
    }

    /// Writes `curves.csv` after a seed ends, if the time budget allows. A seed can end before any periodic save, and a
    /// kill must not lose the curves of finished seeds.
    fn write_table_if_cheap(&self) -> Result<()> {
        let mut next = self.next_table.lock().unwrap_or_else(PoisonError::into_inner);
        let started = Instant::now();
        if started + TABLE_ALLOWANCE > *next {
            self.folder.write("curves.csv", self.curves().csv())?;
            *next += started.elapsed() * TABLE_PART;
        }
        Ok(())
    }

    fn write_curves(&self) -> Result<()> {
        let curves = self.curves();
        self.folder.write("curves.csv", curves.csv())?;
        self.folder.write("curves.svg", curves.svg(&self.experiment.title))
    }
}
