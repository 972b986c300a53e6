//! The threads that train a sweep's runs.

use super::folder::CURVE;
use super::template::Template;
use super::{Run, Shard, SweepFolder};
use crate::base::{Error, Event, Lock, Result, Session, each_keeping};
use crate::running::training::saving::{self, Files, write};
use crate::running::{Checkpoint, Experiment, TrainingLoop, runs_csv, training};
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// How long to wait before checking again on runs that another process has locked.
const PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Workers<'a> {
    pub template: Template<'a>,
    pub shard: Shard,
    pub session: &'a Session,
    /// How many runs, or rungs of runs, have been trained and saved.
    pub trained: AtomicUsize,
}

/// The setting that a thread last trained, kept loaded because the thread's next run usually has the same one.
type LoadedSetting = Option<(usize, Experiment)>;

/// A run that has ended, and is still locked until its files are written.
struct Ended {
    run: Run,
    files: Result<Files>,
    lock: Lock,
}

impl Workers<'_> {
    /// Trains `runs`, and returns once each is done or has failed, in this process or another.
    pub fn train(&self, folder: &SweepFolder, runs: impl Iterator<Item = Run>) -> Result<()> {
        let mut left: Vec<Run> = runs.collect();
        // Long runs go first, so that none is left to finish alone. Other shards' runs go last, and in reverse, so that
        // this process takes those that their owners would reach last.
        let is_own = |run: &Run| self.shard.has(*run, &folder.manifest);
        left.sort_unstable_by_key(|run| {
            (!is_own(run), Reverse(folder.manifest.settings[run.setting].episodes), *run)
        });
        let own = left.partition_point(is_own);
        left[own..].reverse();
        loop {
            left = self.pass(folder, &left)?;
            if left.is_empty() {
                return Ok(());
            }
            self.session.notify(Event::Status("waiting for runs that another process holds"));
            std::thread::sleep(PAUSE);
        }
    }

    /// Trains each run that it can lock, and returns the runs that another process has locked.
    ///
    /// A short run can take less time than its files take to reach the disk, so separate threads write the files.
    fn pass(&self, folder: &SweepFolder, runs: &[Run]) -> Result<Vec<Run>> {
        let (writers, held) = (rayon::current_num_threads(), Mutex::new(Vec::new()));
        let (sender, receiver) = mpsc::sync_channel(writers);
        let receiver = Mutex::new(receiver);
        let next = || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
        std::thread::scope(|scope| {
            let sender = sender;
            for _ in 0..writers {
                let write_all = || std::iter::from_fn(next).for_each(|ended| self.finish(folder, ended));
                let started = std::thread::Builder::new().spawn_scoped(scope, write_all);
                started.map_err(|cause| Error::Failed(format!("cannot start threads: {cause}")))?;
            }
            each_keeping(runs.len(), &self.session.stop, |loaded, index| {
                if !self.attempt(folder, loaded, runs[index], &sender)? {
                    held.lock().unwrap_or_else(PoisonError::into_inner).push(runs[index]);
                }
                Ok(())
            })
        })?;
        Ok(held.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Trains a run if it needs work. Returns false if another process has locked it. Only an interruption is returned
    /// as an error; any other failure is recorded against the run.
    fn attempt(
        &self,
        folder: &SweepFolder,
        loaded: &mut LoadedSetting,
        run: Run,
        writers: &SyncSender<Ended>,
    ) -> Result<bool> {
        self.session.stop.check()?;
        match (!folder.is_whole(run)).then(|| Lock::attempt(&folder.run_path(run))) {
            Some(Ok(None)) => return Ok(false),
            // Check again under the lock, since its last holder may have finished the run in the meantime.
            Some(Ok(Some(lock))) if !folder.is_whole(run) => {
                let files = catch_unwind(AssertUnwindSafe(|| {
                    Error::from_minds(|| self.advance(folder, loaded, run))
                }));
                match files.unwrap_or_else(|_| Err(Error::Failed("it panicked".to_owned()))) {
                    // A stop request during solving shows up as an input error from loading `optimal`.
                    Err(Error::Interrupted(_) | Error::Input(_)) if self.session.stop.requested() => {
                        return Err(self.session.stop.interrupted());
                    }
                    files => writers.send(Ended { run, files, lock }).expect("the writers outlive the pass"),
                }
            }
            Some(Err(error)) => folder.record_failure(run, error.to_string(), None),
            _ => {}
        }
        self.session.advance(1);
        Ok(true)
    }

    /// Trains to the end of the run's rung, and gives the files to write.
    fn advance(&self, folder: &SweepFolder, loaded: &mut LoadedSetting, run: Run) -> Result<Files> {
        folder.forget_failure(run)?;
        let kept = loaded.take().filter(|(setting, _)| *setting == run.setting);
        let (_, experiment) = loaded.insert(kept.map_or_else(|| self.prepare(folder, run.setting), Ok)?);
        let path = folder.run_path(run);
        let checkpoint = Checkpoint::open(&path, experiment.identity(&experiment.resolved), run.seed)?;
        let mut training = TrainingLoop::new(experiment, run.seed, checkpoint)?;
        let files = |training: &mut TrainingLoop| {
            let mut files = saving::files_due(&path, training);
            files.push((CURVE.to_owned(), runs_csv([(run.seed, &training.state.points)].into_iter())));
            files
        };
        let save = |training: &mut TrainingLoop| write(&path, files(training));
        saving::train_until(&mut training, folder.points_wanted(run), &self.session.stop, |_, _| {}, save)?;
        Ok(files(&mut training))
    }

    fn prepare(&self, folder: &SweepFolder, setting: usize) -> Result<(usize, Experiment)> {
        let (experiment, path) =
            (self.template.unchanged_experiment(&folder.manifest, setting)?, folder.setting_path(setting));
        let lock = Lock::wait(&path)?;
        training::record_settings(&path, &experiment, &experiment.resolved)?;
        drop(lock);
        experiment.yardsticks(&self.session.stop)?;
        Ok((setting, experiment))
    }

    fn finish(&self, folder: &SweepFolder, Ended { run, files, lock }: Ended) {
        match files.and_then(|files| write(&folder.run_path(run), files)) {
            Ok(()) => _ = self.trained.fetch_add(1, Ordering::Relaxed),
            Err(error) => folder.record_failure(run, error.to_string(), Some(&lock)),
        }
    }
}
