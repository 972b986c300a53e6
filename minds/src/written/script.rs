//! Rule scripts: the first rule that holds and has a legal action fires.

use super::condition::{Condition, Test};
use super::context::{ActionList, BindContext, first_legal};
use super::stateless::Stateless;
use super::{Design, items};
use crate::AnyMind;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, View};

pub(crate) struct Script(pub Vec<Rule>);

/// A condition, and the actions to try when it holds.
pub struct Rule {
    when: Option<Condition>,
    actions: ActionList,
    /// Whether the rule is left out in a game that lacks a sense or an action that it uses.
    optional: bool,
    reason: String,
}

/// A rule bound to a role.
pub(super) struct BoundRule {
    when: Option<Test>,
    actions: Vec<Action>,
    pub reason: String,
}

/// A script bound to a role.
pub(super) struct Rules(Vec<BoundRule>);

impl Rule {
    /// Creates a rule that reports no reason when it fires.
    #[must_use]
    pub fn new(when: Option<Condition>, actions: ActionList, optional: bool) -> Self {
        Self { when, actions, optional, reason: String::new() }
    }

    /// Reads one rule. `number` is its position in its list, counted from 1.
    pub(super) fn read(rule: &Node, number: usize, more_keys: &[&str]) -> Result<Self> {
        rule.only(&[&["when", "do", "why", "optional"], more_keys].concat())?;
        let when = rule.get("when").map(Condition::read).transpose()?;
        let why = rule.read_or("why", when.as_ref().map_or("always", Condition::text), Node::text)?;
        let reason = format!("rule {number}: {why}");
        Ok(Self {
            actions: ActionList::read(rule.need("do")?)?,
            optional: rule.read_or("optional", false, Node::flag)?,
            when,
            reason,
        })
    }

    /// Binds the rule to a role. Returns `None` for an optional rule that does not fit this game.
    pub(super) fn bind(&self, context: &BindContext) -> Result<Option<BoundRule>> {
        let bind = || {
            let when = self.when.as_ref().map(|when| when.bind(context)).transpose()?;
            Ok(BoundRule { when, actions: self.actions.bind(context)?, reason: self.reason.clone() })
        };
        if self.optional { Ok(context.missing.forbidding(bind).ok()) } else { bind().map(Some) }
    }
}

impl BoundRule {
    /// If the rule fires, returns its action as a mask with one bit set.
    #[inline]
    pub fn fire(&self, view: &dyn View, legal: Mask) -> Option<Mask> {
        first_legal(&self.actions, legal).filter(|_| self.when.as_ref().is_none_or(|when| when.holds(view)))
    }
}

impl Script {
    /// Reads a table's `rule` list, and then its `do` as a last rule.
    pub(super) fn read_rules(table: &Node) -> Result<Self> {
        let read = |(rule, number)| Rule::read(rule, number, &[]);
        let mut rules = items(table, "rule")?.iter().zip(1..).map(read).collect::<Result<Vec<_>>>()?;
        if let Some(actions) = table.get("do") {
            rules.push(Rule::new(None, ActionList::read(actions)?, false));
        }
        if rules.is_empty() && table.get("otherwise").is_none() {
            Err(table.error("this chooses nothing: give it a `rule` or a `do`"))
        } else {
            Ok(Self(rules))
        }
    }

    pub(super) fn bind_rules(&self, context: &BindContext) -> Result<Rules> {
        self.0.iter().filter_map(|rule| rule.bind(context).transpose()).collect::<Result<_>>().map(Rules)
    }
}

impl Rules {
    pub fn fire(&self, view: &dyn View) -> Option<(Mask, &str)> {
        let legal = view.legal();
        self.0.iter().find_map(|rule| Some((rule.fire(view, legal)?, rule.reason.as_str())))
    }
}

impl Design for Script {
    const KEYS: &[&str] = &["rule", "do", "otherwise"];

    fn read(file: &Node) -> Result<Self> {
        Self::read_rules(file)
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        Ok(self.bind_rules(context)?.into_mind(context.otherwise.clone()))
    }
}

impl Stateless for Rules {
    fn choose(&self, view: &dyn View) -> Option<Mask> {
        Some(self.fire(view)?.0)
    }

    fn reason(&self, view: &dyn View) -> Option<String> {
        Some(self.fire(view)?.1.to_owned())
    }
}
