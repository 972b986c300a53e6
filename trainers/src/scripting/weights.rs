//! How an encounter's fitness moves a rulebase's weights, and the three ways to scale difficulty.

use hexgym_env::Rng;
use hexgym_env::input::{Node, Result};
use serde::{Deserialize, Serialize};

const MOST_WEIGHT: u32 = 1_000_000;

/// The share by which a result moves the ceiling.
const CEILING_STEP: f64 = 0.1;
/// How far a result moves the fitness that earns most, and the least that it can be.
const PEAK_STEP: f64 = 0.01;
const LOWEST_PEAK: f64 = 0.65;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scaling {
    None,
    /// After a win a lower fitness earns most, and what lies above it earns less.
    HighFitnessPenalising,
    /// After a win the greatest weight is lower.
    WeightClipping,
    /// The same, but weights may pass it, and those rules are left out of scripts.
    TopCulling,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Learning {
    break_even: f64,
    max_reward: u32,
    max_penalty: u32,
    pub min_weight: u32,
    pub max_weight: u32,
    pub scaling: Scaling,
}

/// One rulebase's weights, and what scaling has made of their limits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Weights {
    pub weights: Vec<u32>,
    ceiling: f64,
    peak: f64,
}

impl Learning {
    pub fn read(table: &Node) -> Result<Self> {
        let whole = |key, default, least| table.read_or(key, default, |node| node.whole(least..=MOST_WEIGHT));
        let scalings =
            [Scaling::None, Scaling::HighFitnessPenalising, Scaling::WeightClipping, Scaling::TopCulling];
        let names = ["none", "high-fitness-penalising", "weight-clipping", "top-culling"];
        let min_weight = whole("min_weight", 0, 0)?;
        Ok(Self {
            break_even: table.read_or("break_even", 0.3, |node| node.real(0.01..=0.99))?,
            max_reward: whole("max_reward", 100, 0)?,
            max_penalty: whole("max_penalty", 70, 0)?,
            min_weight,
            max_weight: whole("max_weight", 2000.max(min_weight), min_weight.max(1))?,
            scaling: scalings[table.read_or("scaling", 0, |node| node.one_of("scaling", &names))?],
        })
    }

    /// What each rule that fired gains.
    fn change(&self, fitness: f64) -> i64 {
        let even = self.break_even;
        match fitness < even {
            true => -((f64::from(self.max_penalty) * (even - fitness) / even) as i64),
            false => (f64::from(self.max_reward) * (fitness - even) / (1.0 - even)) as i64,
        }
    }
}

impl Weights {
    pub fn new(weights: &[u32], learning: &Learning) -> Self {
        Self { weights: weights.to_vec(), ceiling: learning.max_weight.into(), peak: 1.0 }
    }

    fn ceiling(&self) -> u32 {
        self.ceiling.ceil() as u32
    }

    /// Rules that weigh more than this are left out of scripts.
    pub fn culled_above(&self, learning: &Learning) -> Option<u32> {
        (learning.scaling == Scaling::TopCulling).then(|| self.ceiling())
    }

    /// The rules that fired gain or lose by `fitness`, and the others pay for it.
    pub fn learn(&mut self, fired: &[bool], fitness: f64, learning: &Learning, rng: &mut Rng) {
        let active = fired.iter().filter(|&&fired| fired).count() as i64;
        let idle = fired.len() as i64 - active;
        if active > 0 && idle > 0 {
            let fitness =
                if fitness <= self.peak { fitness / self.peak } else { (1.0 - fitness) / self.peak };
            let change = learning.change(fitness);
            self.shift(|rule| if fired[rule] { change } else { -change * active / idle }, learning, rng);
        }
    }

    /// Makes the next encounter easier after a win, and harder after a loss.
    pub fn scale(&mut self, won: bool, learning: &Learning, rng: &mut Rng) {
        let sign = if won { -1.0 } else { 1.0 };
        // Below the mean weight, the total could not be kept.
        let mean =
            self.weights.iter().map(|&weight| f64::from(weight)).sum::<f64>() / self.weights.len() as f64;
        match learning.scaling {
            Scaling::None => {}
            Scaling::HighFitnessPenalising => {
                self.peak = (self.peak + sign * PEAK_STEP).clamp(LOWEST_PEAK, 1.0)
            }
            Scaling::WeightClipping | Scaling::TopCulling => {
                self.ceiling =
                    (self.ceiling * (1.0 + sign * CEILING_STEP)).clamp(mean, learning.max_weight.into());
                self.shift(|_| 0, learning, rng);
            }
        }
    }

