//! The options that several commands share.

use super::Context;
use crate::base::{Error, Result, store};
use crate::running::{MOST_EPISODES, MatchSettings};
use crate::watching::{GameFiles, Replay, viewer};
use hexgym_env::AnyGame;
use hexgym_env::input::Folder;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Threads {
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long = "threads", id = "threads", value_name = "N", value_parser = thread_count())]
    pub count: Option<usize>,
}

pub(super) fn thread_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=1024).into()
}

/// Parses an episode count in the forms that an experiment file allows, such as `1_000` or `1e6`.
pub(super) fn episode_count(text: &str) -> std::result::Result<u64, String> {
    let is_count = |count: &f64| count.fract() == 0.0 && (1.0..=MOST_EPISODES as f64).contains(count);
    let count = text.replace('_', "").parse().ok().filter(is_count).map(|count| count as u64);
    count.ok_or(format!(
        "it must be a whole number from 1 to {MOST_EPISODES}, written as 10000, 10_000 or 1e4"
    ))
}

#[derive(clap::Args)]
pub(super) struct BodyChanges {
    /// Change a body's number, as in body.brute.hp=31 or body.soldier.action.slash.power=4
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl BodyChanges {
    pub fn load_game(&self, context: &Context, name: &str) -> Result<(GameFiles, AnyGame)> {
        let folder = Folder::default();
        let loaded = GameFiles::load(context.registry, name, &self.set, &folder);
        loaded.inspect(|_| folder.warnings().iter().for_each(|warning| super::warn(warning)))
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Keep {
    All,
    /// Those that the first mind lost
    Losses,
}

/// For a command that plays many episodes.
#[derive(clap::Args)]
pub(super) struct ManyEpisodes {
    #[command(flatten)]
    bodies: BodyChanges,
    /// Keep a replay of each episode in this folder, for `hexgym watch`
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Which replays to keep
    #[arg(long, value_enum, default_value = "all", requires = "replays")]
    keep: Keep,
}

impl ManyEpisodes {
    pub fn settings(self, game: String, minds: Vec<String>, episodes: u64, seed: u64) -> MatchSettings {
        let (set, only_losses) = (self.bodies.set, self.keep == Keep::Losses);
        MatchSettings { game, minds, episodes, seed, swap: false, set, replays: self.replays, only_losses }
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
    pub fn is_wanted(&self) -> bool {
        self.html.is_some() || self.save.is_some()
    }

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
