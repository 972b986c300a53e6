//! `veteran`: the strongest scripted mind. It knows the bodies, and the rest from its senses alone.

mod battle;
mod duel;
mod exchange;
mod foresight;
mod race;

use crate::{AnyMind, Blueprint};
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Role, Spec, View};
use std::sync::Arc;

pub(crate) struct Veteran;

/// A way of fighting, for one body in one kind of combat.
trait Tactics: Send + Sync + 'static {
    /// A legal action, and why.
    fn choose(&self, view: &dyn View) -> (Action, &'static str);
}

impl Blueprint for Veteran {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let in_battle = || Some(AnyMind::new(Fighting(Arc::new(battle::InBattle::new(spec, agent)?))));
        let in_duel = || Some(AnyMind::new(Fighting(Arc::new(duel::InDuel::new(spec, agent)?))));
        let refusal = || {
            InputError::new(format!(
                "veteran plays combatants, and the {} of {} is not one",
                spec.role_of(agent).name,
                spec.name
            ))
        };
        in_battle().or_else(in_duel).ok_or_else(refusal)
    }
}

/// The indices of these senses, if the role has them all.
fn senses(role: &Role, names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Vec<usize>> {
    names.into_iter().map(|name| role.sense(name.as_ref())).collect()
}

struct Fighting<T>(Arc<T>);

impl<T> Clone for Fighting<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Tactics> Mind for Fighting<T> {
    fn act(&mut self, view: &dyn View, _rng: &mut Rng) -> Action {
        self.0.choose(view).0
    }

    fn reason(&self, view: &dyn View) -> String {
        self.0.choose(view).1.to_owned()
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        Mask::EMPTY.with(self.0.choose(view).0, true).share_evenly(chances)
    }

    fn is_memoryless(&self) -> bool {
        true
    }
}
