//! What genes stand for: a mind's numbers, the shape of a script or a tree, or the arcs of a net.

mod arcs;
mod grammar;
mod numbers;
mod rules;
mod structures;
mod tree;

pub(super) use arcs::Wiring;
pub(super) use numbers::{Lines, Numbers, Vectors};
pub(super) use rules::Script;
pub(super) use structures::{Structure, Structures};
pub(super) use tree::Tree;

use super::optimiser::Plain;
use crate::support::mind_groups::MindGroups;
use hexgym_env::input::Result;
use hexgym_minds::Blueprint;
use std::sync::Arc;

pub(super) trait Genome: Clone + Send + Sync + 'static {
    type Genes: Plain + PartialEq;

    /// The genes of the mind that the search starts from.
    fn first(&self) -> Self::Genes;

    /// Builds the mind that a candidate is scored with. It need not have a file.
    fn decode(&self, genes: &Self::Genes) -> Result<Arc<dyn Blueprint>>;

    /// The same mind in a form that can be saved, and that gives reasons for its choices.
    fn storable(&self, genes: &Self::Genes) -> Result<Arc<dyn Blueprint>> {
        self.decode(genes)
    }

    /// The distance between two candidates, which is 0 if they are identical.
    fn distance(&self, a: &Self::Genes, b: &Self::Genes) -> f64;

    /// The parsimony penalty, which is subtracted from a candidate's fitness for its size.
    fn penalty(&self, _genes: &Self::Genes) -> f64 {
        0.0
    }

    /// How many numbers a candidate holds, or 0 if it is a structure, which is always small.
    fn count(&self) -> usize {
        0
    }

    /// The groups whose situations must be sampled to guide mutation, if the genome needs a sample.
    fn surveyed(&self) -> Option<&MindGroups> {
        None
    }
}
