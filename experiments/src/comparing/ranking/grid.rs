//! The grid of settings under comparison, which gives each swept key's value in each setting.

use crate::figures::Cell;
use crate::running::{COLUMNS, curves::STEPS};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Range;

/// The layout of the settings under comparison. Tasks vary fastest, so a method's settings have consecutive indices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Grid {
    pub keys: Vec<Key>,
    pub settings: usize,
    pub tasks: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Key {
    pub name: String,
    /// The key's values: numbers, booleans or strings. A list or a table is held as its TOML text.
    pub values: Vec<Value>,
    /// How many consecutive settings share a value.
    pub stride: usize,
    pub task: bool,
    /// The scale of the range that the values come from, if they come from one.
    pub scale: Option<Scale>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scale {
    Linear,
    Log,
}

impl Key {
    /// Makes a key whose values are the names of the methods. Each method has `tasks` consecutive settings.
    pub fn naming<'a>(name: &str, methods: impl Iterator<Item = &'a String>, tasks: usize) -> Self {
        let values = methods.map(|method| method.as_str().into()).collect();
        Self { name: name.to_owned(), values, stride: tasks, task: false, scale: None }
    }

    /// Joins a key's parts with dots, and quotes any part that contains a dot.
    pub fn dotted(parts: &[String]) -> String {
        let quoted = |part: &String| if part.contains('.') { format!("\"{part}\"") } else { part.clone() };
        parts.iter().map(quoted).collect::<Vec<_>>().join(".")
    }

    /// Converts a value to the form that `values` holds, which is the same however it was typed.
    pub fn label(value: toml::Value) -> Value {
        match value {
            toml::Value::String(text) => text.into(),
            toml::Value::Integer(number) => number.into(),
            toml::Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                (number as i64).into()
            }
            toml::Value::Float(number) => number.into(),
            toml::Value::Boolean(flag) => flag.into(),
            other => other.to_string().into(),
        }
    }

    /// The value of each of `keys` in a setting, as a JSON object.
    pub fn values<'a>(keys: impl Iterator<Item = &'a Self>, setting: usize) -> Value {
        keys.map(|key| (key.name.clone(), key.value_in(setting).clone())).collect()
    }

    pub fn index_in(&self, setting: usize) -> usize {
        setting / self.stride % self.values.len()
    }

    pub fn value_in(&self, setting: usize) -> &Value {
        &self.values[self.index_in(setting)]
    }

    pub fn cell_in(&self, setting: usize) -> Cell {
        self.value_in(setting).clone().into()
    }

    pub fn assignment(&self, setting: usize) -> String {
        format!("{}={}", self.name, self.cell_in(setting).shown())
    }

    /// The key's column name. It gets the prefix `sweep.` if curves already have a column with that name.
    pub fn column(&self) -> String {
        let is_taken = COLUMNS.contains(&self.name.as_str()) || self.name == STEPS;
        if is_taken { format!("sweep.{}", self.name) } else { self.name.clone() }
    }
}

impl Grid {
    /// Whether the grid is consistent enough for the methods below. A grid read from a file may not be.
    pub fn is_sound(&self) -> bool {
        let sound = |key: &Key| key.stride > 0 && !key.values.is_empty();
        self.tasks > 0
            && self.settings > 0
            && self.settings.is_multiple_of(self.tasks)
            && self.keys.iter().all(sound)
    }

    pub fn methods(&self) -> usize {
        self.settings / self.tasks
    }

    /// Adds a method to a grid whose method keys all vary together. `values` has one value for each of them.
    pub fn push_sample(&mut self, values: &[Value]) {
        self.keys
            .iter_mut()
            .filter(|key| !key.task)
            .zip(values)
            .for_each(|(key, value)| key.values.push(value.clone()));
        self.settings += self.tasks;
    }

    /// Keeps the first `count` methods of such a grid.
    pub fn keep_samples(&mut self, count: usize) {
        self.keys.iter_mut().filter(|key| !key.task).for_each(|key| key.values.truncate(count));
        self.settings = count * self.tasks;
    }

    pub fn settings_of(&self, method: usize) -> Range<usize> {
        method * self.tasks..(method + 1) * self.tasks
    }

    pub fn method_keys(&self) -> impl Iterator<Item = &Key> + Clone {
        self.keys.iter().filter(|key| !key.task)
    }

    pub fn method_label(&self, method: usize) -> String {
        label(self.method_keys(), method * self.tasks)
    }

    pub fn task_label(&self, task: usize) -> String {
        label(self.keys.iter().filter(|key| key.task), task)
    }

    /// Each key with its value, as `--set` takes them.
    pub fn assignments(&self, setting: usize) -> Vec<String> {
        self.keys.iter().map(|key| key.assignment(setting)).collect()
    }
}

/// A short label for a setting, such as `sarsa, alpha=0.1`. A string value appears alone, and any other follows the
/// last part of its key. Keys that have the same last part get longer names.
fn label<'a>(keys: impl Iterator<Item = &'a Key> + Clone, setting: usize) -> String {
    let end = |key: &'a Key| key.name.rsplit('.').next().unwrap_or_default();
    let any_varies = keys.clone().any(|key| key.values.len() > 1);
    let shown = keys.filter(|key| key.values.len() > 1 || !any_varies);
    let part = |key: &'a Key| {
        let unique = shown.clone().filter(|other| end(other) == end(key)).count() == 1;
        let name = if unique { end(key) } else { key.name.trim_start_matches("body.") };
        let value = key.cell_in(setting).shown();
        if key.value_in(setting).is_string() && unique { value } else { format!("{name}={value}") }
    };
    shown.clone().map(part).collect::<Vec<_>>().join(", ")
}
