//! Bowling and Veloso's matrix games: in self-play WoLF-PHC converges to the equilibrium, and PHC cycles around it.

use super::Claim;
use super::claim::figure;
use super::runner::{Arm, Figures, Run, StudyRunner};
use crate::base::Result;
use crate::figures::Series;
use crate::running::Point;
use hexgym_env::{Game, Mind};

pub(super) fn judge(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(policies)?;
    let (pennies, rock) = arms.split_at(2);
    let first_run =
        |arm: &Arm, at: fn(&Point) -> (f64, f64)| Series::line(&arm.name, arm.curves.0[0].iter().map(at));
    let texts = ["Matching pennies: the first player, in the first run", "steps", "chance of heads"];
    let line = |arm| first_run(arm, |point| (point.episodes as f64, point.figure("first_action")));
    runner.chart("figure.svg", texts, pennies.iter().rev().map(line))?;
    let title = "Rock, paper, scissors: the first player, in the first run";
    let line = |arm| first_run(arm, |point| (point.figure("first_action"), point.figure("second_action")));
    let texts = [title, "chance of rock", "chance of paper"];
    runner.chart("figure-rock-paper-scissors.svg", texts, rock.iter().rev().map(line))?;

    let claims = arms.iter().map(|arm| {
        let (start, end) = (arm.mean(|points| points[0].figure("distance")), arm.last("distance"));
        let (claim, holds) = if arm.name.contains("wolf") {
            ("closes in on the equilibrium (to under a quarter of its first distance)", end < start / 4.0)
        } else {
            ("keeps circling (at over half of its first distance)", end > start / 2.0)
        };
        let measured = format!("from {} to {}", figure(start), figure(end));
        Claim::new(format!("{} {claim}", arm.name), "yes", measured, holds)
    });
    Ok(claims.collect())
}

/// The first player's action probabilities, and the sum of both players' total-variation distances from uniform play,
/// which is the equilibrium of both games.
fn policies(run: &Run) -> Result<Figures> {
    let game = &run.experiment.task.game;
    let (spec, state) = (game.spec(), game.new_state());
    let mut chances = [0, 1].map(|agent| vec![0.0; spec.role_of(agent).actions.len()]);
    for (agent, mind) in [run.trainer.mind()].into_iter().chain(run.trainer.rival_mind()).enumerate() {
        if run.episodes == 0 {
            // An untrained table plays uniformly, so read the initial policy from the settings instead.
            let start = &run.experiment.resolved[["trainer", "opponent"][agent]]["policy"];
            let chance = |action: &String| start[action].as_float().expect("a resolved weight");
            chances[agent] = spec.role_of(agent).actions.iter().map(chance).collect();
        } else {
            mind.bind(spec, agent)?.chances(&game.view(&state, agent), &mut chances[agent]);
        }
    }
    let even = 1.0 / chances[0].len() as f64;
    let distance = chances.iter().flatten().map(|chance| (chance - even).abs()).sum::<f64>() / 2.0;
    Ok(vec![("first_action", chances[0][0]), ("second_action", chances[0][1]), ("distance", distance)])
}
