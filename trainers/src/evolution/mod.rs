//! Evolutionary search over whole minds.
//!
//! An [`Optimiser`] proposes genes, a [`Genome`] turns them into minds, and the driver scores those.
//! This file reads the settings that choose among them.

mod battle;
mod cma;
mod differential;
mod driver;
mod elites;
mod genetic;
mod genome;
mod initial;
mod optimiser;
mod settings;
mod situations;
#[cfg(test)]
mod tests;

use crate::arena::plays_itself;
use crate::petri::Nets;
use crate::support::keep::TrainerTraits;
use crate::support::mind_groups::{Group, MindGroups};
use crate::support::settings::{spelled, to_table};
use crate::support::start::{OTHERWISE, Otherwise, Start};
use crate::{Key, Kind, Recipe, Task};
use cma::Cma;
use differential::Differential;
use driver::EvolutionRecipe;
use elites::ElitesRecipe;
use elites::styles::{self, Styles};
use genetic::{Breeder, Genetic};
use genome::{Genome, Lines, Numbers, Script, Structure, Structures, Tree, Vectors, Wiring};
use hexgym_env::Game;
use hexgym_env::input::{Node, Result};
use hexgym_minds::MindFile;
use optimiser::Optimiser;
use settings::{Generations, GenomeChoice, GenomeKind, Grouping, Layers, Method, SizeLimits, Spread};
use toml::{Table, Value};

/// The limit on the number of genes in all candidates of all islands.
const MOST_GENES: usize = 50_000_000;

pub(crate) fn kinds() -> Vec<Kind> {
    let kind = |name, about, own_keys, method| {
        let shared = [GenomeChoice::keys(), vec![OTHERWISE], Grouping::keys(), Generations::keys()];
        let mut keys = [shared.concat(), genome_keys(method), own_keys].concat();
        keys.retain(|key| !method.lacks().contains(&key.name));
        let traits = TrainerTraits {
            bars_otherwise,
            needs_fixed_opponents: method == Method::Elites,
            ..TrainerTraits::PLAIN
        };
        Kind::new(name, about, keys, Some(traits), move |table, task| {
            Reader { table, task, method, settings: Table::new() }.read()
        })
    };
    vec![
        kind(
            "genetic",
            "breeds scripts, trees or any mind's numbers",
            genetic::Settings::keys(),
            Method::Genetic,
        ),
        kind(
            "differential-evolution",
            "searches a mind's numbers by the differences within a population",
            Differential::keys(),
            Method::Differential,
        ),
        kind(
            "cma-es",
            "searches a mind's numbers by a normal distribution that it adapts",
            cma::Settings::keys(),
            Method::Cma,
        ),
        kind(
            "map-elites",
            "breeds a cast of strong minds that differ in style",
            [vec![styles::KEY], elites::Settings::keys(), genetic::Settings::keys()].concat(),
            Method::Elites,
        ),
    ]
}

/// The keys that only some genomes take.
fn genome_keys(method: Method) -> Vec<Key> {
    let size_limits = if method.breeds() { SizeLimits::keys() } else { Vec::new() };
    [Spread::keys(), vec![initial::SENSES], Layers::keys(), vec![crate::tabular::state::KEY], size_limits]
        .concat()
}

/// Only the `rules` and `network` genomes can have a fallback mind, so any other rules out `otherwise`.
fn bars_otherwise(table: &Node) -> Option<&str> {
    table.get("genome").filter(|genome| !matches!(genome.text(), Ok("rules" | "network"))).map(Node::key)
}

struct Reader<'a> {
    table: &'a Node,
    task: &'a Task,
    method: Method,
    /// The settings that have been read so far, with defaults filled in.
    settings: Table,
}

