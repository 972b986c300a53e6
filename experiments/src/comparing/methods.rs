//! Finds the trained minds in the folder of an experiment or a sweep, and groups them by method.

use super::{Comparison, Manifest, Results, Run, SweepFolder, Trained};
use crate::base::{Error, Result, Session, counted};
use crate::running::{Point, saving, seed_folder};
use std::path::Path;

/// Minds that differ only by their seed, and in a sweep by the task that they were trained on.
pub(crate) struct Method {
    pub name: String,
    pub runs: Vec<TrainedRun>,
}

pub(crate) struct TrainedRun {
    /// The name that loads the mind.
    pub mind: String,
    /// The episodes that it trained for, or 0 for a mind that was named by itself.
    pub episodes: u64,
    /// The episodes that its saved mind had trained for, or NaN if that is not known.
    pub kept_from: f64,
}

/// Whether `name`, given where a mind is expected, is the folder of a whole experiment or sweep.
///
/// [`tournament`](crate::tournament), [`evaluate_methods`](crate::evaluate_methods) and
/// [`audit_methods`](crate::audit_methods) take such folders.
#[must_use]
pub fn holds_runs(session: &Session, name: &str) -> bool {
    let (path, mut known) = (Path::new(name), session.registry.minds.list());
    let has_results = path.join(Manifest::FILE).is_file()
        || (path.join("experiment.toml").is_file() && path.join("seed-0").is_dir());
    !name.is_empty()
        && has_results
        && saving::mind_in(path).is_none()
        && known.all(|(usage, _)| usage != name)
}

impl Method {
    /// The methods that `names` stand for in `game`. A name that is not a folder of runs is a method of one mind.
    pub fn all(session: &Session, names: &[String], game: &str) -> Result<Vec<Self>> {
        let mut named: Vec<(&String, Self)> = Vec::new();
        for name in names {
            let alone = || Self {
                name: name.clone(),
                runs: vec![TrainedRun { mind: name.clone(), episodes: 0, kept_from: f64::NAN }],
            };
            let methods =
                if holds_runs(session, name) { Self::in_folder(session, name, game)? } else { vec![alone()] };
            named.extend(methods.into_iter().map(|method| (name, method)));
        }
        // Two sweeps may have a method of the same name, and so may a sweep and a built-in mind.
        let labels: Vec<String> = named.iter().map(|(_, method)| method.name.clone()).collect();
        for (source, method) in &mut named {
            if **source != method.name && labels.iter().filter(|label| **label == method.name).count() > 1 {
                method.name = format!("{source}: {}", method.name);
            }
        }
        let methods: Vec<Self> = named.into_iter().map(|(_, method)| method).collect();
        let mut sorted: Vec<&String> = methods.iter().map(|method| &method.name).collect();
        sorted.sort();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::input(format!("`{}` is named twice", pair[0])));
        }
        Ok(methods)
    }

    /// Whether its minds come from a folder of runs.
    pub fn is_trained(&self) -> bool {
        self.runs[0].episodes > 0
    }

    fn in_folder(session: &Session, name: &str, game: &str) -> Result<Vec<Self>> {
        let found: Vec<(String, Vec<Option<TrainedRun>>)> = match Results::open(Path::new(name))? {
            Results::Experiment(trained) => vec![(name.to_owned(), of_experiment(&trained, Path::new(name)))],
            Results::Sweep(folder) => {
                let method = |method| (folder.grid().method_label(method), of_sweep(&folder, method, game));
                (0..folder.grid().methods()).map(method).collect()
            }
            _ => Vec::new(),
        };
        let missing = found.iter().flat_map(|(_, runs)| runs).filter(|run| run.is_none()).count();
        let methods =
            found.into_iter().map(|(name, runs)| Self { name, runs: runs.into_iter().flatten().collect() });
        let methods: Vec<Self> = methods.filter(|method| !method.runs.is_empty()).collect();
        if methods.is_empty() {
            return Err(Error::input(format!("{name} has no run that has finished and kept its mind")));
        }
        session.warn((missing > 0).then(|| {
            format!(
                "{name}: left out {} that did not train to the end, or left no mind",
                counted(missing, "run")
            )
        }));
        Ok(methods)
    }
}

fn finished(folder: &Path, points: &[Point]) -> Option<TrainedRun> {
    saving::mind_in(folder)?;
    let last = points.last()?;
    Some(TrainedRun {
        mind: folder.display().to_string(),
        episodes: last.episodes.max(1),
        kept_from: last.figure("kept_from"),
    })
}

fn of_experiment(trained: &Trained, folder: &Path) -> Vec<Option<TrainedRun>> {
    let run = |(&seed, points): (&usize, &Vec<Point>)| {
        finished(&seed_folder(folder, seed), points).filter(|_| trained.is_done(points))
    };
    trained.runs.iter().map(run).collect()
}

/// If `game` is one of several that the sweep trains on as tasks, only the minds that were trained for it count.
fn of_sweep(folder: &SweepFolder, method: usize, game: &str) -> Vec<Option<TrainedRun>> {
    let (grid, mut runs) = (folder.grid(), Vec::new());
    let games = grid
        .keys
        .iter()
        .find(|key| key.task && key.name == "game" && key.values.iter().any(|own| own == game));
    for setting in
        grid.settings_of(method).filter(|&setting| games.is_none_or(|key| key.value_in(setting) == game))
    {
        for run in (0..folder.manifest.seeds).map(|seed| Run { setting, seed }) {
            let points = folder.points(run);
            runs.push(
                finished(&folder.run_path(run), &points)
                    .filter(|_| points.len() == folder.manifest.settings[setting].points),
            );
        }
    }
    runs
}
