//! Trains a study's arms (its variants), and writes their curves, tables and figures.
//!
//! A study's file is an experiment with a table `[arm.NAME]` for each variant, whose keys replace the shared ones. A
//! learning opponent's settings default to its arm's `trainer`, so `opponent = {}` is an identical learner. If there
//! are `[versus.NAME]` tables too, there is an arm for each pair of an `arm` and a `versus`.

use super::Study;
use crate::base::{Claim, Lock, Result, Session, cell, each, refusal, rounded, store, to_csv};
use crate::figures::{Chart, Series};
use crate::running::{
    Advance, Checkpoint, Curves, Experiment, Point, TrainingLoop, figure_names, saving, seed_folder,
};
use hexgym_env::Seed;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_minds::Blueprint;
use hexgym_trainers::Trainer;
use std::path::Path;
use std::sync::Arc;
use toml::{Table, Value};

pub(super) struct StudyRunner<'a> {
    pub session: &'a Session,
    pub name: &'static str,
    /// The study's file. The study's `judge` function reads its `[scoring]` table.
    pub file: Node,
    /// Each arm's experiment, with the names of its `arm` table and its `versus` table.
    arms: Vec<([String; 2], Experiment)>,
    folder: &'a Path,
    /// The number of runs from `--seeds`, which overrides the file's.
    pub seeds: Option<u16>,
}

/// A run that has just reached a point of its curve.
pub(super) struct Run<'a> {
    pub experiment: &'a Experiment,
    pub trainer: &'a dyn Trainer,
    pub episodes: u64,
    /// A seed for extra measurements at this point. Neither training nor the curve's evaluation uses it.
    pub seed: Seed,
}

