//! Plays a written mind that has no memory of its own, and hands over to its fallback when it has no answer.

use crate::AnyMind;
use hexgym_env::{Action, Mask, Mind, Rng, View};
use std::sync::Arc;

pub(super) const NO_RULE: &str = "no rule fires, so at random";

/// The fallback for when no rule fires: another mind, or a uniformly random choice if there is none.
#[derive(Clone)]
pub(super) struct Otherwise(pub Option<AnyMind>);

impl Mind for Otherwise {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        match &mut self.0 {
            Some(mind) => mind.act(view, rng),
            None => view.legal().pick(rng),
        }
    }

    fn reset(&mut self) {
        self.0.iter_mut().for_each(Mind::reset);
    }

    fn reason(&self, view: &dyn View) -> String {
        self.0.as_ref().map_or_else(|| NO_RULE.to_owned(), |mind| format!("otherwise, {}", mind.reason(view)))
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        match &self.0 {
            Some(mind) => mind.chances(view, chances),
            None => view.legal().share_evenly(chances),
        }
    }

    fn is_memoryless(&self) -> bool {
        self.0.as_ref().is_none_or(Mind::is_memoryless)
    }
}

/// A bound script, tree or field of forces.
pub(super) trait Stateless: Send + Sync + Sized + 'static {
    /// The actions to pick from uniformly, or `None` to fall back.
    fn choose(&self, view: &dyn View) -> Option<Mask>;

    /// The reason for the choice, or `None` if the fallback should give it.
    fn reason(&self, view: &dyn View) -> Option<String>;

    fn into_mind(self, otherwise: Option<AnyMind>) -> AnyMind {
        AnyMind::new(StatelessMind { own: Arc::new(self), otherwise: Otherwise(otherwise) })
    }
}

struct StatelessMind<S> {
    own: Arc<S>,
    otherwise: Otherwise,
}

impl<S> Clone for StatelessMind<S> {
    fn clone(&self) -> Self {
        Self { own: self.own.clone(), otherwise: self.otherwise.clone() }
    }
}

impl<S: Stateless> Mind for StatelessMind<S> {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        match self.own.choose(view) {
            Some(actions) => actions.pick(rng),
            None => self.otherwise.act(view, rng),
        }
    }

    fn reset(&mut self) {
        self.otherwise.reset();
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.own.choose(view).is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        self.own.reason(view).unwrap_or_else(|| self.otherwise.reason(view))
    }

    /// Returns false if the fallback's probabilities depend on memory, even in a state where it would not choose.
    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.otherwise.chances(view, chances)
            && self.own.choose(view).is_none_or(|actions| actions.share_evenly(chances))
    }

    fn is_memoryless(&self) -> bool {
        self.otherwise.is_memoryless()
    }
}
