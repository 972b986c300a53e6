//! What each swept key does to the score.

use crate::comparing::{Comparison, Furthest, Key, Metric, SCORED_AGAINST, Scale, SweepFolder, ranking};
use crate::figures::{Cell, Row, Section, Table, chart};
use crate::stats::Estimate;
use hexgym_trainers::parallel;
use serde_json::Value;
use std::collections::HashMap;

/// The most rows in a figure. A key with more values gets a scatter plot if they are numbers, or is truncated if not.
const MOST_ROWS: usize = 40;

pub(super) fn add(section: &mut Section, folder: &SweepFolder, metric: &Metric) {
    // Compare at the end of the first rung, the only one in which every setting is trained.
    let finished = |setting| {
        let points = folder.manifest.points_at(setting, 0);
        Some(Furthest::of(folder, setting, metric, points))
            .filter(|furthest| furthest.points == points)
            .unwrap_or_default()
    };
    let scores: Vec<Furthest> = parallel::map(0..folder.grid().settings, finished);
    super::importance::add(section, folder, metric, &scores);
    let when = if folder.manifest.rungs > 1 { " at the end of the first rung" } else { "" };
    let caption = format!(
        "For each value, the IQM and 95% interval of all finished runs that have it{when}, whatever their other keys."
    );
    let mut table = Table::new(["key", "value", "runs", "iqm", "low", "high", SCORED_AGAINST]);
    for (number, key) in (1..).zip(&folder.grid().keys) {
        let effects = effects(folder, key, &scores);
        if effects.len() < 2 {
            continue;
        }
        section.figure(&format!("effect-{number}"), &caption, figure(key, &effects, metric));
        for Effect { value, runs, estimate, against } in effects {
            let row = Row::of([&*key.name]).with(value.clone()).with(runs);
            table.add(row.estimate(estimate, 3).with(against));
        }
    }
    if !table.rows.is_empty() {
        section.table("effects", "Each key's effect", &caption, table);
    }
}

/// The score of the runs that have one value of a key.
struct Effect<'a> {
    value: &'a Value,
    runs: usize,
    estimate: Estimate,
    against: String,
}

/// The effect of each of the key's values that has runs. The confidence interval treats each setting as a stratum.
fn effects<'a>(folder: &SweepFolder, key: &'a Key, scores: &[Furthest]) -> Vec<Effect<'a>> {
    // Random samples can repeat a key's value, so equal values are grouped under the first index.
    let mut first_with = HashMap::new();
    let firsts: Vec<usize> =
        (0..).zip(&key.values).map(|(index, value)| *first_with.entry(value).or_insert(index)).collect();
    let mut groups = vec![Vec::new(); key.values.len()];
    for setting in 0..scores.len() {
        groups[firsts[key.index_in(setting)]].push(setting);
    }
    let effect = |(value, group): (_, Vec<usize>)| {
        let together = Furthest::together(group.iter().map(|&setting| &scores[setting]));
        let (runs, against) = (together.runs(), ranking::against(folder, group.into_iter()));
        (runs > 0).then(|| Effect { value, runs, estimate: together.estimate(), against })
    };
    let mut effects: Vec<Effect> =
        parallel::map(key.values.iter().zip(groups), effect).into_iter().flatten().collect();
    if key.scale.is_some() {
        effects.sort_by(|one, other| {
            one.value.as_f64().unwrap_or(0.0).total_cmp(&other.value.as_f64().unwrap_or(0.0))
        });
    }
    effects
}

fn figure(key: &Key, effects: &[Effect], metric: &Metric) -> String {
    let shared = effects.iter().all(|effect| effect.against == effects[0].against);
    let score = ranking::scored(
        &format!("IQM of {}", metric.in_words()),
        if shared { &effects[0].against } else { "" },
    );
    let title = format!("Effect of {}", key.name);
    let points: Option<Vec<_>> =
        effects.iter().map(|effect| Some((effect.value.as_f64()?, effect.estimate))).collect();
    if let Some(points) = points.filter(|_| key.scale.is_some() || effects.len() > MOST_ROWS) {
        let logarithmic = key.scale == Some(Scale::Log) && points.iter().all(|(x, _)| *x > 0.0);
        return chart::scatter(&title, [&key.name, &score], logarithmic, &points, &[]);
    }
    let rows = effects.iter().take(MOST_ROWS).map(|Effect { value, estimate, against, .. }| {
        (ranking::scored(&Cell::from((*value).clone()).shown(), if shared { "" } else { against }), *estimate)
    });
    let title =
        if effects.len() > MOST_ROWS { format!("{title}: the first {MOST_ROWS} values") } else { title };
    chart::intervals(&title, &score, &rows.collect::<Vec<_>>(), None)
}
