//! One swept key, and the values that it can take.

use super::range::NumberRange;
use super::tpe::Dimension;
use crate::comparing::{Key, Scale};
use hexgym_env::input::{Node, Result};
use serde_json::Value;
use std::collections::HashSet;

const MOST_KEYS: usize = 64;

pub(super) struct Axis {
    pub parts: Vec<String>,
    /// The node that errors about this key point to.
    pub place: Node,
    /// The values of a list or of a range with `steps`, as the file gave them.
    pub values: Vec<Node>,
    /// The same values as a [`Key`] holds them.
    pub labels: Vec<Value>,
    pub scale: Option<Scale>,
    /// A range without `steps`, which has no list of values.
    pub range: Option<NumberRange>,
}

impl Axis {
    /// Adds the swept keys under `node` to `axes`. TOML turns an unquoted dotted key into nested tables, so those are
    /// followed down.
    pub fn collect(node: &Node, parts: Vec<String>, axes: &mut Vec<Self>) -> Result<()> {
        let (values, labels, scale, range) = Default::default();
        let mut axis = Self { parts, place: node.clone(), values, labels, scale, range };
        if NumberRange::is_one(node) {
            let range = NumberRange::read(node)?;
            axis.scale = Some(range.scale);
            // Each value clones `place`, so keep only its position in the file and drop the range's table.
            axis.place = node.with_number(0.0);
            match range.steps() {
                Some(steps) => {
                    axis.values = steps.into_iter().map(|step| axis.place.with_number(step)).collect()
                }
                None => axis.range = Some(range),
            }
        } else if node.entries().is_ok_and(|entries| !entries.is_empty()) {
            let inner = |entry: &Node| {
                Self::collect(entry, [&axis.parts[..], &[entry.key().to_owned()]].concat(), axes)
            };
            return node.entries()?.iter().try_for_each(inner);
        } else {
            let wanted = "a swept key takes a list, such as [1, 2], or a range, such as { from = 1, to = 2 }";
            axis.values =
                node.list().ok().filter(|list| !list.is_empty()).ok_or_else(|| node.error(wanted))?.to_vec();
        }
        axis.labels = axis.values.iter().map(|value| Key::label(value.to_toml())).collect();
        let mut seen = HashSet::new();
        if let Some(again) =
            axis.labels.iter().position(|label| !seen.insert(label)).map(|index| &axis.values[index])
        {
            return Err(again.error(format!("{} is in the list twice", again.to_toml())));
        } else if axes.iter().any(|earlier| earlier.parts == axis.parts) {
            return Err(node.error(format!("`{}` is swept twice", axis.name())));
        } else if axes.len() == MOST_KEYS {
            return Err(node.error(format!("the limit is {MOST_KEYS} swept keys")));
        }
        axes.push(axis);
        Ok(())
    }

    pub fn name(&self) -> String {
        Key::dotted(&self.parts)
    }

    /// The value with this label, which the key must be able to take.
    pub fn node(&self, label: &Value) -> Node {
        match self.labels.iter().position(|own| own == label) {
            Some(index) => self.values[index].clone(),
            None => self.place.with_number(label.as_f64().unwrap_or_default()),
        }
    }

    /// How a sampler sees the key. Numbers that are listed in rising or falling order keep that order.
    pub fn dimension(&self) -> Dimension {
        let numbers: Option<Vec<f64>> = self.labels.iter().map(Value::as_f64).collect();
        let is_ordered = |numbers: Vec<f64>| {
            numbers.len() > 2 && (numbers.is_sorted() || numbers.iter().rev().is_sorted())
        };
        match &self.range {
            Some(range) => Dimension::Ordered(range.count()),
            None if numbers.is_some_and(is_ordered) => Dimension::Ordered(self.labels.len() as f64),
            None => Dimension::Choice(self.labels.len()),
        }
    }

    /// The label of the value at a coordinate of the key's [`dimension`](Self::dimension).
    pub fn label_at(&self, coordinate: f64) -> Value {
        match (&self.range, self.dimension()) {
            (Some(range), _) => Key::label(range.number_at(coordinate).into()),
            (_, Dimension::Ordered(count)) => {
                self.labels[(coordinate * count).min(count - 1.0) as usize].clone()
            }
            _ => self.labels[coordinate as usize].clone(),
        }
    }

    /// The coordinate of the value with this label, or `None` if the key cannot take it.
    pub fn coordinate(&self, label: &Value) -> Option<f64> {
        if let Some(range) = &self.range {
            return label
                .as_f64()
                .filter(|&number| range.contains(number))
                .map(|number| range.place_of(number));
        }
        let index = self.labels.iter().position(|own| own == label)? as f64;
        Some(if let Dimension::Ordered(count) = self.dimension() { (index + 0.5) / count } else { index })
    }

    /// The labels of a list's values, or of a range's ends.
    pub fn extremes(&self) -> Vec<Value> {
        if self.range.is_some() { vec![self.label_at(0.0), self.label_at(1.0)] } else { self.labels.clone() }
    }
}
