//! Finds the equilibrium among thousands of armies by playing only the battles that it depends on.

use super::armies::Army;
use super::equilibrium::Equilibrium;
use super::field::Field;
use super::model::{Model, Observation};
use crate::base::{Result, Session};
use crate::stats::pairs;
use hexgym_env::Seed;
use hexgym_env::gym::{Tally, play};
use hexgym_minds::Side;
use hexgym_trainers::{Draws, parallel};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The model's prediction counts as this many episodes beside those that were played.
const PRIOR_EPISODES: f64 = 4.0;
/// A value that is only predicted is taken to be as uncertain as the mean of this many episodes.
const MODEL_PRECISION: f64 = 40.0;
const RESAMPLES: usize = 100;
/// The episodes of a first look at an army, and the most armies that get one against each mix.
const GLANCE: u64 = 8;
const MOST_GLANCES: usize = 1000;
/// How many of the armies that seem to do best against the mix are measured against it.
const CHALLENGERS: usize = 12;
/// The search ends after this many rounds of battles even if the mix still moves, as it may among near equals.
const MOST_ROUNDS: usize = 100;

/// The battles that have been played between armies. Their results do not depend on prices.
pub(super) struct Ladder<'a> {
    session: &'a Session,
    field: &'a Field,
    mind: &'a Side,
    seed: Seed,
    /// The episodes of a match between two armies of the mix.
    episodes: u64,
    /// The results of each pair, in rising order, for the first of the two.
    records: BTreeMap<[Army; 2], Tally>,
    /// For each army, the sum of the rewards of each other against it, and their number.
    against: FxHashMap<Army, FxHashMap<Army, (f64, f64)>>,
    model: Model,
}

impl<'a> Ladder<'a> {
    pub fn new(session: &'a Session, field: &'a Field, mind: &'a Side, seed: Seed, episodes: u64) -> Self {
        let (records, against) = Default::default();
        Self { session, field, mind, seed, episodes, records, against, model: Model::new(field.bodies.len()) }
    }

    /// The results of all the battles together.
    pub fn total(&self) -> Tally {
        self.records.values().copied().sum()
    }

    /// Adds the battles of another ladder, which had another seed.
    pub fn absorb(&mut self, other: Self) {
        other.records.into_iter().for_each(|(pair, tally)| self.record(pair, tally));
        self.refit();
    }

    /// The equilibrium among `armies` by what is known now, without playing.
    pub fn estimate(&self, armies: Vec<Army>) -> Equilibrium {
        Equilibrium::solve(armies.clone(), self.payoffs(&armies))
    }

    /// A function that gives the value of each of `armies` against the one with an index.
    fn payoffs(&self, armies: &[Army]) -> impl Fn(usize) -> Vec<f64> {
        let ratings: Vec<_> = armies.iter().map(|&army| self.model.rate(army)).collect();
        move |foe| {
            let (edges, played) = (self.model.edges_against(&ratings[foe]), self.against.get(&armies[foe]));
            let value = |(army, rating)| {
                let (sum, episodes) = played.and_then(|played| played.get(army)).copied().unwrap_or_default();
                (sum + PRIOR_EPISODES * Model::predict(rating, &ratings[foe], &edges))
                    / (episodes + PRIOR_EPISODES)
            };
            armies.iter().zip(&ratings).map(value).collect()
        }
    }

