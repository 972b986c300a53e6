//! `hexgym init`.

use super::Context;
use crate::base::{Error, Result, path_word, store};
use std::path::PathBuf;

/// Each project's files, the experiment first.
const DUEL: &[(&str, &str)] = &[
    ("experiment.toml", include_str!("../../data/init/duel/experiment.toml")),
    ("fighter.toml", include_str!("../../data/init/duel/fighter.toml")),
];
const BATTLE: &[(&str, &str)] = &[
    ("experiment.toml", include_str!("../../data/init/battle/experiment.toml")),
    ("scenario.toml", include_str!("../../data/init/battle/scenario.toml")),
    ("units/guard.toml", include_str!("../../data/init/battle/units/guard.toml")),
    ("units/ranger.toml", include_str!("../../data/init/battle/units/ranger.toml")),
    ("units/shaman.toml", include_str!("../../data/init/battle/units/shaman.toml")),
];

/// Start a project: an experiment that trains as it stands, and bodies to edit
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym init my-duel && hexgym train my-duel/experiment.toml
  hexgym init my-battle --battle && hexgym train my-battle/experiment.toml")]
pub(super) struct Init {
    /// The folder to start it in
    dir: PathBuf,
    /// Write a roster and a scenario for a battle, in place of one body for a duel
    #[arg(long)]
    battle: bool,
}

impl Init {
    pub fn run(&self, context: &Context) -> Result<()> {
        let files = if self.battle { BATTLE } else { DUEL };
        let paths: Vec<PathBuf> = files.iter().map(|(name, _)| self.dir.join(name)).collect();
        let folder_is_file = paths.iter().flat_map(|path| path.ancestors()).find(|path| path.is_file());
        if let Some(path) =
            paths.iter().map(PathBuf::as_path).find(|path| path.symlink_metadata().is_ok()).or(folder_is_file)
        {
            return Err(Error::input(format!(
                "{} exists already, and init overwrites nothing",
                path.display()
            )));
        }
        paths.iter().zip(files).try_for_each(|(path, (_, text))| store::write(path, text))?;
        let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        let out = path_word(&self.dir.join("out").to_string_lossy());
        let next = context.suggest(&["train", &path_word(&names[0]), "--out", &out]);
        let (last, others) = names.split_last().expect("a project has files");
        let text = format!("Wrote {} and {last}.\nTry next:\n  {next}", others.join(", "));
        context.print(&serde_json::json!({"files": names, "next": next}), &text)
    }
}
