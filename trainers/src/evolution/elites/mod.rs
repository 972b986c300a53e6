//! MAP-Elites (Mouret and Clune, 2015), which keeps the best mind of each style and breeds from them all.
//!
//! After the search, the members that are in doubt play on until they have settled. Then in a final every elite plays
//! fresh episodes. The archive's figures and cells come from those alone, and its order does not, so the luck that
//! helped a mind to win its place is not in them.

mod grid;
pub(super) mod styles;
#[cfg(test)]
mod tests;

pub(super) use grid::DEPTH;

use super::genetic::{Breeder, Genetic};
use super::genome::Genome;
use super::settings::Generations;
use super::situations::Survey;
use crate::arena::{Arena, fitness};
use crate::support::checkpoint::{decode, encode};
use crate::support::settings::settings;
use crate::{Archive, Elite, Pace, Progress, Recipe, Task, TrainError, Trainer, parallel};
use grid::{Grid, Member, Place, Record};
use hexgym_env::Seed;
use hexgym_env::gym::Tally;
use hexgym_minds::Blueprint;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;
use styles::Styles;

/// The final gets `1 / FINAL_PART` of the budget, but no more than `LONGEST_FINAL` episodes for the mean elite.
/// Settling gets half as much.
const FINAL_PART: u64 = 8;
const LONGEST_FINAL: u64 = 2000;
/// In the final, the best quarter of the elites play this many times as much as the rest, since they will be shipped.
const FAVOUR: u64 = 5;
/// A survey plays `1 / SURVEY_PART` of a candidate's episodes, because it runs on one thread.
const SURVEY_PART: u64 = 4;

settings! {
    #[derive(Clone, Copy)]
    pub(super) struct Settings(table, population: usize) {
        /// the most members of the archive that are scored again in a generation
        rescored: usize = population => "as many as `population`", in 0..=100_000;
    }
}

#[derive(Clone)]
pub(super) struct ElitesRecipe<G, B: Breeder> {
    pub task: Arc<Task>,
    pub genome: G,
    pub breeding: Genetic<B>,
    pub styles: Arc<Styles>,
    pub schedule: Generations,
    pub rescored: usize,
    pub settings: toml::Table,
}

impl<G: Genome, B: Breeder<Genes = G::Genes>> Recipe for ElitesRecipe<G, B> {
    fn settings(&self) -> toml::Table {
        self.settings.clone()
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        let state = State { grid: Grid::new(), finalists: Vec::new(), played: 0, rounds: 0 };
        Box::new(MapElites { search: self.clone(), seed, state, pace: None })
    }
}

impl<G: Genome, B: Breeder<Genes = G::Genes>> ElitesRecipe<G, B> {
    /// Plays each candidate for its number of matches. Each has episodes of its own, so that one lucky seed cannot favour a whole generation.
    fn score<'a>(
        &self,
        candidates: impl Iterator<Item = (&'a G::Genes, u64)>,
        seed: Seed,
    ) -> Result<(Vec<Record>, Progress), TrainError> {
        let play = |(index, (genes, matches)): (u64, (&G::Genes, u64))| -> Result<_, TrainError> {
            let (mut readings, mut decisions) = (vec![[0.0; 2]; self.styles.axes.len()], 0);
            let arena = Arena::new(&self.task, &[], matches, seed.child(index))?;
            let tally = arena.watch(&*self.genome.decode(genes)?, &mut |agent, view, action| {
                decisions += 1;
                self.styles.measure(agent, view, action, &mut readings);
            })?;
            let mean =
                fitness(&tally, self.schedule.shaping, self.schedule.endings) - self.genome.penalty(genes);
            Ok((Record { episodes: matches, fitness: mean * matches as f64, readings, tally }, decisions))
        };
        let (records, decisions): (Vec<Record>, Vec<u64>) =
            parallel::try_map((0..).zip(candidates), play)?.into_iter().unzip();
        let total: Tally = records.iter().map(|record| record.tally).sum();
        Ok((records, Progress::new(total.episodes(), decisions.iter().sum(), total.reward)))
    }

