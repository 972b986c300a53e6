//! Thread pools, and sharing long pieces of work among their threads.

use crate::base::{Error, Result, Stop};
use std::sync::atomic::{AtomicUsize, Ordering};

/// A pool of `threads` threads, or one for each core.
pub(crate) fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    let built = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    built.map_err(|cause| Error::Failed(format!("cannot start threads: {cause}")))
}

/// Runs `count` long pieces of work on the current rayon pool, and returns their results in order.
///
/// The pieces are not rayon tasks, because a thread that waits for its own evaluation steals other tasks, and could
/// stall its run by stealing a whole other run. Each thread takes the next index from a shared counter instead.
pub(crate) fn each<T: Send>(
    count: usize,
    stop: &Stop,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    each_keeping(count, stop, |(), index| work(index))
}

/// Runs `count` pieces of work as `each` does, but each thread keeps an `S` from one piece to the next.
pub(crate) fn each_keeping<S: Default, T: Send>(
    count: usize,
    stop: &Stop,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let mut results = rayon::broadcast(|_| {
        let mut kept = S::default();
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < count);
        indices
            .map(|index| Ok((index, work(&mut kept, index).map_err(|error| (index, error))?)))
            .collect::<std::result::Result<Vec<_>, _>>()
            .inspect_err(|_| stop.request())
    });
    // Report the first real failure, and not the interruptions that it caused in other threads.
    results.sort_by_key(|result| {
        result.as_ref().err().map(|(index, error)| (matches!(error, Error::Interrupted(_)), *index))
    });
    let mut done = Vec::new();
    for result in results {
        done.extend(result.map_err(|(_, error)| error)?);
    }
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
