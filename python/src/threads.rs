//! A thread pool that is safe across a fork, and a way to run work that Ctrl-C can interrupt.

use crate::errors::with_minds;
use hexgym::Session;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const MOST_THREADS: usize = 1024;
const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// A private thread pool, started on first use. A forked child has none of its parent's threads, so it starts a new
/// pool.
pub struct Pool {
    /// The number of threads, where 0 means one for each core.
    pub threads: usize,
    /// The pool, with the id of the process that started it.
    started: Option<(u32, ThreadPool)>,
}

impl Pool {
    pub fn new(threads: usize) -> PyResult<Self> {
        if threads > MOST_THREADS {
            return Err(PyValueError::new_err(format!(
                "threads is {threads}, and the limit is {MOST_THREADS}"
            )));
        }
        Ok(Self { threads, started: None })
    }

    pub fn install<T: Send>(&mut self, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
        self.abandon_inherited();
        let (_, pool) = match &mut self.started {
            Some(started) => started,
            none => {
                let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
                let pool =
                    pool.map_err(|cause| PyRuntimeError::new_err(format!("cannot start threads: {cause}")))?;
                none.insert((std::process::id(), pool))
            }
        };
        pool.install(work)
    }

    /// Leaks a pool that was inherited through a fork. Dropping it would take locks that the parent's threads may
    /// have held at the fork.
    fn abandon_inherited(&mut self) {
        std::mem::forget(self.started.take_if(|(process, _)| *process != std::process::id()));
    }
}

impl Clone for Pool {
    fn clone(&self) -> Self {
        Self { threads: self.threads, started: None }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.abandon_inherited();
    }
}

/// Runs `work` on another thread, while this thread lets Python handle signals. If a handler raises an exception,
/// the work is asked to stop, and the exception is returned once it has.
pub fn interruptibly<T: Send>(py: Python, work: impl FnOnce(&Session) -> PyResult<T> + Send) -> PyResult<T> {
    let session = &Session::default();
    py.detach(|| {
        std::thread::scope(|scope| {
            let (working, done) = channel::<()>();
            let worker = scope.spawn(move || {
                let _working = working;
                with_minds(|| work(session))
            });
            let mut signalled = Ok(());
            while signalled.is_ok()
                && done.recv_timeout(BETWEEN_SIGNAL_CHECKS) == Err(RecvTimeoutError::Timeout)
            {
                signalled = Python::attach(|py| py.check_signals()).inspect_err(|_| session.interrupt());
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signalled.and(result)
        })
    })
}
