//! The options that keep replays and pages.

use crate::base::{Error, Result, store};
use crate::watching::{GameFiles, Keep, Keeper, Replay, viewer};
use hexgym_env::AnyGame;
use std::path::PathBuf;

/// For a command that plays many episodes.
#[derive(clap::Args)]
pub(super) struct ManyReplays {
    /// Keep a replay of each episode in this folder, for `hexgym watch`
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Which replays to keep
    #[arg(long, value_enum, default_value = "all", requires = "replays")]
    keep: Keep,
}

impl ManyReplays {
    pub fn keeper(&self, game_files: GameFiles) -> Result<Option<Keeper<'_>>> {
        self.replays.as_deref().map(|folder| Keeper::new(folder, game_files, self.keep)).transpose()
    }
}

/// For a command that plays one.
#[derive(clap::Args)]
pub(super) struct OneReplay {
    /// Write it as a web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Keep it as a replay
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
}

impl OneReplay {
    /// Fails, before any work is done, if an output would replace a file of another kind.
    pub fn check(&self) -> Result<()> {
        if self.html.is_some() && self.html == self.save {
            return Err(Error::input("--html and --save name the same file"));
        }
        self.html.iter().try_for_each(|path| store::check_replaceable(path, viewer::MARK))?;
        self.save.iter().try_for_each(|path| store::check_replaceable(path, Replay::MARK))
    }

    pub fn write(&self, replay: &Replay, game: &AnyGame) -> Result<()> {
        self.save.iter().try_for_each(|path| store::replace(path, Replay::MARK, replay.text()))?;
        self.html.iter().try_for_each(|path| store::replace(path, viewer::MARK, viewer::page(replay, game)))
    }
}
