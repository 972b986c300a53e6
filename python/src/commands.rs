//! hexgym's library for Python functions such as `hexgym.train`, and its command line for the `hexgym` script.

use crate::errors::{InputError, exception};
use crate::mind::MindArgument;
use crate::policy::Policy;
use crate::threads::interruptibly;
use hexgym::minds::Fault;
use hexgym::{
    AuditSettings, Bars, Event, MatchSettings, Registry, ReportSettings, Section, Session, SolveSettings,
    TrainSettings,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

/// Runs the `hexgym` command, and returns its exit code. `launcher` is the command line that starts another hexgym
/// process.
#[pyfunction]
pub fn command_line(py: Python, launcher: Vec<String>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| hexgym::command_line_through(&launcher, &Registry::default(), arguments))
}

/// The settings that every function of the library takes.
#[pyclass(frozen, module = "hexgym._native")]
pub struct Library {
    threads: Option<usize>,
    /// For each name that the settings may use, a Python mind and its fingerprint.
    minds: BTreeMap<String, (Py<PyAny>, String)>,
    /// Changes to the experiment or the bodies, as `KEY=VALUE`.
    set: Vec<String>,
}

#[pymethods]
impl Library {
    /// Each of `changes` is a dotted key and its value as JSON.
    #[new]
    fn new(
        threads: Option<usize>,
        minds: BTreeMap<String, (Py<PyAny>, String)>,
        changes: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let assignment = |(key, json): (String, String)| match serde_json::from_str::<toml::Value>(&json) {
            Ok(value) => Ok(format!("{key}={value}")),
            Err(cause) => Err(InputError::new_err(format!("{key}: {json} has no TOML form: {cause}"))),
        };
        Ok(Self { threads, minds, set: changes.into_iter().map(assignment).collect::<PyResult<_>>()? })
    }

    /// Trains an experiment. Returns the mean of its final values, and each seed's.
    fn train(
        &self,
        py: Python,
        file: PathBuf,
        out: PathBuf,
        seeds: Option<u64>,
    ) -> PyResult<(f64, Vec<f64>)> {
        let mut settings = TrainSettings::new(file, out);
        settings.seeds = seeds;
        settings.set.clone_from(&self.set);
        self.call(py, |session| hexgym::train(session, &settings)).map(|result| (result.value, result.values))
    }

    /// Trains a sweep. Returns the dict of `hexgym.sweep`.
    fn sweep(
        &self,
        py: Python,
        file: PathBuf,
        out: PathBuf,
        seeds: Option<u64>,
        shard: Option<&str>,
    ) -> PyResult<Py<PyAny>> {
        let mut settings = TrainSettings::new(file, out);
        settings.seeds = seeds;
        settings.set.clone_from(&self.set);
        let shard = shard
            .map(str::parse)
            .transpose()
            .map_err(|cause| InputError::new_err(format!("shard: {cause}")))?;
        let result =
            self.call_showing(py, Some(Bars::default()), |session| hexgym::sweep(session, &settings, shard))?;
        to_python(py, &result.json())
    }

    /// `texts` holds the metric and the title.
    fn report(
        &self,
        py: Python,
        folders: Vec<PathBuf>,
        out: Option<PathBuf>,
        texts: [Option<String>; 2],
        names: Vec<String>,
        seconds: bool,
    ) -> PyResult<Py<PyAny>> {
        let mut settings = ReportSettings::new(folders);
        settings.out = out;
        [settings.metric, settings.title] = texts;
        settings.names = names;
        settings.seconds = seconds;
        let result = self.call(py, |session| hexgym::report(session, &settings))?;
        let sections: Vec<Value> = result.sections.iter().map(Section::json).collect();
        to_python(py, &json!({"page": result.page.display().to_string(), "sections": sections}))
    }

    /// `counts` holds the episodes and the seed, here and in `evaluate`.
    fn tournament(
        &self,
        py: Python,
        game: &str,
        minds: Vec<String>,
        counts: [u64; 2],
        out: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let settings = self.match_settings(game, minds, counts);
        to_python(
            py,
            &self.call(py, |session| hexgym::tournament(session, &settings, out.as_deref()))?.section.json(),
        )
    }

    #[expect(clippy::too_many_arguments, reason = "they are the keywords of `hexgym.evaluate`")]
    fn evaluate(
        &self,
        py: Python,
        game: &str,
        minds: Vec<String>,
        counts: [u64; 2],
        swap: bool,
        against: Vec<String>,
        out: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let mut settings = self.match_settings(game, minds, counts);
        settings.swap = swap;
        let work =
            |session: &Session| match hexgym::evaluates_methods(session, &settings, &against, out.as_deref())
            {
                true => Ok(hexgym::evaluate_methods(session, &settings, &against, out.as_deref())?
                    .json_in(out.as_deref())),
                false => Ok(json!(hexgym::evaluate(session, &settings)?)),
            };
        to_python(py, &self.call(py, work)?)
    }

