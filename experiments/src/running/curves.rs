//! Learning curves, and `curves.csv`.

use crate::base::{Result, cell, to_csv};
use crate::figures::{Chart, Series};
use hexgym_env::gym::Tally;
use hexgym_env::input::{InputError, Source};
use serde::{Deserialize, Serialize};
use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::path::Path;

/// The columns that every `curves.csv` starts with.
pub(crate) const COLUMNS: [&str; 7] = ["seed", "episodes", "decisions", "wins", "draws", "losses", "value"];

/// The column that holds a curve's grid, if its budget is in steps.
pub(crate) const STEPS: &str = "steps";

/// One evaluation of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// The scheduled episode count of this evaluation. The mind had trained for at most this many episodes. With a
    /// budget in steps, it is the episodes played so far, and the figure `steps` is the scheduled count.
    pub episodes: u64,
    /// The number of decisions that the learner has made in training so far.
    pub decisions: u64,
    /// Evaluation episodes won.
    pub wins: u64,
    /// Evaluation episodes drawn.
    pub draws: u64,
    /// Evaluation episodes lost.
    pub losses: u64,
    /// The mean reward of an evaluation episode.
    pub value: f64,
    /// Further columns. A figure that has no value at this point is NaN, and its cell is left empty.
    pub figures: Vec<(String, f64)>,
}

impl Point {
    pub(crate) fn new(episodes: u64, decisions: u64, tally: &Tally, figures: Vec<(String, f64)>) -> Self {
        let Tally { wins, draws, losses, .. } = *tally;
        Self { episodes, decisions, wins, draws, losses, value: tally.value(), figures }
    }

    /// The figure in the column with this name, or NaN if there is none.
    pub fn figure(&self, name: &str) -> f64 {
        match name {
            "value" => self.value,
            "wins" => self.wins as f64,
            "draws" => self.draws as f64,
            "losses" => self.losses as f64,
            _ => self.figures.iter().find(|(known, _)| known == name).map_or(f64::NAN, |(_, figure)| *figure),
        }
    }

    /// Whether the run has trained, and would still save the mind that it began with.
    pub(crate) fn is_untrained(&self) -> bool {
        self.episodes > 0 && self.figure("kept_from") == 0.0
    }

    /// The point's place on the grid that all of an experiment's runs share, in the budget's [`unit`](Self::unit).
    pub(crate) fn scheduled(&self) -> u64 {
        Some(self.figure(STEPS)).filter(|steps| !steps.is_nan()).map_or(self.episodes, |steps| steps as u64)
    }

    pub(crate) fn unit(&self) -> &'static str {
        if self.figure(STEPS).is_nan() { "episodes" } else { STEPS }
    }

    /// How many episodes the evaluation played.
    pub(crate) fn played(&self) -> f64 {
        self.wins as f64 + self.draws as f64 + self.losses as f64
    }

    /// Whether its value is the share of wins minus the share of losses, as in a combat.
    pub(crate) fn is_scored_by_results(&self) -> bool {
        (self.value - (self.wins as f64 - self.losses as f64) / self.played()).abs() < 1e-9
    }

    /// The point's CSV cells, in the order of [`COLUMNS`].
    pub(crate) fn cells(&self, seed: usize) -> impl Iterator<Item = String> + use<> {
        let counts = [seed as u64, self.episodes, self.decisions, self.wins, self.draws, self.losses];
        counts.into_iter().map(|count| count.to_string()).chain([cell(self.value)])
    }
}

/// The `curves.csv` of these runs of one experiment, each with its seed.
pub(crate) fn runs_csv<'a>(runs: impl Iterator<Item = (usize, &'a Vec<Point>)> + Clone) -> Vec<u8> {
    let figures = figure_names(runs.clone().filter_map(|(_, points)| points.last()));
    let header = COLUMNS.into_iter().map(str::to_owned).chain(figures.clone());
    let row = |(seed, point): (usize, &Point)| {
        point.cells(seed).chain(figures.iter().map(|name| cell(point.figure(name)))).collect()
    };
    let points = runs.flat_map(|(seed, points)| points.iter().map(move |point| (seed, point)));
    to_csv([header.collect()].into_iter().chain(points.map(row)))
}

