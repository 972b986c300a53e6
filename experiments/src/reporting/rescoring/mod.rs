//! Scores finished work again. Each run's mind gets new scores, which are pooled by method and ranked as in a report.

mod audit;
mod evaluate;

pub use audit::audit_methods;
pub use evaluate::{evaluate_methods, evaluates_methods};

use super::report;
use crate::base::Result;
use crate::comparing::{Comparison, Furthest, Grid, Key, Method, Metric, Standing, TrainedRun, ranking};
use crate::figures::{Cell, MOST_LINES, Row, Section, Table, chart};
use crate::running::Point;
use crate::stats::{Bounds, Estimate, Scores};

/// The most opponents that one chart has room for.
const MOST_CHARTED: usize = 10;

/// One run's new scores.
struct Scored {
    /// Its wins, draws and losses in the episodes that rank it, and its value there.
    results: [u64; 3],
    value: f64,
    /// Its value against each opponent, or NaN if it did not meet that one.
    values: Vec<f64>,
}

/// The methods with their runs' new scores. As a [`Comparison`], each run has a curve of one point.
struct Rescored<'a> {
    title: String,
    /// Whom the runs are ranked against, in words.
    against: String,
    grid: Grid,
    methods: &'a [Method],
    opponents: Vec<String>,
    runs: Vec<Vec<Scored>>,
}

impl<'a> Rescored<'a> {
    fn new(
        title: String,
        against: String,
        methods: &'a [Method],
        opponents: Vec<String>,
        runs: Vec<Vec<Scored>>,
    ) -> Self {
        let key = Key::naming("method", methods.iter().map(|method| &method.name), 1);
        let grid = Grid { keys: vec![key], settings: methods.len(), tasks: 1 };
        Self { title, against, grid, methods, opponents, runs }
    }

    fn section(&self, about: &str) -> Result<Section> {
        let metric = Metric::default();
        let standings = ranking::rank(self, &metric);
        report::without_curves(
            self,
            &metric,
            &standings,
            format!("{about}{}", metric.definition()),
            |section| {
                self.add_opponents(section, &standings);
                section.table(
                    "runs",
                    "Each run",
                    "Each mind's own value, overall and against each opponent.",
                    self.run_table(),
                );
                Ok(())
            },
        )
    }

    fn add_opponents(&self, section: &mut Section, standings: &[Standing]) {
        let names: Vec<&str> = self.opponents.iter().map(String::as_str).collect();
        let has_untrained = standings.iter().any(|standing| ranking::untrained(self, standing.method)[0] > 0);
        let last = ["overall"].iter().chain(has_untrained.then_some(&"untrained runs"));
        let mut wide = Table::new(["method"].iter().chain(&names).chain(last).copied());
        let (mut long, mut series) =
            (Table::new(["method", "opponent", "runs", "iqm", "low", "high"]), Vec::new());
        for standing in standings {
            let (method, name) = (standing.method, &*self.methods[standing.method].name);
            let bounds: Bounds = Furthest::of(self, method, &Metric::default(), 1).bounds;
            let scores = |opponent: usize| {
                Scores::new([self.runs[method].iter().map(|run| run.values[opponent])]).within(bounds)
            };
            let estimates: Vec<Estimate> =
                (0..names.len()).map(|opponent| scores(opponent).estimate()).collect();
            for (opponent, estimate) in estimates.iter().enumerate() {
                long.add(
                    Row::of([name, names[opponent]]).with(scores(opponent).runs()).estimate(*estimate, 3),
                );
            }
            let cells = estimates.iter().copied().chain([standing.scores.estimate()]);
            let [untrained, runs] = ranking::untrained(self, method);
            let share = format!("{untrained} of {runs}");
            let row = Row::of([name]).and(cells.map(|estimate| Cell::Interval(estimate, 2)));
            wide.add(row.and(has_untrained.then_some(&*share)));
            let remark = if untrained > 0 { format!(" ({share} untrained)") } else { String::new() };
            series.push((standing.label(&self.grid, standings) + &remark, estimates));
        }
        let caption =
            "Each method's value against each opponent: the IQM of its runs, with a 95% interval over seeds.";
        series.truncate(MOST_LINES);
        let svg = chart::groups(
            &self.title,
            "value (IQM, 95% interval)",
            &names[..names.len().min(MOST_CHARTED)],
            &series,
        );
        section.figure(
            "opponents",
            &format!("{caption} The chart has room for {MOST_LINES} methods and {MOST_CHARTED} opponents."),
            svg,
        );
        section.table("opponents", "Against each opponent", caption, wide);
        section.table("intervals", "The same, with a row for each figure", caption, long);
    }

    fn run_table(&self) -> Table {
        let opponents = self.opponents.iter().map(|name| format!("value/{name}"));
        let mut table =
            Table::new(Row::of(["method", "mind", "wins", "draws", "losses", "value"]).and(opponents).0);
        for (method, runs) in self.methods.iter().zip(&self.runs) {
            for (TrainedRun { mind, .. }, Scored { results, value, values }) in method.runs.iter().zip(runs) {
                let figures = [value].into_iter().chain(values).map(|&value| Cell::Figure(value, 3));
                table.add(Row::of([&*method.name, mind]).and(*results).and(figures));
            }
        }
        table
    }
}

impl Comparison for Rescored<'_> {
    fn title(&self) -> &str {
        &self.title
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn each_run(&self, setting: usize, visit: &mut dyn FnMut(usize, &[Point])) {
        for (seed, (run, scored)) in self.methods[setting].runs.iter().zip(&self.runs[setting]).enumerate() {
            let Scored { results: [wins, draws, losses], value, .. } = *scored;
            visit(
                seed,
                &[Point {
                    episodes: run.episodes,
                    decisions: 0,
                    wins,
                    draws,
                    losses,
                    value,
                    figures: vec![("kept_from".to_owned(), run.kept_from)],
                }],
            );
        }
    }

    fn progress(&self, _setting: usize, _points: usize) -> f64 {
        0.0
    }

    fn against(&self, _setting: usize) -> &str {
        &self.against
    }
}
