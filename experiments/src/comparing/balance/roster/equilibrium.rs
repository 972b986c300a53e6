//! The equilibrium of the game in which each side picks an army in secret, and what it says about each body.

use super::armies::Army;
use hexgym_trainers::MatrixGame;

/// An army with a smaller probability than this is left out of a mix, as the noise of the measurements.
const LEAST_PROBABILITY: f64 = 0.005;
/// The same for a mean of many equilibria, in which an army that luck favours once leaves a trace.
const LEAST_MEAN_PROBABILITY: f64 = 0.02;
/// A body dominates if it takes more than this share of what is spent, and half as much again as an equal share.
const DOMINANT_SHARE: f64 = 0.4;

#[derive(Clone, Debug)]
pub(super) struct Equilibrium {
    pub armies: Vec<Army>,
    /// Each army's value against the mix.
    pub values: Vec<f64>,
    /// The armies that are picked, by index, with their probabilities, the likeliest first.
    pub mix: Vec<(usize, f64)>,
}

/// One body's place in an equilibrium.
#[derive(Clone, Copy, Debug)]
pub(super) struct Usage {
    /// The probability that the army has it.
    pub presence: f64,
    /// Its share of what is spent.
    pub share: f64,
    /// The value against the mix of the best army that has it, and of the best that does not.
    pub best_with: f64,
    pub best_without: f64,
    /// How far its share is past that of a body that dominates, which is negative if it does not.
    pub excess: f64,
}

impl Usage {
    pub fn is_never_picked(self) -> bool {
        self.presence == 0.0
    }

    pub fn dominates(self) -> bool {
        self.excess > 0.0
    }

    pub fn is_sound(self) -> bool {
        !self.is_never_picked() && !self.dominates()
    }
}

impl Equilibrium {
    /// Solves the game by the double oracle method (McMahan et al., 2003), which adds best responses until none gains.
    /// `against(foe)` gives the value of each army against the one with that index.
    pub fn solve(armies: Vec<Army>, against: impl Fn(usize) -> Vec<f64>) -> Self {
        let (mut chosen, mut columns, mut game) = (vec![0], vec![against(0)], MatrixGame::default());
        loop {
            let payoffs: Vec<f64> =
                chosen.iter().flat_map(|&row| columns.iter().map(move |column| column[row])).collect();
            game.solve(&payoffs, chosen.len());
            let (weights, mut values) = (&game.strategies[chosen.len()..], vec![0.0; armies.len()]);
            for (column, weight) in columns.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                values.iter_mut().zip(column).for_each(|(sum, value)| *sum += weight * value);
            }
            let best =
                (0..armies.len()).max_by(|&one, &other| values[one].total_cmp(&values[other])).unwrap_or(0);
            if values[best] < 1e-6 || chosen.contains(&best) {
                let mix = mix_of(chosen.into_iter().zip(weights.iter().copied()), LEAST_PROBABILITY);
                return Self { armies, values, mix };
            }
            chosen.push(best);
            columns.push(against(best));
        }
    }

    /// The mix that picks each army with the probability in `weights`.
    pub fn with_weights(armies: Vec<Army>, weights: &[f64], against: impl Fn(usize) -> Vec<f64>) -> Self {
        let (mix, mut values) =
            (mix_of(weights.iter().copied().enumerate(), LEAST_MEAN_PROBABILITY), vec![0.0; armies.len()]);
        for &(foe, weight) in &mix {
            values.iter_mut().zip(against(foe)).for_each(|(sum, value)| *sum += weight * value);
        }
        Self { armies, values, mix }
    }

    pub fn picked(&self) -> impl Iterator<Item = (Army, f64)> + Clone {
        self.mix.iter().map(|&(index, weight)| (self.armies[index], weight))
    }

    /// The index of the army that does best against the mix, among those that have `body` or those that lack it.
    pub fn best(&self, body: usize, has: bool) -> Option<usize> {
        let indices = (0..self.armies.len()).filter(|&index| self.armies[index].has(body) == has);
        indices.max_by(|&one, &other| self.values[one].total_cmp(&self.values[other]))
    }

    pub fn usage(&self, prices: &[u32]) -> Vec<Usage> {
        let mean = |of: &dyn Fn(Army) -> f64| {
            self.picked().map(|(army, weight)| weight * of(army)).sum::<f64>() + 0.0
        };
        let (spent, most) =
            (mean(&|army| army.cost(prices).into()), DOMINANT_SHARE.max(1.5 / prices.len() as f64));
        let usage = |(body, &price): (usize, &u32)| {
            let share = mean(&|army| army.0[body].into()) * f64::from(price) / spent;
            let [best_with, best_without] = [true, false]
                .map(|has| self.best(body, has).map_or(f64::NAN, |index| self.values[index].min(0.0)));
            Usage {
                presence: mean(&|army| army.has(body).into()),
                share,
                best_with,
                best_without,
                excess: share - most,
            }
        };
        prices.iter().enumerate().map(usage).collect()
    }
}

/// The armies whose weights are at least `least`, with those weights scaled to a sum of 1, the likeliest first.
fn mix_of(weights: impl Iterator<Item = (usize, f64)>, least: f64) -> Vec<(usize, f64)> {
    let mut mix: Vec<(usize, f64)> = weights.filter(|(_, weight)| *weight >= least).collect();
    let total: f64 = mix.iter().map(|(_, weight)| weight).sum();
    mix.iter_mut().for_each(|(_, weight)| *weight /= total);
    mix.sort_by(|one, other| other.1.total_cmp(&one.1));
    mix
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first three armies play rock, paper, scissors for stakes of 0.1, 0.2 and 0.3, and each is picked in proportion
    /// to the stake between the other two. The fourth loses 0.5 to all.
    #[test]
    fn a_cycle_has_its_closed_form() {
        let payoffs =
            [[0.0, -0.1, 0.2, 0.5], [0.1, 0.0, -0.3, 0.5], [-0.2, 0.3, 0.0, 0.5], [-0.5, -0.5, -0.5, 0.0]];
        let armies = (0..4).map(|body| Army(std::array::from_fn(|own| u8::from(own == body)))).collect();
        let usage =
            Equilibrium::solve(armies, |foe| payoffs.iter().map(|row| row[foe]).collect()).usage(&[1; 4]);
        for (usage, expected) in usage.iter().zip([3.0 / 6.0, 2.0 / 6.0, 1.0 / 6.0, 0.0]) {
            assert!(
                (usage.presence - expected).abs() < 1e-9 && (usage.share - expected).abs() < 1e-9,
                "{usage:?}"
            );
        }
        assert!(
            usage[0].dominates()
                && usage[1].is_sound()
                && usage[3].is_never_picked()
                && (usage[3].best_with + 0.5).abs() < 1e-9
        );
    }
}