/// The names of the extra columns that any of `points` has. Points can differ, because a run that an earlier release
/// began lacks the newer columns in its first points.
pub(crate) fn figure_names(points: impl IntoIterator<Item = impl Borrow<Point>>) -> Vec<String> {
    let mut names = Vec::new();
    for point in points {
        for (name, _) in &point.borrow().figures {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
    }
    names
}

/// Reads what [`runs_csv`] wrote: each run's points, by its seed.
pub(crate) fn read_runs(path: &Path) -> Result<BTreeMap<usize, Vec<Point>>> {
    let source = Source::open(path)?;
    parse_runs(&source, source.text())
}

/// Reads each run's points, but drops a last row that has no line end, as it may have been cut inside a number.
pub(crate) fn read_whole_rows(path: &Path) -> Result<BTreeMap<usize, Vec<Point>>> {
    let source = Source::open(path)?;
    parse_runs(&source, source.text().trim_end_matches(|sign| sign != '\n'))
}

fn parse_runs(source: &Source, text: &str) -> Result<BTreeMap<usize, Vec<Point>>> {
    let refuse = |cause: String, line| source.blame(InputError::new(cause), line);
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
    let header = reader.headers().map_err(|cause| refuse(cause.to_string(), None))?.clone();
    if !header.iter().take(COLUMNS.len()).eq(COLUMNS) {
        return Err(refuse(format!("the columns must start with {}", COLUMNS.join(",")), Some(1)).into());
    }
    let mut runs: BTreeMap<usize, Vec<Point>> = BTreeMap::new();
    for row in reader.records() {
        let row = row.map_err(|cause| refuse(cause.to_string(), None))?;
        let line = row.position().map(|position| position.line() as usize);
        let wrong = |at: usize, wanted| refuse(format!("`{}` is not {wanted}", &header[at]), line);
        let count = |at: usize| row[at].parse::<u64>().map_err(|_| wrong(at, "a count"));
        let real = |at: usize| match &row[at] {
            "" => Ok(f64::NAN),
            text => text.parse::<f64>().map_err(|_| wrong(at, "a number")),
        };
        let figures = (COLUMNS.len()..header.len()).map(|at| Ok((header[at].to_owned(), real(at)?)));
        let point = Point {
            episodes: count(1)?,
            decisions: count(2)?,
            wins: count(3)?,
            draws: count(4)?,
            losses: count(5)?,
            value: real(6)?,
            figures: figures.collect::<Result<_>>()?,
        };
        let points = runs.entry(count(0)? as usize).or_default();
        if points.last().is_some_and(|last| last.scheduled() >= point.scheduled()) {
            return Err(
                refuse(format!("each seed's `{}` must rise from row to row", point.unit()), line).into()
            );
        }
        points.push(point);
    }
    Ok(runs)
}

/// The points of each run so far, indexed by seed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Curves(pub Vec<Vec<Point>>);

impl Curves {
    pub fn csv(&self) -> Vec<u8> {
        runs_csv(self.0.iter().enumerate())
    }

    /// The mean and the range over the runs that have reached each point.
    pub fn series(&self, name: &str, figure: impl Fn(&Point) -> f64) -> Series {
        let longest = self.0.iter().map(Vec::len).max().unwrap_or(0);
        let samples = (0..longest).map(|index| {
            let points = self.0.iter().filter_map(|points| points.get(index));
            let scheduled = points.clone().map(Point::scheduled).max().unwrap_or(0);
            (scheduled as f64, points.map(&figure).collect())
        });
        Series::spread(name, samples)
    }

    pub fn svg(&self, title: &str) -> String {
        let name = match self.0.len() {
            1 => "one seed".to_owned(),
            seeds => format!("mean and range of {seeds} seeds"),
        };
        let unit = self.0.iter().flatten().next().map_or("episodes", Point::unit);
        let mut chart =
            Chart::new(title, &format!("training {unit}"), "value (mean reward of the frozen mind)");
        chart.series.push(self.series(&name, |point| point.value));
        for column in ["exact_value", "exploitability", "optimum"] {
            chart.series.push(self.series(&column.replace('_', " "), |point| point.figure(column)));
        }
        chart.svg()
    }
}
