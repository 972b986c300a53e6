//! Comparing bodies, and finding a small change that evens a match.

mod match_runner;
mod search;
mod tunable;
mod usage;

pub(crate) use match_runner::{MatchRunner, Play, Verdict};
pub(crate) use tunable::Tunable;

use crate::base::{Error, Result};
use crate::figures::{Cell, Section, Table, chart};
use crate::stats::Estimate;
use hexgym_env::Seed;
use hexgym_env::input::Node;
use search::BalanceSearch;

/// The numbers that a search settled on.
pub(crate) struct Tuning {
    /// Each key that changes, with its old and new number.
    pub changes: Vec<(String, i64, i64)>,
    /// The result of the changed match, on episodes that the search did not play.
    pub verdict: Verdict,
    pub even: bool,
    pub tries: usize,
}

/// Searches for a small change that evens the match, whose present value is `before`. The search plays at most `tries`
/// matches, and one more confirms its result.
pub(crate) fn tune(
    match_runner: &MatchRunner,
    game: &str,
    tunables: &[Tunable],
    before: Estimate,
    tolerance: f64,
    tries: usize,
    seed: Seed,
) -> Result<Tuning> {
    let changed = |numbers: &[i64]| -> Result<Node> {
        let mut file = match_runner.file.clone();
        for (tunable, number) in
            tunables.iter().zip(numbers).filter(|(tunable, number)| tunable.start != **number)
        {
            file.set(&tunable.key, &number.to_string(), "--tune")?;
        }
        Ok(file)
    };
    let mut value = |numbers: &[i64]| match match_runner.verdict(game, &changed(numbers)?, seed) {
        Err(_) if match_runner.stop.requested() => Err(match_runner.stop.interrupted()),
        // The rules refuse these numbers, or they make the game too large to solve.
        Err(Error::Input(_)) => Ok(None),
        // Numbers that leave both sides unable to win do not even the match.
        verdict => verdict.map(|verdict| (!verdict.is_stalemate()).then_some(verdict.value.value)),
    };
    // An exact value has NaN bounds, which `max` turns into a noise of 0.
    let noise = ((before.high - before.low) / 2.0).max(0.0);
    // Both the search and its confirmation have sampling error, so the search aims at a tighter tolerance.
    let search = BalanceSearch::new(
        tunables,
        before.value,
        (tolerance - 2.0 * noise).max(tolerance / 2.0),
        noise,
        tries,
    );
    let (numbers, tries) = search.run(&mut value)?;
    let verdict = match_runner.verdict(game, &changed(&numbers)?, seed.named("fresh"))?;
    let changes = tunables.iter().zip(numbers).filter(|(tunable, number)| tunable.start != *number);
    let changes = changes.map(|(tunable, number)| (tunable.key.clone(), tunable.start, number)).collect();
    Ok(Tuning {
        changes,
        even: verdict.value.value.abs() <= tolerance && !verdict.is_stalemate(),
        verdict,
        tries,
    })
}

/// The report on the matches. `bodies` is empty if a single game was played. Otherwise `verdicts` has each body against
/// each later one, in order.
pub(crate) fn section(
    play: &Play,
    bodies: &[&str],
    verdicts: &[Verdict],
    tuning: Option<&Tuning>,
) -> Section {
    let title = if bodies.is_empty() {
        format!("Balance of {}", verdicts[0].game)
    } else {
        format!("Balance of {}", bodies.join(", "))
    };
    let mut section = Section::new(
        title,
        format!("{play} A value is the first side's share of wins minus its share of losses."),
    );
    let all = || {
        verdicts.iter().map(|verdict| (verdict, false)).chain(tuning.map(|tuning| (&tuning.verdict, true)))
    };
    let caption = "With a 95% interval, unless the value is the solver's or there are under three seeds. The counts are of \
                   the episodes played, and a match is a stalemate if most were drawn.";
    let mut table = Table::new([
        "first",
        "second",
        "tuned",
        "value",
        "low",
        "high",
        "wins",
        "draws",
        "losses",
        "cut_off",
        "stalemate",
    ]);
    for (verdict @ Verdict { sides: [first, second], value, tally, .. }, tuned) in all() {
        let counts = [tally.wins, tally.draws, tally.losses, tally.cut_off].map(Cell::from);
        table.add(
            [first.as_str().into(), second.as_str().into(), tuned.into()]
                .into_iter()
                .chain(Cell::estimate(*value, 3))
                .chain(counts)
                .chain([verdict.is_stalemate().into()]),
        );
    }
    section.table("matches", "Matches", caption, table);

    if !bodies.is_empty() {
        let value = |row: usize, column: usize| {
            let (earlier, later) = (row.min(column), row.max(column));
            let before: usize = (0..earlier).map(|body| bodies.len() - 1 - body).sum();
            let verdict = (earlier < later).then(|| &verdicts[before + later - earlier - 1]);
            verdict.map_or(
                f64::NAN,
                |verdict| if row < column { verdict.value.value } else { -verdict.value.value },
            )
        };
        let caption = "Above 0, the row's body is the stronger.";
        section.figure("matrix", caption, chart::heat_map("Bodies against bodies", bodies, value));
        section.table(
            "matrix",
            "Value of the row against the column",
            caption,
            Table::matrix("body", bodies, value),
        );
    }
    if let Some(tuning) = tuning {
        let mut table = Table::new(["key", "from", "to"]);
        tuning
            .changes
            .iter()
            .for_each(|(key, from, to)| table.add([key.as_str().into(), (*from).into(), (*to).into()]));
        let caption = if tuning.even {
            "The smallest change found that evens the match."
        } else {
            "No change found evens the match; this came nearest."
        };
        section.table("changes", "Changes", caption, table);
    }
    let mut table = Table::new(["side", "against", "tuned", "body", "action", "count", "share"]);
    for (verdict, tuned) in all() {
        for usage in &verdict.usage {
            let [side, against] =
                [usage.faction, 1 - usage.faction].map(|faction| verdict.sides[faction].as_str());
            for (action, count, share) in usage.shares() {
                table.add([
                    side.into(),
                    against.into(),
                    tuned.into(),
                    usage.body.as_str().into(),
                    action.into(),
                    count.into(),
                    Cell::Figure(share, 3),
                ]);
            }
        }
    }
    section.table(
        "actions",
        "Use of actions",
        "Each action's share of its body's decisions. One that is never used may be too weak.",
        table,
    );
    section
}
