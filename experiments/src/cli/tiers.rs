//! `hexgym tiers`.

use super::Context;
use super::options::{BodyChanges, Threads, episode_count};
use crate::base::{Result, columns};
use crate::{TierResult, TierSettings, tiers};
use std::path::PathBuf;

/// Make weaker tiers of a mind, such as easy, normal and hard
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym tiers duel:soldier,soldier veteran --against brawler --wins 30,50 --out tiers
  hexgym tiers ford.toml enemy/seed-0 --seat enemy --against veteran --wins 20,50,80 --out tiers")]
pub(super) struct MakeTiers {
    /// Such as duel:soldier,brute (see `hexgym list`)
    game: String,
    /// The mind to weaken
    mind: String,
    /// The mind that stands for the player
    #[arg(long, value_name = "PLAYER")]
    against: String,
    /// The percent that each tier is to win, with draws as halves
    #[arg(long, value_name = "PERCENT,...", value_delimiter = ',', required = true, value_parser = percent)]
    wins: Vec<f64>,
    /// The faction that the tiers play [default: the first, unless the mind was trained for another]
    #[arg(long, value_name = "FACTION")]
    seat: Option<String>,
    /// How many episodes one measurement has [default: 40,000 in a duel, and 4,000 in a battle]
    #[arg(long, value_name = "N", value_parser = episode_count)]
    episodes: Option<u64>,
    /// The same seed makes the same tiers
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The folder that gets a mind for each percent, such as DIR/20
    #[arg(long, value_name = "DIR", default_value = "tiers")]
    out: PathBuf,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    bodies: BodyChanges,
}

fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').trim().parse().ok();
    number
        .filter(|percent| (1.0..=100.0).contains(percent))
        .ok_or("it must be a percent from 1 to 100, such as 50")
}

impl MakeTiers {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self {
            game,
            mind,
            against,
            wins,
            seat,
            episodes,
            seed,
            out,
            threads,
            bodies: BodyChanges { set },
        } = self;
        let settings = TierSettings { game, mind, against, wins, seat, episodes, seed, set, out };
        let made = tiers(&context.stoppable(threads.count)?, &settings)?;
        let row = |TierResult {
                       mind, wins, exact, mistake_share, commonest_mistake, cut_off_share, ..
                   }: &TierResult| {
            let [mistakes, cut_off] =
                [mistake_share, cut_off_share].map(|share| format!("{:.1}%", 100.0 * share));
            let wins = format!("{wins:.1}%{}", if *exact { ", exactly" } else { "" });
            [mind.clone(), wins, cut_off, mistakes, commonest_mistake.clone().unwrap_or_default()]
        };
        let header = ["tier", "wins", "cut off", "mistakes", "the commonest"].map(str::to_owned);
        let (table, TierSettings { mind, against, .. }) =
            (columns([header].into_iter().chain(made.tiers.iter().map(row))), &settings);
        let text = format!(
            "As `{}`, {mind} wins {:.1}% against {against}, with draws as halves. Its tiers:\n{table}",
            made.seat, made.own_wins
        );
        context.print(&serde_json::json!(made), &text)
    }
}
