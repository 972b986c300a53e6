//! How an encounter's fitness moves a rulebase's weights, and the three ways to scale difficulty.

use crate::support::settings::{OneOf, Parsed, settings};
use hexgym_env::Rng;
use hexgym_env::input::Node;
use serde::{Deserialize, Serialize};

const MOST_WEIGHT: u32 = 1_000_000;

/// A [`Baseline`] is a moving average over about this many fitness values.
const BASELINE_MEMORY: u32 = 100;
/// Up to this many episodes, the default weight step is the paper's 100. Beyond it, the step shrinks with the square
/// root of the budget.
const SHORT_BUDGET: f64 = 500.0;

/// The fraction by which a win lowers the weight ceiling, or a loss raises it.
const CEILING_STEP: f64 = 0.1;
/// The peak is the fitness that earns the largest reward. A win lowers it by this step, and a loss raises it.
const PEAK_STEP: f64 = 0.01;
const LOWEST_PEAK: f64 = 0.65;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scaling {
    None,
    /// A win lowers the fitness that earns the largest reward, and fitness above that peak earns less.
    HighFitnessPenalising,
    /// A win lowers the ceiling to which weights are clipped.
    WeightClipping,
    /// A win lowers the ceiling. Weights may exceed it, but such rules are left out of scripts.
    TopCulling,
}

/// The fitness that changes no weight.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum BreakEven {
    /// The recent mean fitness. A fixed value that is too low for the game would reward every rule that fires.
    Mean,
    #[serde(untagged)]
    Fixed(f64),
}

/// The moving average and spread of a rulebase's fitness.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    count: u32,
    mean: f64,
    /// The mean absolute deviation.
    deviation: f64,
}

impl Baseline {
    /// Records a fitness, and returns its distance above the mean in units of twice the deviation, clamped to ±1.
    fn surprise(&mut self, fitness: f64) -> f64 {
        let gap = if self.count == 0 { 0.0 } else { fitness - self.mean };
        self.count = (self.count + 1).min(BASELINE_MEMORY);
        self.mean += (fitness - self.mean) / f64::from(self.count);
        self.deviation += (gap.abs() - self.deviation) / f64::from(self.count);
        (gap / (2.0 * self.deviation).max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0)
    }
}

settings! {
    #[derive(Clone, Copy, Debug)]
    pub(super) struct Learning(table, episodes: u64) {
        /// the fitness that changes no weight: a number, or the `mean` of late
        break_even: BreakEven = if scales(table) { BreakEven::Fixed(0.3) } else { BreakEven::Mean }
            => "mean, or 0.3 with `scaling`", in BREAK_EVEN;
        /// what a rule that fired gains at most
        max_reward: u32 = usual_step(break_even, episodes, 100)
            => "100; with `mean`, less in a long run", in 0..=MOST_WEIGHT;
        /// what it loses at most
        max_penalty: u32 = usual_step(break_even, episodes, 70)
            => "70; with `mean`, the default of `max_reward`", in 0..=MOST_WEIGHT;
        /// the least that a rule can weigh
        min_weight: u32 = 0, in 0..=MOST_WEIGHT;
        /// the most that a rule can weigh
        max_weight: u32 = min_weight.max(2000) => "2000, or `min_weight` if that is more",
            by |node| node.whole(min_weight.max(1)..=MOST_WEIGHT)
            => format!("a whole number from 1 and `min_weight` to {MOST_WEIGHT}");
        /// evens the match: `none`, `high-fitness-penalising`, `weight-clipping` or `top-culling`
        scaling: Scaling = Scaling::None, in OneOf("scaling", &SCALINGS);
    }
}

const SCALINGS: [Scaling; 4] =
    [Scaling::None, Scaling::HighFitnessPenalising, Scaling::WeightClipping, Scaling::TopCulling];

const BREAK_EVEN: Parsed<BreakEven> =
    Parsed("mean, or a number from 0.01 to 0.99", |node| match node.text() {
        Ok(_) => node.one_of("break-even", &["mean"]).map(|_| BreakEven::Mean),
        Err(_) => node.real(0.01..=0.99).map(BreakEven::Fixed),
    });

/// Whether a `[trainer]` table asks for difficulty scaling, on which several defaults depend.
pub(super) fn scales(table: &Node) -> bool {
    table.get("scaling").is_some_and(|node| node.text().is_ok_and(|name| name != "none"))
}

