//! `prefer:a,b,c`: a mind that takes the first legal action of those named.

use crate::any_mind::Kind;
use crate::{AnyMind, Blueprint};
use hexgym_env::Decisions;
use hexgym_env::input::{InputError, Result, unknown};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Spec, View};
use std::hint::select_unpredictable;

pub(crate) struct Preferences(Vec<String>);

#[derive(Clone)]
pub(crate) struct Prefer {
    least_liked_first: Box<[Action]>,
}

impl Preferences {
    pub fn parse(names: &str) -> Result<Self> {
        let names: Vec<String> = names.split(',').map(|name| name.trim().to_owned()).collect();
        if names.iter().any(String::is_empty) {
            return Err(InputError::new(
                "`prefer:` takes action names between commas, as in `prefer:slash,rest`",
            ));
        }
        Ok(Self(names))
    }
}

impl Blueprint for Preferences {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let role = spec.role_of(agent);
        let find = |name: &String| role.action(name).ok_or_else(|| unknown("action", name, &role.actions));
        let mut actions = self.0.iter().map(find).collect::<Result<Box<[_]>>>()?;
        actions.reverse();
        Ok(AnyMind(Kind::Prefer(Prefer { least_liked_first: actions })))
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        Some(spec.roles.iter().position(|role| role.action(&self.0[0]).is_some()).unwrap_or(0))
    }

    fn actions(&self) -> &[String] {
        &self.0
    }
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
