//! The leading armies of a roster under other kinds of play.

use super::super::opinions::{SCRIPTS, TRAINER};
use super::armies::Army;
use super::equilibrium::Equilibrium;
use super::field::Field;
use super::ladder::Ladder;
use super::{Play, Roster};
use crate::base::{Error, Result};
use crate::running::{Experiment, train_whole};
use crate::stats::{self, Estimate};
use hexgym_env::input::Node;
use hexgym_minds::Side;
use hexgym_trainers::evaluate;

/// A mind trains on at most this many of the finalists' battles, which is the limit of an experiment's list of games.
const MOST_BATTLES: usize = 64;
/// By default it trains for the episodes that make about this many decisions, of both sides.
const DECISIONS: u64 = 10_000_000;
const EPISODES_OF_CHECK: u64 = 1000;

pub(super) struct Opinion {
    pub play: String,
    /// The equilibrium among the finalists.
    pub equilibrium: Equilibrium,
    /// For a trained mind, its value against the mind that it trained against, which says how well it plays.
    pub skill: Option<Estimate>,
}

/// The armies of the mix, and the best one with and without each body.
fn finalists(equilibrium: &Equilibrium, bodies: usize) -> Vec<Army> {
    let by_body = (0..bodies).flat_map(|body| [true, false].map(|has| equilibrium.best(body, has))).flatten();
    let mut armies: Vec<Army> = equilibrium
        .picked()
        .map(|(army, _)| army)
        .chain(by_body.map(|index| equilibrium.armies[index]))
        .collect();
    armies.sort();
    armies.dedup();
    armies
}

impl Roster<'_> {
    /// What the other scripts and a trained mind make of the finalists of `equilibrium`. `length` is the mean number of
    /// decisions in a battle.
    pub fn opinions(&self, field: &Field, equilibrium: &Equilibrium, length: u64) -> Result<Vec<Opinion>> {
        let (armies, mut opinions) = (finalists(equilibrium, field.bodies.len()), Vec::new());
        let mut ask = |play: String, mind: Result<(Side, Option<Estimate>)>| {
            self.session.begin(&play, 1);
            let solve = |(mind, skill): (Side, _)| {
                let mut ladder = Ladder::new(
                    self.session,
                    field,
                    &mind,
                    self.seed.named(&play),
                    (self.episodes / 4).max(2),
                );
                Ok((ladder.round_robin(&armies)?, skill))
            };
            match mind.and_then(solve) {
                Ok((equilibrium, skill)) => opinions.push(Opinion { play, equilibrium, skill }),
                Err(Error::Input(cause))
                    if !self.session.stop.requested() && self.settings.play.is_none() =>
                {
                    self.session.warn([format!("there is no verdict for {play}: {cause}")]);
                }
                Err(error) => return Err(error),
            }
            Ok(())
        };
        for name in SCRIPTS.into_iter().filter(|name| *name != self.mind.0) {
            ask(name.to_owned(), self.load(name).map(|mind| (mind, None)))?;
        }
        let (kind, budget) = match &self.settings.play {
            Some(Play::Trained { kind, budget, .. }) => (kind.as_str(), *budget),
            _ => (TRAINER, (DECISIONS / length.max(1)).clamp(1000, 100_000) / 1000 * 1000),
        };
        self.session.begin("training", 1);
        ask(format!("trained by {kind}"), self.train(field, &armies, kind, budget))?;
        Ok(opinions)
    }

    /// Trains one mind on a mixture of the armies' battles, against the roster's own mind.
    fn train(
        &self,
        field: &Field,
        armies: &[Army],
        kind: &str,
        budget: u64,
    ) -> Result<(Side, Option<Estimate>)> {
        // Each army meets the one after it, then the one after that, and so on, in both seats, so that every battle
        // is played from both sides and an equal player would score 0.
        let pair = |index: usize| {
            let (army, turn) = (index % armies.len(), index / armies.len());
            let pair = [army, army + 1 + turn / 2].map(|place| armies[place % armies.len()]);
            [pair[turn % 2], pair[1 - turn % 2]]
        };
        let (mut registry, mut names) = (self.session.registry.clone(), Vec::new());
        for index in 0..(2 * armies.len() * (armies.len() - 1).min(MOST_BATTLES / armies.len() / 2).max(1))
            .min(MOST_BATTLES)
        {
            let (game, name) = (field.game(pair(index))?, format!("battle-{index}"));
            registry.games.add(&name, "", move |_, _| Ok(game.clone()));
            names.push(name);
        }
        let (mut file, opponent): (Node, _) = (self.file.clone(), self.mind.0.as_str());
        file.take("body");
        let keys: [(_, toml::Value); 4] = [
            ("game", names.into()),
            ("opponent", opponent.into()),
            ("episodes", (budget as i64).into()),
            ("trainer.kind", kind.into()),
        ];
        keys.iter().try_for_each(|(key, value)| file.set(key, &value.to_string(), "--train"))?;
        let Experiment { task, recipe, .. } = Experiment::read(&file, &registry)?;
        let (stop, seed) = (&self.session.stop, self.seed.named("training"));
        let mind = (kind.to_owned(), train_whole(&task, &*recipe, seed, stop)?);
        let lineup = task.lineup(&task.seatings[0], &*mind.1)?;
        let tally =
            evaluate(&task.game, &lineup, task.faction, seed.named("check"), 0..EPISODES_OF_CHECK, &|_| {
                !stop.requested()
            });
        Ok((mind, Some(stats::value(&tally.ok_or_else(|| stop.interrupted())?))))
    }
}
