//! Pairwise comparisons of the leading methods, by the probability of improvement.

use crate::comparing::{Comparison, Metric, SCORED_AGAINST, Standing, ranking};
use crate::figures::{Row, Section, Table, chart};
use crate::stats::{Estimate, improvement, pairs};
use hexgym_trainers::parallel;

const MOST_PAIRED: usize = 8;

/// The probability that a run of `one` does better than a run of `other`.
fn chance(comparison: &dyn Comparison, metric: &Metric, one: &Standing, other: &Standing) -> Estimate {
    let (ours, theirs) = (one.level_with(other, comparison, metric), &other.scores);
    if metric.lower_is_better() { improvement(theirs, &ours) } else { improvement(&ours, theirs) }
}

/// The sentence that opens the page. It says whether the first method's lead over the second is significant.
pub(super) fn verdict(comparison: &dyn Comparison, metric: &Metric, standings: &[Standing]) -> String {
    let [first, second, ..] = standings else { return String::new() };
    if ranking::best(standings).is_none() {
        return format!("{} ", super::RANKED_APART);
    }
    let [one, other] = [first, second].map(|standing| comparison.grid().method_label(standing.method));
    let chance = chance(comparison, metric, first, second);
    let odds = format!(
        "a run of the first does better with probability {:.2}{}",
        chance.value,
        chance.in_brackets(|bound| format!("{bound:.2}"))
    );
    match chance.low {
        _ if first.scores.iqm() == second.scores.iqm() && first.progress == second.progress => {
            format!("{one} and {other} are level. ")
        }
        0.5.. => format!("The lead of {one} over {other} is real: {odds}. "),
        low if low.is_nan() => {
            format!("There are too few seeds to say whether the lead of {one} over {other} is real. ")
        }
        _ => format!("The lead of {one} over {other} may be luck: {odds}. More seeds would tell. "),
    }
}

pub(super) fn add(
    section: &mut Section,
    comparison: &dyn Comparison,
    metric: &Metric,
    leaders: &[Standing],
    labels: &[String],
) {
    // The first method is compared with every other, and the next few with each other.
    let is_shown = |&[one, other]: &[usize; 2]| {
        leaders[one].against == leaders[other].against && (one == 0 || other < MOST_PAIRED)
    };
    let pairs: Vec<_> = pairs(leaders.len()).filter(is_shown).collect();
    let Some(&[first, _]) = pairs.first() else { return };
    let chances: Vec<Estimate> =
        parallel::map(&pairs, |&[one, other]| chance(comparison, metric, &leaders[one], &leaders[other]));
    let of_first = pairs.iter().zip(&chances).filter(|([one, _], _)| *one == first);
    let rows: Vec<_> = of_first.map(|([_, other], chance)| (labels[*other].clone(), *chance)).collect();
    let level = if leaders.iter().any(|standing| standing.progress < leaders[0].progress) {
        " Where one has come further, it is taken at the other's point."
    } else {
        ""
    };
    let name = comparison.grid().method_label(leaders[first].method);
    let axis = ranking::scored("probability that its run scores higher", &leaders[first].against);
    let axis = if metric.lower_is_better() { axis.replace("higher", "lower") } else { axis };
    let svg = chart::intervals(&format!("How often {name} does better"), &axis, &rows, Some(0.5));
    let caption = format!("The first is {name}. A bar that crosses 0.5 shows no clear difference.{level}");
    section.figure("improvement", &caption, svg);
    let mut table = Table::new(["x", "y", "probability", "low", "high", SCORED_AGAINST]);
    for (pair, chance) in pairs.iter().zip(chances) {
        let row = Row::of(pair.map(|index| labels[index].as_str()));
        table.add(row.estimate(chance, 3).with(&*leaders[pair[0]].against));
    }
    let caption = format!(
        "The chance that a run of x does better than a run of y on the same task, with a 95% interval. A tie counts half.{level}"
    );
    section.table("improvement", "Probability of improvement", &caption, table);
}
