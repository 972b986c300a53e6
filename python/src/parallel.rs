//! The native environment behind the PettingZoo and SMAC interfaces. It presents a [`MultiEnv`] as dictionaries keyed
//! by agent name.

use crate::errors::{exception, in_space, no_decision, not_running, with_minds};
use crate::history::{History, Reduced, replay_turn};
use crate::picture::Shown;
use crate::setup::{Draws, Setup};
use crate::vector::table;
use hexgym::env::gym::MultiEnv;
use hexgym::env::input::unknown;
use hexgym::env::{Action, Agent, AnyGame, Game, Mask, Outcome, Status};
use hexgym::minds::AnyMind;
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::ops::Range;
use std::sync::Arc;

const MOST_TICKS: u64 = 1_000_000;

#[pyclass(module = "hexgym._native")]
#[derive(Clone)]
pub struct Parallel {
    players: Arc<Players>,
    env: MultiEnv<AnyGame, AnyMind>,
    /// The length of every step in ticks, if it is fixed.
    ticks: Option<u64>,
    /// The action mask of each of the caller's agents. An empty mask means that only `continue` is legal.
    legal: Vec<Mask>,
    /// Whether each agent is still in the game.
    active: Vec<bool>,
    /// Each agent's observation at its last decision, concatenated.
    observations: Vec<f32>,
    /// Each agent's action in the last step, and whether that action was illegal.
    actions: Vec<(Action, bool)>,
    /// The actions since the reset of the agents that were free (due to act), which a pickle replays.
    taken: Vec<u8>,
    /// The number of steps since the reset.
    steps: u64,
    /// See [`History::old_turns`].
    old_turns: u64,
    /// The episode's status. It is `None` before the first reset, and after a mind has failed.
    status: Option<Status>,
    /// The random stream that only [`sample`](Self::sample) uses.
    draws: Draws,
}

/// The caller's agents.
struct Players {
    setup: Py<Setup>,
    members: Vec<Member>,
    /// For each agent of the game that the caller plays, its index in `members`.
    places: Vec<usize>,
    /// Maps each agent's name to its index in `members`.
    by_name: Py<PyDict>,
    /// Two templates, which map every name to `False` and to 0.0. Copying a dictionary is faster than filling one.
    blanks: [Py<PyDict>; 2],
}

struct Member {
    agent: Agent,
    name: Py<PyString>,
    faction: usize,
    /// The index of the extra action `continue`, which follows the role's own actions.
    continuing: Action,
    /// The range that its observation occupies in `Parallel::observations`.
    observation: Range<usize>,
}

/// The observations, rewards, terminations, truncations and infos.
type Report<'py> = [Bound<'py, PyDict>; 5];

/// The pickled state: the history, the number of steps, whether the episode is running, and the random stream of
/// `sample`.
type Pickled = (Option<History>, u64, bool, Draws);