impl Reader<'_> {
    /// Adds a group of settings to those that are stored, and returns it.
    fn record<T: serde::Serialize>(&mut self, group: T) -> T {
        self.settings.extend(to_table(&group));
        self.settings.retain(|key, _| !self.method.lacks().contains(&key));
        group
    }

    /// Stores a setting exactly as the file gives it. Does nothing if the key is absent.
    fn record_given(&mut self, key: &str) {
        self.settings.extend(self.table.get(key).map(|node| (key.to_owned(), node.to_toml())));
    }

    /// The node to report an error at: the value under `key`, or the whole table if that key is absent.
    fn at(&self, key: &str) -> &Node {
        self.table.get(key).unwrap_or(self.table)
    }

    fn read(mut self) -> Result<Box<dyn Recipe>> {
        if self.method == Method::Elites && plays_itself(self.task) {
            return Err(self.at("kind").error(
                "`map-elites` compares scores from all through a run, so it needs opponents that do not learn; \
                 for several, use a list such as `opponent = [\"veteran\", \"brawler\"]`",
            ));
        }
        let otherwise = Otherwise::read(self.table, self.task, bars_otherwise(self.table))?;
        self.settings.extend(otherwise.entry());
        let base = otherwise.mind.or(Start::of(self.table, self.task)?);
        let grouping = Grouping::read(self.table, base.is_some())?;
        let mind_groups = MindGroups::new(self.task, base, grouping.by_body)?;
        let genome = self.genome(&mind_groups)?;
        self.record_given("start");
        self.record(grouping);
        let schedule = self.generations(mind_groups.start.is_some())?;
        match genome {
            GenomeKind::Rules => self.breed::<Script>(mind_groups, schedule),
            GenomeKind::Tree => self.breed::<Tree>(mind_groups, schedule),
            GenomeKind::Arcs => {
                let wiring = Wiring(Nets::new(self.task, mind_groups, self.at("start"))?.into());
                self.finish_genetic(wiring.clone(), wiring, schedule)
            }
            _ => self.search_numbers(genome, &mind_groups, schedule),
        }
    }

    fn genome(&mut self, mind_groups: &MindGroups) -> Result<GenomeKind> {
        use GenomeKind::{Arcs, Network, Numbers, Rules, Table, Tree};
        let all = |kind| mind_groups.groups.iter().all(|group| group.start_kind() == Some(kind));
        let learned = |start: &Value| start.as_str().is_some_and(MindFile::is_json);
        let given = |key| self.table.get(key).is_some();
        let genetic = self.method.breeds();
        let usual = match &mind_groups.start {
            None => Network,
            Some(_) if !given("start") && genetic && !given("hidden") && !given("step") => Rules,
            Some(start) if !given("start") || (!genetic && start.parameters().is_empty()) => Network,
            Some(_) if !genetic || all("machine") => Numbers,
            Some(_) if mind_groups.groups.iter().flat_map(|group| &group.start).any(learned) => Numbers,
            Some(_) if all("tree") => Tree,
            Some(_) if all("petri") => Arcs,
            Some(_) => Rules,
        };
        let genome = self.record(GenomeChoice::read(self.table, usual)?).genome;
        let problem = match (genome, &mind_groups.start) {
            (Rules | Tree | Arcs, _) if !genetic => {
                "has a shape, which only `genetic` and `map-elites` can change"
            }
            (Numbers, None) => "is the numbers of a mind that you name with `start`",
            (Table, Some(_)) => "is a new one; to go on from `start`, use `numbers`",
            _ => return Ok(genome),
        };
        Err(self.at("genome").error(format!("the genome `{}` {problem}", spelled(&genome))))
    }

    fn generations(&mut self, has_start: bool) -> Result<Generations> {
        if let Some(node) = self.table.get("hall").filter(|_| !plays_itself(self.task)) {
            return Err(node.error("a hall of fame is for coevolution, which needs `opponent = \"self\"`"));
        }
        let schedule = self.record(Generations::read(self.table, self.task, self.method, has_start)?);
        let matches = schedule.matches.next_multiple_of(schedule.islands as u64);
        let (generation, budget) =
            ((self.method.batch(schedule.population) + 1) * matches, self.task.budget());
        let given = ["islands", "matches", "population"].into_iter().find_map(|key| self.table.get(key));
        if let Some(node) = given.filter(|_| generation > self.task.episodes / 2) {
            return Err(node.error(format!(
                "a generation would take {generation} episodes, which is over half of the budget of {budget}"
            )));
        }
        Ok(schedule)
    }

    fn breed<S: Structure>(
        mut self,
        mind_groups: MindGroups,
        schedule: Generations,
    ) -> Result<Box<dyn Recipe>> {
        let all = |task: &Task, group: &Group| {
            (0..task.game.spec().role_of(group.agents[0]).senses.len()).collect()
        };
        let senses = initial::senses(&mut self, &mind_groups, all)?;
        let limits = self.record(SizeLimits::read(self.table, self.method)?);
        let structures = Structures::<S>::new(self.task.game.spec(), mind_groups, senses, limits)
            .map_err(|error| self.at("start").blame(error))?;
        self.finish_genetic(structures.clone(), structures, schedule)
    }

    fn search_numbers(
        mut self,
        genome: GenomeKind,
        mind_groups: &MindGroups,
        schedule: Generations,
    ) -> Result<Box<dyn Recipe>> {
        let first = match (genome, &mind_groups.start) {
            (GenomeKind::Network, _) => initial::networks(&mut self, mind_groups, schedule)?,
            (GenomeKind::Table, _) => initial::tables(&mut self, mind_groups)?,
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
        let step = self.record(Spread::read(self.table, genome)?).step;
        match self.method {
            Method::Genetic => self.finish_genetic(numbers, Vectors { dimensions, step }, schedule),
            Method::Elites => self.finish_genetic(numbers, Lines(Vectors { dimensions, step }), schedule),
            Method::Differential => {
                let differential = self.record(Differential::read(self.table, population, dimensions, step)?);
                self.finish(numbers, differential, schedule)
            }
            Method::Cma => {
                let diagonal = self.record(cma::Settings::read(self.table, dimensions)?).diagonal;
                if !diagonal && dimensions * dimensions * schedule.islands > MOST_GENES {
                    return Err(self.at("islands").error(format!(
                        "{} covariances of {dimensions} by {dimensions} are more than the limit of {MOST_GENES} numbers; use fewer islands, or `diagonal`",
                        schedule.islands
                    )));
                }
                self.finish(numbers, Cma::new(population, dimensions, step, diagonal), schedule)
            }
        }
    }

    fn check_genes(&self, dimensions: usize, schedule: Generations) -> Result<()> {
        let candidates = schedule.population * schedule.islands;
        Self::check_room(dimensions, candidates, self.table.get("population").unwrap_or(self.at("hidden")))
    }

    fn check_room(dimensions: usize, candidates: usize, cause: &Node) -> Result<()> {
        if dimensions * candidates <= MOST_GENES {
            return Ok(());
        }
        Err(cause.error(format!(
            "{candidates} candidates of {dimensions} numbers or more are past the limit of {MOST_GENES} in all"
        )))
    }

    fn finish_genetic<G: Genome>(
        mut self,
        genome: G,
        breeder: impl Breeder<Genes = G::Genes>,
        schedule: Generations,
    ) -> Result<Box<dyn Recipe>> {
        let settings = self.record(genetic::Settings::read(self.table, schedule.population, self.method)?);
        let breeding = Genetic { settings, breeder, first: genome.first() };
        if self.method == Method::Genetic {
            return self.finish(genome, breeding, schedule);
        }
        let styles = Styles::read(self.table, self.task)?;
        self.settings.insert(styles::KEY.name.to_owned(), styles.setting.clone());
        let rescored = self.record(elites::Settings::read(self.table, schedule.population)?).rescored;
        let members = (styles.cells() * elites::DEPTH).min((self.task.episodes / schedule.matches) as usize);
        Self::check_room(genome.count(), members, self.at(styles::KEY.name))?;
        self.check(&genome)?;
        let (task, styles) = (self.task.clone().into(), styles.into());
        Ok(Box::new(ElitesRecipe {
            task,
            genome,
            breeding,
            styles,
            schedule,
            rescored,
            settings: self.settings,
        }))
    }

    /// Refuses settings that the genome does not take, and a first mind that cannot be played or saved.
    fn check(&self, genome: &impl Genome) -> Result<()> {
        let unread = genome_keys(self.method).into_iter().filter(|key| !self.settings.contains_key(key.name));
        if let Some(stray) = unread.filter_map(|key| self.table.get(key.name)).next() {
            let genome = spelled(&self.settings["genome"]);
            return Err(stray.error(format!("`{}` does not apply to the genome `{genome}`", stray.key())));
        }
        let playable = genome.storable(&genome.first()).and_then(|mind| self.task.bind_learners(&*mind));
        playable
            .map_err(|error| self.at("start").error(format!("evolution cannot start from this: {error}")))?;
        Ok(())
    }

    fn finish<G: Genome>(
        self,
        genome: G,
        optimiser: impl Optimiser<Genes = G::Genes>,
        schedule: Generations,
    ) -> Result<Box<dyn Recipe>> {
        self.check(&genome)?;
        Ok(Box::new(EvolutionRecipe {
            task: self.task.clone().into(),
            genome,
            optimiser,
            schedule,
            settings: self.settings,
        }))
    }
}
