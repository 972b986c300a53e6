//! `prefer:a,b,c`: a mind that takes the first legal action of those named.

use hexgym_env::Decisions;
use hexgym_env::{Action, Mask, Mind, Rng, View};
use std::hint::select_unpredictable;

#[derive(Clone)]
pub(crate) struct Prefer {
    pub least_liked_first: Box<[Action]>,
}

impl Prefer {
    #[inline(always)]
    fn favourite(&self, view: &dyn View) -> Option<Action> {
        let legal = view.legal().bits();
        let better = |best, &action| select_unpredictable(legal >> action & 1 == 1, action, best);
        Some(self.least_liked_first.iter().fold(Action::MAX, better)).filter(|&best| best != Action::MAX)
    }
}

impl Mind for Prefer {
    #[inline(always)]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        self.favourite(view).unwrap_or_else(|| view.legal().pick(rng))
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.favourite(view).is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        if self.favourite(view).is_some() { "its first legal preference" } else { "no preference is legal" }
            .to_owned()
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.favourite(view)
            .map_or(view.legal(), |action| Mask::EMPTY.with(action, true))
            .share_evenly(chances)
    }

    fn is_memoryless(&self) -> bool {
        true
    }

    #[inline]
    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        decisions.take_last_legal(&self.least_liked_first);
    }
}
