//! The native environment behind `hexgym.VectorEnv`: many games, stepped in one call that releases the interpreter
//! lock.

use crate::errors::{in_space, not_running, with_minds};
use crate::history::History;
use crate::learner::{Learner, LearnerPosition, Reduced};
use crate::picture::Shown;
use crate::setup::{Draws, Setup};
use crate::threads::Pool;
use hexgym::env::AnyGame;
use hexgym::env::gym::Step;
use numpy::ndarray::Array2;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray1, PyReadwriteArray2};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

/// The most agents in all games together.
const MOST_AGENTS: usize = 1 << 22;
/// The fewest games that are worth handing to a thread.
const SHARE: usize = 32;

#[pyclass(module = "hexgym._native")]
pub struct Vector {
    setup: Py<Setup>,
    learners: Vec<Learner>,
    /// A contiguous copy of each learner's `now`, since reading it from the learners would miss the cache at every
    /// one.
    positions: Vec<LearnerPosition>,
    pool: Pool,
    /// The length of one observation.
    width: usize,
    /// The size of the action space.
    actions: usize,
    /// The number of steps after which an episode is truncated.
    most_steps: Option<usize>,
    /// The random stream that only [`sample`](Self::sample) uses.
    draws: Draws,
}

/// What one game is to do.
#[derive(Clone, Copy)]
enum VectorRequest {
    Nothing,
    Reset(Option<u64>),
    /// The action, and the most steps that the episode may have.
    Act(usize, Option<usize>),
}

impl VectorRequest {
    #[inline]
    fn carry_out(
        self,
        game: &AnyGame,
        learner: &mut Learner,
        now: &mut LearnerPosition,
        observation: &mut [f32],
    ) -> PyResult<()> {
        // If a mind fails below, this stays `None`, which marks the game as not running.
        now.last = None;
        match self {
            Self::Nothing => learner.now.last.map(drop).ok_or_else(not_running)?,
            Self::Reset(seed) => learner.reset(seed)?,
            Self::Act(action, most_steps) => {
                learner.step(action);
                learner.limit_to(most_steps);
            }
        }
        learner.observe(game, observation);
        *now = learner.now;
        Ok(())
    }
}

/// The observations, rewards, terminations and truncations, and an array for each key of the info.
type Report<'py> = (
    Bound<'py, PyArray2<f32>>,
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyDict>,
);

/// The pickled state: each game's history, and the random stream of `sample`.
type Pickled = (Vec<Option<History>>, Draws);

#[pymethods]
impl Vector {
    #[new]
    #[pyo3(signature = (setup, count, threads, most_steps = None))]
    fn new(setup: Py<Setup>, count: usize, threads: usize, most_steps: Option<usize>) -> PyResult<Self> {
        let (learner, most) = (Learner::new(setup.get())?, MOST_AGENTS / setup.get().seats.len());
        if !(1..=most).contains(&count) {
            return Err(PyValueError::new_err(format!(
                "num_envs is {count}; for this game it must be from 1 to {most}"
            )));
        }
        let (width, actions) = (learner.env.role().observation_size(), learner.env.role().actions.len());
        Ok(Self {
            setup,
            positions: vec![learner.now; count],
            learners: vec![learner; count],
            pool: Pool::new(threads)?,
            width,
            actions,
            most_steps,
            draws: Draws::default(),
        })
    }

