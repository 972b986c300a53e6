//! A trainer: hill climbing over the numbers of any mind that has some, in any game.

use hexgym::env::gym::Tally;
use hexgym::env::input::{Node, Result};
use hexgym::env::{Game, Seed};
use hexgym::minds::Blueprint;
use hexgym::trainers::{Progress, Recipe, Setting, Task, TrainError, Trainer, evaluate, toml};
use std::sync::Arc;

pub const SETTINGS: &[Setting] = &[
    ("start", "the mind to begin from"),
    ("trials", "the episodes that each of two minds plays in a round"),
];

#[derive(Clone)]
struct Climb {
    task: Task,
    start: String,
    trials: u64,
    seed: Seed,
    rounds: u64,
    best: Arc<dyn Blueprint>,
}

pub fn read(table: &Node, task: &Task) -> Result<Box<dyn Recipe>> {
    let start = table.need("start")?;
    let best = task.minds.load(start.text()?, start.folder(), Some(&task.game));
    let best = best.map_err(|error| start.blame(error))?;
    task.lineup(&task.seatings[0], &*best).map_err(|error| start.blame(error))?;
    if best.parameters().is_empty() {
        return Err(start.error("this mind has no numbers to change"));
    }
    let trials = table.read_or("trials", 50, |trials| trials.whole(1..=1_000_000))?;
    let (task, start) = (task.clone(), start.text()?.to_owned());
    Ok(Box::new(Climb { task, start, trials, seed: Seed::new(0), rounds: 0, best }))
}

impl Recipe for Climb {
    fn settings(&self) -> toml::Table {
        let (start, trials) = (self.start.as_str(), self.trials as i64);
        toml::toml! {
            start = start
            trials = trials
        }
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        Box::new(Self { seed, ..self.clone() })
    }
}

impl Climb {
    fn values(&self) -> Vec<f64> {
        self.best.parameters().iter().map(|parameter| parameter.value).collect()
    }

    fn score(&self, mind: &dyn Blueprint, seed: Seed) -> Result<Tally> {
        let Task { game, faction, seatings, .. } = &self.task;
        let minds =
            self.task.lineup(&seatings[self.task.pool().draw(&mut seed.named("seating").rng())], mind)?;
        Ok(evaluate(game, &minds, *faction, seed, 0..self.trials, &|_| true).expect("nothing stops it"))
    }
}

impl Trainer for Climb {
    fn next_round(&self) -> u64 {
        let round = 2 * self.trials;
        if (self.rounds + 1) * round <= self.task.episodes { round } else { 0 }
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        // A round's chance comes from its number alone, so there is no generator to save.
        let seed = self.seed.child(self.rounds);
        let (mut rng, mut values) = (seed.named("change").rng(), self.values());
        let place = rng.below(values.len());
        values[place] += (2.0 * rng.unit() - 1.0) * 2.5 * self.best.parameters()[place].scale;
        let challenger = self.best.with_parameters(&values)?;

        let (old, new) = (self.score(&*self.best, seed)?, self.score(&*challenger, seed)?);
        if new.value() > old.value() {
            self.best = challenger;
        }
        self.rounds += 1;
        // A tally counts every agent's decisions, and the sides take turns.
        let decisions = (old.decisions + new.decisions) / self.task.game.spec().factions.len() as u64;
        Ok(Progress::new(2 * self.trials, decisions, old.reward + new.reward))
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.best.clone()
    }

    fn save(&self) -> Vec<u8> {
        let words = [self.rounds].into_iter().chain(self.values().into_iter().map(f64::to_bits));
        words.flat_map(u64::to_le_bytes).collect()
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        let Some((rounds, values)) = saved.as_chunks().0.split_first() else {
            return Err(TrainError("the saved trainer is empty".to_owned()));
        };
        self.rounds = u64::from_le_bytes(*rounds);
        self.best =
            self.best.with_parameters(&values.iter().copied().map(f64::from_le_bytes).collect::<Vec<_>>())?;
        Ok(())
    }
}
