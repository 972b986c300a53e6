//! Minds in the form that another mind's file holds them: a name, a TOML table, or JSON text.

use hexgym_env::input::{Folder, Result, Source};
use hexgym_minds::{Blueprint, MindFile, Minds};
use std::sync::Arc;
use toml::{Table, Value};

/// The mind's name, if it is held by name.
pub(crate) fn name(mind: &Value) -> Option<&str> {
    mind.as_str().filter(|text| !MindFile::is_json(text))
}

/// The file of a mind that is held as a table or as JSON text.
pub(crate) fn source(mind: &Value) -> Source {
    let text = mind.as_table().map_or_else(|| mind.as_str().unwrap_or_default().to_owned(), Table::to_string);
    Source::new("the mind in training", &text, Folder::default())
}

pub(crate) fn load(mind: &Value, minds: &Minds) -> Result<Arc<dyn Blueprint>> {
    name(mind).map_or_else(|| minds.read(&source(mind)), |name| minds.load(name, &Folder::default(), None))
}

/// The items of `value` if it is a list, and otherwise `value` itself as a single item.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The tables among the [`items`] of `value`.
pub(crate) fn tables_mut(value: &mut Value) -> impl Iterator<Item = &mut Table> {
    let items = match value {
        Value::Array(items) => &mut items[..],
        only => std::slice::from_mut(only),
    };
    items.iter_mut().filter_map(Value::as_table_mut)
}
