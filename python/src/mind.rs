//! Loading and calling minds from Python.

use crate::errors::{exception, warn, with_minds};
use crate::function::{Function, numbers};
use crate::history::Reduced;
use crate::policy::Policy;
use crate::setup::{Draws, StoredFiles, files_of, folder_of, index_of};
use crate::threads::{Pool, interruptibly};
use hexgym::env::input::{self, Folder};
use hexgym::env::{Action, Agent, AnyGame, Game, Mask, Mind as _, View};
use hexgym::minds::{AnyMind, Blueprint, Minds};
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// A Python argument that specifies a mind: a name or a path, a loaded `Mind`, a function or a `Policy`.
pub enum MindArgument {
    Name(String),
    Ready(Arc<dyn Blueprint>),
    Function(Function),
    Policy(Policy),
}

impl MindArgument {
    pub fn of(mind: &Bound<PyAny>) -> PyResult<Self> {
        let function =
            || Function { callable: Arc::new(mind.clone().unbind().into()), keep_going: Arc::new(|| true) };
        if mind.is_instance(&mind.py().import("hexgym._policy")?.getattr("Policy")?)? {
            Ok(Self::Policy(Policy {
                function: function(),
                remembers: mind.getattr("_remembers")?.extract()?,
            }))
        } else if let Ok(loaded) = mind.extract::<PyRef<Mind>>() {
            Ok(Self::Ready(loaded.blueprint.clone()))
        } else if let Ok(name) = mind.extract::<PathBuf>() {
            Ok(Self::Name(name.display().to_string()))
        } else if mind.is_callable() {
            Ok(Self::Function(function()))
        } else {
            Err(PyTypeError::new_err(format!(
                "a mind is a name, a path, a Mind, a Policy or a function, not {mind:?}"
            )))
        }
    }

    pub fn load(
        &self,
        minds: &Minds,
        folder: &Folder,
        game: Option<&AnyGame>,
    ) -> input::Result<Arc<dyn Blueprint>> {
        match self {
            Self::Name(name) => minds.load(name, folder, game),
            Self::Ready(blueprint) => Ok(blueprint.clone()),
            Self::Function(function) => Ok(Arc::new(function.clone())),
            Self::Policy(policy) => Ok(Arc::new(policy.clone())),
        }
    }
}

/// A mind (a policy) that `load_mind` returned. It can be an opponent and, if it was loaded with a game, it can be
/// called to choose actions.
#[pyclass(module = "hexgym._native")]
pub struct Mind {
    /// The name or path that it was loaded from.
    #[pyo3(get)]
    name: String,
    /// The game that it chooses actions in, if it was given one.
    #[pyo3(get)]
    game: Option<String>,
    seat: Py<PyAny>,
    draws: Draws,
    folder: Folder,
    blueprint: Arc<dyn Blueprint>,
    seated: Option<Seated>,
}

/// A mind's instances in one game, with one for each agent of its faction.
#[derive(Clone)]
struct Seated {
    game: AnyGame,
    minds: Vec<(Agent, AnyMind)>,
}

/// The sense values decoded from an observation, with the action mask.
struct Recalled(Vec<f32>, Mask);

impl View for Recalled {
    fn legal(&self) -> Mask {
        self.1
    }

    fn sense(&self, sense: usize) -> f32 {
        self.0[sense]
    }
}

type Arguments = (String, Option<String>, Py<PyAny>, u64, StoredFiles);

#[pymethods]
impl Mind {
    #[new]
    fn new(
        name: String,
        game: Option<String>,
        seat: Bound<PyAny>,
        seed: u64,
        files: Option<StoredFiles>,
    ) -> PyResult<Self> {
        let (py, folder) = (seat.py(), folder_of(files));
        let (loaded, blueprint) = interruptibly(py, |host| {
            let registry = host.registry();
            let game = game
                .as_ref()
                .map(|game| registry.games.load(game, &folder))
                .transpose()
                .map_err(exception)?;
            let load = || registry.minds.load(&name, &folder, game.as_ref()).map_err(exception);
            Ok((game.clone(), Pool::new(0)?.install(load)?))
        })?;
        let sit = |game: AnyGame| -> PyResult<Seated> {
            let faction = index_of(&seat, "seat", &game.spec().factions)?;
            let players = Minds::default().cast(&*blueprint, &game, faction);
            let minds = game
                .spec()
                .members(faction)
                .zip(players.map_err(|error| exception(error.about(&name)))?)
                .collect();
            if !folder.is_version_1() {
                hexgym::misfit::check_seat(&name, &*blueprint, &game, faction).map_err(exception)?;
            }
            let warnings = hexgym::misfit::warnings(&name, &*blueprint, &game, faction);
            warnings.into_iter().try_for_each(|warning| warn(py, warning))?;
            Ok(Seated { game, minds })
        };
        let seated = loaded.map(sit).transpose()?;
        Ok(Self { name, game, seat: seat.unbind(), draws: Draws(seed, 0), folder, blueprint, seated })
    }

    /// The text of the mind's file, or its name if it has no file. Fingerprints identify the mind by this.
    #[getter]
    fn _contents(&self) -> String {
        self.blueprint.file().map_or_else(|| self.name.clone(), |file| file.text().to_owned())
    }

