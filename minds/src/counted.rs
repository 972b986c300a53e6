//! A wrapper that counts a mind's choices.

use crate::AnyMind;
use hexgym_env::Decisions;
use hexgym_env::{Action, Mask, Mind, Outcome, Rng, Status, View};

/// Plays as `mind` does, and counts how often each action is chosen.
#[derive(Clone)]
pub struct Counted<C = [u64; Mask::CAPACITY]> {
    /// The mind that makes the choices.
    pub mind: AnyMind,
    /// How many times each action has been chosen, indexed by action.
    pub choices: C,
    /// Whether this mind may share a batch with pooled minds of the same policy. One of them then counts all choices.
    pub pooled: bool,
}

impl<C: AsMut<[u64]>> Mind for Counted<C> {
    #[inline(always)]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let action = self.mind.act(view, rng);
        self.choices.as_mut()[action % Mask::CAPACITY] += 1;
        action
    }

    #[inline]
    fn reset(&mut self) {
        self.mind.reset();
    }

    fn listens(&self) -> bool {
        self.mind.listens()
    }

    fn earn(&mut self, reward: f32) {
        self.mind.earn(reward);
    }

    fn finish(&mut self, status: Status, outcome: Outcome, view: Option<&dyn View>) {
        self.mind.finish(status, outcome, view);
    }

    fn is_memoryless(&self) -> bool {
        self.mind.is_memoryless()
    }

    fn shared_policy(&self) -> Option<usize> {
        self.mind.shared_policy().filter(|_| self.pooled)
    }

    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        self.mind.act_together(decisions);
        decisions.count_choices(self.choices.as_mut());
    }
}
