//! Everything that an environment is made from: a game, who plays each agent, and the reward settings.

use crate::errors::{InputError, exception, illegal, warn};
use crate::mind::MindArgument;
use crate::threads::{Pool, interruptibly};
use hexgym::env::gym::Seats;
use hexgym::env::input::{Folder, unknown};
use hexgym::env::{Action, Agent, AnyGame, Game, Mask, Rng, Seed, SenseKind};
use hexgym::minds::{AnyMind, Minds};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyType};
use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

/// The text of each file that was read, so that a pickle loads without the files on disk.
type Files = BTreeMap<String, String>;

/// The files stored in a pickle, with the format version that says how to read them. Version 1 has no version
/// number.
#[derive(FromPyObject, IntoPyObject)]
pub enum StoredFiles {
    Numbered((u32, Files)),
    Version1(Files),
}

pub fn folder_of(stored: Option<StoredFiles>) -> Folder {
    let (version, files) = match stored {
        Some(StoredFiles::Numbered(numbered)) => numbered,
        Some(StoredFiles::Version1(files)) => (1, files),
        None => return Folder::default(),
    };
    let folder = Folder::holding(files);
    if version == 1 {
        folder.read_as_version_1();
    }
    folder
}

pub fn files_of(folder: &Folder) -> StoredFiles {
    let files = folder.files_read().into_iter().map(|(name, text)| (name, (*text).to_owned())).collect();
    StoredFiles::Numbered((if folder.is_version_1() { 1 } else { 2 }, files))
}

/// Resolves a name or an index to an index into `names`.
pub fn index_of(given: &Bound<PyAny>, what: &str, names: &[impl AsRef<str>]) -> PyResult<usize> {
    if let Ok(name) = given.extract::<&str>() {
        let found = names.iter().position(|known| known.as_ref() == name);
        return found.ok_or_else(|| exception(unknown(what, name, names)));
    }
    let index: i64 = given
        .extract()
        .map_err(|_| PyTypeError::new_err(format!("{what} is a name or an index, not {given:?}")))?;
    let found = usize::try_from(index).ok().filter(|&index| index < names.len());
    found.ok_or_else(|| InputError::new_err(format!("{what} {index} is not from 0 to {}", names.len() - 1)))
}

/// A picklable random stream that is independent of any game's: a seed, and the number of draws so far.
#[derive(Clone, Copy, Default, FromPyObject, IntoPyObject)]
pub struct Draws(pub u64, pub u64);

impl Draws {
    pub fn next(&mut self) -> Rng {
        self.1 += 1;
        Seed::new(self.0).named("samples").child(self.1).rng()
    }
}

#[pyclass(frozen, module = "hexgym._native")]
pub struct Setup {
    pub game: AnyGame,
    pub seats: Seats<AnyMind>,
    pub faction: usize,
    pub discount: f64,
    pub shaping: f32,
    /// Whether an illegal action raises an exception.
    pub strict: bool,
    warned_of_illegal: AtomicBool,
    options: Py<PyDict>,
    pub folder: Folder,
}

impl Setup {
    /// Handles an illegal action. A strict environment raises an exception, and any other warns the first time
    /// only.
    #[cold]
    pub fn object_to(&self, agent: Agent, action: Action, legal: Mask) -> PyResult<()> {
        let refusal = || illegal(self.game.spec(), agent, action, legal);
        if self.strict {
            return Err(refusal());
        } else if self.warned_of_illegal.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        let advice = "It becomes a wait, as later ones will with no warning. Choose by info[\"action_mask\"] or \
                      action_masks(), or pass strict=True to raise";
        Python::attach(|py| warn(py, format!("{}. {advice}", refusal().value(py))))
    }
}

/// One game, or several of which each episode draws one.
#[derive(FromPyObject)]
enum Games {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

impl Games {
    fn load(&self, folder: &Folder) -> hexgym::env::input::Result<AnyGame> {
        let registry = hexgym::Registry::default();
        let names = match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        };
        let games: Result<Vec<_>, _> =
            names.iter().map(|name| registry.games.load(&name.to_string_lossy(), folder)).collect();
        hexgym::env::games::mix(&games?)
    }
}

/// The minds of the option `opponent`, with their weights. A pool is a list of such pairs, which Python has checked.
/// `None` stands for the caller.
fn opponents(given: &Bound<PyAny>) -> PyResult<Vec<(Option<MindArgument>, f64)>> {
    let pool = if given.is_instance_of::<PyList>() { given.extract()? } else { vec![(given.clone(), 1.0)] };
    let is_another = |given: &MindArgument| !matches!(given, MindArgument::Name(name) if name == "self");
    pool.iter()
        .map(|(mind, weight)| Ok((Some(MindArgument::of(mind)?).filter(is_another), *weight)))
        .collect()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options<'py> {
    game: Games,
    opponent: Bound<'py, PyAny>,
    ally: Option<Bound<'py, PyAny>>,
    seat: Bound<'py, PyAny>,
    role: Bound<'py, PyAny>,
    discount: f64,
    shaping: f32,
    strict: bool,
}

