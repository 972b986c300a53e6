//! The trait for everything that chooses.

use crate::lockstep::Decisions;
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

    /// Why it made its last choice, in a few words. `view` is what it chose from.
    fn reason(&self, _view: &dyn View) -> String {
        String::new()
    }

    /// Whether it left its last choice to another mind or to chance, for want of a rule or a row of its own.
    fn fell_back(&self, _view: &dyn View) -> bool {
        false
    }

    /// If its choice depends on `view` alone, writes the chance of each action and returns true.
    /// The solver can take only such minds.
    fn chances(&self, _view: &dyn View, _chances: &mut [f64]) -> bool {
        false
    }

    /// If it can say what each action is worth, writes that and returns true. Only the legal actions' values count.
    fn values(&self, _view: &dyn View, _values: &mut [f64]) -> bool {
        false
    }

    /// True if its choices depend on nothing that it keeps. One such mind may then be asked to choose for
    /// many duels side by side, which is faster, and may be [`reset`](Self::reset) in the middle of them.
    #[inline]
    fn is_memoryless(&self) -> bool {
        false
    }

    /// Does in each lane exactly what [`act`](Self::act) would.
    #[doc(hidden)]
    fn act_in_lanes(&mut self, decisions: &mut Decisions) {
        decisions.each(&mut |view, rng| self.act(view, rng));
    }
}

/// Uniform over the legal actions.
#[derive(Clone, Copy, Debug)]
pub struct Random;

impl Mind for Random {
    #[inline]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        view.legal().pick(rng)
    }

    fn reason(&self, _view: &dyn View) -> String {
        "at random".to_owned()
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        view.legal().share_evenly(chances)
    }

    fn is_memoryless(&self) -> bool {
        true
    }

    #[inline]
    fn act_in_lanes(&mut self, decisions: &mut Decisions) {
        decisions.pick_any();
    }
}
