//! A range of numbers: `{ from = 0.001, to = 0.3, scale = "log" }`.

use super::space::MOST_SETTINGS;
use crate::comparing::Scale;
use hexgym_env::input::{Node, Result};

const KEYS: [&str; 5] = ["from", "to", "scale", "whole", "steps"];
const LARGEST: f64 = 1e12;

pub(super) struct NumberRange {
    from: f64,
    to: f64,
    pub scale: Scale,
    whole: bool,
    /// The number of evenly spaced values to put on the grid. If it is `None`, the range is sampled at random instead.
    steps: Option<usize>,
}

impl NumberRange {
    /// Whether `table` is a range, and not a table of swept keys. Only a range has a scalar under one of `KEYS`.
    pub fn is_one(table: &Node) -> bool {
        let single = |node: &Node| !node.is_table() && node.list().is_err();
        KEYS.iter().any(|key| table.get(key).is_some_and(single))
    }

    pub fn read(table: &Node) -> Result<Self> {
        table.only(&KEYS)?;
        let whole = table.read_or("whole", false, Node::flag)?;
        let end = |key| {
            let (node, largest) = (table.need(key)?, LARGEST as i64);
            if whole { Ok(node.whole(-largest..=largest)? as f64) } else { node.real(-LARGEST..=LARGEST) }
        };
        let (from, to) = (end("from")?, end("to")?);
        let scale = table.read_or("scale", 0, |node| node.one_of("scale", &["linear", "log"]))?;
        let scale = [Scale::Linear, Scale::Log][scale];
        if from >= to {
            return Err(table.error(format!("`from` ({from}) must be below `to` ({to})")));
        } else if scale == Scale::Log && from <= 0.0 {
            return Err(table.need("from")?.error("a logarithmic range must start above 0"));
        }
        let steps = table.get("steps").map(|node| node.whole(2..=MOST_SETTINGS)).transpose()?;
        Ok(Self { from, to, scale, whole, steps })
    }

    /// The range's evenly spaced values, both ends included, if it has `steps`. Values that round alike count once.
    pub fn steps(&self) -> Option<Vec<f64>> {
        let last = self.steps? - 1;
        let inner = (1..last).map(|step| self.at(step as f64 / last as f64, self.to));
        let inner = inner.map(|number| if self.whole { number.round() } else { self.tidy(number) });
        let mut numbers: Vec<f64> = [self.from].into_iter().chain(inner).chain([self.to]).collect();
        numbers.dedup();
        Some(numbers)
    }

    /// How many different numbers can be drawn.
    pub fn count(&self) -> f64 {
        if self.whole { self.to - self.from + 1.0 } else { f64::INFINITY }
    }

    /// The inverse of [`number_at`](Self::number_at). An integer is in the middle of the places that give it.
    pub fn place_of(&self, number: f64) -> f64 {
        let scaled = |number: f64| if self.scale == Scale::Log { libm::log(number) } else { number };
        let step = f64::from(self.whole);
        let middle = (scaled(number) + scaled(number + step)) / 2.0;
        ((middle - scaled(self.from)) / (scaled(self.to + step) - scaled(self.from))).clamp(0.0, 1.0)
    }

    pub fn contains(&self, number: f64) -> bool {
        (self.from..=self.to).contains(&number)
    }

    /// The number that lies this `share` of the way along the range, on its scale.
    pub fn number_at(&self, share: f64) -> f64 {
        if self.whole {
            self.at(share, self.to + 1.0).floor().clamp(self.from, self.to)
        } else {
            self.tidy(self.at(share, self.to))
        }
    }

    fn at(&self, share: f64, end: f64) -> f64 {
        match self.scale {
            Scale::Linear => self.from + share * (end - self.from),
            Scale::Log => libm::exp((1.0 - share) * libm::log(self.from) + share * libm::log(end)),
        }
    }

    /// Rounds a number so that people can type it back in. It keeps about four significant digits of the range's width
    /// or, on a log scale, of the number itself if that is smaller.
    fn tidy(&self, number: f64) -> f64 {
        let width = self.to - self.from;
        let size = if self.scale == Scale::Log { number.min(width) } else { width };
        let decimals = (3.0 - libm::log10(size).floor()).clamp(0.0, 330.0) as usize;
        format!("{number:.decimals$}").parse().unwrap_or(number).clamp(self.from, self.to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::Seed;
    use proptest::prelude::*;

    fn range(from: f64, to: f64, scale: Scale, whole: bool, steps: Option<usize>) -> NumberRange {
        NumberRange { from, to, scale, whole, steps }
    }

    #[test]
    fn steps_are_even_on_their_scale() {
        assert_eq!(range(0.001, 1.0, Scale::Log, false, Some(4)).steps().unwrap(), [0.001, 0.01, 0.1, 1.0]);
        assert_eq!(range(-0.1, 0.2, Scale::Linear, false, Some(4)).steps().unwrap(), [-0.1, 0.0, 0.1, 0.2]);
        assert_eq!(range(1.0, 3.0, Scale::Linear, true, Some(9)).steps().unwrap(), [1.0, 2.0, 3.0]);
    }

    #[test]
    fn draws_are_uniform_on_their_scale() {
        let share_below = |range: NumberRange, bound: f64| {
            (0..20_000)
                .filter(|&index| range.number_at(Seed::new(1).child(index).rng().unit()) < bound)
                .count() as f64
                / 20_000.0
        };
        assert!((share_below(range(0.001, 1.0, Scale::Log, false, None), 0.01) - 1.0 / 3.0).abs() < 0.012);
        assert!((share_below(range(2.0, 6.0, Scale::Linear, false, None), 3.0) - 0.25).abs() < 0.012);
        // In a range of integers, each end is as likely as any number between them.
        assert!((share_below(range(1.0, 4.0, Scale::Linear, true, None), 4.0) - 0.75).abs() < 0.012);
        assert!((share_below(range(1.0, 4.0, Scale::Linear, true, None), 2.0) - 0.25).abs() < 0.012);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn every_number_lies_in_the_range(low in -300.0..11.0, width in -8.0..11.0, log: bool, whole: bool, seed: u64) {
            let round = |number: f64| if whole { number.ceil() } else { number };
            let from = round(10f64.powf(low));
            let to = round(from + 10f64.powf(width)).max(from + f64::from(whole)).max(from.next_up());
            let range = range(from, to, if log { Scale::Log } else { Scale::Linear }, whole, Some(7));
            let steps = range.steps().unwrap();
            prop_assert!(steps.is_sorted_by(|one, next| one < next));
            for number in steps.into_iter().chain([range.number_at(Seed::new(seed).rng().unit())]) {
                prop_assert!((from..=to).contains(&number) && round(number) == number);
            }
        }
    }
}
