//! Breeds a child's table from the tables of a population, state by state.

use super::Learner;
use crate::support::random::Draws;
use hexgym_env::Rng;
use serde::Serialize;

/// The scale factor on the difference between two parents in differential recombination.
const DIFFERENCE_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Recombination {
    /// Each state's row is copied from one of two parents, with probability proportional to their visits to that
    /// state.
    Crossover,
    /// The visit-weighted mean of two parents, plus a scaled difference between a second pair.
    Differential,
    /// Each cell is sampled around the mean of all parents, in which they are weighted by rank and by visits.
    Distribution,
}

/// A copy of one learner's table, with a row for every state that any member of the population has visited. The rows
/// of states that this learner has not visited are all 0.
#[derive(Default)]
pub(super) struct Parent {
    values: Vec<f32>,
    visits: Vec<u32>,
    /// The action probabilities. Empty for a learner that keeps no explicit policy.
    policy: Vec<f32>,
    actions: usize,
}

impl Parent {
    /// Copies `learner`'s table into this one. `place_of` maps each state's key to its row here, plus one.
    pub fn copy(&mut self, learner: &mut Learner, place_of: &[u32], states: usize, actions: usize) {
        let places: Vec<usize> =
            learner.keys().iter().map(|&key| place_of[key as usize] as usize - 1).collect();
        let heredity = learner.rule.heredity().expect("populations are made of learners that have one");
        let (values, visits, width) = heredity.values.cells();
        fn spread<T: Copy + Default>(
            copy: &mut Vec<T>,
            rows: &[T],
            width: usize,
            places: &[usize],
            [states, actions]: [usize; 2],
        ) {
            copy.clear();
            copy.resize(states * actions, T::default());
            for (row, place) in rows.chunks(width).zip(places) {
                copy[place * actions..][..actions].copy_from_slice(&row[..actions]);
            }
        }
        spread(&mut self.values, values, width, &places, [states, actions]);
        spread(&mut self.visits, visits, width, &places, [states, actions]);
        if let Some(policy) = heredity.policy {
            spread(&mut self.policy, policy, actions, &places, [states, actions]);
        }
        self.actions = actions;
    }

    /// The mean absolute difference in action value, over the cells that both parents have visited.
    pub fn distance(&self, other: &Self) -> f64 {
        let both = self.visits.iter().zip(&other.visits).map(|(&own, &others)| own > 0 && others > 0);
        let gaps = self
            .values
            .iter()
            .zip(&other.values)
            .zip(both)
            .map(|((a, b), both)| (f64::from((a - b).abs()), f64::from(both)));
        let (sum, count) =
            gaps.fold((0.0, 0.0), |(sum, count), (gap, both)| (sum + gap * both, count + both));
        sum / count.max(1.0)
    }

    /// The mean of `parents`, each weighted by its given weight times its visits, and each value's standard deviation.
    pub fn mean(parents: &[(&Self, f32)]) -> (Self, Vec<f32>) {
        let (cells, actions) = (parents[0].0.values.len(), parents[0].0.actions);
        let [mut mass, mut sum, mut squares] = [0; 3].map(|_| vec![0.0f32; cells]);
        let mut policy = vec![0.0; parents[0].0.policy.len()];
        for (parent, weight) in parents {
            let sums = mass.iter_mut().zip(&mut sum).zip(&mut squares);
            for (((mass, sum), squares), (&value, &visits)) in
                sums.zip(parent.values.iter().zip(&parent.visits))
            {
                let share = weight * visits as f32;
                (*mass, *sum, *squares) =
                    (*mass + share, *sum + share * value, *squares + share * value * value);
            }
            let rows = parent.policy.chunks(actions).zip(parent.visits.chunks(actions));
            for (sums, (chances, visits)) in policy.chunks_mut(actions).zip(rows) {
                let share = weight * visits.iter().map(|&visits| visits as f32).sum::<f32>();
                sums.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += share * chance);
            }
        }
        policy.chunks_mut(actions).for_each(make_distribution);
        for ((sum, squares), mass) in sum.iter_mut().zip(&mut squares).zip(&mass) {
            *sum /= mass.max(f32::MIN_POSITIVE);
            *squares = (*squares / mass.max(f32::MIN_POSITIVE) - *sum * *sum).max(0.0).sqrt().min(f32::MAX);
        }
        let total: f32 = parents.iter().map(|(_, weight)| weight).sum();
        let visits = mass
            .iter()
            .map(|mass| if *mass > 0.0 { ((mass / total).round() as u32).max(1) } else { 0 })
            .collect();
        (Self { values: sum, visits, policy, actions }, squares)
    }

    fn row_visits(&self, place: usize) -> f64 {
        self.visits[place * self.actions..][..self.actions].iter().map(|&visits| f64::from(visits)).sum()
    }
}

