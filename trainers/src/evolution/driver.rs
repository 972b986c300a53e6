//! The trainer of every optimiser: generations, and play-offs on fresh episodes that choose the champion.

use super::genome::Genome;
use super::optimiser::Optimiser;
use super::survey::Survey;
use crate::arena::{Arena, Score, Standing, plays_itself, ranking};
use crate::trainer::{decode, encode};
use crate::{Progress, Recipe, Task, TrainError, Trainer};
use hexgym_env::Seed;
use hexgym_minds::Blueprint;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A play-off follows this many generations, and costs half of one.
const GENERATIONS_TO_A_PLAY_OFF: u32 = 5;
/// The last play-off has this part of the budget, but no more than so many generations take.
const FINAL_PART: u64 = 25;
const FINAL_GENERATIONS: u64 = 16;
const MOST_CONTENDERS: usize = 6;
/// In a play-off the result decides, and the lead and the size only break near ties.
const PLAY_OFF_SHAPING: f64 = 0.1;

/// The settings that the driver itself uses.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub population: usize,
    pub matches: u64,
    pub shaping: f64,
    pub hall: usize,
}

#[derive(Clone)]
pub(super) struct Search<G, O> {
    pub task: Task,
    pub genome: G,
    pub optimiser: O,
    pub schedule: Schedule,
    pub settings: toml::Table,
}

impl<G: Genome, O: Optimiser<Genes = G::Genes>> Recipe for Search<G, O> {
    fn settings(&self) -> toml::Table {
        self.settings.clone()
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        let champion = self.genome.first();
        let state = State {
            optimiser: self.optimiser.start(),
            played: 0,
            rounds: 0,
            unjudged: 0,
            surveyed: false,
            finished: false,
            hall: if plays_itself(&self.task) { vec![champion.clone()] } else { Vec::new() },
            champion,
            seen: Survey::default(),
            standing: Standing::UNKNOWN,
        };
        Box::new(Evolution { search: self.clone(), seed, state, hall: Vec::new() })
    }
}

struct Evolution<G: Genome, O: Optimiser> {
    search: Search<G, O>,
    seed: Seed,
    state: State<G::Genes, O::State>,
    /// The minds of the state's hall, or nothing when they are out of date.
    hall: Vec<Arc<dyn Blueprint>>,
}

#[derive(Serialize, Deserialize)]
struct State<Genes, Search> {
    optimiser: Search,
    played: u64,
    rounds: u64,
    /// The generations since the last play-off.
    unjudged: u32,
    /// `seen` is of this champion.
    surveyed: bool,
    finished: bool,
    champion: Genes,
    /// Past champions, who are the opponents in self-play.
    hall: Vec<Genes>,
    seen: Survey,
    standing: Standing,
}

enum Round<Genes> {
    Survey,
    Generation,
    PlayOff { contenders: Vec<Genes>, last: bool },
}

impl<G: Genome, O: Optimiser<Genes = G::Genes>> Evolution<G, O> {
    /// The next round, how many minds play in it, and how many matches each has.
    fn plan(&self) -> Option<(Round<G::Genes>, u64, u64)> {
        let (Search { task, genome, optimiser, schedule, .. }, state) = (&self.search, &self.state);
        let (left, matches) = (task.episodes - state.played, schedule.matches);
        let batch = optimiser.batch(&state.optimiser) as u64;
        let usual = schedule.population as u64 * matches;
        let reserve = (task.episodes / FINAL_PART).min(FINAL_GENERATIONS * usual);
        let survey = if genome.surveyed().is_empty() || state.surveyed { 0 } else { matches };
        let fits = |extra: u64| left >= extra + survey + batch * matches + reserve;
        let play_off = |episodes: u64, last| {
            let mut contenders = vec![state.champion.clone()];
            for genes in optimiser.favourites(&state.optimiser) {
                if contenders.len() < MOST_CONTENDERS.min(episodes as usize) && !contenders.contains(&genes) {
                    contenders.push(genes);
                }
            }
            let count = contenders.len() as u64;
            (episodes > 0).then_some((Round::PlayOff { contenders, last }, count, episodes / count))
        };
        // A budget that is too small for one generation leaves the mind as it starts.
        if state.finished || (state.rounds == 0 && !fits(0)) {
            None
        } else if state.unjudged >= GENERATIONS_TO_A_PLAY_OFF && fits(usual) {
            play_off(usual / 2, false)
        } else if !fits(0) {
            play_off(left, true)
        } else if survey > 0 {
            Some((Round::Survey, 1, survey))
        } else {
            Some((Round::Generation, batch, matches))
        }
    }
}

