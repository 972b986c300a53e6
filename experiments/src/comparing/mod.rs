//! Comparing methods, minds and bodies: sweeps, tournaments, balance and studies.

pub(crate) mod balance;
pub(crate) mod ranking;
pub(crate) mod study;
pub(crate) mod sweep;
pub(crate) mod tournament;

pub(crate) use balance::{MatchRunner, Play, Tunable, Tuning, Verdict};
pub(crate) use ranking::{Comparison, Furthest, Grid, Key, Metric, SCORED_AGAINST, Scale, Standing};
pub(crate) use study::{Claim, STUDIES};
pub(crate) use sweep::{Manifest, Outcome, Run, Shard, Status, Sweep, SweepFolder, failure_table};
pub(crate) use tournament::{Entrants, Terms, Tournament};
