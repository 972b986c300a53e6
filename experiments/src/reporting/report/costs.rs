//! The methods compared at equal cost: their curves against it, and the front of score against it.

use crate::base::{Error, Result};
use crate::comparing::ranking::{self, Cost};
use crate::comparing::{Comparison, Metric, Standing};
use crate::figures::{Cell, Row, Section, Table, chart};
use crate::stats::Estimate;
use hexgym_trainers::parallel;

/// Adds the figures. `standings` must not be empty.
pub(super) fn add(
    section: &mut Section,
    comparison: &dyn Comparison,
    metric: &Metric,
    standings: &[Standing],
    cost: Cost,
) -> Result<()> {
    let (grid, unit) = (comparison.grid(), cost.in_words());
    let priced = |standing: &Standing| {
        let unknown = || {
            Error::input(format!(
                "{} has runs with no {unit}: a study does not keep them, and neither did the first release or a run that has lost its timings.json",
                grid.method_label(standing.method)
            ))
        };
        Ok((cost.of(comparison, metric, standing).ok_or_else(unknown)?, standing.scores.estimate()))
    };
    let points: Vec<(f64, Estimate)> = parallel::map(standings, priced).into_iter().collect::<Result<_>>()?;
    let (leaders, shown) = chart::first_rows(standings);
    let caption = format!(
        "The same curves against {unit}. Each run is interpolated between its points, and a curve ends where its cheapest run does.{shown}"
    );
    let name = |figure: &str| format!("{figure}-{}", ["decisions", "seconds"][cost as usize]);
    section.figure(
        &name("curves"),
        &caption,
        ranking::chart_by_cost(comparison, metric, leaders, cost).legible_svg(),
    );

    let Some(best) = ranking::best(standings).filter(|_| standings.len() > 1) else { return Ok(()) };
    let front =
        front(&points.iter().map(|(cost, score)| (*cost, metric.merit(score.value))).collect::<Vec<_>>());
    let mut table = Table::new(["rank", "method", cost.column(), "iqm", "low", "high"]);
    for &index in &front {
        let row = Row::of([standings[index].rank]).with(grid.method_label(standings[index].method));
        table
            .add(row.with(Cell::Figure(points[index].0, [0, 3][cost as usize])).estimate(points[index].1, 3));
    }
    let named: Vec<_> = front.iter().map(|&index| (index, standings[index].rank.to_string())).collect();
    let (least, most) =
        points.iter().fold((f64::INFINITY, 0.0), |(least, most), (x, _)| (x.min(least), x.max(most)));
    let axes =
        [&format!("mean training {unit} of a run"), &ranking::scored(&metric.in_words(), &best.against)];
    let svg = chart::scatter(
        "Score against cost",
        axes.map(String::as_str),
        least > 0.0 && most > 5.0 * least,
        &points,
        &named,
    );
    let caption = format!("A method is on the front if none that scores as well took fewer {unit}.");
    section.figure(&name("front"), &format!("{caption} Those on it are marked with their ranks."), svg);
    section.table(&name("front"), &format!("The front of score against {unit}"), &caption, table);
    Ok(())
}

/// The indices of the Pareto front of these costs and merits, the cheapest first.
fn front(points: &[(f64, f64)]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&one, &other| {
        points[one].0.total_cmp(&points[other].0).then(points[other].1.total_cmp(&points[one].1))
    });
    let mut best = f64::NEG_INFINITY;
    order.retain(|&index| {
        let is_better = points[index].1 > best;
        best = best.max(points[index].1);
        is_better
    });
    order
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_front_has_what_nothing_cheaper_equals() {
        let points = [(3.0, 0.9), (1.0, 0.2), (1.0, 0.4), (2.0, 0.4), (4.0, 0.8), (2.5, 0.5)];
        assert_eq!(super::front(&points), [2, 5, 0]);
    }
}
