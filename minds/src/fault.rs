//! How a mind that depends on something outside stops the work that it is part of.
//!
//! [`Mind::act`](hexgym_env::Mind::act) cannot fail, which keeps the hot loops free of checks. A mind that
//! must fail unwinds instead, so nothing is learned from or saved after a choice that was never made.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Why a mind could not choose.
pub struct Fault(pub Box<dyn Error + Send + Sync>);

impl Fault {
    /// Unwinds to the nearest [`catch`](Self::catch), on this thread or the one that waits for it. It prints nothing.
    pub fn raise(cause: impl Into<Box<dyn Error + Send + Sync>>) -> ! {
        resume_unwind(Box::new(Self(cause.into())))
    }

    /// Does `work`, unless a mind fails in it. Whatever `work` was changing is then left half done.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(work))
            .map_err(|payload| payload.downcast().map_or_else(|panic| resume_unwind(panic), |fault| *fault))
    }
}
