//! Learning curves, and `curves.csv`.

use crate::chart::{Chart, Series};
use hexgym_env::gym::Tally;
use serde::{Deserialize, Serialize};

/// One evaluation of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    /// The place on the grid. The mind had trained for at most this many episodes.
    pub episodes: u64,
    /// The learner's decisions in training so far.
    pub decisions: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub value: f64,
    /// Further columns. A figure that has no value at this point is NaN, and its cell is left empty.
    pub figures: Vec<(String, f64)>,
}

impl Point {
    pub fn new(episodes: u64, decisions: u64, tally: &Tally, figures: Vec<(String, f64)>) -> Self {
        let Tally { wins, draws, losses, .. } = *tally;
        Self { episodes, decisions, wins, draws, losses, value: tally.value(), figures }
    }

    /// The figure in the column with this name, or NaN if there is none.
    pub fn figure(&self, name: &str) -> f64 {
        let found = self.figures.iter().find(|(known, _)| known == name);
        if name == "value" { self.value } else { found.map_or(f64::NAN, |(_, figure)| *figure) }
    }
}

/// The points of each run so far, indexed by seed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Curves(pub Vec<Vec<Point>>);

impl Curves {
    pub fn csv(&self) -> Vec<u8> {
        let figures = self.0.iter().flatten().next().map_or(&[][..], |point| &point.figures);
        let fixed = ["seed", "episodes", "decisions", "wins", "draws", "losses", "value"];
        let header =
            fixed.into_iter().chain(figures.iter().map(|(name, _)| name.as_str())).map(str::to_owned);
        let rows = (0..).zip(&self.0).flat_map(|(seed, points)| {
            points.iter().map(move |point| {
                let counts = [seed, point.episodes, point.decisions, point.wins, point.draws, point.losses];
                let reals = [point.value].into_iter().chain(point.figures.iter().map(|(_, figure)| *figure));
                counts.iter().map(u64::to_string).chain(reals.map(cell)).collect()
            })
        });
        to_csv([header.collect()].into_iter().chain(rows))
    }

    /// The mean and the range over the runs that have reached each point.
    pub fn series(&self, name: &str, figure: impl Fn(&Point) -> f64) -> Series {
        let longest = self.0.iter().map(Vec::len).max().unwrap_or(0);
        let samples = (0..longest).map(|index| {
            let points = self.0.iter().filter_map(|points| points.get(index));
            let episodes = points.clone().map(|point| point.episodes).max().unwrap_or(0);
            (episodes as f64, points.map(&figure).collect())
        });
        Series::spread(name, samples)
    }

    pub fn svg(&self, title: &str) -> String {
        let name = match self.0.len() {
            1 => "one seed".to_owned(),
            seeds => format!("mean and range of {seeds} seeds"),
        };
        let mut chart = Chart::new(title, "training episodes", "value (mean reward of the frozen mind)");
        chart.series.push(self.series(&name, |point| point.value));
        for column in ["exact_value", "exploitability", "optimum"] {
            chart.series.push(self.series(&column.replace('_', " "), |point| point.figure(column)));
        }
        chart.svg()
    }
}

/// A solver's figure, without the digits that lie within its tolerance.
pub(crate) fn rounded(exact: f64) -> f64 {
    // Adding zero turns −0 into 0.
    (exact * 1e6).round() / 1e6 + 0.0
}

/// The shortest digits that read back as the same number.
pub(crate) fn cell(number: f64) -> String {
    if number.is_nan() { String::new() } else { number.to_string() }
}

pub(crate) fn to_csv(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}
