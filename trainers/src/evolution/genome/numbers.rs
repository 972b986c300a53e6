//! A mind's parameters as a vector. Each gene is a parameter's offset from its initial value, in units of its scale.

use super::Genome;
use crate::evolution::genetic::Breeder;
use crate::evolution::optimiser::centre;
use crate::evolution::situations::Survey;
use crate::support::random::Draws;
use hexgym_env::input::Result;
use hexgym_env::{Rng, Spec};
use hexgym_minds::{Blueprint, Parameter};
use std::sync::Arc;

/// How far beyond its parents a child's gene may lie, as a share of the gap between them.
const OVERSHOOT: f64 = 0.5;
/// A mutation's standard deviation is `step`, halved a random number of times up to this.
const HALVINGS: f64 = 6.0;
/// The standard deviation of a step along the line through two parents, as a share of the gap between them.
const LINE_STEP: f64 = 0.5;

#[derive(Clone)]
pub struct Numbers {
    start: Arc<dyn Blueprint>,
    parameters: Arc<[Parameter]>,
    /// The lower and upper bound of each parameter.
    bounds: Arc<[(f64, f64)]>,
}

impl Numbers {
    /// Bounds each threshold by its sense's range, widened if necessary to include the threshold's initial value.
    pub fn new(start: Arc<dyn Blueprint>, spec: &Spec) -> Self {
        let parameters: Arc<[Parameter]> = start.parameters().into();
        let ranges = start.parameter_ranges(spec).into_iter().zip(&*parameters);
        let bounds =
            ranges.map(|(range, own)| (range.start().min(own.value), range.end().max(own.value))).collect();
        Self { start, parameters, bounds }
    }
}

impl Genome for Numbers {
    type Genes = Vec<f64>;

    fn count(&self) -> usize {
        self.parameters.len()
    }

    fn first(&self) -> Vec<f64> {
        vec![0.0; self.count()]
    }

    fn decode(&self, genes: &Vec<f64>) -> Result<Arc<dyn Blueprint>> {
        let values = self
            .parameters
            .iter()
            .zip(genes)
            .map(|(parameter, gene)| parameter.value + gene * parameter.scale);
        let bounded = values.zip(&*self.bounds).map(|(value, &(least, most))| value.clamp(least, most));
        self.start.with_parameters(&bounded.collect::<Vec<_>>())
    }

    /// The root mean square of the differences.
    fn distance(&self, a: &Vec<f64>, b: &Vec<f64>) -> f64 {
        (a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() / a.len() as f64).sqrt()
    }
}

/// Breeds vectors by blend crossover (Eshelman and Schaffer, 1993), and by mutations of many sizes
/// (after Mühlenbein and Schlierkamp-Voosen, 1993).
#[derive(Clone)]
pub struct Vectors {
    pub dimensions: usize,
    pub step: f64,
}

impl Breeder for Vectors {
    type Genes = Vec<f64>;

    fn scatter(&self, _seen: &Survey, rng: &mut Rng) -> Vec<f64> {
        (0..self.dimensions).map(|_| self.step * rng.normal()).collect()
    }

    /// One child in four lies on the line through its parents, which helps to follow a valley that is not
    /// axis-aligned.
    fn cross(&self, [a, b]: [&Vec<f64>; 2], rng: &mut Rng) -> Vec<f64> {
        let on_line = rng.chance(0.25).then(|| 3.0 * rng.unit() - 1.0);
        let mut share = || on_line.unwrap_or_else(|| (1.0 + 2.0 * OVERSHOOT) * rng.unit() - OVERSHOOT);
        a.iter().zip(b).map(|(a, b)| (a + share() * (b - a)).clamp(-1e30, 1e30)).collect()
    }

    fn mutate(&self, genes: &mut Vec<f64>, _seen: &Survey, rng: &mut Rng) {
        for _ in 0..self.dimensions.div_ceil(10) {
            let size = self.step * libm::exp2(-HALVINGS * rng.unit() * rng.unit());
            genes[rng.below(self.dimensions)] += size * rng.normal();
        }
    }

    fn blend(&self, best: &[Vec<f64>]) -> Option<Vec<f64>> {
        Some(centre(best))
    }
}

/// Breeds vectors by the Iso+LineDD operator (Vassiliades and Mouret, 2018). Elites of different styles tend to lie along
/// a few directions, so a step along the line through two of them often finds another.
#[derive(Clone)]
pub struct Lines(pub Vectors);

impl Breeder for Lines {
    type Genes = Vec<f64>;

    fn scatter(&self, seen: &Survey, rng: &mut Rng) -> Vec<f64> {
        self.0.scatter(seen, rng)
    }

    fn cross(&self, [a, b]: [&Vec<f64>; 2], rng: &mut Rng) -> Vec<f64> {
        let share = LINE_STEP * rng.normal();
        a.iter().zip(b).map(|(a, b)| (a + share * (b - a)).clamp(-1e30, 1e30)).collect()
    }

    fn mutate(&self, genes: &mut Vec<f64>, _seen: &Survey, rng: &mut Rng) {
        genes.iter_mut().for_each(|gene| *gene += self.0.step * rng.normal());
    }
}
