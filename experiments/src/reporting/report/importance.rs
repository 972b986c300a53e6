//! Which of a sweep's keys matter, and how its search went.

use crate::comparing::{Comparison, Furthest, Key, Metric, Scale, SweepFolder, ranking};
use crate::figures::{Cell, Row, Section, Table, chart};
use crate::stats::{self, Estimate, Feature};
use std::collections::HashMap;

/// With fewer methods than this, their own scores say more than a model of them.
const LEAST_METHODS: usize = 12;
/// At most this many methods, evenly spaced, are modelled, so that the report of a large sweep stays quick.
const MOST_METHODS: usize = 2000;
/// A numeric key with more different values than this is taken to be continuous.
const MOST_LEVELS: usize = 12;

/// `scores` has the scores of each setting, after the same share of its training.
pub(super) fn add(section: &mut Section, folder: &SweepFolder, metric: &Metric, scores: &[Furthest]) {
    let grid = folder.grid();
    let against = |method| ranking::against(folder, grid.settings_of(method));
    let score = |method: usize| {
        let together = Furthest::together(&scores[grid.settings_of(method)]);
        together.covers_every_task().then(|| (method, together.iqm()))
    };
    let scored: Vec<(usize, f64)> = (0..grid.methods()).filter_map(score).collect();
    if scored.len() < LEAST_METHODS || scored.iter().any(|(method, _)| against(*method) != against(0)) {
        return;
    }
    if folder.manifest.search.is_some() {
        add_progress(section, metric, &against(0), &scored);
    }
    let (methods, scores): (Vec<usize>, Vec<f64>) =
        scored.iter().step_by(scored.len().div_ceil(MOST_METHODS)).copied().unzip();
    let keys: Vec<&Key> =
        grid.method_keys().filter(|key| key.values.iter().any(|value| *value != key.values[0])).collect();
    let features: Vec<Feature> =
        keys.iter().map(|key| feature(key, methods.iter().map(|method| method * grid.tasks))).collect();
    let Some(importance) = (keys.len() > 1).then(|| stats::importance(&features, &scores)).flatten() else {
        return;
    };
    let mut ranked: Vec<_> = keys.iter().zip(importance.shares).collect();
    ranked.sort_by(|one, other| other.1[1].total_cmp(&one.1[1]));
    let caution = if importance.explained < 0.3 {
        " That is too little to trust these shares: add trials, seeds or evaluation episodes."
    } else {
        ""
    };
    let caption = format!(
        "The share of the score's variance over the whole space that each key explains alone, and that it has any part in. \
         They come from a model that predicts {:.0}% of the variance for settings that it has not seen.{caution}",
        100.0 * importance.explained
    );
    let rows: Vec<_> = ranked
        .iter()
        .map(|(key, [alone, total])| (key.name.clone(), Estimate { value: *alone, low: 0.0, high: *total }))
        .collect();
    let axis = "share of the variance: the dot is the key alone, and the bar adds its interactions";
    section.figure(
        "importance",
        &caption,
        chart::intervals("Which settings matter", axis, chart::first_rows(&rows).0, None),
    );
    let mut table = Table::new(["key", "alone", "total"]);
    ranked.iter().for_each(|(key, shares)| {
        table.add(Row::of([&*key.name]).and(shares.map(|share| Cell::Figure(share, 2))))
    });
    section.table("importance", "Which settings matter", &caption, table);
}

fn feature(key: &Key, settings: impl Iterator<Item = usize> + Clone) -> Feature {
    let mut levels = HashMap::new();
    let level = |setting| {
        let next = levels.len();
        *levels.entry(key.value_in(setting)).or_insert(next) as f64
    };
    let indices: Vec<f64> = settings.clone().map(level).collect();
    let scaled = |number: f64| if key.scale == Some(Scale::Log) { libm::log(number) } else { number };
    let numbers: Option<Vec<f64>> = settings
        .map(|setting| key.value_in(setting).as_f64().map(scaled).filter(|number| number.is_finite()))
        .collect();
    let is_continuous = numbers.is_some() && key.scale.is_some() && levels.len() > MOST_LEVELS;
    Feature { is_ordered: numbers.is_some(), is_continuous, values: numbers.unwrap_or(indices) }
}

/// Plots each trial's score in the order in which they were proposed, with the best so far.
fn add_progress(section: &mut Section, metric: &Metric, against: &str, scored: &[(usize, f64)]) {
    let (mut points, mut records, mut best) = (Vec::new(), Vec::new(), f64::NEG_INFINITY);
    for (index, &(method, score)) in scored.iter().enumerate() {
        let is_record = metric.merit(score) > best;
        best = best.max(metric.merit(score));
        records.extend(is_record.then(|| (points.len(), String::new())));
        if is_record || index % scored.len().div_ceil(MOST_METHODS) == 0 {
            points.push((method as f64 + 1.0, Estimate::alone(score)));
        }
    }
    let svg = chart::scatter(
        "Each trial, and in orange the best so far",
        ["trial", &ranking::scored(&metric.in_words(), against)],
        false,
        &points,
        &records,
    );
    section.figure("search", "Each trial's score, and the best so far. Luck flatters the best, so publish its score on fresh seeds.", svg);
}
