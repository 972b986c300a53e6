//! Asking work to stop at its next safe point.

use crate::base::{Error, Result};
use hexgym_trainers::SolveError;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// The number of the last signal that asked the present command to stop, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// For each signal, the delay after the first stop request from which a repeat exits the process at once. An earlier
/// repeat may be automatic: `timeout` signals the process and then its group, and a scheduler may resend SIGTERM.
const INSISTING: [(i32, Duration); 2] =
    [(SIGINT, Duration::from_millis(50)), (SIGTERM, Duration::from_secs(5))];
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// After a stop request, a training round has this long to finish before it is abandoned.
const ROUND_GRACE: Duration = Duration::from_millis(200);

/// A shared flag that asks work to stop. It is set by a signal, by a session, or by a thread that failed.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    requested: Arc<AtomicBool>,
    /// A request to the parent stops this handle too, but not the other way round.
    parent: Option<Arc<Self>>,
    hears_signals: bool,
}

impl Stop {
    /// A handle that Ctrl-C, SIGTERM or SIGHUP stops. A later Ctrl-C or SIGTERM exits the process at once, which loses
    /// only the rounds since the last checkpoint.
    pub fn on_signals() -> Result<Self> {
        static LISTENING: LazyLock<std::io::Result<()>> = LazyLock::new(listen);
        LISTENING.as_ref().map_err(|cause| Error::Failed(format!("cannot listen for signals: {cause}")))?;
        Ok(Self { hears_signals: true, ..Self::default() })
    }

    pub fn child(&self) -> Self {
        Self { parent: Some(Arc::new(self.clone())), ..Self::default() }
    }

    pub fn request(&self) {
        self.requested.store(true, SeqCst);
    }

    pub fn requested(&self) -> bool {
        self.requested.load(SeqCst)
            || (self.hears_signals && signal().is_some())
            || self.parent.as_deref().is_some_and(Self::requested)
    }

    /// Fails if the work has been asked to stop.
    pub fn check(&self) -> Result<()> {
        if self.requested() { Err(self.interrupted()) } else { Ok(()) }
    }

    /// The error for work that stopped because it was asked to.
    pub fn interrupted(&self) -> Error {
        Error::Interrupted(signal().unwrap_or(0))
    }

    /// Converts the solver's error. `setting` names the option that raises its limit on states.
    pub fn unsolved(&self, error: SolveError, setting: &str) -> Error {
        match error {
            SolveError::Stopped => self.interrupted(),
            SolveError::TooLarge(_) => Error::input(format!("{error}; raise it with {setting}")),
            _ => Error::input(error.to_string()),
        }
    }
}

/// The signal that has asked the present command to stop, if one has.
pub(crate) fn signal() -> Option<u8> {
    Some(SIGNAL.load(SeqCst) as u8).filter(|&signal| signal != 0)
}

/// Clears any pending signal, so that the next command in this process does not see it.
pub(crate) fn forget_signal() {
    SIGNAL.store(0, SeqCst);
}

/// Delays the stop signal of `keep_going` by `ROUND_GRACE`, so that only a slow training round is abandoned.
pub(crate) fn with_grace(
    keep_going: Arc<dyn Fn() -> bool + Send + Sync>,
) -> Arc<dyn Fn() -> bool + Send + Sync> {
    let noticed = OnceLock::new();
    Arc::new(move || keep_going() || noticed.get_or_init(Instant::now).elapsed() < ROUND_GRACE)
}

fn listen() -> std::io::Result<()> {
    let armed = INSISTING.map(|_| Arc::new(AtomicBool::new(false)));
    for ((signal, _), armed) in INSISTING.into_iter().zip(&armed) {
        flag::register_conditional_shutdown(signal, 128 + signal, armed.clone())?;
        flag::register_usize(signal, SIGNAL.clone(), signal as usize)?;
    }
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGXFSZ};
        if !is_ignored(SIGHUP) {
            flag::register_usize(SIGHUP, SIGNAL.clone(), SIGHUP as usize)?;
        }
        // With a handler, a write past the file-size limit returns an error instead of killing the process.
        flag::register(SIGXFSZ, Arc::default())?;
    }
    let arm = move || {
        let mut since = None;
        loop {
            std::thread::sleep(BETWEEN_LOOKS);
            since = signal().map(|_| since.unwrap_or_else(Instant::now));
            for ((_, wait), armed) in INSISTING.into_iter().zip(&armed) {
                armed.store(since.is_some_and(|since: Instant| since.elapsed() > wait), SeqCst);
            }
        }
    };
    std::thread::Builder::new().spawn(arm).map(drop)
}

/// Whether `signal` is set to be ignored. `nohup` does that to SIGHUP, and installing a handler would undo it.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes the present one there.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
