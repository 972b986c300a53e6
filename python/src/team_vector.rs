//! The native environment behind `hexgym.ParallelVectorEnv`: many multi-agent games, stepped in one call that releases
//! the interpreter lock.

use crate::errors::{not_running, with_minds};
use crate::history::Reduced;
use crate::picture::Shown;
use crate::setup::{Draws, Setup};
use crate::team::{self, Roster, Team};
use crate::threads::Pool;
use crate::vector::{check_count, expect, table};
use hexgym::env::{Game, Status};
use numpy::{Element, PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyRuntimeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use std::sync::Arc;

/// How many games a thread takes at a time.
const PIECE: usize = 4;
/// The same against a policy, which answers for a piece in one call. Its batches then do not depend on the threads.
const PIECE_FOR_A_POLICY: usize = 64;

#[pyclass(module = "hexgym._native")]
pub struct TeamVector {
    roster: Arc<Roster>,
    teams: Vec<Team>,
    /// The observations, by game and agent. A step changes only the rows of agents that are free or have just died.
    #[pyo3(get)]
    observations: Py<PyArray3<f32>>,
    pool: Pool,
    /// The number of steps after which an episode is truncated.
    most_steps: Option<u64>,
    /// The random stream that only [`sample`](Self::sample) uses.
    draws: Draws,
}

/// The rewards, terminations and truncations, and an array for each key of the info.
type Report<'py> =
    (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<bool>>, Bound<'py, PyArray2<bool>>, Bound<'py, PyDict>);

type Arguments = (Py<Setup>, usize, Option<u64>, usize, Option<u64>);

/// Some games, each with its index and its agents' observations.
type Piece<'a> = &'a mut dyn Iterator<Item = (usize, (&'a mut Team, &'a mut [f32]))>;

#[pymethods]
impl TeamVector {
    #[new]
    fn new(
        setup: Bound<Setup>,
        count: usize,
        ticks: Option<u64>,
        threads: usize,
        most_steps: Option<u64>,
    ) -> PyResult<Self> {
        check_count(setup.get(), count)?;
        let (py, roster) = (setup.py(), Arc::new(Roster::new(setup.unbind(), ticks)?));
        let shape = [count, roster.members.len(), roster.members[0].observation.len()];
        // numpy's own function raises `MemoryError` for an array that is too large.
        let observations =
            py.import("numpy")?.call_method1("zeros", (shape, "float32"))?.cast_into()?.unbind();
        let (teams, pool) = (vec![Team::new(&roster); count], Pool::new(threads)?);
        Ok(Self { roster, teams, observations, pool, most_steps, draws: Draws::default() })
    }

    /// Resets the games that are `chosen`. A game with a seed starts that seed's first episode, and one without starts
    /// its next episode. Returns the info.
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u64>>,
        chosen: Vec<bool>,
    ) -> PyResult<Bound<'py, PyDict>> {
        expect(self.teams.len(), "seeds", seeds.len())?;
        expect(self.teams.len(), "entries of reset_mask", chosen.len())?;
        self.draws = seeds.iter().flatten().next().map_or(self.draws, |first| Draws(*first, 0));
        self.run(py, |roster, piece| {
            piece
                .filter(|(game, _)| chosen[*game])
                .try_for_each(|(game, (team, rows))| team.reset(roster, seeds[game], rows))
        })?;
        self.info(py)
    }

    /// Steps every game, given its agents' actions in turn. With `restart`, a game that is over ignores them and starts
    /// its next episode. If any action is refused, no game is stepped.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        restart: bool,
    ) -> PyResult<Report<'py>> {
        let (roster, actions, most_steps) = (self.roster.clone(), actions.as_slice()?, self.most_steps);
        expect(self.teams.len(), "rows of actions", actions.len() / roster.members.len())?;
        for (game, team) in self.teams.iter().enumerate() {
            if team.status.ok_or_else(not_running)? != Status::Running && !restart {
                return Err(PyRuntimeError::new_err(format!("game {game} is over: reset it")));
            }
        }
        for (game, (team, actions)) in
            self.teams.iter_mut().zip(actions.chunks_exact(roster.members.len())).enumerate()
        {
            for (place, &action) in actions.iter().enumerate() {
                team.actions[place] =
                    team.check(&roster, place, action, || format!("{} in game {game}", roster.name(place)))?;
            }
        }
        self.run(py, |roster, piece| {
            let mut together = Vec::new();
            for (_, (team, rows)) in piece {
                match team.is_running() {
                    true if team.env.seats().takes_questions() => together.push((team, rows)),
                    true => team.step(roster, most_steps, rows),
                    false => team.reset(roster, None, rows)?,
                }
            }
            Team::step_together(together, roster, most_steps);
            Ok(())
        })?;
        let rewards = self.by_agent(py, |team, all| {
            all.extend(roster.members.iter().map(|member| team.paid(member).reward))
        });
        let has = |status| {
            self.by_agent(py, |team, all| {
                all.resize(all.len() + roster.members.len(), team.status == Some(status))
            })
        };
        Ok((rewards, has(Status::Ended), has(Status::CutOff), self.info(py)?))
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let shape = [self.teams.len(), self.roster.members.len(), self.roster.members[0].continuing + 1];
        let mut masks = vec![false; shape.iter().product()];
        for (team, masks) in self.teams.iter().zip(masks.chunks_exact_mut(shape[1] * shape[2])) {
            masks
                .chunks_exact_mut(shape[2])
                .enumerate()
                .for_each(|(place, mask)| team.write_mask(place, mask));
        }
        PyArray1::from_vec(py, masks)
            .reshape(shape)?
            .call_method1(intern!(py, "view"), (numpy::dtype::<i8>(py),))
    }

    /// Samples a legal action uniformly for each agent of each game.
    fn sample<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray2<i64>> {
        let mut rng = self.draws.next();
        self.by_agent(py, |team, all| {
            all.extend(team.sample(&self.roster, &mut rng).map(|action| action as i64))
        })
    }

    /// The global state of each game.
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let Setup { game, faction, .. } = self.roster.setup.get();
        let mut values = vec![0.0; self.teams.len() * game.global_state_size()];
        for (team, row) in self.teams.iter().zip(values.chunks_exact_mut(game.global_state_size())) {
            team.status.ok_or_else(not_running)?;
            game.global_state(&team.env.position().state, *faction, row);
        }
        Ok(table(py, values, game.global_state_size()))
    }

    /// The result of `Single.show` for each game.
    fn show<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let show = |team: &Team| {
            team.status.ok_or_else(not_running)?;
            Shown { setup: self.roster.setup.get(), state: &team.env.position().state }.as_form(py, form)
        };
        self.teams.iter().map(show).collect()
    }

    fn __deepcopy__(&self, memo: Bound<PyAny>) -> PyResult<Self> {
        let observations = self.observations.bind(memo.py()).call_method0("copy")?.cast_into()?.unbind();
        let teams = with_minds(|| Ok(self.teams.clone()))?;
        Ok(Self { roster: self.roster.clone(), teams, observations, pool: self.pool.clone(), ..*self })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, Arguments, (Vec<team::Pickled>, Draws)> {
        let Roster { setup, ticks, .. } = &*self.roster;
        let arguments = (setup.clone_ref(py), self.teams.len(), *ticks, self.pool.threads, self.most_steps);
        (py.get_type::<Self>(), arguments, (self.teams.iter().map(Team::pickled).collect(), self.draws))
    }

    fn __setstate__(&mut self, py: Python, state: (Vec<team::Pickled>, Draws)) -> PyResult<()> {
        let mut observations = self.observations.bind(py).try_readwrite()?;
        let games =
            self.teams.iter_mut().zip(observations.as_slice_mut()?.chunks_mut(self.roster.observed()));
        self.draws = state.1;
        with_minds(|| {
            games.zip(state.0).for_each(|((team, rows), pickled)| team.replay(&self.roster, pickled, rows));
            Ok(())
        })
    }
}

