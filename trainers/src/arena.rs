//! Scores many minds on the same episodes, so that luck favours none of them.

use crate::evaluate::JOB_SIZE;
use crate::parallel;
use crate::{Progress, Task};
use hexgym_env::gym::{Tally, play};
use hexgym_env::input::Result;
use hexgym_env::{Agent, Game, Mask, Seed, WithGame};
use hexgym_minds::{AnyMind, Blueprint, Counted, bind_all};
use std::ops::Range;
use std::sync::Arc;

/// A fixed set of episodes, each with its seed and its opponent, on which every candidate is scored.
pub(crate) struct Arena<'a> {
    task: &'a Task,
    pub seed: Seed,
    pub fixtures: Vec<Fixture>,
}

/// A range of episodes against one opponent.
pub(crate) struct Fixture {
    /// Each agent's mind, or `None` where the mind being scored plays.
    pub others: Vec<Option<AnyMind>>,
    /// The faction that the mind being scored plays for.
    pub faction: usize,
    pub episodes: Range<u64>,
}

#[derive(Clone)]
pub(crate) struct Score {
    pub tally: Tally,
    /// How often the mind chose each action.
    choices: [u64; Mask::CAPACITY],
}

impl Score {
    fn add(&mut self, tally: Tally, choices: &[u64; Mask::CAPACITY]) {
        self.tally += tally;
        self.choices.iter_mut().zip(choices).for_each(|(sum, count)| *sum += count);
    }

    fn none() -> Self {
        Self { tally: Tally::default(), choices: [0; Mask::CAPACITY] }
    }

    /// The fraction of the mind's decisions in which it chose each action.
    pub fn habits(&self) -> Vec<f32> {
        let decisions = self.choices.iter().sum::<u64>().max(1) as f32;
        self.choices.iter().map(|&count| count as f32 / decisions).collect()
    }

    /// See [`fitness`].
    pub fn fitness(&self, shaping: f64, stall: f64) -> f64 {
        fitness(&self.tally, shaping, stall)
    }

    pub fn total(scores: &[Self]) -> Progress {
        let mut total = Progress::default();
        for Self { tally, choices } in scores {
            total += Progress {
                episodes: tally.episodes(),
                decisions: choices.iter().sum(),
                reward: tally.reward,
            };
        }
        total
    }
}

/// The mean reward per episode, where each cut-off adds `stall`, plus `shaping` times the mean final potential.
pub(crate) fn fitness(tally: &Tally, shaping: f64, stall: f64) -> f64 {
    (tally.reward + stall * tally.cut_off as f64 + shaping * tally.lead) / tally.episodes() as f64
}

/// The indices from the highest fitness to the lowest. Of equals, the earlier comes first.
pub(crate) fn ranking(fitness: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..fitness.len()).collect();
    order.sort_by(|&a, &b| fitness[b].total_cmp(&fitness[a]));
    order
}

/// Sorts `items` by their [`ranking`].
pub(crate) fn in_order<T>(items: Vec<T>, fitness: &[f64]) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    ranking(fitness).into_iter().filter_map(|index| items[index].take()).collect()
}

/// A generation's best fitness, mean fitness and diversity, for the learning curve.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Standing([f64; 3]);

impl Standing {
    pub const UNKNOWN: Self = Self([f64::NAN; 3]);

    pub fn new(fitness: &[f64], diversity: f64) -> Self {
        let best = fitness.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Self([best, fitness.iter().sum::<f64>() / fitness.len() as f64, diversity])
    }

    pub fn figures(self) -> Vec<(&'static str, f64)> {
        ["best_fitness", "mean_fitness", "diversity"].into_iter().zip(self.0).collect()
    }
}

/// Whether the learner also plays a faction besides its own.
pub(crate) fn plays_itself(task: &Task) -> bool {
    task.learners().iter().any(|&agent| task.game.spec().agents[agent].faction != task.faction)
}

