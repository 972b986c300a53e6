//! `hexgym export`.

use super::Context;
use crate::base::{Error, Result, columns, count, counted, path_word, shell_word};
use crate::reporting::export;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Copy results into a SQLite database or to TensorBoard, or a network mind into a safetensors file
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("format").required(true), after_help = "\
Examples:
  hexgym export out --sqlite results.db
  hexgym export runs/* league --sqlite results.db
  hexgym export out --tensorboard logs --follow
  hexgym export out/seed-0 --safetensors policy.safetensors")]
pub(super) struct Export {
    /// Folders that `train`, `sweep`, `reproduce` or `tournament` wrote; or one mind
    #[arg(required = true, value_name = "DIR | MIND")]
    sources: Vec<PathBuf>,
    /// The database to make or add to; a folder that it has already is replaced
    #[arg(long, value_name = "FILE", group = "format")]
    sqlite: Option<PathBuf>,
    /// The folder to write TensorBoard's event files in
    #[arg(long, value_name = "DIR", group = "format")]
    tensorboard: Option<PathBuf>,
    /// Go on adding to the event files until every run has ended
    #[arg(long, conflicts_with_all = ["sqlite", "safetensors"])]
    follow: bool,
    /// The file to write the mind's weights to
    #[arg(long, value_name = "FILE", group = "format")]
    safetensors: Option<PathBuf>,
    /// The game whose actions the outputs stand for [default: the one that the mind was trained on]
    #[arg(long, conflicts_with_all = ["sqlite", "tensorboard"])]
    game: Option<String>,
}

impl Export {
    pub fn run(&self, context: &Context) -> Result<()> {
        if let Some(logs) = &self.tensorboard {
            return events(context, &self.sources, logs, self.follow);
        }
        match (&self.sqlite, &self.safetensors, &self.sources[..]) {
            (Some(file), _, folders) => database(context, folders, file),
            (_, Some(file), [mind]) => tensors(context, mind, self.game.as_deref(), file),
            _ => Err(Error::input("--safetensors takes one mind")),
        }
    }
}

fn database(context: &Context, folders: &[PathBuf], file: &Path) -> Result<()> {
    let (counts, file) = (export::sqlite(folders, file)?, file.display().to_string());
    let json = json!({"sqlite": file, "rows": counts.iter().copied().collect::<Value>()});
    let rows = columns(counts.iter().map(|(table, rows)| [(*table).to_owned(), count(*rows as u64)]));
    context.print(&json, &format!("{file} now has these rows:\n{rows}"))
}

fn events(context: &Context, folders: &[PathBuf], logs: &Path, follow: bool) -> Result<()> {
    let exported =
        context.stoppable(None)?.run(|session| export::tensorboard(folders, logs, follow, &session.stop))?;
    let logs = logs.display().to_string();
    let json = json!({"tensorboard": logs, "runs": exported.runs, "points": exported.points, "finished": exported.is_finished});
    let unfinished =
        if exported.is_finished { "" } else { " Some runs have yet to end; --follow keeps up with them." };
    let (points, runs, word) =
        (counted(exported.points, "point"), counted(exported.runs, "run"), shell_word(&path_word(&logs)));
    context.print(
        &json,
        &format!("{logs} has {points} of {runs}.{unfinished}\nTry next:\n  tensorboard --logdir {word}"),
    )
}

fn tensors(context: &Context, mind: &Path, game: Option<&str>, file: &Path) -> Result<()> {
    let widths = export::safetensors(context.registry, &mind.to_string_lossy(), game, file)?;
    let file = file.display().to_string();
    let text = format!("{file} has a network of widths {widths:?}");
    context.print(&json!({"safetensors": file, "widths": widths}), &text)
}
