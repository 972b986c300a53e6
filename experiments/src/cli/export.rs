//! `hexgym export`.

use super::Context;
use crate::base::{Error, Result, columns, count, counted, path_word, shell_word};
use crate::reporting::export;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Copy results into a SQLite database or to TensorBoard, or a mind into ONNX, safetensors or test vectors
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("format").required(true).multiple(true), after_help = "\
Examples:
  hexgym export out --sqlite results.db
  hexgym export runs/* league --sqlite results.db
  hexgym export out --tensorboard logs --follow
  hexgym export out/seed-0 --safetensors policy.safetensors
  hexgym export out/seed-0 --onnx policy.onnx --vectors vectors.jsonl")]
pub(super) struct Export {
    /// Folders that `train`, `sweep`, `reproduce` or `tournament` wrote; or one mind
    #[arg(required = true, value_name = "DIR | MIND")]
    sources: Vec<PathBuf>,
    /// The database to make or add to; a folder that it has already is replaced
    #[arg(long, value_name = "FILE", group = "format", conflicts_with_all = ["tensorboard", "safetensors", "onnx", "vectors"])]
    sqlite: Option<PathBuf>,
    /// The folder to write TensorBoard's event files in
    #[arg(long, value_name = "DIR", group = "format", conflicts_with_all = ["safetensors", "onnx", "vectors"])]
    tensorboard: Option<PathBuf>,
    /// Go on adding to the event files until every run has ended
    #[arg(long, conflicts_with_all = ["sqlite", "safetensors", "onnx", "vectors"])]
    follow: bool,
    /// The file to write the mind's weights to
    #[arg(long, value_name = "FILE", group = "format")]
    safetensors: Option<PathBuf>,
    /// The file to write the network to, as a model that takes the game's observation and mask
    #[arg(long, value_name = "FILE", group = "format")]
    onnx: Option<PathBuf>,
    /// The file to write decisions of the mind to, against which a port can be checked
    #[arg(long, value_name = "FILE", group = "format")]
    vectors: Option<PathBuf>,
    /// How many decisions that file has
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "vectors", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    decisions: u32,
    /// The game whose senses and actions the export follows [default: the one that the mind was trained on]
    #[arg(long, conflicts_with_all = ["sqlite", "tensorboard"])]
    game: Option<String>,
    /// The faction that the mind plays there [default: the first, unless the mind was trained for another]
    #[arg(long, value_name = "FACTION", conflicts_with_all = ["sqlite", "tensorboard"])]
    seat: Option<String>,
}

impl Export {
    pub fn run(&self, context: &Context) -> Result<()> {
        if let Some(logs) = &self.tensorboard {
            return events(context, &self.sources, logs, self.follow);
        }
        match (&self.sqlite, &self.sources[..]) {
            (Some(file), folders) => database(context, folders, file),
            (None, [mind]) => self.mind(context, &mind.to_string_lossy()),
            _ => Err(Error::input("--safetensors, --onnx and --vectors take one mind")),
        }
    }

    fn mind(&self, context: &Context, name: &str) -> Result<()> {
        let files: Vec<&PathBuf> =
            [&self.safetensors, &self.onnx, &self.vectors].into_iter().flatten().collect();
        if (1..files.len()).any(|index| files[..index].contains(&files[index])) {
            return Err(Error::input("each format needs a file of its own"));
        }
        self.vectors.as_deref().map(export::check_vectors).transpose()?;
        let subject =
            export::Subject::load(context.registry, name, self.game.as_deref(), self.seat.as_deref())?;
        let (mut json, mut text) = (json!({}), String::new());
        let mut wrote = |format: &str, file: &Path, (key, figure): (&str, Value), words: String| {
            (json[format], json[key]) = (file.display().to_string().into(), figure);
            text += &format!("{} has {words}\n", file.display());
        };
        if let Some(file) = &self.safetensors {
            let widths = export::safetensors(&subject, file)?;
            wrote("safetensors", file, ("widths", json!(widths)), format!("a network of widths {widths:?}"));
        }
        if let Some(file) = &self.onnx {
            let [observed, actions] = export::onnx(&subject, file)?;
            let words =
                format!("a model that takes an observation of {observed} values and a mask of {actions}");
            wrote("onnx", file, ("inputs", json!({"observation": observed, "mask": actions})), words);
        }
        if let Some(file) = &self.vectors {
            export::vectors(context.registry, &subject, self.decisions as usize, file)?;
            wrote(
                "vectors",
                file,
                ("decisions", self.decisions.into()),
                format!("{} as `{}`", counted(self.decisions as usize, "decision"), subject.seat()),
            );
        }
        context.print(&json, &text)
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
