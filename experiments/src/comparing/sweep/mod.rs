//! Sweeps: many experiments from one file, shared among threads, processes and machines.
//!
//! Processes coordinate only through the output folder. Each run has its own lock and files there, in a subfolder named
//! by the fingerprint of its resolved settings. Rankings and merged results are derived from those files.

mod axis;
mod file;
mod folder;
mod manifest;
mod merge;
mod proposer;
mod range;
mod resume;
mod round;
pub(crate) mod slurm;
mod space;
mod template;
mod tpe;
mod workers;

pub(crate) use file::{BUILT_IN, Sweep};
pub(crate) use folder::{Run, Status, SweepFolder};
pub(crate) use manifest::Manifest;
pub(crate) use merge::{Merged, failure_table};

use crate::base::{Result, Session};
use crate::comparing::{Standing, ranking};
use crate::running::TrainSettings;
use crate::stats::Estimate;
use proposer::Proposer;
use std::str::FromStr;
use std::time::Instant;
use workers::Workers;

/// One of the parts that a sweep is divided into. Parse it from text such as `0/4`, the first of four.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };

    /// Whether `run` belongs to this shard. Runs are dealt out in turn, so each shard gets its share of the long ones.
    pub(crate) fn has(self, run: Run, manifest: &Manifest) -> bool {
        self.has_piece(run.setting * manifest.seeds + run.seed)
    }

    /// Whether the piece of work with this index belongs to this shard.
    pub(crate) fn has_piece(self, index: usize) -> bool {
        index % self.count == self.index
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

/// What one call of [`sweep`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct SweepResult {
    /// The number of runs that this call trained. With successive halving, each rung of a run counts separately.
    pub trained: usize,
    /// For each run that failed, a line that gives its folder, its swept values and the cause.
    pub failures: Vec<String>,
    /// The seconds that this call spent between the rounds of a search, on proposing them.
    pub proposing_seconds: f64,
    pub(crate) manifest: Manifest,
    pub(crate) merged: Option<Merged>,
}

/// A method's place in a sweep's ranking. A method is a group of settings that differ only in their task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RankedMethod {
    /// The rank, counted from 1, among the methods that were scored against the same opponents.
    pub rank: usize,
    /// The method's swept values, such as `trainer.kind=sarsa`.
    pub set: Vec<String>,
    /// The opponents that it was scored against, in words.
    pub against: String,
    /// The interquartile mean of its runs' scores.
    pub score: Estimate,
}

impl SweepResult {
    /// The result as Python's `hexgym.sweep` gives it.
    #[doc(hidden)]
    #[must_use]
    pub fn json(&self) -> serde_json::Value {
        let ranking =
            self.merged.as_ref().map(|merged| ranking::table(&self.manifest.grid, &merged.standings).json());
        let best = self.merged.as_ref().map(|merged| &merged.best);
        serde_json::json!({"trained": self.trained, "failures": self.failures, "best": best, "ranking": ranking})
    }

    /// The methods that have a result in every task, best first, or `None` while other shards have work left.
    #[must_use]
    pub fn ranking(&self) -> Option<Vec<RankedMethod>> {
        let grid = &self.manifest.grid;
        let ranked = |standing: &Standing| RankedMethod {
            rank: standing.rank,
            set: grid.method_keys().map(|key| key.assignment(standing.method * grid.tasks)).collect(),
            against: standing.against.clone(),
            score: standing.scores.estimate(),
        };
        Some(self.merged.as_ref()?.standings.iter().map(ranked).collect())
    }
}

/// Trains every setting of a sweep, or only one `shard` of them, as `hexgym sweep` does. The call that ends last merges
/// the results. A run that fails stops no other, and is listed in the result.
///
/// A round of TPE or a rung of successive halving needs every result of the one before. A shard that has trained its own
/// part of one therefore helps with the rest, and never waits for a shard that has not started.
pub fn sweep(session: &Session, settings: &TrainSettings, shard: Option<Shard>) -> Result<SweepResult> {
    session.run(|session| {
        let (Sweep { manifest, template }, shard) =
            (Sweep::open(session, settings)?, shard.unwrap_or(Shard::WHOLE));
        let mut workers = Workers { template, shard, session, trained: 0.into() };
        let mut folder = SweepFolder::at(&settings.out, manifest);
        folder.claim()?;
        let proposing_seconds = train_stages(&mut workers, &mut folder)?;
        let (failures, merged) = if folder.is_settled() {
            let standings = ranking::rank(&folder, &folder.manifest.metric);
            let fresh = folder.fresh_runs(&standings);
            session.begin("the best", fresh.len() as u64);
            workers.train(&folder, fresh.iter().copied())?;
            session.stop.check()?;
            let failures = folder.failures(folder.runs().chain(fresh));
            let merged = merge::write(&folder, standings, &failures)?;
            (failures, Some(merged))
        } else {
            (folder.failures(folder.present_runs().filter(|run| shard.has(*run, &folder.manifest))), None)
        };
        let describe = |(run, cause): (Run, String)| {
            let values = folder.manifest.grid.assignments(run.setting).join(" ");
            format!("{} ({values}): {cause}", folder.run_name(run))
        };
        let failures = failures.into_iter().map(describe).collect();
        let trained = workers.trained.into_inner();
        Ok(SweepResult { trained, failures, proposing_seconds, manifest: folder.manifest, merged })
    })
}

/// Trains each round and each rung in turn, as far as this shard can go. Returns the seconds that proposing took.
fn train_stages(workers: &mut Workers, folder: &mut SweepFolder) -> Result<f64> {
    let (session, shard, rungs) = (workers.session, workers.shard, folder.manifest.rungs);
    session.begin(if rungs > 1 { "rung 1" } else { "runs" }, folder.manifest.runs() as u64);
    let (mut runs, mut proposer, mut seconds): (Vec<Run>, _, _) = (folder.runs().collect(), None, 0.0);
    loop {
        let is_proposing = folder.manifest.trials_left() > 0;
        let is_last = !is_proposing && folder.rung() + 1 == rungs;
        workers
            .train(folder, runs.into_iter().filter(|run| !is_last || shard.has(*run, &folder.manifest)))?;
        if is_proposing {
            let (started, first) = (Instant::now(), folder.manifest.settings.len());
            let proposer =
                proposer.get_or_insert_with(|| Proposer::new(&workers.template.space, &folder.manifest));
            proposer.propose(&mut workers.template, folder, session)?;
            seconds += started.elapsed().as_secs_f64();
            runs = folder.runs_from(first).collect();
        } else if folder.promote() {
            runs = folder.present_runs().collect();
            session.begin(&format!("rung {}", folder.rung() + 1), runs.len() as u64);
        } else {
            return Ok(seconds);
        }
    }
}