    /// Chooses a legal action. `agent` is an index or a name, and defaults to the first agent of the mind's
    /// faction.
    #[pyo3(signature = (observation, action_mask, agent = None))]
    fn __call__(
        &mut self,
        #[pyo3(from_py_with = numbers)] observation: Vec<f32>,
        #[pyo3(from_py_with = numbers)] action_mask: Vec<f32>,
        agent: Option<Bound<PyAny>>,
    ) -> PyResult<Action> {
        let (rng, seated) = (&mut self.draws.next(), self.seated()?);
        let (place, view) = seated.recall(&observation, &action_mask, agent)?;
        // A mask with none of the game's actions allows only `continue`, the extra last action of a busy or dead agent.
        if view.1.is_empty() {
            return Ok(action_mask.len() - 1);
        }
        let action = with_minds(|| Ok(seated.minds[place].1.act(&view, rng)))?;
        let misfit = || {
            PyValueError::new_err(format!(
                "action_mask rules out action {action}, which the game would allow"
            ))
        };
        view.1.contains(action).then_some(action).ok_or_else(misfit)
    }

    /// The probability of each action. A mind with memory cannot give these, and raises `ValueError`.
    #[pyo3(signature = (observation, action_mask, agent = None))]
    fn probabilities<'py>(
        &mut self,
        py: Python<'py>,
        #[pyo3(from_py_with = numbers)] observation: Vec<f32>,
        #[pyo3(from_py_with = numbers)] action_mask: Vec<f32>,
        agent: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let seated = self.seated()?;
        let (place, view) = seated.recall(&observation, &action_mask, agent)?;
        let mut chances = vec![0.0; action_mask.len()];
        if view.1.is_empty() {
            chances[action_mask.len() - 1] = 1.0;
        } else if !seated.minds[place].1.chances(&view, &mut chances) {
            return Err(PyValueError::new_err(format!(
                "{} has memory, so it gives no probabilities",
                self.name
            )));
        }
        Ok(PyArray1::from_vec(py, chances))
    }

    /// Clears the mind's memory of the last episode.
    fn reset(&mut self) {
        self.seated.iter_mut().flat_map(|seated| &mut seated.minds).for_each(|(_, mind)| mind.reset());
    }

    fn __repr__(&self) -> String {
        format!("<hexgym.Mind {}>", self.name)
    }

    fn __deepcopy__(&self, memo: Bound<PyAny>) -> Self {
        let Self { name, game, seat, folder, blueprint, seated, .. } = self;
        Self {
            name: name.clone(),
            game: game.clone(),
            seat: seat.clone_ref(memo.py()),
            draws: self.draws,
            folder: folder.clone(),
            blueprint: blueprint.clone(),
            seated: seated.clone(),
        }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, Arguments, Draws> {
        let Self { name, game, seat, draws, folder, .. } = self;
        (
            py.get_type::<Self>(),
            (name.clone(), game.clone(), seat.clone_ref(py), draws.0, files_of(folder)),
            *draws,
        )
    }

    fn __setstate__(&mut self, draws: Draws) {
        self.draws = draws;
    }
}

impl Mind {
    fn seated(&mut self) -> PyResult<&mut Seated> {
        let lacking = || PyValueError::new_err(format!("to call {}, give load_mind a game", self.name));
        self.seated.as_mut().ok_or_else(lacking)
    }
}

impl Seated {
    /// Validates a call's arguments. Returns the agent's index in `minds`, and the senses decoded from
    /// `observation`.
    fn recall(
        &self,
        observation: &[f32],
        mask: &[f32],
        agent: Option<Bound<PyAny>>,
    ) -> PyResult<(usize, Recalled)> {
        let spec = self.game.spec();
        let names = || spec.agents.iter().map(|seat| &seat.name).collect::<Vec<_>>();
        let agent = agent.map_or(Ok(self.minds[0].0), |agent| index_of(&agent, "agent", &names()))?;
        let (seat, role) = (&spec.agents[agent], spec.role_of(agent));
        let (count, place) = (role.actions.len(), self.minds.iter().position(|(own, _)| *own == agent));
        let legal: Mask = (0..count.min(mask.len())).filter(|&action| mask[action] != 0.0).collect();
        let problem = match place {
            None => format!(
                "{} is in the seat `{}`, and this mind is not",
                seat.name, spec.factions[seat.faction]
            ),
            _ if observation.len() != role.observation_size() => {
                format!("the observation has {} values, not {}", observation.len(), role.observation_size())
            }
            _ if !(count..=count + 1).contains(&mask.len()) => {
                format!("action_mask has {} values, not {count}", mask.len())
            }
            _ if mask.iter().all(|&flag| flag == 0.0) => "action_mask allows nothing".to_owned(),
            _ if !legal.without(seat.offered).is_empty() => {
                format!("action_mask allows what {} can never do", seat.name)
            }
            Some(place) => return Ok((place, Recalled(role.senses_in(observation), legal))),
        };
        Err(PyValueError::new_err(problem))
    }
}
