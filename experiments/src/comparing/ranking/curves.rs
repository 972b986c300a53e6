//! Charts of the methods' learning curves, against their budget or against what training cost.

use super::{Comparison, Metric, Standing, against, widest};
use crate::figures::{Chart, Series};
use crate::running::{Point, curves::STEPS};
use crate::stats::{Bounds, Scores, mean};
use hexgym_trainers::parallel;
use std::ops::Range;

/// Longer curves are thinned to about this many points, since more would only enlarge the chart's file.
const MOST_POINTS_DRAWN: usize = 200;

/// The learning curves of the leading methods, numbered by rank, in one task or over all.
pub(crate) fn chart(
    comparison: &dyn Comparison,
    metric: &Metric,
    leaders: &[Standing],
    task: Option<usize>,
) -> Chart {
    let grid = comparison.grid();
    let title = task.map_or(comparison.title().to_owned(), |task| grid.task_label(task));
    let settings = |standing: &Standing| {
        let all = grid.settings_of(standing.method);
        task.map_or(all.clone(), |task| all.start + task..all.start + task + 1)
    };
    // A run with a budget in steps records its episodes too, so it can share an axis with any other.
    let mut in_steps = true;
    for setting in leaders.iter().flat_map(settings) {
        comparison.each_run(setting, &mut |_, points| in_steps &= points[0].unit() == STEPS);
    }
    let (unit, x): (_, fn(&Point) -> u64) = if in_steps && !leaders.is_empty() {
        (STEPS, Point::scheduled)
    } else {
        ("episodes", |point| point.episodes)
    };
    let mut chart =
        empty_chart(&title, unit, &against(comparison, leaders.iter().flat_map(settings)), metric);
    for standing in leaders {
        chart.series.push(series(comparison, settings(standing), x, metric, &standing.label(grid, leaders)));
    }
    chart
}

/// One method's learning curve: at each point, the IQM and confidence interval of the runs that have reached it.
fn series(
    comparison: &dyn Comparison,
    settings: Range<usize>,
    x: fn(&Point) -> u64,
    metric: &Metric,
    name: &str,
) -> Series {
    let (mut grid, mut bounds) = (Vec::new(), Bounds::default());
    let figures_of = |setting| {
        let mut runs: Vec<Vec<f64>> = Vec::new();
        comparison.each_run(setting, &mut |_, points| {
            grid.extend(points.iter().skip(grid.len()).map(|point| x(point) as f64));
            bounds = widest([bounds, metric.bounds(points)]);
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
        scores.covers_every_task().then(|| (episodes, scores.within(bounds).estimate()))
    });
    Series::estimates(name, points.into_iter().flatten().collect::<Vec<_>>())
}

fn empty_chart(title: &str, unit: &str, opponents: &str, metric: &Metric) -> Chart {
    let scored = if opponents.is_empty() { String::new() } else { format!("; scored against {opponents}") };
    Chart::new(
        title,
        &format!("training {unit}{scored}"),
        &format!("{} (IQM, 95% interval)", metric.quantity()),
    )
}

/// A measure of what training has cost. Unlike the budget, it differs from run to run at each point of a curve.
#[derive(Clone, Copy)]
pub(crate) enum Cost {
    Decisions,
    CpuSeconds,
}

/// A run's cost and its figure at each point of its curve.
type Priced = Vec<(f64, f64)>;

impl Cost {
    /// The cost as the name of a column.
    pub fn column(self) -> &'static str {
        ["decisions", "cpu_seconds"][self as usize]
    }

    pub fn in_words(self) -> &'static str {
        ["decisions", "CPU seconds"][self as usize]
    }

    /// For each task, the runs that `standing` counts. It is `None` if the cost of any is unknown.
    fn runs(
        self,
        comparison: &dyn Comparison,
        metric: &Metric,
        standing: &Standing,
    ) -> Option<(Vec<Vec<Priced>>, Bounds)> {
        let mut bounds = Bounds::default();
        let of_task = |(setting, &length): (usize, &usize)| {
            let mut runs: Vec<Option<Priced>> = Vec::new();
            comparison.each_run(setting, &mut |seed, points| {
                let Some(points) = points.get(..length) else { return };
                bounds = widest([bounds, metric.bounds(points)]);
                let costs = match self {
                    Self::Decisions => Some(points.iter().map(|point| point.decisions as f64).collect()),
                    Self::CpuSeconds => {
                        comparison.cpu_seconds(setting, seed).filter(|costs| costs.len() >= length)
                    }
                };
                runs.push(costs.map(|costs| {
                    costs.into_iter().zip(points.iter().map(|point| metric.figure(point))).collect()
                }));
            });
            runs.into_iter().collect::<Option<Vec<_>>>()
        };
        let tasks = comparison
            .grid()
            .settings_of(standing.method)
            .zip(&standing.points)
            .map(of_task)
            .collect::<Option<_>>()?;
        Some((tasks, bounds))
    }

    /// The mean cost of one of a method's runs, if it is known.
    pub fn of(self, comparison: &dyn Comparison, metric: &Metric, standing: &Standing) -> Option<f64> {
        let (tasks, _) = self.runs(comparison, metric, standing)?;
        Some(mean(&tasks.iter().flatten().map(total_cost).collect::<Vec<_>>()))
            .filter(|cost| cost.is_finite())
    }
}

fn total_cost(run: &Priced) -> f64 {
    run.last().map_or(0.0, |(cost, _)| *cost)
}

/// The learning curves of the leading methods against `cost`. Each goes as far as all of its runs have.
pub(crate) fn chart_by_cost(
    comparison: &dyn Comparison,
    metric: &Metric,
    leaders: &[Standing],
    cost: Cost,
) -> Chart {
    let grid = comparison.grid();
    let opponents =
        against(comparison, leaders.iter().flat_map(|standing| grid.settings_of(standing.method)));
    let mut chart = empty_chart(comparison.title(), cost.in_words(), &opponents, metric);
    for standing in leaders {
        let (tasks, bounds) = cost.runs(comparison, metric, standing).unwrap_or_default();
        let end = tasks.iter().flatten().map(total_cost).fold(f64::INFINITY, f64::min);
        let steps = tasks.iter().flatten().map(Vec::len).max().unwrap_or(0).min(MOST_POINTS_DRAWN);
        let points = parallel::map(0..steps, |step| {
            let x = end * (step as f64 / (steps - 1).max(1) as f64);
            let scores = Scores::new(tasks.iter().map(|runs| runs.iter().map(|run| interpolated(run, x))));
            scores.covers_every_task().then(|| (x, scores.within(bounds).estimate()))
        });
        chart.series.push(Series::estimates(&standing.label(grid, leaders), points.into_iter().flatten()));
    }
    chart
}

/// The run's figure at the cost `x`, on the straight line between the points around it.
fn interpolated(run: &[(f64, f64)], x: f64) -> f64 {
    let after = run.partition_point(|(cost, _)| *cost <= x);
    let (from, first) = run[after.saturating_sub(1)];
    match run.get(after) {
        Some(&(to, second)) if x > from => first + (second - first) * (x - from) / (to - from),
        _ => first,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_straight_between_its_points_and_level_outside_them() {
        let run = [(1.0, -1.0), (5.0, 1.0), (5.0, 0.5), (7.0, 0.0)];
        assert_eq!(
            [0.0, 1.0, 2.0, 5.0, 6.0, 7.0, 9.0].map(|x| interpolated(&run, x)),
            [-1.0, -1.0, -0.5, 0.5, 0.25, 0.0, 0.0]
        );
    }
}
