//! Running commands inside a host program, which receives their results and handles signals itself.

use super::Arguments;
use crate::base::{Error, Registry, Stop};
use clap::Parser;
use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// One call from a host program: its stop request, and the output collected for it.
#[derive(Default)]
pub struct Host {
    pub(super) stop: Stop,
    output: Mutex<CommandOutput>,
}

/// What a command would have printed.
#[derive(Default)]
pub struct CommandOutput {
    /// The results, as `--json` prints them.
    pub results: Vec<serde_json::Value>,
    /// Warnings about input that is allowed but probably not meant.
    pub warnings: Vec<String>,
}

impl Host {
    /// The built-in registry, with an `optimal` mind whose solving [`interrupt`](Self::interrupt) also stops.
    #[must_use]
    pub fn registry(&self) -> Registry {
        Registry::working_while(self.keep_going())
    }

    /// Returns a function that gives true until this call is interrupted.
    pub fn keep_going(&self) -> impl Fn() -> bool + Clone + Send + Sync + use<> {
        let stop = self.stop.clone();
        move || !stop.requested()
    }

    /// Runs a command and its arguments. A mind's [`Fault`](hexgym_minds::Fault) is left for the caller to catch.
    pub fn run(&self, registry: &Registry, arguments: &[OsString]) -> Result<CommandOutput, Error> {
        let parsed = Arguments::try_parse_from([OsString::from("hexgym")].iter().chain(arguments)).map_err(
            |error| {
                let text = error.to_string();
                Error::input(text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
            },
        )?;
        parsed.run(registry, "hexgym", &[], Some(self))?;
        Ok(std::mem::take(&mut self.output()))
    }

    /// Asks the work to save and stop, as Ctrl-C would.
    pub fn interrupt(&self) {
        self.stop.request();
    }

    pub(super) fn output(&self) -> MutexGuard<'_, CommandOutput> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
