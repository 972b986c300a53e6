//! Opening the folders that commands wrote, finished or not.

use crate::compare::{Comparison, Grid, Key};
use crate::curves::{Point, read_runs};
use crate::error::{Error, Result};
use crate::sweep::{Manifest, SweepFolder};
use crate::tournament::Tournament;
use hexgym_env::input::{Node, Source};
use std::collections::BTreeMap;
use std::path::Path;

pub(crate) enum Results {
    Experiment(Trained),
    Study(Vec<Trained>),
    Sweep(Box<SweepFolder<'static>>),
    Tournament(Tournament),
}

/// One experiment's runs, by seed.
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
                    path,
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
                &folder.join("curves.csv"),
            )?))
        } else if folder.is_dir() {
            refuse("holds no results yet: it has no curves.csv, sweep.json or tournament.json")
        } else if folder.exists() {
            refuse("is a file; name the folder that `train`, `sweep`, `reproduce` or `tournament` wrote")
        } else {
            refuse("does not exist")
        }
    }
}

impl Trained {
    fn open(name: &str, settings: &Path, curves: &Path) -> Result<Self> {
        Ok(Self { name: name.to_owned(), settings: read_settings(settings)?, runs: read_runs(curves)? })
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

    /// Whether all were scored on the same game, seat and opponents.
    pub fn share_a_task(&self) -> bool {
        let task = |Trained { settings, .. }: &Trained| {
            let opponent = settings.get("evaluation").and_then(|evaluation| evaluation.get("opponent"));
            [settings.get("game"), settings.get("seat"), opponent].map(|value| value.cloned())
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
        self.all[setting].runs.iter().for_each(|(&seed, points)| visit(seed, points));
    }

    /// Their budgets may differ on purpose, so none counts as further than another.
    fn progress(&self, _setting: usize, _points: usize) -> f64 {
        0.0
    }
}
