//! The settings that all evolutionary trainers share.

use crate::Task;
use crate::arena::plays_itself;
use crate::support::settings::{Endings, FLAG, OneOf, WIDTHS, settings};
use GenomeKind::{Arcs, Network, Numbers, Rules, Table, Tree};
use hexgym_env::Game;
use serde::Serialize;

/// The default number of islands is capped so that each candidate still plays at least this many episodes.
const LEAST_MATCHES: u64 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Genetic,
    Differential,
    Cma,
    Elites,
}

impl Method {
    /// Whether it can search the shape of a mind as well as its numbers.
    pub fn breeds(self) -> bool {
        matches!(self, Self::Genetic | Self::Elites)
    }

    /// The shared settings that have no meaning for it.
    pub fn lacks(self) -> &'static [&'static str] {
        if self == Self::Elites { &["islands", "hall", "elites"] } else { &[] }
    }

    /// How many candidates a generation scores. Differential evolution scores each member beside its trial, and
    /// MAP-Elites scores members of its archive again.
    pub fn batch(self, population: usize) -> u64 {
        population as u64 * if matches!(self, Self::Differential | Self::Elites) { 2 } else { 1 }
    }

    fn usual_population(self, task: &Task, has_start: bool) -> usize {
        let (part, most) = match self {
            Self::Differential => (4, 32),
            // A battle's fitness is so noisy that a small population's mean would drift away from a good start.
            Self::Cma if has_start && task.is_skirmish() => (1, 128),
            _ => (4, 64),
        };
        (task.budget().isqrt() / part).min(task.budget() / 16).clamp(4, most) as usize
    }

    /// The default aims for about 160 generations, each short enough for a run to stop promptly.
    fn usual_matches(self, task: &Task, population: usize) -> u64 {
        (task.budget() / self.batch(population) / 160).min(1024 / task.game.spec().agents.len() as u64).max(1)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum GenomeKind {
    Rules,
    Tree,
    Arcs,
    Numbers,
    Network,
    Table,
}

settings! {
    pub(super) struct GenomeChoice(table, usual: GenomeKind) {
        /// what evolves: `rules`, `tree`, `arcs`, `numbers`, `network` or `table`
        genome: GenomeKind = usual => "whichever suits `start` or `otherwise`; with neither, network",
            in OneOf("genome", &[Rules, Tree, Arcs, Numbers, Network, Table]);
    }
}

settings! {
    pub(super) struct Grouping(table, has_start: bool) {
        /// give each body a mind of its own
        by_body: bool = !has_start => "true, unless there is a `start` or `otherwise`", in FLAG;
    }
}

settings! {
    /// The settings that the driver itself uses.
    #[derive(Clone, Copy)]
    pub(super) struct Generations(table, task: &Task, method: Method, has_start: bool) {
        /// the candidates of a generation
        population: usize = method.usual_population(task, has_start)
            => "up to 128, by the trainer and the budget", in 4..=100_000;
        /// the episodes that each candidate plays, divided among the islands that are left
        matches: u64 = method.usual_matches(task, population)
            => "as many as give about 160 generations", in 1..=1_000_000;
        /// how many searches start apart, and race for the budget
        islands: usize = match has_start || method == Method::Elites {
            // Islands that start from one mind would search the same place.
            true => 1,
            false => (matches.min(method.usual_matches(task, population)) / LEAST_MATCHES).clamp(1, 16) as usize,
        } => "up to 16, by the budget; 1 with a `start` or `otherwise`", in 1..=1000;
        /// the weight in fitness of the game's potential at an episode's end
        shaping: f64 = match task.game.spec().agents.len() {
            // A duel's final potential is as noisy as its result, but a battle's is much more informative.
            ..=2 => 0.3,
            _ => if has_start && task.is_skirmish() { 4.0 } else { 1.0 },
        } => "0.3 with two agents; with more 1, or 4 when building on a mind in a battle", in 0.0..=100.0;
        #[serde(flatten)]
        endings: Endings = Endings::read(table, task)?, as Endings::keys();
        /// in self-play, how many past champions are kept as opponents
        #[serde(skip_serializing_if = "is_zero")]
        hall: usize = if plays_itself(task) { 20 } else { 0 } => "20", in 1..=1000;
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

settings! {
    pub(super) struct Spread(table, genome: GenomeKind) {
        /// for numbers, how far the first generation is spread
        step: f64 = if genome == Numbers { 0.3 } else { 1.0 } => "1, or 0.3 for `numbers`", in 1e-9..=1e6;
    }
}

settings! {
    pub(super) struct Layers(table) {
        /// the widths of a new network's hidden layers
        hidden: Vec<usize> = Vec::new(), in WIDTHS;
    }
}

settings! {
    #[derive(Clone, Copy)]
    pub(crate) struct SizeLimits(table, method: Method) {
        /// what each clause and action of a script or a tree costs in fitness
        parsimony: f64 = 0.001, in 0.0..=1.0;
        /// the most clauses and actions that a script or a tree may grow to
        max_size: usize = if method == Method::Elites { 24 } else { 60 } => "60, or 24 for map-elites", in 1..=200;
    }
}