    fn survey_episodes(&self) -> u64 {
        self.genome.surveyed().map_or(0, |_| self.schedule.matches.div_ceil(SURVEY_PART))
    }
}

struct MapElites<G: Genome, B: Breeder> {
    search: ElitesRecipe<G, B>,
    seed: Seed,
    state: State<G::Genes>,
    pace: Option<Pace>,
}

#[derive(Serialize, Deserialize)]
struct State<Genes> {
    /// It does not change once the final has begun.
    grid: Grid<Genes>,
    /// What each of the grid's elites has done in the final.
    finalists: Vec<Record>,
    played: u64,
    rounds: u64,
}

enum Round {
    /// New candidates play, and so do these members.
    Generation(Vec<Place>),
    /// Only these members play.
    Settling(Vec<Place>),
    /// The best elites play these numbers of episodes.
    Final(Vec<u64>),
}

/// Each elite's share of the final's episodes, the best first.
fn shares(elites: u64) -> impl Iterator<Item = u64> {
    (0..elites).map(move |rank| if rank < elites / 4 { FAVOUR } else { 1 })
}

impl<G: Genome, B: Breeder<Genes = G::Genes>> MapElites<G, B> {
    /// The next round and its episodes.
    fn plan(&self) -> Option<(Round, u64)> {
        let (search, State { grid, finalists, played, .. }) = (&self.search, &self.state);
        let Generations { population, matches, .. } = search.schedule;
        let (left, elites) = (Pace::of(self.pace, *played, &search.task).left, grid.cells() as u64);
        if finalists.is_empty() {
            let share = (search.task.episodes / FINAL_PART).min(LONGEST_FINAL * elites);
            // Each entrant may end up in a cell of its own, and the final must have room for them all.
            let fits = |episodes: u64, entrants: u64, reserved: u64| {
                left >= episodes + reserved.max(shares(elites + entrants).sum())
            };
            let again = grid.doubtful(search.rescored, search.breeding.settings.tournament);
            let entrants = (population + again.len()) as u64;
            let episodes = search.survey_episodes() + entrants * matches;
            if fits(episodes, entrants, share + share / 2) {
                return Some((Round::Generation(again), episodes));
            }
            let entrants = again.len() as u64;
            if entrants > 1 && fits(entrants * matches, entrants, share) {
                return Some((Round::Settling(again), entrants * matches));
            }
        }
        let all: u64 = shares(elites).sum();
        let (each, mut left) =
            (left.checked_div(all)?.clamp(1, (2 * population as u64 * matches).div_ceil(all)), left);
        let turns = shares(elites).map(|share| {
            let episodes = left.min(share * each);
            left -= episodes;
            episodes
        });
        let turns: Vec<u64> = turns.take_while(|&episodes| episodes > 0).collect();
        let episodes = turns.iter().sum();
        (episodes > 0).then_some((Round::Final(turns), episodes))
    }

    fn generation(&mut self, again: Vec<Place>, seed: Seed) -> Result<Progress, TrainError> {
        let search = &self.search;
        let parents: Vec<&G::Genes> = self.state.grid.elites().map(|elite| &elite.genes).collect();
        let (seen, mut progress) = match search.genome.surveyed() {
            None => Default::default(),
            Some(groups) => {
                // Minds of different styles meet different situations, so each generation watches another.
                let better_half = &parents[..parents.len().div_ceil(2)];
                let watched = better_half.get(seed.named("watched").rng().below(better_half.len()));
                let mind = search.genome.decode(watched.unwrap_or(&&search.breeding.first))?;
                let arena = Arena::new(&search.task, &[], search.survey_episodes(), seed.named("survey"))?;
                Survey::take(&search.task, groups, Survey::kept_by_each(1), &arena, &*mind)?
            }
        };
        let offspring = search.breeding.breed(&parents, &seen, seed.named("offspring"));
        progress += self.enter(offspring, again, seed)?;
        Ok(progress)
    }

