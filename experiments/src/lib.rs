//! hexgym: a fast, exactly repeatable reinforcement-learning gym and trainer for hex combat.
//!
//! This crate is the `hexgym` command and the library under it. Each of [`train`], [`evaluate`], [`solve`], [`sweep`],
//! [`tournament`], [`audit_mind`], [`audit_game`], [`balance`] and [`report`] takes a [`Session`] and its settings, and
//! gives the command's results.
//!
//! ```
//! use hexgym::{Event, Session, TrainSettings};
//!
//! let mut session = Session::default();
//! session.observe(|event| {
//!     if let Event::Warning(warning) = event {
//!         eprintln!("warning: {warning}");
//!     }
//! });
//! let folder = tempfile::tempdir()?;
//! let mut settings = TrainSettings::new("first-duel", folder.path());
//! settings.set = vec!["episodes=2000".to_owned(), "trainer.kind=sarsa".to_owned()];
//! let trained = hexgym::train(&session, &settings)?;
//! assert!(hexgym::evaluate(&session, &trained.evaluation)?.wins > 0);
//! # Ok::<(), hexgym::Error>(())
//! ```
//!
//! To add a game, a mind or a trainer, put it in the session's [`Registry`]. To give it the whole command line, call
//! [`command_line`] from your own `main`.

pub use hexgym_env as env;
pub use hexgym_minds as minds;
pub use hexgym_trainers as trainers;

mod base;
pub mod bench;
mod cli;
mod comparing;
mod figures;
mod importing;
mod reporting;
mod running;
mod stats;
mod watching;

pub use base::{Error, Event, Registry, Session};
pub use cli::command_line;
pub use comparing::{AuditFinding, AuditSettings, Exploiter, GameAudit, MatchResult, MindAudit, NamedResult};
pub use comparing::{BalanceResult, BalanceSettings, Play, RosterVerdict, Tuning, Verdict, balance};
pub use comparing::{RankedMethod, Shard, SweepResult, TournamentResult, holds_runs, sweep, tournament};
pub use comparing::{SeatCheck, SkillUse, WorstCase, audit_game, audit_mind};
pub use comparing::{TierResult, TierSettings, Tiers, tiers};
pub use figures::Section;
pub use importing::{Imported, ImportedColumn, import};
pub use reporting::{ReportResult, ReportSettings, audit_methods, evaluate_methods, report};
pub use running::{EvaluateResult, MatchSettings, SolveResult, SolveSettings, evaluate, solve};
pub use running::{Point, TrainResult, TrainSettings, train};
pub use stats::Estimate;
#[doc(hidden)]
pub use {
    base::misfit, cli::Bars, cli::command_line_through, reporting::describe, reporting::evaluates_methods,
};
