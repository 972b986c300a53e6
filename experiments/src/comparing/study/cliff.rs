//! Sutton and Barto's example 6.6: Q-learning finds the best path, and SARSA earns more on the way.

use super::Claim;
use super::runner::{Arm, StudyRunner, mean};
use crate::base::Result;
use crate::figures::Chart;

const LAST_EPISODES: usize = 100;

pub(super) fn judge(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    let mut chart = Chart::new("Cliff walking", "episodes", "reward during the episode (mean of runs)");
    (chart.series, chart.floor) = (arms.iter().map(|arm| arm.line("training_value")).collect(), -100.0);
    runner.write("figure.svg", chart.svg())?;

    let earned = |arm: &Arm| {
        arm.mean(|points| {
            mean(points.iter().rev().take(LAST_EPISODES).map(|point| point.figure("training_value")))
        })
    };
    let (q_learning, sarsa) = (earned(&arms[0]), earned(&arms[1]));
    Ok(vec![
        Claim::near("Q-learning's greedy path is the one along the edge", -13.0, 0.0, arms[0].last("value")),
        Claim::above("SARSA earns more than Q-learning while they learn", sarsa, q_learning),
        Claim::near("Q-learning's reward in the last 100 episodes", -50.0, 10.0, q_learning),
        Claim::near("SARSA's reward in the last 100 episodes", -25.0, 10.0, sarsa),
    ])
}
