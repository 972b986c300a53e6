//! `hexgym train`.

use super::progress::TrainingBars;
use super::{Context, tell, thread_count, thread_pool};
use crate::base::{Error, Result, changes, columns, count, path_word};
use crate::running::{Experiment, Finding, Point, Trained, experiment, training};
use hexgym_env::Game;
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
    /// How many threads; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    /// Change one setting; paths in it start from the working directory
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Train {
    pub fn run(&self, context: &Context) -> Result<()> {
        let file = changes::changed(experiment::open(&self.experiment)?, &self.set, self.seeds)?;
        let experiment = Experiment::resumed(file, &self.out, context.registry)?;
        experiment.warnings.iter().for_each(|warning| context.warn(warning));

        let (stop, started) = (context.stop()?, Instant::now());
        let bars = TrainingBars::new(experiment.seeds, experiment.task.episodes);
        let train = || training::train(&experiment, &self.out, context.registry, &stop, &bars);
        let (result, resumed) = (thread_pool(self.threads)?.install(train), bars.resumed());
        drop(bars);
        if matches!(result, Err(Error::Interrupted(_))) {
            tell("saved", "run the same command to go on from here");
        }
        let trained = result?;
        experiment.notice.iter().for_each(|notice| context.warn(notice));
        if resumed > 0
            && experiment::is_version_1(&self.out)
            && experiment.evaluation.opponents_in_words().contains("veteran")
        {
            context.warn(
                "the first release began this run, and its points were scored against a `veteran` that played \
                 differently; for figures that compare, train in a new folder",
            );
        }
        warn_of_cut_offs(context, &trained);
        self.summarise(context, &experiment, &trained, resumed, started.elapsed().as_secs_f64())
    }

    fn summarise(
        &self,
        context: &Context,
        experiment: &Experiment,
        Trained { curves, findings, veteran }: &Trained,
        resumed: u64,
        seconds: f64,
    ) -> Result<()> {
        let last: Vec<&Point> = curves.0.iter().filter_map(|points| points.last()).collect();
        let values: Vec<f64> = last.iter().map(|point| point.value).collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let (low, high) =
            values.iter().fold((mean, mean), |(low, high), &value| (low.min(value), high.max(value)));
        let share = |of: fn(&Point) -> u64| {
            let total = experiment.evaluation.episodes as f64 * last.len() as f64;
            100.0 * last.iter().map(|&point| of(point)).sum::<u64>() as f64 / total
        };

        let path = |name: &str| self.out.join(name).display().to_string();
        let (task, opponent) = (&experiment.task, &experiment.evaluation.opponents[0].argument);
        let [game, mind, opponent] =
            [&experiment.game_argument, &path("seed-0"), opponent].map(|word| path_word(word));
        let mut next = vec!["eval", &game];
        next.extend(
            (0..task.game.spec().factions.len())
                .map(|side| if side == task.faction { mind.as_str() } else { &opponent }),
        );
        let changes = experiment.resolved.get("body").map(|changes| changes::assignments("body", changes));
        next.extend(changes.iter().flatten().flat_map(|change| ["--set", change]));
        // A run's stored copy of a file cannot find the files that it names, so suggest `eval` only if they load.
        let (registry, here, out) =
            (context.registry, Folder::default(), path_word(&self.out.to_string_lossy()));
        let loads = registry.games.load(&game, &here).is_ok()
            && (!Path::new(&opponent).is_file() || registry.minds.load(&opponent, &here, None).is_ok());
        let next = if loads { context.suggest(&next) } else { context.suggest(&["report", &out]) };

        let mut work = format!("{} × {} episodes in {seconds:.1} s", experiment.seeds, count(task.episodes));
        if resumed > 0 {
            work += &format!(" ({} were done already)", count(resumed));
        }
        let spread = if values.len() > 1 {
            format!(" (mean; seeds range from {low:+.3} to {high:+.3})")
        } else {
            String::new()
        };
        let yardstick =
            veteran.map_or(String::new(), |value| format!("; veteran scores {value:+.3} in this seat"));
        let (wins, draws, losses) =
            (share(|point| point.wins), share(|point| point.draws), share(|point| point.losses));
        let rows = columns([
            ["trained", &work],
            ["value", &format!("{mean:+.3}{spread}{yardstick}")],
            ["results", &format!("{wins:.1}% wins, {draws:.1}% draws, {losses:.1}% losses")],
            ["curves", &format!("{}, {}", path("curves.csv"), path("curves.svg"))],
        ]);
        let untrained = last.iter().filter(|point| point.figure("kept_from") == 0.0).count();
        let rows = rows + &untrained_notice(untrained, last.len());
        let json = json!({
            "untrained_seeds": untrained,
            "out": self.out.display().to_string(),
            "seeds": experiment.seeds,
            "episodes": task.episodes,
            "value": mean,
            "values": values,
            "veteran_value": veteran,
            "seconds": seconds,
            "checks": findings.iter().map(finding_json).collect::<Vec<_>>(),
            "next": next,
        });
        context.print(&json, &format!("{}\n{rows}{}Try next:\n  {next}", experiment.title, checkup(findings)))
    }
}

/// Warns if the last evaluation cut off 1% or more of its episodes. The solver ignores the cut-off, so its columns are
/// then not exact.
fn warn_of_cut_offs(context: &Context, trained: &Trained) {
    let is_solved = |point: &&Point| {
        ["optimum", "exact_value", "exploitability"].iter().any(|name| !point.figure(name).is_nan())
    };
    let last = trained.curves.0.iter().filter_map(|points| points.last()).filter(is_solved);
    let share = last.map(|point| point.figure("cut_off_share")).fold(0.0, f64::max);
    if share >= 0.01 {
        context.warn(&format!(
            "up to {:.0}% of the last evaluation's episodes were cut off, which the solver ignores, so its columns are not exact",
            100.0 * share
        ));
    }
}

/// A notice that `untrained` of the seeds saved their initial mind, which their values alone would not show.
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

/// A table of the findings, and then a sentence for each failure.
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
