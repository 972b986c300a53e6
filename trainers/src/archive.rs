//! What a quality-diversity trainer finds: the best mind of each style.

use hexgym_env::gym::Tally;
use hexgym_minds::Blueprint;
use std::sync::Arc;

/// Minds that differ in style. Each has a cell of its own in the grid that the styles' bins make.
#[derive(Clone)]
#[non_exhaustive]
pub struct Archive {
    /// The axes of the grid.
    pub styles: Vec<Style>,
    /// The minds, the best first.
    pub elites: Vec<Elite>,
}

/// A measure of how a mind plays, and its bins.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// Such as `aggression`.
    pub name: String,
    /// The rising values at which a new bin starts.
    pub edges: Vec<f64>,
}

impl Style {
    /// The index of the bin that holds `value`.
    #[must_use]
    pub fn bin(&self, value: f64) -> usize {
        self.edges.partition_point(|&edge| edge <= value)
    }
}

/// The mind that holds one cell. Its figures come from episodes that were played after the search had ended.
#[derive(Clone)]
#[non_exhaustive]
pub struct Elite {
    /// The mind, which has a file.
    pub mind: Arc<dyn Blueprint>,
    /// Its value for each of the archive's styles.
    pub styles: Vec<f64>,
    /// Its results against the opponents of training.
    pub tally: Tally,
}
