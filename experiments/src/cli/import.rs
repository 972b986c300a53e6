//! `hexgym import`.

use super::{Context, warn};
use crate::base::{Result, columns, counted, path_word};
use crate::{ImportedColumn, import};
use std::path::PathBuf;

/// Turn a spreadsheet of units into body files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym import units.csv --out units
  hexgym import units.csv --out units --column Speed=move.ticks --column Lore=ignore")]
pub(super) struct Import {
    /// A CSV file with a row for each unit, and a further row for each further action
    file: PathBuf,
    /// The folder to write a file for each body in
    #[arg(long, value_name = "DIR", default_value = "units")]
    out: PathBuf,
    /// Say which key a column gives, by its heading or its letter; `ignore` leaves it out
    #[arg(long = "column", value_name = "HEADING=KEY")]
    columns: Vec<String>,
}

impl Import {
    pub fn run(&self, context: &Context) -> Result<()> {
        let imported = import(&self.file, &self.out, &self.columns)?;
        imported.warnings.iter().for_each(|warning| warn(warning));
        let row = |ImportedColumn { column, heading, key, meaning }: &ImportedColumn| {
            [column, heading, key, meaning].map(String::clone)
        };
        let header = ["", "heading", "key", "read as"].map(str::to_owned);
        let mut text = columns([header].into_iter().chain(imported.columns.iter().map(row)));
        text.extend(imported.notes.iter().map(|note| format!("{note}\n")));
        let files: Vec<String> = imported.files.iter().map(|path| path.display().to_string()).collect();
        let next = context.suggest(&["describe", &path_word(&files[0])]);
        text +=
            &format!("Wrote {}: {}.\nTry next:\n  {next}", counted(files.len(), "file"), files.join(", "));
        context.print(
            &serde_json::json!({"columns": imported.columns, "files": files, "notes": imported.notes}),
            &text,
        )
    }
}
