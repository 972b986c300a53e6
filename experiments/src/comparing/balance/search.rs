//! The search for the smallest change that brings a match's value near 0.
//!
//! A tunable is a number of a body that the search may change. The size of a change is the sum of the tunables'
//! relative changes. If effects are additive, the smallest change moves only the most influential tunable, so each one
//! is first tried alone. If it overshoots an even match or reaches its bound, the search keeps that near miss and
//! adjusts the other tunables from there.

use super::Tunable;
use crate::base::Result;
use std::collections::BTreeMap;

/// The first step along a tunable, as a fraction of its `unit`.
const FIRST_STEP: f64 = 0.05;

/// A value for each tunable.
type Numbers = Vec<i64>;
/// Plays a match with the given numbers and returns its value, or `None` if they are unplayable or give a stalemate.
type Judge<'a> = dyn FnMut(&[i64]) -> Result<Option<f64>> + 'a;

pub(super) struct BalanceSearch<'a> {
    tunables: &'a [Tunable],
    tolerance: f64,
    /// The sampling error of a match's value. A smaller difference between two values may be luck.
    noise: f64,
    most_tries: usize,
    known: BTreeMap<Numbers, Option<f64>>,
}

impl<'a> BalanceSearch<'a> {
    /// `value` is the match's value before any change. A match is even if its value is within `tolerance` of 0.
    pub fn new(tunables: &'a [Tunable], value: f64, tolerance: f64, noise: f64, most_tries: usize) -> Self {
        let start = tunables.iter().map(|tunable| tunable.start).collect();
        Self { tunables, tolerance, noise, most_tries, known: BTreeMap::from([(start, Some(value))]) }
    }

    /// Returns the numbers with the smallest change that evens the match, or else those that come nearest to even. Also
    /// returns how many matches were tried.
    pub fn run(mut self, judge: &mut Judge) -> Result<(Numbers, usize)> {
        let mut open: Vec<Numbers> = self.known.keys().cloned().collect();
        while let Some(from) = open.pop().filter(|_| self.tries() < self.most_tries) {
            for tunable in
                (0..self.tunables.len()).filter(|&tunable| from[tunable] == self.tunables[tunable].start)
            {
                for direction in [-1, 1] {
                    let misses = self.along(&from, tunable, direction, judge)?;
                    let helped = !misses.is_empty();
                    open.extend(misses);
                    if helped {
                        break;
                    }
                }
            }
            open.sort_by(|one, other| self.size(other).total_cmp(&self.size(one)).then(one.cmp(other)));
            open.dedup();
        }
        Ok((self.best().0.clone(), self.tries()))
    }

    fn tries(&self) -> usize {
        self.known.len() - 1
    }

    fn size(&self, numbers: &[i64]) -> f64 {
        self.tunables
            .iter()
            .zip(numbers)
            .map(|(tunable, number)| (number - tunable.start).abs() as f64 / tunable.unit)
            .sum()
    }

    /// The best numbers tried so far, and how far their value lies outside the tolerance.
    fn best(&self) -> (&Numbers, f64) {
        let played = self
            .known
            .iter()
            .filter_map(|(numbers, value)| Some((numbers, ((*value)?.abs() - self.tolerance).max(0.0))));
        let better = |one: &(&Numbers, f64), other: &(&Numbers, f64)| {
            one.1.total_cmp(&other.1).then(self.size(one.0).total_cmp(&self.size(other.0)))
        };
        played.min_by(better).expect("the start was played")
    }

    fn value(&mut self, numbers: &Numbers, judge: &mut Judge) -> Result<Option<f64>> {
        if !self.known.contains_key(numbers) && self.tries() < self.most_tries {
            self.known.insert(numbers.clone(), judge(numbers)?);
        }
        Ok(self.known.get(numbers).copied().flatten())
    }