    /// Scores new candidates and the members at some places, and puts each where it belongs.
    fn enter(
        &mut self,
        offspring: Vec<G::Genes>,
        again: Vec<Place>,
        seed: Seed,
    ) -> Result<Progress, TrainError> {
        let (search, grid) = (&self.search, &mut self.state.grid);
        let entrants = offspring.iter().chain(again.iter().map(|&place| &grid.member(place).genes));
        let (mut records, progress) =
            search.score(entrants.map(|genes| (genes, search.schedule.matches)), seed.named("episodes"))?;
        let again = again.into_iter().zip(records.split_off(offspring.len())).collect();
        let new =
            offspring.into_iter().zip(records).map(|(genes, record)| Member { genes, record }).collect();
        grid.update(&search.styles.axes, again, new);
        // `mind` cannot fail, so a mind that would exceed the limits of a file must be refused here.
        self.search.genome.storable(&self.best())?;
        Ok(progress)
    }

    fn play_final(&mut self, turns: Vec<u64>, seed: Seed) -> Result<Progress, TrainError> {
        let State { grid, finalists, .. } = &mut self.state;
        let elites: Vec<_> = grid.elites().map(|elite| &elite.genes).collect();
        if finalists.is_empty() {
            parallel::try_map(&elites, |genes| self.search.genome.storable(genes).map(drop))?;
        }
        let (records, progress) =
            self.search.score(elites.iter().copied().zip(turns), seed.named("episodes"))?;
        finalists.resize(elites.len(), Record::default());
        finalists.iter_mut().zip(&records).for_each(|(sum, record)| sum.add(record));
        Ok(progress)
    }

    /// The elites and their records, the best first. In the final, a mind may prove to belong in a better one's cell,
    /// and is then left out.
    fn standings(&self) -> Vec<(&G::Genes, &Record)> {
        let State { grid, finalists, .. } = &self.state;
        if finalists.is_empty() {
            return grid.elites().map(|elite| (&elite.genes, &elite.record)).collect();
        }
        let mut taken = BTreeSet::new();
        let ranked = grid.elites().map(|elite| &elite.genes).zip(finalists);
        ranked
            .filter(|(_, fresh)| fresh.episodes > 0 && taken.insert(fresh.cell(&self.search.styles.axes)))
            .collect()
    }

    fn best(&self) -> G::Genes {
        self.standings().first().map_or(&self.search.breeding.first, |(genes, _)| genes).clone()
    }
}

impl<G: Genome, B: Breeder<Genes = G::Genes>> Trainer for MapElites<G, B> {
    fn next_round(&self) -> u64 {
        self.plan().map_or(0, |(_, episodes)| episodes)
    }

    fn set_pace(&mut self, pace: Pace) {
        self.pace = Some(pace);
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        let seed = self.seed.child(self.state.rounds);
        let progress = match self.plan() {
            None => return Ok(Progress::default()),
            Some((Round::Generation(again), _)) => self.generation(again, seed)?,
            Some((Round::Settling(again), _)) => self.enter(Vec::new(), again, seed)?,
            Some((Round::Final(turns), _)) => self.play_final(turns, seed)?,
        };
        self.state.played += progress.episodes;
        self.state.rounds += 1;
        Ok(progress)
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.search.genome.storable(&self.best()).expect("the best mind is checked")
    }

    fn archive(&self) -> Option<Archive> {
        let elite = |(genes, record): (&G::Genes, &Record)| Elite {
            mind: self.search.genome.storable(genes).expect("every finalist is checked"),
            styles: record.styles().collect(),
            tally: record.tally,
        };
        (!self.state.finalists.is_empty()).then(|| Archive {
            styles: self.search.styles.axes.clone(),
            elites: parallel::map(self.standings(), elite),
        })
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        let fitness: Vec<f64> = self.standings().iter().map(|(_, record)| record.mean()).collect();
        vec![
            ("elites", fitness.len() as f64),
            ("best_fitness", fitness.first().copied().unwrap_or(f64::NAN)),
            ("mean_fitness", fitness.iter().sum::<f64>() / fitness.len() as f64),
        ]
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        let state: State<G::Genes> = decode(saved)?;
        if !self.search.task.allows(state.played) {
            return Err(TrainError("the saved trainer had another task".to_owned()));
        }
        self.state = state;
        Ok(self.search.genome.storable(&self.best()).map(drop)?)
    }
}
