//! Comparing methods over their runs.
//!
//! A setting is one experiment. A method is the settings that differ only in their task, such as one
//! trainer against each of three opponents.

mod grid;
mod metric;

pub(crate) use grid::{Grid, Key, Scale};
pub(crate) use metric::Metric;

use crate::chart::{Chart, Series};
use crate::curves::Point;
use crate::page::Cell;
use crate::stats::Scores;
use hexgym_trainers::parallel;
use std::ops::Range;

/// More points than this add nothing to a chart but weight.
const MOST_POINTS_DRAWN: usize = 200;

/// Settings and their runs. Runs are handed over one at a time, so that they need not all fit in memory.
pub(crate) trait Comparison: Sync {
    fn title(&self) -> &str;

    fn grid(&self) -> &Grid;

    /// Visits each run that has a point, with its seed.
    fn each_run(&self, setting: usize, visit: &mut dyn FnMut(usize, &[Point]));

    /// How far a run with this many points has come. Methods that are further rank higher.
    fn progress(&self, setting: usize, points: usize) -> f64;
}

/// A method's result so far.
pub(crate) struct Standing {
    pub method: usize,
    /// Of the runs that have come furthest in each task.
    pub scores: Scores,
    /// The most that any of those has trained.
    pub episodes: u64,
    pub progress: f64,
    /// For each task, how many points those runs have.
    points: Vec<usize>,
    iqm: f64,
}

impl Standing {
    /// Its scores when it had come no further than `other` has.
    pub fn level_with(&self, other: &Self, comparison: &dyn Comparison, metric: &Metric) -> Scores {
        if self.progress <= other.progress {
            return self.scores.clone();
        }
        let tasks = comparison.grid().settings_of(self.method).zip(&other.points);
        Scores::new(tasks.map(|(setting, &points)| Furthest::of(comparison, setting, metric, points).scores))
    }

    pub fn columns(grid: &Grid) -> Vec<String> {
        let figures = ["runs", "episodes", "iqm", "low", "high"].map(str::to_owned);
        ["rank".to_owned()].into_iter().chain(grid.method_keys().map(Key::column)).chain(figures).collect()
    }

    pub fn row(&self, rank: usize, grid: &Grid) -> Vec<Cell> {
        let values = grid.method_keys().map(|key| key.cell_in(self.method * grid.tasks));
        let figures = [self.scores.runs().into(), self.episodes.into()]
            .into_iter()
            .chain(Cell::estimate(self.scores.estimate(), 3));
        [rank.into()].into_iter().chain(values).chain(figures).collect()
    }
}

/// The methods that have a score in every task, best first.
pub(crate) fn rank(comparison: &dyn Comparison, metric: &Metric) -> Vec<Standing> {
    let standing = |method: usize| {
        let (mut tasks, mut points, mut episodes, mut progress) = (Vec::new(), Vec::new(), 0, f64::INFINITY);
        for setting in comparison.grid().settings_of(method) {
            let furthest = Furthest::of(comparison, setting, metric, usize::MAX);
            episodes = episodes.max(furthest.episodes);
            progress = progress.min(comparison.progress(setting, furthest.points));
            points.push(furthest.points);
            tasks.push(furthest.scores);
        }
        let scores = Scores::new(tasks);
        scores.covers_every_task().then(|| Standing {
            method,
            iqm: scores.iqm(),
            scores,
            episodes,
            progress,
            points,
        })
    };
    let mut standings: Vec<Standing> =
        parallel::map(0..comparison.grid().methods(), standing).into_iter().flatten().collect();
    // The sort is stable, so a tie goes to the earlier method.
    standings.sort_by(|one, other| {
        other
            .progress
            .total_cmp(&one.progress)
            .then(metric.merit(other.iqm).total_cmp(&metric.merit(one.iqm)))
    });
    standings
}

/// The runs of one setting that have come furthest.
#[derive(Default)]
pub(crate) struct Furthest {
    pub scores: Vec<f64>,
    pub points: usize,
    episodes: u64,
}

impl Furthest {
    /// Looks no further than the first `most` points of any run.
    pub fn of(comparison: &dyn Comparison, setting: usize, metric: &Metric, most: usize) -> Self {
        let mut furthest = Self::default();
        comparison.each_run(setting, &mut |_, points| {
            let points = &points[..points.len().min(most)];
            if points.len() > furthest.points {
                furthest = Self {
                    scores: Vec::new(),
                    points: points.len(),
                    episodes: points[points.len() - 1].episodes,
                };
            }
            if points.len() == furthest.points {
                furthest.scores.push(metric.score(points));
            }
        });
        furthest
    }
}

/// The learning curves of the leading methods, numbered by rank, in one task or over all.
pub(crate) fn chart(
    comparison: &dyn Comparison,
    metric: &Metric,
    leaders: &[Standing],
    task: Option<usize>,
) -> Chart {
    let grid = comparison.grid();
    let title = task.map_or(comparison.title().to_owned(), |task| grid.task_label(task));
    let mut chart =
        Chart::new(&title, "training episodes", &format!("{} (IQM, 95% interval)", metric.column()));
    for (rank, standing) in (1..).zip(leaders) {
        let all = grid.settings_of(standing.method);
        let settings = task.map_or(all.clone(), |task| all.start + task..all.start + task + 1);
        let name = format!("{rank}. {}", grid.method_label(standing.method));
        chart.series.push(series(comparison, settings, metric, &name));
    }
    chart
}

/// At each point, the runs that have reached it.
fn series(comparison: &dyn Comparison, settings: Range<usize>, metric: &Metric, name: &str) -> Series {
    let mut grid = Vec::new();
    let figures_of = |setting| {
        let mut runs: Vec<Vec<f64>> = Vec::new();
        comparison.each_run(setting, &mut |_, points| {
            grid.extend(points.iter().skip(grid.len()).map(|point| point.episodes as f64));
            runs.push(points.iter().map(|point| metric.figure(point)).collect());
        });
        runs
    };
    let tasks: Vec<_> = settings.map(figures_of).collect();
    let stride = grid.len().div_ceil(MOST_POINTS_DRAWN);
    let drawn = grid.iter().enumerate().filter(|(index, _)| index % stride == 0 || index + 1 == grid.len());
    let points = parallel::map(drawn, |(index, &episodes)| {
        let scores =
            Scores::new(tasks.iter().map(|runs| runs.iter().filter_map(|run| run.get(index).copied())));
        scores.covers_every_task().then(|| (episodes, scores.rough_estimate()))
    });
    Series::estimates(name, points.into_iter().flatten().collect::<Vec<_>>())
}
