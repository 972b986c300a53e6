//! Progress bars. indicatif draws them on standard error, and only when that is a terminal.

use crate::Event;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

/// More bars than this would scroll a terminal.
const MOST_SEED_BARS: usize = 16;

/// One bar for the current stage, and one for each seed that is training. They clear themselves when dropped.
#[derive(Default)]
pub struct Bars {
    all: MultiProgress,
    stage: OnceLock<ProgressBar>,
    seeds: Mutex<BTreeMap<usize, ProgressBar>>,
}

impl Bars {
    /// Draws what `event` says of progress, or prints it if it is a warning.
    pub fn show(&self, event: Event) {
        let stage = || self.stage.get_or_init(|| self.add());
        let seeds = || self.seeds.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Warning(warning) => self.all.suspend(|| super::warn(warning)),
            Event::Stage { name, done, total } => update(stage(), name, done, total),
            Event::Advanced(units) => stage().inc(units),
            Event::Status(status) => stage().set_message(status.to_owned()),
            Event::Trained { seed, done, total } => {
                let mut seeds = seeds();
                if seeds.len() < MOST_SEED_BARS || seeds.contains_key(&seed) {
                    let bar = seeds.entry(seed).or_insert_with(|| self.add());
                    update(bar, &format!("seed-{seed}"), done, total);
                }
            }
            Event::Scored { seed, value } => {
                seeds().get(&seed).inspect(|bar| bar.set_message(format!("value {value:+.3}")));
            }
            Event::Finished { seed } => seeds().remove(&seed).iter().for_each(|bar| self.all.remove(bar)),
        }
    }

    fn add(&self) -> ProgressBar {
        let style =
            ProgressStyle::with_template("{prefix:>9} {bar:28.cyan/blue} {percent:>3}% {eta:>4} left  {msg}");
        let style = style.expect("the template is fixed").progress_chars("━╸─");
        self.all.add(ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

fn update(bar: &ProgressBar, name: &str, done: u64, total: u64) {
    if bar.length() != Some(total) {
        bar.set_length(total);
    }
    bar.set_position(done);
    if bar.prefix() != name {
        bar.set_prefix(name.to_owned());
        bar.set_message("");
        // Resumed work was done earlier, so it must not count toward the rate.
        bar.reset_eta();
    }
}
