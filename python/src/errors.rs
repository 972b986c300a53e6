//! hexgym's errors as Python's exceptions.

use hexgym::env::gym::{GymError, Origin};
use hexgym::env::{Action, Agent, Mask, Spec};
use hexgym::minds::Fault;
use pyo3::create_exception;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

create_exception!(hexgym, InputError, PyValueError, "A game, a mind, a setting or a file is wrong.");
create_exception!(hexgym, IllegalActionError, PyValueError, "An action that its mask rules out.");

pub fn exception(error: impl Into<hexgym::Error>) -> PyErr {
    match error.into() {
        hexgym::Error::Input(cause) => InputError::new_err(cause.to_string()),
        hexgym::Error::Interrupted(_) => PyKeyboardInterrupt::new_err(()),
        other => PyRuntimeError::new_err(other.to_string()),
    }
}

/// Runs `work`, in which minds may choose actions. An exception that a Python mind raises inside it is returned as
/// the error.
pub fn with_minds<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    Fault::catch(work).map_err(|Fault(cause)| {
        cause.downcast().map_or_else(|other| PyRuntimeError::new_err(other.to_string()), |raised| *raised)
    })?
}

pub fn not_running() -> PyErr {
    PyRuntimeError::new_err("no episode is running: call reset")
}

pub fn no_decision(_: GymError) -> PyErr {
    let most = Origin::MOST_EMPTY_EPISODES;
    InputError::new_err(format!("{most} episodes in a row ended before the caller had a decision"))
}

/// Checks that `action` is in `0..count`. `whose` names the actor for the error message.
#[inline]
pub fn in_space(action: i64, count: usize, whose: impl FnOnce() -> String) -> PyResult<Action> {
    usize::try_from(action).ok().filter(|&action| action < count).ok_or_else(|| {
        PyValueError::new_err(format!("action {action} for {} is not from 0 to {}", whose(), count - 1))
    })
}

/// The exception for an action that the mask rules out. The index after the role's last action is named `continue`,
/// which is also the only choice when `legal` is empty.
pub fn illegal(spec: &Spec, agent: Agent, action: Action, legal: Mask) -> PyErr {
    let name = |action: Action| spec.role_of(agent).actions.get(action).map_or("continue", String::as_str);
    let choices = if legal.is_empty() { vec!["continue"] } else { legal.iter().map(name).collect() };
    IllegalActionError::new_err(format!(
        "action {action} (`{}`) is not legal for {} now; it can {}",
        name(action),
        spec.agents[agent].name,
        choices.join(", ")
    ))
}

/// Issues a `UserWarning`.
pub fn warn(py: Python, message: String) -> PyResult<()> {
    py.import("warnings")?.call_method1("warn", (message,)).map(drop)
}
