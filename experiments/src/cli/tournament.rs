//! `hexgym tournament`.

use super::bodies::BodyChanges;
use super::replays::ManyReplays;
use super::{Context, episode_count, progress, thread_count, thread_pool};
use crate::base::{Result, changes, refusal};
use crate::comparing::{Entrants, Terms, Tournament};
use crate::figures::PageFolder;
use std::path::{Path, PathBuf};

/// Play every mind against every other, and give the payoff matrix and ratings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym tournament duel:soldier,soldier random veteran prefer:slash,rest out/seed-0
  hexgym tournament skirmish-3v3 random brawler veteran --episodes 400 --out league")]
pub(super) struct RunTournament {
    /// Any game with two sides or more (see `hexgym list`)
    game: String,
    /// Two or more: built-in minds, mind files or runs' folders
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
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    #[command(flatten)]
    bodies: BodyChanges,
    #[command(flatten)]
    replays: ManyReplays,
}

impl RunTournament {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (file, pool) = (self.bodies.file(&[])?, thread_pool(self.threads)?);
        let (game_files, game) = self.bodies.load_game(context, &self.game, file.folder())?;
        let changes = file.get("body").map_or(Vec::new(), |changes| {
            changes::assignments("body", &changes::resolved(changes.to_toml()))
        });
        let load = || {
            Entrants::load(
                context.registry,
                &game,
                file.folder(),
                changes,
                &self.minds,
                self.seed,
                self.episodes,
            )
        };
        let entrants = pool.install(load)?;
        entrants.warnings.iter().for_each(|warning| context.warn(warning));
        let page = self.out.as_deref().map(|out| claim(out, &entrants.terms)).transpose()?;

        let (keeper, stop) = (self.replays.keeper(game_files)?, context.stop()?);
        let tournament =
            pool.install(|| entrants.play(keeper.as_ref(), &stop, &progress::bar("playing", 1)))?;
        let section = tournament.section();
        let (json, mut text) = (section.json(), section.terminal(&["ratings", "payoffs"], usize::MAX));
        if let Some((page, out)) = page.zip(self.out.as_ref()) {
            page.write(&[section])?;
            tournament.write(out)?;
            text += &format!("\nThe page is {}", page.page());
        }
        context.print(&json, &text)
    }
}

fn claim<'a>(out: &'a Path, terms: &Terms) -> Result<PageFolder<'a>> {
    let page = PageFolder::claim(out, "tournament")?;
    if out.join(Tournament::FILE).exists() && Tournament::open(out)?.terms != *terms {
        return Err(refusal(out, "holds a different tournament"));
    }
    Ok(page)
}
