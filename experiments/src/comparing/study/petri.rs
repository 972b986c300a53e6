//! Tests whether a Petri-net mind is harder to beat when its usage guides its rewriting than when rewriting is random.

use super::Claim;
use super::claim::figure;
use super::runner::{Arm, StudyRunner, mean};
use crate::base::Result;
use crate::stats::Estimate;

/// The percentage of games that people won in the paper, against guided rewriting and against random rewriting.
const PUBLISHED: [f64; 2] = [53.0, 70.0];

pub(super) fn judge(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    let texts = ["Rewriting a Petri net", "games", "wins minus losses while rewritten (mean of runs)"];
    let line = |arm: &Arm| arm.named_line(&format!("{}, against {}", arm.name, arm.versus), "training_value");
    runner.chart("figure.svg", texts, arms.iter().map(line))?;

    let (guided, random) = arms.split_at(arms.len() / 2);
    let (mut rows, mut claims) = (Vec::new(), Vec::new());
    for (guided, random) in guided.iter().zip(random) {
        let runs = [guided, random].map(percents_lost);
        let [against_guided, against_random] = runs.each_ref().map(|runs| mean(runs.iter().copied()));
        // The arms share their seeds, so runs are compared in pairs.
        let gap = Estimate::of_mean(
            &runs[1].iter().zip(&runs[0]).map(|(random, guided)| random - guided).collect::<Vec<_>>(),
        );
        let verdict = match gap {
            _ if gap.low.is_nan() => "; so few runs cannot tell them apart".to_owned(),
            Estimate { low, high, .. } => {
                let told =
                    if low > 0.0 || high < 0.0 { "tells them apart" } else { "cannot tell them apart" };
                format!("; the gap's 95% interval, {low:.1} to {high:.1}, {told}")
            }
        };
        let claim = "the stand-in wins a smaller percent against guided rewriting than against random";
        let published = format!("{} against {}", PUBLISHED[0], PUBLISHED[1]);
        let measured = format!("{} against {}{verdict}", figure(against_guided), figure(against_random));
        claims.push(Claim::new(format!("{}: {claim}", guided.versus), &published, measured, gap.low > 0.0));
        rows.push((
            vec![guided.versus.clone()],
            vec![against_guided, against_random, gap.value, gap.low, gap.high],
        ));
    }
    runner.table("wins.csv", "stand_in,against_guided,against_random,difference,low,high", rows)?;
    Ok(claims)
}

/// For each run, the percent of its games that the net lost. A draw counts as half.
fn percents_lost(arm: &Arm) -> Vec<f64> {
    let lost = |points: &Vec<crate::running::curves::Point>| {
        50.0 * (1.0 - mean(points.iter().map(|point| point.figure("training_value"))))
    };
    arm.curves.0.iter().map(lost).collect()
}