/// Clips negative probabilities to 0 and normalises. A row with none positive becomes uniform, because hill-climbing
/// only moves probability between actions and could never leave an all-zero row.
fn make_distribution(chances: &mut [f32]) {
    let (total, even): (f32, _) =
        (chances.iter().map(|chance| chance.max(0.0)).sum(), 1.0 / chances.len() as f32);
    chances.iter_mut().for_each(|chance| *chance = if total > 0.0 { chance.max(0.0) / total } else { even });
}

/// One generation's parents.
pub(super) struct Brood<'a> {
    /// The parents, best first.
    ranked: Vec<&'a Parent>,
    keys: &'a [u32],
    recombination: Recombination,
    mutation: f32,
    mean: Parent,
    /// The standard deviation of each value, which is the scale of its mutation.
    spread: Vec<f32>,
}

impl<'a> Brood<'a> {
    pub fn new(
        ranked: Vec<&'a Parent>,
        keys: &'a [u32],
        recombination: Recombination,
        mutation: f64,
    ) -> Self {
        // The best parent weighs only twice as much as the worst, because one generation's fitness is mostly noise.
        let weight = |rank: usize| 2.0 - rank as f32 / (ranked.len() - 1) as f32;
        let weighted: Vec<_> =
            ranked.iter().enumerate().map(|(rank, &parent)| (parent, weight(rank))).collect();
        let (mean, spread) = Parent::mean(&weighted);
        Self { ranked, keys, recombination, mutation: mutation as f32, mean, spread }
    }

    /// Overwrites `learner`'s table with a child's. A cell that none of the child's parents has visited is left as it
    /// is.
    pub fn bear(&self, learner: &mut Learner, rng: &mut Rng) {
        let count = self.ranked.len();
        let first = rng.below(count).min(rng.below(count));
        let second = (0..2).map(|_| (first + 1 + rng.below(count - 1)) % count).min().unwrap_or(0);
        let plus = rng.below(count);
        let [first, second, plus, minus] =
            [first, second, plus, (plus + 1 + rng.below(count - 1)) % count].map(|rank| self.ranked[rank]);
        let midpoint = (self.recombination == Recombination::Differential)
            .then(|| Parent::mean(&[(first, 1.0), (second, 1.0)]).0);

        let rows: Vec<usize> = self.keys.iter().map(|&key| learner.row_for(key)).collect();
        let mut heredity = learner.rule.heredity().expect("populations are made of learners that have one");
        let actions = self.mean.actions;
        for (place, row) in rows.into_iter().enumerate() {
            let source = match (self.recombination, &midpoint) {
                (Recombination::Crossover, _) => {
                    [first, second][rng.weighted(&[first.row_visits(place), second.row_visits(place)])]
                }
                (_, Some(midpoint)) => midpoint,
                _ => &self.mean,
            };
            let (start, tried) = (place * actions, source.row_visits(place) > 0.0);
            let differs = |cell: usize| midpoint.is_some() && plus.visits[cell] > 0 && minus.visits[cell] > 0;
            heredity.values.rewrite(row, |values, visits| {
                for (action, cell) in
                    (start..start + actions).enumerate().filter(|(_, cell)| source.visits[*cell] > 0)
                {
                    let difference = if differs(cell) { plus.values[cell] - minus.values[cell] } else { 0.0 };
                    // The noise is uniform with unit variance. A normal draw per cell would cost more than the
                    // training does.
                    let noise = (rng.unit() as f32 - 0.5) * 12f32.sqrt();
                    let value = source.values[cell]
                        + DIFFERENCE_WEIGHT * difference
                        + self.mutation * noise * self.spread[cell];
                    // Keep the old value if the new one is huge or NaN, as happens when a table diverges.
                    values[action] = if value.abs() <= 1e30 { value } else { values[action] };
                    visits[action] = source.visits[cell];
                }
            });
            if let Some(policy) = heredity.policy.as_deref_mut() {
                let chances = &mut policy[row * actions..][..actions];
                for (chance, cell) in chances.iter_mut().zip(start..).filter(|_| tried) {
                    let difference = if differs(cell) { plus.policy[cell] - minus.policy[cell] } else { 0.0 };
                    *chance = source.policy[cell] + DIFFERENCE_WEIGHT * difference;
                }
                make_distribution(chances);
            }
        }
    }
}
