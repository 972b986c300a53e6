//! Comparing methods, minds and bodies: sweeps, tournaments, audits, balance and studies.

mod audit;
mod balance;
mod methods;
pub(crate) mod ranking;
mod results;
pub(crate) mod study;
pub(crate) mod sweep;
mod tiers;
mod tournament;

pub use audit::{AuditFinding, AuditSettings, Exploiter, GameAudit, MatchResult, MindAudit, NamedResult};
pub use audit::{SeatCheck, SkillUse, WorstCase, audit_game, audit_mind};
pub use balance::{BalanceResult, BalanceSettings, Play, RosterVerdict, Tuning, Verdict, balance};
pub use methods::holds_runs;
pub(crate) use methods::{Method, TrainedRun};
pub(crate) use ranking::{Comparison, Furthest, Grid, Key, Metric, SCORED_AGAINST, Scale, Standing};
pub(crate) use results::{Experiments, Results, Trained};
pub(crate) use study::Study;
pub(crate) use sweep::{Manifest, Run, Status, Sweep, SweepFolder, failure_table};
pub use sweep::{RankedMethod, Shard, SweepResult, sweep};
pub use tiers::{TierResult, TierSettings, Tiers, tiers};
pub(crate) use tournament::Tournament;
pub use tournament::{TournamentResult, tournament};
