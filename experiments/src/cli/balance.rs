//! `hexgym balance`.

use super::options::{BodyChanges, Threads, episode_count};
use super::{Context, page_notice};
use crate::base::{Error, Result, count};
use crate::{BalanceResult, BalanceSettings, Play, Tuning, Verdict, balance};
use std::path::PathBuf;

/// Say which body is the stronger and which actions go unused, and find a change that evens a match
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym balance duel:soldier,brute
  hexgym balance duel:soldier,brute --tune body.brute.hp --tune body.soldier.action.slash.hit
  hexgym balance soldier brute duellist my-body.toml --mind veteran --out balance
  hexgym balance soldier brute --train q-learning")]
pub(super) struct Balance {
    /// One duel or battle of two factions; or several bodies, for each to duel every other
    #[arg(required = true, value_name = "GAME | BODY")]
    subjects: Vec<String>,
    /// The mind that plays both sides [default: `optimal` in a duel, and else `veteran`]
    #[arg(long, conflicts_with = "train")]
    mind: Option<String>,
    /// Train each side's mind with this kind of trainer; --set trainer.KEY=VALUE changes its settings
    #[arg(long, value_name = "KIND")]
    train: Option<String>,
    /// How many episodes each side trains for
    #[arg(long, value_name = "N", default_value_t = 200_000, requires = "train", value_parser = episode_count)]
    budget: u64,
    /// How many times each side is trained
    #[arg(long, value_name = "N", default_value_t = 5, requires = "train", value_parser = clap::value_parser!(u16).range(1..=1_000))]
    seeds: u16,
    /// How many episodes a match has [default: 20,000 in a duel, and else 2,000]
    #[arg(long, value_name = "N", value_parser = episode_count)]
    episodes: Option<u64>,
    /// The same seed plays the same episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// A number that may change to even the match, as in body.brute.hp or body.brute.hp=25..40
    #[arg(long, value_name = "KEY[=LOW..HIGH]")]
    tune: Vec<String>,
    /// How near 0 a value counts as even
    #[arg(long, value_name = "VALUE", default_value_t = 0.05, requires = "tune", value_parser = tolerance)]
    tolerance: f64,
    /// The most matches that the search may play
    #[arg(long, value_name = "N", default_value_t = 60, requires = "tune", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    tries: u16,
    /// A folder for the results, as tables, figures and a web page
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    bodies: BodyChanges,
}

fn tolerance(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| *value > 0.0 && *value < 1.0)
        .ok_or("it must be a number between 0 and 1")
}

impl Balance {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self {
            subjects, episodes, seed, tune, tolerance, tries, out, bodies: BodyChanges { set }, ..
        } = self;
        let trained = |kind| Play::Trained { kind, budget: self.budget, seeds: self.seeds.into() };
        let play = self.train.map(trained).or(self.mind.map(Play::Mind));
        let settings = BalanceSettings { subjects, play, episodes, seed, tune, tolerance, tries, set, out };
        let BalanceResult { verdicts, tuning, section } =
            balance(&context.stoppable(self.threads.count)?, &settings)?;
        let (mut json, mut text) = (section.json(), section.terminal(&["matrix"], usize::MAX));
        text.extend(verdicts.iter().map(describe));
        if let Some(tuning) = &tuning {
            (json["even"], json["tries"]) = (tuning.even.into(), tuning.tries.into());
            text += &describe_tuning(tuning, tolerance);
        }
        context.print(&json, &(text + &page_notice(settings.out.as_deref())))?;
        if tuning.is_some_and(|tuning| !tuning.even) {
            return Err(Error::Failed("--tune did not even the match".to_owned()));
        }
        Ok(())
    }
}

fn describe_tuning(Tuning { changes, verdict, even, .. }: &Tuning, tolerance: f64) -> String {
    let heading = match (even, changes.is_empty()) {
        (true, true) => return format!("\nThe match is within {tolerance} of even as it stands.\n"),
        (false, true) if verdict.is_stalemate() => {
            return "\nA stalemate cannot be evened; first change it so that one side can win.\n".to_owned();
        }
        (false, true) => {
            return "\nNo change found comes nearer to even; allow other numbers.\n".to_owned();
        }
        (true, false) => format!("The smallest change found that comes within {tolerance} of even:"),
        (false, false) => format!("No change found stays within {tolerance} of even. The nearest:"),
    };
    let lines: String =
        changes.iter().map(|(key, from, to)| format!("  {key} = {to}  # from {from}\n")).collect();
    format!("\n{heading}\n{lines}{}", describe(verdict))
}

fn describe(verdict @ Verdict { sides: [first, second], value, usage, tally, .. }: &Verdict) -> String {
    let interval = value.in_brackets(|bound| format!("{bound:+.3}"));
    let mut text = format!("\n{first} against {second}: {:+.3}{interval}\n", value.value);
    let [draws, cut_off, episodes] = [tally.draws, tally.cut_off, tally.episodes()].map(count);
    if verdict.is_stalemate() {
        text += &format!(
            "  This is a stalemate: {draws} of {episodes} episodes were draws, and {cut_off} were cut off.\n"
        );
    } else if tally.cut_off > 0 {
        text += &format!("  {cut_off} of {episodes} episodes were cut off.\n");
    }
    for usage in usage {
        let (used, unused): (Vec<_>, Vec<_>) = usage.shares().partition(|(_, count, _)| *count > 0);
        let used: Vec<String> =
            used.iter().map(|(action, _, share)| format!("{action} {:.1}%", 100.0 * share)).collect();
        let unused: Vec<&str> = unused.iter().map(|(action, ..)| *action).collect();
        let never = if unused.is_empty() { String::new() } else { format!("; never {}", unused.join(", ")) };
        let side = [first, second][usage.faction];
        let who = if *side == usage.body { side.clone() } else { format!("{side} {}", usage.body) };
        text += &format!("  {who}: {}{never}\n", used.join(", "));
    }
    text
}
