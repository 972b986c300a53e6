//! Scores many minds on the same episodes, so that luck favours none of them.

mod watch;

use crate::evaluate::JOB_SIZE;
use crate::parallel;
use crate::support::settings::Endings;
use crate::{Progress, Task};
use hexgym_env::gym::{Tally, play_lineups};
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
    pub fn fitness(&self, shaping: f64, endings: Endings) -> f64 {
        fitness(&self.tally, shaping, endings)
    }

    pub fn total(scores: &[Self]) -> Progress {
        let mut total = Progress::default();
        for Self { tally, choices } in scores {
            total += Progress::new(tally.episodes(), choices.iter().sum(), tally.reward);
        }
        total
    }
}

/// The mean reward per episode, with what `endings` adds for cut-offs and ties, plus `shaping` times the mean final
/// potential.
pub(crate) fn fitness(tally: &Tally, shaping: f64, Endings { stall, tie }: Endings) -> f64 {
    let ties = tie.map_or(0.0, |tie| tie * tally.draws.saturating_sub(tally.cut_off) as f64);
    (tally.reward + stall * tally.cut_off as f64 + ties + shaping * tally.lead) / tally.episodes() as f64
}

/// The indices sorted by fitness, highest first. Ties keep their order.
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
        // Systematic sampling (even steps from a random offset) gives each opponent its share even of a few matches.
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
        // Candidates that have few matches each are scored as one batch, so that they fill the game's lanes.
        let longest = self.fixtures.iter().map(|fixture| fixture.episodes.end - fixture.episodes.start).max();
        let together = (self.task.game.spec().lockstep / longest.unwrap_or(1) as usize).max(1);
        let score = |group: &[T]| {
            let minds = group.iter().map(|candidate| self.task.bind_learners(&*make(candidate)?));
            self.score_together(&minds.collect::<Result<Vec<_>>>()?)
        };
        Ok(parallel::try_map(candidates.chunks(together), score)?.concat())
    }

    pub fn score_one(&self, mind: &dyn Blueprint) -> Result<Score> {
        Ok(self.score_together(&[self.task.bind_learners(mind)?])?.remove(0))
    }

    /// Scores candidates, each in the form that [`Task::bind_learners`] returns.
    fn score_together(&self, candidates: &[Vec<Option<AnyMind>>]) -> Result<Vec<Score>> {
        let play = |fixture: &Fixture| -> Result<Vec<Score>> {
            self.task.check_going()?;
            Ok(self.task.game.specialise(PlayFixture { seed: self.seed, fixture, candidates }))
        };
        let mut totals = vec![Score::none(); candidates.len()];
        for scores in parallel::try_map(&self.fixtures, play)? {
            totals.iter_mut().zip(scores).for_each(|(total, score)| total.add(score.tally, &score.choices));
        }
        Ok(totals)
    }
}

impl Fixture {
    /// Lists a mind for each agent. `own` is the mind being scored, as [`Task::bind_learners`] returns it.
    fn lineup(&self, own: &[Option<AnyMind>]) -> impl Iterator<Item = AnyMind> {
        self.others.iter().zip(own).filter_map(|(other, own)| other.as_ref().or(own.as_ref()).cloned())
    }
}

struct PlayFixture<'a> {
    seed: Seed,
    fixture: &'a Fixture,
    candidates: &'a [Vec<Option<AnyMind>>],
}

impl WithGame for PlayFixture<'_> {
    type Output = Vec<Score>;

    fn with<G: Game + Clone>(self, game: &G) -> Vec<Score> {
        let Fixture { others, faction, episodes } = self.fixture;
        // Only the candidate's choices are counted, so its opponents must not share a batch with it.
        let counted = |(mind, other): (_, &Option<_>)| Counted {
            mind,
            choices: [0; Mask::CAPACITY],
            pooled: other.is_none(),
        };
        let mut minds = Vec::with_capacity(self.candidates.len() * others.len());
        self.candidates
            .iter()
            .for_each(|own| minds.extend(self.fixture.lineup(own).zip(others).map(counted)));
        let mut tallies = vec![Tally::default(); self.candidates.len()];
        play_lineups(game, &mut minds, *faction, self.seed, episodes.clone(), &mut tallies);
        let score = |(tally, lineup): (Tally, &[Counted])| {
            let mut score = Score { tally, ..Score::none() };
            lineup
                .iter()
                .filter(|mind| mind.pooled)
                .for_each(|own| score.add(Tally::default(), &own.choices));
            score
        };
        tallies.into_iter().zip(minds.chunks(others.len())).map(score).collect()
    }
}
