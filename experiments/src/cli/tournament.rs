//! `hexgym tournament`.

use super::options::{ManyEpisodes, Threads, episode_count};
use super::{Context, page_notice};
use crate::base::Result;
use std::path::PathBuf;

/// Play every mind against every other, and give the payoff matrix and ratings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym tournament duel:soldier,soldier random veteran prefer:slash,rest out/seed-0
  hexgym tournament skirmish-3v3 random brawler veteran --episodes 400 --out league
  hexgym tournament skirmish-3v3 night veteran --out cross-play")]
pub(super) struct RunTournament {
    /// Any game with two sides or more (see `hexgym list`)
    game: String,
    /// Two or more: built-in minds, mind files or runs' folders. The folder of an experiment or a sweep enters each of
    /// its methods, with all their seeds
    #[arg(required = true, value_name = "MIND")]
    minds: Vec<String>,
    /// How many episodes each pair plays
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = episode_count)]
    episodes: u64,
    /// The same seed plays the same episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// A folder for the results, as tables, figures and a web page
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    shared: ManyEpisodes,
}

impl RunTournament {
    pub fn run(self, context: &Context) -> Result<()> {
        let settings = self.shared.settings(self.game, self.minds, self.episodes, self.seed);
        let out = self.out.as_deref();
        let section = crate::tournament(&context.stoppable(self.threads.count)?, &settings, out)?.section;
        let text = section.terminal(&["ratings", "payoffs"], usize::MAX) + &page_notice(out);
        context.print(&section.json(), &text)
    }
}
