//! Reports: figures, tables and a web page about results.

mod archives;
mod costs;
mod effects;
mod importance;
mod naming;
mod pairs;
mod profiles;
mod sections;

pub(crate) use sections::{RANKED_APART, on_fresh_seeds, without_curves};

use super::Results;
use crate::base::{Error, Registry, Result, Session};
use crate::figures::{PageFolder, Section, page_in};
use std::collections::HashSet;
use std::path::PathBuf;

/// The folders that [`report`] reads and writes, and the metric and labels that it uses.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportSettings {
    /// The folders of experiments, sweeps, studies or tournaments. Those of experiments are compared with each other.
    pub folders: Vec<PathBuf>,
    /// The folder to write. It defaults to `DIR/report` for a single input folder `DIR`, and to `report` for several.
    pub out: Option<PathBuf>,
    /// The column that scores a run at its end, or `mean(COLUMN)`. It defaults to the sweep's metric, or `value`.
    pub metric: Option<String>,
    /// A name for each method, in the order of the folders or of the sweep's values. If empty, the default names stay.
    pub names: Vec<String>,
    /// The title of the page and of its learning curves.
    pub title: Option<String>,
    /// Whether to plot against CPU seconds too. Those figures differ from one run of the same work to the next.
    pub seconds: bool,
}

/// What [`report`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportResult {
    /// The path of the web page.
    pub page: PathBuf,
    /// A section for each set of results that can be ranked together.
    pub sections: Vec<Section>,
}

/// Writes figures, tables and a web page about results, finished or still running, as `hexgym report` does.
pub fn report(session: &Session, settings: &ReportSettings) -> Result<ReportResult> {
    session.run(|session| {
        settings.check_names()?;
        let out = match (&settings.out, &settings.folders[..]) {
            (_, []) => return Err(Error::input("name at least one folder to report on")),
            (Some(out), _) => out.clone(),
            (None, [only]) => only.join("report"),
            (None, _) => "report".into(),
        };
        let sections = settings.sections(&session.registry)?;
        PageFolder::claim(&out, "report")?.write(&sections)?;
        Ok(ReportResult { page: page_in(&out), sections })
    })
}

impl ReportSettings {
    /// Settings that report on `folders` with every default.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { folders: folders.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    fn sections(&self, registry: &Registry) -> Result<Vec<Section>> {
        let is_named = self.title.is_some() || !self.names.is_empty();
        let (mut experiments, mut comparisons, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let is_new = |folder: &&PathBuf| folder.canonicalize().map_or(true, |real| seen.insert(real));
        for folder in self.folders.iter().filter(is_new) {
            match Results::open(folder)? {
                Results::Experiment(trained) => experiments.push(trained),
                Results::Sweep(sweep) => comparisons.push(vec![sections::sweep(&sweep, self)?]),
                Results::Tournament(_) if is_named => return Err(not_one_comparison()),
                Results::Tournament(tournament) => comparisons.push(vec![tournament.result().section]),
                Results::Study(arms) => {
                    let title = format!("The study in {}", folder.display());
                    comparisons.push(sections::experiments(&title, arms, registry, self)?);
                }
            }
        }
        if !experiments.is_empty() {
            comparisons.insert(0, sections::experiments("Learning curves", experiments, registry, self)?);
        }
        if is_named && comparisons.len() > 1 {
            return Err(not_one_comparison());
        }
        Ok(comparisons.into_iter().flatten().collect())
    }
}

fn not_one_comparison() -> Error {
    Error::input("--name and --title are for one comparison: a sweep, a study, or folders that `train` wrote")
}
