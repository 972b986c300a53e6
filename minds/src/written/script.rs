//! Rule scripts: the first rule that holds and has a legal action fires.

use super::{ActionList, BindContext, Design, first_legal, items};
use crate::AnyMind;
use crate::condition::{Condition, Test};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, Mind, Rng, View};
use std::sync::Arc;

const NO_RULE: &str = "no rule fires, so at random";

pub(crate) struct Script(Vec<Rule>);

pub(super) struct Rule {
    when: Option<Condition>,
    doing: ActionList,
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
    /// Reads one rule. `number` is its position in its list, counted from 1.
    pub fn read(rule: &Node, number: usize, more_keys: &[&str]) -> Result<Self> {
        rule.only(&[&["when", "do", "why", "optional"], more_keys].concat())?;
        let when = rule.get("when").map(Condition::read).transpose()?;
        let why = rule.read_or("why", when.as_ref().map_or("always", Condition::text), Node::text)?;
        let reason = format!("rule {number}: {why}");
        Ok(Self {
            doing: ActionList::read(rule.need("do")?)?,
            optional: rule.read_or("optional", false, Node::flag)?,
            when,
            reason,
        })
    }

    /// Binds the rule to a role. Returns `None` for an optional rule that does not fit this game.
    pub fn bind(&self, context: &BindContext) -> Result<Option<BoundRule>> {
        let bind = || {
            let when = self.when.as_ref().map(|when| when.bind(context)).transpose()?;
            Ok(BoundRule { when, actions: self.doing.bind(context)?, reason: self.reason.clone() })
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
        if let Some(doing) = table.get("do") {
            rules.push(Rule {
                when: None,
                doing: ActionList::read(doing)?,
                optional: false,
                reason: String::new(),
            });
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

    /// The actions to pick from uniformly, and the reason. If no rule fires, these are all the legal actions.
    pub fn choose(&self, view: &dyn View) -> (Mask, &str) {
        self.fire(view).unwrap_or_else(|| (view.legal(), NO_RULE))
    }
}

impl Design for Script {
    const KEYS: &[&str] = &["rule", "do", "otherwise"];

    fn read(file: &Node) -> Result<Self> {
        Self::read_rules(file)
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        let rules = Arc::new(self.bind_rules(context)?);
        Ok(AnyMind::new(Scripted { rules, otherwise: Otherwise(context.otherwise.clone()) }))
    }
}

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

#[derive(Clone)]
struct Scripted {
    rules: Arc<Rules>,
    otherwise: Otherwise,
}

impl Mind for Scripted {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        match self.rules.fire(view) {
            Some((action, _)) => action.pick(rng),
            None => self.otherwise.act(view, rng),
        }
    }

    fn reset(&mut self) {
        self.otherwise.reset();
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.rules.fire(view).is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        self.rules.fire(view).map_or_else(|| self.otherwise.reason(view), |(_, reason)| reason.to_owned())
    }

    /// Asks the fallback first: if its probabilities depend on memory, so do this mind's, and the result is false.
    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.otherwise.chances(view, chances)
            && self.rules.fire(view).is_none_or(|(action, _)| action.share_evenly(chances))
    }

    fn is_memoryless(&self) -> bool {
        self.otherwise.is_memoryless()
    }
}
