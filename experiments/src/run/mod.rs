//! Runs an experiment: one run for each seed, in parallel, into one folder.

mod checkpoint;
mod one_seed;
mod out_folder;

pub(crate) use checkpoint::Checkpoint;

use crate::Registry;
use crate::curves::{Curves, Point};
use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::stop::Stop;
use out_folder::OutFolder;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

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
struct Job<'a> {
    experiment: &'a Experiment,
    folder: OutFolder,
    curves: Mutex<Curves>,
    stop: &'a Stop,
    watcher: &'a dyn Watcher,
}

/// Trains every seed on the present rayon pool, going on from whatever `out` holds.
pub(crate) fn train(
    experiment: &Experiment,
    out: &Path,
    registry: &Registry,
    stop: &Stop,
    watcher: &dyn Watcher,
) -> Result<Curves> {
    let folder = OutFolder::claim(out, experiment, registry)?;
    let (mut curves, mut done) = (Curves::default(), 0);
    for seed in 0..experiment.seeds {
        let checkpoint = folder.checkpoint(seed)?;
        done += checkpoint.episodes;
        curves.0.push(checkpoint.points);
    }
    watcher.resuming(done);
    let job = Job { experiment, folder, curves: Mutex::new(curves), stop, watcher };

    // A thread that waits for its evaluation steals other work. Were seeds stealable, it could take
    // a whole run and leave its own standing, so each thread draws seeds from a counter instead.
    let next_seed = AtomicUsize::new(0);
    let results = rayon::broadcast(|_| {
        let seeds = std::iter::repeat_with(|| next_seed.fetch_add(1, Ordering::Relaxed));
        (seeds.take_while(|&seed| seed < experiment.seeds))
            .try_for_each(|seed| one_seed::run(&job, seed))
            .inspect_err(|_| stop.request())
    });
    // Runs that stopped because another failed must not hide that failure.
    let error = results
        .into_iter()
        .filter_map(Result::err)
        .min_by_key(|error| matches!(error, Error::Interrupted(_)));
    if matches!(error, None | Some(Error::Interrupted(_))) {
        job.write_curves()?;
    }
    error.map_or_else(|| Ok(job.curves().clone()), Err)
}

impl Job<'_> {
    fn curves(&self) -> MutexGuard<'_, Curves> {
        self.curves.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, seed: usize, points: &[Point]) {
        self.curves().0[seed] = points.to_vec();
    }

    fn write_curves(&self) -> Result<()> {
        let curves = self.curves();
        self.folder.write("curves.csv", curves.csv())?;
        self.folder.write("curves.svg", curves.svg(&self.experiment.title))
    }
}
