//! WereWoLF and WereSARSA, after Peña, Peña, Ossowski and Herrero (2010): a population of learners alternates between
//! training episodes, called lessons, and recombination of their tables.

use super::driver::{self, PopulationMember};
use super::recombine::Recombination::{self, Crossover, Differential, Distribution};
use super::recombine::{Brood, Parent};
use super::{Algorithm, TableRecipe, phc, sarsa};
use crate::arena::{Arena, Score, Standing, plays_itself, ranking};
use crate::parallel;
use crate::support::checkpoint::{Encoded, decode, encode};
use crate::support::settings::{OneOf, settings, to_table};
use crate::{Kind, Progress, Recipe, Task, TrainError, Trainer};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Game, Seed};
use hexgym_minds::Blueprint;
use std::sync::Arc;

settings! {
    #[derive(Clone)]
    struct Settings(table, task: &Task) {
        /// how many learners there are
        population: usize = 4, in 2..=1000;
        /// the episodes that each learns from in a generation
        lessons: u64 = usual_turn(task, population).0 => "95% of its episodes, in 4 to 50 generations",
            in 1..=1_000_000;
        /// the episodes that each is then scored on
        matches: u64 = usual_turn(task, population).1 => "the other 5%", in 1..=1_000_000;
        /// how tables are bred: `crossover`, `differential` or `distribution`
        recombination: Recombination = Distribution,
            in OneOf("recombination", &[Crossover, Differential, Distribution]);
        /// the noise on a child's values, as a share of their spread in the population
        mutation: f64 = 0.1, in 0.0..=1.0;
    }
}

/// The default lessons and matches. They aim for 4 to 50 generations, each long enough to learn something before
/// breeding and short enough for a run to stop promptly. There must be several, because a child is first scored in
/// the next generation.
fn usual_turn(task: &Task, population: usize) -> (u64, u64) {
    let (own, agents) = (task.episodes / population as u64, task.game.spec().agents.len() as u64);
    let turn = (own / (own * agents / 1000).clamp(4, 50)).clamp(2, (10_000 / agents).max(2));
    (turn - turn.div_ceil(20), turn.div_ceil(20))
}

/// The limit on the population size times the cells in one table.
const MOST_CELLS: usize = 400_000_000;