#[pymethods]
impl Parallel {
    #[new]
    fn new(setup: Bound<Setup>, ticks: Option<u64>) -> PyResult<Self> {
        let (py, own, spec) = (setup.py(), setup.get().own_agents(), setup.get().game.spec());
        if let Some(ticks) = ticks.filter(|ticks| !(1..=MOST_TICKS).contains(ticks)) {
            return Err(PyValueError::new_err(format!(
                "ticks is {ticks}; it must be from 1 to {MOST_TICKS}"
            )));
        } else if ticks > Some(1) && own.iter().any(|&agent| spec.role_of(agent).pause.is_none()) {
            return Err(PyValueError::new_err(format!(
                "nobody can wait in {}, so ticks must be 1",
                spec.name
            )));
        }
        let (mut members, mut places, mut values) = (Vec::new(), vec![0; spec.agents.len()], 0);
        let [by_name, flags, rewards] = [(); 3].map(|()| PyDict::new(py));
        for (place, agent) in own.into_iter().enumerate() {
            let (seat, role) = (&spec.agents[agent], spec.role_of(agent));
            let (name, observation) =
                (PyString::intern(py, &seat.name), values..values + role.observation_size());
            by_name.set_item(&name, place)?;
            flags.set_item(&name, false)?;
            rewards.set_item(&name, 0.0)?;
            (places[agent], values) = (place, observation.end);
            members.push(Member {
                agent,
                name: name.unbind(),
                faction: seat.faction,
                continuing: role.actions.len(),
                observation,
            });
        }
        let Setup { game, seats, discount, shaping, .. } = setup.get();
        let env = MultiEnv::seated(game.clone(), seats.clone(), ticks).with_rewards(*discount, *shaping);
        let (count, blanks) = (members.len(), [flags.unbind(), rewards.unbind()]);
        Ok(Self {
            players: Arc::new(Players {
                setup: setup.unbind(),
                members,
                places,
                by_name: by_name.unbind(),
                blanks,
            }),
            env,
            ticks,
            legal: vec![Mask::EMPTY; count],
            active: vec![true; count],
            observations: vec![0.0; values],
            actions: vec![(0, false); count],
            taken: Vec::new(),
            steps: 0,
            old_turns: 0,
            status: None,
            draws: Draws::default(),
        })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: Option<u64>) -> PyResult<Report<'py>> {
        self.status = None;
        let mut origin = self.env.origin().next(seed);
        with_minds(|| {
            origin.skip_empty(|origin| self.env.start(origin) == Status::Running).map_err(no_decision)
        })?;
        self.draws = seed.map_or(self.draws, |seed| Draws(seed, 0));
        self.begin();
        self.report(py)
    }

    /// Runs one step. An agent that is not free may be left out of `actions`. The episode is truncated after
    /// `most_steps` steps.
    fn step<'py>(&mut self, actions: Bound<'py, PyDict>, most_steps: Option<u64>) -> PyResult<Report<'py>> {
        let players = self.players.clone();
        let mut chosen: Vec<Option<Action>> = vec![None; players.members.len()];
        for (place, (name, action)) in actions.iter().enumerate() {
            // Callers nearly always reuse our key order and our string objects, so an identity test avoids the
            // lookup.
            let in_order = players.members.get(place).is_some_and(|member| name.is(&member.name));
            let place = if in_order { place } else { players.place_of(&name)? };
            chosen[place] = Some(self.read(place, &action)?);
        }
        if self.status != Some(Status::Running) {
            return Err(not_running());
        }
        for (place, (member, chosen)) in players.members.iter().zip(chosen).enumerate() {
            if chosen.is_none() && !self.legal[place].is_empty() {
                return Err(PyValueError::new_err(format!("{} is free, and has no action", member.name)));
            }
            let action = chosen.unwrap_or(member.continuing);
            self.actions[place] = (action, !self.allows(place, action));
        }
        with_minds(|| {
            self.advance();
            Ok(())
        })?;
        if self.status == Some(Status::Running) && most_steps.is_some_and(|most| self.steps >= most) {
            self.status = Some(Status::CutOff);
        }
        self.report(actions.py())
    }

    /// Validates one agent's action as `step` would, and returns it as an `int`.
    fn check(&self, agent: Bound<PyAny>, action: Bound<PyAny>) -> PyResult<Action> {
        self.read(self.players.place_of(&agent)?, &action)
    }

    /// Whether an episode is running.
    #[getter]
    fn running(&self) -> bool {
        self.status == Some(Status::Running)
    }

    /// Whether the caller's faction has won.
    #[getter]
    fn won(&self) -> bool {
        let (setup, position) = (self.players.setup.get(), self.env.position());
        self.status.is_some()
            && position.status != Status::Running
            && setup.game.outcome(&position.state, setup.faction) == Outcome::Win
    }

    /// The names of the agents that must choose an action now.
    #[getter]
    fn free(&self) -> Vec<&Py<PyString>> {
        let free = self
            .players
            .members
            .iter()
            .zip(&self.legal)
            .filter(|(_, legal)| self.running() && !legal.is_empty());
        free.map(|(member, _)| &member.name).collect()
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let masks = PyDict::new(py);
        (0..self.legal.len())
            .try_for_each(|place| masks.set_item(&self.players.members[place].name, self.mask(py, place)))?;
        Ok(masks)
    }

    /// Samples a legal action uniformly for each agent.
    fn sample<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (actions, rng) = (self.players.blanks[0].bind(py).copy()?, &mut self.draws.next());
        for (member, legal) in self.players.members.iter().zip(&self.legal) {
            actions
                .set_item(&member.name, if legal.is_empty() { member.continuing } else { legal.pick(rng) })?;
        }
        Ok(actions)
    }

    /// The game as a global state vector, as text or as pixels. See `Single.show`.
    fn show<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Bound<'py, PyAny>> {
        self.status.ok_or_else(not_running)?;
        Shown { setup: self.players.setup.get(), state: &self.env.position().state }.as_form(py, form)
    }

    fn __deepcopy__(&self, _memo: Bound<PyAny>) -> Self {
        self.clone()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Py<Setup>, Option<u64>), Pickled> {
        let (origin, old_turns) = (self.env.origin(), self.old_turns);
        let history = self.status.map(|_| History { origin, taken: self.taken.clone(), old_turns });
        (
            py.get_type::<Self>(),
            (self.players.setup.clone_ref(py), self.ticks),
            (history, self.steps, self.running(), self.draws),
        )
    }

    fn __setstate__(&mut self, state: Pickled) -> PyResult<()> {
        let (history, steps, running, draws) = state;
        self.draws = draws;
        let Some(History { origin, taken, old_turns }) = history else { return Ok(()) };
        let players = self.players.clone();
        let setup = players.setup.get();
        with_minds(|| {
            replay_turn(&setup.game, 0, old_turns, || self.env.start(origin));
            self.begin();
            let mut taken = taken.into_iter();
            while self.steps < steps && self.running() {
                let free = self.actions.iter_mut().zip(&self.legal).filter(|(_, legal)| !legal.is_empty());
                free.zip(&mut taken).for_each(|((action, _), byte)| action.0 = byte.into());
                replay_turn(&setup.game, self.steps + 1, old_turns, || self.advance());
            }
            self.old_turns = old_turns.min(self.steps + 1);
            self.status = if self.running() && !running { Some(Status::CutOff) } else { self.status };
            Ok(())
        })
    }
}

