//! CMA-ES with active updates, after Hansen's tutorial (2016), and its diagonal form (Ros and Hansen, 2008).
//!
//! Samples are shaped by a Cholesky factor of the covariance instead of its symmetric square root (Krause, Arbonès and
//! Igel, 2016), which avoids an eigendecomposition.

use super::optimiser::{Optimiser, add_scaled};
use super::situations::Survey;
use crate::arena::ranking;
use crate::parallel;
use crate::support::random::Draws;
use crate::support::settings::settings;
use hexgym_env::Seed;
use serde::{Deserialize, Serialize};

const ROWS_TO_A_JOB: usize = 16;

/// The most genes for which a full covariance matrix is allowed.
const MOST_FULL: usize = 2000;

settings! {
    pub(super) struct Settings(table, dimensions: usize) {
        /// learn only each gene's own variance, in time and memory that grow with the genes, not their square
        diagonal: bool = dimensions > 200 => "true with more than 200 genes", by |node| match node.flag()? {
            false if dimensions > MOST_FULL => Err(node.error(format!(
                "there are {dimensions} genes, and the limit for a full covariance is {MOST_FULL}"
            ))),
            diagonal => Ok(diagonal),
        } => "true or false";
    }
}

#[derive(Clone)]
pub(super) struct Cma {
    diagonal: bool,
    dimensions: usize,
    step: f64,
    /// The recombination weight of each rank. Those of the better half sum to 1, and the rest are negative or 0.
    weights: Vec<f64>,
    /// The variance-effective selection mass of the better half, which the tutorial calls `mu_eff`.
    mass: f64,
    /// The learning rate of the covariance's evolution path.
    c_c: f64,
    /// The learning rate of the step size's evolution path.
    c_s: f64,
    /// The damping of step size updates.
    damping: f64,
    /// The learning rate of the rank-one update.
    c_1: f64,
    /// The learning rate of the rank-μ update.
    c_mu: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct State {
    mean: Vec<f64>,
    sigma: f64,
    /// The lower triangle of the covariance, by rows. In the diagonal form, a single row holds the diagonal.
    covariance: Vec<Vec<f64>>,
    /// The Cholesky factor of `covariance`, in the same layout.
    factor: Vec<Vec<f64>>,
    path: Vec<f64>,
    step_path: Vec<f64>,
    generations: u32,
    /// The two fittest candidates of the last generation.
    best: Vec<Vec<f64>>,
    /// For each candidate asked for, its standard normal draw and its step from the mean.
    #[serde(skip)]
    samples: Vec<[Vec<f64>; 2]>,
}

impl Cma {
    pub fn new(population: usize, dimensions: usize, step: f64, diagonal: bool) -> Self {
        let n = dimensions as f64;
        let mut weights: Vec<f64> =
            (1..=population).map(|rank| libm::log((population + 1) as f64 / 2.0 / rank as f64)).collect();
        let (better, worse) = weights.split_at_mut(population / 2);
        let sum = |weights: &[f64]| weights.iter().sum::<f64>().abs();
        let [mass, worse_mass] =
            [&*better, &*worse].map(|weights| sum(weights) * sum(weights) / dot(weights, weights));
        let haste = if diagonal { (n + 2.0) / 3.0 } else { 1.0 };
        let c_1 = haste * 2.0 / ((n + 1.3) * (n + 1.3) + mass);
        let c_mu = (haste * 2.0 * (mass - 1.75 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass)).min(1.0 - c_1);
        let c_s = (mass + 2.0) / (n + mass + 5.0);
        // The total size of the negative weights. The last of its three bounds keeps the covariance positive definite.
        let against = (1.0 + c_1 / c_mu)
            .min(1.0 + 2.0 * worse_mass / (mass + 2.0))
            .min((1.0 - c_1 - c_mu) / (n * c_mu));
        for (factor, half) in [(1.0 / sum(better), better), (against / sum(worse), worse)] {
            half.iter_mut().for_each(|weight| *weight *= factor);
        }
        Self {
            diagonal,
            dimensions,
            step,
            weights,
            mass,
            c_c: (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n),
            c_s,
            damping: 1.0 + 2.0 * (((mass - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + c_s,
            c_1,
            c_mu,
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl State {
    /// Recomputes `factor` by the Cholesky–Banachiewicz method. Returns false if the covariance has degenerated.
    fn factorise(&mut self, diagonal: bool) -> bool {
        let sound = |root: &f64| (1e-100..1e100).contains(root);
        if diagonal {
            self.factor[0] = self.covariance[0].iter().map(|variance| variance.sqrt()).collect();
            return self.factor[0].iter().all(sound);
        }
        self.covariance.iter().enumerate().all(|(index, covariances)| {
            let (above, rest) = self.factor.split_at_mut(index);
            let row = &mut rest[0];
            for column in 0..index {
                row[column] =
                    (covariances[column] - dot(&row[..column], &above[column])) / above[column][column];
            }
            row[index] = (covariances[index] - dot(&row[..index], &row[..index])).sqrt();
            sound(&row[index])
        })
    }
}

impl Optimiser for Cma {
    type Genes = Vec<f64>;
    type State = State;

    fn start(&self) -> State {
        let rows = (0..self.dimensions).map(|index| [vec![0.0; index], vec![1.0]].concat());
        let identity = if self.diagonal { vec![vec![1.0; self.dimensions]] } else { rows.collect() };
        let zero = vec![0.0; self.dimensions];
        State {
            mean: zero.clone(),
            sigma: self.step,
            covariance: identity.clone(),
            factor: identity,
            path: zero.clone(),
            step_path: zero,
            generations: 0,
            best: Vec::new(),
            samples: Vec::new(),
        }
    }

    fn batch(&self, _state: &State) -> usize {
        self.weights.len()
    }

    fn ask(&self, state: &mut State, _seen: &Survey, seed: Seed) -> Vec<Vec<f64>> {
        let sample = |index: usize| {
            let mut rng = seed.child(index as u64).rng();
            let draw: Vec<f64> = (0..self.dimensions).map(|_| rng.normal()).collect();
            let step: Vec<f64> = match self.diagonal {
                true => state.factor[0].iter().zip(&draw).map(|(root, draw)| root * draw).collect(),
                false => state.factor.iter().map(|row| dot(row, &draw)).collect(),
            };
            let mut genes = state.mean.clone();
            add_scaled(&mut genes, state.sigma, &step);
            (genes, [draw, step])
        };
        let (genes, samples) = parallel::map(0..self.weights.len(), sample).into_iter().unzip();
        state.samples = samples;
        genes
    }

    fn tell(&self, state: &mut State, asked: Vec<Vec<f64>>, fitness: &[f64]) {
        let Self { mass, c_c, c_s, c_1, c_mu, .. } = *self;
        let (n, order, samples) =
            (self.dimensions as f64, ranking(fitness), std::mem::take(&mut state.samples));
        let ranked = || order.iter().map(|&index| &samples[index]).zip(self.weights.iter().copied());
        let [mut mean_draw, mut mean_step] = [0, 1].map(|_| vec![0.0; self.dimensions]);
        for ([draw, step], weight) in ranked().take(order.len() / 2) {
            add_scaled(&mut mean_draw, weight, draw);
            add_scaled(&mut mean_step, weight, step);
        }
        add_scaled(&mut state.mean, state.sigma, &mean_step);
        state.generations = state.generations.saturating_add(1);
        state.best = order.iter().take(2).map(|&index| asked[index].clone()).collect();

        let follow = |path: &mut [f64], rate: f64, gain: f64, toward: &[f64]| {
            path.iter_mut().for_each(|part| *part *= 1.0 - rate);
            add_scaled(path, gain * (rate * (2.0 - rate) * mass).sqrt(), toward);
        };
        follow(&mut state.step_path, c_s, 1.0, &mean_draw);
        let by_chance = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let length = dot(&state.step_path, &state.step_path).sqrt() / by_chance;
        // Pause the covariance's path while the step size grows fast, or the covariance would grow along with it.
        let filled = (1.0 - libm::pow(1.0 - c_s, 2.0 * f64::from(state.generations))).sqrt();
        let steady = f64::from(length / filled < 1.4 + 2.0 / (n + 1.0));
        follow(&mut state.path, c_c, steady, &mean_step);

        let kept =
            1.0 - c_1 * (1.0 - (1.0 - steady) * c_c * (2.0 - c_c)) - c_mu * self.weights.iter().sum::<f64>();
        let terms = ranked().map(|([draw, step], weight)| {
            (c_mu * if weight < 0.0 { weight * n / dot(draw, draw) } else { weight }, step)
        });
        let terms: Vec<_> = terms.chain([(c_1, &state.path)]).collect();
        let update = |(index, row): (usize, &mut Vec<f64>)| {
            row.iter_mut().for_each(|covariance| *covariance *= kept);
            for &(weight, step) in &terms {
                match self.diagonal {
                    true => row
                        .iter_mut()
                        .zip(step)
                        .for_each(|(variance, step)| *variance += weight * step * step),
                    false => add_scaled(row, weight * step[index], step),
                }
            }
        };
        let blocks = (0..).step_by(ROWS_TO_A_JOB).zip(state.covariance.chunks_mut(ROWS_TO_A_JOB));
        parallel::map(blocks, |(first, rows)| (first..).zip(rows).for_each(update));
        state.sigma *= libm::exp((c_s / self.damping * (length - 1.0)).min(1.0));
        if !state.factorise(self.diagonal) || !(1e-100..1e100).contains(&state.sigma) {
            *state = State { mean: std::mem::take(&mut state.mean), ..self.start() };
        }
    }

    fn favourites(&self, state: &State) -> Vec<Vec<f64>> {
        [&state.mean].into_iter().chain(&state.best).cloned().collect()
    }
}
