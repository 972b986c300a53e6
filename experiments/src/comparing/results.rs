//! Opening the folders that commands wrote, finished or not.

use crate::base::{Error, Result, changes};
use crate::comparing::{Comparison, Grid, Key, Manifest, SweepFolder, Tournament};
use crate::running::experiment::measured_against;
use crate::running::{
    Checkpoint, MOST_SEEDS, Point, read_runs, read_settings, read_whole_rows, saving, scored_against,
    seed_folder,
};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

pub(crate) enum Results {
    Experiment(Trained),
    Study(Vec<Trained>),
    Sweep(Box<SweepFolder>),
    Tournament(Tournament),
}

/// One experiment's settings and its runs' curves, by seed. A run that has not begun has no points.
pub(crate) struct Trained {
    pub name: String,
    pub settings: toml::Table,
    /// The file that `settings` was read from.
    pub settings_path: PathBuf,
    pub runs: BTreeMap<usize, Vec<Point>>,
}

impl Results {
    pub fn open(folder: &Path) -> Result<Self> {
        let (holds, name) =
            (|name: &str| folder.join(name).exists(), folder.components().as_path().display().to_string());
        let refuse = |cause: &str| Err(Error::input(format!("{name} {cause}")));
        if holds(Manifest::FILE) {
            Ok(Self::Sweep(Box::new(SweepFolder::open(folder)?)))
        } else if holds(Tournament::FILE) {
            Ok(Self::Tournament(Tournament::open(folder)?))
        } else if holds("study.toml") {
            let entries = folder.join("arms").read_dir().into_iter().flatten().flatten();
            let mut curves: Vec<_> = entries.map(|entry| entry.path()).collect();
            curves.retain(|path| path.extension().is_some_and(|ending| ending == "csv"));
            // The folder also keeps the arms that its study no longer has, which its own curves leave out.
            if let Ok(means) = csv::Reader::from_path(folder.join("curves.csv")) {
                let present: HashSet<String> =
                    means.into_records().flatten().map(|row| format!("{}.csv", &row[0])).collect();
                curves.retain(|path| {
                    path.file_name().is_some_and(|name| present.contains(&*name.to_string_lossy()))
                });
            }
            curves.sort();
            let arm = |path: &Path| {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                Trained::open(&name, &path.with_extension("toml"), Some(path))
            };
            match curves.iter().map(|path| arm(path)).collect::<Result<Vec<_>>>()? {
                arms if arms.is_empty() => {
                    refuse("is a study with no curves in `arms`; run `hexgym reproduce` to make them")
                }
                arms => Ok(Self::Study(arms)),
            }
        } else if holds("curves.csv") || (holds("experiment.toml") && holds(".lock")) {
            Ok(Self::Experiment(Trained::in_folder(&name, folder)?))
        } else if let Some(study) = first_study_in(folder) {
            refuse(&format!("holds studies; name each one's own folder, such as {}", study.display()))
        } else if folder.is_dir() {
            refuse(
                "holds no results of training or of a tournament: it has no curves.csv, sweep.json or tournament.json",
            )
        } else if folder.exists() {
            refuse("is a file; name the folder that `train`, `sweep`, `reproduce` or `tournament` wrote")
        } else {
            refuse("does not exist")
        }
    }
}

fn first_study_in(folder: &Path) -> Option<PathBuf> {
    let inner = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
    inner.filter(|inner| inner.join("study.toml").exists()).min()
}

impl Trained {
    fn open(name: &str, settings: &Path, curves: Option<&Path>) -> Result<Self> {
        let (name, settings_path) = (name.to_owned(), settings.to_owned());
        let mut trained =
            Self { name, settings: read_settings(settings)?, settings_path, runs: BTreeMap::new() };
        trained.runs = (0..trained.count("seeds").min(MOST_SEEDS as u64) as usize)
            .map(|seed| (seed, Vec::new()))
            .collect();
        trained.runs.extend(curves.map(read_runs).transpose()?.unwrap_or_default());
        Ok(trained)
    }

