//! `hexgym train`.

use super::options::Threads;
use super::{Context, resumable};
use crate::base::{Result, columns, count, counted, path_word};
use crate::running::training::archive;
use crate::running::{Finding, MatchSettings, Point, TrainResult, TrainSettings, seed_folder, train};
use hexgym_env::gym::Tally;
use hexgym_env::input::Folder;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Train a mind and write its learning curve; run it again to resume
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym train first-duel
  hexgym train experiment.toml --out runs/baseline --seeds 8
  hexgym train first-duel --out runs/sarsa --set trainer.kind=sarsa --set episodes=200_000")]
pub(super) struct Train {
    /// An experiment file, or a built-in experiment (see `hexgym list`)
    experiment: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// How many independent runs, in place of the file's `seeds`
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// Change one setting; paths in it start from the working directory
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Train {
    pub fn run(self, context: &Context) -> Result<()> {
        let settings =
            TrainSettings { file: self.experiment, out: self.out, seeds: self.seeds, set: self.set };
        let started = Instant::now();
        let result = train(&context.stoppable(self.threads.count)?, &settings);
        summarise(context, &settings.out, &resumable(result)?, started.elapsed().as_secs_f64())
    }
}

fn summarise(context: &Context, out: &Path, result: &TrainResult, seconds: f64) -> Result<()> {
    let TrainResult { title, values, value, veteran_value, resumed, budget, findings, .. } = result;
    let last: Vec<&Point> = result.curves.iter().filter_map(|points| points.last()).collect();
    let mut work = format!("{} × {} {} in {seconds:.1} s", values.len(), count(budget.amount), budget.unit);
    work.extend((*resumed > 0).then(|| format!(" ({} were done already)", count(*resumed))));
    let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(*value, pick));
    let mut score = format!("{value:+.3}");
    score.extend((values.len() > 1).then(|| format!(" (mean; seeds range from {low:+.3} to {high:+.3})")));
    score.extend(veteran_value.map(|value| format!("; veteran scores {value:+.3} in this seat")));
    let total = |name| last.iter().map(|point| point.figure(name)).sum::<f64>();
    let played = result.evaluation.episodes as f64 * last.len() as f64;
    let shares =
        ["wins", "draws", "losses"].map(|name| format!("{:.1}% {name}", 100.0 * total(name) / played));
    let files = ["curves.csv", "curves.svg"].map(|name| out.join(name).display().to_string());
    let (shares, files) = (shares.join(", "), files.join(", "));
    let table = seed_folder(out, 0).join(archive::TABLE);
    let cast = last.first().filter(|_| table.exists()).map(|point| {
        let others = if last.len() > 1 { "; each other seed has its own" } else { "" };
        format!(
            "{}, which {} lists{others}",
            counted(point.figure("elites") as usize, "mind"),
            table.display()
        )
    });
    let rows = [["trained", &work], ["value", &score], ["results", &shares], ["curves", &files]];
    let rows = rows.into_iter().chain(cast.iter().map(|cast| ["archive", cast]));
    let untrained = last.iter().filter(|point| point.is_untrained()).count();
    let text = columns(rows) + &untrained_notice(untrained, last.len()) + &checkup(findings);
    let next = suggestion(context, result, out);
    let json = json!({
        "untrained_seeds": untrained,
        "out": out.display().to_string(),
        "seeds": values.len(),
        budget.unit: budget.amount,
        "value": value,
        "values": values,
        "veteran_value": veteran_value,
        "seconds": seconds,
        "checks": findings.iter().map(finding_json).collect::<Vec<_>>(),
        "next": next,
    });
    context.print(&json, &format!("{title}\n{text}Try next:\n  {next}"))
}

/// The command to try next: `eval` if its game and minds load, and otherwise `report`. They may not load because a
/// run's stored copy of an input file cannot find the other files that it refers to.
fn suggestion(context: &Context, result: &TrainResult, out: &Path) -> String {
    let MatchSettings { game, minds, set, .. } = &result.evaluation;
    let (registry, here) = (context.registry, Folder::default());
    let loads = |mind: &String| !Path::new(mind).is_file() || registry.minds.load(mind, &here, None).is_ok();
    let names: Vec<String> = [game].into_iter().chain(minds).map(|name| path_word(name)).collect();
    // `eval` has no way to fix one agent's mind, and only the report draws an archive.
    if result.has_fixed_agents
        || seed_folder(out, 0).join(archive::TABLE).exists()
        || registry.games.load(&names[0], &here).is_err()
        || !names[1..].iter().all(loads)
    {
        return context.suggest(&["report", &path_word(&out.to_string_lossy())]);
    }
    let mut words = vec!["eval"];
    words.extend(names.iter().map(String::as_str).chain(set.iter().flat_map(|change| ["--set", change])));
    context.suggest(&words)
}

/// A notice that `untrained` of the `seeds` runs saved their initial mind. The printed values would not reveal that.
fn untrained_notice(untrained: usize, seeds: usize) -> String {
    let which = match untrained {
        0 => return String::new(),
        _ if untrained == seeds => "Training".to_owned(),
        _ => format!("In {untrained} of {seeds} seeds, training"),
    };
    format!(
        "{which} found nothing clearly better than the mind that it began with, so that one is saved.\n\
        Try more episodes, or another trainer.\n"
    )
}

fn finding_json(finding: &Finding) -> serde_json::Value {
    let total = finding.total();
    json!({
        "opponent": finding.opponent,
        "wins": total.wins,
        "draws": total.draws,
        "losses": total.losses,
        "cut_off": total.cut_off,
        "value": total.value(),
        "failures": finding.failures(),
    })
}

/// The check-up's results as a table with a row for each opponent, followed by a sentence for each failure.
fn checkup(findings: &[Finding]) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let row = |finding: &Finding| {
        let total @ Tally { wins, draws, losses, cut_off, .. } = finding.total();
        let [wins, draws, losses, cut_off] = [wins, draws, losses, cut_off]
            .map(|times| format!("{:.1}%", 100.0 * times as f64 / total.episodes() as f64));
        [finding.opponent.to_owned(), wins, draws, losses, cut_off]
    };
    let header = ["against", "wins", "draws", "losses", "cut off"].map(str::to_owned);
    let rows = columns([header].into_iter().chain(findings.iter().map(row)));
    let failures: String =
        findings.iter().flat_map(Finding::failures).map(|failure| failure + "\n").collect();
    format!("In {} new episodes against each of these:\n{rows}{failures}", count(first.total().episodes()))
}