#[pymethods]
impl Setup {
    #[new]
    fn new(given: Bound<PyDict>, files: Option<StoredFiles>) -> PyResult<Self> {
        let (py, folder) = (given.py(), folder_of(files));
        let Options { game, opponent, ally, seat, role, discount, shaping, strict } = given.extract()?;
        if !(discount > 0.0 && discount <= 1.0) {
            return Err(PyValueError::new_err(format!(
                "discount is {discount}; it must be above 0, and at most 1"
            )));
        } else if !shaping.is_finite() {
            return Err(PyValueError::new_err(format!("shaping is {shaping}; it must be finite")));
        }
        let game = game.load(&folder).map_err(exception)?;
        let spec = game.spec();
        let faction = index_of(&seat, "seat", &spec.factions)?;
        let roles: Vec<&str> = spec.roles.iter().map(|role| role.name.as_str()).chain(["faction"]).collect();
        let role = Some(index_of(&role, "role", &roles)?).filter(|&role| role < spec.roles.len());
        let (opponents, ally) = (opponents(&opponent)?, ally.as_ref().map(MindArgument::of).transpose()?);
        let seating = Seating { game: &game, folder: &folder, faction, role, ally };
        let (lineups, warnings): (Vec<_>, Vec<_>) = interruptibly(py, |session| {
            let seat = |(opponent, _): &(Option<_>, _)| {
                seating.seats(&session.registry().minds, opponent.as_ref()).map_err(exception)
            };
            Pool::new(0)?.install(|| opponents.iter().map(seat).collect())
        })?;
        warnings.into_iter().flatten().chain(folder.warnings()).try_for_each(|warning| warn(py, warning))?;
        let seats = Seats::pool(lineups, hexgym::env::Pool::new(opponents.iter().map(|(_, weight)| *weight)));
        if spec.members(faction).all(|agent| seats[agent].is_some()) {
            let (faction, role) = (&spec.factions[faction], roles[role.unwrap_or(0)]);
            return Err(InputError::new_err(format!(
                "`{faction}` has no {role} that acts, so the caller has nothing to play"
            )));
        }
        Ok(Self {
            game,
            seats,
            faction,
            discount,
            shaping,
            strict,
            warned_of_illegal: false.into(),
            options: given.unbind(),
            folder,
        })
    }

    /// The name of each of the game's agents.
    #[getter]
    fn agent_names(&self) -> Vec<&str> {
        self.game.spec().agents.iter().map(|seat| seat.name.as_str()).collect()
    }

    /// The caller's agents.
    #[getter]
    pub fn own_agents(&self) -> Vec<Agent> {
        (0..self.seats.len()).filter(|&agent| self.seats[agent].is_none()).collect()
    }

    /// The length of the global state vector.
    #[getter]
    fn state_size(&self) -> usize {
        self.game.global_state_size()
    }

    /// The tick by which every episode is over.
    #[getter]
    fn last_tick(&self) -> Option<u32> {
        self.game.spec().last_tick
    }

    /// The names of an agent's actions.
    fn action_names(&self, agent: Agent) -> Vec<String> {
        self.game.spec().role_of(agent).actions.clone()
    }

    /// The name of each value in an agent's observation.
    fn observation_names(&self, agent: Agent) -> Vec<String> {
        let names = self.game.spec().role_of(agent).senses.iter().flat_map(|sense| match &sense.kind {
            SenseKind::Category(names) => names.iter().map(|name| format!("{}={name}", sense.name)).collect(),
            _ => vec![sense.name.clone()],
        });
        names.collect()
    }

    fn __deepcopy__<'py>(this: Bound<'py, Self>, _memo: Bound<PyAny>) -> Bound<'py, Self> {
        this
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Py<PyDict>, StoredFiles)) {
        (py.get_type::<Self>(), (self.options.clone_ref(py), files_of(&self.folder)))
    }
}

/// The options that decide which agents the caller plays, and which minds play the rest.
struct Seating<'a> {
    game: &'a AnyGame,
    folder: &'a Folder,
    faction: usize,
    /// The caller's role, or `None` if it plays every role.
    role: Option<usize>,
    ally: Option<MindArgument>,
}

impl Seating<'_> {
    /// Returns the mind of each agent that the caller does not play, and warnings about ways in which the opponent
    /// does not fit the game. With no `opponent`, the caller plays every faction.
    fn seats(
        &self,
        minds: &Minds,
        opponent: Option<&MindArgument>,
    ) -> hexgym::env::input::Result<(Vec<Option<AnyMind>>, BTreeSet<String>)> {
        let (spec, load) =
            (self.game.spec(), |given: &MindArgument| given.load(minds, self.folder, Some(self.game)));
        let (opponent, ally) = (opponent.map(load).transpose()?, self.ally.as_ref().map(load).transpose()?);
        let (mut seats, mut warnings) = (vec![None; spec.agents.len()], BTreeSet::new());
        for faction in 0..spec.factions.len() {
            if let Some(opponent) = opponent.as_ref().filter(|_| faction != self.faction) {
                let players =
                    minds.cast(&**opponent, self.game, faction).map_err(|error| error.about("opponent"))?;
                spec.members(faction).zip(players).for_each(|(agent, mind)| seats[agent] = Some(mind));
                if !self.folder.is_version_1() {
                    hexgym::misfit::check_seat("the opponent", &**opponent, self.game, faction)?;
                }
                warnings.extend(hexgym::misfit::warnings("the opponent", &**opponent, self.game, faction));
                continue;
            }
            for (agent, seat) in spec.members(faction).map(|agent| (agent, &spec.agents[agent])) {
                if seat.offered.is_empty() {
                    seats[agent] = Some(AnyMind::new(hexgym::env::Random));
                } else if self.role.is_some_and(|role| role != seat.role) {
                    let usual = || load(&MindArgument::Name(spec.role_of(agent).default_mind.clone()));
                    let mind = ally.clone().map_or_else(usual, Ok)?.bind(spec, agent);
                    seats[agent] = Some(mind.map_err(|error| error.about("ally"))?);
                }
            }
        }
        Ok((seats, warnings))
    }
}
