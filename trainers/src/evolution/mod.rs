//! Evolutionary search over whole minds.
//!
//! An [`Optimiser`] proposes genes, a [`Genome`] turns them into minds, and the driver scores those.
//! This file reads the settings that choose among them.

mod battle;
mod cma;
mod differential;
mod driver;
mod genetic;
mod genome;
mod initial;
mod optimiser;
mod situations;
#[cfg(test)]
mod tests;

use crate::arena::plays_itself;
use crate::mind_groups::{Group, MindGroups};
use crate::petri::Nets;
use crate::start::{OTHERWISE, Otherwise, Start};
use crate::trainer::to_table;
use crate::{Recipe, Setting, Task, Trainers};
use cma::Cma;
use differential::Differential;
use driver::{EvolutionRecipe, Schedule};
use genetic::Genetic;
use genome::{Genome, Numbers, Script, Shape, Shapes, Tree, Vectors, Wiring};
use hexgym_env::Game;
use hexgym_env::input::{Node, Result};
use optimiser::Optimiser;
use toml::{Table, Value};

const SHARED_SETTINGS: &[Setting] = &[
    ("genome", "what evolves: `rules`, `tree`, `arcs`, `numbers`, `network` or `table`"),
    OTHERWISE,
    ("by_body", "give each body a mind of its own"),
    ("population", "the candidates of a generation"),
    ("matches", "the episodes that each candidate plays, divided among the islands that are left"),
    ("islands", "how many searches start apart, and race for the budget"),
    ("shaping", "the weight in fitness of the game's potential at an episode's end"),
    ("stall", "what a cut-off adds to fitness"),
    ("hall", "in self-play, how many past champions are kept as opponents"),
    ("step", "for numbers, how far the first generation is spread"),
    ("senses", "the senses that rules, a tree or a new network may read"),
    ("hidden", "the widths of a new network's hidden layers"),
    ("state", "the senses that make up a row of a new table, each with its bins"),
];
const SHAPE_SETTINGS: &[Setting] = &[
    ("parsimony", "what each clause and action of a script or a tree costs in fitness"),
    ("max_size", "the most clauses and actions that a script or a tree may grow to"),
];

/// Each genome, and the keys that apply to it alone.
const GENOMES: [(&str, &[&str]); 6] = [
    ("rules", &["senses", "parsimony", "max_size"]),
    ("tree", &["senses", "parsimony", "max_size"]),
    ("arcs", &[]),
    ("numbers", &["step"]),
    ("network", &["step", "senses", "hidden"]),
    ("table", &["step", "state"]),
];

/// The default number of islands is capped so that each candidate still plays at least this many episodes.
const LEAST_MATCHES: u64 = 6;

const MOST_POPULATION: usize = 100_000;
/// The limit on the number of genes in all candidates of all islands.
const MOST_GENES: usize = 50_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Genetic,
    Differential,
    Cma,
}

pub(crate) fn register(trainers: &mut Trainers) {
    let mut add = |name, about, settings: &[&[Setting]], method| {
        let settings = [SHARED_SETTINGS, &settings.concat()].concat();
        trainers.add(name, about, &settings, move |table, task| {
            Reader { table, task, method, settings: Table::new() }.read()
        });
    };
    add(
        "genetic",
        "breeds scripts, trees or any mind's numbers",
        &[SHAPE_SETTINGS, genetic::SETTINGS],
        Method::Genetic,
    );
    add(
        "differential-evolution",
        "searches a mind's numbers by the differences within a population",
        &[differential::SETTINGS],
        Method::Differential,
    );
    add(
        "cma-es",
        "searches a mind's numbers by a normal distribution that it adapts",
        &[cma::SETTINGS],
        Method::Cma,
    );
}

struct Reader<'a> {
    table: &'a Node,
    task: &'a Task,
    method: Method,
    /// The settings that have been read so far, with defaults filled in.
    settings: Table,
}

