//! Which settings matter: a functional analysis of variance on a forest of regression trees (Hutter et al., 2014).
//!
//! The forest predicts the score anywhere in the space. Its variance is then divided among the keys by Sobol's indices
//! under uniform sampling, so the answer does not depend on where a sampler that learns chose to look.

use super::{mean, variance};
use hexgym_env::{Rng, Seed};
use hexgym_trainers::parallel;

const TREES: u64 = 48;
const MOST_FORESTS: u64 = 3;
/// How many random splits of each key are tried at a node.
const SPLITS: usize = 3;
/// The chance that a node does not try a key.
const SKIPPED: f64 = 0.6;
/// A node with fewer trials is a leaf.
const LEAST_TO_SPLIT: usize = 3;
/// The pairs of random points from which the indices are estimated.
const SAMPLES: u64 = 2048;

/// One key's value in each trial.
pub(crate) struct Feature {
    pub values: Vec<f64>,
    /// Whether the values have an order. If not, they are only told apart.
    pub is_ordered: bool,
    /// Whether any value between the least and the greatest could have been tried.
    pub is_continuous: bool,
}

pub(crate) struct Importance {
    /// For each key, the share of the variance that it explains alone, and the share that it has any part in.
    pub shares: Vec<[f64; 2]>,
    /// The share of the scores' variance that the forest predicts for trials that it has not seen.
    pub explained: f64,
}

enum Tree {
    Leaf(f64),
    Split(Test, Box<[Tree; 2]>),
}

#[derive(Clone, Copy)]
struct Test {
    key: usize,
    bound: f64,
    is_ordered: bool,
}

impl Test {
    fn side(self, value: f64) -> usize {
        usize::from(if self.is_ordered { value > self.bound } else { value == self.bound })
    }
}

impl Tree {
    /// Grows an extremely randomised tree (Geurts et al., 2006) on these trials.
    fn grow(features: &[Feature], scores: &[f64], trials: &[usize], rng: &mut Rng) -> Self {
        let mut best: Option<(f64, Test)> = None;
        let (first, count) =
            (rng.below(features.len()), if trials.len() < LEAST_TO_SPLIT { 0 } else { features.len() });
        for key in (0..count).map(|offset| (first + offset) % count) {
            let Feature { values, is_ordered, .. } = &features[key];
            // Greedy splits never find keys that matter only together, so each node passes over some at random.
            if best.is_some() && rng.unit() < SKIPPED {
                continue;
            }
            let [least, most] = extent(trials.iter().map(|&trial| values[trial]));
            for _ in 0..SPLITS {
                let bound = if *is_ordered {
                    least + rng.unit() * (most - least)
                } else {
                    values[trials[rng.below(trials.len())]]
                };
                let (test, mut sums, mut counts) =
                    (Test { key, bound, is_ordered: *is_ordered }, [0.0; 2], [0.0; 2]);
                for &trial in trials {
                    sums[test.side(values[trial])] += scores[trial];
                    counts[test.side(values[trial])] += 1.0;
                }
                // This is NaN if a side is empty.
                let gain = sums[0] * sums[0] / counts[0] + sums[1] * sums[1] / counts[1];
                if gain > best.map_or(f64::NEG_INFINITY, |(most, _)| most) {
                    best = Some((gain, test));
                }
            }
        }
        let Some((_, test)) = best else {
            return Self::Leaf(trials.iter().map(|&trial| scores[trial]).sum::<f64>() / trials.len() as f64);
        };
        let (lower, upper): (Vec<usize>, _) =
            trials.iter().partition(|&&trial| test.side(features[test.key].values[trial]) == 0);
        Self::Split(test, Box::new([lower, upper].map(|side| Self::grow(features, scores, &side, rng))))
    }

    fn predict(&self, point: &[f64]) -> f64 {
        match self {
            Self::Leaf(score) => *score,
            Self::Split(test, sides) => sides[test.side(point[test.key])].predict(point),
        }
    }
}

fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)])
}

/// Grows trees on resampled trials. Returns them, and each score less the prediction of the trees that did not see it.
fn grow_forest(features: &[Feature], scores: &[f64], seed: Seed) -> (Vec<Tree>, Vec<f64>) {
    let forest = parallel::map(0..TREES, |tree| {
        let mut rng = seed.child(tree).rng();
        let mut bag: Vec<usize> = scores.iter().map(|_| rng.below(scores.len())).collect();
        bag.sort_unstable();
        (Tree::grow(features, scores, &bag, &mut rng), bag)
    });
    let residual = |(trial, score): (usize, &f64)| {
        let point: Vec<f64> = features.iter().map(|feature| feature.values[trial]).collect();
        let unseen = forest.iter().filter(|(_, bag)| bag.binary_search(&trial).is_err());
        let predictions: Vec<f64> = unseen.map(|(tree, _)| tree.predict(&point)).collect();
        score - mean(if predictions.is_empty() { scores } else { &predictions })
    };
    let residuals = scores.iter().enumerate().map(residual).collect();
    (forest.into_iter().map(|(tree, _)| tree).collect(), residuals)
}

