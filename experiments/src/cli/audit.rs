//! `hexgym audit`.

use super::options::{BodyChanges, Threads, episode_count};
use super::{Context, print_methods, resumable};
use crate::base::{Result, columns, count, path_word};
use crate::{
    AuditFinding, AuditSettings, GameAudit, MatchResult, MindAudit, audit_game, audit_methods, audit_mind,
    holds_runs,
};
use serde_json::json;
use std::path::PathBuf;

/// Find how a mind can be beaten, or what is wrong with a scenario
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym audit skirmish-3v3 out/seed-0
  hexgym audit duel:soldier,soldier veteran --json
  hexgym audit camp/scenario.toml")]
pub(super) struct Audit {
    /// Such as arena-5v5+test (see `hexgym list`)
    game: String,
    /// A built-in mind, a mind file, a run's folder, or the folder of an experiment or a sweep [default: audit the game itself]
    mind: Option<String>,
    /// The episodes that the audit trains its minds for in all [default: by the game's length]
    #[arg(long, value_name = "N", value_parser = episode_count)]
    budget: Option<u64>,
    /// The episodes of each match [default: by the game's length]
    #[arg(long, value_name = "N", value_parser = episode_count)]
    episodes: Option<u64>,
    /// The same seed gives the same audit
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The side that the mind plays [default: the first, unless a stored mind was trained for another]
    #[arg(long, value_name = "FACTION", requires = "mind")]
    seat: Option<String>,
    /// Add this opponent to the panel
    #[arg(long, value_name = "MIND", requires = "mind")]
    against: Vec<String>,
    /// The folder to write; run the command again to resume [default: one in audits/, named after the settings]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    bodies: BodyChanges,
}

impl Audit {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { game, budget, episodes, seed, seat, against, out, bodies: BodyChanges { set }, .. } = self;
        let settings = AuditSettings { game, budget, episodes, seed, seat, against, set, out };
        let session = context.stoppable(self.threads.count)?;
        if let Some(folder) = self.mind.as_ref().filter(|name| holds_runs(&session, name)) {
            let result = audit_methods(&session, &settings, folder);
            drop(session);
            let (out, section) = resumable(result)?;
            return print_methods(context, &section, Some(&out));
        }
        let result = match &self.mind {
            Some(mind) => {
                audit_mind(&session, &settings, mind).map(|audit| (json!(audit), of_mind(&audit, context)))
            }
            None => audit_game(&session, &settings).map(|audit| (json!(audit), of_game(&audit))),
        };
        drop(session);
        let (json, text) = resumable(result)?;
        context.print(&json, &text)
    }
}

fn interval(MatchResult { value_interval: [low, high], .. }: &MatchResult) -> String {
    if low.is_nan() { "no spread".to_owned() } else { format!("{low:+.3} to {high:+.3}") }
}

fn table<'a>(heading: &str, rows: impl IntoIterator<Item = (String, &'a MatchResult)>) -> String {
    let row = |(name, result): (String, &MatchResult)| {
        let [wins, draws, losses] =
            [result.wins, result.draws, result.losses].map(|count| result.percent(count));
        [name, wins, draws, losses, format!("{:+.3}", result.value), interval(result)]
    };
    let header = [heading, "wins", "draws", "losses", "value", "95% interval"].map(str::to_owned);
    columns([header].into_iter().chain(rows.into_iter().map(row)))
}

fn list(findings: &[AuditFinding]) -> String {
    let lines: String = findings.iter().map(|finding| format!("  {}\n", finding.message)).collect();
    if lines.is_empty() { "The audit found no fault.\n".to_owned() } else { format!("Faults:\n{lines}") }
}

fn of_mind(audit: &MindAudit, context: &Context) -> String {
    let MindAudit { game, mind, seat, panel, exploiter, worst, .. } = audit;
    let mut text =
        format!("{mind} as {seat} in {game}, {} episodes against each\n", count(worst.result.episodes()));
    text += &table("opponent", panel.iter().map(|result| (result.opponent.clone(), result)));
    let result = &exploiter.result;
    text += &format!(
        "\nExploiters trained for {} episodes in all. The best, by {}, wins {} as {}, with a value of {:+.3} ({}).\n",
        count(audit.budget),
        exploiter.method,
        result.percent(result.wins),
        exploiter.seat,
        result.value,
        interval(result)
    );
    if let Some((exploitability, game_value)) = audit.exploitability.zip(audit.game_value) {
        let best = exploitability - game_value;
        text += &format!(
            "Its exact exploitability is {exploitability:.4}: a best response has a value of {best:+.3}.\n"
        );
    }
    text.extend(audit.caveat.iter().map(|caveat| format!("{caveat}\n")));
    let (opponent, value) = (&worst.result.opponent, worst.result.value);
    let opponent = if opponent == "exploiter" { "the exploiter" } else { opponent };
    text +=
        &format!("\nWorst case: a value of {value:+.3} ({}) against {opponent}.\n", interval(&worst.result));
    let watch = context.suggest(&["watch", &path_word(&worst.replay), "--html", "worst-case.html"]);
    format!(
        "{text}{}\nThe exploiter is {}. To see the worst case:\n  {watch}",
        list(&audit.findings),
        exploiter.mind
    )
}

fn of_game(GameAudit { game, seats, findings, out, .. }: &GameAudit) -> String {
    let mut text =
        format!("{game}, {} episodes of each mind against veteran\n", count(seats[0].veteran.episodes()));
    for check in seats {
        let own =
            [("veteran", &check.veteran), ("trained", &check.trained.result), ("blind", &check.blind.result)];
        let rows = own.into_iter().chain(check.idle.iter().map(|idle| (idle.mind.as_str(), &idle.result)));
        text += &table(&format!("as {}", check.seat), rows.map(|(name, result)| (name.to_owned(), result)));
        text += "\n";
    }
    format!("{text}{}\nThe trained and blind minds are in {out}.", list(findings))
}