    fn solve(
        &self,
        py: Python,
        game: &str,
        sides: [Option<String>; 2],
        seat: Option<String>,
        max_states: Option<usize>,
    ) -> PyResult<Py<PyAny>> {
        let mut settings = SolveSettings::new(game);
        [settings.mind, settings.against] = sides;
        settings.seat = seat;
        settings.max_states = max_states;
        settings.set.clone_from(&self.set);
        to_python(py, &json!(self.call(py, |session| hexgym::solve(session, &settings))?))
    }

    /// Audits `mind`, or the game itself if there is none. `counts` holds the budget and the episodes of a match.
    #[expect(clippy::too_many_arguments, reason = "they are the keywords of `hexgym.audit`")]
    fn audit(
        &self,
        py: Python,
        game: &str,
        mind: Option<&str>,
        counts: [Option<u64>; 2],
        seed: u64,
        seat: Option<String>,
        against: Vec<String>,
        out: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let mut settings = AuditSettings::new(game);
        [settings.budget, settings.episodes] = counts;
        settings.seed = seed;
        settings.seat = seat;
        settings.against = against;
        settings.out = out;
        settings.set.clone_from(&self.set);
        let work = |session: &Session| match mind {
            Some(folder) if hexgym::holds_runs(session, folder) => {
                hexgym::audit_methods(session, &settings, folder)
                    .map(|(out, section)| section.json_in(Some(&out)))
            }
            Some(mind) => hexgym::audit_mind(session, &settings, mind).map(|audit| json!(audit)),
            None => hexgym::audit_game(session, &settings).map(|audit| json!(audit)),
        };
        to_python(py, &self.call_showing(py, Some(Bars::default()), work)?)
    }

    #[staticmethod]
    fn games() -> Vec<String> {
        Registry::default().games.list().map(|(name, _)| name.to_owned()).collect()
    }

    #[staticmethod]
    fn describe(py: Python, name: &str) -> PyResult<Py<PyAny>> {
        to_python(py, &hexgym::describe(&Registry::default(), name).map_err(exception)?.0)
    }
}

impl Library {
    fn match_settings(&self, game: &str, minds: Vec<String>, [episodes, seed]: [u64; 2]) -> MatchSettings {
        let mut settings = MatchSettings::new(game, minds, episodes);
        settings.seed = seed;
        settings.set.clone_from(&self.set);
        settings
    }

    /// Runs a function of the library so that Ctrl-C can stop it, and then issues its warnings as Python warnings.
    fn call<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Session) -> Result<T, hexgym::Error> + Send,
    ) -> PyResult<T> {
        self.call_showing(py, None, work)
    }

    /// Like `call`, and draws any `bars` if standard error is a terminal.
    fn call_showing<T: Send>(
        &self,
        py: Python,
        bars: Option<Bars>,
        work: impl FnOnce(&Session) -> Result<T, hexgym::Error> + Send,
    ) -> PyResult<T> {
        let mut minds = Vec::new();
        for (name, (mind, fingerprint)) in &self.minds {
            minds.push((name, MindArgument::of(mind.bind(py))?, fingerprint));
        }
        let (sender, warnings) = mpsc::channel();
        let result = interruptibly(py, |interrupter| {
            let mut session = interrupter.clone();
            session.threads = self.threads;
            session.observe(move |event| match event {
                Event::Warning(warning) => _ = sender.send(warning.to_owned()),
                _ => bars.iter().for_each(|bars| bars.show(event)),
            });
            for (name, mut given, fingerprint) in minds {
                if let MindArgument::Function(function) | MindArgument::Policy(Policy { function, .. }) =
                    &mut given
                {
                    let interrupter = interrupter.clone();
                    function.keep_going = Arc::new(move || !interrupter.is_interrupted());
                }
                session.registry_mut().add_outside_mind(name, "", fingerprint.clone(), move |request| {
                    given.load(request.minds, request.folder, request.game)
                });
            }
            work(&session).map_err(|error| match error {
                // `interruptibly` turns the fault back into the exception that the Python mind raised.
                hexgym::Error::Mind(cause) => Fault::raise(cause),
                other => exception(other),
            })
        })?;
        for warning in warnings.try_iter() {
            // A stack level of 2 points at the caller of `hexgym.train` and the like.
            py.import("warnings")?.call_method1("warn", (warning, py.None(), 2))?;
        }
        Ok(result)
    }
}

fn to_python(py: Python, value: &Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Null => Ok(py.None()),
        Value::Bool(flag) => flag.into_py_any(py),
        Value::Number(number) if number.is_f64() => number.as_f64().into_py_any(py),
        Value::Number(number) => number.as_i128().into_py_any(py),
        Value::String(text) => text.into_py_any(py),
        Value::Array(items) => {
            items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        }
        Value::Object(entries) => {
            let dict = PyDict::new(py);
            entries.iter().try_for_each(|(key, entry)| dict.set_item(key, to_python(py, entry)?))?;
            dict.into_py_any(py)
        }
    }
}
