//! WereWoLF and WereSARSA, after Peña, Peña, Ossowski and Herrero (2010): a population of learners alternates between
//! training episodes, called lessons, and recombination of their tables.

use super::driver::{self, PopulationMember};
use super::recombine::{Brood, Parent, Recombination};
use super::{Algorithm, TableRecipe, phc, sarsa};
use crate::arena::{Arena, Score, Standing, plays_itself, ranking};
use crate::parallel;
use crate::trainer::{decode, encode, to_table};
use crate::{Progress, Recipe, Setting, Task, TrainError, Trainer, Trainers};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Game, Seed};
use hexgym_minds::Blueprint;
use serde::Serialize;
use std::sync::Arc;

const SETTINGS: &[Setting] = &[
    ("population", "how many learners there are"),
    ("lessons", "the episodes that each learns from in a generation"),
    ("matches", "the episodes that each is then scored on"),
    ("recombination", "how tables are bred: `crossover`, `differential` or `distribution`"),
    ("mutation", "the noise on a child's values, as a share of their spread in the population"),
];

/// The limit on the population size times the cells in one table.
const MOST_CELLS: usize = 400_000_000;

pub(crate) fn register(trainers: &mut Trainers) {
    let kinds: [(_, _, &'static Algorithm); 2] = [
        ("werewolf", "a population of WoLF-PHC learners that breed their tables", &phc::WOLF_PHC),
        ("weresarsa", "a population of SARSA learners that breed their tables", &sarsa::ALGORITHM),
    ];
    for (name, about, algorithm) in kinds {
        let settings = [SETTINGS, &algorithm.all_settings()].concat();
        trainers.add(name, about, &settings, move |table, task| {
            Ok(Box::new(Pack::read(algorithm, table, task)?))
        });
    }
}

#[derive(Clone, Serialize)]
struct Settings {
    population: usize,
    lessons: u64,
    matches: u64,
    recombination: Recombination,
    mutation: f64,
}

/// The recipe of a population of tabular learners.
#[derive(Clone)]
struct Pack {
    settings: Settings,
    recipe: TableRecipe,
    task: Task,
}

impl Pack {
    fn read(algorithm: &Algorithm, table: &Node, task: &Task) -> Result<Self> {
        let (recipe, spec) =
            (TableRecipe::read(algorithm, table, task, task.learners(), None)?, task.game.spec());
        let population: usize = table.read_or("population", 4, |node| node.whole(2..=1000))?;
        let cells = population * recipe.grid.states() * recipe.choices(spec);
        let blamed = ["population", "lessons", "matches"].into_iter().find_map(|key| table.get(key));
        if cells > MOST_CELLS {
            return Err(blamed.unwrap_or(table).error(format!(
                "the population's tables would have {cells} cells, and the limit is {MOST_CELLS}"
            )));
        }
        // By default, aim for 4 to 50 generations, each long enough to learn something before breeding and short
        // enough for a run to stop promptly. There must be several, because a child is first scored in the next
        // generation.
        let (own, agents) = (task.episodes / population as u64, spec.agents.len() as u64);
        let turn = (own / (own * agents / 1000).clamp(4, 50)).clamp(2, (10_000 / agents).max(2));
        let count = |key, default| table.read_or(key, default, |node| node.whole(1..=1_000_000));
        let (lessons, matches) =
            (count("lessons", turn - turn.div_ceil(20))?, count("matches", turn.div_ceil(20))?);
        let breeding = ["recombination", "mutation"].into_iter().find_map(|key| table.get(key));
        let needed = if table.folder().is_version_1() { 1 } else { 2 };
        if let Some(node) =
            blamed.or(breeding).filter(|_| needed * population as u64 * (lessons + matches) > task.episodes)
        {
            return Err(node.error(format!(
                "breeding has no effect without two generations, and those of {population} with {lessons} lessons and \
                 {matches} matches each are more than the budget of {} episodes",
                task.episodes
            )));
        }
        let kinds = [Recombination::Crossover, Recombination::Differential, Recombination::Distribution];
        let kind = |node: &Node| node.one_of("recombination", &["crossover", "differential", "distribution"]);
        let settings = Settings {
            population,
            lessons,
            matches,
            recombination: kinds[table.read_or("recombination", 2, kind)?],
            mutation: table.read_or("mutation", 0.1, |node| node.real(0.0..=1.0))?,
        };
        Ok(Self { settings, recipe: TableRecipe { copies: population, ..recipe }, task: task.clone() })
    }

    fn generation(&self) -> u64 {
        self.settings.population as u64 * (self.settings.lessons + self.settings.matches)
    }

    fn generations(&self) -> u64 {
        self.task.episodes / self.generation()
    }
}

impl Recipe for Pack {
    fn settings(&self) -> toml::Table {
        to_table(&self.settings).into_iter().chain(self.recipe.settings()).collect()
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        // Each learner's schedules run over its own lessons.
        let own = Task { episodes: self.generations() * self.settings.lessons, ..self.task.clone() };
        let member = |index| {
            driver::start(&own, std::slice::from_ref(&self.recipe), seed.named("lessons").child(index as u64))
        };
        Box::new(Were {
            pack: self.clone(),
            seed,
            members: (0..self.settings.population).map(member).collect(),
            parents: (0..self.settings.population).map(|_| Parent::default()).collect(),
            generations: 0,
            champion: 0,
            standing: Standing::UNKNOWN,
        })
    }
}

struct Were {
    pack: Pack,
    seed: Seed,
    members: Vec<Box<dyn PopulationMember>>,
    /// A reusable buffer for a copy of each member's table.
    parents: Vec<Parent>,
    generations: u64,
    /// The index of the last generation's fittest member, which is kept unchanged.
    champion: usize,
    standing: Standing,
}

impl Were {
    /// Replaces the table of every member but the best with a child's, and returns the parents' diversity.
    fn recombine(&mut self, order: &[usize], seed: Seed) -> f64 {
        let Pack { settings, recipe, task } = &self.pack;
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

impl Trainer for Were {
    fn next_round(&self) -> u64 {
        if self.generations < self.pack.generations() { self.pack.generation() } else { 0 }
    }

    fn round(&mut self) -> std::result::Result<Progress, TrainError> {
        let (Pack { settings, recipe, task }, seed) = (&self.pack, self.seed.child(self.generations));
        // In self-play, each member trains against itself, and is scored against the last champion.
        let hall: Vec<_> = plays_itself(task).then(|| self.mind()).into_iter().collect();
        let lessons =
            parallel::map(&mut self.members, |member| (member.practise(settings.lessons), member.mind()));
        let (lessons, minds): (Vec<Progress>, Vec<_>) = lessons.into_iter().unzip();
        let scores = Arena::new(task, &hall, settings.matches, seed.named("matches"))?
            .score(&minds, |mind| Ok(mind.clone()))?;
        let fitness: Vec<f64> =
            scores.iter().map(|score| score.fitness(recipe.shared.shaping, recipe.shared.stall)).collect();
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
        let members: Vec<Vec<u8>> = self.members.iter().map(|member| member.save()).collect();
        encode(&(self.generations, self.champion, self.standing, members))
    }

    fn load(&mut self, saved: &[u8]) -> std::result::Result<(), TrainError> {
        let (generations, champion, standing, members): (u64, usize, Standing, Vec<&[u8]>) = decode(saved)?;
        if members.len() != self.members.len() || champion >= members.len() {
            return Err(TrainError("the saved trainer had another population".to_owned()));
        }
        (self.generations, self.champion, self.standing) = (generations, champion, standing);
        self.members.iter_mut().zip(members).try_for_each(|(member, saved)| member.load(saved))
    }
}