impl<'a> Arena<'a> {
    /// Divides `matches` episodes among the task's seatings by their weights. In self-play, the mind being scored
    /// takes each side in turn, and meets the past minds in `hall` equally often.
    pub fn new(task: &'a Task, hall: &[Arc<dyn Blueprint>], matches: u64, seed: Seed) -> Result<Self> {
        let spec = task.game.spec();
        let sides: Vec<_> = task.seatings.iter().map(|seating| task.learning_factions(seating)).collect();
        // Systematic sampling, in even steps from a random offset, gives each opponent its share of even a few
        // matches.
        let (pool, offset) = (task.pool(), seed.named("opponents").rng().unit());
        let pairing = |episode: u64| {
            let (seating, within) = pool.locate((episode as f64 + offset) / matches as f64);
            let side = within * sides[seating].len() as f64;
            let member = (sides[seating].len() > 1).then(|| (side.fract() * hall.len() as f64) as usize);
            (seating, sides[seating].get(side as usize).map_or(task.faction, |&faction| faction), member)
        };
        let (mut fixtures, mut start) = (Vec::new(), 0);
        while start < matches {
            let (seating, faction, member) = pairing(start);
            let longest = matches.min(start + (JOB_SIZE / spec.agents.len() as u64).max(1));
            let end = (start..longest)
                .find(|&episode| pairing(episode) != (seating, faction, member))
                .unwrap_or(longest);
            let mut others: Vec<_> =
                task.seatings[seating].iter().map(|player| player.fixed().cloned()).collect();
            if let Some(member) = member {
                let opposing =
                    |&agent: &Agent| others[agent].is_none() && spec.agents[agent].faction != faction;
                let agents: Vec<Agent> = (0..others.len()).filter(opposing).collect();
                let minds = bind_all(&*hall[member], spec, agents.iter().copied())?;
                agents.into_iter().zip(minds).for_each(|(agent, mind)| others[agent] = Some(mind));
            }
            fixtures.push(Fixture { others, faction, episodes: start..end });
            start = end;
        }
        Ok(Self { task, seed, fixtures })
    }

    /// Turns each candidate into a mind with `make` and scores it, on all of rayon's threads.
    pub fn score<T: Sync>(
        &self,
        candidates: &[T],
        make: impl Fn(&T) -> Result<Arc<dyn Blueprint>> + Sync,
    ) -> Result<Vec<Score>> {
        parallel::try_map(candidates, |candidate| self.score_one(&*make(candidate)?))
    }

    pub fn score_one(&self, mind: &dyn Blueprint) -> Result<Score> {
        let own = self.task.bind_learners(mind)?;
        let play = |fixture: &Fixture| -> Result<Score> {
            self.task.check_going()?;
            // Only the choices of the mind being scored are summed, so no other mind may count for it.
            let counted = |(mind, other): (_, &Option<_>)| Counted {
                mind,
                choices: [0; Mask::CAPACITY],
                pooled: other.is_none(),
            };
            let minds = fixture.lineup(&own).zip(&fixture.others).map(counted).collect();
            Ok(self.task.game.specialise(PlayFixture { seed: self.seed, fixture, minds }))
        };
        let mut total = Score::none();
        for score in parallel::try_map(&self.fixtures, play)? {
            total.add(score.tally, &score.choices);
        }
        Ok(total)
    }
}

impl Fixture {
    /// Lists a mind for each agent. `own` is the mind being scored, as [`Task::bind_learners`] returns it.
    pub fn lineup(&self, own: &[Option<AnyMind>]) -> impl Iterator<Item = AnyMind> {
        self.others.iter().zip(own).filter_map(|(other, own)| other.as_ref().or(own.as_ref()).cloned())
    }
}

struct PlayFixture<'a> {
    seed: Seed,
    fixture: &'a Fixture,
    minds: Vec<Counted>,
}

impl WithGame for PlayFixture<'_> {
    type Output = Score;

    fn with<G: Game + Clone>(mut self, game: &G) -> Score {
        let Fixture { others, faction, episodes } = self.fixture;
        let mut score = Score {
            tally: play(game, &mut self.minds, *faction, self.seed, episodes.clone()),
            ..Score::none()
        };
        for (own, _) in self.minds.iter().zip(others).filter(|(_, other)| other.is_none()) {
            score.add(Tally::default(), &own.choices);
        }
        score
    }
}
