//! The fallback mind, which chooses whenever a table or a network defers.

use crate::file::to_json;
use crate::{Blueprint, Minds};
use hexgym_env::input::{Folder, Result, Source};
use std::fmt;
use std::sync::Arc;

/// The mind under `otherwise` in the JSON file of a table or a network.
#[doc(hidden)]
#[derive(Clone)]
pub struct Fallback {
    pub mind: Arc<dyn Blueprint>,
    written: Arc<str>,
}

impl Fallback {
    /// Loads the fallback from `written`, which is a built-in mind's name or the text of a mind's file.
    pub fn new(written: &str, minds: &Minds) -> Result<Self> {
        let minds = minds.for_part()?;
        let mind = match minds.has_name(written) {
            true => minds.load(written, &Folder::default(), None),
            false => minds.read(&Source::new("the mind under `otherwise`", written, Folder::default())),
        };
        Ok(Self { mind: mind?, written: written.into() })
    }

    /// The `otherwise` line to write in the JSON file of the mind that falls back on this one.
    pub(crate) fn line(&self) -> String {
        format!("\"otherwise\": {},\n", to_json(&&*self.written))
    }
}

impl PartialEq for Fallback {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl fmt::Debug for Fallback {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.written.fmt(formatter)
    }
}
