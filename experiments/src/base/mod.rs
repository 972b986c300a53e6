//! What every other folder needs: errors, stopping, the registry, fingerprints, and safe writing.

pub(crate) mod cells;
pub(crate) mod changes;
pub(crate) mod error;
pub(crate) mod identity;
pub mod misfit;
pub(crate) mod registry;
pub(crate) mod stop;
pub(crate) mod store;
pub(crate) mod text;
pub(crate) mod threads;

pub(crate) use cells::{cell, rounded, to_csv};
pub(crate) use error::{Error, Result};
pub(crate) use identity::{fingerprint, hex};
pub(crate) use registry::Registry;
pub(crate) use stop::Stop;
pub(crate) use store::{Claim, Lock, refusal};
pub(crate) use text::{columns, count, counted, path_word, posix_word, shell_word, terrain_effects};
pub(crate) use threads::{each, each_keeping, thread_pool};
