//! Describes games, and turns folders of results into reports, new scores and exports.

mod describe;
pub(crate) mod export;
pub(crate) mod report;
mod rescoring;

use crate::comparing::{Experiments, Results, Trained};
pub use describe::describe;
pub use report::{ReportResult, ReportSettings, report};
pub use rescoring::{audit_methods, evaluate_methods, evaluates_methods};
