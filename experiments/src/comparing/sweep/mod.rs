//! Sweeps: many experiments from one file, shared among threads, processes and machines.
//!
//! Processes coordinate only through the output folder. Each run has its own lock and files there, under the
//! fingerprint of its resolved settings, and everything else is derived from those files.

mod file;
mod folder;
mod manifest;
mod merge;
mod range;
mod resume;
pub(crate) mod slurm;
mod space;
mod workers;

pub(crate) use file::{Sweep, built_in, open};
pub(crate) use folder::{Run, Status, SweepFolder};
pub(crate) use manifest::Manifest;
pub(crate) use merge::{Merged, failure_table};

use crate::base::{Error, Result, Stop};
use crate::comparing::ranking;
use indicatif::ProgressBar;
use std::str::FromStr;
use workers::Workers;

/// One of `count` parts of a sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Whether `run` belongs to this shard. Runs are dealt out in turn, so each shard gets its share of the long ones.
    pub fn has(self, run: Run, manifest: &Manifest) -> bool {
        (run.setting * manifest.seeds + run.seed) % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let number = |part: &str| part.trim().parse::<usize>().ok();
        match text.split_once('/').and_then(|(index, count)| Some((number(index)?, number(count)?))) {
            Some((index, count)) if index < count => Ok(Self { index, count }),
            Some(_) => Err("K must be below N, because K counts from 0".to_owned()),
            None => Err("write it as K/N, such as 0/4".to_owned()),
        }
    }
}

/// What one command did.
pub(crate) struct Outcome {
    /// How many times it trained a run to its end, or to the end of a rung.
    pub trained: usize,
    /// `None` while other shards have work left.
    pub merged: Option<Merged>,
    pub failures: Vec<(Run, String)>,
}

/// Trains what `shard` has left on the present rayon pool, and merges if nothing else is left.
pub(crate) fn run(
    sweep: &Sweep,
    folder: &mut SweepFolder,
    shard: Shard,
    stop: &Stop,
    bar: &ProgressBar,
) -> Result<Outcome> {
    let (workers, manifest) = (Workers::new(sweep, stop, bar), &sweep.manifest);
    loop {
        bar.set_prefix(if manifest.rungs > 1 {
            format!("rung {}", folder.rung() + 1)
        } else {
            "runs".to_owned()
        });
        workers.train(folder, folder.present_runs().filter(|&run| shard.has(run, manifest)))?;
        if !folder.promote() {
            break;
        }
    }
    if !folder.is_settled() {
        let failures = folder.failures(folder.present_runs().filter(|&run| shard.has(run, manifest)));
        return Ok(Outcome { trained: workers.trained(), merged: None, failures });
    }
    let standings = ranking::rank(folder, &manifest.metric);
    let fresh = ranking::best(&standings).map_or(Vec::new(), |best| folder.fresh_runs(best.method).collect());
    bar.set_prefix("the best");
    workers.train(folder, fresh.iter().copied())?;
    if stop.requested() {
        return Err(stop.interrupted());
    }
    let failures = folder.failures(folder.runs().chain(fresh));
    let merged = merge::write(folder, standings, &failures)?;
    Ok(Outcome { trained: workers.trained(), merged: Some(merged), failures })
}

/// Refuses to shard a sweep that uses successive halving, which needs every result of a rung before the next.
pub(crate) fn check_divisible(manifest: &Manifest, flag: &str) -> Result<()> {
    if manifest.halving == 1 {
        return Ok(());
    }
    Err(Error::input(format!("successive halving needs all results at each rung, so it cannot take {flag}")))
}
