//! The user's own title, and names for the methods.

use crate::base::{Error, Result};
use crate::comparing::{Comparison, Grid, Key};
use crate::running::Point;

/// The most methods that an error lists, since more would bury the message.
const MOST_LISTED: usize = 24;

pub(crate) struct Naming<'a> {
    pub title: Option<&'a str>,
    /// One for each method, or none.
    pub names: &'a [String],
}

pub(super) struct Named<'a> {
    runs: &'a dyn Comparison,
    title: &'a str,
    grid: Grid,
}

impl<'a> Naming<'a> {
    pub fn is_given(&self) -> bool {
        self.title.is_some() || !self.names.is_empty()
    }

    /// Fails unless there is a name for each of these methods, or none at all.
    pub(super) fn check_count(&self, methods: impl ExactSizeIterator<Item = String>) -> Result<()> {
        let count = methods.len();
        if self.names.is_empty() || self.names.len() == count {
            return Ok(());
        }
        Err(Error::input(format!(
            "give --name once for each of the {count} methods, not for {}; their order is: {}{}",
            self.names.len(),
            methods.take(MOST_LISTED).collect::<Vec<_>>().join("; "),
            if count > MOST_LISTED { "; and so on" } else { "" },
        )))
    }

    pub(super) fn apply(&self, runs: &'a dyn Comparison) -> Result<Named<'a>> {
        let mut grid = runs.grid().clone();
        if !self.names.is_empty() {
            self.check_count((0..grid.methods()).map(|method| grid.method_label(method)))?;
            let values = self.names.iter().map(|name| name.as_str().into()).collect();
            grid.keys.retain(|key| key.task);
            grid.keys.insert(
                0,
                Key { name: "method".to_owned(), values, stride: grid.tasks, task: false, scale: None },
            );
        }
        Ok(Named { runs, title: self.title.unwrap_or(runs.title()), grid })
    }
}

impl Comparison for Named<'_> {
    fn title(&self) -> &str {
        self.title
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn each_run(&self, setting: usize, visit: &mut dyn FnMut(usize, &[Point])) {
        self.runs.each_run(setting, visit);
    }

    fn progress(&self, setting: usize, points: usize) -> f64 {
        self.runs.progress(setting, points)
    }

    fn against(&self, setting: usize) -> &str {
        self.runs.against(setting)
    }
}
