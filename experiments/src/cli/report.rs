//! `hexgym report`.

use super::{Context, thread_count, thread_pool};
use crate::compare::Metric;
use crate::error::Result;
use crate::page::{PageFolder, Section};
use crate::report;
use crate::results::{Experiments, Results};
use serde_json::json;
use std::collections::HashSet;
use std::path::PathBuf;

const MOST_ROWS_PRINTED: usize = 20;

/// Write figures, tables and a web page about results, finished or still running
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym report out
  hexgym report runs/sarsa runs/q-learning --out paper/figures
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
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
}

impl Report {
    pub fn run(&self, context: &Context) -> Result<()> {
        let sections = thread_pool(self.threads)?.install(|| self.sections())?;
        let out = match (&self.out, &self.folders[..]) {
            (Some(out), _) => out.clone(),
            (None, [only]) => only.join("report"),
            (None, _) => "report".into(),
        };
        let folder = PageFolder::claim(&out, "report")?;
        folder.write(&sections)?;
        let text: String = sections
            .iter()
            .map(|section| section.terminal(&["ranking", "ratings"], MOST_ROWS_PRINTED) + "\n")
            .collect();
        let json = json!({"page": folder.page(), "sections": sections.iter().map(Section::json).collect::<Vec<_>>()});
        context.print(&json, &format!("{text}The report is {}", folder.page()))
    }

    fn sections(&self) -> Result<Vec<Section>> {
        let metric = self.metric.clone().map(Metric::from);
        let (mut sections, mut experiments) = (Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        for folder in
            self.folders.iter().filter(|folder| folder.canonicalize().map_or(true, |real| seen.insert(real)))
        {
            match Results::open(folder)? {
                Results::Experiment(trained) => experiments.push(trained),
                Results::Sweep(sweep) => sections.push(report::sweep(&sweep, metric.as_ref())?),
                Results::Tournament(tournament) => sections.push(tournament.section()),
                Results::Study(arms) => {
                    let arms = Experiments::new(&format!("The study in {}", folder.display()), arms);
                    sections.push(report::experiments(&arms, metric.as_ref())?);
                }
            }
        }
        if !experiments.is_empty() {
            sections.insert(
                0,
                report::experiments(&Experiments::new("Learning curves", experiments), metric.as_ref())?,
            );
        }
        Ok(sections)
    }
}
