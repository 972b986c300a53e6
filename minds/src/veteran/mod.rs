//! `veteran`: the strongest scripted mind. It knows the game's [`Spec`], and reads everything else from its senses.

mod battle;
mod choice_cache;
mod duel;
mod foresight;
mod incoming;
pub mod migration;
mod odds;
mod stakes;
mod time_to_kill;

use crate::{AnyMind, Blueprint, forms};
use choice_cache::ChoiceCaches;
use hexgym_env::Decisions;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Role, Spec, View};
use migration::Binding;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Veteran(ChoiceCaches);

/// A legal action, and why it was chosen.
type Choice = (Action, &'static str);

/// A way of fighting, for one body in one kind of combat.
trait Tactics: Send + Sync + 'static {
    /// What the tactics keep from one choice to the next. The default value is for the start of an episode.
    type Memory: Clone + Default + Send + Sync;

    /// Chooses an action, and records in `memory` what was seen and chosen.
    fn choose(&self, memory: &mut Self::Memory, view: &dyn View) -> Choice;

    /// Chooses for all lanes at once and returns true. Tactics with no such fast path return false, and are then asked
    /// one lane at a time.
    fn choose_in_lanes(&self, _decisions: &mut dyn Decisions) -> bool {
        false
    }
}

impl Blueprint for Veteran {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        forms::bind_each(spec, agent, &|spec, agent| self.bind_to_body(spec, agent))
    }
}

impl Veteran {
    fn bind_to_body(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let in_battle = || Some(VeteranMind::mind(battle::InBattle::new(spec, agent)?, spec, agent));
        let in_duel = || Some(VeteranMind::mind(duel::InDuel::new(spec, agent, &self.0)?, spec, agent));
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

struct VeteranMind<T: Tactics> {
    shared: Arc<(T, Binding)>,
    memory: T::Memory,
    /// The reason for the last choice, which cannot be recomputed once the memory has been updated.
    last_reason: Option<&'static str>,
}

impl<T: Tactics> VeteranMind<T> {
    fn mind(tactics: T, spec: &Spec, agent: Agent) -> AnyMind {
        let shared = Arc::new((tactics, Binding::new(spec, agent)));
        AnyMind::new(Self { shared, memory: T::Memory::default(), last_reason: None })
    }

    /// What the veteran would choose now, without updating its memory.
    fn would_choose(&self, view: &dyn View) -> Choice {
        let (tactics, binding) = &*self.shared;
        binding.replayed_choice(view).unwrap_or_else(|| tactics.choose(&mut self.memory.clone(), view))
    }
}

impl<T: Tactics> Clone for VeteranMind<T> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), memory: self.memory.clone(), last_reason: self.last_reason }
    }
}

impl<T: Tactics> Mind for VeteranMind<T> {
    fn act(&mut self, view: &dyn View, _rng: &mut Rng) -> Action {
        let (tactics, binding) = &*self.shared;
        let (action, reason) =
            binding.replayed_choice(view).unwrap_or_else(|| tactics.choose(&mut self.memory, view));
        self.last_reason = Some(reason);
        action
    }

    fn reset(&mut self) {
        self.memory = T::Memory::default();
        self.last_reason = None;
    }

    fn reason(&self, view: &dyn View) -> String {
        let remembered = self.last_reason.filter(|_| !self.is_memoryless());
        remembered.unwrap_or_else(|| self.would_choose(view).1).to_owned()
    }

    /// In a battle, these are the probabilities of the next choice, given the current memory.
    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        Mask::EMPTY.with(self.would_choose(view).0, true).share_evenly(chances)
    }

    fn is_memoryless(&self) -> bool {
        size_of::<T::Memory>() == 0
    }

    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        if migration::is_replaying() || !self.shared.0.choose_in_lanes(decisions) {
            decisions.choose(&mut |_, view, rng| self.act(view, rng));
        }
    }
}
