//! The native environment behind `hexgym.VectorEnv`: many games, stepped in one call that releases the interpreter
//! lock.

use crate::errors::with_minds;
use crate::games::Games;
use crate::history::{History, Reduced};
use crate::setup::{Draws, Setup};
use crate::threads::Pool;
use hexgym::env::gym::Results;
use hexgym::env::simd::LANES;
use hexgym::env::{AnyGame, Mask};
use numpy::ndarray::Array2;
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

/// The most agents in all games together.
const MOST_AGENTS: usize = 1 << 22;

#[pyclass(module = "hexgym._native")]
pub struct Vector {
    setup: Py<Setup>,
    blocks: Vec<Games>,
    count: usize,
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
        check_count(setup.get(), count)?;
        let blocks = Games::new(setup.get(), count)?;
        let role = blocks[0].role(setup.get());
        let (width, actions, pool) = (role.observation_size(), role.actions.len(), Pool::new(threads)?);
        Ok(Self { setup, blocks, count, pool, width, actions, most_steps, draws: Draws::default() })
    }

    /// Resets the games that are `chosen`. A game with a seed starts that seed's first episode, and one without
    /// starts its next episode. Here and in `step`, the observations go into `out`, or else into a new array.
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u64>>,
        chosen: Vec<bool>,
        out: Option<Bound<'py, PyArray2<f32>>>,
    ) -> PyResult<Report<'py>> {
        expect(self.count, "seeds", seeds.len())?;
        expect(self.count, "entries of reset_mask", chosen.len())?;
        if let Some(first) = seeds.iter().flatten().next() {
            self.draws = Draws(*first, 0);
        }
        self.run(py, out, |game, first, games| {
            let own: Mask = (0..games.count()).filter(|index| chosen[first + index]).collect();
            games.reset(game, own.bits(), |index| seeds[first + index])
        })
    }

    /// Steps every game. With `restart`, a game that is over ignores its action and starts its next episode. If any
    /// action is refused, no game is stepped.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        restart: bool,
        out: Option<Bound<'py, PyArray2<f32>>>,
    ) -> PyResult<Report<'py>> {
        let (actions, most_steps) = (actions.as_slice()?, self.most_steps);
        expect(self.count, "actions", actions.len())?;
        for ((first, games), actions) in (0..).step_by(LANES).zip(&mut self.blocks).zip(actions.chunks(LANES))
        {
            games.accept(self.setup.get(), actions, restart, |index| format!("game {}", first + index))?;
        }
        self.run(py, out, |game, _, games| {
            let over = games.block.results.over();
            games.step(game, games.block.all() & !over, most_steps);
            games.reset(game, over, |_| None)
        })
    }

    /// Starts the next episode of each game that is over, and updates `observations`. Returns the updated info.
    fn restart<'py>(&mut self, observations: Bound<'py, PyArray2<f32>>) -> PyResult<Bound<'py, PyDict>> {
        let reset = |game: &_, _, games: &mut Games| games.reset(game, games.block.results.over(), |_| None);
        Ok(self.run(observations.py(), Some(observations), reset)?.4)
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut masks = vec![false; self.count * self.actions];
        for (games, masks) in self.blocks.iter().zip(masks.chunks_mut(LANES * self.actions)) {
            games.block.results.write_masks(self.actions, masks);
        }
        table(py, masks, self.actions).call_method1(intern!(py, "view"), (numpy::dtype::<i8>(py),))
    }

    /// Samples a legal action uniformly for each game.
    fn sample<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let mut rng = self.draws.next();
        self.column(py, |results| &results.legal, |legal| legal.pick(&mut rng) as i64)
    }

    /// The result of `Single.show` for each game.
    fn show<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        (0..self.count)
            .map(|game| self.blocks[game / LANES].show(py, self.setup.get(), game % LANES, form))
            .collect()
    }

    fn __deepcopy__(&self, memo: Bound<PyAny>) -> PyResult<Self> {
        Ok(Self {
            setup: self.setup.clone_ref(memo.py()),
            blocks: with_minds(|| Ok(self.blocks.clone()))?,
            pool: self.pool.clone(),
            ..*self
        })
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Reduced<'py, (Py<Setup>, usize, usize, Option<usize>), Pickled> {
        let arguments = (self.setup.clone_ref(py), self.count, self.pool.threads, self.most_steps);
        let histories = (0..self.count).map(|game| self.blocks[game / LANES].history(game % LANES));
        (py.get_type::<Self>(), arguments, (histories.collect(), self.draws))
    }

    fn __setstate__(&mut self, state: Pickled) -> PyResult<()> {
        let histories;
        (histories, self.draws) = state;
        with_minds(|| {
            (0..self.count).zip(histories).try_for_each(|(game, history)| {
                self.blocks[game / LANES].replay(
                    &self.setup.get().game,
                    game % LANES,
                    history,
                    self.most_steps,
                )
            })
        })
    }
}

