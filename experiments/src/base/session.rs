//! The session that every library function takes, and the events through which it reports progress.

use super::{Error, Registry, Result, Stop, check_range, thread_pool};
use std::sync::Arc;

/// The games, minds and trainers that settings may name, the number of threads, and an observer of the work.
///
/// The default has the built-ins, one thread for each core, and no observer. A session prints nothing and handles no
/// signals. To stop its work, call [`interrupt`](Self::interrupt) on it or on any clone of it.
#[derive(Clone)]
pub struct Session {
    pub(crate) registry: Registry,
    /// The number of threads, from 1 to 1,024, or `None` for one on each core. Results do not depend on it.
    pub threads: Option<usize>,
    pub(crate) observer: Arc<dyn Fn(Event) + Send + Sync>,
    pub(crate) stop: Stop,
}

/// A warning or a report of progress, which a [`Session`] passes to its observer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Event<'a> {
    /// The input is allowed, but is probably not what was meant.
    Warning(&'a str),
    /// The stage of work called `name` has done `done` of its `total` units, which may be episodes, runs or states.
    Stage { name: &'a str, done: u64, total: u64 },
    /// The current stage has done this many more units.
    Advanced(u64),
    /// A remark on what the current stage is doing, which replaces the last one.
    Status(&'a str),
    /// The run with this `seed` has trained for `done` of its `total` episodes.
    Trained { seed: usize, done: u64, total: u64 },
    /// The run with this `seed` was evaluated, and its mean reward is `value`.
    Scored { seed: usize, value: f64 },
    /// The run with this `seed` has stopped training.
    Finished { seed: usize },
}

impl Default for Session {
    fn default() -> Self {
        let stop = Stop::default();
        let own = stop.clone();
        let registry = Registry::working_while(move || !own.requested());
        Self { registry, threads: None, observer: Arc::new(|_| {}), stop }
    }
}

impl Session {
    /// Everything that settings may name.
    #[must_use]
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Gives mutable access to the registry, to add a game, a mind or a trainer.
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    /// Sets the function that receives every [`Event`]. Several threads may call it at once.
    pub fn observe(&mut self, observer: impl Fn(Event) + Send + Sync + 'static) {
        self.observer = Arc::new(observer);
    }

    /// Makes the work save its progress and return [`Error::Interrupted`]. Resume it in a new session.
    pub fn interrupt(&self) {
        self.stop.request();
    }

    /// Whether [`interrupt`](Self::interrupt) has been called.
    #[must_use]
    pub fn is_interrupted(&self) -> bool {
        self.stop.requested()
    }

    /// Runs one library call on a new thread pool. `work` gets a session with a child [`Stop`], because a thread that
    /// fails uses it to stop the others, and that request must not affect later calls.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce(&Self) -> Result<T> + Send) -> Result<T> {
        hexgym_env::InstructionSet::from_environment()?;
        check_range("threads", self.threads.unwrap_or(1), 1..=1024)?;
        let own = Self { stop: self.stop.child(), ..self.clone() };
        match thread_pool(self.threads)?.install(|| Error::from_minds(|| work(&own))) {
            // Loading `optimal` runs the solver, so an interruption there arrives as an input error.
            Err(Error::Input(_)) if self.stop.requested() => Err(self.stop.interrupted()),
            result => result,
        }
    }

    /// This session, for work whose warnings have been given already.
    pub(crate) fn without_warnings(&self) -> Self {
        let observer = self.observer.clone();
        let pass_on = move |event: Event| {
            if !matches!(event, Event::Warning(_)) {
                observer(event);
            }
        };
        Self { observer: Arc::new(pass_on), ..self.clone() }
    }

    pub(crate) fn notify(&self, event: Event) {
        (self.observer)(event);
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = impl AsRef<str>>) {
        warnings.into_iter().for_each(|warning| self.notify(Event::Warning(warning.as_ref())));
    }

    pub(crate) fn begin(&self, name: &str, total: u64) {
        self.notify(Event::Stage { name, done: 0, total });
    }

    /// Reports progress, and returns whether the work should go on.
    pub(crate) fn advance(&self, units: u64) -> bool {
        self.notify(Event::Advanced(units));
        !self.stop.requested()
    }
}
