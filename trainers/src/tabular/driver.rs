//! The trainer of tabular learners: rounds of episodes in lockstep.

use super::lane::Lane;
use super::{Learner, Plan};
use crate::trainer::{decode, encode};
use crate::{Progress, Task, TrainError, Trainer};
use hexgym_env::{Game, Seed, WithGame};
use hexgym_minds::Blueprint;
use std::sync::Arc;

pub(super) fn start(task: &Task, plans: &[Plan], seed: Seed) -> Box<dyn Trainer> {
    task.game.specialise(Start { task, plans, seed })
}

struct Start<'a> {
    task: &'a Task,
    plans: &'a [Plan],
    seed: Seed,
}

impl WithGame for Start<'_> {
    type Output = Box<dyn Trainer>;

    fn with<G: Game + Clone>(self, game: &G) -> Box<dyn Trainer> {
        let Self { task, plans, seed } = self;
        Box::new(Driver {
            game: game.clone(),

            budget: task.episodes,
            played: 0,
            seed,
            learners: plans.iter().map(|plan| Learner::new(plan, game.spec())).collect(),
            lanes: (0..plans[0].shared.lockstep).map(|number| Lane::new(game, task, plans, number)).collect(),
        })
    }
}

struct Driver<G: Game> {
    game: G,

    budget: u64,
    played: u64,
    seed: Seed,
    /// The learner, then the rival.
    learners: Vec<Learner>,
    lanes: Vec<Lane<G>>,
}

impl<G: Game> Trainer for Driver<G> {
    /// A round's length depends on the budget and the game alone, never on when evaluations fall.
    fn next_round(&self) -> u64 {
        let longest = (2000 / self.game.spec().agents.len() as u64).clamp(1, 1000);
        let shortest = self.lanes.len() as u64;
        let length = 10u64.pow((self.budget / 1000).clamp(1, longest).ilog10());
        length.max(shortest).min(self.budget - self.played)
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        let episodes = self.next_round();
        let mut waiting = self.played..self.played + episodes;
        let (decisions_before, mut reward, mut finished) = (self.learners[0].decisions, 0.0, 0);
        while finished < episodes {
            for lane in &mut self.lanes {
                if !lane.playing {
                    let Some(index) = waiting.next() else { continue };
                    lane.begin(
                        &self.game,
                        &mut self.learners,
                        self.seed.child(index),
                        index as f64 / self.budget as f64,
                    );
                }
                if lane.episode.running() {
                    lane.advance(&self.game, &mut self.learners);
                }
                if !lane.episode.running() {
                    lane.finish(&self.game, &mut self.learners);
                    reward += lane.earned[self.learners[0].plan.faction];
                    finished += 1;
                }
            }
        }
        self.played += episodes;
        Ok(Progress { episodes, decisions: self.learners[0].decisions - decisions_before, reward })
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        Arc::new(self.learners[0].mind(self.game.spec()))
    }

    fn rival_mind(&self) -> Option<Arc<dyn Blueprint>> {
        Some(Arc::new(self.learners.get(1)?.mind(self.game.spec())))
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        [vec![("states_met", self.learners[0].states_met() as f64)], self.learners[0].rule.figures()].concat()
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.played, self.learners.iter().map(Learner::save).collect::<Vec<_>>()))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        let (played, learners): (u64, Vec<&[u8]>) = decode(saved)?;
        if played > self.budget || learners.len() != self.learners.len() {
            return Err(TrainError("the saved trainer had another task".to_owned()));
        }
        self.played = played;
        self.learners
            .iter_mut()
            .zip(learners)
            .try_for_each(|(learner, saved)| learner.load(self.game.spec(), saved))
    }
}
