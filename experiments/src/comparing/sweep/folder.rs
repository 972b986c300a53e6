//! A sweep's output folder, and the progress of its runs.

use super::Manifest;
use super::round::{self, Round};
use crate::base::{Claim, Lock, Result, refusal, store};
use crate::comparing::{Comparison, Grid, Standing, ranking};
use crate::running::{
    Checkpoint, Point, SETTINGS_HEADER, curves, experiment, read_settings, saving, seed_folder,
};
use crate::stats::Scores;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The files that are written when a finished sweep's runs are merged.
pub(super) const MERGED: [&str; 5] = ["curves.csv", "curves.svg", "summary.csv", "best.json", "failures.csv"];
/// A run's own curve file. It is written last, so it is never ahead of the run's other files.
pub(super) const CURVE: &str = "curves.csv";
const ERROR: &str = "error.txt";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    pub setting: usize,
    pub seed: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Status {
    /// The run has trained as far as its rung requires.
    Done,
    Failed(String),
    Unfinished,
}

impl Status {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Failed(_) => "failed",
            Self::Unfinished => "unfinished",
        }
    }
}

pub(crate) struct SweepFolder {
    pub path: PathBuf,
    pub manifest: Manifest,
    /// The text of the manifest's file.
    stored: String,
    /// For each method, the rung of successive halving that it has reached. Curves are truncated to this rung, even if
    /// an earlier, smaller sweep trained them further, so that results do not depend on the folder's history.
    rungs: Vec<u32>,
    /// The failures in this process. They are kept in memory too, as a full disk may prevent writing their files.
    failures: Mutex<BTreeMap<Run, String>>,
}

impl SweepFolder {
    /// Refers to the folder at `path` without touching it. The folder need not exist.
    pub fn at(path: &Path, manifest: Manifest) -> Self {
        let rungs = vec![0; manifest.grid.methods()];
        Self { path: path.to_owned(), stored: manifest.text(), manifest, rungs, failures: Mutex::default() }
    }

