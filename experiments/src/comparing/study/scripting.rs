//! Dynamic scripting against static tactics: how soon it takes the lead, and whether it can be held level.

use super::Claim;
use super::claim::figure;
use super::runner::{Arm, StudyRunner, mean};
use crate::base::{Result, cell, rounded, to_csv};
use crate::comparing::Metric;
use crate::figures::{Bars, Chart};
use crate::running::Point;
use std::ops::RangeInclusive;

const TURNING_POINTS: RangeInclusive<f64> = 13.0..=53.0;
const EVEN: RangeInclusive<f64> = 45.0..=55.0;
/// The number of first encounters, which only train and are not scored.
const UNSCORED: u64 = 50;

pub(super) fn turning_points(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    let mut chart = Chart::new(
        "Dynamic scripting against static tactics",
        "encounters",
        "wins minus losses while learning (mean of runs)",
    );
    chart.series.extend(arms.iter().map(|arm| arm.named_line(&arm.versus, "training_value")));
    runner.write("figure.svg", chart.svg())?;
    let metric = Metric::from("turning_point".to_owned());
    let claim = |arm: &Arm| {
        let ends = || arm.curves.0.iter().filter_map(|points| points.last());
        let turning_point = mean(ends().map(|end| metric.figure(end)));
        let never = ends().filter(|end| end.figure(metric.column()).is_nan()).count();
        let remark = if never > 0 { format!(" or more ({never} runs reached none)") } else { String::new() };
        Claim::new(
            format!("the mean turning point against {} lies in the published range", arm.versus),
            format!("{} to {}", TURNING_POINTS.start(), TURNING_POINTS.end()),
            figure(turning_point) + &remark,
            TURNING_POINTS.contains(&turning_point),
        )
    };
    Ok(arms.iter().map(claim).collect())
}

pub(super) fn scaling(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    let scalings: Vec<&[Arm]> = arms.chunk_by(|a, b| a.name == b.name).collect();
    let mut bars = Bars::new(
        "Difficulty scaling",
        "% won of the last 100 encounters",
        scalings[0].iter().map(|arm| &arm.versus),
    );
    for arms in &scalings {
        bars = bars.with(&arms[0].name, arms.iter().map(percent_won));
    }
    runner.write("figure.svg", bars.svg())?;
    let rows =
        arms.iter().map(|arm| vec![arm.name.clone(), arm.versus.clone(), cell(rounded(percent_won(arm)))]);
    runner.write(
        "wins.csv",
        to_csv([["scaling", "versus", "percent_won"].map(str::to_owned).to_vec()].into_iter().chain(rows)),
    )?;
    let claim = |arm: &Arm| {
        Claim::new(
            format!("top culling keeps the percent won against {} even", arm.versus),
            format!("{} to {}", EVEN.start(), EVEN.end()),
            figure(percent_won(arm)),
            EVEN.contains(&percent_won(arm)),
        )
    };
    Ok(arms.iter().filter(|arm| arm.name == "top-culling").map(claim).collect())
}

/// The percentage of training encounters won after the first `UNSCORED`. A draw counts as half a win.
fn percent_won(arm: &Arm) -> f64 {
    let scored = |points: &[Point]| {
        mean(
            points
                .iter()
                .filter(|point| point.episodes > UNSCORED)
                .map(|point| point.figure("training_value")),
        )
    };
    50.0 * (1.0 + arm.mean(scored))
}
