//! Playing one match, under scripted, trained or optimal play.

use super::usage::{Counter, Usage};
use crate::base::{Error, Registry, Result, Stop, changes, count, counted, each, misfit, rounded};
use crate::running::Experiment;
use crate::stats;
use crate::stats::{Estimate, Scores};
use hexgym_env::gym::Tally;
use hexgym_env::input::Node;
use hexgym_env::{AnyGame, Game, Seed};
use hexgym_minds::AnyMind;
use hexgym_trainers::{Solver, evaluate};
use indicatif::ProgressBar;
use std::fmt;

/// How the minds that play both sides of a match are chosen.
#[derive(Debug)]
pub(crate) enum Play {
    Optimal {
        max_states: usize,
    },
    Mind(String),
    /// For each seed, each side trains a mind against itself.
    Trained {
        kind: String,
        budget: u64,
        seeds: usize,
    },
}

impl fmt::Display for Play {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Optimal { .. } => write!(
                formatter,
                "Both sides play optimally. A value is the solver's, unless episodes were cut off."
            ),
            Self::Mind(name) => write!(formatter, "{name} plays both sides."),
            Self::Trained { kind, budget, seeds } => {
                write!(
                    formatter,
                    "Each side trains by {kind} for {} episodes of self-play, and values are the IQM of {}.",
                    count(*budget),
                    counted(*seeds, "seed")
                )
            }
        }
    }
}

pub(crate) struct Verdict {
    pub game: String,
    /// The bodies of a duel, or the factions of a battle.
    pub sides: [String; 2],
    /// The match's value for the first side: its share of wins minus its share of losses.
    pub value: Estimate,
    pub tally: Tally,
    pub usage: Vec<Usage>,
}

impl Verdict {
    /// Whether most episodes were drawn. The value is then near 0, but says nothing of which side is stronger.
    pub fn is_stalemate(&self) -> bool {
        2 * self.tally.draws > self.tally.episodes()
    }
}

pub(crate) struct MatchRunner<'a> {
    pub registry: &'a Registry,
    pub play: &'a Play,
    /// What `--set` gave: a `[body]` table and a `[trainer]` table.
    pub file: &'a Node,
    /// The number of episodes that each lineup plays.
    pub episodes: u64,
    pub stop: &'a Stop,
    /// The progress bar, which counts matches.
    pub bar: &'a ProgressBar,
    pub warn: &'a (dyn Fn(&str) + Sync),
}

impl MatchRunner<'_> {
    /// Loads the game. Fails unless it has bodies and exactly two factions.
    pub fn game(&self, name: &str, file: &Node) -> Result<AnyGame> {
        let game = changes::load_game(self.registry, name, file.folder(), file.get("body"))?;
        file.folder().warnings().iter().for_each(|warning| (self.warn)(warning));
        match game.spec() {
            spec if spec.bodies.is_empty() => Err(Error::input(format!("{name} has no bodies to balance"))),
            spec if spec.factions.len() != 2 => Err(Error::input(format!(
                "{name} has {} factions, and a match to balance has two",
                spec.factions.len()
            ))),
            _ => Ok(game),
        }
    }

    pub fn verdict(&self, name: &str, file: &Node, seed: Seed) -> Result<Verdict> {
        let (game, minds) = (self.game(name, file)?, &self.registry.minds);
        let named = |mind: &str| -> Result<_> {
            let sides = minds.load_sides(&game, &[mind; 2], file.folder())?;
            misfit::of_sides(&sides, &game)?.iter().for_each(|warning| (self.warn)(warning));
            Ok(vec![minds.lineup(&game, &sides)?])
        };
        let (exact, lineups) = match self.play {
            Play::Optimal { max_states } => {
                // Loading `optimal` solves the game. Valuing that play afterwards visits only a few of the states.
                let lineups = named(&format!("optimal:{max_states}"))?;
                (Some(self.exact(&game, *max_states, &lineups[0])?), lineups)
            }
            Play::Mind(mind) => (None, named(mind)?),
            Play::Trained { kind, budget, seeds } => {
                (None, self.train(name, file, kind, *budget, *seeds, seed)?)
            }
        };
        let (spec, mut counter, mut total, mut values) =
            (game.spec(), Counter::default(), Tally::default(), Vec::new());
        for (index, lineup) in (0..).zip(lineups) {
            let (lineup, seed) = (counter.watch(spec, lineup), seed.named("evaluation").child(index));
            let tally = evaluate(&game, &lineup, 0, seed, 0..self.episodes, &|_| !self.stop.requested());
            let tally = tally.ok_or_else(|| self.stop.interrupted())?;
            values.push(tally.value());
            total += tally;
        }
        let sampled = || match self.play {
            Play::Trained { .. } => Scores::new([values]).within([-1.0, 1.0]).estimate(),
            _ => stats::value(&total),
        };
        let side = |faction: usize| match spec.agents[faction].body.filter(|_| spec.name.starts_with("duel:"))
        {
            Some(body) => spec.bodies[body].name.clone(),
            None => spec.factions[faction].clone(),
        };
        self.bar.inc(1);
        Ok(Verdict {
            game: spec.name.clone(),
            sides: [0, 1].map(side),
            // The solver ignores the cut-off, so its value is used only if no episode was cut off.
            value: exact.filter(|_| total.cut_off == 0).unwrap_or_else(sampled),
            tally: total,
            usage: counter.usage(spec),
        })
    }

    fn exact(&self, game: &AnyGame, max_states: usize, minds: &[AnyMind]) -> Result<Estimate> {
        let keep_going = |_| !self.stop.requested();
        let solution = Solver::new(game).and_then(|solver| {
            solver.max_states(max_states).watch(&keep_going).solve([0, 1].map(|side| minds.get(side)))
        });
        let unsolved = |error| self.stop.unsolved(error, "`optimal:N`");
        Ok(Estimate::alone(rounded(solution.map_err(unsolved)?.value)))
    }

    /// Trains each side by self-play, and returns one lineup for each seed.
    fn train(
        &self,
        name: &str,
        file: &Node,
        kind: &str,
        budget: u64,
        seeds: usize,
        seed: Seed,
    ) -> Result<Vec<Vec<AnyMind>>> {
        let (game, mut experiments) = (self.game(name, file)?, Vec::new());
        for seat in &game.spec().factions {
            let mut file = file.clone();
            for (key, text) in [("game", name), ("seat", seat), ("opponent", "self"), ("trainer.kind", kind)]
            {
                file.set(key, &toml::Value::from(text).to_string(), "--train")?;
            }
            file.set("episodes", &budget.to_string(), "--budget")?;
            let experiment = Experiment::read(&file, self.registry)?;
            experiment.warnings.iter().for_each(|warning| (self.warn)(warning));
            experiments.push(experiment);
        }
        let sides = each(2 * seeds, self.stop, |index| {
            let (mut trainer, mut done) =
                (experiments[index % 2].recipe.start(seed.named("training").child(index as u64)), 0);
            while (1..=budget.saturating_sub(done)).contains(&trainer.next_round()) {
                if self.stop.requested() {
                    return Err(self.stop.interrupted());
                }
                let round = trainer.round().map_err(|error| {
                    if self.stop.requested() { self.stop.interrupted() } else { error.into() }
                });
                done += round?.episodes;
            }
            Ok((kind.to_owned(), trainer.mind()))
        })?;
        sides.chunks(2).map(|sides| Ok(self.registry.minds.lineup(&game, sides)?)).collect()
    }
}
