//! Predicts the value of any army against any other, from the battles played so far.
//!
//! The value is the hyperbolic tangent of a lead, as in logistic regression. The lead is the difference of two
//! strengths, which depend on each army's size and make-up, plus a term for how each body fares against each other.
//! Each army that has played also gets a correction of its own. The model only chooses what to play next: every figure
//! that is reported has been measured.

use super::armies::Army;
use crate::stats::{inverted, pairs};
use rustc_hash::FxHashMap;

/// The precision of the prior on each weight, and on each army's own correction, in episodes.
const WEIGHT_PRIOR: f64 = 0.05;
const CORRECTION_PRIOR: f64 = 3.0;
/// A pair of armies counts as at most this many episodes, so that those played most do not bend the whole model.
const MOST_WEIGHT: f64 = 48.0;

/// The mean value of one army against another, over some episodes.
pub(super) struct Observation {
    pub armies: [Army; 2],
    pub value: f64,
    pub episodes: u64,
}

pub(super) struct Model {
    bodies: usize,
    /// The weights of an army's features, followed by one for each pair of bodies.
    weights: Vec<f64>,
    corrections: FxHashMap<Army, f64>,
}

/// What the model makes of one army, which is all that a prediction needs.
pub(super) struct Rating {
    strength: f64,
    /// Each body's share of the army's members.
    shares: Vec<f64>,
}

impl Model {
    pub fn new(bodies: usize) -> Self {
        let mut model = Self { bodies, weights: Vec::new(), corrections: FxHashMap::default() };
        model.weights = vec![0.0; model.features(Army([1; _])).len() + pairs(bodies).count()];
        model
    }

    fn shares(&self, army: Army) -> Vec<f64> {
        let size = f64::from(army.size());
        army.0[..self.bodies].iter().map(|&count| f64::from(count) / size).collect()
    }

    /// By Lanchester's laws a fight goes by ratios, so size enters by its logarithm.
    fn features(&self, army: Army) -> Vec<f64> {
        let (shares, size) = (self.shares(army), libm::log(f64::from(army.size())));
        let mut features = Vec::with_capacity((self.bodies + 2) * (self.bodies + 2));
        features.extend([2.0 * size, size * size]);
        for (body, &share) in shares.iter().enumerate() {
            features.extend([2.0 * share, share * size, f64::from(army.has(body)) / 4.0]);
            features.extend(shares[body..].iter().map(|other| 2.0 * share * other));
        }
        features
    }

    pub fn rate(&self, army: Army) -> Rating {
        let strength: f64 =
            self.features(army).iter().zip(&self.weights).map(|(feature, weight)| feature * weight).sum();
        Rating { strength: strength + self.corrections.get(&army).unwrap_or(&0.0), shares: self.shares(army) }
    }

    /// For each body, what its share adds to the lead of an army that meets `foe`.
    pub fn edges_against(&self, foe: &Rating) -> Vec<f64> {
        let (mut edges, counters) =
            (vec![0.0; self.bodies], &self.weights[self.weights.len() - pairs(self.bodies).count()..]);
        for ([one, other], weight) in pairs(self.bodies).zip(counters) {
            edges[one] += 2.0 * weight * foe.shares[other];
            edges[other] -= 2.0 * weight * foe.shares[one];
        }
        edges
    }

    /// The value of `army` against `foe`, given the [`edges_against`](Self::edges_against) that foe.
    pub fn predict(army: &Rating, foe: &Rating, edges: &[f64]) -> f64 {
        libm::tanh(
            army.strength - foe.strength
                + army.shares.iter().zip(edges).map(|(share, edge)| share * edge).sum::<f64>(),
        )
    }

    /// Takes a few of Newton's steps from the present weights, on the weights and on the corrections in turn.
    pub fn fit(&mut self, observations: &[Observation]) {
        let row = |Observation { armies, .. }: &Observation| {
            let ([ours, theirs], [own, other]) =
                (armies.map(|army| self.features(army)), armies.map(|army| self.shares(army)));
            let counters =
                pairs(self.bodies).map(|[one, two]| 2.0 * (own[one] * other[two] - own[two] * other[one]));
            ours.iter().zip(theirs).map(|(ours, theirs)| ours - theirs).chain(counters).collect::<Vec<f64>>()
        };
        let rows: Vec<Vec<f64>> = observations.iter().map(row).collect();
        for _ in 0..3 {
            self.step_weights(observations, &rows);
            let mut sums: FxHashMap<Army, [f64; 2]> = FxHashMap::default();
            for (observation, row) in observations.iter().zip(&rows) {
                let (surprise, curvature) = self.derivatives(observation, row);
                for (army, sign) in observation.armies.into_iter().zip([1.0, -1.0]) {
                    let sum = sums.entry(army).or_default();
                    *sum = [sum[0] + sign * surprise, sum[1] + curvature];
                }
            }
            for (army, [slope, curvature]) in sums {
                let own = self.corrections.entry(army).or_default();
                // Both armies of a pair move at once, so each takes half a step.
                *own += (0.5 * (slope - CORRECTION_PRIOR * *own) / (curvature + CORRECTION_PRIOR))
                    .clamp(-0.5, 0.5);
            }
        }
    }

    /// The first and the negated second derivative of an observation's log-likelihood with respect to its lead.
    fn derivatives(&self, Observation { armies, value, episodes }: &Observation, row: &[f64]) -> (f64, f64) {
        let [ours, theirs] = armies.map(|army| self.corrections.get(&army).copied().unwrap_or(0.0));
        let predicted = libm::tanh(
            row.iter().zip(&self.weights).map(|(feature, weight)| feature * weight).sum::<f64>() + ours
                - theirs,
        );
        let weight = MOST_WEIGHT.min(*episodes as f64);
        // The floor keeps a step finite where the model is sure and wrong.
        (weight * (value - predicted), weight * (1.0 - predicted * predicted).max(0.05))
    }

    fn step_weights(&mut self, observations: &[Observation], rows: &[Vec<f64>]) {
        let count = self.weights.len();
        let mut slope: Vec<f64> = self.weights.iter().map(|weight| -WEIGHT_PRIOR * weight).collect();
        let mut curvatures = vec![vec![0.0; count]; count];
        for (observation, row) in observations.iter().zip(rows) {
            let (surprise, curvature) = self.derivatives(observation, row);
            for (index, &feature) in row.iter().enumerate().filter(|(_, feature)| **feature != 0.0) {
                slope[index] += surprise * feature;
                curvatures[index]
                    .iter_mut()
                    .zip(&row[..=index])
                    .for_each(|(sum, other)| *sum += curvature * feature * other);
            }
        }
        pairs(count).for_each(|[one, other]| curvatures[one][other] = curvatures[other][one]);
        (0..count).for_each(|index| curvatures[index][index] += WEIGHT_PRIOR);
        for (weight, row) in self.weights.iter_mut().zip(inverted(curvatures)) {
            *weight += row.iter().zip(&slope).map(|(factor, slope)| factor * slope).sum::<f64>();
        }
    }
}
