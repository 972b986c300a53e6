//! Why a command did not finish.

use hexgym_env::input::InputError;
use hexgym_minds::Fault;
use hexgym_trainers::TrainError;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a command did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something that the user gave is wrong. Exit code 2.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The work failed while running. Exit code 1.
    #[error("{0}")]
    Failed(String),
    /// A mind that lives outside hexgym, such as a program, failed with this error. Exit code 1.
    #[error("{0}")]
    Mind(Box<dyn std::error::Error + Send + Sync>),
    /// The results could not be printed. Exit code 1.
    #[error("cannot print the results: {0}")]
    Output(#[from] std::io::Error),
    /// The signal with this number stopped the work; 0 means `Session::interrupt`. Exit code 128 plus the number.
    #[error("interrupted")]
    Interrupted(u8),
}

impl Error {
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::Input(InputError::new(message))
    }

    pub(crate) fn cannot(verb: &str, path: &Path, cause: impl Display) -> Self {
        Self::Failed(format!("cannot {verb} {}: {cause}", path.display()))
    }

    /// Runs `work`, and turns a mind's `Fault` inside it into an error.
    pub(crate) fn from_minds<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        Fault::catch(work).map_err(|Fault(cause)| Self::Mind(cause))?
    }

    pub(crate) fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) => 2,
            Self::Failed(_) | Self::Mind(_) | Self::Output(_) => 1,
            Self::Interrupted(signal) => 128 + signal,
        }
    }
}

impl From<TrainError> for Error {
    fn from(error: TrainError) -> Self {
        Self::Failed(error.0)
    }
}

/// Refuses a setting that lies outside `range`.
pub(crate) fn check_range<T: PartialOrd + Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    let message = || format!("`{key}` is {value}; it must be from {} to {}", range.start(), range.end());
    if range.contains(&value) { Ok(()) } else { Err(Error::input(message())) }
}
