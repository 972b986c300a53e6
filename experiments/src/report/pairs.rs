//! The leading methods against each other.

use crate::chart;
use crate::compare::{Comparison, Metric, Standing};
use crate::page::{Cell, Section, Table};
use crate::stats::{Estimate, improvement};
use hexgym_trainers::parallel;

const MOST_PAIRED: usize = 8;

pub(super) fn add(
    section: &mut Section,
    comparison: &dyn Comparison,
    metric: &Metric,
    leaders: &[Standing],
    labels: &[String],
) {
    // The first meets every other, and the next few meet each other.
    let pairs = (0..leaders.len()).flat_map(|one| (one + 1..leaders.len()).map(move |other| [one, other]));
    let pairs: Vec<_> = pairs.filter(|&[one, other]| one == 0 || other < MOST_PAIRED).collect();
    let chance = |&[one, other]: &[usize; 2]| {
        let (ours, theirs) =
            (leaders[one].level_with(&leaders[other], comparison, metric), &leaders[other].scores);
        if metric.lower_is_better() { improvement(theirs, &ours) } else { improvement(&ours, theirs) }
    };
    let chances: Vec<Estimate> = parallel::map(&pairs, chance);
    let rows: Vec<_> = labels[1..].iter().cloned().zip(chances.iter().copied()).collect();
    let level = if leaders.iter().any(|standing| standing.progress < leaders[0].progress) {
        " Where one has come further, it is taken at the other's point."
    } else {
        ""
    };
    let svg = chart::intervals(
        "Probability that the first does better than each other",
        "probability of improvement",
        &rows,
        Some(0.5),
    );
    section.figure(
        "improvement",
        &format!(
            "The first is {}. A bar that crosses 0.5 shows no clear difference.{level}",
            comparison.grid().method_label(leaders[0].method)
        ),
        svg,
    );
    let mut table = Table::new(["x", "y", "probability", "low", "high"]);
    for (pair, chance) in pairs.iter().zip(chances) {
        table.add(
            pair.map(|index| labels[index].as_str().into()).into_iter().chain(Cell::estimate(chance, 3)),
        );
    }
    let caption = format!(
        "The chance that a run of x does better than a run of y on the same task, with a 95% interval. A tie counts half.{level}"
    );
    section.table("improvement", "Probability of improvement", &caption, table);
}
