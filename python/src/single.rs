//! The native environment behind `hexgym.Env`.

use crate::errors::{not_running, with_minds};
use crate::games::Games;
use crate::history::{History, Reduced};
use crate::setup::Setup;
use hexgym::env::Game;
use numpy::PyArray1;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

#[pyclass(module = "hexgym._native")]
pub struct Single {
    setup: Py<Setup>,
    /// It is boxed because Python does not align its objects as vector columns need.
    games: Box<Games>,
}

/// The observation, the reward, terminated, truncated, and the info.
type Report<'py> = (Bound<'py, PyArray1<f32>>, f32, bool, bool, Bound<'py, PyDict>);

#[pymethods]
impl Single {
    #[new]
    fn new(setup: Py<Setup>) -> PyResult<Self> {
        Ok(Self { games: Box::new(Games::new(setup.get(), 1)?.remove(0)), setup })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: Option<u64>) -> PyResult<Report<'py>> {
        with_minds(|| self.games.reset(&self.setup.get().game, 1, |_| seed))?;
        self.report(py)
    }

    fn step<'py>(&mut self, py: Python<'py>, action: i64) -> PyResult<Report<'py>> {
        let (setup, games) = (self.setup.get(), &mut self.games);
        if games.block.results.over() != 0 {
            return Err(not_running());
        }
        let name = &setup.game.spec().agents[games.block.results.agents[0]].name;
        games.accept(setup, &[action], false, |_| name.clone())?;
        with_minds(|| {
            games.step(&setup.game, 1, None);
            Ok(())
        })?;
        self.report(py)
    }

    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        let mut mask = vec![false; self.games.role(self.setup.get()).actions.len()];
        self.games.block.results.legal[0].write_flags(&mut mask);
        PyArray1::from_iter(py, mask.into_iter().map(i8::from))
    }

    /// The game as a global state vector, as text or as pixels, when `form` is `state`, `ansi` or `rgb_array`.
    fn show<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Bound<'py, PyAny>> {
        self.games.show(py, self.setup.get(), 0, form)
    }

    fn __deepcopy__(&self, memo: Bound<PyAny>) -> PyResult<Self> {
        with_minds(|| Ok(Self { setup: self.setup.clone_ref(memo.py()), games: self.games.clone() }))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Py<Setup>,), Option<History>> {
        (py.get_type::<Self>(), (self.setup.clone_ref(py),), self.games.history(0))
    }

    fn __setstate__(&mut self, history: Option<History>) -> PyResult<()> {
        with_minds(|| self.games.replay(&self.setup.get().game, 0, history, None))
    }
}

impl Single {
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Report<'py>> {
        let (setup, results, info) = (self.setup.get(), &self.games.block.results, PyDict::new(py));
        let mut observation = vec![0.0; self.games.role(setup).observation_size()];
        self.games.observe(&setup.game, &mut observation)?;
        info.set_item(intern!(py, "action_mask"), self.mask(py))?;
        info.set_item(intern!(py, "agent"), results.agents[0])?;
        info.set_item(intern!(py, "ticks"), results.ticks[0])?;
        info.set_item(intern!(py, "discount"), results.discounts[0])?;
        info.set_item(intern!(py, "illegal"), self.games.illegal != 0)?;
        self.games
            .block
            .drawn(0)
            .into_iter()
            .try_for_each(|drawn| info.set_item(intern!(py, "opponent"), drawn))?;
        let observation = PyArray1::from_slice(py, &observation);
        Ok((observation, results.rewards[0], results.terminated != 0, results.truncated != 0, info))
    }
}
