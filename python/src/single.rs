//! The native environment behind `hexgym.Env`.

use crate::errors::{not_running, with_minds};
use crate::history::History;
use crate::learner::{Learner, Reduced};
use crate::picture::Shown;
use crate::setup::Setup;
use hexgym::env::Game;
use numpy::PyArray1;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

#[pyclass(module = "hexgym._native")]
pub struct Single {
    setup: Py<Setup>,
    learner: Learner,
}

/// The observation, the reward, terminated, truncated, and the info.
type Report<'py> = (Bound<'py, PyArray1<f32>>, f32, bool, bool, Bound<'py, PyDict>);

#[pymethods]
impl Single {
    #[new]
    fn new(setup: Py<Setup>) -> PyResult<Self> {
        Ok(Self { learner: Learner::new(setup.get())?, setup })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: Option<u64>) -> PyResult<Report<'py>> {
        with_minds(|| self.learner.reset(seed))?;
        self.report(py)
    }

    fn step<'py>(&mut self, py: Python<'py>, action: i64) -> PyResult<Report<'py>> {
        let (setup, learner) = (self.setup.get(), &mut self.learner);
        let whose = || setup.game.spec().agents[learner.env.agent()].name.clone();
        let action = learner.now.check(setup, action, learner.env.role().actions.len(), whose)?;
        with_minds(|| {
            learner.step(action);
            Ok(())
        })?;
        self.report(py)
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        let mut mask = vec![false; self.learner.env.role().actions.len()];
        self.learner.now.legal.write_flags(&mut mask);
        PyArray1::from_iter(py, mask.into_iter().map(i8::from))
    }

    /// The game as a global state vector, as text or as pixels, when `form` is `state`, `ansi` or `rgb_array`.
    fn show<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Bound<'py, PyAny>> {
        Shown::of_learner(self.setup.get(), &self.learner)?.as_form(py, form)
    }

    fn __deepcopy__(&self, memo: Bound<PyAny>) -> Self {
        Self { setup: self.setup.clone_ref(memo.py()), learner: self.learner.clone() }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Py<Setup>,), Option<History>> {
        (py.get_type::<Self>(), (self.setup.clone_ref(py),), self.learner.history())
    }

    fn __setstate__(&mut self, history: Option<History>) -> PyResult<()> {
        with_minds(|| {
            self.learner.relive(&self.setup.get().game, history);
            Ok(())
        })
    }
}

impl Single {
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Report<'py>> {
        let (learner, info) = (&self.learner, PyDict::new(py));
        let step = learner.now.last.ok_or_else(not_running)?;
        let mut observation = vec![0.0; learner.env.role().observation_size()];
        learner.observe(&self.setup.get().game, &mut observation);
        info.set_item(intern!(py, "action_mask"), self.mask(py))?;
        info.set_item(intern!(py, "agent"), learner.env.agent())?;
        info.set_item(intern!(py, "ticks"), step.ticks)?;
        info.set_item(intern!(py, "discount"), step.discount)?;
        info.set_item(intern!(py, "illegal"), learner.now.illegal)?;
        Ok((PyArray1::from_slice(py, &observation), step.reward, step.terminated, step.truncated, info))
    }
}