impl Players {
    fn place_of(&self, name: &Bound<PyAny>) -> PyResult<usize> {
        let stray = || {
            exception(unknown(
                "agent",
                &name.to_string(),
                self.members.iter().map(|member| member.name.to_string()),
            ))
        };
        self.by_name.bind(name.py()).get_item(name)?.ok_or_else(stray)?.extract()
    }
}

impl Parallel {
    #[inline]
    fn allows(&self, place: usize, action: Action) -> bool {
        let legal = self.legal[place];
        if legal.is_empty() {
            action == self.players.members[place].continuing
        } else {
            legal.contains(action)
        }
    }

    #[inline]
    fn read(&self, place: usize, action: &Bound<PyAny>) -> PyResult<Action> {
        let (member, setup) = (&self.players.members[place], self.players.setup.get());
        let not_whole = |_| {
            PyTypeError::new_err(format!("the action for {} must be an integer, not {action:?}", member.name))
        };
        let action = in_space(action.extract().map_err(not_whole)?, member.continuing + 1, || {
            member.name.to_string()
        })?;
        // A busy or dead agent's action has no effect, so only a strict environment objects to it.
        if !self.allows(place, action) && self.running() && (setup.strict || !self.legal[place].is_empty()) {
            setup.object_to(member.agent, action, self.legal[place])?;
        }
        Ok(action)
    }

    fn begin(&mut self) {
        self.observations.fill(0.0);
        self.actions.fill((0, false));
        self.taken.clear();
        self.steps = 0;
        self.old_turns = 0;
        self.look();
    }

    fn advance(&mut self) {
        let free = self.actions.iter().zip(&self.legal).filter(|(_, legal)| !legal.is_empty());
        self.taken.extend(free.map(|((action, _), _)| *action as u8));
        (self.status, self.steps) = (None, self.steps + 1);
        self.env.step_with(|agent| Some(self.actions[self.players.places[agent]].0));
        self.look();
    }

