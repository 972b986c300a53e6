//! Comparing methods over their runs.
//!
//! A setting is one experiment. A task is what a mind is scored on. A method is a group of settings that differ only in
//! their task, such as one trainer against each of three opponents.

mod curves;
mod grid;
mod metric;

pub(crate) use curves::{Cost, chart, chart_by_cost};
pub(crate) use grid::{Grid, Key, Scale};
pub(crate) use metric::Metric;

use crate::figures::{Cell, MOST_LINES, Row, Table};
use crate::running::Point;
use crate::stats::{Bounds, Scores};
use hexgym_trainers::parallel;
use std::collections::{HashMap, HashSet};

/// The name of the column that lists the opponents that a score was measured against.
pub(crate) const SCORED_AGAINST: &str = "scored_against";

/// Settings and their runs. Runs are handed over one at a time, so that they need not all fit in memory.
pub(crate) trait Comparison: Sync {
    fn title(&self) -> &str;

    fn grid(&self) -> &Grid;

    /// Calls `visit` with the seed and the curve of each of the setting's runs that has at least one point.
    fn each_run(&self, setting: usize, visit: &mut dyn FnMut(usize, &[Point]));

    /// The processor time that a run had trained for at each point of its curve, if that was measured.
    fn cpu_seconds(&self, _setting: usize, _seed: usize) -> Option<Vec<f64>> {
        None
    }

    /// How far a run has trained, given the number of points on its curve. Methods that are further rank higher.
    fn progress(&self, setting: usize, points: usize) -> f64;

    /// The opponents that a setting's minds were scored against, in words. It is empty in a game with one side.
    fn against(&self, setting: usize) -> &str;
}

/// The opponents that these settings were scored against, in words and without repeats.
pub(crate) fn against(comparison: &dyn Comparison, settings: impl Iterator<Item = usize>) -> String {
    let mut seen = HashSet::new();
    let names = settings
        .map(|setting| comparison.against(setting))
        .filter(|name| !name.is_empty() && seen.insert(*name));
    names.collect::<Vec<_>>().join("; ")
}

/// Joins a quantity to its opponents, as in `final value against veteran`.
pub(crate) fn scored(what: &str, against: &str) -> String {
    if against.is_empty() { what.to_owned() } else { format!("{what} against {against}") }
}

/// The first method of a ranking. It is `None` if the methods met different opponents, since none is then the best.
pub(crate) fn best(standings: &[Standing]) -> Option<&Standing> {
    standings.first().filter(|first| standings.iter().all(|other| other.against == first.against))
}

/// A method's result so far.
#[derive(Debug)]
pub(crate) struct Standing {
    pub method: usize,
    /// The rank, counted from 1, among the methods that were scored against the same opponents.
    pub rank: usize,
    pub against: String,
    /// For each task, the scores of the runs that have trained longest.
    pub scores: Scores,
    /// The most episodes that any of those runs has trained for.
    pub episodes: u64,
    pub progress: f64,
    /// For each task, the number of points on those runs' curves.
    points: Vec<usize>,
    iqm: f64,
}

impl Standing {
    /// This method's scores when it had trained as far as `other` has. If it is not ahead, they are its latest scores.
    pub fn level_with(&self, other: &Self, comparison: &dyn Comparison, metric: &Metric) -> Scores {
        if self.progress <= other.progress {
            return self.scores.clone();
        }
        let tasks = comparison.grid().settings_of(self.method).zip(&other.points);
        Scores::new(tasks.map(|(setting, &points)| Furthest::of(comparison, setting, metric, points).scores))
    }

    pub fn columns(grid: &Grid) -> Vec<String> {
        let figures = ["runs", "episodes", "iqm", "low", "high", SCORED_AGAINST].map(str::to_owned);
        ["rank".to_owned()].into_iter().chain(grid.method_keys().map(Key::column)).chain(figures).collect()
    }

    /// The rank and the method, such as `2. sarsa`. If the ranking has no [`best`], it also names the opponents.
    pub fn label(&self, grid: &Grid, ranking: &[Self]) -> String {
        let label = format!("{}. {}", self.rank, grid.method_label(self.method));
        if best(ranking).is_some() { label } else { scored(&label, &self.against) }
    }

    pub fn row(&self, grid: &Grid) -> Vec<Cell> {
        let values = grid.method_keys().map(|key| key.cell_in(self.method * grid.tasks));
        let row = Row::of([self.rank]).and(values).with(self.scores.runs()).with(self.episodes);
        row.estimate(self.scores.estimate(), 3).with(&*self.against).0
    }
}

