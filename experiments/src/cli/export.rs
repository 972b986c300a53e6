//! `hexgym export`.

use super::text::columns;
use super::{Context, count};
use crate::error::Result;
use serde_json::json;
use std::path::PathBuf;

/// Copy runs, curves, matches and ratings into a SQLite database
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym export out --sqlite results.db
  hexgym export runs/* league --sqlite results.db")]
pub(super) struct Export {
    /// Folders that `train`, `sweep`, `reproduce` or `tournament` wrote
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The database to make or add to; a folder that it has already is replaced
    #[arg(long, value_name = "FILE")]
    sqlite: PathBuf,
}

impl Export {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (counts, file) =
            (crate::export::sqlite(&self.folders, &self.sqlite)?, self.sqlite.display().to_string());
        let json = json!({"sqlite": file, "rows": counts.iter().copied().collect::<serde_json::Value>()});
        let rows = columns(counts.iter().map(|(table, rows)| [(*table).to_owned(), count(*rows as u64)]));
        context.print(&json, &format!("{file} now has these rows:\n{rows}"))
    }
}
