//! Describing games, and reading the folders that were written, to report on them or export them.

mod describe;
pub(crate) mod export;
pub(crate) mod report;
mod results;

pub use describe::describe;
pub use report::{ReportResult, ReportSettings, report};
use results::{Experiments, Results, Trained};