    /// Moves one tunable in one direction, doubling the distance until the stronger side's lead is gone, then bisects.
    /// Returns the numbers just short of that point and just past it, or nothing if this direction does not help.
    fn along(
        &mut self,
        from: &Numbers,
        index: usize,
        direction: i64,
        judge: &mut Judge,
    ) -> Result<Vec<Numbers>> {
        let (tunable, first) = (&self.tunables[index], self.known[from].unwrap_or(0.0));
        let mut most = if direction < 0 {
            tunable.start - tunable.bounds.start()
        } else {
            tunable.bounds.end() - tunable.start
        };
        if let (even, 0.0) = self.best() {
            // An even match is already known, so only a smaller change can improve on it.
            most = most.min(((self.size(even) - self.size(from)) * tunable.unit - 1e-9).floor() as i64);
        }
        let at = |distance: i64| {
            let mut numbers = from.clone();
            numbers[index] += direction * distance;
            numbers
        };
        let (mut short, mut past, mut helped) = (0, None, false);
        while short + 1 < past.unwrap_or(most + 1) {
            let doubled = (2 * short).max((FIRST_STEP * tunable.unit).ceil() as i64).min(most);
            let distance = past.map_or(doubled, |past| (short + past) / 2);
            match self.value(&at(distance), judge)?.map(|value| value * first.signum()) {
                Some(lead) if !helped && lead > first.abs() + self.noise => return Ok(Vec::new()),
                Some(lead) => {
                    helped |= lead < first.abs() - self.noise;
                    if lead > self.tolerance { short = distance } else { past = Some(distance) }
                }
                None => past = Some(distance),
            }
        }
        let ends = [short].into_iter().chain(past).filter(|&distance| helped && distance > 0).map(at);
        Ok(ends.filter(|numbers| self.known.get(numbers).is_some_and(Option::is_some)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::Seed;

    fn tunable(start: i64, most: i64) -> Tunable {
        Tunable { key: String::new(), start, bounds: 0..=most, unit: start as f64 }
    }

    fn search(tunables: &[Tunable], tries: usize, value: impl Fn(&[i64]) -> Option<f64>) -> (Numbers, usize) {
        let start: Numbers = tunables.iter().map(|tunable| tunable.start).collect();
        BalanceSearch::new(tunables, value(&start).unwrap(), 0.05, 0.0, tries)
            .run(&mut |numbers| Ok(value(numbers)))
            .unwrap()
    }

    #[test]
    fn one_number_gives_what_trying_every_number_gives() {
        let mut rng = Seed::new(1).rng();
        for _ in 0..500 {
            let (start, even, slope) =
                (1 + rng.below(200) as i64, rng.unit() * 400.0, (rng.unit() - 0.5) * 0.1);
            let value = |number: i64| ((number as f64 - even) * slope).tanh();
            let smallest = (0..=400)
                .filter(|&number| value(number).abs() <= 0.05)
                .min_by_key(|number| (number - start).abs());
            let (found, tries) = search(&[tunable(start, 400)], 100, |numbers| Some(value(numbers[0])));
            assert!(Some(found[0]) == smallest && tries <= 20, "{found:?} in {tries}, not {smallest:?}");
        }
    }

    #[test]
    fn a_fine_number_mends_a_coarse_one_and_the_strongest_is_used_first() {
        // One step of the first tunable takes the value from +0.3 to −0.1. The second alone would have to grow by 63%.
        let value =
            |numbers: &[i64]| Some(0.3 - 0.4 * (numbers[0] - 10) as f64 - 0.004 * (numbers[1] - 100) as f64);
        assert_eq!(search(&[tunable(10, 40), tunable(100, 400)], 100, value).0, [11, 87]);
        assert_eq!(search(&[tunable(10, 10), tunable(100, 400)], 100, value).0, [10, 163]);
    }

    #[test]
    fn refused_numbers_and_a_short_budget_leave_the_nearest() {
        let value = |numbers: &[i64]| (numbers[0] >= 7).then(|| numbers[0] as f64 / 20.0);
        assert_eq!(search(&[tunable(20, 80)], 100, value).0, [7]);
        assert_eq!(search(&[tunable(20, 80)], 2, value), (vec![18], 2));
        assert_eq!(search(&[tunable(20, 80)], 100, |_| Some(0.01)), (vec![20], 0));
        assert_eq!(search(&[tunable(20, 80)], 100, |_| Some(0.5)).0, [20]);
    }
}
