//! `--set body.NAME.KEY=VALUE`, for the commands that play a game.

use super::Context;
use crate::base::{Result, changes};
use crate::watching::GameFiles;
use hexgym_env::AnyGame;
use hexgym_env::input::{Folder, Node, Source};

#[derive(clap::Args)]
pub(super) struct BodyChanges {
    /// Change a body's number, as in body.brute.hp=31 or body.soldier.action.slash.power=4
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl BodyChanges {
    /// The `--set` changes as a TOML file. Fails if they set anything outside `[body]` and the `other` tables.
    pub fn file(&self, other: &[&str]) -> Result<Node> {
        let file =
            changes::changed(Node::parse(Source::new("--set", "", Folder::default()))?, &self.set, None)?;
        file.only(&[&["body"], other].concat())?;
        Ok(file)
    }

    pub fn load_game(&self, context: &Context, name: &str, folder: &Folder) -> Result<(GameFiles, AnyGame)> {
        let loaded = GameFiles::load(context.registry, name, &self.set, folder)?;
        folder.warnings().iter().for_each(|warning| context.warn(warning));
        Ok(loaded)
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }
}