/// One method's result, with no rank yet. It is `None` unless the method has a score in every task.
pub(crate) fn standing(comparison: &dyn Comparison, metric: &Metric, method: usize) -> Option<Standing> {
    let (mut tasks, mut points, mut episodes, mut progress) = (Vec::new(), Vec::new(), 0, f64::INFINITY);
    for setting in comparison.grid().settings_of(method) {
        let furthest = Furthest::of(comparison, setting, metric, usize::MAX);
        episodes = episodes.max(furthest.episodes);
        progress = progress.min(comparison.progress(setting, furthest.points));
        points.push(furthest.points);
        tasks.push(furthest);
    }
    let scores = Furthest::together(&tasks);
    scores.covers_every_task().then(|| Standing {
        method,
        rank: 0,
        against: against(comparison, comparison.grid().settings_of(method)),
        iqm: scores.iqm(),
        scores,
        episodes,
        progress,
        points,
    })
}

/// The methods that have a score in every task, best first. Those that met different opponents are ranked separately,
/// since a weak opponent would make a method look good.
pub(crate) fn rank(comparison: &dyn Comparison, metric: &Metric) -> Vec<Standing> {
    let mut standings: Vec<Standing> =
        parallel::map(0..comparison.grid().methods(), |method| standing(comparison, metric, method))
            .into_iter()
            .flatten()
            .collect();
    let mut first_with = HashMap::new();
    for standing in &standings {
        first_with.entry(standing.against.clone()).or_insert(standing.method);
    }
    // The sort is stable, so a tie goes to the earlier method.
    standings.sort_by(|one, other| {
        (first_with[&one.against].cmp(&first_with[&other.against]))
            .then(other.progress.total_cmp(&one.progress))
            .then(metric.merit(other.iqm).total_cmp(&metric.merit(one.iqm)))
    });
    for alike in standings.chunk_by_mut(|one, other| one.against == other.against) {
        (1..).zip(alike).for_each(|(rank, standing)| standing.rank = rank);
    }
    standings
}

/// How many of a method's runs saved the mind that they began with, such as `veteran`, and how many runs it has.
pub(crate) fn untrained(comparison: &dyn Comparison, method: usize) -> [usize; 2] {
    let mut counts = [0; 2];
    for setting in comparison.grid().settings_of(method) {
        comparison.each_run(setting, &mut |_, points| {
            counts = [counts[0] + usize::from(points[points.len() - 1].is_untrained()), counts[1] + 1];
        });
    }
    counts
}

/// A sentence on the leading methods that have such runs, whose scores are not the trainer's doing.
pub(crate) fn untrained_notice(comparison: &dyn Comparison, standings: &[Standing]) -> Option<String> {
    let part = |standing: &Standing| {
        let ([untrained, runs], name) =
            (untrained(comparison, standing.method), comparison.grid().method_label(standing.method));
        (untrained > 0).then(|| format!("{untrained} of {runs} for {name}"))
    };
    let parts: Vec<String> = standings.iter().take(MOST_LINES).filter_map(part).collect();
    (!parts.is_empty()).then(|| format!(
        "Some runs found nothing better than the mind that they began with, so they score as that mind does: {}.",
        parts.join("; ")
    ))
}

/// The smallest range that contains 0 and all of `bounds`.
pub(crate) fn widest(bounds: impl IntoIterator<Item = Bounds>) -> Bounds {
    bounds.into_iter().fold([0.0; 2], |[least, most], [low, high]| [least.min(low), most.max(high)])
}

/// The scores of those runs of one setting that have the longest curves.
#[derive(Default)]
pub(crate) struct Furthest {
    pub scores: Vec<f64>,
    pub points: usize,
    episodes: u64,
    pub bounds: Bounds,
}

impl Furthest {
    /// Combines the scores of several settings, treating each as one task.
    pub fn together<'a>(tasks: impl IntoIterator<Item = &'a Self> + Clone) -> Scores {
        let bounds = widest(tasks.clone().into_iter().map(|task| task.bounds));
        Scores::new(tasks.into_iter().map(|task| task.scores.clone())).within(bounds)
    }

    /// Scores the setting's furthest runs, using no more than the first `most` points of each.
    pub fn of(comparison: &dyn Comparison, setting: usize, metric: &Metric, most: usize) -> Self {
        let mut furthest = Self::default();
        comparison.each_run(setting, &mut |_, points| {
            let points = &points[..points.len().min(most)];
            if points.len() > furthest.points {
                furthest.scores.clear();
                furthest.points = points.len();
                furthest.episodes = points[points.len() - 1].episodes;
            }
            if points.len() == furthest.points {
                furthest.scores.push(metric.score(points));
                furthest.bounds = widest([furthest.bounds, metric.bounds(points)]);
            }
        });
        furthest
    }
}

/// The ranking as a table.
pub(crate) fn table(grid: &Grid, standings: &[Standing]) -> Table {
    let mut table = Table::new(Standing::columns(grid));
    table.rows = parallel::map(standings, |standing| standing.row(grid));
    table
}