    /// Resets the games that are `chosen`. A game with a seed starts that seed's first episode, and one without
    /// starts its next episode.
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u64>>,
        chosen: Vec<bool>,
    ) -> PyResult<Report<'py>> {
        self.expect("seeds", seeds.len())?;
        self.expect("entries of reset_mask", chosen.len())?;
        if let Some(first) = seeds.iter().flatten().next() {
            self.draws = Draws(*first, 0);
        }
        let request =
            |(seed, chosen)| if chosen { VectorRequest::Reset(seed) } else { VectorRequest::Nothing };
        self.carry_out(py, &seeds.into_iter().zip(chosen).map(request).collect::<Vec<_>>())
    }

    /// Steps every game. With `restart`, a game that is over ignores its action and starts its next episode. If any
    /// action is refused, no game is stepped.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        restart: bool,
    ) -> PyResult<Report<'py>> {
        let (setup, actions) = (self.setup.get(), actions.as_array());
        self.expect("actions", actions.len())?;
        let mut requests = Vec::with_capacity(actions.len());
        for (index, (now, &action)) in self.positions.iter().zip(actions).enumerate() {
            let whose = || format!("game {index}");
            requests.push(match now.over() {
                true if restart => {
                    in_space(action, self.actions, whose).map(|_| VectorRequest::Reset(None))?
                }
                true => return Err(PyRuntimeError::new_err(format!("game {index} is over: reset it"))),
                false => VectorRequest::Act(now.check(setup, action, self.actions, whose)?, self.most_steps),
            });
        }
        self.carry_out(py, &requests)
    }

    /// Starts the next episode of each game that is over, and overwrites its row of `observations`. Returns the
    /// updated info.
    fn restart<'py>(
        &mut self,
        py: Python<'py>,
        mut observations: PyReadwriteArray2<f32>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (game, rows) = (&self.setup.get().game, observations.as_slice_mut()?.chunks_mut(self.width));
        let mut over =
            self.positions.iter_mut().zip(&mut self.learners).zip(rows).filter(|((now, _), _)| now.over());
        py.detach(|| {
            with_minds(|| {
                over.try_for_each(|((now, learner), row)| {
                    VectorRequest::Reset(None).carry_out(game, learner, now, row)
                })
            })
        })?;
        self.info(py)
    }

    fn masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<i8>> {
        let mut masks = vec![false; self.positions.len() * self.actions];
        masks
            .chunks_mut(self.actions)
            .zip(&self.positions)
            .for_each(|(mask, now)| now.legal.write_flags(mask));
        table(py, masks.into_iter().map(i8::from).collect(), self.actions)
    }

    /// Samples a legal action uniformly for each game.
    fn sample<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let rng = &mut self.draws.next();
        PyArray1::from_iter(py, self.positions.iter().map(|now| now.legal.pick(rng) as i64))
    }

    /// The result of `Single.show` for each game.
    fn show<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.learners
            .iter()
            .map(|learner| Shown::of_learner(self.setup.get(), learner)?.as_form(py, form))
            .collect()
    }

    fn __deepcopy__(&self, memo: Bound<PyAny>) -> Self {
        let Self { setup, learners, pool, .. } = self;
        Self {
            setup: setup.clone_ref(memo.py()),
            learners: learners.clone(),
            positions: self.positions.clone(),
            pool: pool.clone(),
            ..*self
        }
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Reduced<'py, (Py<Setup>, usize, usize, Option<usize>), Pickled> {
        let arguments = (self.setup.clone_ref(py), self.learners.len(), self.pool.threads, self.most_steps);
        (py.get_type::<Self>(), arguments, (self.learners.iter().map(Learner::history).collect(), self.draws))
    }

    fn __setstate__(&mut self, state: Pickled) -> PyResult<()> {
        let histories;
        (histories, self.draws) = state;
        with_minds(|| {
            for (learner, history) in self.learners.iter_mut().zip(histories) {
                learner.relive(&self.setup.get().game, history);
                learner.limit_to(self.most_steps);
            }
            self.positions = self.learners.iter().map(|learner| learner.now).collect();
            Ok(())
        })
    }
}

impl Vector {
    fn expect(&self, what: &str, found: usize) -> PyResult<()> {
        let count = self.learners.len();
        if found == count {
            Ok(())
        } else {
            Err(PyValueError::new_err(format!("expected {count} {what}, one for each game, not {found}")))
        }
    }

    fn carry_out<'py>(&mut self, py: Python<'py>, requests: &[VectorRequest]) -> PyResult<Report<'py>> {
        let Self { setup, learners, positions, pool, width, .. } = self;
        let (game, mut observations) = (&setup.get().game, vec![0.0; requests.len() * *width]);
        let all = || {
            if pool.threads == 1 {
                let mut games =
                    requests.iter().zip(learners).zip(positions).zip(observations.chunks_mut(*width));
                return games.try_for_each(|(((request, learner), now), row)| {
                    request.carry_out(game, learner, now, row)
                });
            }
            let games = (requests, learners, positions, observations.par_chunks_mut(*width))
                .into_par_iter()
                .with_min_len(SHARE);
            pool.install(|| {
                games.try_for_each(|(request, learner, now, row)| request.carry_out(game, learner, now, row))
            })
        };
        py.detach(|| with_minds(all))?;
        Ok((
            table(py, observations, self.width),
            self.column(py, |_, step| step.reward.into()),
            self.column(py, |_, step| step.terminated),
            self.column(py, |_, step| step.truncated),
            self.info(py)?,
        ))
    }

    fn column<'py, T: Element>(
        &self,
        py: Python<'py>,
        of: impl Fn(&LearnerPosition, Step) -> T,
    ) -> Bound<'py, PyArray1<T>> {
        PyArray1::from_iter(py, self.positions.iter().map(|now| of(now, now.last.unwrap_or_default())))
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let info = PyDict::new(py);
        info.set_item(intern!(py, "action_mask"), self.masks(py))?;
        info.set_item(intern!(py, "agent"), self.column(py, |now, _| now.agent as i64))?;
        info.set_item(intern!(py, "ticks"), self.column(py, |_, step| step.ticks as i64))?;
        info.set_item(intern!(py, "discount"), self.column(py, |_, step| f64::from(step.discount)))?;
        info.set_item(intern!(py, "illegal"), self.column(py, |now, _| now.illegal))?;
        Ok(info)
    }
}

/// Hands `values` to numpy as rows of `width`, without a copy.
pub fn table<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> Bound<'_, PyArray2<T>> {
    let rows = Array2::from_shape_vec((values.len() / width, width), values);
    PyArray2::from_owned_array(py, rows.expect("the values make whole rows"))
}
