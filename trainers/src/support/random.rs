//! Random sampling that the trainers share. It uses `libm`, so results have the same bits on every platform.

use hexgym_env::Rng;

/// Draws from the distributions that the trainers use.
pub trait Draws {
    /// Returns true with this probability.
    fn chance(&mut self, chance: f64) -> bool;

    /// Samples the standard normal distribution.
    fn normal(&mut self) -> f64;

    /// Picks one of `items` uniformly. `items` must not be empty.
    fn choose<'a, T>(&mut self, items: &'a [T]) -> &'a T;

    /// Samples an index with probability proportional to its weight. Returns 0 if all weights are 0.
    fn weighted(&mut self, weights: &[f64]) -> usize;
}

impl Draws for Rng {
    fn chance(&mut self, chance: f64) -> bool {
        self.unit() < chance
    }

    /// Marsaglia's polar method.
    fn normal(&mut self) -> f64 {
        loop {
            let [x, y] = [self.unit(), self.unit()].map(|unit| 2.0 * unit - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return x * (-2.0 * libm::log(square) / square).sqrt();
            }
        }
    }

    fn choose<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut mark = self.unit() * weights.iter().sum::<f64>();
        let passed = weights.iter().position(|weight| {
            mark -= weight;
            mark < 0.0
        });
        passed.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
    }
}
