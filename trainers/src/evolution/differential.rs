//! Differential evolution (Storn and Price, 1997): each member of the population competes with a trial vector, whose
//! mutation is the scaled difference between two other members.

use super::optimiser::{Optimiser, centre};
use super::situations::Survey;
use crate::arena::ranking;
use crate::parallel;
use crate::support::random::Draws;
use crate::support::settings::{OneOf, Parsed, settings};
use hexgym_env::{Rng, Seed};

/// `to-best` moves toward a random member of this top fraction of the population (Zhang and Sanderson, 2009).
const BEST_SHARE: f64 = 0.25;

settings! {
    #[derive(Clone)]
    pub(super) struct Differential(table, population: usize, dimensions: usize, step: f64) {
        #[serde(skip)]
        population: usize = population;
        #[serde(skip)]
        dimensions: usize = dimensions;
        #[serde(skip)]
        step: f64 = step;
        /// where a trial starts: `rand`, at a random member, or `to-best`, on the way to a good one
        strategy: &'static str = "to-best", in OneOf("strategy", &["rand", "to-best"]);
        /// what a difference is multiplied by: a number, or a range to draw from for each generation
        weight: [f64; 2] = [0.5, 1.0], in WEIGHTS;
        /// the chance that a trial takes each gene from its mutant
        crossover: f64 = 0.6, in 0.0..=1.0;
    }
}

const WEIGHTS: Parsed<[f64; 2]> = Parsed("one or two numbers from 0 to 2", |node| match node.one_or_many() {
    [low] => low.real(0.0..=2.0).map(|weight| [weight; 2]),
    [low, high] => Ok([low.real(0.0..=2.0)?, high.real(low.real(0.0..=2.0)?..=2.0)?]),
    _ => Err(node.error("give one number, or the two ends of a range")),
});

impl Differential {
    fn trial(&self, ranked: &[Vec<f64>], index: usize, weight: f64, rng: &mut Rng) -> Vec<f64> {
        let mut drawn = vec![index];
        while drawn.len() < 4 {
            drawn.extend(Some(rng.below(ranked.len())).filter(|other| !drawn.contains(other)));
        }
        let [own, base, plus, minus] = [0, 1, 2, 3].map(|place| &ranked[drawn[place]]);
        let good = &ranked[rng.below((ranked.len() as f64 * BEST_SHARE).ceil() as usize)];
        let (surely, at_random) = (rng.below(self.dimensions), self.strategy == "rand");
        let gene = |at: usize| {
            let start = if at_random { base[at] } else { own[at] + weight * (good[at] - own[at]) };
            // On flat fitness the population spreads without limit, so clamp the genes to keep them finite.
            let mutant = (start + weight * (plus[at] - minus[at])).clamp(-1e30, 1e30);
            if rng.chance(self.crossover) || at == surely { mutant } else { own[at] }
        };
        (0..self.dimensions).map(gene).collect()
    }
}

impl Optimiser for Differential {
    type Genes = Vec<f64>;
    /// The members, the best first.
    type State = Vec<Vec<f64>>;

    fn start(&self) -> Self::State {
        Vec::new()
    }

    /// The members are scored again along with their trials, or one with a lucky score would stay for ever.
    fn batch(&self, ranked: &Self::State) -> usize {
        ranked.len() + self.population
    }

    fn ask(&self, ranked: &mut Self::State, _seen: &Survey, seed: Seed) -> Vec<Vec<f64>> {
        let weight = self.weight[0] + (self.weight[1] - self.weight[0]) * seed.rng().unit();
        let fresh = |index: usize| {
            let rng = &mut seed.child(index as u64).rng();
            match index {
                _ if !ranked.is_empty() => self.trial(ranked, index, weight, rng),
                0 => vec![0.0; self.dimensions],
                _ => (0..self.dimensions).map(|_| self.step * rng.normal()).collect(),
            }
        };
        parallel::map(0..self.population, fresh).into_iter().chain(ranked.iter().cloned()).collect()
    }

    fn tell(&self, ranked: &mut Self::State, mut asked: Vec<Vec<f64>>, fitness: &[f64]) {
        let winner = |trial: usize| match fitness.get(trial + self.population) {
            Some(&member) if member > fitness[trial] => trial + self.population,
            _ => trial,
        };
        let winners = ranking(fitness).into_iter().filter(|&index| winner(index % self.population) == index);
        *ranked = winners.map(|index| std::mem::take(&mut asked[index])).collect();
    }

    /// The means come first, because averaging cancels the noise in single members.
    fn favourites(&self, ranked: &Self::State) -> Vec<Vec<f64>> {
        let better_half = &ranked[..ranked.len().div_ceil(2)];
        [centre(ranked), centre(better_half)].into_iter().chain(better_half.iter().cloned()).collect()
    }
}
