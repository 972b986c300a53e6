//! Runs an experiment: one run for each seed, in parallel, into one folder.

pub(crate) mod archive;
mod checkpoint;
mod checkup;
mod one_seed;
mod out_folder;
pub(crate) mod saving;
mod training_loop;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use checkup::Finding;
pub(crate) use out_folder::{HEADER as SETTINGS_HEADER, difference, record_settings, seed_folder};
pub(crate) use training_loop::{Advance, TrainingLoop, train_whole};

use crate::base::{Error, Event, Result, Session, changes, each, store};
use crate::running::experiment::Budget;
use crate::running::{Curves, Experiment, MatchSettings, Point, experiment, read_whole_rows};
use crate::stats;
use checkup::Checkup;
use hexgym_env::Game;
use hexgym_env::input::Node;
use out_folder::OutFolder;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Rewriting `curves.csv` as seeds end may use `1 / TABLE_PART` of the elapsed time, plus a head start.
const TABLE_PART: u32 = 10;
const TABLE_ALLOWANCE: Duration = Duration::from_secs(5);

/// The experiment that [`train`] runs, or the file of experiments that [`sweep`](crate::sweep) runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainSettings {
    /// The file, or the name of a built-in one.
    pub file: PathBuf,
    /// The folder to write. Any work that it holds already is resumed.
    pub out: PathBuf,
    /// The number of independent runs, in place of the file's `seeds`.
    pub seeds: Option<u64>,
    /// Changes to the file's settings, such as `trainer.kind=sarsa`. Paths in them start from the working directory.
    pub set: Vec<String>,
}

impl TrainSettings {
    /// Settings that run the file as it stands.
    pub fn new(file: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), out: out.into(), seeds: None, set: Vec::new() }
    }
}

/// The results of a finished experiment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainResult {
    /// The trainer, the game and the opponents, in words.
    pub title: String,
    /// The learning curve of each seed.
    pub curves: Vec<Vec<Point>>,
    /// The value at the end of each seed's curve.
    pub values: Vec<f64>,
    /// The mean of `values`.
    pub value: f64,
    /// The value of the scripted mind `veteran` in the learner's seat, as a baseline. Only battles have one.
    pub veteran_value: Option<f64>,
    /// The training episodes, or with a budget in steps the steps, that the folder held already, summed over the seeds.
    pub resumed: u64,
    /// Settings to [`evaluate`](crate::evaluate) the first seed's mind in the evaluation's first game, against its first
    /// opponent. They leave out any `fixed` agents.
    pub evaluation: MatchSettings,
    pub(crate) has_fixed_agents: bool,
    pub(crate) budget: Budget,
    pub(crate) findings: Vec<Finding>,
}

/// What the runs of one experiment share.
struct SharedWork<'a> {
    experiment: &'a Experiment,
    folder: OutFolder,
    curves: Mutex<Curves>,
    /// Rate-limits the writes of `curves.csv`. Each write advances this time by `TABLE_PART` times its own duration,
    /// and writes are skipped while it is more than `TABLE_ALLOWANCE` in the future.
    next_table: Mutex<Instant>,
    checkup: Checkup<'a>,
    session: &'a Session,
}

/// Trains every seed of an experiment, and saves its minds and learning curves, as `hexgym train` does.
pub fn train(session: &Session, settings: &TrainSettings) -> Result<TrainResult> {
    session.run(|session| {
        let file = changes::changed(experiment::open(&settings.file)?, &settings.set, settings.seeds)?;
        train_file(session, file, &settings.out)
    })
}

/// Does what [`train`] does, for an experiment that is already parsed.
pub(crate) fn train_file(session: &Session, file: Node, out: &Path) -> Result<TrainResult> {
    let experiment = Experiment::resumed(file, out, &session.registry)?;
    session.warn(&experiment.warnings);
    let result = train_seeds(session, &experiment, out)?;
    session.warn(&experiment.notice);
    session.warn(experiment.first_veteran_warning().filter(|_| result.resumed > 0));
    session.warn(cut_off_warning(&result.curves));
    Ok(result)
}

