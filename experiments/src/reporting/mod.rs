//! Describes games, and turns folders of results into reports and exports.

mod describe;
pub(crate) mod export;
pub(crate) mod report;
mod results;

pub use describe::describe;
pub use report::{ReportResult, ReportSettings, report};
use results::{Experiments, Results, Trained};
