//! `hexgym eval`.

use super::options::{ManyEpisodes, Threads, episode_count};
use super::{Context, print_methods};
use crate::base::{Result, columns, count};
use crate::{Estimate, EvaluateResult, evaluate, evaluate_methods, evaluates_methods, stats};
use std::path::PathBuf;

/// Play minds against each other, and report the first one's results
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym eval duel:soldier,brute random random
  hexgym eval duel:soldier,soldier out/seed-0 prefer:slash,rest --episodes 1000000 --json
  hexgym eval skirmish-3v3 night --against brawler --against archer --out paper")]
pub(super) struct Eval {
    /// Such as duel:soldier,brute (see `hexgym list`)
    game: String,
    /// One for each faction, in order: a built-in mind, a mind file or a run's folder. The folder of an
    /// experiment or a sweep stands for all its runs, which are pooled by method
    #[arg(required = true, value_name = "MIND")]
    minds: Vec<String>,
    /// How many episodes to play
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = episode_count)]
    episodes: u64,
    /// The same seed plays the same episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Give each mind each seat for an equal share of the episodes
    #[arg(long)]
    swap: bool,
    /// Score every MIND against this opponent, each in the seat that it was trained for; give it once for each
    #[arg(long, value_name = "MIND")]
    against: Vec<String>,
    /// A folder for the scores, as tables, figures and a web page
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    shared: ManyEpisodes,
}

impl Eval {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = self.shared.settings(self.game, self.minds, self.episodes, self.seed);
        settings.swap = self.swap;
        let (session, out) = (context.stoppable(self.threads.count)?, self.out.as_deref());
        if evaluates_methods(&session, &settings, &self.against, out) {
            let section = evaluate_methods(&session, &settings, &self.against, out)?;
            drop(session);
            return print_methods(context, &section, out);
        }
        let result = evaluate(&session, &settings)?;
        drop(session);
        context.print(&serde_json::json!(result), &summary(&result))
    }
}

fn summary(result: &EvaluateResult) -> String {
    let EvaluateResult { game, minds, episodes, value, value_interval: [low, high], mean_ticks, .. } = result;
    let row = |name: &str, times: u64| {
        let Estimate { low, high, .. } = stats::share(times, *episodes);
        let share = format!("{:.2}%", 100.0 * times as f64 / *episodes as f64);
        [name.to_owned(), count(times), share, format!("{:.2}% to {:.2}%", 100.0 * low, 100.0 * high)]
    };
    let interval = if low.is_nan() { "none".to_owned() } else { format!("{low:+.4} to {high:+.4}") };
    let rows = columns([
        ["", "count", "mean", "95% interval"].map(str::to_owned),
        row("wins", result.wins),
        row("draws", result.draws),
        row("losses", result.losses),
        ["value".to_owned(), String::new(), format!("{value:+.4}"), interval],
    ]);
    let (cut_off, percent) = (count(result.cut_off), 100.0 * result.fallback_share);
    let mut text = format!("{} in {game}, {} episodes\n{rows}", minds.join(" against "), count(*episodes));
    text += &format!("Episodes lasted {mean_ticks:.1} ticks on average, and {cut_off} were cut off.");
    if percent > 0.0 {
        text += &format!("\n{} did not make {percent:.1}% of its choices: ", minds[0]);
        text += "it left them to another mind or to chance.";
    }
    text
}
