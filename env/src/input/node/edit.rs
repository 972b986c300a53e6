//! Edits to a parsed file. Each value keeps its own origin, so an error points at where that value was written.

use super::{Node, Value, join};
use crate::input::{Folder, InputError, Result, Source, unknown};
use std::sync::Arc;
use toml::Spanned;
use toml::de::DeValue;

const MOST_KEY_PARTS: usize = 16;

impl Node {
    /// Sets a dotted `key` to `text`, which is read as TOML if it can be and as a string otherwise.
    /// Errors about the new value name `origin`, and paths in it start from the working directory.
    pub fn set(&mut self, key: &str, text: &str, origin: &str) -> Result<()> {
        self.set_in(self.folder().working_directory(true), key, text, origin)
    }

    /// Like `set`, for a value that a run has stored. Paths in it lead to [the run's copies](Folder::stand_in).
    #[doc(hidden)]
    pub fn set_stored(&mut self, key: &str, text: &str, origin: &str) -> Result<()> {
        self.set_in(self.folder().working_directory(false), key, text, origin)
    }

    fn set_in(&mut self, folder: Folder, key: &str, text: &str, origin: &str) -> Result<()> {
        let source = Arc::new(Source::new(origin, "", folder));
        let parts = Self::key_parts(key).map_err(|error| source.blame(error, None))?;
        let path = parts.iter().fold(self.path.clone(), |path, part| join(&path, part));
        let text = text.trim();
        let raw = DeValue::parse(text).unwrap_or_else(|_| Spanned::new(0..0, DeValue::String(text.into())));
        self.put(&parts, Self::convert(&source, false, path, parts[parts.len() - 1], &raw));
        Ok(())
    }

    /// The parts of a dotted key, such as `trainer.state."foe.hp"`.
    #[doc(hidden)]
    pub fn key_parts(key: &str) -> Result<Vec<&str>> {
        let mut quoted = false;
        let between_parts = |sign: char| {
            quoted ^= sign == '"';
            sign == '.' && !quoted
        };
        let parts: Vec<&str> = key.split(between_parts).map(|part| part.trim().trim_matches('"')).collect();
        if parts.contains(&"") || parts.len() > MOST_KEY_PARTS {
            return Err(InputError::new(format!("`{key}` is not a key")));
        }
        Ok(parts)
    }

    /// Puts `value` under the dotted key that has these parts, and creates any missing tables along that path.
    #[doc(hidden)]
    pub fn put(&mut self, parts: &[impl AsRef<str>], value: Self) {
        let Some((part, rest)) = parts.split_first() else {
            *self = Self { key: std::mem::take(&mut self.key), ..value };
            return;
        };
        let table_for = |path: String, key: &str| Self {
            source: value.source.clone(),
            offset: value.offset,
            path,
            key: key.to_owned(),
            value: Value::Table(Vec::new()),
        };
        if !self.is_table() {
            *self = table_for(self.path.clone(), &self.key);
        }
        let Value::Table(entries) = &mut self.value else { unreachable!("it was just made a table") };
        let part = part.as_ref();
        let index = entries.iter().position(|entry| entry.key == part).unwrap_or(entries.len());
        if index == entries.len() {
            entries.push(table_for(join(&self.path, part), part));
        }
        entries[index].put(rest, value);
    }

    /// Removes and returns the value under `key`.
    #[doc(hidden)]
    pub fn take(&mut self, key: &str) -> Option<Self> {
        let Value::Table(entries) = &mut self.value else { return None };
        Some(entries.remove(entries.iter().position(|entry| entry.key == key)?))
    }

    /// A copy of this node that holds `number`, so that errors still point at this value's place.
    #[must_use]
    #[doc(hidden)]
    pub fn with_number(&self, number: f64) -> Self {
        let whole = number.fract() == 0.0 && number.abs() < 1e15;
        Self { value: if whole { Value::Whole(number as i64) } else { Value::Real(number) }, ..self.clone() }
    }

    /// Starts a new [record of the files read](Folder::files_read), which earlier clones of this node do not share.
    #[doc(hidden)]
    pub fn forget_files(&mut self) {
        self.share_record(&Folder::default());
    }

    fn share_record(&mut self, folder: &Folder) {
        self.source = Arc::new(self.source.recorded_with(folder));
        if let Value::List(inner) | Value::Table(inner) = &mut self.value {
            inner.iter_mut().for_each(|node| node.share_record(folder));
        }
    }

    /// Merges `changes` into this value. Where this is a list of tables, each key of `changes` selects the table that
    /// has that `name`.
    pub(crate) fn overlay(&mut self, changes: &Self) -> Result<()> {
        let (Value::Table(changes), Value::List(_) | Value::Table(_)) = (&changes.value, &self.value) else {
            *self = changes.clone();
            return Ok(());
        };
        for change in changes {
            let key = change.key();
            match &mut self.value {
                Value::List(items) => {
                    let names: Vec<_> = items.iter().map(|item| item.get("name")?.text().ok()).collect();
                    let index = names.iter().position(|name| *name == Some(key));
                    let missing = || change.blame(unknown(&self.key, key, names.iter().flatten()));
                    let index = index.ok_or_else(missing)?;
                    items[index].overlay(change)?;
                }
                Value::Table(entries) => match entries.iter_mut().find(|entry| entry.key == key) {
                    Some(entry) => entry.overlay(change)?,
                    None => entries.push(change.clone()),
                },
                _ => unreachable!("anything else was replaced whole"),
            }
        }
        Ok(())
    }
}