    /// The mean of the equilibria among the mix and its challengers, when each value is redrawn within its sampling
    /// error. One equilibrium alone has all or none of two nearly equal armies, as luck decides.
    fn resampled(&self, equilibrium: Equilibrium) -> Equilibrium {
        let leaders: Vec<usize> =
            ranked(&equilibrium).into_iter().take(equilibrium.mix.len() + CHALLENGERS).collect();
        let armies: Vec<Army> = leaders.iter().map(|&index| equilibrium.armies[index]).collect();
        let columns: Vec<Vec<f64>> = (0..armies.len()).map(self.payoffs(&armies)).collect();
        let (mut weights, mut rng) =
            (vec![0.0; equilibrium.armies.len()], self.seed.named("resampling").rng());
        for _ in 0..RESAMPLES {
            let mut drawn = columns.clone();
            for [one, other] in pairs(armies.len()) {
                let pair = [armies[one].min(armies[other]), armies[one].max(armies[other])];
                let episodes = self.records.get(&pair).map_or(0, Tally::episodes) as f64 + MODEL_PRECISION;
                drawn[one][other] += rng.normal() * ((1.0 - columns[one][other].powi(2)) / episodes).sqrt();
                drawn[other][one] = -drawn[one][other];
            }
            for (place, weight) in Equilibrium::solve(armies.clone(), |foe| drawn[foe].clone()).mix {
                weights[leaders[place]] += weight / RESAMPLES as f64;
            }
        }
        Equilibrium::with_weights(equilibrium.armies.clone(), &weights, self.payoffs(&equilibrium.armies))
    }

    /// The equilibrium among `armies`. It returns once the mix and its challengers have been measured, and every other
    /// army has had a look at the mix.
    pub fn solve(&mut self, armies: &[Army]) -> Result<Equilibrium> {
        self.solve_while(armies, |_| true)
    }

    /// Like [`solve`](Self::solve), but returns early once the equilibrium is not `worth` more battles.
    pub fn solve_while(
        &mut self,
        armies: &[Army],
        worth: impl Fn(&Equilibrium) -> bool,
    ) -> Result<Equilibrium> {
        if self.records.is_empty() {
            let mut rng = self.seed.named("survey").rng();
            let mut draw = || armies[rng.below(armies.len())];
            self.play((0..300).map(|_| ([draw(), draw()], GLANCE)).collect())?;
        }
        let mut equilibrium = self.estimate(armies.to_vec());
        // The first rounds are too noisy to give up on.
        let earliest = self.total().episodes() + 3 * self.episodes;
        for _ in 0..MOST_ROUNDS {
            // Cheap matches first settle which armies deserve the dear ones.
            let is_settled = !self.play(self.contests(&equilibrium, self.episodes / 25))?
                && !self.play(self.glances(&equilibrium, MOST_GLANCES / 20))?
                && !self.play(self.contests(&equilibrium, self.episodes / 5))?
                && !self.play(self.glances(&equilibrium, MOST_GLANCES))?
                && !self.play(self.contests(&equilibrium, self.episodes))?;
            equilibrium = self.estimate(armies.to_vec());
            if is_settled {
                break;
            } else if self.total().episodes() >= earliest && !worth(&equilibrium) {
                return Ok(equilibrium);
            }
        }
        Ok(self.resampled(equilibrium))
    }

    /// The equilibrium among a few armies, with every pair of them measured.
    pub fn round_robin(&mut self, armies: &[Army]) -> Result<Equilibrium> {
        self.play(
            pairs(armies.len()).map(|pair| (pair.map(|index| armies[index]), self.episodes)).collect(),
        )?;
        Ok(self.resampled(self.estimate(armies.to_vec())))
    }

    /// The matches within the mix, and those of its challengers and of the best army with and without each body.
    fn contests(&self, equilibrium: &Equilibrium, episodes: u64) -> Vec<([Army; 2], u64)> {
        let by_body = (0..self.field.bodies.len())
            .flat_map(|body| [true, false].map(|has| equilibrium.best(body, has)))
            .flatten();
        let mut matches = Vec::new();
        for index in ranked(equilibrium).into_iter().take(equilibrium.mix.len() + CHALLENGERS).chain(by_body)
        {
            let is_picked = equilibrium.mix.iter().any(|(own, _)| *own == index);
            // An army that is far behind needs few episodes to show it.
            let effort = (0.1 / equilibrium.values[index]).powi(2).min(1.0);
            for (foe, weight) in equilibrium.picked() {
                // Counts go up in doublings, so that a slight change of the mix asks for nothing new.
                let halvings = if is_picked { 0 } else { (1.0 / (weight * effort)) as u64 }.max(1).ilog2();
                matches.push(([equilibrium.armies[index], foe], (episodes >> halvings).max(GLANCE)));
            }
        }
        matches
    }

