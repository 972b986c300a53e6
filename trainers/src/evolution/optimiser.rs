//! The interface of a search: ask it for candidates, and tell it how they did.

use super::situations::Survey;
use hexgym_env::Seed;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Data that can be saved in a checkpoint and shared between threads.
pub(super) trait Plain: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Plain for T {}

/// A search for the genes with the highest fitness. It uses only the ranks of fitness values, and compares them only
/// within a generation, since each generation plays different episodes.
pub(super) trait Optimiser: Clone + Send + Sync + 'static {
    type Genes: Plain + PartialEq;
    /// Everything that changes during a search. The optimiser itself holds only settings.
    type State: Plain;

    fn start(&self) -> Self::State;

    /// How many candidates the next [`ask`](Self::ask) gives.
    fn batch(&self, state: &Self::State) -> usize;

    fn ask(&self, state: &mut Self::State, seen: &Survey, seed: Seed) -> Vec<Self::Genes>;

    fn tell(&self, state: &mut Self::State, asked: Vec<Self::Genes>, fitness: &[f64]);

    /// The optimiser's guesses at the best genes, the most promising first.
    fn favourites(&self, state: &Self::State) -> Vec<Self::Genes>;
}

/// The mean of some vectors.
pub(super) fn centre(points: &[Vec<f64>]) -> Vec<f64> {
    let mut sum = vec![0.0; points[0].len()];
    points.iter().for_each(|point| add_scaled(&mut sum, 1.0 / points.len() as f64, point));
    sum
}

pub(super) fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