impl Reader<'_> {
    fn key<T: Clone + serde::Serialize>(
        &mut self,
        key: &str,
        default: T,
        read: impl FnOnce(&Node) -> Result<T>,
    ) -> Result<T> {
        let value = self.table.read_or(key, default, read)?;
        self.settings.insert(key.to_owned(), Value::try_from(value.clone()).expect("a plain value"));
        Ok(value)
    }

    /// The node to report an error at: the value under `key`, or the whole table if that key is absent.
    fn at(&self, key: &str) -> &Node {
        self.table.get(key).unwrap_or(self.table)
    }

    fn read(mut self) -> Result<Box<dyn Recipe>> {
        let (start, base) = (self.table.get("start"), self.base()?);
        let by_body = self.table.read_or("by_body", base.is_none(), Node::flag)?;
        let mind_groups = MindGroups::new(self.task, base, by_body);
        let genome = self.genome(&mind_groups)?;
        self.settings.insert("genome".to_owned(), genome.into());
        self.settings.extend(start.map(|node| ("start".to_owned(), node.to_toml())));
        self.settings.insert("by_body".to_owned(), by_body.into());
        let schedule = self.schedule(mind_groups.start.is_some())?;
        match genome {
            "rules" => self.breed::<Script>(mind_groups, schedule),
            "tree" => self.breed::<Tree>(mind_groups, schedule),
            "arcs" => {
                let wiring = Wiring(Nets::new(self.task, mind_groups, self.at("start"))?.into());
                let settings = genetic::Settings::read(self.table, schedule.population)?;
                self.settings.extend(to_table(&settings));
                self.finish(wiring.clone(), Genetic(settings, wiring), schedule)
            }
            _ => self.search_numbers(genome, &mind_groups, schedule),
        }
    }

    /// The mind that the search builds on: `start`, or else `otherwise`.
    fn base(&mut self) -> Result<Option<Start>> {
        let genome = self.table.get("genome").map(Node::text).transpose()?;
        let has_no_place = !matches!(genome, None | Some("rules" | "network"));
        let otherwise = Otherwise::read(self.table, self.task, has_no_place.then_some("genome"))?;
        self.settings.extend(otherwise.setting.map(|setting| ("otherwise".to_owned(), setting)));
        Ok(otherwise.mind.or(Start::of(self.table, self.task)?))
    }

    fn genome(&self, mind_groups: &MindGroups) -> Result<&'static str> {
        let all = |kind| mind_groups.groups.iter().all(|group| group.start_kind() == Some(kind));
        let learned = |start: &Value| start.as_str().is_some_and(|text| text.contains('{'));
        let given = |key| self.table.get(key).is_some();
        let default = match &mind_groups.start {
            None => "network",
            Some(_)
                if !given("start")
                    && self.method == Method::Genetic
                    && !given("hidden")
                    && !given("step") =>
            {
                "rules"
            }
            Some(_) if !given("start") => "network",
            Some(start) if self.method != Method::Genetic && start.parameters().is_empty() => "network",
            Some(_) if self.method != Method::Genetic => "numbers",
            Some(_) if all("machine") => "numbers",
            Some(_) if mind_groups.groups.iter().flat_map(|group| &group.start).any(learned) => "numbers",
            Some(_) if all("tree") => "tree",
            Some(_) if all("petri") => "arcs",
            Some(_) => "rules",
        };
        let names = GENOMES.map(|(name, _)| name);
        let genome =
            self.table.read_or("genome", default, |node| Ok(names[node.one_of("genome", &names)?]))?;
        let problem = match (genome, &mind_groups.start) {
            ("rules" | "tree" | "arcs", _) if self.method != Method::Genetic => {
                "has a shape, which only `genetic` can change"
            }
            ("numbers", None) => "is the numbers of a mind that you name with `start`",
            ("table", Some(_)) => "is a new one; to go on from `start`, use `numbers`",
            _ => "",
        };
        if !problem.is_empty() {
            return Err(self.at("genome").error(format!("the genome `{genome}` {problem}")));
        }
        let takes = |wanted: bool, key: &str| {
            GENOMES.iter().any(|(name, keys)| (*name == genome) == wanted && keys.contains(&key))
        };
        match self
            .table
            .entries()?
            .iter()
            .find(|entry| takes(false, entry.key()) && !takes(true, entry.key()))
        {
            Some(stray) => {
                Err(stray.error(format!("`{}` does not apply to the genome `{genome}`", stray.key())))
            }
            None => Ok(genome),
        }
    }

    fn schedule(&mut self, has_start: bool) -> Result<Schedule> {
        let (budget, agents) = (self.task.budget(), self.task.game.spec().agents.len() as u64);
        let (part, most) = match self.method {
            Method::Differential => (4, 32),
            // Fitness is so noisy here that the mean of a small population would drift away from a good start.
            Method::Cma if has_start && self.task.is_skirmish() => (1, 128),
            _ => (4, 64),
        };
        let usual = (budget.isqrt() as usize / part).min(budget as usize / 16).clamp(4, most);
        let population = self.key("population", usual, |node| node.whole(4..=MOST_POPULATION))?;
        let batch = population as u64 * if self.method == Method::Differential { 2 } else { 1 };
        // The default aims for about 160 generations, each short enough for a run to stop promptly.
        let usual = (budget / batch / 160).min(1024 / agents).max(1);
        let matches = self.key("matches", usual, |node| node.whole(1..=1_000_000))?;
        // Islands that start from one mind would search the same place.
        let usual = if has_start { 1 } else { (matches.min(usual) / LEAST_MATCHES).clamp(1, 16) as usize };
        let islands = self.key("islands", usual, |node| node.whole(1..=1000))?;
        let generation = (batch + 1) * matches.next_multiple_of(islands as u64);
        let given = ["islands", "matches", "population"].into_iter().find_map(|key| self.table.get(key));
        if let Some(node) = given.filter(|_| generation > self.task.episodes / 2) {
            return Err(node.error(format!(
                "a generation would take {generation} episodes, which is over half of the budget of {budget}"
            )));
        }
        // A duel's final potential is as noisy as its result, but a battle's is much more informative.
        let in_crowd = if has_start && self.task.is_skirmish() { 4.0 } else { 1.0 };
        let shaping =
            self.key("shaping", if agents > 2 { in_crowd } else { 0.3 }, |node| node.real(0.0..=100.0))?;
        let stall = self.task.read_stall(self.table)?;
        self.settings.insert("stall".to_owned(), stall.into());
        let hall = match self.table.get("hall") {
            _ if plays_itself(self.task) => self.key("hall", 20, |node| node.whole(1..=1000))?,
            Some(node) => {
                return Err(
                    node.error("a hall of fame is for coevolution, which needs `opponent = \"self\"`")
                );
            }
            None => 0,
        };
        Ok(Schedule { population, islands, matches, shaping, stall, hall })
    }

    fn breed<S: Shape>(mut self, mind_groups: MindGroups, schedule: Schedule) -> Result<Box<dyn Recipe>> {
        let all = |task: &Task, group: &Group| {
            (0..task.game.spec().role_of(group.agents[0]).senses.len()).collect()
        };
        let senses = initial::senses(&mut self, &mind_groups, all)?;
        let parsimony = self.key("parsimony", 0.001, |node| node.real(0.0..=1.0))?;
        let max_size = self.key("max_size", 60, |node| node.whole(1..=200))?;
        let shapes = Shapes::<S>::new(self.task.game.spec(), mind_groups, senses, parsimony, max_size)
            .map_err(|error| self.at("start").blame(error))?;
        let settings = genetic::Settings::read(self.table, schedule.population)?;
        self.settings.extend(to_table(&settings));
        self.finish(shapes.clone(), Genetic(settings, shapes), schedule)
    }

    fn search_numbers(
        mut self,
        genome: &str,
        mind_groups: &MindGroups,
        schedule: Schedule,
    ) -> Result<Box<dyn Recipe>> {
        let first = match (genome, &mind_groups.start) {
            ("network", _) => {
                // A wide network takes hundreds of megabytes, so check its hidden layers' size before building it.
                let hidden = self.table.read_or("hidden", Vec::new(), initial::widths)?;
                self.check_genes(hidden.windows(2).map(|pair| pair[0] * pair[1]).sum(), schedule)?;
                initial::networks(&mut self, mind_groups)?
            }
            ("table", _) => initial::tables(&mut self, mind_groups)?,
            // Use the starting mind directly if it needs no splitting into groups, which keeps its file's comments.
            (_, Some(start))
                if mind_groups.groups.len() == 1 && start.role(self.task.game.spec()).is_some() =>
            {
                start.clone()
            }
            _ => mind_groups.assemble(mind_groups.groups.iter().flat_map(|group| group.start.clone()))?,
        };
        let numbers = Numbers::new(first, self.task.game.spec());
        let (population, dimensions) = (schedule.population, numbers.count());
        if dimensions == 0 {
            return Err(self
                .at("start")
                .error("this mind has no numbers to change; `genetic` can add rules to it"));
        }
        self.check_genes(dimensions, schedule)?;
        let step =
            self.key("step", if genome == "numbers" { 0.3 } else { 1.0 }, |node| node.real(1e-9..=1e6))?;
        match self.method {
            Method::Genetic => {
                let settings = genetic::Settings::read(self.table, population)?;
                self.settings.extend(to_table(&settings));
                self.finish(numbers, Genetic(settings, Vectors { dimensions, step }), schedule)
            }
            Method::Differential => {
                let differential = Differential::read(self.table, population, dimensions, step)?;
                self.settings.extend(to_table(&differential));
                self.finish(numbers, differential, schedule)
            }
            Method::Cma => {
                let cma = Cma::read(self.table, population, dimensions, step)?;
                if !cma.diagonal && dimensions * dimensions * schedule.islands > MOST_GENES {
                    return Err(self.at("islands").error(format!(
                        "{} covariances of {dimensions} by {dimensions} are more than the limit of {MOST_GENES} numbers; use fewer islands, or `diagonal`",
                        schedule.islands
                    )));
                }
                self.settings.insert("diagonal".to_owned(), cma.diagonal.into());
                self.finish(numbers, cma, schedule)
            }
        }
    }

    fn check_genes(&self, dimensions: usize, schedule: Schedule) -> Result<()> {
        let candidates = schedule.population * schedule.islands;
        if dimensions * candidates <= MOST_GENES {
            return Ok(());
        }
        Err(self.table.get("population").unwrap_or(self.at("hidden")).error(format!(
            "{candidates} candidates of {dimensions} numbers or more are past the limit of {MOST_GENES} in all"
        )))
    }

    fn finish<G: Genome>(
        self,
        genome: G,
        optimiser: impl Optimiser<Genes = G::Genes>,
        schedule: Schedule,
    ) -> Result<Box<dyn Recipe>> {
        let playable = || {
            hexgym_minds::bind_all(
                &*genome.decode(&genome.first())?,
                self.task.game.spec(),
                self.task.learners(),
            )
        };
        playable()
            .map_err(|error| self.at("start").error(format!("evolution cannot start from this: {error}")))?;
        Ok(Box::new(EvolutionRecipe {
            task: self.task.clone().into(),
            genome,
            optimiser,
            schedule,
            settings: self.settings,
        }))
    }
}
