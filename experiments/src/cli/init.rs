//! `hexgym init`.

use super::Context;
use crate::error::{Error, Result};
use crate::store;
use std::path::PathBuf;

const FILES: [(&str, &str); 2] = [
    ("experiment.toml", include_str!("../../data/init/experiment.toml")),
    ("fighter.toml", include_str!("../../data/init/fighter.toml")),
];

/// Start a project: an experiment that trains as it stands, and a body to edit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hexgym init my-project && hexgym train my-project/experiment.toml")]
pub(super) struct Init {
    /// The folder to start it in
    dir: PathBuf,
}

impl Init {
    pub fn run(&self, context: &Context) -> Result<()> {
        let paths = FILES.map(|(name, _)| self.dir.join(name));
        let in_the_way = paths.iter().find(|path| path.exists()).or(self.dir.is_file().then_some(&self.dir));
        if let Some(path) = in_the_way {
            return Err(Error::input(format!(
                "{} exists already, and init overwrites nothing",
                path.display()
            )));
        }
        paths.iter().zip(FILES).try_for_each(|(path, (_, text))| store::write(path, text))?;
        let [experiment, body] = paths.map(|path| path.display().to_string());
        let next =
            context.suggest(&["train", &experiment, "--out", &self.dir.join("out").display().to_string()]);
        let json = serde_json::json!({"files": [experiment, body], "next": next});
        context.print(&json, &format!("Wrote {experiment} and {body}.\nTry next:\n  {next}"))
    }
}
