//! The trainer for tabular learners. Each round plays its episodes in lockstep, that is, several side by side.

use super::players::TrainingPlayers;
use super::{Learner, TableRecipe};
use crate::support::checkpoint::{Encoded, decode, encode};
use crate::{Progress, Task, TrainError, Trainer};
use hexgym_env::lockstep::Lockstep;
use hexgym_env::{Game, Seed, WithGame};
use hexgym_minds::Blueprint;
use std::sync::Arc;

/// A tabular trainer that a population can control, by choosing how many episodes it plays and rewriting its table.
pub(super) trait PopulationMember: Trainer {
    fn practise(&mut self, episodes: u64) -> Progress;
    fn learner(&mut self) -> &mut Learner;
}

pub(super) fn start(task: &Task, recipes: &[TableRecipe], seed: Seed) -> Box<dyn PopulationMember> {
    task.game.specialise(Start { task, recipes, seed })
}

struct Start<'a> {
    task: &'a Task,
    recipes: &'a [TableRecipe],
    seed: Seed,
}

impl WithGame for Start<'_> {
    type Output = Box<dyn PopulationMember>;

    fn with<G: Game + Clone>(self, game: &G) -> Box<dyn PopulationMember> {
        let Self { task, recipes, seed } = self;
        let (players, slots) = (TrainingPlayers::new(game, task, recipes), recipes[0].shared.lockstep);
        Box::new(Driver {
            game: game.clone(),
            budget: task.episodes,
            round_length: task.round_length().max(slots as u64),
            played: 0,
            seed,
            lockstep: Lockstep::new(game, slots, players.has_lane_form()),
            players,
        })
    }
}

struct Driver<G: Game> {
    game: G,
    budget: u64,
    round_length: u64,
    played: u64,
    seed: Seed,
    players: TrainingPlayers,
    lockstep: Lockstep<G>,
}

impl<G: Game> PopulationMember for Driver<G> {
    fn practise(&mut self, episodes: u64) -> Progress {
        let before = self.players.learners[0].decisions;
        self.lockstep.play(&self.game, &mut self.players, self.seed, self.played..self.played + episodes);
        self.played += episodes;
        let reward = std::mem::take(&mut self.players.reward);
        Progress::new(episodes, self.players.learners[0].decisions - before, reward)
    }

    fn learner(&mut self) -> &mut Learner {
        &mut self.players.learners[0]
    }
}

impl<G: Game> Trainer for Driver<G> {
    fn next_round(&self) -> u64 {
        self.round_length.min(self.budget - self.played)
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        Ok(self.practise(self.next_round()))
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        Arc::new(self.players.learners[0].mind(self.game.spec()))
    }

    fn rival_mind(&self) -> Option<Arc<dyn Blueprint>> {
        Some(Arc::new(self.players.learners.get(1)?.mind(self.game.spec())))
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        [
            vec![("states_met", self.players.learners[0].states_met() as f64)],
            self.players.learners[0].rule.figures(),
        ]
        .concat()
    }

    fn save(&self) -> Vec<u8> {
        encode(&(
            self.played,
            self.players.learners.iter().map(Learner::save).map(Encoded).collect::<Vec<_>>(),
        ))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        let (played, learners): (u64, Vec<&[u8]>) = decode(saved)?;
        if played > self.budget || learners.len() != self.players.learners.len() {
            return Err(TrainError("the saved trainer had another task".to_owned()));
        }
        self.played = played;
        self.players
            .learners
            .iter_mut()
            .zip(learners)
            .try_for_each(|(learner, saved)| learner.load(self.game.spec(), saved))
    }
}