    /// Opens an existing sweep's folder for reading.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::at(path, Manifest::open(path)?).caught_up())
    }

    /// A copy with a manifest of its own, whose methods are on the same rungs.
    pub fn snapshot(&self) -> SweepFolder {
        SweepFolder { rungs: self.rungs.clone(), ..SweepFolder::at(&self.path, self.manifest.clone()) }
    }

    /// A copy whose settings name the opponents that `metric` was measured against, which need not be the evaluation's.
    pub fn measured_by(&self, metric: &ranking::Metric) -> SweepFolder {
        let mut copy = self.snapshot();
        if metric.column() != self.manifest.metric.column() {
            for (index, setting) in copy.manifest.settings.iter_mut().enumerate() {
                let stored =
                    read_settings(&self.setting_path(index).join("experiment.toml")).unwrap_or_default();
                if let Some(against) = experiment::measured_against(&stored, metric.column()) {
                    setting.against = against;
                }
            }
        }
        copy
    }

    /// Adds the trials of a search's next round.
    pub(super) fn add_round(&mut self, round: &Round) {
        round.add_to(&mut self.manifest);
        self.rungs.resize(self.manifest.grid.methods(), 0);
    }

    /// Adds the rounds of a search that the folder has stored.
    pub fn with_stored_rounds(mut self) -> Self {
        Round::add_stored(&mut self.manifest, &self.path);
        Self::at(&self.path, self.manifest)
    }

    /// Repeats the promotions of successive halving, as far as the finished runs in the folder allow.
    pub fn caught_up(mut self) -> Self {
        while self.promote() {}
        self
    }

    /// Records this sweep in the folder, which must be new or hold the same sweep, perhaps with other seeds or values.
    pub fn claim(&self) -> Result<()> {
        let _lock = self.with_claim(|claim| claim.share())?;
        if self.is_current() {
            return Ok(());
        }
        MERGED.iter().try_for_each(|name| store::remove(&self.path.join(name)))?;
        store::write(&self.path.join(Manifest::FILE), &self.stored)
    }

    /// Fails if running the sweep here would overwrite something else's files.
    pub fn check_free(&self) -> Result<()> {
        self.with_claim(|claim| claim.check()).map(drop)
    }

    fn with_claim<T>(&self, make: impl FnOnce(Claim<()>) -> T) -> T {
        let earlier = || {
            if !self.path.join(Manifest::FILE).is_file() {
                return Ok(None);
            } else if self.is_current() || self.manifest.follows(&Manifest::open(&self.path)?) {
                return Ok(Some(()));
            }
            let cause = "holds a different sweep, which shares no setting with this one: a value, or a file or program that it reads, differs";
            Err(refusal(&self.path, cause))
        };
        let is_foreign = |setting| match std::fs::read(self.setting_path(setting).join("experiment.toml")) {
            Ok(settings) => !settings.starts_with(SETTINGS_HEADER.as_bytes()),
            Err(_) => {
                let mut runs = self.setting_path(setting).read_dir().into_iter().flatten().flatten();
                runs.any(|run| run.path().join(CURVE).exists() || saving::would_replace(&run.path()))
            }
        };
        let is_in_the_way = |name: &str| match name {
            "runs" => (0..self.manifest.settings.len()).any(is_foreign),
            round::FOLDER => self.manifest.search.is_some(),
            _ => MERGED.contains(&name) || name == "seed-0",
        };
        make(Claim { folder: &self.path, earlier: &earlier, is_in_the_way: &is_in_the_way })
    }

    /// Whether the folder's stored manifest equals this one. Starting a changed sweep in the folder replaces it.
    pub(super) fn is_current(&self) -> bool {
        std::fs::read(self.path.join(Manifest::FILE)).is_ok_and(|stored| stored == self.stored.as_bytes())
    }

    pub fn run_name(&self, run: Run) -> String {
        format!("{}/seed-{}", self.manifest.settings[run.setting].folder_name(), run.seed)
    }

    pub fn setting_path(&self, setting: usize) -> PathBuf {
        self.path.join(self.manifest.settings[setting].folder_name())
    }

    pub fn run_path(&self, run: Run) -> PathBuf {
        seed_folder(&self.setting_path(run.setting), run.seed)
    }

    /// Every run, except the best method's extra runs on [fresh seeds](Self::fresh_runs).
    pub fn runs(&self) -> impl Iterator<Item = Run> + Send + use<> {
        self.runs_from(0)
    }

    /// The runs of the settings from the index `first` on.
    pub(super) fn runs_from(&self, first: usize) -> impl Iterator<Item = Run> + Send + use<> {
        runs_of(first..self.manifest.settings.len(), 0..self.manifest.seeds)
    }

    /// The runs of the methods on the current rung.
    pub fn present_runs(&self) -> impl Iterator<Item = Run> + Send {
        let rung = self.rung();
        self.runs().filter(move |run| self.rung_of(run.setting) == rung)
    }

    /// The runs that train the best method again on fresh seeds, which gives a score free of selection bias.
    pub fn fresh_runs(&self, standings: &[Standing]) -> Vec<Run> {
        let Manifest { seeds, fresh_seeds, .. } = self.manifest;
        let settings = ranking::best(standings).map_or(0..0, |best| self.grid().settings_of(best.method));
        runs_of(settings, seeds..seeds + fresh_seeds).collect()
    }

    /// The best method's runs on fresh seeds. The list is empty until every run of the present rung is done or failed.
    pub fn runs_of_the_best(&self) -> Vec<Run> {
        if self.is_settled() {
            self.fresh_runs(&ranking::rank(self, &self.manifest.metric))
        } else {
            Vec::new()
        }
    }

    /// The scores of the best method's finished runs on fresh seeds, if it has some in every task.
    pub fn fresh_scores(&self, standings: &[Standing], metric: &ranking::Metric) -> Option<Scores> {
        let (mut tasks, mut bounds) = (vec![Vec::new(); self.manifest.grid.tasks], Vec::new());
        for run in self.fresh_runs(standings) {
            let points = self.points(run);
            if points.len() == self.points_wanted(run) {
                tasks[run.setting % self.manifest.grid.tasks].push(metric.score(&points));
                bounds.push(metric.bounds(&points));
            }
        }
        Some(Scores::new(tasks).within(ranking::widest(bounds))).filter(Scores::covers_every_task)
    }

    pub fn rung(&self) -> u32 {
        self.rungs.iter().copied().max().unwrap_or(0)
    }

    fn rung_of(&self, setting: usize) -> u32 {
        self.rungs[setting / self.manifest.grid.tasks]
    }

    pub(super) fn points_wanted(&self, run: Run) -> usize {
        let fresh = run.seed >= self.manifest.seeds;
        self.manifest
            .points_at(run.setting, if fresh { self.manifest.rungs - 1 } else { self.rung_of(run.setting) })
    }

    /// A run's curve up to the end of its rung. An unreadable curve counts as empty, and training writes it again.
    pub fn points(&self, run: Run) -> Vec<Point> {
        let stored = curves::read_whole_rows(&self.run_path(run).join(CURVE));
        let mut points = stored.ok().and_then(|mut runs| runs.remove(&run.seed)).unwrap_or_default();
        points.truncate(self.points_wanted(run));
        points
    }

    pub(super) fn is_done(&self, run: Run) -> bool {
        self.points(run).len() == self.points_wanted(run)
    }

    /// Whether the run needs no work. A run that is done still needs work if its mind's file is missing and its
    /// checkpoint could restore it.
    pub(super) fn is_whole(&self, run: Run) -> bool {
        let path = self.run_path(run);
        self.is_done(run) && (saving::mind_in(&path).is_some() || !path.join(Checkpoint::FILE).exists())
    }

    pub fn status(&self, run: Run) -> Status {
        if self.is_done(run) {
            Status::Done
        } else {
            self.error(run).map_or(Status::Unfinished, Status::Failed)
        }
    }

    fn error(&self, run: Run) -> Option<String> {
        let known = self.known_failures().get(&run).cloned();
        known.or_else(|| {
            Some(std::fs::read_to_string(self.run_path(run).join(ERROR)).ok()?.trim_end().to_owned())
        })
    }

    pub fn failures(&self, runs: impl Iterator<Item = Run>) -> Vec<(Run, String)> {
        runs.filter_map(|run| Some((run, self.error(run).filter(|_| !self.is_done(run))?))).collect()
    }

    /// Records why a run failed. The error file is written only if the caller holds the run's `lock`.
    pub(super) fn record_failure(&self, run: Run, cause: String, lock: Option<&Lock>) {
        _ = lock.map(|_| store::write(&self.run_path(run).join(ERROR), format!("{cause}\n")));
        self.known_failures().insert(run, cause);
    }

    pub(super) fn forget_failure(&self, run: Run) -> Result<()> {
        self.known_failures().remove(&run);
        store::remove(&self.run_path(run).join(ERROR))
    }

    fn known_failures(&self) -> MutexGuard<'_, BTreeMap<Run, String>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether every run of the present rung is done or has failed, and no more will be proposed.
    pub fn is_settled(&self) -> bool {
        self.manifest.trials_left() == 0
            && self.present_runs().par_bridge().all(|run| self.status(run) != Status::Unfinished)
    }

    /// Moves the best methods to the next rung, if there is one and this rung is settled. Returns whether any moved.
    pub(super) fn promote(&mut self) -> bool {
        let rung = self.rung();
        if rung + 1 == self.manifest.rungs || !self.is_settled() {
            return false;
        }
        let standings = ranking::rank(self, &self.manifest.metric);
        for alike in standings.chunk_by(|one, other| one.against == other.against) {
            let is_present = |method: &usize| {
                self.rungs[*method] == rung
                    && ranking::against(self, self.grid().settings_of(*method)) == alike[0].against
            };
            let present = (0..self.rungs.len()).filter(is_present).count();
            for standing in alike.iter().take(present.div_ceil(self.manifest.halving)) {
                self.rungs[standing.method] += u32::from(self.rungs[standing.method] == rung);
            }
        }
        self.rung() > rung
    }
}

fn runs_of(settings: Range<usize>, seeds: Range<usize>) -> impl Iterator<Item = Run> + Send {
    settings.flat_map(move |setting| seeds.clone().map(move |seed| Run { setting, seed }))
}

impl Comparison for SweepFolder {
    fn title(&self) -> &str {
        &self.manifest.title
    }

    fn grid(&self) -> &Grid {
        &self.manifest.grid
    }

    fn each_run(&self, setting: usize, visit: &mut dyn FnMut(usize, &[Point])) {
        for run in runs_of(setting..setting + 1, 0..self.manifest.seeds) {
            let points = self.points(run);
            if points.len() == self.points_wanted(run) || (!points.is_empty() && self.error(run).is_none()) {
                visit(run.seed, &points);
            }
        }
    }

    fn cpu_seconds(&self, setting: usize, seed: usize) -> Option<Vec<f64>> {
        saving::cpu_seconds(&self.run_path(Run { setting, seed }))
    }

    fn progress(&self, setting: usize, points: usize) -> f64 {
        let rung = self.rung_of(setting);
        f64::from(2 * rung) + points as f64 / self.manifest.points_at(setting, rung) as f64
    }

    fn against(&self, setting: usize) -> &str {
        &self.manifest.settings[setting].against
    }
}
