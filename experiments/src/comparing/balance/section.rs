//! The tables and figures that `hexgym balance` reports.

use super::{Play, Tuning, Verdict};
use crate::base::{count, counted};
use crate::figures::{Cell, Row, Section, Table, chart};

/// `bodies` is empty if a single game was played. Otherwise `verdicts` has each body against each later one, in order.
pub(super) fn section(
    play: &Play,
    bodies: &[&str],
    verdicts: &[Verdict],
    tuning: Option<&Tuning>,
) -> Section {
    let subject = if bodies.is_empty() { verdicts[0].game.clone() } else { bodies.join(", ") };
    let about = in_words(play) + " A value is the first side's share of wins minus its share of losses.";
    let mut section = Section::new(format!("Balance of {subject}"), about);
    let tuned = tuning.map(|tuning| (&tuning.verdict, true));
    let all = || verdicts.iter().map(|verdict| (verdict, false)).chain(tuned);
    let caption = "With a 95% interval, unless the value is the solver's or there are under three seeds. The counts are of \
                   the episodes played, and a match is a stalemate if most were drawn.";
    let mut table =
        Table::new("first,second,tuned,value,low,high,wins,draws,losses,cut_off,stalemate".split(','));
    for (verdict @ Verdict { sides, value, tally, .. }, tuned) in all() {
        let counts = [tally.wins, tally.draws, tally.losses, tally.cut_off];
        let row = Row::of(sides.clone()).with(tuned).estimate(*value, 3);
        table.add(row.and(counts).with(verdict.is_stalemate()));
    }
    section.table("matches", "Matches", caption, table);

    if !bodies.is_empty() {
        let mut values = vec![vec![f64::NAN; bodies.len()]; bodies.len()];
        for ([one, other], verdict) in crate::stats::pairs(bodies.len()).zip(verdicts) {
            values[one][other] = verdict.value.value;
            values[other][one] = -verdict.value.value;
        }
        let value = |row: usize, column: usize| values[row][column];
        let (caption, table) = (
            "Above 0, the row's body is the stronger.",
            Table::matrix("body", bodies, |row, column| Cell::Figure(value(row, column), 3)),
        );
        section.figure("matrix", caption, chart::heat_map("Bodies against bodies", bodies, value));
        section.table("matrix", "Value of the row against the column", caption, table);
    }
    if let Some(tuning) = tuning {
        let caption = match tuning.even {
            true => "The smallest change found that brings the match to its target.",
            false => "No change found brings the match to its target; this came nearest.",
        };
        section.table("changes", "Changes", caption, change_table(&tuning.changes));
    }
    let mut table = Table::new(["side", "against", "tuned", "body", "action", "count", "share"]);
    for (verdict, tuned) in all() {
        for usage in &verdict.usage {
            let sides = [usage.faction, 1 - usage.faction].map(|faction| verdict.sides[faction].as_str());
            for (action, count, share) in usage.shares() {
                let row = Row::of(sides).with(tuned).and([&*usage.body, action]);
                table.add(row.with(count).with(Cell::Figure(share, 3)));
            }
        }
    }
    let caption = "Each action's share of its body's decisions. One that is never used may be too weak.";
    section.table("actions", "Use of actions", caption, table);
    section
}

pub(super) fn change_table(changes: &[(String, i64, i64)]) -> Table {
    let mut table = Table::new(["key", "from", "to"]);
    changes.iter().for_each(|(key, from, to)| table.add(Row::of([&**key]).and([*from, *to])));
    table
}

pub(super) fn add_opinions(section: &mut Section, opinions: &[(Play, Verdict)], disagreement: Option<&str>) {
    let mut table = Table::new(["play", "value", "low", "high", "stalemate"]);
    for (play, verdict) in opinions {
        table.add(Row::of([play.name()]).estimate(verdict.value, 3).with(verdict.is_stalemate()));
    }
    let trained = opinions.iter().filter(|(play, _)| matches!(play, Play::Trained { .. }));
    let about: String = trained
        .map(|(play, _)| in_words(play))
        .chain(disagreement.map(|sentence| format!(" {sentence}")))
        .collect();
    if !opinions.is_empty() {
        section.table(
            "opinions",
            "Under each kind of play",
            &format!("The first side's value, after any changes. {about}"),
            table,
        );
    }
}

fn in_words(play: &Play) -> String {
    match play {
        Play::Optimal { .. } => {
            "Both sides play optimally. A value is the solver's, unless episodes were cut off.".to_owned()
        }
        Play::Mind(name) => format!("{name} plays both sides."),
        Play::Minds([first, second]) => format!("{first} plays the first side, and {second} the second."),
        Play::Trained { kind, budget, seeds } => {
            let (budget, seeds) = (count(*budget), counted(*seeds, "seed"));
            format!(
                "Each side trains by {kind} for {budget} episodes of self-play, and values are the IQM of {seeds}."
            )
        }
    }
}