    /// Reads the folder of an experiment, or of one setting of a sweep. It also reads each seed's own files: a sweep
    /// keeps a separate curve for each run, and a killed process can leave checkpoints that are ahead of `curves.csv`.
    fn in_folder(name: &str, folder: &Path) -> Result<Self> {
        let curves = Some(folder.join("curves.csv")).filter(|path| path.exists());
        let mut trained = Self::open(name, &folder.join("experiment.toml"), curves.as_deref())?;
        for (seed, points) in trained.runs.clone() {
            let run = seed_folder(folder, seed);
            let own = read_whole_rows(&run.join("curves.csv")).ok().and_then(|mut runs| runs.remove(&seed));
            let saved = || Some(Checkpoint::read(&run.join(Checkpoint::FILE)).ok()?.points);
            let further = if trained.is_done(&points) { None } else { own.or_else(saved) };
            trained.runs.extend(further.filter(|own| own.len() > points.len()).map(|own| (seed, own)));
        }
        Ok(trained)
    }

    fn count(&self, key: &str) -> u64 {
        self.settings.get(key).and_then(toml::Value::as_integer).unwrap_or(0).max(0) as u64
    }

    pub fn is_done(&self, points: &[Point]) -> bool {
        points.last().is_some_and(|last| last.scheduled() >= self.count(last.unit()))
    }
}

/// A comparison of experiments on one task, in which each experiment is a method.
pub(crate) struct Experiments {
    title: String,
    grid: Grid,
    all: Vec<Trained>,
    /// For each experiment, whom the column that is compared was measured against.
    against: Vec<String>,
}

impl Experiments {
    /// `all` must not be empty. `key` is the heading of the column that lists the experiments' names.
    pub fn new(title: &str, key: &str, all: Vec<Trained>, column: &str) -> Self {
        let key = Key::naming(key, all.iter().map(|trained| &trained.name), 1);
        let grid = Grid { keys: vec![key], settings: all.len(), tasks: 1 };
        let against = |own: &Trained| {
            measured_against(&own.settings, column).unwrap_or_else(|| scored_against(&all[0].settings))
        };
        let against = all.iter().map(against).collect();
        Self { title: title.to_owned(), grid, all, against }
    }

    /// How many runs have yet to end.
    pub fn unfinished(&self) -> usize {
        let unfinished = |one: &Trained| one.runs.values().filter(|points| !one.is_done(points)).count();
        self.all.iter().map(unfinished).sum()
    }

    /// The game and the seat, in words.
    pub fn place(&self) -> Option<String> {
        let settings = &self.all[0].settings;
        let changes = settings.get("body").map(|changes| changes::assignments("body", changes).join(" and "));
        let changes = changes.map_or(String::new(), |changes| format!(" with {changes}"));
        Some(format!(
            "{}{changes}, as `{}`",
            crate::running::experiment::scored_in(settings)?,
            settings.get("seat")?.as_str()?
        ))
    }

    /// Sentences on what else may distinguish this task from another: its input files, and the release that began it.
    pub fn origins(&self) -> String {
        let first = &self.all[0];
        let files = first.settings.get("files").and_then(toml::Value::as_table);
        let copies: Vec<&str> = files.into_iter().flatten().filter_map(|(_, copy)| copy.as_str()).collect();
        let mut text = String::new();
        if !copies.is_empty() {
            text += &format!(" The files of {} are {}.", first.name, copies.join(", "));
        }
        if first.count("version") == 1 {
            text += &format!(" The first release, whose `veteran` played differently, began {}.", first.name);
        }
        text
    }
}

impl Comparison for Experiments {
    fn title(&self) -> &str {
        &self.title
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn each_run(&self, setting: usize, visit: &mut dyn FnMut(usize, &[Point])) {
        let begun = self.all[setting].runs.iter().filter(|(_, points)| !points.is_empty());
        begun.for_each(|(&seed, points)| visit(seed, points));
    }

    fn cpu_seconds(&self, setting: usize, seed: usize) -> Option<Vec<f64>> {
        saving::cpu_seconds(&seed_folder(self.all[setting].settings_path.parent()?, seed))
    }

    /// The experiments' budgets may differ on purpose, so none counts as further than another.
    fn progress(&self, _setting: usize, _points: usize) -> f64 {
        0.0
    }

    fn against(&self, setting: usize) -> &str {
        &self.against[setting]
    }
}
