//! Why a command did not finish.

use hexgym_env::input::InputError;
use hexgym_minds::Fault;
use hexgym_trainers::TrainError;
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
    /// The results could not be printed. Exit code 1.
    #[error("cannot print the results: {0}")]
    Output(#[from] std::io::Error),
    /// The signal with this number stopped the work. Exit code 128 plus the number.
    #[error("interrupted")]
    Interrupted(u8),
}

impl Error {
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::Input(InputError::new(message))
    }

    pub(crate) fn cannot(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!("cannot {verb} {}: {cause}", path.display()))
    }

    /// Runs `work`, and turns a mind's `Fault` inside it into an error.
    pub(crate) fn from_minds<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        Fault::catch(work).map_err(|Fault(cause)| Self::Failed(cause.to_string()))?
    }

    pub(crate) fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) => 2,
            Self::Failed(_) | Self::Output(_) => 1,
            Self::Interrupted(signal) => 128 + signal,
        }
    }
}

impl From<TrainError> for Error {
    fn from(error: TrainError) -> Self {
        Self::Failed(error.0)
    }
}
