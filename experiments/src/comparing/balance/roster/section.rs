//! The tables and sentences about a roster.

use super::super::section::change_table;
use super::equilibrium::Usage;
use super::opinions::Opinion;
use super::{Mended, Roster, RosterVerdict, Solved};
use crate::base::count;
use crate::figures::{Bars, Cell, Row, Section, Table};

/// A kind of play rejects a body if its best army is this far behind. A smaller lag may be the luck of few episodes.
const CLEAR_LAG: f64 = 0.2;
/// The same for the difference between two shares of what is spent.
const CLEAR_GAP: f64 = 0.4;

pub(super) fn section(
    roster: &Roster,
    names: &[String],
    verdict: &RosterVerdict,
    before: &Solved,
    mended: Option<&Mended>,
) -> Section {
    let list = |names: &[String], [one, many]: [&str; 2]| match names {
        [] => String::new(),
        [only] => format!(" {only} {one}."),
        [others @ .., last] => format!(" {} and {last} {many}.", others.join(", ")),
    };
    let mut about = format!(
        "A budget of {} buys {} different armies, and {} plays them all.{}{}",
        roster.budget,
        count(before.equilibrium.armies.len() as u64),
        roster.mind.0,
        list(&verdict.dominant, ["dominates", "dominate"]),
        list(&verdict.never_picked, ["is never picked", "are never picked"]),
    );
    about += match (mended, verdict.is_balanced) {
        (None, _) => " Every body is picked, and none dominates.",
        (_, true) => " With the changes below, every body is picked and none dominates.",
        (_, false) => " No change found mends that; the one below came nearest.",
    };
    let mut section = Section::new(format!("Balance of {}", names.join(", ")), about);
    add_equilibrium(&mut section, ["", ""], names, before);
    let shares = |solved: &Solved| solved.usage().into_iter().map(|usage| 100.0 * usage.share);
    let mut bars = Bars::new("What the equilibrium spends on each body", "percent", names)
        .with("as it stands", shares(before));
    if let Some(Mended { changes, solved, .. }) = mended {
        section.table(
            "changes",
            "Changes",
            "The smallest change found, as a sum of relative changes.",
            change_table(changes),
        );
        add_equilibrium(&mut section, ["_after", " after the changes, on fresh episodes"], names, solved);
        bars = bars.with("after the changes", shares(solved));
    }
    section.figure("shares", "Each body's share of what is spent on the armies of the mix.", bars.svg());
    section
}

fn add_equilibrium(section: &mut Section, [suffix, when]: [&str; 2], names: &[String], solved: &Solved) {
    let mut table =
        Table::new(["body", "price", "verdict", "presence", "share", "best_with", "best_without"]);
    for ((name, price), usage) in names.iter().zip(&solved.prices).zip(solved.usage()) {
        let figures = [usage.presence, usage.share, usage.best_with, usage.best_without]
            .map(|figure| Cell::Figure(figure, 2));
        table.add(Row::of([&**name]).with(*price).with(in_words(usage)).and(figures));
    }
    let caption = "Presence is the probability that an army of the mix has the body, and share is its part of what is spent. The last \
                   two are the values against the mix of the best army with it, and of the best without it.";
    section.table(&format!("bodies{suffix}"), &format!("Bodies{when}"), caption, table);
    let mut table = Table::new(["probability", "cost", "army"]);
    for (army, weight) in solved.equilibrium.picked() {
        table.add(
            Row::of([Cell::Figure(weight, 2)]).with(army.cost(&solved.prices)).with(army.in_words(names)),
        );
    }
    let caption = "No army that the budget buys was found to clearly beat a player who picks these with these probabilities.";
    section.table(&format!("mix{suffix}"), &format!("The equilibrium mix{when}"), caption, table);
}

fn in_words(usage: Usage) -> &'static str {
    if usage.dominates() {
        "dominates"
    } else if usage.is_never_picked() {
        "never picked"
    } else if usage.presence < 0.1 {
        "seldom picked"
    } else {
        "picked"
    }
}

pub(super) fn add_opinions(
    section: &mut Section,
    names: &[String],
    prices: &[u32],
    opinions: &[Opinion],
    disagreement: Option<&str>,
) {
    let mut table = Table::new(["play", "body", "verdict", "share", "best_with"]);
    let mut caption = "The leading armies at the present prices, played by other minds.".to_owned();
    for Opinion { play, equilibrium, skill } in opinions {
        for (name, usage) in names.iter().zip(equilibrium.usage(prices)) {
            table.add(
                Row::of([play, name].map(String::as_str))
                    .with(in_words(usage))
                    .and([usage.share, usage.best_with].map(|figure| Cell::Figure(figure, 2))),
            );
        }
        let skill = skill.map(|skill| {
            format!(
                " The mind {play} scores {:+.2}{} against veteran in the leading armies' battles.",
                skill.value,
                skill.in_brackets(|bound| format!("{bound:+.2}"))
            )
        });
        caption.extend(skill.inspect(|sentence| section.about += sentence));
    }
    caption.extend(disagreement.map(|sentence| format!(" {sentence}")));
    if !opinions.is_empty() {
        section.table("opinions", "Under other kinds of play, before any changes", &caption, table);
    }
}

/// Sentences on the bodies that two kinds of play clearly judge differently, or `None` if there are none.
pub(super) fn disagreement(
    names: &[String],
    own: &str,
    before: &Solved,
    opinions: &[Opinion],
) -> Option<String> {
    let mut sentences = Vec::new();
    for Opinion { play, equilibrium, .. } in opinions {
        let (ours, theirs) = (before.usage(), equilibrium.usage(&before.prices));
        for (picker, picks, rejecter, rejects) in
            [(own, &ours, &**play, &theirs), (play, &theirs, own, &ours)]
        {
            let is_rejected =
                |body: usize| picks[body].presence >= 0.1 && rejects[body].best_with < -CLEAR_LAG;
            let is_overrated =
                |body: usize| picks[body].dominates() && picks[body].share - rejects[body].share > CLEAR_GAP;
            let named = |test: &dyn Fn(usize) -> bool| {
                let bodies: Vec<&str> =
                    (0..names.len()).filter(|&body| test(body)).map(|body| names[body].as_str()).collect();
                (!bodies.is_empty()).then(|| bodies.join(" and "))
            };
            sentences.extend(
                named(&is_rejected)
                    .map(|bodies| format!("`{picker}` picks {bodies}, which `{rejecter}` rejects")),
            );
            sentences.extend(
                named(&|body| is_overrated(body) && !is_rejected(body))
                    .map(|bodies| format!("`{picker}` spends far more on {bodies} than `{rejecter}` does")),
            );
        }
    }
    (!sentences.is_empty()).then(|| {
        format!(
            "The verdicts disagree: {}. Judge the roster by the minds that will play it.",
            sentences.join("; ")
        )
    })
}
