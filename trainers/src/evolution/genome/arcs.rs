//! The `arcs` genome, which evolves the arcs of one Petri net for each group of agents.

use super::Genome;
use crate::evolution::genetic::Breeder;
use crate::evolution::situations::Survey;
use crate::petri::{Arcs, Nets};
use crate::support::random::Draws;
use hexgym_env::input::Result;
use hexgym_env::{Mask, Rng};
use hexgym_minds::Blueprint;
use std::sync::Arc;

/// After each change, the probability that a mutation makes another.
const ANOTHER: f64 = 0.5;

#[derive(Clone)]
pub struct Wiring(pub(crate) Arc<Nets>);

impl Genome for Wiring {
    type Genes = Arcs;

    fn first(&self) -> Arcs {
        self.0.first_arcs()
    }

    fn decode(&self, genes: &Arcs) -> Result<Arc<dyn Blueprint>> {
        self.0.mind(genes)
    }

    /// The Jaccard distance between the two sets of arcs.
    fn distance(&self, a: &Arcs, b: &Arcs) -> f64 {
        let count = |of: fn(u64, u64) -> u64| {
            a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| of(*a, *b).count_ones()).sum::<u32>()
        };
        f64::from(count(|a, b| a ^ b)) / f64::from(count(|a, b| a | b).max(1))
    }
}

impl Breeder for Wiring {
    type Genes = Arcs;

    fn scatter(&self, seen: &Survey, rng: &mut Rng) -> Arcs {
        let mut genes = self.0.first_arcs();
        (0..=rng.below(genes.iter().map(Vec::len).sum())).for_each(|_| self.mutate(&mut genes, seen, rng));
        genes
    }

    /// Each transition inherits all of its arcs from one random parent.
    fn cross(&self, [a, b]: [&Arcs; 2], rng: &mut Rng) -> Arcs {
        let net =
            |(a, b): (&Vec<u64>, &Vec<u64>)| a.iter().zip(b).map(|(a, b)| *rng.choose(&[*a, *b])).collect();
        a.iter().zip(b).map(net).collect()
    }

    /// A change drops an arc, adds one, or does both.
    fn mutate(&self, genes: &mut Arcs, _seen: &Survey, rng: &mut Rng) {
        loop {
            let group = rng.below(genes.len());
            let (transition, change) = (rng.below(genes[group].len()), rng.below(3));
            let (arcs, places) = (
                &mut genes[group][transition],
                self.0.first().nth(group).map_or(1, |net| net.places().len()),
            );
            if change != 0 && *arcs != 0 {
                *arcs &= !(1 << Mask::from_bits(*arcs).pick(rng));
            }
            if change != 1 {
                *arcs |= 1 << rng.below(places);
            }
            if !rng.chance(ANOTHER) {
                return;
            }
        }
    }
}
