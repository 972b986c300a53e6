//! `hexgym report`.

use super::Context;
use super::options::Threads;
use crate::base::Result;
use crate::{ReportResult, ReportSettings, Section, report};
use std::path::PathBuf;

const MOST_ROWS_PRINTED: usize = 20;

/// Write figures, tables and a web page about results, finished or still running
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym report out
  hexgym report runs/sarsa runs/q-learning --out paper/figures --name SARSA --name Q-learning
  hexgym report out --metric 'mean(value)'")]
pub(super) struct Report {
    /// Folders that `train`, `sweep`, `reproduce` or `tournament` wrote; those of `train` are compared
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder to write [default: DIR/report, or `report` for several]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The column that scores a run at its end, or mean(COLUMN) over its curve [default: the sweep's, or `value`]
    #[arg(long, value_name = "COLUMN")]
    metric: Option<String>,
    /// What to call a method; give one for each, in the order of the folders or of the sweep's values
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
    /// The title of the page and of its learning curves
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Plot against CPU seconds too, which unlike all else do not repeat
    #[arg(long)]
    seconds: bool,
    #[command(flatten)]
    threads: Threads,
}

impl Report {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { folders, out, metric, names, title, seconds, threads } = self;
        let settings = ReportSettings { folders, out, metric, names, title, seconds };
        let ReportResult { page, sections } = report(&context.session(threads.count), &settings)?;
        let show = |section: &Section| section.terminal(&["ranking", "ratings"], MOST_ROWS_PRINTED) + "\n";
        let (page, text) = (page.display().to_string(), sections.iter().map(show).collect::<String>());
        let sections: Vec<_> = sections.iter().map(Section::json).collect();
        let json = serde_json::json!({"page": page, "sections": sections});
        context.print(&json, &format!("{text}The report is {page}"))
    }
}
