//! `hexgym bench`.

use super::Context;
use super::options::thread_count;
use crate::base::{Error, Result};
use crate::bench::{cases, check_case, measure};
use std::time::Duration;

/// Measure throughput
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym bench
  hexgym bench duel-q --threads 2 --json
  HEXGYM_SIMD=off hexgym bench duel-random")]
pub(super) struct Bench {
    /// The cases to run (see `hexgym list`), or scenarios [default: all]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// How many threads each run a copy of the case
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = thread_count())]
    threads: usize,
    /// The least time for each case
    #[arg(long, default_value_t = 2.0)]
    seconds: f64,
}

impl Bench {
    pub fn run(&self, context: &Context) -> Result<()> {
        let duration = Duration::try_from_secs_f64(self.seconds)
            .map_err(|cause| Error::input(format!("--seconds: {cause}")))?;
        self.cases.iter().try_for_each(|case| check_case(case))?;
        let all: Vec<String> = cases().map(|(name, _)| name.to_owned()).collect();
        for case in if self.cases.is_empty() { &all } else { &self.cases } {
            let measured = measure(case, self.threads, duration)?;
            let mut line = format!("{case:<16} {:>7.3}M decisions/s", measured.decisions_per_second / 1e6);
            line += &if self.threads == 1 {
                " on 1 thread".to_owned()
            } else {
                format!(" on {} threads", self.threads)
            };
            if case.starts_with("duel-") {
                line += &format!(", SIMD {}", measured.instruction_set);
            }
            if let Some(size) = measured.observation_size {
                line += &format!(", observing {size} values");
            }
            context.stream(&serde_json::json!(measured), &line)?;
        }
        Ok(())
    }
}
