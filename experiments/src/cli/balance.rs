//! `hexgym balance`.

use super::options::{BodyChanges, Threads, episode_count};
use super::{Context, page_notice};
use crate::base::{Error, Result, columns, count};
use crate::{BalanceResult, BalanceSettings, Play, Tuning, Verdict, balance};
use std::path::PathBuf;

/// Say which body is the stronger and which actions go unused, find a change that evens a match, or price a roster
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("search").args(["tune", "army_budget"]).multiple(true), after_help = "\
Examples:
  hexgym balance duel:soldier,brute
  hexgym balance duel:soldier,brute --tune body.brute.hp --tune body.soldier.action.slash.hit
  hexgym balance soldier brute duellist my-body.toml --mind veteran --out balance
  hexgym balance soldier brute --train q-learning
  hexgym balance ambush.toml --mind veteran --mind out/seed-0 --target 70% --tune count.enemy.cavalry
  hexgym balance units/*.toml --army-budget 100")]
pub(super) struct Balance {
    /// One duel or battle of two factions; or several bodies, for each to duel every other
    #[arg(required = true, value_name = "GAME | BODY")]
    subjects: Vec<String>,
    /// The mind that plays both sides, or given twice, each side in turn [default: `optimal` in a duel; in a battle
    /// `veteran`, with the opinions of `brawler` and of trained minds]
    #[arg(long, conflicts_with = "train")]
    mind: Vec<String>,
    /// Search the armies that this much buys of the bodies, or of a scenario's, and mend their prices
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4_000_000))]
    army_budget: Option<u32>,
    /// Train each side's mind with this kind of trainer; --set trainer.KEY=VALUE changes its settings
    #[arg(long, value_name = "KIND")]
    train: Option<String>,
    /// How many episodes each side trains for [default: 200,000]
    #[arg(long, value_name = "N", value_parser = episode_count)]
    budget: Option<u64>,
    /// How many times each side is trained
    #[arg(long, value_name = "N", default_value_t = 5, requires = "train", value_parser = clap::value_parser!(u16).range(1..=1_000))]
    seeds: u16,
    /// How many episodes a match has [default: 20,000 in a duel, 2,000 in a battle, and 800 between armies]
    #[arg(long, value_name = "N", value_parser = episode_count)]
    episodes: Option<u64>,
    /// The same seed plays the same episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// A number that may change to even the match, as in body.brute.hp, body.brute.hp=25..40 or count.enemy.cavalry
    #[arg(long, value_name = "KEY[=LOW..HIGH]")]
    tune: Vec<String>,
    /// What tuning aims at for the first side: a value from -1 to 1, or a share of wins such as 70%, with draws as halves
    #[arg(long, value_name = "VALUE", default_value_t = 0.0, requires = "tune", conflicts_with = "army_budget", allow_hyphen_values = true, value_parser = target)]
    target: f64,
    /// How near the target a value must be
    #[arg(long, value_name = "VALUE", default_value_t = 0.05, requires = "tune", value_parser = tolerance)]
    tolerance: f64,
    /// The most matches, or sets of prices, that the search may play [default: 60 matches, or 200 sets]
    #[arg(long, value_name = "N", requires = "search", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    tries: Option<u16>,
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

fn target(text: &str) -> std::result::Result<f64, &'static str> {
    let value = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| (percent - 50.0) / 50.0),
        None => text.trim().parse(),
    };
    value
        .ok()
        .filter(|value| (-1.0..=1.0).contains(value))
        .ok_or("it must be a value from -1 to 1, or a share of wins such as 70%")
}

impl Balance {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self {
            subjects,
            episodes,
            seed,
            tune,
            target,
            army_budget,
            tolerance,
            tries,
            out,
            bodies: BodyChanges { set },
            ..
        } = self;
        let play = match (self.train, &self.mind[..]) {
            (Some(kind), _) => {
                Some(Play::Trained { kind, budget: self.budget.unwrap_or(200_000), seeds: self.seeds.into() })
            }
            _ if self.budget.is_some() => {
                return Err(Error::input(
                    "--budget is the episodes for --train; for what an army may cost, give --army-budget",
                ));
            }
            (_, []) => None,
            (_, [both]) => Some(Play::Mind(both.clone())),
            (_, [first, second]) => Some(Play::Minds([first.clone(), second.clone()])),
            _ => return Err(Error::input("give --mind once for both sides, or once for each of the two")),
        };
        let settings = BalanceSettings {
            subjects,
            play,
            episodes,
            seed,
            tune,
            target,
            army_budget,
            tolerance,
            tries,
            set,
            out,
        };
        let BalanceResult { verdicts, tuning, opinions, disagreement, roster, section } =
            balance(&context.stoppable(self.threads.count)?, &settings)?;
        let shown: &[&str] = if roster.is_some() {
            &["bodies", "mix", "changes", "bodies_after", "mix_after", "opinions"]
        } else {
            &["matrix"]
        };
        let (mut json, mut text) = (section.json(), section.terminal(shown, usize::MAX));
        // After a search, the lists of actions would bury its answer. The tables have them.
        text.extend(verdicts.iter().map(|verdict| describe(verdict, tuning.is_none())));
        if let Some(tuning) = &tuning {
            json["even"] = tuning.even.into();
            json["tries"] = tuning.tries.into();
            text += &describe_tuning(tuning, target, tolerance);
        }
        if let Some(roster) = &roster {
            text += "\nPresence is the probability that an army has the body, and share is its part of what is spent. best_with and\n\
                     best_without are the values against the mix of the best army with it, and of the best without it.\n";
            json["dominant"] = roster.dominant.clone().into();
            json["never_picked"] = roster.never_picked.clone().into();
            json["balanced"] = roster.is_balanced.into();
            json["tries"] = roster.tries.into();
        }
        if json.get("opinions").is_some() {
            let row = |(play, Verdict { value, .. }): &(Play, Verdict)| {
                [
                    play.name(),
                    format!("{:+.3}{}", value.value, value.in_brackets(|bound| format!("{bound:+.3}"))),
                ]
            };
            text.extend(
                (!opinions.is_empty())
                    .then(|| format!("\nUnder each kind of play:\n{}", columns(opinions.iter().map(row)))),
            );
            text +=
                &format!("{}\n", disagreement.as_deref().unwrap_or("The verdicts do not clearly disagree."));
            json["disagreement"] = disagreement.into();
        }
        context.print(&json, &(text + &page_notice(settings.out.as_deref())))?;
        if tuning.is_some_and(|tuning| !tuning.even) {
            return Err(Error::Failed(format!(
                "--tune did not {}",
                if target == 0.0 { "even the match" } else { "reach the target" }
            )));
        } else if roster.is_some_and(|roster| !roster.is_balanced) {
            return Err(Error::Failed(
                "no change found leaves every body picked and none dominating".to_owned(),
            ));
        }
        Ok(())
    }
}

fn describe_tuning(Tuning { changes, verdict, even, .. }: &Tuning, target: f64, tolerance: f64) -> String {
    let aim =
        if target == 0.0 { "even".to_owned() } else { format!("{target:+} ({:.0}%)", 50.0 + 50.0 * target) };
    let heading = match (even, changes.is_empty()) {
        (true, true) => return format!("\nThe match is within {tolerance} of {aim} as it stands.\n"),
        (false, true) if verdict.is_stalemate() => {
            return "\nA stalemate cannot be evened; first change it so that one side can win.\n".to_owned();
        }
        (false, true) => {
            return format!("\nNo change found comes nearer to {aim}; allow other numbers.\n");
        }
        (true, false) => format!("The smallest change found that comes within {tolerance} of {aim}:"),
        (false, false) => format!("No change found stays within {tolerance} of {aim}. The nearest:"),
    };
    let advice = if *even {
        ""
    } else {
        "Accept that, raise --tolerance, or add a finer number, such as an attack's `hit`. One point of hp can change how many blows kill.\n"
    };
    let lines: String =
        changes.iter().map(|(key, from, to)| format!("  {key} = {to}  # from {from}\n")).collect();
    format!("\n{heading}\n{lines}{}{advice}", describe(verdict, false))
}

fn describe(
    verdict @ Verdict { sides: [first, second], value, usage, tally, .. }: &Verdict,
    with_actions: bool,
) -> String {
    let interval = value.in_brackets(|bound| format!("{bound:+.3}"));
    let share = 50.0 + 50.0 * value.value;
    let mut text = format!(
        "\n{first} against {second}: {:+.3}{interval}, or {share:.1}% with draws as halves\n",
        value.value
    );
    let [draws, cut_off, episodes] = [tally.draws, tally.cut_off, tally.episodes()].map(count);
    if verdict.is_stalemate() {
        text += &format!(
            "  This is a stalemate: {draws} of {episodes} episodes were draws, and {cut_off} were cut off.\n"
        );
    } else if tally.cut_off > 0 {
        text += &format!("  {cut_off} of {episodes} episodes were cut off.\n");
    }
    for usage in usage.iter().filter(|_| with_actions) {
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
