//! The soccer experiments of Littman (1994) and of Bowling and Veloso (2001).

use super::Claim;
use super::runner::{Arm, Run, StudyRunner};
use crate::base::{Error, Result};
use crate::figures::Bars;
use hexgym_env::gym::{Tally, play};
use hexgym_env::input::Folder;
use hexgym_env::{AnyGame, Game, Random, Seed};
use hexgym_minds::Blueprint;
use hexgym_trainers::{Player, Solver, Task};

const TITLE: &str = "Soccer: against a Q-learner trained to beat it";
const Y_LABEL: &str = "percent of finished games won";
const TEST_STEPS: u64 = 100_000;
/// Littman's results for each arm: the percentage won and the games finished against `random`, and the percentage won
/// against its challenger.
const LITTMAN: [[f64; 3]; 4] =
    [[99.3, 6500.0, 35.0], [99.3, 7200.0, 37.5], [99.4, 11300.0, 0.0], [99.5, 8600.0, 0.0]];
const MINIMAX_Q: f64 = LITTMAN[1][2];
/// Bowling and Veloso challenge a mind five times in the 250 matches that follow its training.
const CHALLENGED_MATCHES: u64 = 250;

pub(super) fn littman(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let test = Test::new(runner)?;
    let arms = runner.train(|run| {
        let mut figures = [f64::NAN; 4];
        if run.episodes == run.experiment.task.episodes {
            let mind = run.trainer.mind();
            let tally = test.play(&*mind, &Random, run.seed)?;
            let games = ((tally.wins + tally.losses) * TEST_STEPS) as f64 / tally.ticks as f64;
            figures = [percent_won(&tally), games, test.challenge(run, &*mind)?, test.worst_case(&*mind)?];
        }
        Ok(["won_against_random", "games_against_random", "won_against_challenger", "worst_case_value"]
            .into_iter()
            .zip(figures)
            .collect())
    })?;
    let bars = Bars::new(TITLE, Y_LABEL, arms.iter().map(|arm| &arm.name))
        .with("published", LITTMAN.map(|[.., won]| won))
        .with("measured", arms.iter().map(|arm| arm.last("won_against_challenger")));
    runner.write("figure.svg", bars.svg())?;

    let mut claims = Vec::new();
    for (arm, [won, games, challenged]) in arms.iter().zip(LITTMAN) {
        let claim = |what, published, tolerance, column| {
            Claim::near(&format!("{}: {what}", arm.name), published, tolerance, arm.last(column))
        };
        claims.push(claim("percent won against random", won, 1.0, "won_against_random"));
        let tolerance = games * 15.0 / 100.0;
        claims.push(claim("games finished against random", games, tolerance, "games_against_random"));
        claims.push(claim("percent won against its challenger", challenged, 5.0, "won_against_challenger"));
    }
    Ok(claims)
}

pub(super) fn wolf(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let test = Test::new(runner)?;
    let arms = runner.train(|run| {
        let due = run.episodes + CHALLENGED_MATCHES > run.experiment.task.episodes;
        let figures = if due {
            let mind = run.trainer.mind();
            [test.challenge(run, &*mind)?, test.worst_case(&*mind)?]
        } else {
            [f64::NAN; 2]
        };
        Ok(["won_against_challenger", "worst_case_value"].into_iter().zip(figures).collect())
    })?;
    let worst = |arm: &Arm| {
        arm.mean(|points| {
            points.iter().map(|point| point.figure("won_against_challenger")).fold(f64::NAN, f64::min)
        })
    };
    let won: Vec<f64> = arms.iter().map(worst).collect();
    let groups = ["minimax-q (published)"].into_iter().chain(arms.iter().map(|arm| arm.name.as_str()));
    let bars = Bars::new(TITLE, Y_LABEL, groups)
        .with("the worst of five challenges (mean of runs)", [MINIMAX_Q].into_iter().chain(won.clone()));
    runner.write("figure.svg", bars.svg())?;
    Ok(vec![
        Claim::above("WoLF-PHC wins more than PHC with the losing step", won[0], won[1]),
        Claim::above("WoLF-PHC wins more than PHC with the winning step", won[0], won[2]),
        Claim::above("WoLF-PHC gains from twice the training", won[3], won[0]),
        Claim::near("WoLF-PHC's percent won is near minimax-Q's", MINIMAX_Q, 10.0, won[0]),
    ])
}

fn percent_won(tally: &Tally) -> f64 {
    100.0 * tally.wins as f64 / (tally.wins + tally.losses) as f64
}

/// Littman's test of a frozen mind: it plays `TEST_STEPS` steps against an opponent, without learning.
struct Test<'a> {
    runner: &'a StudyRunner<'a>,
    game: AnyGame,
}

impl<'a> Test<'a> {
    fn new(runner: &'a StudyRunner) -> Result<Self> {
        let name = runner.file.need("scoring")?.need("game")?.text()?;
        Ok(Self { runner, game: runner.session.registry.games.load(name, &Folder::default())? })
    }

    fn play(&self, first: &dyn Blueprint, second: &dyn Blueprint, seed: Seed) -> Result<Tally> {
        let mut minds = [first.bind(self.game.spec(), 0)?, second.bind(self.game.spec(), 1)?];
        let mut tally = Tally::default();
        while tally.ticks < TEST_STEPS {
            tally +=
                play(&self.game, &mut minds, 0, seed.named("test"), tally.episodes()..tally.episodes() + 10);
        }
        Ok(tally)
    }

    /// The mind's exact value against its best response, which is 0 for a mind that cannot be exploited.
    fn worst_case(&self, mind: &dyn Blueprint) -> Result<f64> {
        let mind = mind.bind(self.game.spec(), 0)?;
        let solution = Solver::new(&self.game).and_then(|solver| solver.solve([Some(&mind), None]));
        Ok(solution.map_err(|error| Error::Failed(error.to_string()))?.value)
    }

    /// The percent that `champion` wins against a learner that has trained against it.
    fn challenge(&self, run: &Run, champion: &dyn Blueprint) -> Result<f64> {
        let (scoring, game) = (self.runner.file.need("scoring")?, &run.experiment.task.game);
        let seating = vec![Player::Fixed(champion.bind(game.spec(), 0)?), Player::Learner];
        let budget = scoring.need("episodes")?.whole(1..=u64::from(u32::MAX))?;
        let task = Task::new(game.clone(), 1, vec![seating], budget);
        let recipe = self.runner.session.registry.trainers.read(scoring.need("challenger")?, None, &task)?;
        let mut challenger = recipe.start(run.seed.named("challenger"));
        while challenger.next_round() > 0 {
            challenger.round()?;
        }
        Ok(percent_won(&self.play(champion, &*challenger.mind(), run.seed)?))
    }
}
