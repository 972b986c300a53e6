//! Charts and tables, and the pages that hold them.

pub(crate) mod chart;
mod page;

pub(crate) use chart::{Bars, Chart, MOST_LINES, Series};
pub use page::Section;
pub(crate) use page::{Cell, PageFolder, Row, Table, page_in};