pub(super) fn kinds() -> [Kind; 2] {
    let kinds: [(_, _, &'static Algorithm); 2] = [
        ("werewolf", "a population of WoLF-PHC learners that breed their tables", &phc::WOLF_PHC),
        ("weresarsa", "a population of SARSA learners that breed their tables", &sarsa::ALGORITHM),
    ];
    kinds.map(|(name, about, algorithm)| {
        let keys = [Settings::keys(), algorithm.keys()].concat();
        Kind::new(name, about, keys, Some(algorithm.traits()), move |table, task| {
            Ok(Box::new(PopulationRecipe::read(algorithm, table, task)?))
        })
    })
}

/// The recipe of a population of tabular learners.
#[derive(Clone)]
struct PopulationRecipe {
    settings: Settings,
    recipe: TableRecipe,
    task: Task,
}

impl PopulationRecipe {
    fn read(algorithm: &Algorithm, table: &Node, task: &Task) -> Result<Self> {
        let (recipe, spec) =
            (TableRecipe::read(algorithm, table, task, task.learners(), None)?, task.game.spec());
        let settings @ Settings { population, lessons, matches, .. } = Settings::read(table, task)?;
        let cells = population * recipe.grid.states() * recipe.choices(spec);
        let blamed = ["population", "lessons", "matches"].into_iter().find_map(|key| table.get(key));
        if cells > MOST_CELLS {
            return Err(blamed.unwrap_or(table).error(format!(
                "the population's tables would have {cells} cells, and the limit is {MOST_CELLS}"
            )));
        }
        let breeding = ["recombination", "mutation"].into_iter().find_map(|key| table.get(key));
        let needed = if table.folder().is_version_1() { 1 } else { 2 };
        let exceeded = [task.budget(), task.episodes]
            .into_iter()
            .find(|&budget| needed * population as u64 * (lessons + matches) > budget);
        if let Some((node, budget)) = blamed.or(breeding).zip(exceeded) {
            return Err(node.error(format!(
                "breeding has no effect without two generations, and those of {population} with {lessons} lessons and \
                 {matches} matches each are more than the budget of {budget} episodes"
            )));
        }
        Ok(Self { settings, recipe: TableRecipe { copies: population, ..recipe }, task: task.clone() })
    }

    fn generation(&self) -> u64 {
        self.settings.population as u64 * (self.settings.lessons + self.settings.matches)
    }

    fn generations(&self) -> u64 {
        self.task.episodes / self.generation()
    }
}

impl Recipe for PopulationRecipe {
    fn settings(&self) -> toml::Table {
        to_table(&self.settings).into_iter().chain(self.recipe.settings.clone()).collect()
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        // Each learner's schedules run over its own lessons.
        let own = Task { episodes: self.generations() * self.settings.lessons, ..self.task.clone() };
        let member = |index| {
            driver::start(&own, std::slice::from_ref(&self.recipe), seed.named("lessons").child(index as u64))
        };
        Box::new(Population {
            recipe: self.clone(),
            seed,
            members: (0..self.settings.population).map(member).collect(),
            parents: (0..self.settings.population).map(|_| Parent::default()).collect(),
            generations: 0,
            champion: 0,
            standing: Standing::UNKNOWN,
        })
    }
}

struct Population {
    recipe: PopulationRecipe,
    seed: Seed,
    members: Vec<Box<dyn PopulationMember>>,
    /// A reusable buffer for a copy of each member's table.
    parents: Vec<Parent>,
    generations: u64,
    /// The index of the last generation's fittest member, which is kept unchanged.
    champion: usize,
    standing: Standing,
}

impl Population {
    /// Replaces the table of every member but the best with a child's, and returns the parents' diversity.
    fn recombine(&mut self, order: &[usize], seed: Seed) -> f64 {
        let PopulationRecipe { settings, recipe, task } = &self.recipe;
        let (mut keys, mut place_of) = (Vec::new(), vec![0; recipe.grid.states()]);
        for member in &mut self.members {
            for &key in member.learner().keys() {
                if place_of[key as usize] == 0 {
                    keys.push(key);
                    place_of[key as usize] = keys.len() as u32;
                }
            }
        }
        let actions = recipe.choices(task.game.spec());
        let copies = self.parents.iter_mut().zip(&mut self.members);
        parallel::map(copies, |(parent, member)| {
            parent.copy(member.learner(), &place_of, keys.len(), actions)
        });

        let ranked = order.iter().map(|&index| &self.parents[index]).collect();
        let (brood, diversity) = rayon::join(
            || Brood::new(ranked, &keys, settings.recombination, settings.mutation),
            || {
                self.parents.windows(2).map(|pair| pair[0].distance(&pair[1])).sum::<f64>()
                    / (order.len() - 1) as f64
            },
        );
        let children = self.members.iter_mut().enumerate().filter(|(index, _)| *index != order[0]);
        parallel::map(children, |(index, member)| {
            brood.bear(member.learner(), &mut seed.child(index as u64).rng())
        });
        diversity
    }
}

impl Trainer for Population {
    fn next_round(&self) -> u64 {
        if self.generations < self.recipe.generations() { self.recipe.generation() } else { 0 }
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        let (PopulationRecipe { settings, recipe, task }, seed) =
            (&self.recipe, self.seed.child(self.generations));
        // In self-play, each member trains against itself, and is scored against the last champion.
        let hall: Vec<_> = plays_itself(task).then(|| self.mind()).into_iter().collect();
        let lessons =
            parallel::map(&mut self.members, |member| (member.practise(settings.lessons), member.mind()));
        let (lessons, minds): (Vec<Progress>, Vec<_>) = lessons.into_iter().unzip();
        let scores = Arena::new(task, &hall, settings.matches, seed.named("matches"))?
            .score(&minds, |mind| Ok(mind.clone()))?;
        let fitness: Vec<f64> =
            scores.iter().map(|score| score.fitness(recipe.shared.shaping, recipe.shared.endings)).collect();
        let order = ranking(&fitness);
        self.standing = Standing::new(&fitness, self.recombine(&order, seed.named("offspring")));
        (self.champion, self.generations) = (order[0], self.generations + 1);
        let mut progress = Score::total(&scores);
        lessons.into_iter().for_each(|lesson| progress += lesson);
        Ok(progress)
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        self.members[self.champion].mind()
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        [self.members[self.champion].figures(), self.standing.figures()].concat()
    }

    fn save(&self) -> Vec<u8> {
        let members: Vec<_> = self.members.iter().map(|member| Encoded(member.save())).collect();
        encode(&(self.generations, self.champion, self.standing, members))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        let (generations, champion, standing, members): (u64, usize, Standing, Vec<&[u8]>) = decode(saved)?;
        if members.len() != self.members.len() || champion >= members.len() {
            return Err(TrainError("the saved trainer had another population".to_owned()));
        }
        (self.generations, self.champion, self.standing) = (generations, champion, standing);
        self.members.iter_mut().zip(members).try_for_each(|(member, saved)| member.load(saved))
    }
}
