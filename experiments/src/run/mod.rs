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

use crate::Registry;
use crate::curves::{Curves, Point};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Yardsticks};
use crate::stop::Stop;
use checkup::Checkup;
use out_folder::OutFolder;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Writing `curves.csv` after each seed takes at most one part in this many of the time, after a first allowance.
const TABLE_PART: u32 = 10;
const TABLE_ALLOWANCE: Duration = Duration::from_secs(5);

/// Hears how runs are getting on. `()` ignores it.
pub(crate) trait Watcher: Sync {
    /// Before any work: the episodes that earlier commands have done already, over all runs.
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
    /// When the time spent on writing `curves.csv` after each seed will have been earned.
    next_table: Mutex<Instant>,
    checkup: Checkup,
    stop: &'a Stop,
    watcher: &'a dyn Watcher,
}

/// Trains every seed on the present rayon pool, going on from whatever `out` holds, and checks the saved minds.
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
        // A finished run's checkpoint may have been deleted, and its curve is then all that tells of it.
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
    // A duel has an exact yardstick in the solver, and `veteran` is slow there.
    let in_battle = hexgym_env::Game::spec(&experiment.task.game).briefing.is_some();
    let veteran = if in_battle { checkup::veterans_value(experiment, stop)? } else { None };
    Ok(Trained { curves, findings, veteran })
}

/// What a finished experiment came to.
pub(crate) struct Trained {
    pub curves: Curves,
    pub findings: Vec<Finding>,
    /// What `veteran` scores in the learner's place, in a battle.
    pub veteran: Option<f64>,
}

/// Does `count` long pieces of work on the present rayon pool, and gives their results in order.
///
/// A thread that waits for its evaluation steals other work. Were the pieces stealable, it could take
/// a whole run and leave its own standing, so each thread draws them from a counter instead.
pub(crate) fn each<T: Send>(
    count: usize,
    stop: &Stop,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    each_keeping(count, stop, |(), index| work(index))
}

/// The same, where each thread keeps an `S` from one piece to the next.
pub(crate) fn each_keeping<S: Default, T: Send>(
    count: usize,
    stop: &Stop,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let mut results = rayon::broadcast(|_| {
        let mut kept = S::default();
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < count);
        indices
            .map(|index| Ok((index, work(&mut kept, index).map_err(|error| (index, error))?)))
            .collect::<std::result::Result<Vec<_>, _>>()
            .inspect_err(|_| stop.request())
    });
    // The first failure is the one to report, and work that stopped because of it must not hide it.
    results.sort_by_key(|result| {
        result.as_ref().err().map(|(index, error)| (matches!(error, Error::Interrupted(_)), *index))
    });
    let mut done = Vec::new();
    for result in results {
        done.extend(result.map_err(|(_, error)| error)?);
    }
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, result)| result).collect())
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

    /// A seed can be too short ever to fall due for a save, and a kill must not hide the finished ones.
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
