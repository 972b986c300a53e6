//! What every other module needs: sessions, errors, the registry, fingerprints, and crash-safe file writing.

mod cells;
pub(crate) mod changes;
mod error;
mod file_kind;
pub(crate) mod identity;
pub mod misfit;
pub(crate) mod numbers;
mod registry;
mod session;
pub(crate) mod stop;
pub(crate) mod store;
pub(crate) mod text;
mod threads;

pub(crate) use cells::{cell, rounded, to_csv};
pub use error::Error;
pub(crate) use error::{Result, check_range};
pub(crate) use file_kind::FileKind;
pub(crate) use identity::{fingerprint, hex};
pub use registry::Registry;
pub use session::{Event, Session};
pub(crate) use stop::Stop;
pub(crate) use store::{Claim, Lock, refusal};
pub(crate) use text::{aligned, columns, count, counted, path_word, posix_word, shell_word, terrain_effects};
pub(crate) use threads::{each, each_keeping, thread_pool};