    /// Refreshes the masks, the observations and the status. A busy agent keeps its last observation, since it
    /// perceives nothing until it is free.
    fn look(&mut self) {
        let (setup, position) = (self.players.setup.get(), self.env.position());
        self.legal.fill(Mask::EMPTY);
        self.active
            .iter_mut()
            .zip(&self.players.members)
            .for_each(|(active, member)| *active = setup.game.active(&position.state, member.agent));
        // After a truncation, every surviving agent gets a new observation to bootstrap from.
        let left =
            self.players.members.iter().zip(&self.active).filter(|_| position.status == Status::CutOff);
        let left = left.filter(|(_, active)| **active).map(|(member, _)| member.agent);
        for agent in self.env.due().iter().copied().chain(left) {
            let place = self.players.places[agent];
            self.legal[place] = setup.game.legal(&position.state, agent);
            setup.game.observe(
                &position.state,
                agent,
                &mut self.observations[self.players.members[place].observation.clone()],
            );
        }
        self.status = Some(position.status);
    }

    fn mask<'py>(&self, py: Python<'py>, place: usize) -> Bound<'py, PyArray1<i8>> {
        let (continuing, mut mask) = (self.players.members[place].continuing, [false; Mask::CAPACITY + 1]);
        self.legal[place].write_flags(&mut mask[..continuing]);
        mask[continuing] = self.legal[place].is_empty();
        PyArray1::from_slice(py, &mask.map(i8::from)[..=continuing])
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Report<'py>> {
        let [flags, rewards] = self.players.blanks.each_ref().map(|blank| blank.bind(py));
        let report = [flags.copy()?, rewards.copy()?, flags.copy()?, flags.copy()?, flags.copy()?];
        let [observations, rewards, terminations, truncations, infos] = &report;
        let (mask_key, illegal_key) = (intern!(py, "action_mask"), intern!(py, "illegal"));
        let (paid, mut first) = (self.env.faction_transitions()[self.players.members[0].faction], 0);
        let alike = |a: &Member, b: &Member| {
            a.continuing == b.continuing && a.observation.len() == b.observation.len()
        };
        for role in self.players.members.chunk_by(alike) {
            let (continuing, width) = (role[0].continuing, role[0].observation.len());
            // Creating arrays is most of the cost, so within a step the busy agents share one mask array and the
            // dead share one zero observation.
            let (usual, forced) =
                (PyDict::new(py), (0..continuing + 1).map(|action| i8::from(action == continuing)));
            usual.set_item(mask_key, PyArray1::from_iter(py, forced))?;
            usual.set_item(intern!(py, "ticks"), paid.ticks)?;
            usual.set_item(intern!(py, "discount"), paid.discount)?;
            usual.set_item(illegal_key, false)?;
            let mut living = Vec::with_capacity(role.len() * width);
            for (member, _) in role.iter().zip(&self.active[first..]).filter(|(_, active)| **active) {
                living.extend_from_slice(&self.observations[member.observation.clone()]);
            }
            let (mut rows, nothing) =
                (table(py, living, width).try_iter()?, PyArray1::<f32>::zeros(py, width, false));
            for (place, Member { name, faction, .. }) in (first..).zip(role) {
                let info = usual.copy()?;
                if !self.legal[place].is_empty() {
                    info.set_item(mask_key, self.mask(py, place))?;
                }
                if self.actions[place].1 {
                    info.set_item(illegal_key, true)?;
                }
                if self.env.faction_transitions()[*faction].reward != 0.0 {
                    rewards.set_item(name, self.env.faction_transitions()[*faction].reward)?;
                }
                match self.status {
                    Some(Status::Ended) => terminations.set_item(name, true)?,
                    Some(Status::CutOff) => truncations.set_item(name, true)?,
                    _ => {}
                }
                let own = if self.active[place] { rows.next().transpose()? } else { None };
                observations.set_item(name, own.as_ref().unwrap_or(nothing.as_any()))?;
                infos.set_item(name, info)?;
            }
            first += role.len();
        }
        Ok(report)
    }
}
