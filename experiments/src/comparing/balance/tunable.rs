//! A body's number that a search may change: `--tune body.brute.hp=20..40`.

use crate::base::numbers;
use hexgym_env::combat::Body;
use hexgym_env::input::{InputError, Node, Result, unknown};
use std::ops::RangeInclusive;

const PERCENTS: [&str; 8] =
    ["below_hp", "block", "evasion", "leadership", "hit", "critical", "absorb", "dodge"];
/// With no bounds given, a number can grow to this many times its size.
const MOST_GROWTH: i64 = 4;

#[derive(Debug)]
pub(crate) struct Tunable {
    /// The dotted key, as `--set` takes it.
    pub key: String,
    pub start: i64,
    pub bounds: RangeInclusive<i64>,
    /// The amount that counts as a 100% change: the size of `start` (at least 1), or 100 for a percentage.
    pub unit: f64,
}

impl Tunable {
    pub fn read(text: &str, bodies: &[Body]) -> Result<Self> {
        let (key, bounds) = text.split_once('=').map_or((text, None), |(key, bounds)| (key, Some(bounds)));
        let parts = Node::key_parts(key)?;
        let (body, path) = match &parts[..] {
            ["body", body, path @ ..] if !path.is_empty() => (body, path.join(".")),
            _ => {
                return Err(InputError::new(format!(
                    "`{key}` is not a body's number, such as body.{}.hp",
                    bodies[0].name
                )));
            }
        };
        let found = bodies.iter().find(|known| known.name == *body);
        let numbers = numbers(
            found.ok_or_else(|| unknown("body of this game", body, bodies.iter().map(|body| &body.name)))?,
        );
        let found = numbers.iter().find(|(known, _)| *known == path);
        let start = found.ok_or_else(|| unknown("number", &path, numbers.iter().map(|(known, _)| known)))?.1;
        Self::new(&format!("body.{body}.{path}"), start, bounds)
    }

    /// The number with this key, which is now `start`. `bounds` is what the user typed after `=`.
    pub fn new(key: &str, start: i64, bounds: Option<&str>) -> Result<Self> {
        let percent =
            key.starts_with("body.") && key.rsplit('.').next().is_some_and(|last| PERCENTS.contains(&last));
        let reach = MOST_GROWTH * start.abs().max(3);
        let bounds = match bounds {
            Some(bounds) => {
                read_bounds(bounds).filter(|bounds| bounds.contains(&start)).ok_or_else(|| {
                    let example = format!("={}..{}", start / 2, 2 * start + 1);
                    InputError::new(format!(
                        "`{key}` takes whole bounds around its present {start}, as in {example}"
                    ))
                })?
            }
            None if percent => 0..=100,
            None if start < 0 => -reach..=0,
            None => 0..=reach,
        };
        let unit = if percent { 100.0 } else { start.abs().max(1) as f64 };
        Ok(Self { key: key.to_owned(), start, bounds, unit })
    }
}

fn read_bounds(text: &str) -> Option<RangeInclusive<i64>> {
    let (low, high) = text.split_once("..")?;
    let number = |text: &str| text.trim().parse::<i32>().ok().map(i64::from);
    Some(number(low)?..=number(high)?)
}

/// Each number that the body's file could give, by its dotted key.
fn numbers(body: &Body) -> Vec<(String, i64)> {
    let mut all: Vec<_> =
        numbers::of_body(body).into_iter().map(|(key, number)| (key.to_owned(), number)).collect();
    for skill in &body.skills {
        let is_taken = |(key, _): &(&str, i64)| skill.kind.takes(key.split('.').next().unwrap_or(key));
        let own = numbers::of_skill(skill).into_iter().filter(is_taken);
        all.extend(own.map(|(key, number)| (format!("action.{}.{key}", skill.name), number)));
        all.extend(
            numbers::of_bonuses(skill).map(|(key, number)| (format!("action.{}.{key}", skill.name), number)),
        );
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::input::{Folder, Source};
    use proptest::prelude::*;

    #[test]
    fn every_number_reads_back_as_it_was_set() {
        for (name, _) in Body::built_in() {
            let before = numbers(&Body::load(name, &Folder::default()).unwrap());
            for (index, (key, number)) in before.iter().enumerate() {
                let changed = [1, -1].into_iter().find_map(|step| {
                    let mut changes = Node::parse(Source::new("", "", Folder::default())).unwrap();
                    changes.set(&format!("{name}.{key}"), &(number + step).to_string(), "").unwrap();
                    Some((
                        Body::load(name, &Folder::default().changing_bodies(&changes)).ok()?,
                        number + step,
                    ))
                });
                let Some((body, number)) = changed else {
                    // The rules allow only one value for these keys.
                    assert!(key.ends_with("shots") || key.ends_with("rest.cost"), "{key}");
                    continue;
                };
                let mut expected = before.clone();
                expected[index].1 = number;
                assert_eq!(numbers(&body), expected);
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_text_is_refused_or_bounds_its_start(text in r"(body\.)?(brute|x|)(\.(hp|action|slam|hit|\PC)){0,3}(=-?[0-9]{0,12}\.{1,3}-?[0-9]{0,3})?") {
            if let Ok(tunable) = Tunable::read(&text, &[Body::load("brute", &Folder::default()).unwrap()]) {
                prop_assert!(tunable.bounds.contains(&tunable.start) && text.starts_with(&tunable.key));
            }
        }
    }
}
