//! The trait for everything that chooses.

use crate::{Action, Mask, Rng};

/// What one agent may know when it chooses.
pub trait View {
    /// The actions that it may take. Never empty.
    fn legal(&self) -> Mask;

    /// The value of one of its role's senses, by index.
    fn sense(&self, sense: usize) -> f32;

    /// The values of several senses, which can be quicker than asking for each.
    #[inline]
    fn senses(&self, senses: &[usize], values: &mut [f32]) {
        values.iter_mut().zip(senses).for_each(|(value, &sense)| *value = self.sense(sense));
    }
}

/// Chooses for one agent.
pub trait Mind {
    /// Chooses a legal action. All randomness must come from `rng`.
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action;

    /// Forgets the last episode.
    #[inline]
    fn reset(&mut self) {}
}

/// Uniform over the legal actions.
#[derive(Clone, Copy, Debug)]
pub struct Random;

impl Mind for Random {
    #[inline]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        view.legal().pick(rng)
    }
}
