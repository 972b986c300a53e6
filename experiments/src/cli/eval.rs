//! `hexgym eval`.

use super::bodies::BodyChanges;
use super::replays::ManyReplays;
use super::{Context, episode_count, progress, thread_count, thread_pool};
use crate::base::{Result, columns, count, misfit};
use crate::running::Fallbacks;
use crate::stats;
use crate::stats::Estimate;
use crate::watching::Seating;
use hexgym_env::gym::Tally;
use hexgym_env::input::Folder;
use hexgym_env::{Game, Seed};
use serde_json::json;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Play minds against each other, and report the first one's results
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym eval duel:soldier,brute random random
  hexgym eval duel:soldier,soldier out/seed-0 prefer:slash,rest --episodes 1000000 --json")]
pub(super) struct Eval {
    /// Such as duel:soldier,brute (see `hexgym list`)
    game: String,
    /// One for each faction, in order: a built-in mind, a mind file or a run's folder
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
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    #[command(flatten)]
    bodies: BodyChanges,
    #[command(flatten)]
    replays: ManyReplays,
}

impl Eval {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (folder, minds) = (Folder::default(), &context.registry.minds);
        let (game_files, game) = self.bodies.load_game(context, &self.game, &folder)?;
        let pool = thread_pool(self.threads)?;
        let turns = if self.swap { game.spec().factions.len() } else { 1 };
        let (mut lineups, mut warnings) = (Vec::new(), BTreeSet::new());
        let mut sides = pool.install(|| minds.load_sides(&game, &self.minds, &folder))?;
        let fallbacks = Arc::new(Fallbacks::default());
        for turn in 0..turns {
            let lineup = minds.lineup(&game, &sides)?;
            let watched = fallbacks.watch(game.spec(), &lineup, &*sides[turn].1, turn);
            lineups.push(([watched, lineup], sides.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>()));
            warnings.extend(misfit::of_sides(&sides, &game)?);
            sides.rotate_right(1);
        }
        warnings.iter().for_each(|warning| context.warn(warning));

        let keeper = self.replays.keeper(game_files)?;
        let (stop, bar) = (context.stop()?, progress::bar("playing", self.episodes));
        let keep_going = |played| {
            bar.inc(played);
            !stop.requested()
        };
        let mut tally = Tally::default();
        for (turn, (lineups, names)) in lineups.into_iter().enumerate() {
            let [first, end] = [turn, turn + 1].map(|turn| self.episodes * turn as u64 / turns as u64);
            let counted = end.min(first + Fallbacks::episodes_to_count(game.spec()));
            for (lineup, episodes) in lineups.iter().zip([first..counted, counted..end]) {
                let seating = Seating {
                    game: &game,
                    lineup,
                    names: names.clone(),
                    faction: turn,
                    first: Some(turn),
                    prefix: String::new(),
                    seed: Seed::new(self.seed),
                    episodes,
                };
                let played = pool.install(|| seating.play(keeper.as_ref(), &keep_going))?;
                tally += played.ok_or_else(|| stop.interrupted())?;
            }
        }
        drop(bar);
        self.report(context, &game.spec().name, &tally, fallbacks.share())
    }

    fn report(&self, context: &Context, game: &str, tally: &Tally, fallback_share: f64) -> Result<()> {
        let (episodes, Estimate { value, low, high }) = (tally.episodes(), stats::value(tally));
        let bounds = |times| {
            let share = stats::share(times, episodes);
            [share.low, share.high]
        };
        let json = json!({
            "game": game,
            "minds": self.minds,
            "seed": self.seed,
            "episodes": episodes,
            "wins": tally.wins,
            "draws": tally.draws,
            "losses": tally.losses,
            "cut_off": tally.cut_off,
            "value": value,
            "value_interval": [low, high],
            "win_interval": bounds(tally.wins),
            "mean_ticks": tally.ticks as f64 / episodes as f64,
            "fallback_share": fallback_share,
        });
        let row = |name: &str, times: u64| {
            let ([low, high], share) =
                (bounds(times).map(|bound| 100.0 * bound), 100.0 * times as f64 / episodes as f64);
            [name.to_owned(), count(times), format!("{share:.2}%"), format!("{low:.2}% to {high:.2}%")]
        };
        let rows = columns([
            ["", "count", "mean", "95% interval"].map(str::to_owned),
            row("wins", tally.wins),
            row("draws", tally.draws),
            row("losses", tally.losses),
            [
                "value".to_owned(),
                String::new(),
                format!("{value:+.4}"),
                if low.is_nan() { "none".to_owned() } else { format!("{low:+.4} to {high:+.4}") },
            ],
        ]);
        let sides = self.minds.join(" against ");
        let ticks = tally.ticks as f64 / episodes as f64;
        let mut length = format!(
            "Episodes lasted {ticks:.1} ticks on average, and {} were cut off.",
            count(tally.cut_off)
        );
        if fallback_share > 0.0 {
            length += &format!(
                "\n{} did not make {:.1}% of its choices: it left them to another mind or to chance.",
                self.minds[0],
                100.0 * fallback_share
            );
        }
        context.print(&json, &format!("{sides} in {game}, {} episodes\n{rows}{length}", count(episodes)))
    }
}
