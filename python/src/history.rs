//! How an environment is pickled: as the seed and the actions that lead to its current state.

use hexgym::env::AnyGame;
use hexgym::env::gym::Origin;
use hexgym::minds::veteran_migration::with_version_1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

/// The pickle's version. It must rise whenever a built-in mind changes its play, since the same actions then lead
/// to another state. A version 1 pickle has no version number.
const VERSION: u32 = 2;

/// The result of `__reduce__`: a class, its constructor's arguments, and its state.
pub type Reduced<'py, Arguments, State> = (Bound<'py, PyType>, Arguments, State);

/// An episode's seed and the caller's actions in it. Replaying the actions reproduces the state.
pub struct History {
    pub origin: Origin,
    pub taken: Vec<u8>,
    /// How many of the episode's first turns were played against version 1 of `veteran`. The reset is
    /// turn 0, since other minds may act in it, and each of the caller's steps is one more.
    pub old_turns: u64,
}

/// Replays one turn against the version of the built-in mind `veteran` that the turn was first played against.
pub fn replay_turn<T>(game: &AnyGame, turn: u64, old_turns: u64, play: impl FnOnce() -> T) -> T {
    if turn < old_turns { with_version_1(game, play) } else { play() }
}

/// The pickled tuple: the version, the seed, the episode, the actions and `old_turns`.
type Stored = (u32, u64, u64, Vec<u8>, u64);

impl<'py> IntoPyObject<'py> for History {
    type Target = <Stored as IntoPyObject<'py>>::Target;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        (VERSION, self.origin.seed, self.origin.episode, self.taken, self.old_turns).into_pyobject(py)
    }
}

impl FromPyObject<'_, '_> for History {
    type Error = PyErr;

    fn extract(stored: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok((seed, episode, taken)) = stored.extract() {
            return Ok(Self { origin: Origin { seed, episode }, taken, old_turns: u64::MAX });
        }
        let version: u32 = stored.get_item(0)?.extract()?;
        if version != VERSION {
            return Err(PyValueError::new_err(format!(
                "this pickle has version {version}, and this hexgym reads versions up to {VERSION}"
            )));
        }
        let (_, seed, episode, taken, old_turns): Stored = stored.extract()?;
        Ok(Self { origin: Origin { seed, episode }, taken, old_turns })
    }
}
