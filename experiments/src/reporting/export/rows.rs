//! The database rows for each kind of results folder.

use super::database::Fault;
use crate::base::Error;
use crate::comparing::{Comparison, Key, Run, Status, SweepFolder, Tournament};
use crate::reporting::{Results, Trained};
use crate::running::{Point, read_settings};
use rusqlite::types::Value as Sql;
use rusqlite::{Params, Transaction, params};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

type Result<T> = std::result::Result<T, Fault>;

pub(super) fn replace(database: &Transaction, path: &Path, results: &Results) -> Result<()> {
    let (kind, game) = match results {
        Results::Experiment(_) => ("experiment", None),
        Results::Study(_) => ("study", None),
        Results::Sweep(_) => ("sweep", None),
        Results::Tournament(tournament) => ("tournament", Some(&tournament.terms.game)),
    };
    let path = path.to_string_lossy();
    database.execute("DELETE FROM sources WHERE path = ?", [&path])?;
    let source = insert(database, "INSERT INTO sources VALUES (NULL, ?, ?, ?)", params![path, kind, game])?;
    let rows = Rows { database, source };
    match results {
        Results::Experiment(trained) => rows.experiment(trained, true),
        Results::Study(arms) => arms.iter().try_for_each(|arm| rows.experiment(arm, false)),
        Results::Sweep(folder) => rows.sweep(folder),
        Results::Tournament(tournament) => rows.tournament(tournament),
    }
}

/// Runs an insert statement, and returns the new row's id.
fn insert(database: &Transaction, statement: &str, values: impl Params) -> Result<i64> {
    database.prepare_cached(statement)?.execute(values)?;
    Ok(database.last_insert_rowid())
}

struct Rows<'a> {
    database: &'a Transaction<'a>,
    source: i64,
}

impl Rows<'_> {
    fn experiment(&self, trained: &Trained, has_minds: bool) -> Result<()> {
        let setting = self.setting(&trained.name, &trained.settings)?;
        for (&seed, points) in &trained.runs {
            let status = if trained.is_done(points) { Status::Done } else { Status::Unfinished };
            self.run(setting, seed, false, &status, has_minds.then(|| format!("seed-{seed}")), points)?;
        }
        Ok(())
    }

    fn sweep(&self, folder: &SweepFolder) -> Result<()> {
        let (grid, seeds) = (folder.grid(), folder.manifest.seeds);
        let best: BTreeSet<usize> = folder.runs_of_the_best().iter().map(|run| run.setting).collect();
        for setting in 0..grid.settings {
            let resolved =
                read_settings(&folder.setting_path(setting).join("experiment.toml")).map_err(Error::from)?;
            let id = self.setting(&grid.assignments(setting).join(" "), &resolved)?;
            grid.keys.iter().try_for_each(|key| self.value(id, &key.name, key.value_in(setting), true))?;
            // Fresh-seed runs are exported wherever they exist, as their method may no longer be the best.
            let again = (seeds..seeds + folder.manifest.fresh_seeds)
                .map(|seed| Run { setting, seed })
                .filter(|run| best.contains(&setting) || !folder.points(*run).is_empty());
            for run in (0..seeds).map(|seed| Run { setting, seed }).chain(again) {
                let (status, points) = (folder.status(run), folder.points(run));
                self.run(id, run.seed, run.seed >= seeds, &status, Some(folder.run_name(run)), &points)?;
            }
        }
        Ok(())
    }

    fn setting(&self, name: &str, resolved: &toml::Table) -> Result<i64> {
        let id =
            insert(self.database, "INSERT INTO settings VALUES (NULL, ?, ?)", params![self.source, name])?;
        self.values(id, &[], resolved)?;
        Ok(id)
    }

    fn values(&self, setting: i64, outer: &[String], table: &toml::Table) -> Result<()> {
        for (part, value) in table {
            let parts = [outer, std::slice::from_ref(part)].concat();
            match value {
                toml::Value::Table(inner) => self.values(setting, &parts, inner)?,
                _ => self.value(setting, &Key::dotted(&parts), &Key::label(value.clone()), false)?,
            }
        }
        Ok(())
    }

    fn value(&self, setting: i64, key: &str, value: &Value, swept: bool) -> Result<()> {
        let value: Sql = match value {
            Value::String(text) => text.clone().into(),
            Value::Bool(flag) => (*flag).into(),
            number => number.as_i64().map_or(number.as_f64().into(), Sql::from),
        };
        let values = params![setting, key, value, swept];
        insert(self.database, "REPLACE INTO setting_values VALUES (?, ?, ?, ?)", values).map(drop)
    }

    fn run(
        &self,
        setting: i64,
        seed: usize,
        fresh: bool,
        status: &Status,
        folder: Option<String>,
        points: &[Point],
    ) -> Result<()> {
        let error = if let Status::Failed(cause) = status { Some(cause) } else { None };
        let values = params![setting, seed as i64, fresh, status.word(), error, folder];
        let run = insert(self.database, "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)?;
        for point in points {
            let [episodes, decisions, wins, draws, losses] =
                [point.episodes, point.decisions, point.wins, point.draws, point.losses]
                    .map(|count| count as i64);
            let values = params![run, episodes, decisions, wins, draws, losses, point.value];
            insert(self.database, "INSERT INTO curves VALUES (?, ?, ?, ?, ?, ?, ?)", values)?;
            for (name, figure) in point.figures.iter().filter(|(_, figure)| !figure.is_nan()) {
                let values = params![run, episodes, name, figure];
                insert(self.database, "INSERT INTO figures VALUES (?, ?, ?, ?)", values)?;
            }
        }
        Ok(())
    }

    fn tournament(&self, tournament: &Tournament) -> Result<()> {
        let minds = &tournament.terms.minds;
        for one in tournament.totals() {
            let [wins, draws, losses] = [one.wins, one.draws, one.losses].map(|count| count as i64);
            let values =
                params![self.source, minds[one.mind], minds[one.opponent], one.seat, wins, draws, losses];
            insert(self.database, "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?)", values)?;
        }
        for (mind, rating) in tournament.ratings() {
            let values = params![self.source, minds[mind], rating.value, rating.low, rating.high];
            insert(self.database, "INSERT INTO ratings VALUES (?, ?, ?, ?, ?)", values)?;
        }
        Ok(())
    }
}
