//! `hexgym eval`.

use super::bodies::BodyChanges;
use super::replays::ManyReplays;
use super::text::{columns, count};
use super::{Context, episode_count, progress, thread_count, thread_pool};
use crate::error::Result;
use crate::misfit;
use crate::replay::Bout;
use crate::stats::Z;
use hexgym_env::gym::Tally;
use hexgym_env::input::Folder;
use hexgym_env::{Game, Seed};
use serde_json::json;
use std::collections::BTreeSet;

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
        let (venue, game) = self.bodies.load_game(context.registry, &self.game, &folder)?;
        let pool = thread_pool(self.threads)?;
        let turns = if self.swap { game.spec().factions.len() } else { 1 };
        let (mut lineups, mut warnings) = (Vec::new(), BTreeSet::new());
        let mut sides = pool.install(|| minds.load_sides(&game, &self.minds, &folder))?;
        for _ in 0..turns {
            lineups
                .push((minds.lineup(&game, &sides)?, sides.iter().map(|(name, _)| name.clone()).collect()));
            warnings.extend(misfit::of_sides(&sides, &game));
            sides.rotate_right(1);
        }
        warnings.iter().for_each(|warning| context.warn(warning));

        let keeper = self.replays.keeper(venue)?;
        let (stop, bar) = (context.stop()?, progress::bar("playing", self.episodes));
        let keep_going = |played| {
            bar.inc(played);
            !stop.requested()
        };
        let mut tally = Tally::default();
        for (turn, (lineup, names)) in lineups.into_iter().enumerate() {
            let boundary = |turn: usize| self.episodes * turn as u64 / turns as u64;
            let bout = Bout {
                game: &game,
                lineup: &lineup,
                names,
                faction: turn,
                first: Some(turn),
                prefix: String::new(),
                seed: Seed::new(self.seed),
                episodes: boundary(turn)..boundary(turn + 1),
            };
            let played = pool.install(|| bout.play(keeper.as_ref(), &keep_going))?;
            tally += played.ok_or_else(|| stop.interrupted())?;
        }
        drop(bar);
        self.report(context, &game.spec().name, &tally)
    }

    fn report(&self, context: &Context, game: &str, tally: &Tally) -> Result<()> {
        let (episodes, value) = (tally.episodes(), tally.value());
        let interval = [value - Z * tally.standard_error(), value + Z * tally.standard_error()];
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
            "value_interval": interval,
            "win_interval": wilson(tally.wins, episodes),
            "mean_ticks": tally.ticks as f64 / episodes as f64,
        });
        let row = |name: &str, times: u64| {
            let ([low, high], share) =
                (wilson(times, episodes).map(|bound| 100.0 * bound), 100.0 * times as f64 / episodes as f64);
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
                format!("{:+.4} to {:+.4}", interval[0], interval[1]),
            ],
        ]);
        let sides = self.minds.join(" against ");
        let ticks = tally.ticks as f64 / episodes as f64;
        let length = format!(
            "Episodes lasted {ticks:.1} ticks on average, and {} were cut off.",
            count(tally.cut_off)
        );
        context.print(&json, &format!("{sides} in {game}, {} episodes\n{rows}{length}", count(episodes)))
    }
}

/// Wilson's 95% interval for a share, which stays sensible at 0 and 1.
fn wilson(times: u64, trials: u64) -> [f64; 2] {
    let (times, trials) = (times as f64, trials as f64);
    let reach = Z * (times * (trials - times) / trials + Z * Z / 4.0).sqrt();
    [-reach, reach].map(|offset| ((times + Z * Z / 2.0 + offset) / (trials + Z * Z)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_bounds_are_where_the_score_test_just_rejects() {
        for bound in wilson(81, 263) {
            let score = (81.0 / 263.0 - bound) / (bound * (1.0 - bound) / 263.0).sqrt();
            assert!((score.abs() - Z).abs() < 1e-9);
        }
        let [low, high] = wilson(0, 20);
        assert!(low < 1e-12 && (high - Z * Z / (20.0 + Z * Z)).abs() < 1e-12);
    }
}
