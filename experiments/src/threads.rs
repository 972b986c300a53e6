//! Making the pool of threads that a command works on.

use crate::error::{Error, Result};

/// A pool of `threads` threads, or one for each core.
pub(crate) fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    let built = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    built.map_err(|cause| Error::Failed(format!("cannot start threads: {cause}")))
}