impl Vector {
    /// Calls `work` with each block and the index of its first game, and then builds the report for all games.
    fn run<'py>(
        &mut self,
        py: Python<'py>,
        out: Option<Bound<'py, PyArray2<f32>>>,
        work: impl Fn(&AnyGame, usize, &mut Games) -> PyResult<()> + Sync,
    ) -> PyResult<Report<'py>> {
        let observations = out.unwrap_or_else(|| PyArray2::zeros(py, [self.count, self.width], false));
        let mut borrowed = observations.try_readwrite()?;
        let (values, size) = (borrowed.as_slice_mut()?, LANES * self.width);
        expect(self.count, "rows of observations", values.len() / self.width)?;
        let Self { setup, blocks, pool, .. } = self;
        let game = &setup.get().game;
        let each = |(index, (games, rows)): (usize, (&mut Games, &mut [f32]))| {
            work(game, index * LANES, games)?;
            games.observe(game, rows)
        };
        py.detach(|| {
            with_minds(|| match pool.threads {
                1 => blocks.iter_mut().zip(values.chunks_mut(size)).enumerate().try_for_each(each),
                _ => pool.install(|| {
                    blocks.par_iter_mut().zip(values.par_chunks_mut(size)).enumerate().try_for_each(each)
                }),
            })
        })?;
        drop(borrowed);
        let info = PyDict::new(py);
        info.set_item(intern!(py, "action_mask"), self.masks(py)?)?;
        info.set_item(
            intern!(py, "agent"),
            self.column(py, |results| &results.agents, |agent| agent as i64),
        )?;
        info.set_item(intern!(py, "ticks"), self.column(py, |results| &results.ticks, |ticks| ticks as i64))?;
        info.set_item(intern!(py, "discount"), self.column(py, |results| &results.discounts, f64::from))?;
        info.set_item(intern!(py, "illegal"), self.flags(py, |games| games.illegal))?;
        if self.setup.get().seats.drawn().is_some() {
            let drawn = |game: usize| self.blocks[game / LANES].block.drawn(game % LANES).unwrap_or(0) as i64;
            info.set_item(intern!(py, "opponent"), PyArray1::from_iter(py, (0..self.count).map(drawn)))?;
        }
        Ok((
            observations,
            self.column(py, |results| &results.rewards, f64::from),
            self.flags(py, |games| games.block.results.terminated),
            self.flags(py, |games| games.block.results.truncated),
            info,
        ))
    }

    fn column<'py, T: Copy, U: Element>(
        &self,
        py: Python<'py>,
        of: impl Fn(&Results) -> &[T; LANES],
        mut convert: impl FnMut(T) -> U,
    ) -> Bound<'py, PyArray1<U>> {
        let mut values = Vec::with_capacity(self.count);
        for games in &self.blocks {
            values.extend(of(&games.block.results)[..games.count()].iter().map(|&value| convert(value)));
        }
        PyArray1::from_vec(py, values)
    }

    fn flags<'py>(&self, py: Python<'py>, of: impl Fn(&Games) -> u64) -> Bound<'py, PyArray1<bool>> {
        let mut flags = vec![false; self.count];
        for (games, flags) in self.blocks.iter().zip(flags.chunks_mut(LANES)) {
            Mask::from_bits(of(games)).write_flags(flags);
        }
        PyArray1::from_vec(py, flags)
    }
}

/// Refuses a number of games that would not fit in memory.
pub fn check_count(setup: &Setup, count: usize) -> PyResult<()> {
    let most = MOST_AGENTS / setup.seats.len();
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(PyValueError::new_err(format!("num_envs is {count}; for this game it must be from 1 to {most}")))
}

/// Refuses a list unless it has one entry for each of `count` games.
pub fn expect(count: usize, what: &str, found: usize) -> PyResult<()> {
    if found == count {
        return Ok(());
    }
    Err(PyValueError::new_err(format!("expected {count} {what}, one for each game, not {found}")))
}

/// Hands `values` to numpy as rows of `width`, without a copy.
pub fn table<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> Bound<'_, PyArray2<T>> {
    let rows = Array2::from_shape_vec((values.len() / width, width), values);
    PyArray2::from_owned_array(py, rows.expect("the values make whole rows"))
}
