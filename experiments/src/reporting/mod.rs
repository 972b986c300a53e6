//! Reading the folders that were written, to report on them or export them.

pub(crate) mod export;
pub(crate) mod report;
pub(crate) mod results;

pub(crate) use report::Naming;
pub(crate) use results::{Experiments, Results, Trained};
