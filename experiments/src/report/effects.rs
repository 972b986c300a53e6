//! What each swept key does to the score.

use crate::chart;
use crate::compare::{Comparison, Furthest, Key, Metric, Scale};
use crate::page::{Cell, Section, Table};
use crate::stats::{Estimate, Scores};
use crate::sweep::SweepFolder;
use hexgym_trainers::parallel;
use serde_json::Value;
use std::collections::HashMap;

/// With more values than this, numbers go on an axis, and of texts only the first are drawn.
const MOST_ROWS: usize = 40;

pub(super) fn add(section: &mut Section, folder: &SweepFolder, metric: &Metric) {
    // Only the first rung has every setting, trained alike.
    let finished = |setting| {
        let points = folder.manifest.points_at(setting, 0);
        Some(Furthest::of(folder, setting, metric, points))
            .filter(|furthest| furthest.points == points)
            .unwrap_or_default()
            .scores
    };
    let scores: Vec<Vec<f64>> = parallel::map(0..folder.grid().settings, finished);
    let when = if folder.manifest.rungs > 1 { " at the end of the first rung" } else { "" };
    let caption = format!(
        "For each value, the IQM and 95% interval of all finished runs that have it{when}, whatever their other keys."
    );
    let mut table = Table::new(["key", "value", "runs", "iqm", "low", "high"]);
    for (number, key) in (1..).zip(&folder.grid().keys) {
        let effects = effects(key, &scores);
        if effects.len() < 2 {
            continue;
        }
        section.figure(&format!("effect-{number}"), &caption, figure(key, &effects, metric));
        for (value, runs, estimate) in effects {
            table.add(
                [key.name.as_str().into(), value.clone().into(), runs.into()]
                    .into_iter()
                    .chain(Cell::estimate(estimate, 3)),
            );
        }
    }
    if !table.rows.is_empty() {
        section.table("effects", "Each key's effect", &caption, table);
    }
}

/// Each value that has runs, their number and their score. Every setting is a stratum of its own.
fn effects<'a>(key: &'a Key, scores: &[Vec<f64>]) -> Vec<(&'a Value, usize, Estimate)> {
    // Samples can share one key's value.
    let mut first_with = HashMap::new();
    let firsts: Vec<usize> =
        (0..).zip(&key.values).map(|(index, value)| *first_with.entry(value).or_insert(index)).collect();
    let mut groups = vec![Vec::new(); key.values.len()];
    for (setting, runs) in scores.iter().enumerate() {
        groups[firsts[key.index_in(setting)]].push(runs);
    }
    let effect = |(value, group): (_, Vec<&Vec<f64>>)| {
        let scores = Scores::new(group.into_iter().cloned());
        (scores.runs() > 0).then(|| (value, scores.runs(), scores.estimate()))
    };
    let mut effects: Vec<(&Value, _, _)> =
        parallel::map(key.values.iter().zip(groups), effect).into_iter().flatten().collect();
    if key.scale.is_some() {
        effects
            .sort_by(|one, other| one.0.as_f64().unwrap_or(0.0).total_cmp(&other.0.as_f64().unwrap_or(0.0)));
    }
    effects
}

fn figure(key: &Key, effects: &[(&Value, usize, Estimate)], metric: &Metric) -> String {
    let (title, score) = (format!("Effect of {}", key.name), format!("{} (IQM)", metric.in_words()));
    let points: Option<Vec<_>> =
        effects.iter().map(|(value, _, estimate)| Some((value.as_f64()?, *estimate))).collect();
    if let Some(points) = points.filter(|_| key.scale.is_some() || effects.len() > MOST_ROWS) {
        let logarithmic = key.scale == Some(Scale::Log) && points.iter().all(|(x, _)| *x > 0.0);
        return chart::scatter(&title, [&key.name, &score], logarithmic, &points);
    }
    let rows = effects
        .iter()
        .take(MOST_ROWS)
        .map(|(value, _, estimate)| (Cell::from((*value).clone()).shown(), *estimate));
    let title =
        if effects.len() > MOST_ROWS { format!("{title}: the first {MOST_ROWS} values") } else { title };
    chart::intervals(&title, &score, &rows.collect::<Vec<_>>(), None)
}
