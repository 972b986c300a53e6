//! Asking work to stop at its next safe point.

use crate::error::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// The number of the last signal that asked the present command to stop, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// How long after the first signal another of each kind exits at once. `timeout` sends its signal twice, to
/// the process and then to its group, and a scheduler may repeat SIGTERM.
const INSISTING: [(i32, Duration); 2] =
    [(SIGINT, Duration::from_millis(50)), (SIGTERM, Duration::from_secs(5))];
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// A round that is under way has this long to end by itself.
const ROUND_GRACE: Duration = Duration::from_millis(200);

/// A request to stop, from a signal, a host, or a sibling that failed.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    requested: Arc<AtomicBool>,
    hears_signals: bool,
}

impl Stop {
    /// Ctrl-C, SIGTERM and SIGHUP make the request. A later one exits at once, which loses only recent rounds.
    pub fn on_signals() -> Result<Self> {
        static LISTENING: LazyLock<std::io::Result<()>> = LazyLock::new(listen);
        LISTENING.as_ref().map_err(|cause| Error::Failed(format!("cannot listen for signals: {cause}")))?;
        Ok(Self { hears_signals: true, ..Self::default() })
    }

    pub fn request(&self) {
        self.requested.store(true, SeqCst);
    }

    pub fn requested(&self) -> bool {
        self.requested.load(SeqCst) || (self.hears_signals && signal().is_some())
    }

    /// The error for work that stopped because it was asked to.
    pub fn interrupted(&self) -> Error {
        Error::Interrupted(signal().unwrap_or(0))
    }
}

/// The signal that has asked the present command to stop, if one has.
pub(crate) fn signal() -> Option<u8> {
    Some(SIGNAL.load(SeqCst) as u8).filter(|&signal| signal != 0)
}

/// The same, but the next command in this process will not hear of it.
pub(crate) fn take_signal() -> Option<u8> {
    Some(SIGNAL.swap(0, SeqCst) as u8).filter(|&signal| signal != 0)
}

/// Goes on answering true for a moment after `keep_going` stops, so that only a slow round is given up.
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
        // With a handler, a write past the file-size limit fails like one to a full disk, not fatally.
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

/// `nohup` has SIGHUP ignored, and a handler would undo that.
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