impl TeamVector {
    /// Calls `work` with each piece of the games, without the interpreter lock.
    fn run(&mut self, py: Python, work: impl Fn(&Roster, Piece) -> PyResult<()> + Sync) -> PyResult<()> {
        let Self { roster, teams, observations, pool, .. } = self;
        let mut borrowed = observations.bind(py).try_readwrite()?;
        let (values, width) = (borrowed.as_slice_mut()?, roster.observed());
        let size = if roster.setup.get().seats.takes_questions() { PIECE_FOR_A_POLICY } else { PIECE };
        let each = |(index, (teams, rows)): (usize, (&mut [Team], &mut [f32]))| {
            work(roster, &mut (index * size..).zip(teams.iter_mut().zip(rows.chunks_mut(width))))
        };
        py.detach(|| {
            with_minds(|| match pool.threads {
                1 => {
                    teams.chunks_mut(size).zip(values.chunks_mut(size * width)).enumerate().try_for_each(each)
                }
                _ => pool.install(|| {
                    teams
                        .par_chunks_mut(size)
                        .zip(values.par_chunks_mut(size * width))
                        .enumerate()
                        .try_for_each(each)
                }),
            })
        })
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (info, first) = (PyDict::new(py), &self.roster.members[0]);
        info.set_item(intern!(py, "action_mask"), self.masks(py)?)?;
        info.set_item(
            intern!(py, "alive"),
            self.by_agent(py, |team, all| all.extend_from_slice(&team.active)),
        )?;
        info.set_item(
            intern!(py, "illegal"),
            self.by_agent(py, |team, all| all.extend(team.actions.iter().map(|action| action.1))),
        )?;
        info.set_item(intern!(py, "ticks"), self.by_game(py, |team| team.paid(first).ticks as i64))?;
        info.set_item(intern!(py, "discount"), self.by_game(py, |team| team.paid(first).discount))?;
        info.set_item(intern!(py, "won"), self.by_game(py, |team| team.has_won(self.roster.setup.get())))?;
        if self.roster.setup.get().seats.drawn().is_some() {
            info.set_item(
                intern!(py, "opponent"),
                self.by_game(py, |team| team.env.seats().drawn().unwrap_or(0) as i64),
            )?;
        }
        Ok(info)
    }

    fn by_game<'py, T: Element>(&self, py: Python<'py>, of: impl Fn(&Team) -> T) -> Bound<'py, PyArray1<T>> {
        PyArray1::from_iter(py, self.teams.iter().map(of))
    }

    /// An array with a row for each game, to which `add` appends a value for each agent.
    fn by_agent<'py, T: Element>(
        &self,
        py: Python<'py>,
        mut add: impl FnMut(&Team, &mut Vec<T>),
    ) -> Bound<'py, PyArray2<T>> {
        let mut values = Vec::with_capacity(self.teams.len() * self.roster.members.len());
        self.teams.iter().for_each(|team| add(team, &mut values));
        table(py, values, self.roster.members.len())
    }
}
