//! The native environment behind the PettingZoo, SMAC and RLlib interfaces. It presents a [`Team`] as dictionaries keyed
//! by agent name.

use crate::errors::{exception, not_running, with_minds};
use crate::history::{History, Reduced};
use crate::picture::Shown;
use crate::setup::{Draws, Setup};
use crate::team::{Member, Roster, Team};
use crate::vector::table;
use hexgym::env::input::unknown;
use hexgym::env::{Action, Mask, Status};
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::sync::Arc;

#[pyclass(module = "hexgym._native")]
#[derive(Clone)]
pub struct Parallel {
    players: Arc<Players>,
    team: Team,
    observations: Vec<f32>,
    /// The random stream that only [`sample`](Self::sample) uses.
    draws: Draws,
}

/// The caller's agents, with their names as Python's objects.
struct Players {
    roster: Roster,
    names: Vec<Py<PyString>>,
    /// Maps each agent's name to its index in the roster.
    by_name: Py<PyDict>,
    /// Two templates, which map every name to `False` and to 0.0. Copying a dictionary is faster than filling one.
    blanks: [Py<PyDict>; 2],
}

/// The observations, rewards, terminations, truncations and infos.
type Report<'py> = [Bound<'py, PyDict>; 5];

/// The pickled state: the team's, and then the random stream of `sample`.
type Pickled = (Option<History>, u64, bool, Draws);

