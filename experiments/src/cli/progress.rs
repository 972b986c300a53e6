//! Progress bars. indicatif draws them on standard error, and only when that is a terminal.

use crate::running::Watcher;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

/// More bars than this would scroll a terminal.
const MOST_SEED_BARS: usize = 16;

/// A bar over `length` pieces of work, which clears itself when dropped.
pub(super) fn bar(label: &str, length: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix:>9} {bar:28.cyan/blue} {percent:>3}% {eta:>4} left  {msg}");
    (ProgressBar::new(length).with_style(style.expect("the template is fixed").progress_chars("━╸─")))
        .with_prefix(label.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

/// One bar for the whole experiment, and one for each seed that is running.
pub(super) struct TrainingBars {
    all: MultiProgress,
    total: ProgressBar,
    seeds: Mutex<BTreeMap<usize, ProgressBar>>,
    episodes: u64,
    resumed: AtomicU64,
}

impl TrainingBars {
    pub fn new(seeds: usize, episodes: u64) -> Self {
        let all = MultiProgress::new();
        let total = all.add(bar("all seeds", episodes * seeds as u64));
        Self { all, total, seeds: Mutex::default(), episodes, resumed: AtomicU64::new(0) }
    }

    /// The episodes that earlier commands had done.
    pub fn resumed(&self) -> u64 {
        self.resumed.load(Ordering::Relaxed)
    }

    fn with_bar(&self, seed: usize, update: impl FnOnce(&ProgressBar)) {
        let mut bars = self.seeds.lock().unwrap_or_else(PoisonError::into_inner);
        if bars.len() < MOST_SEED_BARS || bars.contains_key(&seed) {
            update(
                bars.entry(seed).or_insert_with(|| self.all.add(bar(&format!("seed-{seed}"), self.episodes))),
            );
        }
    }
}

impl Watcher for TrainingBars {
    fn resuming(&self, episodes: u64) {
        self.resumed.store(episodes, Ordering::Relaxed);
        self.total.set_position(episodes);
        self.total.reset_eta();
    }

    fn trained(&self, seed: usize, so_far: u64, this_round: u64) {
        self.total.inc(this_round);
        self.with_bar(seed, |bar| {
            let jumped = bar.position() + this_round != so_far;
            bar.set_position(so_far);
            if jumped {
                bar.reset_eta();
            }
        });
    }

    fn scored(&self, seed: usize, value: f64) {
        self.with_bar(seed, |bar| bar.set_message(format!("value {value:+.3}")));
    }

    fn finished(&self, seed: usize) {
        if let Some(bar) = self.seeds.lock().unwrap_or_else(PoisonError::into_inner).remove(&seed) {
            self.all.remove(&bar);
        }
    }
}
