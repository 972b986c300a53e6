//! `hexgym check`.

use super::{Context, tell};
use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::run::Checkpoint;
use hexgym_env::combat::Body;
use hexgym_env::input::{Node, Source};
use std::path::PathBuf;

/// Check an experiment, a body, a mind or a checkpoint without running anything
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hexgym check experiment.toml\n  hexgym check out/seed-0/mind.json")]
pub(super) struct Check {
    /// The file; its keys tell what it is
    file: PathBuf,
}

impl Check {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (kind, summary) = self.examine(context)?;
        let file = self.file.display().to_string();
        let json = serde_json::json!({"file": file, "kind": kind, "summary": summary});
        context.print(&json, &format!("{file}: a valid {kind}: {summary}"))
    }

    fn examine(&self, context: &Context) -> Result<(&str, String)> {
        if self.file.extension().is_some_and(|extension| extension == "bin") {
            let bytes = std::fs::read(&self.file).map_err(|cause| cause.to_string());
            let checkpoint = bytes.and_then(|bytes| Checkpoint::decode(&bytes));
            let checkpoint =
                checkpoint.map_err(|cause| Error::input(format!("{}: {cause}", self.file.display())))?;
            return Ok(("checkpoint", format!("after {} episodes", checkpoint.episodes)));
        }
        let source = Source::open(&self.file)?;
        if source.text().trim_start().starts_with('{') {
            let mind = context.registry.minds.read(&source)?;
            return Ok(("mind", format!("it chooses among {}", mind.actions().join(", "))));
        }
        let file = Node::parse(source)?;
        let has_any = |keys: &[&str]| keys.iter().any(|key| file.get(key).is_some());
        if has_any(&["game", "trainer", "opponent", "episodes"]) {
            let experiment = Experiment::read(&file, context.registry)?;
            experiment.warnings.iter().for_each(|warning| tell("warning", warning));
            Ok(("experiment", experiment.title))
        } else if has_any(&["hp", "fp", "action", "name"]) {
            let body = Body::read(&file)?;
            Ok(("body", format!("{}, with {} actions", body.name, body.skills.len())))
        } else {
            Err(file
                .error("this is neither an experiment (it has no `game`) nor a body (it has no `hp`)")
                .into())
        }
    }
}