    /// Adds `change` to each weight within the bounds, and spreads what that leaves over among the
    /// rules with room, so that the total stays the same.
    fn shift(&mut self, change: impl Fn(usize) -> i64, learning: &Learning, rng: &mut Rng) {
        let most =
            if learning.scaling == Scaling::WeightClipping { self.ceiling() } else { learning.max_weight };
        let add = |weight: &mut u32, change: i64| {
            let before = i64::from(*weight);
            *weight = (before + change).clamp(learning.min_weight.into(), most.into()) as u32;
            i64::from(*weight) - before
        };
        let mut owed: i64 =
            self.weights.iter_mut().enumerate().map(|(rule, weight)| -add(weight, change(rule))).sum();
        while owed != 0 {
            let bound = if owed > 0 { most } else { learning.min_weight };
            let with_room = self.weights.iter().filter(|&&weight| weight != bound).count() as i64;
            let share = if owed.abs() < with_room { owed.signum() } else { owed / with_room };
            // From a random rule on, so that the odd points favour none.
            let first = rng.below(self.weights.len());
            let (earlier, later) = self.weights.split_at_mut(first);
            for weight in later.iter_mut().chain(earlier) {
                owed -= if owed == 0 { 0 } else { add(weight, share) };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::Seed;

    const PAPER: Learning = Learning {
        break_even: 0.3,
        max_reward: 100,
        max_penalty: 70,
        min_weight: 0,
        max_weight: 2000,
        scaling: Scaling::None,
    };

    #[test]
    fn an_update_matches_a_worked_example() {
        let after = |weights: &[u32], fired: &[bool], fitness| {
            let mut weights = Weights::new(weights, &PAPER);
            weights.learn(fired, fitness, &PAPER, &mut Seed::new(0).rng());
            weights.weights
        };
        assert_eq!(after(&[100; 3], &[true, false, false], 1.0), [200, 50, 50]);
        assert_eq!(after(&[100; 3], &[true, false, false], 0.0), [30, 135, 135]);
        // ⌊100 × 0.37 / 0.7⌋ is 52.
        assert_eq!(after(&[100; 3], &[true, false, false], 0.67), [152, 74, 74]);
        // The last rule cannot pay 30 of its 50, so the other two pay 15 each.
        assert_eq!(after(&[100, 100, 20], &[true, false, false], 1.0), [185, 35, 0]);
        assert_eq!(after(&[100; 2], &[true; 2], 1.0), [100; 2]);
        assert_eq!(after(&[100; 2], &[false; 2], 1.0), [100; 2]);
    }

    #[test]
    fn weights_keep_their_total_and_their_bounds() {
        let scalings =
            [Scaling::None, Scaling::HighFitnessPenalising, Scaling::WeightClipping, Scaling::TopCulling];
        for case in 0..400 {
            let rng = &mut Seed::new(case).rng();
            let (min_weight, room) = (rng.below(3) as u32 * 20, [1, 30, 3000][rng.below(3)]);
            let [max_reward, max_penalty] = [0; 2].map(|_| rng.below(500) as u32);
            let scaling = scalings[case as usize % 4];
            let learning = Learning {
                min_weight,
                max_weight: min_weight + room as u32,
                max_reward,
                max_penalty,
                scaling,
                ..PAPER
            };
            let first: Vec<u32> =
                (0..=rng.below(40)).map(|_| min_weight + rng.below(room + 1) as u32).collect();
            let (mut weights, wins) = (Weights::new(&first, &learning), rng.unit());
            for _ in 0..200 {
                let fired: Vec<bool> = first.iter().map(|_| rng.below(4) == 0).collect();
                weights.learn(&fired, rng.unit(), &learning, rng);
                weights.scale(rng.unit() < wins, &learning, rng);
                let most =
                    if scaling == Scaling::WeightClipping { weights.ceiling() } else { learning.max_weight };
                assert_eq!(weights.weights.iter().sum::<u32>(), first.iter().sum::<u32>());
                assert!(
                    weights.weights.iter().all(|weight| (min_weight..=most).contains(weight)),
                    "{weights:?}"
                );
            }
        }
    }
}
