//! The player of a table with an `otherwise`: its rows have one more cell, for leaving the choice to that mind.

use super::{Bound, best};
use crate::AnyMind;
use hexgym_env::{Action, Mask, Mind, Rng, View};
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct DeferringPlayer {
    pub table: Arc<Bound>,
    pub mixed: bool,
    /// The number of that cell, which is one past the role's last action.
    pub defer: Action,
    pub otherwise: AnyMind,
}

impl DeferringPlayer {
    /// The chance of each action and of deferring.
    fn own_chances(&self, view: &dyn View) -> [f64; Mask::CAPACITY] {
        let (row, choices) = (self.table.row(view), view.legal().with(self.defer, true));
        let mut chances = [0.0; Mask::CAPACITY];
        match self.mixed {
            true => choices.share_by(row, &mut chances[..=self.defer]),
            false => best(row, choices).1.share_evenly(&mut chances),
        };
        chances
    }
}

impl Mind for DeferringPlayer {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let (row, choices) = (self.table.row(view), view.legal().with(self.defer, true));
        let choice = if self.mixed { choices.draw(row, rng) } else { best(row, choices).1.pick(rng) };
        if choice == self.defer { self.otherwise.act(view, rng) } else { choice }
    }

    fn reset(&mut self) {
        self.otherwise.reset();
    }

    fn reason(&self, view: &dyn View) -> String {
        match self.own_chances(view)[self.defer] {
            1.0 => format!("otherwise, {}", self.otherwise.reason(view)),
            0.0 => "its own row".to_owned(),
            chance => format!("drawn from a row that leaves {:.0}% to `otherwise`", 100.0 * chance),
        }
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        let (own, known) = (self.own_chances(view), self.otherwise.chances(view, chances));
        for (chance, direct) in chances.iter_mut().zip(&own[..self.defer]) {
            *chance = direct + own[self.defer] * *chance;
        }
        known
    }

    fn is_memoryless(&self) -> bool {
        self.otherwise.is_memoryless()
    }
}