#[pymethods]
impl Parallel {
    #[new]
    fn new(setup: Bound<Setup>, ticks: Option<u64>) -> PyResult<Self> {
        let (py, roster) = (setup.py(), Roster::new(setup.unbind(), ticks)?);
        let ([by_name, flags, rewards], mut names) = ([(); 3].map(|()| PyDict::new(py)), Vec::new());
        for place in 0..roster.members.len() {
            let name = PyString::intern(py, roster.name(place));
            by_name.set_item(&name, place)?;
            flags.set_item(&name, false)?;
            rewards.set_item(&name, 0.0)?;
            names.push(name.unbind());
        }
        let (team, observations) = (Team::new(&roster), vec![0.0; roster.observed()]);
        let players =
            Players { roster, names, by_name: by_name.unbind(), blanks: [flags.unbind(), rewards.unbind()] };
        Ok(Self { players: Arc::new(players), team, observations, draws: Draws::default() })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: Option<u64>) -> PyResult<Report<'py>> {
        with_minds(|| self.team.reset(&self.players.roster, seed, &mut self.observations))?;
        self.draws = seed.map_or(self.draws, |seed| Draws(seed, 0));
        self.report(py)
    }

    /// Runs one step. An agent that is not free may be left out of `actions`. The episode is truncated after
    /// `most_steps` steps.
    fn step<'py>(&mut self, actions: Bound<'py, PyDict>, most_steps: Option<u64>) -> PyResult<Report<'py>> {
        let Players { roster, names, .. } = &*self.players;
        let mut chosen = vec![None; names.len()];
        for (place, (name, action)) in actions.iter().enumerate() {
            // Callers nearly always reuse our key order and our string objects, so an identity test avoids the
            // lookup.
            let in_order = names.get(place).is_some_and(|own| name.is(own));
            let place = if in_order { place } else { self.players.place_of(&name)? };
            chosen[place] = Some(self.read(place, &action)?);
        }
        if !self.running() {
            return Err(not_running());
        }
        for (place, (member, chosen)) in roster.members.iter().zip(chosen).enumerate() {
            if chosen.is_none() && !self.team.legal[place].is_empty() {
                return Err(PyValueError::new_err(format!("{} is free, and has no action", names[place])));
            }
            self.team.actions[place] = chosen.unwrap_or((member.continuing, false));
        }
        with_minds(|| {
            self.team.step(roster, most_steps, &mut self.observations);
            Ok(())
        })?;
        self.report(actions.py())
    }

    /// Validates one agent's action as `step` would, and returns it as an `int`.
    fn check(&self, agent: Bound<PyAny>, action: Bound<PyAny>) -> PyResult<Action> {
        Ok(self.read(self.players.place_of(&agent)?, &action)?.0)
    }

    /// Whether an episode is running.
    #[getter]
    fn running(&self) -> bool {
        self.team.is_running()
    }

    /// Whether the caller's faction has won.
    #[getter]
    fn won(&self) -> bool {
        self.team.has_won(self.players.roster.setup.get())
    }

    /// The names of the agents that must choose an action now.
    #[getter]
    fn free(&self) -> Vec<&Py<PyString>> {
        let members = self.players.names.iter().zip(&self.team.legal);
        members.filter(|(_, legal)| self.running() && !legal.is_empty()).map(|(name, _)| name).collect()
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let masks = PyDict::new(py);
        (0..)
            .zip(&self.players.names)
            .try_for_each(|(place, name)| masks.set_item(name, self.mask(py, place)))?;
        Ok(masks)
    }

    /// Samples a legal action uniformly for each agent.
    fn sample<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (actions, rng) = (self.players.blanks[0].bind(py).copy()?, &mut self.draws.next());
        let mut sampled = self.players.names.iter().zip(self.team.sample(&self.players.roster, rng));
        sampled.try_for_each(|(name, action)| actions.set_item(name, action))?;
        Ok(actions)
    }

    /// The game as a global state vector, as text or as pixels. See `Single.show`.
    fn show<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Bound<'py, PyAny>> {
        self.team.status.ok_or_else(not_running)?;
        Shown { setup: self.players.roster.setup.get(), state: &self.team.env.position().state }
            .as_form(py, form)
    }

    fn __deepcopy__(&self, _memo: Bound<PyAny>) -> PyResult<Self> {
        with_minds(|| Ok(self.clone()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Py<Setup>, Option<u64>), Pickled> {
        let (Roster { setup, ticks, .. }, (history, steps, running)) =
            (&self.players.roster, self.team.pickled());
        (py.get_type::<Self>(), (setup.clone_ref(py), *ticks), (history, steps, running, self.draws))
    }

    fn __setstate__(&mut self, state: Pickled) -> PyResult<()> {
        let (history, steps, running, draws) = state;
        self.draws = draws;
        with_minds(|| {
            self.team.replay(&self.players.roster, (history, steps, running), &mut self.observations);
            Ok(())
        })
    }
}

impl Players {
    fn place_of(&self, name: &Bound<PyAny>) -> PyResult<usize> {
        let stray =
            || exception(unknown("agent", &name.to_string(), self.names.iter().map(ToString::to_string)));
        self.by_name.bind(name.py()).get_item(name)?.ok_or_else(stray)?.extract()
    }
}

impl Parallel {
    #[inline]
    fn read(&self, place: usize, action: &Bound<PyAny>) -> PyResult<(Action, bool)> {
        let name = &self.players.names[place];
        let not_whole =
            |_| PyTypeError::new_err(format!("the action for {name} must be an integer, not {action:?}"));
        self.team
            .check(&self.players.roster, place, action.extract().map_err(not_whole)?, || name.to_string())
    }

    fn mask<'py>(&self, py: Python<'py>, place: usize) -> Bound<'py, PyArray1<i8>> {
        let (continuing, mut mask) =
            (self.players.roster.members[place].continuing, [false; Mask::CAPACITY + 1]);
        self.team.write_mask(place, &mut mask[..=continuing]);
        PyArray1::from_slice(py, &mask.map(i8::from)[..=continuing])
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Report<'py>> {
        let (Players { roster, names, blanks, .. }, team) = (&*self.players, &self.team);
        let [flags, rewards] = blanks.each_ref().map(|blank| blank.bind(py));
        let report = [flags.copy()?, rewards.copy()?, flags.copy()?, flags.copy()?, flags.copy()?];
        let [observations, rewards, terminations, truncations, infos] = &report;
        let (mask_key, illegal_key) = (intern!(py, "action_mask"), intern!(py, "illegal"));
        let (paid, mut first) = (team.paid(&roster.members[0]), 0);
        let alike = |a: &Member, b: &Member| {
            a.continuing == b.continuing && a.observation.len() == b.observation.len()
        };
        for role in roster.members.chunk_by(alike) {
            let (continuing, width) = (role[0].continuing, role[0].observation.len());
            // Creating arrays is most of the cost, so within a step the busy agents share one mask array and the
            // dead share one zero observation.
            let (usual, forced) =
                (PyDict::new(py), (0..continuing + 1).map(|action| i8::from(action == continuing)));
            usual.set_item(mask_key, PyArray1::from_iter(py, forced))?;
            usual.set_item(intern!(py, "ticks"), paid.ticks)?;
            usual.set_item(intern!(py, "discount"), paid.discount)?;
            usual.set_item(illegal_key, false)?;
            team.env
                .seats()
                .drawn()
                .into_iter()
                .try_for_each(|drawn| usual.set_item(intern!(py, "opponent"), drawn))?;
            let mut living = Vec::with_capacity(role.len() * width);
            for (member, _) in role.iter().zip(&team.active[first..]).filter(|(_, active)| **active) {
                living.extend_from_slice(&self.observations[member.observation.clone()]);
            }
            let (mut rows, nothing) =
                (table(py, living, width).try_iter()?, PyArray1::<f32>::zeros(py, width, false));
            for (place, member) in (first..).zip(role) {
                let (name, info) = (&names[place], usual.copy()?);
                if !team.legal[place].is_empty() {
                    info.set_item(mask_key, self.mask(py, place))?;
                }
                if team.actions[place].1 {
                    info.set_item(illegal_key, true)?;
                }
                if team.paid(member).reward != 0.0 {
                    rewards.set_item(name, team.paid(member).reward)?;
                }
                match team.status {
                    Some(Status::Ended) => terminations.set_item(name, true)?,
                    Some(Status::CutOff) => truncations.set_item(name, true)?,
                    _ => {}
                }
                let own = if team.active[place] { rows.next().transpose()? } else { None };
                observations.set_item(name, own.as_ref().unwrap_or(nothing.as_any()))?;
                infos.set_item(name, info)?;
            }
            first += role.len();
        }
        Ok(report)
    }
}
