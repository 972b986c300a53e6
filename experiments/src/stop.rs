//! Asking work to stop at its next safe point.

use crate::error::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// A request to stop, from a signal or from a sibling that failed.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    requested: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

impl Stop {
    /// Ctrl-C and SIGTERM make the request. A second one exits at once, which loses only recent rounds.
    pub fn on_signals() -> Result<Self> {
        let stop = Self::default();
        let listen = || -> std::io::Result<()> {
            for signal in [SIGINT, SIGTERM] {
                signal_hook::flag::register_usize(signal, stop.signal.clone(), signal as usize)?;
                signal_hook::flag::register_conditional_shutdown(
                    signal,
                    128 + signal,
                    stop.requested.clone(),
                )?;
                signal_hook::flag::register(signal, stop.requested.clone())?;
            }
            // With a handler, a write past the file-size limit fails like one to a full disk, not fatally.
            #[cfg(unix)]
            signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
            Ok(())
        };
        listen().map_err(|cause| Error::Failed(format!("cannot listen for signals: {cause}")))?;
        Ok(stop)
    }

    pub fn request(&self) {
        self.requested.store(true, Ordering::SeqCst);
    }

    pub fn requested(&self) -> bool {
        self.requested.load(Ordering::SeqCst)
    }

    /// The error for work that stopped because it was asked to.
    pub fn interrupted(&self) -> Error {
        Error::Interrupted(self.signal.load(Ordering::SeqCst) as u8)
    }
}