fn train_seeds(session: &Session, experiment: &Experiment, out: &Path) -> Result<TrainResult> {
    let Session { registry, stop, .. } = session;
    experiment.yardsticks(stop)?;
    let folder = OutFolder::claim(out, experiment, registry)?;
    let (mut curves, mut done) = (Curves::default(), 0);
    let mut stored = read_whole_rows(&out.join("curves.csv")).unwrap_or_default();
    for seed in 0..experiment.seeds {
        let checkpoint = folder.checkpoint(seed)?;
        // A finished run's checkpoint may have been deleted. Its stored curve then shows that it finished.
        match stored.remove(&seed).filter(|points| points.len() == experiment.evaluation.points()) {
            Some(points) if checkpoint.points.len() < points.len() => {
                done += experiment.budget.amount;
                curves.0.push(points);
            }
            _ => {
                let is_finished = checkpoint.points.len() == experiment.evaluation.points();
                done += if is_finished {
                    experiment.budget.amount
                } else {
                    experiment.task.spent(checkpoint.totals())
                };
                curves.0.push(checkpoint.points);
            }
        }
    }
    let budget = experiment.budget;
    session.notify(Event::Stage { name: "all seeds", done, total: budget.amount * experiment.seeds as u64 });
    let checkup = Checkup::new(experiment);
    let (curves, next_table) = (Mutex::new(curves), Mutex::new(Instant::now()));
    let job = SharedWork { experiment, folder, curves, next_table, checkup, session };

    let result = each(experiment.seeds, stop, |seed| one_seed::run(&job, seed));
    if matches!(result, Ok(_) | Err(Error::Interrupted(_))) {
        job.write_curves()?;
    }
    let (findings, curves) = (job.checkup.findings(&result?), job.curves().0.clone());
    // `veteran` is the baseline only in battles. In a duel it is slow, and the solver gives an exact baseline.
    let in_battle = experiment.task.game.spec().briefing.is_some();
    let veteran_value = if in_battle { checkup::veterans_value(experiment, stop)? } else { None };
    let values: Vec<f64> = curves.iter().filter_map(|points| Some(points.last()?.value)).collect();
    let (title, value) = (experiment.title.clone(), stats::mean(&values));
    let evaluation = first_evaluation(experiment, out);
    Ok(TrainResult {
        title,
        curves,
        values,
        value,
        veteran_value,
        resumed: done,
        evaluation,
        has_fixed_agents: experiment.resolved.contains_key("fixed"),
        budget,
        findings,
    })
}

fn first_evaluation(experiment: &Experiment, out: &Path) -> MatchSettings {
    let (Experiment { evaluation, resolved, .. }, venue) = (experiment, &experiment.evaluation.venues[0]);
    let mut minds = vec![venue.opponents[0].argument.clone(); venue.named.game.spec().factions.len()];
    minds[venue.faction] = seed_folder(out, 0).display().to_string();
    let own_changes =
        |body: &str| Some(changes::assignments(&format!("body.{body}"), resolved.get("body")?.get(body)?));
    let mut set: Vec<String> =
        changes::body_names(&venue.named.game).into_iter().filter_map(own_changes).flatten().collect();
    set.sort();
    MatchSettings { set, ..MatchSettings::new(&venue.named.argument, minds, evaluation.episodes) }
}

/// Warns if the last evaluation cut off 1% or more of its episodes. The solver ignores the cut-off, so its columns are
/// then not exact.
fn cut_off_warning(curves: &[Vec<Point>]) -> Option<String> {
    let is_solved = |point: &&Point| {
        ["optimum", "exact_value", "exploitability"].iter().any(|name| !point.figure(name).is_nan())
    };
    let last = curves.iter().filter_map(|points| points.last()).filter(is_solved);
    let share = last.map(|point| point.figure("cut_off_share")).fold(0.0, f64::max);
    (share >= 0.01).then(|| format!(
            "up to {:.0}% of the last evaluation's episodes were cut off, which the solver ignores, so its columns are not exact",
            100.0 * share
        ))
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

    /// Writes `curves.csv` after a seed ends, if the time budget allows. A seed can end before any periodic save, and a
    /// kill must not lose the curves of finished seeds.
    fn write_table_if_cheap(&self) -> Result<()> {
        let mut next = self.next_table.lock().unwrap_or_else(PoisonError::into_inner);
        let started = Instant::now();
        if started + TABLE_ALLOWANCE > *next {
            store::write(&self.folder.path.join("curves.csv"), self.curves().csv())?;
            *next += started.elapsed() * TABLE_PART;
        }
        Ok(())
    }

    fn write_curves(&self) -> Result<()> {
        let curves = self.curves();
        store::write(&self.folder.path.join("curves.csv"), curves.csv())?;
        store::write(&self.folder.path.join("curves.svg"), curves.svg(&self.experiment.title))
    }
}
