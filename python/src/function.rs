//! A Python function as a mind.

use crate::errors::{InputError, illegal, in_space};
use hexgym::env::input::{self, unknown};
use hexgym::env::{Action, Agent, Mask, Mind, Rng, Spec, View};
use hexgym::minds::{AnyMind, Blueprint, Fault};
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyString;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone)]
pub struct Function {
    /// The function. The mutex keeps calls from overlapping, since a model is seldom thread-safe and may release
    /// the interpreter lock while it runs.
    pub callable: Arc<Mutex<Py<PyAny>>>,
    /// Returns `false` after Ctrl-C. It is checked before every call, because commands check only between jobs, and
    /// a slow function can make one job last for minutes.
    pub keep_going: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Blueprint for Function {
    fn bind(&self, spec: &Spec, agent: Agent) -> input::Result<AnyMind> {
        Ok(AnyMind::new(Calling { function: self.clone(), spec: Arc::new(spec.clone()), agent }))
    }
}

/// A function bound to one agent.
#[derive(Clone)]
struct Calling {
    function: Function,
    spec: Arc<Spec>,
    agent: Agent,
}

/// What a function or a policy chose: one action, or an unnormalised probability for each action.
#[derive(Clone)]
pub enum Answer {
    One(Action),
    Weights(Vec<f32>),
}

impl Answer {
    pub fn read(answer: &Bound<PyAny>, spec: &Spec, agent: Agent, legal: Mask) -> PyResult<Self> {
        let names = &spec.role_of(agent).actions;
        let action = if let Ok(name) = answer.cast::<PyString>() {
            let name = name.to_str()?;
            let found = names.iter().position(|known| known == name);
            found.ok_or_else(|| InputError::new_err(unknown("action", name, names).to_string()))?
        } else if let Ok(index) = answer.extract() {
            in_space(index, names.len(), || "a function's answer".to_owned())?
        } else {
            return read_weights(answer, names.len(), legal).map(Self::Weights);
        };
        if legal.contains(action) { Ok(Self::One(action)) } else { Err(illegal(spec, agent, action, legal)) }
    }

    pub fn action(self, legal: Mask, rng: &mut Rng) -> Action {
        match self {
            Self::One(action) => action,
            Self::Weights(weights) => legal.draw(&weights, rng),
        }
    }

    pub fn chances(self, legal: Mask, chances: &mut [f64]) -> bool {
        match self {
            Self::One(action) => Mask::EMPTY.with(action, true).share_evenly(chances),
            Self::Weights(weights) => legal.share_by(&weights, chances),
        }
    }
}

impl Function {
    /// Runs `call` on the Python object, while no other thread does. An exception unwinds as a [`Fault`].
    pub fn with<T>(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> T {
        if !(self.keep_going)() {
            Fault::raise("interrupted");
        }
        let result = Python::attach(|py| {
            call(self.callable.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner).bind(py))
        });
        result.unwrap_or_else(|raised| Fault::raise(raised))
    }
}

impl Calling {
    fn ask(&self, view: &dyn View) -> Answer {
        let (role, legal) = (self.spec.role_of(self.agent), view.legal());
        let mut observation = vec![0.0; role.observation_size()];
        role.observe(|sense| view.sense(sense), &mut observation);
        self.function.with(|callable| {
            let (py, mask) =
                (callable.py(), (0..role.actions.len()).map(|action| i8::from(legal.contains(action))));
            let answer =
                callable.call1((PyArray1::from_vec(py, observation), PyArray1::from_iter(py, mask)))?;
            Answer::read(&answer, &self.spec, self.agent, legal)
        })
    }
}

/// Reads the numbers in a list, an array or a tensor.
pub fn numbers(given: &Bound<PyAny>) -> PyResult<Vec<f32>> {
    given.call_method0("tolist").as_ref().unwrap_or(given).extract()
}

fn read_weights(answer: &Bound<PyAny>, count: usize, legal: Mask) -> PyResult<Vec<f32>> {
    let Ok(weights) = numbers(answer) else {
        return Err(PyTypeError::new_err(format!(
            "a function must answer with an action, its name, or a probability for each action, not {answer:?}"
        )));
    };
    let problem = if weights.len() != count {
        format!("{} probabilities for {count} actions", weights.len())
    } else if weights.iter().any(|weight| !weight.is_finite() || *weight < 0.0) {
        "a probability that is negative or not finite".to_owned()
    } else if legal.iter().all(|action| weights[action] == 0.0) {
        "no probability for any legal action".to_owned()
    } else {
        return Ok(weights);
    };
    Err(PyValueError::new_err(format!("a function answered with {problem}: {weights:?}")))
}

impl Mind for Calling {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        self.ask(view).action(view.legal(), rng)
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.ask(view).chances(view.legal(), chances)
    }
}