impl<G: Genome, O: Optimiser<Genes = G::Genes>> Trainer for Evolution<G, O> {
    fn next_round(&self) -> u64 {
        self.plan().map_or(0, |(_, minds, matches)| minds * matches)
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        let Some((round, _, matches)) = self.plan() else { return Ok(Progress::default()) };
        let (Search { task, genome, optimiser, schedule, .. }, state) = (&self.search, &mut self.state);
        if self.hall.is_empty() {
            self.hall = state.hall.iter().map(|genes| genome.decode(genes)).collect::<Result<_, _>>()?;
        }
        let seed = self.seed.child(state.rounds);
        let arena = Arena::new(task, &self.hall, matches, seed.named("episodes"))?;
        let score = |candidates: &[G::Genes], shaping: f64| {
            let scores = arena.score(candidates, |genes| genome.decode(genes))?;
            let fitness = scores
                .iter()
                .zip(candidates)
                .map(|(score, genes)| score.fitness(shaping) - genome.penalty(genes));
            Ok::<_, TrainError>((fitness.collect::<Vec<f64>>(), Score::total(&scores)))
        };
        let progress = match round {
            Round::Survey => {
                let (seen, progress) =
                    Survey::take(task, genome.surveyed(), &arena, &*genome.decode(&state.champion)?)?;
                (state.seen, state.surveyed) = (seen, true);
                progress
            }
            Round::Generation => {
                let asked = optimiser.ask(&mut state.optimiser, &state.seen, seed.named("offspring"));
                let (fitness, progress) = score(&asked, schedule.shaping)?;
                let distances = asked.windows(2).map(|pair| genome.distance(&pair[0], &pair[1]));
                state.standing = Standing::new(&fitness, distances.sum::<f64>() / (asked.len() - 1) as f64);
                optimiser.tell(&mut state.optimiser, asked, &fitness);
                state.unjudged += 1;
                progress
            }
            Round::PlayOff { mut contenders, last } => {
                let (fitness, progress) = score(&contenders, PLAY_OFF_SHAPING * schedule.shaping)?;
                state.champion = contenders.swap_remove(ranking(&fitness)[0]);
                (state.unjudged, state.surveyed, state.finished) = (0, false, last);
                if !state.hall.is_empty() && !state.hall.contains(&state.champion) {
                    // Leaving out one at random, not the oldest, keeps old ways of fighting in the hall.
                    if state.hall.len() == schedule.hall {
                        state.hall.remove(seed.named("hall").rng().below(schedule.hall));
                    }
                    state.hall.push(state.champion.clone());
                    self.hall.clear();
                }
                progress
            }
        };
        (state.played, state.rounds) = (state.played + progress.episodes, state.rounds + 1);
        Ok(progress)
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.search.genome.decode(&self.state.champion).expect("the champion has been decoded before")
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.state.standing.figures()
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        let state: State<G::Genes, O::State> = decode(saved)?;
        if state.played > self.search.task.episodes {
            return Err(TrainError("the saved trainer had another task".to_owned()));
        }
        self.search.genome.decode(&state.champion)?;
        (self.state, self.hall) = (state, Vec::new());
        Ok(())
    }
}
