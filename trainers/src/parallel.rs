//! Parallel work whose results come in order, so that they cannot depend on the threads.
//!
//! The work reaches rayon's iterators through one function that is not generic. They would otherwise be compiled anew
//! for each closure, which would double this crate's machine code.

use crate::cpu_time::{self, charging};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Applies `work` to each item on the current rayon pool, and returns the results in the items' order.
pub fn map<I: Send, T: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        *result = item.take().map(&work);
    });
    slots
        .into_iter()
        .map(|slot| slot.into_inner().ok().and_then(|(_, result)| result).expect("each was done"))
        .collect()
}

/// Like `map`, but for work that can fail. No further item is started after a failure.
pub fn try_map<I: Send, T: Send, E: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let failed = AtomicBool::new(false);
    let attempt = |item| work(item).inspect_err(|_| failed.store(true, Ordering::Relaxed));
    map(items, |item| (!failed.load(Ordering::Relaxed)).then(|| attempt(item)))
        .into_iter()
        .flatten()
        .collect()
}

/// Applies `work` to each item and its index on the current rayon pool, without allocating.
pub(crate) fn for_each_mut<T: Send>(items: &mut [T], first: usize, work: &(dyn Fn(usize, &mut T) + Sync)) {
    if items.len() < 2 || rayon::current_num_threads() == 1 {
        return (first..).zip(items).for_each(|(index, item)| work(index, item));
    }
    let (lower, upper) = items.split_at_mut(items.len() / 2);
    let middle = first + lower.len();
    join(|| for_each_mut(lower, first, work), || for_each_mut(upper, middle, work));
}

/// Runs two pieces of work, at once if a thread is free.
pub(crate) fn join<A: Send, B: Send>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    let meter = cpu_time::current();
    rayon::join(one, || charging(meter.as_ref(), other))
}

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    if count < 2 || rayon::current_num_threads() == 1 {
        (0..count).for_each(work);
    } else {
        let meter = cpu_time::current();
        (0..count).into_par_iter().with_max_len(1).for_each(|index| charging(meter.as_ref(), || work(index)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::AtomicUsize;

    #[test]
    fn results_keep_their_order_and_a_failure_stops_the_rest() {
        for threads in [1, 5] {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                assert!(map(0..1000, |number| 2 * number).into_iter().eq((0..2000).step_by(2)));
                let begun = AtomicUsize::new(0);
                let fail = |_| Err::<(), _>(begun.fetch_add(1, Ordering::Relaxed));
                assert!(try_map(0..1000, fail).is_err() && begun.into_inner() <= threads);
            });
        }
    }
}
