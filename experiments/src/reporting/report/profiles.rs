//! Performance profiles (Agarwal et al., 2021): for each score, the share of a method's runs that reach it.

use crate::comparing::{Metric, Standing, ranking};
use crate::figures::{Cell, Chart, MOST_LINES, Row, Section, Series, Table};
use crate::stats::Estimate;

/// How many equal steps the range of the scores is divided into.
const STEPS: usize = 200;
/// With fewer runs the intervals span most of the plot and hide the lines, so only the table has them.
const RUNS_FOR_A_BAND: usize = 20;

pub(super) fn add(section: &mut Section, metric: &Metric, leaders: &[Standing], labels: &[String]) {
    let alike = leaders.iter().take(MOST_LINES).take_while(|standing| standing.against == leaders[0].against);
    let extents = alike.clone().map(|standing| standing.scores.extent());
    let [least, most] =
        extents.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]).unwrap_or_default();
    if least >= most {
        return;
    }
    let has_bands = alike.clone().all(|standing| standing.scores.runs() >= RUNS_FOR_A_BAND);
    let reach = if metric.lower_is_better() { "at most" } else { "at least" };
    let score = ranking::scored(&metric.in_words(), &leaders[0].against);
    let mut chart =
        Chart::new("Performance profiles", &score, &format!("share of runs that score {reach} this"));
    let mut table = Table::new(["method", "score", "share", "low", "high"]);
    for (standing, label) in alike.zip(labels) {
        let point = |step: usize| {
            let bound =
                if step == STEPS { most } else { least + (most - least) * step as f64 / STEPS as f64 };
            (bound, standing.scores.share(|score| metric.merit(score) >= metric.merit(bound)))
        };
        let drawn = |(bound, share): (f64, Estimate)| {
            (bound, if has_bands { share } else { Estimate::alone(share.value) })
        };
        chart.series.push(Series::estimates(label, (0..=STEPS).map(point).map(drawn)));
        for (bound, share) in (0..=STEPS).step_by(STEPS / 4).map(point) {
            table.add(Row::of([&**label]).with(Cell::Figure(bound, 3)).estimate(share, 3));
        }
    }
    let caption = format!(
        "The share of runs that score {reach} each value. The table has 95% intervals, and so has the chart from {RUNS_FOR_A_BAND} runs of each method. A line that is above another everywhere is better by any standard."
    );
    section.figure("profiles", &caption, chart.svg());
    section.table("profiles", "Performance profiles", &caption, table);
}
