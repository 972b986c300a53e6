//! The trainer of tabular learners: rounds of episodes in lockstep.

use super::lane::Lane;
use super::{Learner, Plan};
use crate::trainer::{decode, encode};
use crate::{Progress, Task, TrainError, Trainer};
use hexgym_env::{Game, Seed, WithGame};
use hexgym_minds::Blueprint;
use std::sync::Arc;

/// A trainer whose rounds and table someone else may take charge of.
pub(super) trait Pupil: Trainer {
    fn practise(&mut self, episodes: u64) -> Progress;
    fn learner(&mut self) -> &mut Learner;
}

pub(super) fn start(task: &Task, plans: &[Plan], seed: Seed) -> Box<dyn Pupil> {
    task.game.specialise(Start { task, plans, seed })
}

struct Start<'a> {
    task: &'a Task,
    plans: &'a [Plan],
    seed: Seed,
}

impl WithGame for Start<'_> {
    type Output = Box<dyn Pupil>;

    fn with<G: Game + Clone>(self, game: &G) -> Box<dyn Pupil> {
        let Self { task, plans, seed } = self;
        Box::new(Driver {
            game: game.clone(),
            budget: task.episodes,
            round_length: task.round_length(),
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
    round_length: u64,
    played: u64,
    seed: Seed,
    /// The learner, then the rival.
    learners: Vec<Learner>,
    lanes: Vec<Lane<G>>,
}

impl<G: Game> Pupil for Driver<G> {
    fn practise(&mut self, episodes: u64) -> Progress {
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
        Progress { episodes, decisions: self.learners[0].decisions - decisions_before, reward }
    }

    fn learner(&mut self) -> &mut Learner {
        &mut self.learners[0]
    }
}

impl<G: Game> Trainer for Driver<G> {
    fn next_round(&self) -> u64 {
        self.round_length.max(self.lanes.len() as u64).min(self.budget - self.played)
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        Ok(self.practise(self.next_round()))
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
