//! Opening the folders that commands wrote, finished or not.

use crate::compare::{Comparison, Grid, Key};
use crate::curves::{Point, read_runs};
use crate::error::{Error, Result};
use crate::experiment::MOST_SEEDS;
use crate::run::seed_folder;
use crate::sweep::{Manifest, SweepFolder};
use crate::tournament::Tournament;
use hexgym_env::input::{Node, Source};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) enum Results {
    Experiment(Trained),
    Study(Vec<Trained>),
    Sweep(Box<SweepFolder<'static>>),
    Tournament(Tournament),
}

/// One experiment's runs, by seed. One that has not begun has no points.
pub(crate) struct Trained {
    pub name: String,
    pub settings: toml::Table,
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
            let mut curves: Vec<_> = folder
                .join("arms")
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect();
            curves.retain(|path| path.extension().is_some_and(|ending| ending == "csv"));
            curves.sort();
            let arm = |path: &Path| {
                Trained::open(
                    &path.file_stem().unwrap_or_default().to_string_lossy(),
                    &path.with_extension("toml"),
                    &[path.to_owned()],
                )
            };
            match curves.iter().map(|path| arm(path)).collect::<Result<Vec<_>>>()? {
                arms if arms.is_empty() => {
                    refuse("is a study with no curves in `arms`; run `hexgym reproduce` to make them")
                }
                arms => Ok(Self::Study(arms)),
            }
        } else if holds("curves.csv") {
            Ok(Self::Experiment(Trained::open(
                &name,
                &folder.join("experiment.toml"),
                &[folder.join("curves.csv")],
            )?))
        } else if holds("experiment.toml") && holds(".lock") {
            Ok(Self::Experiment(Trained::in_parts(&name, folder)?))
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

impl Trained {
    fn open(name: &str, settings: &Path, curves: &[PathBuf]) -> Result<Self> {
        let mut trained =
            Self { name: name.to_owned(), settings: read_settings(settings)?, runs: BTreeMap::new() };
        trained.runs = (0..trained.count("seeds").min(MOST_SEEDS as u64) as usize)
            .map(|seed| (seed, Vec::new()))
            .collect();
        for path in curves {
            trained.runs.extend(read_runs(path)?);
        }
        Ok(trained)
    }

    /// One of a sweep's settings, whose runs have a curve each; or an experiment that has saved none yet.
    fn in_parts(name: &str, folder: &Path) -> Result<Self> {
        let settings = folder.join("experiment.toml");
        let seeds = Self::open(name, &settings, &[])?.runs.into_keys();
        let curves =
            seeds.map(|seed| seed_folder(folder, seed).join("curves.csv")).filter(|path| path.exists());
        Self::open(name, &settings, &curves.collect::<Vec<_>>())
    }

    fn count(&self, key: &str) -> u64 {
        self.settings.get(key).and_then(toml::Value::as_integer).unwrap_or(0).max(0) as u64
    }

    pub fn is_done(&self, points: &[Point]) -> bool {
        points.last().is_some_and(|last| last.episodes >= self.count("episodes"))
    }
}

/// A stored `experiment.toml`, or nothing if there is none.
pub(crate) fn read_settings(path: &Path) -> Result<toml::Table> {
    let file = path.exists().then(|| Node::parse(Source::open(path)?)).transpose()?;
    Ok(file.and_then(|file| file.to_toml().try_into().ok()).unwrap_or_default())
}

/// Experiments side by side, each a method.
pub(crate) struct Experiments {
    title: String,
    grid: Grid,
    all: Vec<Trained>,
}

impl Experiments {
    /// `all` must not be empty.
    pub fn new(title: &str, all: Vec<Trained>) -> Self {
        let values = all.iter().map(|trained| trained.name.as_str().into()).collect();
        let key = Key { name: "experiment".to_owned(), values, stride: 1, task: false, scale: None };
        Self { title: title.to_owned(), grid: Grid { keys: vec![key], settings: all.len(), tasks: 1 }, all }
    }

    /// How many runs have yet to end.
    pub fn unfinished(&self) -> usize {
        self.all
            .iter()
            .map(|trained| trained.runs.values().filter(|points| !trained.is_done(points)).count())
            .sum()
    }

    /// Whether all were scored on the same game, seat, bodies and opponents.
    pub fn share_a_task(&self) -> bool {
        let task = |Trained { settings, .. }: &Trained| {
            let opponent = settings.get("evaluation").and_then(|evaluation| evaluation.get("opponent"));
            [settings.get("game"), settings.get("seat"), settings.get("body"), opponent]
                .map(|value| value.cloned())
        };
        self.all.iter().all(|trained| task(trained) == task(&self.all[0]))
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
        self.all[setting]
            .runs
            .iter()
            .filter(|(_, points)| !points.is_empty())
            .for_each(|(&seed, points)| visit(seed, points));
    }

    /// Their budgets may differ on purpose, so none counts as further than another.
    fn progress(&self, _setting: usize, _points: usize) -> f64 {
        0.0
    }
}
