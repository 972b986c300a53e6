//! Results as a SQLite database.

use super::rows;
use crate::base::{Error, Result};
use crate::reporting::Results;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
use std::path::{Path, PathBuf};

/// Marks a database as hexgym's. It is "HXGM" in ASCII, and SQLite keeps it in the file's header.
const APPLICATION_ID: i32 = 0x4858_474D;
const VERSION: i32 = 1;
const COUNTED: [&str; 6] = ["sources", "settings", "runs", "curves", "matches", "ratings"];

/// Why a transaction was rolled back.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Ours(#[from] Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

/// Adds the folders to the database in one transaction, replacing what it had from them. Returns the row counts of its
/// main tables.
pub(crate) fn sqlite(folders: &[PathBuf], file: &Path) -> Result<Vec<(&'static str, i64)>> {
    let open = |folder: &PathBuf| {
        let results = Results::open(folder)?;
        Ok((folder.canonicalize().map_err(|cause| Error::cannot("find", folder, cause))?, results))
    };
    let sources = folders.iter().map(open).collect::<Result<Vec<_>>>()?;
    crate::base::store::check_target(file)?;
    // SQLite gives some relative names, such as `:memory:`, a meaning of their own.
    let absolute = std::path::absolute(file).map_err(|cause| Error::input(format!("--sqlite: {cause}")))?;
    std::fs::create_dir_all(absolute.parent().unwrap_or(&absolute))
        .map_err(|cause| Error::cannot("write", file, cause))?;
    let write = || -> std::result::Result<_, Fault> {
        let mut database = Connection::open(&absolute)?;
        database.pragma_update(None, "foreign_keys", true)?;
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        claim(&transaction, file)?;
        sources.iter().try_for_each(|(path, results)| rows::replace(&transaction, path, results))?;
        let rows =
            |table| transaction.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0));
        let count = |table| Ok((table, rows(table)?));
        let counts = COUNTED.into_iter().map(count).collect::<rusqlite::Result<_>>()?;
        transaction.commit()?;
        Ok(counts)
    };
    write().map_err(|fault| match fault {
        Fault::Ours(error) => error,
        Fault::Sqlite(cause) if cause.sqlite_error_code() == Some(ErrorCode::NotADatabase) => foreign(file),
        Fault::Sqlite(cause) => Error::cannot("write", file, cause),
    })
}

/// Creates the schema if the database is empty. Otherwise it must be hexgym's, with the current schema version.
fn claim(database: &Transaction, file: &Path) -> std::result::Result<(), Fault> {
    let number = |query| database.query_row(query, [], |row| row.get::<_, i32>(0));
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (APPLICATION_ID, VERSION) => Ok(()),
        (APPLICATION_ID, _) => Err(Error::input(format!(
            "{}: a newer hexgym wrote it; this one writes schema version {VERSION}",
            file.display()
        ))
        .into()),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => {
            database.pragma_update(None, "application_id", APPLICATION_ID)?;
            database.pragma_update(None, "user_version", VERSION)?;
            Ok(database.execute_batch(include_str!("schema.sql"))?)
        }
        _ => Err(foreign(file).into()),
    }
}

fn foreign(file: &Path) -> Error {
    Error::input(format!("{} is not a database that hexgym wrote; choose another file", file.display()))
}
