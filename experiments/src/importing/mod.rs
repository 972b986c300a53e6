//! Turns a designer's spreadsheet into body files.

mod bodies;
mod cells;
mod columns;
mod numbers;
mod sheet;

use crate::base::{Error, Result, identity, store};
use columns::Placements;
use hexgym_env::input::Source;
use serde::Serialize;
use sheet::Sheet;
use std::path::{Path, PathBuf};

/// The start of each file's first line, which ends with the fingerprint of the rest.
const MARK: &str = "# Written by `hexgym import`, which replaces it unless you have edited it. Fingerprint: ";

/// What [`import`] read and wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// How each of the spreadsheet's columns was read.
    pub columns: Vec<ImportedColumn>,
    /// The path of each body's file.
    pub files: Vec<PathBuf>,
    /// The rows that were skipped, and the values that the spreadsheet did not give, in sentences.
    pub notes: Vec<String>,
    /// What the rules allow but is probably a mistake, such as a bonus against a tag that no unit has.
    pub warnings: Vec<String>,
}

/// How one column was read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ImportedColumn {
    /// Its letter, such as `C`.
    pub column: String,
    /// Its heading.
    pub heading: String,
    /// The key that it gave, such as `hp` or `action.power`, or `ignore`.
    pub key: String,
    /// What that key means.
    pub meaning: String,
}

/// Writes a body file into `out` for each unit of the spreadsheet `file`, as `hexgym import` does. Each of `columns`
/// places one column, as in `Speed=move.ticks`. If anything is wrong, nothing is written.
pub fn import(file: &Path, out: &Path, columns: &[String]) -> Result<Imported> {
    let (source, placements) = (Source::open(file)?, Placements::parse(columns)?);
    let sheet = Sheet::read(&source, &|heading| placements.recognises(heading))?;
    let columns = placements.place(&sheet)?;
    let bodies::Bodies { files: bodies, notes, warnings } = bodies::read(&sheet, &columns)?;
    let files: Vec<PathBuf> = bodies.iter().map(|(name, _)| out.join(format!("{name}.toml"))).collect();
    files.iter().try_for_each(|path| check_unedited(path))?;
    for (path, (_, text)) in files.iter().zip(&bodies) {
        store::write(path, format!("{MARK}{}\n{text}", identity::hex(text)))?;
    }
    Ok(Imported {
        columns: columns.iter().map(|column| column.describe(&sheet)).collect(),
        files,
        notes,
        warnings,
    })
}

fn check_unedited(path: &Path) -> Result<()> {
    if !store::check_target(path)?.exists() {
        return Ok(());
    }
    let stored = Source::open(path).ok();
    let parts = stored.as_ref().and_then(|stored| stored.text().strip_prefix(MARK)?.split_once('\n'));
    let cause = match parts {
        Some((fingerprint, rest)) if fingerprint == identity::hex(rest) => return Ok(()),
        Some(_) => "has been edited since it was imported",
        None => "exists already, and was not imported",
    };
    Err(Error::input(format!("{} {cause}; delete it, or choose another folder with --out", path.display())))
}
