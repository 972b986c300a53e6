//! Runs hexgym's commands for Python functions such as `hexgym.train`, and for the `hexgym` script.

use crate::errors::{InputError, exception};
use crate::mind::MindArgument;
use crate::threads::interruptibly;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::ffi::OsString;

/// Runs the `hexgym` command, and returns its exit code. `launcher` is the command line that starts another hexgym
/// process.
#[pyfunction]
pub fn command_line(py: Python, launcher: Vec<String>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| hexgym::command_line_through(&launcher, &hexgym::Registry::default(), arguments))
}

/// Runs a command, and returns its result as JSON and its warnings. `minds` maps each name that the arguments may
/// use to a Python mind and its fingerprint.
#[pyfunction]
pub fn run(
    py: Python,
    arguments: Vec<OsString>,
    minds: BTreeMap<String, (Bound<PyAny>, String)>,
) -> PyResult<(String, Vec<String>)> {
    let minds = minds
        .iter()
        .map(|(name, (mind, fingerprint))| Ok((name, MindArgument::of(mind)?, fingerprint)))
        .collect::<PyResult<Vec<_>>>()?;
    interruptibly(py, |host| {
        let mut registry = host.registry();
        for (name, mut given, fingerprint) in minds {
            if let MindArgument::Function(function) = &mut given {
                function.keep_going = std::sync::Arc::new(host.keep_going());
            }
            registry.add_outside_mind(name, "", fingerprint.clone(), move |request| {
                given.load(request.minds, request.folder, request.game)
            });
        }
        let mut output = host.run(&registry, &arguments).map_err(exception)?;
        Ok((output.results.pop().unwrap_or_default().to_string(), output.warnings))
    })
}

/// Converts a JSON value to TOML.
#[pyfunction]
pub fn toml_value(json: &str) -> PyResult<String> {
    let value = serde_json::from_str::<toml::Value>(json);
    Ok(value.map_err(|cause| InputError::new_err(format!("{json} has no TOML form: {cause}")))?.to_string())
}
