//! Measures the processor time of one run, whose pieces share rayon's threads with those of other runs.
//!
//! Each thread charges its time to one meter, or to none. The functions in [`parallel`](crate::parallel) carry the
//! meter over to whichever thread takes a piece.

use cpu_time::ThreadTime;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

thread_local! {
    /// The meter that this thread is charging, and the thread's time when it last paid into it.
    static CHARGED: RefCell<Option<(Meter, ThreadTime)>> = const { RefCell::new(None) };
}

/// A count of processor time, which its clones share.
#[derive(Clone, Default)]
pub struct Meter(Arc<AtomicU64>);

impl Meter {
    /// The seconds since the last call. Call it while none of the run's pieces is in progress on another thread.
    pub fn take_seconds(&self) -> f64 {
        switch(current());
        self.0.swap(0, Relaxed) as f64 / 1e9
    }
}

/// The meter that this thread is charging.
pub(crate) fn current() -> Option<Meter> {
    CHARGED.with_borrow(|charged| charged.as_ref().map(|(meter, _)| meter.clone()))
}

/// Runs `work`, and charges its time to `meter` alone.
pub fn charging<T>(meter: Option<&Meter>, work: impl FnOnce() -> T) -> T {
    /// Goes back to the earlier meter, even if a mind's fault unwinds the work.
    struct Restore(Option<Meter>);

    impl Drop for Restore {
        fn drop(&mut self) {
            switch(self.0.take());
        }
    }

    // Reading the clock is a system call, and most pieces run on the thread that made them.
    let address = |meter: &Meter| Arc::as_ptr(&meter.0);
    let is_same =
        CHARGED.with_borrow(|charged| charged.as_ref().map(|(own, _)| address(own)) == meter.map(address));
    let _restore = (!is_same).then(|| Restore(switch(meter.cloned())));
    work()
}

/// Pays what is due to this thread's meter, replaces that meter with `next`, and returns it.
fn switch(next: Option<Meter>) -> Option<Meter> {
    let now = ThreadTime::now();
    let (meter, since) = CHARGED.replace(next.map(|next| (next, now)))?;
    meter.0.fetch_add(now.duration_since(since).as_nanos() as u64, Relaxed);
    Some(meter)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parallel;
    use std::time::Duration;

    fn spin(milliseconds: u64) {
        let started = ThreadTime::now();
        while started.elapsed() < Duration::from_millis(milliseconds) {}
    }

    #[test]
    fn each_run_is_charged_its_own_pieces_on_any_thread_and_no_sleep() {
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            let seconds = parallel::map([1, 4], |milliseconds| {
                let meter = Meter::default();
                charging(Some(&meter), || {
                    parallel::map(0..40, |_| spin(milliseconds));
                    charging(None, || parallel::map(0..40, |_| spin(4)));
                    std::thread::sleep(Duration::from_millis(150));
                    meter.take_seconds()
                })
            });
            assert!((0.04..0.12).contains(&seconds[0]) && (0.16..0.28).contains(&seconds[1]), "{seconds:?}");
        });
    }
}
