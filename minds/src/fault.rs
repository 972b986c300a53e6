//! How a mind that can fail, such as an external program, aborts the run that it is part of.
//!
//! [`Mind::act`](hexgym_env::Mind::act) returns no error, which keeps the hot loops free of checks. A failing
//! mind unwinds the stack instead, so nothing is learned or saved after a choice that was never made.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Why a mind could not choose.
pub struct Fault(pub Box<dyn Error + Send + Sync>);

impl Fault {
    /// Unwinds to the nearest [`catch`](Self::catch), on this thread or on the thread that waits for this one. Unlike a
    /// panic, it prints nothing.
    pub fn raise(cause: impl Into<Box<dyn Error + Send + Sync>>) -> ! {
        resume_unwind(Box::new(Self(cause.into())))
    }

    /// Runs `work`, and returns the fault if a mind raises one. Whatever `work` was changing is then left half done.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(work))
            .map_err(|payload| payload.downcast().map_or_else(|panic| resume_unwind(panic), |fault| *fault))
    }
}