/// Extra columns for one point of a curve. Every point of an arm must have the same column names.
pub(super) type Figures = Vec<(&'static str, f64)>;

pub(super) struct Arm {
    pub name: String,
    /// The name of its `versus` table, if it has one.
    pub versus: String,
    pub curves: Curves,
    /// Each run's mind, if the study keeps them.
    pub minds: Vec<Arc<dyn Blueprint>>,
}

/// One run's curve, and its mind if that is kept.
type Trained = (Vec<Point>, Option<Arc<dyn Blueprint>>);

impl<'a> StudyRunner<'a> {
    pub fn open(study: &Study, session: &'a Session, folder: &'a Path, seeds: Option<u16>) -> Result<Self> {
        let parse = |text: &str| Node::parse(Source::new(study.name, text, Folder::default()));
        let mut shared: Table = study.file.parse().expect("a built-in file");
        shared.remove("scoring");
        let variants = shared.remove("arm").and_then(|arms| arms.as_table().cloned()).unwrap_or_default();
        let versus = match shared.remove("versus") {
            Some(Value::Table(versus)) => versus,
            _ => Table::from_iter([(String::new(), Table::new().into())]),
        };
        let (mut arms, mut loaded) = (Vec::new(), Vec::new());
        for ((name, own), (versus, opposed)) in
            variants.iter().flat_map(|arm| versus.iter().map(move |versus| (arm, versus)))
        {
            let mut settings =
                overlaid(overlaid(Value::Table(shared.clone()), own.clone(), 2), opposed.clone(), 2);
            if let Some((table, seeds)) = settings.as_table_mut().zip(seeds) {
                table.insert("seeds".to_owned(), i64::from(seeds).into());
            }
            if settings.get("opponent").is_some_and(Value::is_table) {
                settings["opponent"] = overlaid(settings["trainer"].clone(), settings["opponent"].clone(), 1);
            }
            let file = parse(&toml::to_string(&settings).expect("it was read from TOML"))?;
            arms.push((
                [name.clone(), versus.clone()],
                Experiment::read_sharing(&file, &session.registry, &mut loaded)?,
            ));
        }
        Ok(Self { session, name: study.name, file: parse(study.file)?, arms, folder, seeds })
    }

    /// Locks the output folder and records the settings there. It must be empty or hold this exact study.
    pub fn claim(&self, study: &Study) -> Result<Lock> {
        let runs =
            self.seeds.map_or(String::new(), |seeds| format!("\n# This was run with --seeds {seeds}.\n"));
        let arm = |([name, versus], experiment): &([String; 2], Experiment)| {
            (format!("arms/{}.toml", full_name(name, versus)), experiment.resolved.to_string())
        };
        let own = ("study.toml".to_owned(), format!("{}{runs}", study.file));
        let settings: Vec<_> = [own].into_iter().chain(self.arms.iter().map(arm)).collect();
        let earlier = || {
            let differs = |(name, text): &&(String, String)| {
                let path = self.folder.join(name);
                path.exists()
                    && !(path.is_file() && std::fs::read(path).is_ok_and(|stored| stored == text.as_bytes()))
            };
            let cause = "holds a different study, or one with other seeds or from another release";
            match settings.iter().find(differs) {
                Some((name, _)) => Err(refusal(self.folder, &format!("{cause}: its {name} differs"))),
                None => Ok(self.folder.join("study.toml").exists().then_some(())),
            }
        };
        let (lock, _) = Claim { folder: self.folder, earlier: &earlier, is_in_the_way: &|_| true }.take()?;
        settings.iter().try_for_each(|(name, text)| self.write(name, text))?;
        Ok(lock)
    }

    /// Trains every seed of every arm, and writes their curves with the columns that `observe` adds.
    pub fn train(&self, observe: impl Fn(&Run) -> Result<Figures> + Sync) -> Result<Vec<Arm>> {
        self.train_each(|_, experiment, seed| {
            let mut training = TrainingLoop::new(experiment, seed, Checkpoint::default())?;
            while !training.is_finished() {
                if let Advance::Trained(episodes) = training.advance(&self.session.stop)? {
                    self.session.advance(episodes);
                } else if let Some(point) = training.state.points.last_mut() {
                    let seed = experiment.run_seed(seed).named("study").child(point.episodes);
                    let run = Run { experiment, trainer: &*training.trainer, episodes: point.episodes, seed };
                    let figures = observe(&run)?;
                    point.figures.extend(figures.into_iter().map(|(name, figure)| (name.to_owned(), figure)));
                }
            }
            Ok((training.state.points, None))
        })
    }

    /// Like `train`, for a long study. Each run keeps its checkpoint and its mind in `runs/ARM/seed-N`, and resumes from
    /// there.
    pub fn train_and_keep(&self) -> Result<Vec<Arm>> {
        self.train_each(|name, experiment, seed| {
            let (session, folder) = (self.session, seed_folder(&self.folder.join("runs").join(name), seed));
            let checkpoint = Checkpoint::open(&folder, experiment.identity(&experiment.resolved), seed)?;
            session.advance(checkpoint.episodes);
            let mut training = TrainingLoop::new(experiment, seed, checkpoint)?;
            let save =
                |training: &mut TrainingLoop| saving::write(&folder, saving::files_due(&folder, training));
            let observe = |_: &TrainingLoop, advance| {
                if let Advance::Trained(episodes) = advance {
                    session.advance(episodes);
                }
            };
            saving::train_until(&mut training, experiment.evaluation.points(), &session.stop, observe, save)?;
            save(&mut training)?;
            Ok((training.state.points, Some(training.trainer.mind())))
        })
    }

    /// Calls `train` with each arm's name, its experiment and each seed, and writes the curves that it returns.
    fn train_each(
        &self,
        train: impl Fn(&str, &Experiment, usize) -> Result<Trained> + Sync,
    ) -> Result<Vec<Arm>> {
        let mut runs = Vec::new();
        for ([name, versus], experiment) in &self.arms {
            experiment.yardsticks(&self.session.stop)?;
            runs.extend((0..experiment.seeds).map(|seed| (full_name(name, versus), experiment, seed)));
        }
        self.session.begin(self.name, runs.iter().map(|(_, experiment, _)| experiment.task.episodes).sum());
        let train = |index: usize| train(&runs[index].0, runs[index].1, runs[index].2);
        let mut trained = each(runs.len(), &self.session.stop, train)?.into_iter();
        let arm = |([name, versus], experiment): &([String; 2], Experiment)| {
            let (curves, minds): (_, Vec<_>) = trained.by_ref().take(experiment.seeds).unzip();
            Arm {
                name: name.clone(),
                versus: versus.clone(),
                curves: Curves(curves),
                minds: minds.into_iter().flatten().collect(),
            }
        };
        let arms: Vec<Arm> = self.arms.iter().map(arm).collect();
        arms.iter().try_for_each(|arm| {
            self.write(&format!("arms/{}.csv", full_name(&arm.name, &arm.versus)), arm.curves.csv())
        })?;
        self.write_means(&arms)?;
        Ok(arms)
    }

    /// The experiment of one of the arms that training returned.
    pub fn experiment_of(&self, arm: &Arm) -> &Experiment {
        let own = self.arms.iter().find(|([name, versus], _)| (name, versus) == (&arm.name, &arm.versus));
        &own.expect("the arm is one of this study's").1
    }

    /// Writes a row for each point of each arm, with every column's mean over the runs.
    fn write_means(&self, arms: &[Arm]) -> Result<()> {
        let columns =
            [vec!["value".to_owned()], figure_names(arms.iter().map(|arm| &arm.curves.0[0][0]))].concat();
        let mut rows = Vec::new();
        for arm in arms {
            for (index, point) in arm.curves.0[0].iter().enumerate() {
                let (name, runs) = (full_name(&arm.name, &arm.versus), arm.curves.0.len());
                let means = columns.iter().map(|column| arm.mean(|points| points[index].figure(column)));
                rows.push((vec![name, runs.to_string(), point.episodes.to_string()], means.collect()));
            }
        }
        self.table("curves.csv", &format!("arm,runs,episodes,{}", columns.join(",")), rows)
    }

    /// Writes a line chart with this title, x label and y label.
    pub fn chart(
        &self,
        name: &str,
        [title, x, y]: [&str; 3],
        lines: impl Iterator<Item = Series>,
    ) -> Result<()> {
        let mut chart = Chart::new(title, x, y);
        chart.series.extend(lines);
        self.write(name, chart.svg())
    }

    /// Writes a CSV file. `header` is the comma-separated column names, and each row is text cells followed by numbers.
    pub fn table(
        &self,
        name: &str,
        header: &str,
        rows: impl IntoIterator<Item = (Vec<String>, Vec<f64>)>,
    ) -> Result<()> {
        let rows = rows.into_iter().map(|(mut cells, numbers)| {
            cells.extend(numbers.into_iter().map(|number| cell(rounded(number))));
            cells
        });
        self.write(name, [format!("{header}\n").into_bytes(), to_csv(rows)].concat())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        store::write(&self.folder.join(name), contents)
    }
}

fn full_name(arm: &str, versus: &str) -> String {
    if versus.is_empty() { arm.to_owned() } else { format!("{arm}-v-{versus}") }
}

/// Merges `own` over `shared`, through `depth` levels of tables. A deeper table, such as a schedule, is replaced whole.
fn overlaid(shared: Value, own: Value, depth: usize) -> Value {
    match (shared, own) {
        (Value::Table(mut merged), Value::Table(own)) if depth > 0 => {
            for (key, value) in own {
                let value = match merged.get(&key) {
                    Some(shared) => overlaid(shared.clone(), value, depth - 1),
                    None => value,
                };
                merged.insert(key, value);
            }
            merged.into()
        }
        (_, own) => own,
    }
}

/// The mean of the figures that are not NaN.
pub(super) fn mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let numbers: Vec<f64> = figures.into_iter().filter(|figure| !figure.is_nan()).collect();
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

impl Arm {
    /// The mean over the arm's runs of what `figure` computes from each run's curve.
    pub fn mean(&self, figure: impl Fn(&[Point]) -> f64) -> f64 {
        mean(self.curves.0.iter().map(|points| figure(points)))
    }

    /// A column's final value, averaged over the arm's runs.
    pub fn last(&self, column: &str) -> f64 {
        self.mean(|points| points[points.len() - 1].figure(column))
    }

    /// A column's learning curve, averaged over the arm's runs.
    pub fn line(&self, column: &str) -> Series {
        self.named_line(&self.name, column)
    }

    pub fn named_line(&self, name: &str, column: &str) -> Series {
        let mean = |index: usize| self.mean(|points| points[index].figure(column));
        let points = self.curves.0[0].iter().enumerate();
        Series::line(name, points.map(|(index, point)| (point.episodes as f64, mean(index))))
    }
}
