//! Dynamic scripting against static tactics: how soon it takes the lead, and whether scaling keeps the match even.

use super::Claim;
use super::claim::figure;
use super::runner::{Arm, StudyRunner, mean};
use crate::base::Result;
use crate::comparing::Metric;
use crate::figures::Bars;
use crate::running::Point;
use std::ops::RangeInclusive;

const TURNING_POINTS: RangeInclusive<f64> = 13.0..=53.0;
const EVEN: RangeInclusive<f64> = 45.0..=55.0;
/// The first encounters, up to this many, are a warm-up and are not scored.
const UNSCORED: u64 = 50;

pub(super) fn turning_points(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    let (title, y_label) =
        ("Dynamic scripting against static tactics", "wins minus losses while learning (mean of runs)");
    let lines = arms.iter().map(|arm| arm.named_line(&arm.versus, "training_value"));
    runner.chart("figure.svg", [title, "encounters", y_label], lines)?;
    let metric = Metric::from("turning_point".to_owned());
    let claim = |arm: &Arm| {
        let ends = || arm.curves.0.iter().filter_map(|points| points.last());
        let turning_point = mean(ends().map(|end| metric.figure(end)));
        let never = ends().filter(|end| end.figure(metric.column()).is_nan()).count();
        let remark = if never > 0 { format!(" or more ({never} runs reached none)") } else { String::new() };
        let claim = format!("the mean turning point against {} lies in the published range", arm.versus);
        within(claim, TURNING_POINTS, turning_point, &remark)
    };
    Ok(arms.iter().map(claim).collect())
}

pub(super) fn scaling(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    let scalings: Vec<&[Arm]> = arms.chunk_by(|a, b| a.name == b.name).collect();
    let groups = scalings[0].iter().map(|arm| &arm.versus);
    let mut bars = Bars::new("Difficulty scaling", "% won of the last 100 encounters", groups);
    for arms in &scalings {
        bars = bars.with(&arms[0].name, arms.iter().map(percent_won));
    }
    runner.write("figure.svg", bars.svg())?;
    let rows = arms.iter().map(|arm| (vec![arm.name.clone(), arm.versus.clone()], vec![percent_won(arm)]));
    runner.table("wins.csv", "scaling,versus,percent_won", rows)?;
    let claim = |arm: &Arm| {
        let claim = format!("top culling keeps the percent won against {} even", arm.versus);
        within(claim, EVEN, percent_won(arm), "")
    };
    Ok(arms.iter().filter(|arm| arm.name == "top-culling").map(claim).collect())
}

/// A claim that the measured number lies in the published range.
fn within(claim: String, range: RangeInclusive<f64>, measured: f64, remark: &str) -> Claim {
    let published = format!("{} to {}", range.start(), range.end());
    Claim::new(claim, &published, figure(measured) + remark, range.contains(&measured))
}

/// The percentage of training encounters won after the first `UNSCORED`. A draw counts as half a win.
fn percent_won(arm: &Arm) -> f64 {
    let scored = |points: &[Point]| {
        let late = points.iter().filter(|point| point.episodes > UNSCORED);
        mean(late.map(|point| point.figure("training_value")))
    };
    50.0 * (1.0 + arm.mean(scored))
}
