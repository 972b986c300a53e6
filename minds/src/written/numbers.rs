//! The numbers in a written mind's conditions, which are the parameters that evolution tunes. They are edited
//! in the text, so the file keeps its comments and its layout.

use super::condition::{self, Literal};
use crate::Parameter;
use hexgym_env::Role;
use std::ops::{Range, RangeInclusive};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const LARGEST: f64 = 1e9;

pub(super) struct Numbers {
    text: String,
    conditions: Vec<Found>,
}

struct Found {
    /// The condition's byte range in the file, quotes included.
    place: Range<usize>,
    condition: String,
    numbers: Vec<Literal>,
}

impl Numbers {
    pub fn find(text: String) -> Self {
        let mut conditions = Vec::new();
        for (key, value) in DeTable::parse(&text).map(Spanned::into_inner).unwrap_or_default() {
            search(key.get_ref(), &value, &mut conditions);
        }
        conditions.sort_by_key(|found| found.place.start);
        Self { text, conditions }
    }

    pub fn count(&self) -> usize {
        self.conditions.iter().map(|found| found.numbers.len()).sum()
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let words = self
            .conditions
            .iter()
            .flat_map(|found| found.numbers.iter().map(|literal| &found.condition[literal.place.clone()]));
        words
            .map(|word| Parameter::new(value(word), value(word).max(if is_whole(word) { 3.0 } else { 0.3 })))
            .collect()
    }

    /// For each number, the values that keep it within the range of the sense that it is compared with.
    pub fn ranges(&self, role: &Role) -> Vec<RangeInclusive<f64>> {
        let range = |literal: &Literal| {
            let (name, negative) = literal.threshold_of.as_ref()?;
            let (least, most) = role.senses[role.sense(name)?].bounds();
            let (least, most) = if *negative { (-most, -least) } else { (least, most) };
            Some(f64::from(least)..=f64::from(most))
        };
        let literals = self.conditions.iter().flat_map(|found| &found.numbers);
        literals.map(|literal| range(literal).unwrap_or(Parameter::ANY)).collect()
    }

    /// Returns the file's text with its numbers replaced by `values`. A whole number stays whole, and no number
    /// changes its sign.
    pub fn replaced(&self, values: &[f64]) -> String {
        let mut values = values.iter().map(|value| value.clamp(0.0, LARGEST) + 0.0);
        let conditions = self.conditions.iter().map(|found| {
            let numbers =
                found.numbers.iter().zip(values.by_ref()).map(|(Literal { place: at, .. }, new)| {
                    let word = &found.condition[at.clone()];
                    let spelled = match is_whole(word) {
                        _ if new == value(word) => word.to_owned(),
                        true => format!("{new:.0}"),
                        false => format!("{new:.3}"),
                    };
                    (at.clone(), spelled)
                });
            (found.place.clone(), toml::Value::from(splice(&found.condition, numbers)).to_string())
        });
        splice(&self.text, conditions)
    }
}

fn search(key: &str, value: &Spanned<DeValue>, found: &mut Vec<Found>) {
    match value.get_ref() {
        DeValue::String(text) if ["when", "if", "pull", "push"].contains(&key) => {
            let numbers = condition::numbers(text);
            if !numbers.is_empty() {
                found.push(Found { place: value.span(), condition: text.to_string(), numbers });
            }
        }
        DeValue::Array(items) => items.iter().for_each(|item| search("", item, found)),
        // The keys of a `case` table are a category's values, so a key such as `when` holds no condition there.
        DeValue::Table(entries) => entries.iter().for_each(|(inner, value)| {
            search(if key == "case" { "" } else { inner.get_ref() }, value, found)
        }),
        _ => {}
    }
}

fn value(word: &str) -> f64 {
    word.parse().map_or(0.0, |value: f64| value.min(LARGEST))
}

fn is_whole(word: &str) -> bool {
    !word.contains('.')
}

/// Returns `text` with some byte ranges replaced. The ranges must be in ascending order.
fn splice(text: &str, changes: impl Iterator<Item = (Range<usize>, String)>) -> String {
    let (mut spliced, mut done) = (String::new(), 0);
    for (range, new) in changes {
        spliced.extend([&text[done..range.start], &new]);
        done = range.end;
    }
    spliced + &text[done..]
}
