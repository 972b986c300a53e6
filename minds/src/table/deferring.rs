//! Plays a table that has a fallback mind (`otherwise`). Each row has one extra cell, for deferring to that mind.
//!
//! The fallback is asked first, and the action that it advises is removed from the table's choices, because
//! taking it is the same as deferring. An action's cell is therefore the value of taking it against the advice.

use crate::AnyMind;
use crate::lookup::{Bound, best};
use hexgym_env::{Action, Mask, Mind, Rng, View};
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct DeferringPlayer {
    pub table: Arc<Bound>,
    pub mixed: bool,
    /// The index of the extra cell, which is one past the role's last action.
    pub defer: Action,
    pub otherwise: AnyMind,
    /// Whether the last choice was deferred to the fallback.
    pub deferred: bool,
}

/// A deferring table's choices: the legal actions, with `defer` in place of the action that the fallback `advised`.
#[doc(hidden)]
#[inline]
#[must_use]
pub fn choices(legal: Mask, advised: Action, defer: Action) -> Mask {
    legal.without(Mask::EMPTY.with(advised, true)).with(defer, true)
}

impl DeferringPlayer {
    /// The probability of each action, given the fallback's action probabilities in `advice`.
    fn own_chances(&self, view: &dyn View, advice: &[f64]) -> [f64; Mask::CAPACITY] {
        let (row, mut total) = (self.table.row(view), [0.0; Mask::CAPACITY]);
        for advised in view.legal().iter().filter(|&advised| advice[advised] > 0.0) {
            let (choices, mut chances) = (choices(view.legal(), advised, self.defer), [0.0; Mask::CAPACITY]);
            match self.mixed {
                true => choices.share_by(row, &mut chances),
                false => best(row, choices).1.share_evenly(&mut chances),
            };
            chances[advised] = chances[self.defer];
            total.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += advice[advised] * chance);
        }
        total
    }
}

impl Mind for DeferringPlayer {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let advised = self.otherwise.act(view, rng);
        let (row, choices) = (self.table.row(view), choices(view.legal(), advised, self.defer));
        let choice = if self.mixed { choices.draw(row, rng) } else { best(row, choices).1.pick(rng) };
        self.deferred = choice == self.defer;
        if self.deferred { advised } else { choice }
    }

    fn reset(&mut self) {
        self.otherwise.reset();
    }

    fn fell_back(&self, _view: &dyn View) -> bool {
        self.deferred
    }

    fn reason(&self, view: &dyn View) -> String {
        let row = self.table.row(view);
        match self.mixed {
            _ if self.deferred => format!("otherwise, {}", self.otherwise.reason(view)),
            true => format!("drawn from a policy that leaves {:.0}% to `otherwise`", 100.0 * row[self.defer]),
            false => {
                let value = best(row, view.legal()).0;
                format!("its best value, {value:.3}, against {:.3} for `otherwise`", row[self.defer])
            }
        }
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        let known = self.otherwise.chances(view, chances);
        if known {
            let own = self.own_chances(view, chances);
            chances[..self.defer].copy_from_slice(&own[..self.defer]);
        }
        known
    }

    fn is_memoryless(&self) -> bool {
        self.otherwise.is_memoryless()
    }
}
