//! `hexgym report`.

use super::{Context, thread_count, thread_pool};
use crate::base::{Error, Registry, Result};
use crate::comparing::Metric;
use crate::figures::{PageFolder, Section};
use crate::reporting::{Naming, Results, report};
use serde_json::json;
use std::collections::HashSet;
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
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
}

impl Report {
    pub fn run(&self, context: &Context) -> Result<()> {
        let sections = thread_pool(self.threads)?.install(|| self.sections(context.registry))?;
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

    fn sections(&self, registry: &Registry) -> Result<Vec<Section>> {
        let (metric, naming) = (
            self.metric.clone().map(Metric::from),
            Naming { title: self.title.as_deref(), names: &self.names },
        );
        let (mut experiments, mut comparisons, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for folder in
            self.folders.iter().filter(|folder| folder.canonicalize().map_or(true, |real| seen.insert(real)))
        {
            comparisons.push(match Results::open(folder)? {
                Results::Experiment(trained) => {
                    experiments.push(trained);
                    continue;
                }
                Results::Sweep(sweep) => vec![report::sweep(&sweep, metric.as_ref(), &naming)?],
                Results::Tournament(_) if naming.is_given() => return Err(not_one_comparison()),
                Results::Tournament(tournament) => vec![tournament.section()],
                Results::Study(arms) => {
                    let title = format!("The study in {}", folder.display());
                    report::experiments(&title, arms, registry, metric.as_ref(), &naming)?
                }
            });
        }
        if !experiments.is_empty() {
            comparisons.insert(
                0,
                report::experiments("Learning curves", experiments, registry, metric.as_ref(), &naming)?,
            );
        }
        if naming.is_given() && comparisons.len() > 1 {
            return Err(not_one_comparison());
        }
        Ok(comparisons.into_iter().flatten().collect())
    }
}

fn not_one_comparison() -> Error {
    Error::input("--name and --title are for one comparison: a sweep, a study, or folders that `train` wrote")
}
