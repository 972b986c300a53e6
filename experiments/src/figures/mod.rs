//! Charts and tables, and the pages that hold them.

pub(crate) mod chart;
pub(crate) mod page;

pub(crate) use chart::{Bars, Chart, MOST_LINES, Series};
pub(crate) use page::{Cell, PageFolder, Section, Table};
