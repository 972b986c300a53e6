//! The search for the smallest change of prices under which every body is picked, and none dominates.
//!
//! Battles do not depend on prices, so simulated annealing can try thousands of price lists on what the ladder knows.
//! The best is then played until it shows a fault, which corrects the ladder where it mattered, or is confirmed.

use super::armies;
use super::equilibrium::{Equilibrium, Usage};
use super::ladder::Ladder;
use crate::base::{Event, Result, Session};
use hexgym_env::Seed;
use hexgym_trainers::parallel;
use std::collections::{BTreeMap, BTreeSet};

/// What a roster must reach: the least presence of each body, and how far each share must stay below dominating.
#[derive(Clone, Copy)]
pub(super) struct Standard {
    presence: f64,
    margin: f64,
}

/// The standard falls as the evidence grows, so that prices which pass have room to spare when they are measured again.
const PREDICTED: Standard = Standard { presence: 0.2, margin: 0.05 };
pub(super) const PLAYED: Standard = Standard { presence: 0.15, margin: 0.02 };
pub(super) const CONFIRMED: Standard = Standard { presence: 0.1, margin: 0.0 };
const CHAINS: u64 = 4;
/// If no prices pass, this many of the nearest are played afresh.
const FINALISTS: usize = 4;
/// Each chain tries the price lists that make about this many armies in all.
const ARMIES_FOR_A_CHAIN: usize = 100_000;

pub(super) struct PriceSearch<'a> {
    pub session: &'a Session,
    pub start: Vec<u32>,
    pub budget: u32,
    /// The lowest price at which the field still has room for an army of one body.
    pub least_price: u32,
    pub seed: Seed,
    pub most_tries: usize,
}

/// The prices that a search chose, and their equilibrium on episodes that had no part in choosing them.
pub(super) struct Repriced {
    pub prices: Vec<u32>,
    pub equilibrium: Equilibrium,
    pub tries: usize,
}

/// How far a roster is from a standard. It is 0 once it meets it.
pub(super) fn faults(usage: &[Usage], Standard { presence, margin }: Standard) -> f64 {
    let fault = |usage: &Usage| {
        // A value near −1 hides how far behind an army is, so it is turned back into a lead.
        let lag = libm::atanh(-0.999 * usage.best_with) / 2.0;
        let (absence, excess) = (1.0 - usage.presence / presence, usage.excess + margin);
        (if absence > 0.0 { absence + lag } else { 0.0 })
            + if excess > 0.0 { 0.2 + 2.0 * excess } else { 0.0 }
    };
    usage.iter().map(fault).sum()
}

impl PriceSearch<'_> {
    /// `fresh` makes a ladder that has played nothing, with the seed that it is given.
    pub fn run<'a>(&self, ladder: &mut Ladder<'a>, fresh: impl Fn(Seed) -> Ladder<'a>) -> Result<Repriced> {
        let (mut last, mut tried) = (self.start.clone(), BTreeSet::new());
        let armies_at = |prices: &[u32]| {
            armies::within(self.budget, prices).expect("annealing passes over prices that buy too many")
        };
        self.session.begin("prices", self.most_tries as u64);
        for tries in 1..=self.most_tries {
            let seed = self.seed.child(tries as u64);
            let chains = parallel::map(0..CHAINS, |chain| {
                self.anneal(ladder, if chain == 0 { &self.start } else { &last }, tries, seed.child(chain))
            });
            last = chains
                .into_iter()
                .min_by(|one, other| one.0.total_cmp(&other.0))
                .map_or(last, |(_, prices)| prices);
            let fault = |equilibrium: &Equilibrium| faults(&equilibrium.usage(&last), PLAYED);
            let found =
                fault(&ladder.solve_while(&armies_at(&last), |equilibrium| fault(equilibrium) == 0.0)?);
            if found == 0.0 {
                self.session.notify(Event::Status("confirming on fresh episodes"));
                let mut other = fresh(seed.named("fresh"));
                let equilibrium = other.solve(&armies_at(&last))?;
                if faults(&equilibrium.usage(&last), CONFIRMED) == 0.0 {
                    return Ok(Repriced { prices: last, equilibrium, tries });
                }
                ladder.absorb(other);
            }
            tried.insert(last.clone());
            self.session.advance(1);
        }
        // A roster that has every body in its mix is nearer than one that lacks a body, even if another dominates.
        let distance = |equilibrium: &Equilibrium, prices: &[u32]| {
            let usage = equilibrium.usage(prices);
            faults(&usage, PLAYED)
                + 10.0 * usage.iter().filter(|usage| usage.is_never_picked()).count() as f64
        };
        let mut judged: Vec<_> = tried
            .into_iter()
            .map(|prices| (distance(&ladder.estimate(armies_at(&prices)), &prices), prices))
            .collect();
        judged.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut finalists = Vec::new();
        for (_, prices) in judged.into_iter().take(FINALISTS) {
            let equilibrium = fresh(self.seed.named("fresh")).solve(&armies_at(&prices))?;
            finalists.push((
                distance(&equilibrium, &prices),
                Repriced { prices, equilibrium, tries: self.most_tries },
            ));
        }
        let nearest = finalists.into_iter().min_by(|one, other| one.0.total_cmp(&other.0));
        Ok(nearest.expect("a search has at least one try").1)
    }

    /// The cheapest prices that one chain finds, with their cost. Changes cost less with each try, so that a search that
    /// keeps failing looks further afield.
    fn anneal(&self, ladder: &Ladder, from: &[u32], tries: usize, seed: Seed) -> (f64, Vec<u32>) {
        let (mut known, mut rng) = (BTreeMap::new(), seed.rng());
        let mut cost = |prices: &Vec<u32>| {
            *known.entry(prices.clone()).or_insert_with(|| {
                let size: f64 = prices
                    .iter()
                    .zip(&self.start)
                    .map(|(&to, &from)| f64::from(to.abs_diff(from)) / f64::from(from))
                    .sum();
                let usage =
                    armies::within(self.budget, prices).map(|armies| ladder.estimate(armies).usage(prices));
                usage.map_or(f64::INFINITY, |usage| {
                    faults(&usage, PREDICTED) + size / (1.0 + tries as f64 / 20.0)
                })
            })
        };
        let steps = (ARMIES_FOR_A_CHAIN
            / armies::within(self.budget, from).map_or(usize::MAX, |armies| armies.len()))
        .clamp(100, 1500);
        let mut current = (cost(&from.to_vec()), from.to_vec());
        let mut best = current.clone();
        for step in (0..steps).take_while(|_| !self.session.stop.requested()) {
            let (heat, mut prices) = (1.0 - step as f64 / steps as f64, current.1.clone());
            for _ in 0..=rng.below(2) {
                let price = &mut prices[rng.below(from.len())];
                let change = 1 + rng.below(1 + (f64::from(*price) * (0.03 + 0.2 * heat)) as usize) as u32;
                *price = if rng.below(2) == 0 { *price + change } else { price.saturating_sub(change) }
                    .clamp(self.least_price, self.budget);
            }
            let next = cost(&prices);
            if next - current.0 < -0.5 * heat * libm::log(1.0 - rng.unit()) {
                current = (next, prices);
            }
            if current.0 < best.0 {
                best = current.clone();
            }
        }
        best
    }
}