/// Divides the variance of `scores` among the keys. It is `None` if the scores do not vary.
pub(crate) fn importance(features: &[Feature], scores: &[f64]) -> Option<Importance> {
    let (seed, count) = (Seed::new(0), scores.len());
    (variance(scores) > 0.0).then_some(())?;
    // A forest shrinks weak effects, above all those of keys that matter only together. So further forests are fitted to
    // what is left, for as long as that helps on unseen trials (Breiman's iterated bagging, 2001).
    let (mut trees, mut left) = (Vec::new(), scores.to_vec());
    for stage in 0..MOST_FORESTS {
        let (forest, residuals) = grow_forest(features, &left, seed.named("tree").child(stage));
        if stage > 0 && variance(&residuals) > 0.95 * variance(&left) {
            break;
        }
        trees.extend(forest);
        left = residuals;
    }
    let explained =
        1.0 - left.iter().map(|residual| residual * residual).sum::<f64>() / count as f64 / variance(scores);
    let predict = |point: &[f64]| trees.iter().map(|tree| tree.predict(point)).sum::<f64>() / TREES as f64;
    Some(Importance {
        shares: sobol_indices(features, &predict, seed.named("samples"))?,
        explained: explained.max(0.0),
    })
}

/// The first-order and total indices of `function`, by the estimators of Saltelli (2010) and Jansen (1999).
fn sobol_indices(
    features: &[Feature],
    function: &(dyn Fn(&[f64]) -> f64 + Sync),
    seed: Seed,
) -> Option<Vec<[f64; 2]>> {
    let distinct = |feature: &Feature| {
        let mut values = feature.values.clone();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    };
    let levels: Vec<Vec<f64>> = features.iter().map(distinct).collect();
    // Each row has the function at two random points, and then at the first with one key taken from the second.
    let rows = parallel::map(0..SAMPLES, |sample| {
        let mut rng = seed.child(sample).rng();
        let [one, other] = [(); 2].map(|()| {
            let draw = |(feature, levels): (&Feature, &Vec<f64>)| match feature.is_continuous {
                true => levels[0] + rng.unit() * (levels[levels.len() - 1] - levels[0]),
                false => levels[rng.below(levels.len())],
            };
            features.iter().zip(&levels).map(draw).collect::<Vec<f64>>()
        });
        let mixed = (0..features.len())
            .map(|key| function(&[&one[..key], &other[key..=key], &one[key + 1..]].concat()));
        [function(&one), function(&other)].into_iter().chain(mixed).collect::<Vec<f64>>()
    });
    let plain: Vec<f64> = rows.iter().flat_map(|row| [row[0], row[1]]).collect();
    let (middle, total) = (mean(&plain), variance(&plain));
    let share = |term: &dyn Fn(&[f64]) -> f64| {
        (rows.iter().map(|row| term(row)).sum::<f64>() / SAMPLES as f64 / total).clamp(0.0, 1.0)
    };
    let indices = |column: usize| {
        let in_all = share(&|row| (row[0] - row[column]) * (row[0] - row[column]) / 2.0);
        [share(&|row| (row[1] - middle) * (row[column] - row[0])).min(in_all), in_all]
    };
    (total > 0.0).then(|| (2..features.len() + 2).map(indices).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uniform(rng: &mut Rng, count: usize, squeeze: i32) -> Feature {
        Feature {
            values: (0..count).map(|_| rng.unit().powi(squeeze)).collect(),
            is_ordered: true,
            is_continuous: true,
        }
    }

    /// The score is 2a + b ± (c − ½), where the choice d gives the sign and e does nothing. The three terms have
    /// variances of 4/12, 1/12 and 1/12, and the last belongs to c and d together.
    #[test]
    fn shares_are_those_of_the_closed_form_even_if_the_trials_crowd_into_a_corner() {
        for squeeze in [1, 2] {
            let mut rng = Seed::new(1).rng();
            let [a, b, c, e] = [squeeze, squeeze, 1, 1].map(|squeeze| uniform(&mut rng, 1500, squeeze));
            let d = Feature {
                values: (0..1500).map(|_| rng.below(2) as f64).collect(),
                is_ordered: false,
                is_continuous: false,
            };
            let score = |at: usize| {
                2.0 * a.values[at] + b.values[at] + (2.0 * d.values[at] - 1.0) * (c.values[at] - 0.5)
            };
            let scores: Vec<f64> = (0..1500).map(score).collect();
            let Importance { shares, explained } = importance(&[a, b, c, d, e], &scores).unwrap();
            let expected = [[4.0, 4.0], [1.0, 1.0], [0.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
            let errors = shares
                .iter()
                .flatten()
                .zip(expected.iter().flatten())
                .map(|(share, sixths)| (share - sixths / 6.0).abs());
            assert!(errors.fold(0.0, f64::max) < 0.1 && explained > 0.9, "{shares:?} {explained}");
        }
    }

    #[test]
    fn noise_is_not_explained_and_equal_scores_have_no_shares() {
        let mut rng = Seed::new(2).rng();
        let [a, b, noise] = [(); 3].map(|()| uniform(&mut rng, 200, 1));
        let features = [a, b];
        assert!(importance(&features, &noise.values).unwrap().explained < 0.05);
        assert!(importance(&features, &[0.25; 200]).is_none());
    }
}
