//! A generational genetic algorithm, with tournament selection and elites.

use super::optimiser::{Optimiser, Plain};
use super::settings::Method;
use super::situations::Survey;
use crate::arena::in_order;
use crate::parallel;
use crate::support::random::Draws;
use crate::support::settings::settings;
use hexgym_env::{Rng, Seed};

/// The initialisation, crossover and mutation operators for one kind of genes.
pub(super) trait Breeder: Clone + Send + Sync + 'static {
    type Genes: Plain + PartialEq;

    /// Makes a random member of the first generation.
    fn scatter(&self, seen: &Survey, rng: &mut Rng) -> Self::Genes;

    fn cross(&self, parents: [&Self::Genes; 2], rng: &mut Rng) -> Self::Genes;

    fn mutate(&self, genes: &mut Self::Genes, seen: &Survey, rng: &mut Rng);

    /// The average of several good candidates, if this kind of genes can be averaged.
    fn blend(&self, _best: &[Self::Genes]) -> Option<Self::Genes> {
        None
    }
}

settings! {
    #[derive(Clone, Copy)]
    pub(super) struct Settings(table, population: usize, method: Method) {
        #[serde(skip)]
        population: usize = population;
        /// how many of the best go on unchanged, to be scored again
        elites: usize = if method == Method::Elites { 0 } else { population.div_ceil(16) } => "a sixteenth of `population`",
            by |node| node.whole(0..=population - 1) => "a whole number below `population`";
        /// how many are drawn to compete for each parent's place
        tournament: usize = 4, by |node| node.whole(1..=population) => "a whole number from 1 to `population`";
        /// the chance that a child has two parents
        crossover: f64 = 0.7, in 0.0..=1.0;
        /// the chance that a child of two is also mutated
        mutation: f64 = 0.5, in 0.0..=1.0;
    }
}

#[derive(Clone)]
pub(super) struct Genetic<B: Breeder> {
    pub settings: Settings,
    pub breeder: B,
    /// The genes that the search starts from.
    pub first: B::Genes,
}

impl<B: Breeder> Genetic<B> {
    /// The next generation, from parents that are listed with the best first. With none, it is the first generation.
    pub fn breed(&self, ranked: &[&B::Genes], seen: &Survey, seed: Seed) -> Vec<B::Genes> {
        let Self { settings, breeder, first } = self;
        let parent = |rng: &mut Rng| {
            ranked[(0..settings.tournament).map(|_| rng.below(ranked.len())).min().unwrap_or(0)]
        };
        let child = |index: usize| {
            let rng = &mut seed.child(index as u64).rng();
            if ranked.is_empty() {
                return if index == 0 { first.clone() } else { breeder.scatter(seen, rng) };
            } else if index < settings.elites {
                return ranked[index].clone();
            }
            let parents = [parent(rng), parent(rng)];
            let mut genes =
                if rng.chance(settings.crossover) { breeder.cross(parents, rng) } else { parents[0].clone() };
            // A child that equals a parent is always mutated, since scoring a copy would waste episodes.
            if parents.contains(&&genes) || rng.chance(settings.mutation) {
                breeder.mutate(&mut genes, seen, rng);
            }
            genes
        };
        parallel::map(0..settings.population, child)
    }
}

impl<B: Breeder> Optimiser for Genetic<B> {
    type Genes = B::Genes;
    /// The last generation, the best first.
    type State = Vec<B::Genes>;

    fn start(&self) -> Self::State {
        Vec::new()
    }

    fn batch(&self, _ranked: &Self::State) -> usize {
        self.settings.population
    }

    fn ask(&self, ranked: &mut Self::State, seen: &Survey, seed: Seed) -> Vec<B::Genes> {
        self.breed(&ranked.iter().collect::<Vec<_>>(), seen, seed)
    }

    fn tell(&self, ranked: &mut Self::State, asked: Vec<B::Genes>, fitness: &[f64]) {
        *ranked = in_order(asked, fitness);
    }

    fn favourites(&self, ranked: &Self::State) -> Vec<B::Genes> {
        let better_half = &ranked[..ranked.len().div_ceil(2)];
        self.breeder.blend(better_half).into_iter().chain(better_half.iter().cloned()).collect()
    }
}
