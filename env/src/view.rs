//! What a mind chooses from: one agent's view, or a batch of decisions.

use crate::simd::{Column, SenseColumns};
use crate::{Action, Mask, Rng};

/// What one agent observes when it chooses: its legal actions and its senses.
pub trait View {
    /// The actions that it may take. Never empty.
    fn legal(&self) -> Mask;

    /// The value of one of its role's senses, by index.
    fn sense(&self, sense: usize) -> f32;

    /// Writes the values of several senses, which can be quicker than asking for each.
    #[inline]
    fn senses(&self, senses: &[usize], values: &mut [f32]) {
        values.iter_mut().zip(senses).for_each(|(value, &sense)| *value = self.sense(sense));
    }

    /// In a mixture of games, calls `visit` with the index of this episode's game, and the view in that game's own terms.
    #[doc(hidden)]
    fn in_part(&self, _visit: &mut dyn FnMut(usize, &dyn View)) {}
}

/// A batch of up to 64 decisions that one mind makes together, each in a numbered row. The rows are either agents of
/// one episode, or the lanes of many duels.
///
/// Rows draw their random numbers in ascending order, so a batch chooses exactly as single decisions would.
#[doc(hidden)]
pub trait Decisions {
    /// One bit for each row that has a decision.
    fn rows(&self) -> u64;

    /// Calls `look` with each row and its view.
    fn look(&self, look: &mut dyn FnMut(usize, &dyn View));

    /// Takes each row's action from `choose`, which is given the row, its view and its episode's generator for minds.
    fn choose(&mut self, choose: &mut dyn FnMut(usize, &dyn View, &mut Rng) -> Action);

    /// Adds to `counts[action]` the number of rows that chose `action`.
    fn count_choices(&self, counts: &mut [u64]);

    /// If the rows are lanes, a column of values for each of the duel's first six senses.
    fn columns(&self) -> Option<SenseColumns<'_>> {
        None
    }

    /// Chooses at random, as [`Mask::pick`] would. Each row picks from its entry in `sets`, which is a bit mask of legal
    /// actions, or from all its legal actions if `sets` is `None`.
    fn pick(&mut self, sets: Option<&Column>) {
        self.choose(&mut |row, view, rng| {
            sets.map_or(view.legal(), |sets| Mask::from_bits((sets[row] as u16).into())).pick(rng)
        });
    }

    /// Chooses the last of `actions` that is legal, or a random legal action if none is.
    fn take_last_legal(&mut self, actions: &[Action]) {
        self.choose(&mut |_, view, rng| {
            let last = actions.iter().copied().rfind(|&action| view.legal().contains(action));
            last.unwrap_or_else(|| view.legal().pick(rng))
        });
    }
}
