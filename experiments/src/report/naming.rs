//! The user's own title, and names for the methods.

use crate::compare::{Comparison, Grid, Key};
use crate::curves::Point;
use crate::error::{Error, Result};

/// More than this would bury the message.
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

    pub(super) fn apply(&self, runs: &'a dyn Comparison) -> Result<Named<'a>> {
        let mut grid = runs.grid().clone();
        if !self.names.is_empty() {
            if self.names.len() != grid.methods() {
                let listed = (0..grid.methods().min(MOST_LISTED)).map(|method| grid.method_label(method));
                return Err(Error::input(format!(
                    "give --name once for each of the {} methods, not for {}; their order is: {}{}",
                    grid.methods(),
                    self.names.len(),
                    listed.collect::<Vec<_>>().join("; "),
                    if grid.methods() > MOST_LISTED { "; and so on" } else { "" },
                )));
            }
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
}