/// The default for the largest change of a weight. With a fixed break-even it is the paper's.
fn usual_step(break_even: BreakEven, episodes: u64, in_paper: u32) -> u32 {
    match break_even {
        BreakEven::Mean => (100.0 * (SHORT_BUDGET / episodes as f64).sqrt()).clamp(4.0, 100.0) as u32,
        BreakEven::Fixed(_) => in_paper,
    }
}

/// One rulebase's weights, with the weight ceiling and the peak fitness that difficulty scaling adjusts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Weights {
    pub weights: Vec<u32>,
    ceiling: f64,
    peak: f64,
}

impl Learning {
    /// The change in weight of each rule that fired.
    fn change(&self, fitness: f64, baseline: &mut Baseline, rng: &mut Rng) -> i64 {
        let BreakEven::Fixed(even) = self.break_even else {
            let surprise = baseline.surprise(fitness);
            let most = if surprise < 0.0 { self.max_penalty } else { self.max_reward };
            // Rounding at random lets steps of less than one point add up.
            return (f64::from(most) * surprise + rng.unit()).floor() as i64;
        };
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

    /// Rewards or penalises the rules that fired, according to `fitness`. The other rules change in the opposite
    /// direction, so the total weight is constant.
    pub fn learn(
        &mut self,
        fired: &[bool],
        fitness: f64,
        baseline: &mut Baseline,
        learning: &Learning,
        rng: &mut Rng,
    ) {
        let active = fired.iter().filter(|&&fired| fired).count() as i64;
        let idle = fired.len() as i64 - active;
        if active > 0 && idle > 0 {
            let fitness =
                if fitness <= self.peak { fitness / self.peak } else { (1.0 - fitness) / self.peak };
            let change = learning.change(fitness, baseline, rng);
            self.shift(|rule| if fired[rule] { change } else { -change * active / idle }, learning, rng);
        }
    }

    /// Makes the next encounter easier after a win, and harder after a loss.
    pub fn scale(&mut self, won: bool, learning: &Learning, rng: &mut Rng) {
        let sign = if won { -1.0 } else { 1.0 };
        // The ceiling never goes below the mean weight, or clipping could not preserve the total.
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

    /// Adds `change` to each weight and clamps it to the bounds. What clamping cuts off is spread among the rules
    /// that have room, so that the total stays the same.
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
            // Start at a random rule, so that the remainder of the division favours none.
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
        break_even: BreakEven::Fixed(0.3),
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
            weights.learn(fired, fitness, &mut Baseline::default(), &PAPER, &mut Seed::new(0).rng());
            weights.weights
        };
        assert_eq!(after(&[100; 3], &[true, false, false], 1.0), [200, 50, 50]);
        assert_eq!(after(&[100; 3], &[true, false, false], 0.0), [30, 135, 135]);
        // ⌊100 × 0.37 / 0.7⌋ is 52.
        assert_eq!(after(&[100; 3], &[true, false, false], 0.67), [152, 74, 74]);
        // The last rule should lose 50 but has only 20, so the other two lose the remaining 30, at 15 each.
        assert_eq!(after(&[100, 100, 20], &[true, false, false], 1.0), [185, 35, 0]);
        assert_eq!(after(&[100; 2], &[true; 2], 1.0), [100; 2]);
        assert_eq!(after(&[100; 2], &[false; 2], 1.0), [100; 2]);
    }

    #[test]
    fn weights_keep_their_total_and_their_bounds() {
        for case in 0..400 {
            let rng = &mut Seed::new(case).rng();
            let (min_weight, room) = (rng.below(3) as u32 * 20, [1, 30, 3000][rng.below(3)]);
            let [max_reward, max_penalty] = [0; 2].map(|_| rng.below(500) as u32);
            let scaling = SCALINGS[case as usize % 4];
            let learning = Learning {
                min_weight,
                max_weight: min_weight + room as u32,
                max_reward,
                max_penalty,
                scaling,
                break_even: [PAPER.break_even, BreakEven::Mean][rng.below(2)],
            };
            let first: Vec<u32> =
                (0..=rng.below(40)).map(|_| min_weight + rng.below(room + 1) as u32).collect();
            let (mut weights, wins) = (Weights::new(&first, &learning), rng.unit());
            let mut baseline = Baseline::default();
            for _ in 0..200 {
                let fired: Vec<bool> = first.iter().map(|_| rng.below(4) == 0).collect();
                weights.learn(&fired, rng.unit(), &mut baseline, &learning, rng);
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
