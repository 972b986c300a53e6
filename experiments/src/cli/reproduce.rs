//! `hexgym reproduce`.

use super::Context;
use super::options::Threads;
use crate::base::{Result, columns};
use crate::comparing::{Claim, STUDIES};
use crate::running::experiment;
use hexgym_env::input::unknown;
use serde_json::json;
use std::path::PathBuf;

/// Run a published experiment, and say which of its claims hold
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hexgym reproduce cliff\n  hexgym reproduce all --out results")]
pub(super) struct Reproduce {
    /// A study (see `hexgym list`), or `all` for every published one
    name: String,
    /// Each study writes a folder of its own in this one
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// How many runs of each arm, in place of the study's own number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    seeds: Option<u16>,
    #[command(flatten)]
    threads: Threads,
}

impl Reproduce {
    pub fn run(&self, context: &Context) -> Result<()> {
        let chosen: Vec<_> = STUDIES
            .iter()
            .filter(|study| study.name == self.name || (self.name == "all" && study.published))
            .collect();
        if chosen.is_empty() {
            return Err(
                unknown("study", &self.name, STUDIES.iter().map(|study| study.name).chain(["all"])).into()
            );
        }
        for study in chosen {
            let folder = self.out.join(study.name);
            let claims = context
                .stoppable(self.threads.count)?
                .run(|session| study.run(session, &folder, self.seeds))?;
            let row = |claim: &Claim| {
                [if claim.holds { "yes" } else { "NO" }, &claim.published, &claim.measured, &claim.claim]
                    .map(str::to_owned)
            };
            let rows = [["holds", "published", "measured", "claim"].map(str::to_owned)]
                .into_iter()
                .chain(claims.iter().map(row));
            let out = folder.display().to_string();
            let caveat = match self.seeds {
                Some(_) => "  the tolerances are meant for the study's own number of runs\n",
                None => "",
            };
            let text =
                format!("{}\n{}{caveat}  written to {out}", experiment::about(study.file), columns(rows));
            context.print(&json!({"study": study.name, "out": out, "claims": claims}), &text)?;
        }
        Ok(())
    }
}
