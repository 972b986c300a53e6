//! Rule scripts: the first rule that holds and has a legal action fires.

use super::{Design, Doing, Sitter, first_legal, items};
use crate::AnyMind;
use crate::condition::{Condition, Test};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, Mind, Rng, View};
use std::sync::Arc;

pub(crate) struct Script(Vec<Rule>);

struct Rule {
    when: Option<Condition>,
    doing: Doing,
    /// The rule is left out on a game that lacks what it uses.
    optional: bool,
    reason: String,
}

/// A script bound to a role.
pub(super) struct Rules(Vec<(Option<Test>, Vec<Action>, String)>);

impl Script {
    /// Reads a table's `rule` list, and then its `do` as a last rule.
    pub(super) fn read_rules(table: &Node) -> Result<Self> {
        let read = |(rule, number): (&Node, usize)| {
            rule.only(&["when", "do", "why", "optional"])?;
            let when = rule.get("when").map(Condition::read).transpose()?;
            let why = rule.read_or("why", when.as_ref().map_or("always", Condition::text), Node::text)?;
            let reason = format!("rule {number}: {why}");
            Ok(Rule {
                doing: Doing::read(rule.need("do")?)?,
                optional: rule.read_or("optional", false, Node::flag)?,
                when,
                reason,
            })
        };
        let mut rules = items(table, "rule")?.iter().zip(1..).map(read).collect::<Result<Vec<_>>>()?;
        if let Some(doing) = table.get("do") {
            rules.push(Rule {
                when: None,
                doing: Doing::read(doing)?,
                optional: false,
                reason: String::new(),
            });
        }
        if rules.is_empty() {
            Err(table.error("this chooses nothing: give it a `rule` or a `do`"))
        } else {
            Ok(Self(rules))
        }
    }

    pub(super) fn bind_rules(&self, sitter: &Sitter) -> Result<Rules> {
        let bind = |rule: &Rule| {
            Ok((
                rule.when.as_ref().map(|when| when.bind(sitter)).transpose()?,
                rule.doing.bind(sitter)?,
                rule.reason.clone(),
            ))
        };
        self.0
            .iter()
            .filter_map(|rule| Some(bind(rule)).filter(|bound| bound.is_ok() || !rule.optional))
            .collect::<Result<_>>()
            .map(Rules)
    }
}

impl Rules {
    /// The actions to choose among evenly, and why.
    pub fn choose(&self, view: &dyn View) -> (Mask, &str) {
        let legal = view.legal();
        let fired = self.0.iter().find_map(|(when, actions, reason)| {
            let action = first_legal(actions, legal)?;
            when.as_ref().is_none_or(|when| when.holds(view)).then_some((action, reason.as_str()))
        });
        fired.unwrap_or((legal, "no rule fires, so at random"))
    }
}

impl Design for Script {
    const KEYS: &[&str] = &["rule", "do"];

    fn read(file: &Node) -> Result<Self> {
        Self::read_rules(file)
    }

    fn bind(&self, sitter: &Sitter) -> Result<AnyMind> {
        Ok(AnyMind::new(Scripted(Arc::new(self.bind_rules(sitter)?))))
    }
}

#[derive(Clone)]
struct Scripted(Arc<Rules>);

impl Mind for Scripted {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        self.0.choose(view).0.pick(rng)
    }

    fn reason(&self, view: &dyn View) -> String {
        self.0.choose(view).1.to_owned()
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.0.choose(view).0.share_evenly(chances)
    }
}
