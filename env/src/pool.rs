//! The weighted pool from which every trainer, evaluation and environment draws its opponents.

use crate::Rng;
use std::ops::Range;

/// How often each of several opponents is met. Opponents are known by their index.
#[derive(Clone, Debug)]
pub struct Pool {
    /// For each opponent, the sum of the weights up to and including its own.
    ends: Vec<f64>,
}

impl Pool {
    /// A pool in which each opponent is met in proportion to its weight.
    ///
    /// # Panics
    /// Panics unless there is at least one weight, and each is finite and above 0.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        let mut total = 0.0;
        let add = |weight: f64| {
            assert!(weight > 0.0 && weight.is_finite(), "an opponent's weight is {weight}");
            total += weight;
            total
        };
        let ends: Vec<f64> = weights.into_iter().map(add).collect();
        assert!(!ends.is_empty(), "a pool needs an opponent");
        Self { ends }
    }

    /// Draws the opponent for one episode, using one word of `rng`.
    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> usize {
        self.locate(rng.unit()).0
    }

    /// Divides the episodes `0..episodes` among the opponents by their weights, deterministically.
    pub fn divide(&self, episodes: u64) -> impl Iterator<Item = Range<u64>> {
        let boundary = move |weight: f64| match weight < self.total() {
            true => (episodes as f64 * weight / self.total()) as u64,
            false => episodes,
        };
        (0..self.ends.len()).map(move |index| boundary(self.start(index))..boundary(self.ends[index]))
    }

    /// The weighted mean of `figures`, which has one value for each opponent.
    pub fn mean(&self, figures: impl IntoIterator<Item = f64>) -> f64 {
        let weighted = figures.into_iter().enumerate().map(|(index, figure)| self.weight(index) * figure);
        weighted.sum::<f64>() / self.total()
    }

    /// Splits `0.0..1.0` into an interval per opponent, sized by weight. Returns the opponent whose interval contains
    /// `place`, and the fraction of that interval that lies below `place`.
    #[doc(hidden)]
    #[inline]
    pub fn locate(&self, place: f64) -> (usize, f64) {
        let mark = place * self.total();
        let index = self.ends.partition_point(|&end| end <= mark).min(self.ends.len() - 1);
        (index, ((mark - self.start(index)) / self.weight(index)).fract())
    }

    fn start(&self, index: usize) -> f64 {
        index.checked_sub(1).map_or(0.0, |before| self.ends[before])
    }

    fn weight(&self, index: usize) -> f64 {
        self.ends[index] - self.start(index)
    }

    fn total(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn draws_shares_and_means_follow_the_weights() {
        let pool = Pool::new([1.0, 0.5, 2.5]);
        assert_eq!(pool.divide(80).collect::<Vec<_>>(), [0..20, 20..30, 30..80]);
        assert_eq!(pool.mean([4.0, -8.0, 8.0]), 5.0);
        let (mut counts, mut rng) = ([0.0f64; 3], Seed::new(1).rng());
        (0..80_000).for_each(|_| counts[pool.draw(&mut rng)] += 1.0);
        for (count, expected) in counts.into_iter().zip([20_000.0f64, 10_000.0, 50_000.0]) {
            assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{counts:?}");
        }
    }

    #[test]
    fn shares_cover_every_episode_once_whatever_the_weights() {
        let mut rng = Seed::new(2).rng();
        for _ in 0..2000 {
            let pool = Pool::new((0..=rng.below(9)).map(|_| 0.001 + rng.unit()).collect::<Vec<_>>());
            let episodes = rng.below(1000) as u64;
            assert!(pool.divide(episodes).flatten().eq(0..episodes));
        }
    }
}