    /// A short match for each of the `most` leading armies that has not met any army of the mix, in case the model is wrong about it.
    fn glances(&self, equilibrium: &Equilibrium, most: usize) -> Vec<([Army; 2], u64)> {
        let has_met = |army: &Army| {
            equilibrium
                .picked()
                .any(|(foe, _)| self.against.get(&foe).is_some_and(|played| played.contains_key(army)))
        };
        let armies = ranked(equilibrium)
            .into_iter()
            .take(most)
            .map(|index| equilibrium.armies[index])
            .filter(|army| !has_met(army));
        let (pool, mut rng) = (
            hexgym_env::Pool::new(equilibrium.picked().map(|(_, weight)| weight)),
            self.seed.child(self.records.len() as u64).rng(),
        );
        armies
            .map(|army| ([army, equilibrium.armies[equilibrium.mix[pool.draw(&mut rng)].0]], GLANCE))
            .collect()
    }

    /// Plays until each pair has had at least that many episodes. Returns whether any were missing.
    fn play(&mut self, wanted: Vec<([Army; 2], u64)>) -> Result<bool> {
        let mut missing = BTreeMap::new();
        for ([one, other], episodes) in wanted.into_iter().filter(|([one, other], _)| one != other) {
            let pair = [one.min(other), one.max(other)];
            let played = self.records.get(&pair).map_or(0, Tally::episodes);
            if played < episodes {
                let range = missing.entry(pair).or_insert(played..played);
                range.end = range.end.max(episodes);
            }
        }
        let seats = missing.iter().flat_map(|(pair, range)| {
            [0, 1].map(|seat| (*pair, seat, range.start / 2..range.end.div_ceil(2)))
        });
        let results = parallel::try_map(seats, |(pair, seat, episodes)| -> Result<_> {
            self.session.stop.check()?;
            let game = self.field.game([pair[seat], pair[1 - seat]])?;
            let mut minds =
                self.session.registry.minds.lineup(&game, &[self.mind.clone(), self.mind.clone()])?;
            let seed = pair
                .iter()
                .flat_map(|army| army.0)
                .fold(self.seed.child(seat as u64), |seed, count| seed.child(count.into()));
            Ok((pair, play(&game, &mut minds, seat, seed, episodes)))
        })?;
        results.into_iter().for_each(|(pair, tally)| self.record(pair, tally));
        if !missing.is_empty() {
            self.refit();
        }
        Ok(!missing.is_empty())
    }

    fn record(&mut self, pair: [Army; 2], tally: Tally) {
        *self.records.entry(pair).or_default() += tally;
        for (army, foe, sign) in [(pair[0], pair[1], 1.0), (pair[1], pair[0], -1.0)] {
            let (sum, episodes) = self.against.entry(foe).or_default().entry(army).or_default();
            *sum += sign * (tally.wins as f64 - tally.losses as f64);
            *episodes += tally.episodes() as f64;
        }
    }

    fn refit(&mut self) {
        let observe = |(armies, tally): (&[Army; 2], &Tally)| Observation {
            armies: *armies,
            value: (tally.wins as f64 - tally.losses as f64) / tally.episodes() as f64,
            episodes: tally.episodes(),
        };
        self.model.fit(&self.records.iter().map(observe).collect::<Vec<_>>());
    }
}

/// The armies' indices, the best against the mix first.
fn ranked(equilibrium: &Equilibrium) -> Vec<usize> {
    let mut order: Vec<usize> = (0..equilibrium.armies.len()).collect();
    order.sort_by(|&one, &other| equilibrium.values[other].total_cmp(&equilibrium.values[one]));
    order
}
