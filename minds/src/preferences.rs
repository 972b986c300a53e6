//! The blueprint of `prefer:a,b,c`.

use crate::any_mind::Kind;
use crate::prefer::Prefer;
use crate::{AnyMind, Blueprint};
use hexgym_env::input::{InputError, Result, unknown};
use hexgym_env::{Agent, Spec};

pub(crate) struct Preferences(Vec<String>);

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
