//! Compares the trainers on equal budgets of episodes.

use super::Claim;
use super::claim::figure;
use super::runner::{Arm, StudyRunner};
use crate::base::Result;

/// The value that each trainer should reach in the duel, where the optimum is 0.829.
const MARKS: [(&str, f64); 7] = [
    ("q-learning", 0.77),
    ("sarsa", 0.75),
    ("weresarsa", 0.75),
    ("werewolf", 0.75),
    ("genetic", 0.65),
    ("differential-evolution", 0.65),
    ("cma-es", 0.65),
];

pub(super) fn judge(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    for (game, file) in [("duel", "figure.svg"), ("battle", "figure-battle.svg")] {
        let texts = [&format!("Every trainer in the {game}"), "training episodes", "value (mean of runs)"];
        let own = arms.iter().filter(|arm| arm.versus == game);
        runner.chart(file, texts, own.map(|arm| arm.line("value")))?;
    }
    let row = |arm: &Arm| {
        let ends = || arm.curves.0.iter().filter_map(|points| Some(points.last()?.value));
        let figures = [arm.last("value"), ends().fold(f64::MAX, f64::min), ends().fold(f64::MIN, f64::max)];
        (vec![arm.name.clone(), arm.versus.clone()], figures.to_vec())
    };
    runner.table("table.csv", "trainer,game,mean,lowest,highest", arms.iter().map(row))?;
    let claim = |arm: &Arm| {
        let (_, mark) = MARKS.iter().find(|(name, _)| *name == arm.name && arm.versus == "duel")?;
        let value = arm.last("value");
        let claim = format!("{} reaches {mark} in the duel", arm.name);
        Some(Claim::new(claim, "", figure(value), value >= *mark))
    };
    Ok(arms.iter().filter_map(claim).collect())
}
