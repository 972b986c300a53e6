//! Scripts and trees that evolution builds in memory, without parsing a file. They play as the same mind would from a
//! file, but they cannot be saved and give no reasons for their choices.

pub use super::condition::Condition;
pub use super::context::ActionList;
pub use super::script::Rule;
pub use super::tree::Tree;

use super::Design;
use super::context::BindContext;
use super::script::Script;
use crate::{AnyMind, Blueprint, forms};
use hexgym_env::input::Result;
use hexgym_env::{Agent, Spec};
use std::sync::Arc;

struct Composed<D> {
    design: D,
    otherwise: Option<Arc<dyn Blueprint>>,
}

#[must_use]
pub fn script(rules: Vec<Rule>, otherwise: Option<Arc<dyn Blueprint>>) -> Arc<dyn Blueprint> {
    Arc::new(Composed { design: Script(rules), otherwise })
}

#[must_use]
pub fn tree(root: Tree) -> Arc<dyn Blueprint> {
    Arc::new(Composed { design: root, otherwise: None })
}

impl<D: Design> Blueprint for Composed<D> {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        forms::bind_each(spec, agent, &|spec, agent| {
            let otherwise = self.otherwise.as_ref().map(|mind| mind.bind(spec, agent)).transpose()?;
            self.design.bind_checked(&BindContext::new(spec, agent, otherwise))
        })
    }
}
