//! Merges a finished sweep's runs into its summary, curves and list of failures.

use super::manifest::Setting;
use super::{Run, SweepFolder};
use crate::base::{Error, Lock, Result, cell, rounded, store, to_csv};
use crate::comparing::{Comparison, Key, SCORED_AGAINST, Standing, ranking};
use crate::figures::{Cell, MOST_LINES, Row, Table};
use crate::running::{COLUMNS, figure_names};
use crate::stats::Scores;
use hexgym_trainers::parallel;
use serde_json::{Value, json};

/// How many items are turned into rows at once, in parallel. Files are written in parts, so memory stays bounded.
const BATCH: usize = 64;

#[derive(Debug)]
pub(crate) struct Merged {
    pub standings: Vec<Standing>,
    /// The best method's scores on fresh seeds.
    pub fresh: Option<Scores>,
    /// The best method, as `best.json` holds it.
    pub best: Value,
    /// A sentence on the runs that saved the mind that they began with.
    pub untrained: Option<String>,
}

pub(super) fn write(
    folder: &SweepFolder,
    standings: Vec<Standing>,
    failures: &[(Run, String)],
) -> Result<Merged> {
    let (path, metric) = (|name: &str| folder.path.join(name), &folder.manifest.metric);
    let fresh = folder.fresh_scores(&standings, metric);
    let best =
        ranking::best(&standings).map_or(Value::Null, |standing| best(folder, standing, fresh.as_ref()));
    let _lock = Lock::wait(&folder.path)?;
    if !folder.is_current() {
        let cause = "a changed sweep has been started there since; its runs are kept, and that sweep merges";
        return Err(Error::cannot("merge", &folder.path, cause));
    }
    store::write_in_parts(&path("summary.csv"), summary(folder, &standings))?;
    store::write(&path("best.json"), format!("{best:#}\n"))?;
    store::write(&path("failures.csv"), failure_table(folder, failures).csv())?;
    let leaders = &standings[..standings.len().min(MOST_LINES)];
    store::write(&path("curves.svg"), ranking::chart(folder, metric, leaders, None).svg())?;
    // `curves.csv` is written last, so a script that waits for it finds the other files too.
    store::write_in_parts(&path("curves.csv"), curves(folder))?;
    Ok(Merged { untrained: ranking::untrained_notice(folder, &standings), standings, fresh, best })
}

/// The merged `curves.csv`, in parts. It has the standard columns, the swept keys, every extra column that any run has,
/// and the opponents that the run is scored against.
fn curves<'a>(folder: &'a SweepFolder) -> impl Iterator<Item = Vec<u8>> + 'a {
    let keys = &folder.grid().keys;
    let finished = |run| Some(folder.points(run)).filter(|points| points.len() == folder.points_wanted(run));
    let figures = figure_names(folder.runs().filter_map(|run| finished(run)?.pop()));
    let swept = keys.iter().map(Key::column).collect();
    let header =
        [COLUMNS.map(str::to_owned).to_vec(), swept, figures.clone(), vec![SCORED_AGAINST.to_owned()]];
    let rows = move |run: Run| {
        let values: Vec<String> = keys.iter().map(|key| key.cell_in(run.setting).csv()).collect();
        let against = Cell::from(folder.against(run.setting)).csv();
        to_csv(finished(run).unwrap_or_default().iter().map(|point| {
            let figures = figures.iter().map(|name| cell(point.figure(name))).collect();
            [point.cells(run.seed).collect(), values.clone(), figures, vec![against.clone()]].concat()
        }))
    };
    [to_csv([header.concat()])].into_iter().chain(in_batches(folder.runs(), rows))
}

fn summary<'a>(folder: &'a SweepFolder, standings: &'a [Standing]) -> impl Iterator<Item = Vec<u8>> + 'a {
    // The `folders` column goes just before the last column, which names the opponents.
    let with = |mut cells: Vec<String>, folders| {
        cells.insert(cells.len() - 1, folders);
        to_csv([cells])
    };
    let row = move |standing: &Standing| {
        let cells = standing.row(folder.grid()).iter().map(Cell::csv).collect();
        with(cells, folders(folder, standing.method).join(" "))
    };
    let header = with(Standing::columns(folder.grid()), "folders".to_owned());
    [header].into_iter().chain(in_batches(standings.iter(), row))
}

fn in_batches<T: Send>(
    mut items: impl Iterator<Item = T>,
    make: impl Fn(T) -> Vec<u8> + Sync,
) -> impl Iterator<Item = Vec<u8>> {
    let batches = std::iter::from_fn(move || {
        let batch: Vec<T> = items.by_ref().take(BATCH).collect();
        (!batch.is_empty()).then(|| parallel::map(batch, &make))
    });
    batches.flatten()
}

fn folders(folder: &SweepFolder, method: usize) -> Vec<String> {
    folder.manifest.settings[folder.grid().settings_of(method)].iter().map(Setting::folder_name).collect()
}

fn best(folder: &SweepFolder, standing: &Standing, fresh: Option<&Scores>) -> Value {
    let figures = |scores: &Scores| {
        let estimate = scores.estimate();
        json!({"runs": scores.runs(), "iqm": rounded(estimate.value), "low": rounded(estimate.low), "high": rounded(estimate.high)})
    };
    let first = folder.grid().settings_of(standing.method).start;
    json!({
        "settings": Key::values(folder.grid().method_keys(), first),
        "folders": folders(folder, standing.method),
        "metric": folder.manifest.metric,
        SCORED_AGAINST: standing.against,
        "sweep": figures(&standing.scores),
        "fresh": fresh.map(figures),
    })
}

pub(crate) fn failure_table(folder: &SweepFolder, failures: &[(Run, String)]) -> Table {
    let keys = &folder.grid().keys;
    let mut table =
        Table::new(keys.iter().map(Key::column).chain(["seed", "folder", "error"].map(str::to_owned)));
    for (run, cause) in failures {
        let values = keys.iter().map(|key| key.cell_in(run.setting));
        table.add(Row::of(values).with(run.seed).with(folder.run_name(*run)).with(&**cause));
    }
    table
}
