//! Playing one match, under scripted, trained or optimal play.

use super::counts;
use super::scenario::Scenario;
use super::usage::{Counter, Usage};
use crate::base::{Error, Result, Session, changes, each, misfit, rounded};
use crate::running::{Experiment, train_whole};
use crate::stats;
use crate::stats::{Estimate, Scores};
use hexgym_env::gym::Tally;
use hexgym_env::input::Node;
use hexgym_env::{AnyGame, Game, Seed};
use hexgym_minds::AnyMind;
use hexgym_trainers::{Solver, evaluate};
use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

/// How the minds that play both sides of a match are chosen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Play {
    /// Both sides play the equilibrium of a game that has at most `max_states` states.
    Optimal { max_states: usize },
    /// The mind with this name plays both sides.
    Mind(String),
    /// Each side has a mind of its own, the first side's first.
    Minds([String; 2]),
    /// For each of `seeds` seeds, each side trains by self-play for `budget` episodes, with this `kind` of trainer.
    Trained { kind: String, budget: u64, seeds: usize },
}

/// The result of one match.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The game's own name.
    pub game: String,
    /// The bodies of a duel, or the factions of a battle.
    pub sides: [String; 2],
    /// The match's value for the first side: its share of wins minus its share of losses.
    pub value: Estimate,
    /// The first side's results in the episodes played.
    pub tally: Tally,
    pub(crate) usage: Vec<Usage>,
}

impl Verdict {
    /// Whether most episodes were drawn. The value is then near 0, but says nothing of which side is stronger.
    pub fn is_stalemate(&self) -> bool {
        2 * self.tally.draws > self.tally.episodes()
    }
}

#[derive(Clone, Copy)]
pub(super) struct MatchRunner<'a> {
    pub session: &'a Session,
    pub play: &'a Play,
    /// The episodes in a match. With trained minds, each seed's pair of minds plays this many.
    pub episodes: u64,
    /// The warnings given so far. A search would otherwise repeat them at every try.
    pub warned: &'a Mutex<HashSet<String>>,
}

impl MatchRunner<'_> {
    pub fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        self.session.warn(warnings.into_iter().filter(|warning| warned.insert(warning.clone())));
    }

    /// Loads the game with the file's changes to its bodies and to its `count`s. Fails unless it has bodies and exactly two factions.
    pub fn game(&self, name: &str, file: &Node) -> Result<AnyGame> {
        let game = match file.get("count") {
            Some(_) => {
                counts::apply(Scenario::open(name, file.folder(), "a count")?, file).game(file.get("body"))?
            }
            None => changes::load_game(&self.session.registry, name, file.folder(), file.get("body"))?,
        };
        self.warn(file.folder().warnings());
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
        let (game, minds) = (self.game(name, file)?, &self.session.registry.minds);
        let stop = &self.session.stop;
        let named = |names: [&str; 2]| -> Result<_> {
            let sides = minds.load_sides(&game, &names, file.folder())?;
            self.warn(misfit::of_sides(&sides, &game)?);
            Ok(vec![minds.lineup(&game, &sides)?])
        };
        let (exact, lineups) = match self.play {
            Play::Optimal { max_states } => {
                // Loading `optimal` solves the game. Its value is then cheap to compute, as it reaches few states.
                let lineups = named([&format!("optimal:{max_states}"); 2].map(String::as_str))?;
                (Some(self.exact(&game, *max_states, &lineups[0])?), lineups)
            }
            Play::Mind(mind) => (None, named([mind; 2])?),
            Play::Minds([first, second]) => (None, named([first, second])?),
            Play::Trained { kind, budget, seeds } => {
                let (sides, seed) = (self.experiments(name, file, kind, *budget)?, seed.named("training"));
                let train = |index: usize| {
                    let Experiment { task, recipe, .. } = &sides[index % 2];
                    train_whole(task, &**recipe, seed.child(index as u64), stop)
                };
                let trained = each(2 * seeds, stop, |index| Ok((kind.clone(), train(index)?)))?;
                (None, trained.chunks(2).map(|pair| Ok(minds.lineup(&game, pair)?)).collect::<Result<_>>()?)
            }
        };
        let (spec, mut counter, mut total, mut values) =
            (game.spec(), Counter::default(), Tally::default(), Vec::new());
        for (index, lineup) in (0..).zip(lineups) {
            let (lineup, seed) = (counter.watch(spec, lineup)?, seed.named("evaluation").child(index));
            let tally = evaluate(&game, &lineup, 0, seed, 0..self.episodes, &|_| !stop.requested());
            let tally = tally.ok_or_else(|| stop.interrupted())?;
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
        self.session.advance(1);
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
        let stop = &self.session.stop;
        let keep_going = |_| !stop.requested();
        let solution = Solver::new(game).and_then(|solver| {
            solver.max_states(max_states).watch(&keep_going).solve([0, 1].map(|side| minds.get(side)))
        });
        let unsolved = |error| stop.unsolved(error, "`optimal:N`");
        Ok(Estimate::alone(rounded(solution.map_err(unsolved)?.value)))
    }

    /// One self-play experiment for each side of the game called `name`.
    fn experiments(&self, name: &str, file: &Node, kind: &str, budget: u64) -> Result<Vec<Experiment>> {
        // An experiment names its game, and the changed one has no file, so it is registered under a name.
        let (game, mut registry, mut experiments) =
            (self.game(name, file)?, self.session.registry.clone(), Vec::new());
        let (factions, name) = (game.spec().factions.clone(), "the-match");
        registry.games.add(name, "", move |_, _| Ok(game.clone()));
        for seat in &factions {
            let mut file = file.clone();
            ["body", "count"].iter().for_each(|key| _ = file.take(key));
            let texts = [("game", name), ("seat", seat), ("opponent", "self"), ("trainer.kind", kind)];
            for (key, text) in texts {
                file.set(key, &toml::Value::from(text).to_string(), "--train")?;
            }
            file.set("episodes", &budget.to_string(), "--budget")?;
            let experiment = Experiment::read(&file, &registry)?;
            self.warn(experiment.warnings.clone());
            experiments.push(experiment);
        }
        Ok(experiments)
    }
}

impl Play {
    /// Who plays, in a few words.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Optimal { .. } => "optimal".to_owned(),
            Self::Mind(mind) => mind.clone(),
            Self::Minds([first, second]) => format!("{first} against {second}"),
            Self::Trained { kind, .. } => format!("trained by {kind}"),
        }
    }
}
