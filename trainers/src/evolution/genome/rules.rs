//! The `rules` genome, which evolves the rules of a script and their order.

use super::grammar::{Condition, Grammar, read_actions, write_actions};
use super::structures::Structure;
use crate::evolution::situations::Situation;
use crate::support::inline::items;
use crate::support::mind_groups::Group;
use crate::support::random::Draws;
use hexgym_env::input::Result;
use hexgym_env::{Mask, Rng};
use hexgym_minds::{Blueprint, composed};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use toml::{Table, Value};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Script(Vec<Rule>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Rule {
    when: Condition,
    actions: Vec<String>,
    /// The author's explanation, which is dropped when the rule is mutated.
    why: Option<String>,
    optional: bool,
}

#[derive(Clone, Copy)]
enum Change {
    Add,
    Remove,
    Move,
    OtherAction,
    Narrow,
    Widen,
    Nudge,
    RemoveIdle,
}

const CHANGES: [(Change, f64); 8] = [
    (Change::Add, 8.0),
    (Change::Remove, 3.0),
    (Change::Move, 2.0),
    (Change::OtherAction, 2.0),
    (Change::Narrow, 2.0),
    (Change::Widen, 2.0),
    (Change::Nudge, 3.0),
    (Change::RemoveIdle, 1.0),
];

impl Rule {
    /// Whether the rule fires in `situation`, or `None` if that depends on a clause or verb that only a bound mind can
    /// evaluate.
    fn fires(&self, grammar: &Grammar, situation: &Situation) -> Option<bool> {
        match self.when.holds(situation) {
            Some(false) => Some(false),
            holds => {
                grammar.can(&self.actions, situation).and_then(|can| if can { holds } else { Some(false) })
            }
        }
    }
}

impl Script {
    /// The index of the first rule that surely fires, or the number of rules if none does.
    fn firing(&self, grammar: &Grammar, situation: &Situation) -> usize {
        self.0.iter().position(|rule| rule.fires(grammar, situation) == Some(true)).unwrap_or(self.0.len())
    }

    /// Drops redundant rules: those that an earlier rule always pre-empts, and those whose next rule has the same
    /// actions under a condition at least as wide.
    fn tidied(rules: impl IntoIterator<Item = Rule>) -> Self {
        let mut kept: Vec<Rule> = Vec::new();
        for rule in rules {
            let hides = |earlier: &Rule| {
                !earlier.optional
                    && earlier.when.covers(&rule.when)
                    && rule.actions.iter().all(|name| earlier.actions.contains(name))
            };
            if !kept.iter().any(hides) {
                let is_stood_in_for = |last: &mut Rule| {
                    !rule.optional && last.actions == rule.actions && rule.when.covers(&last.when)
                };
                while kept.pop_if(is_stood_in_for).is_some() {}
                kept.push(rule);
            }
        }
        Self(kept)
    }
}

impl Structure for Script {
    fn first(group: &Group, grammar: &Grammar, _offered: Mask) -> Result<Self> {
        let Some(script) = group.start.as_ref().filter(|_| group.start_kind() == Some("script")) else {
            return Ok(Self(Vec::new()));
        };
        let read = |table: &Value| {
            let text = |key| table.get(key).and_then(Value::as_str);
            Some(Rule {
                when: text("when").map(|text| grammar.read(text)).unwrap_or_default(),
                actions: read_actions(table.get("do")?),
                why: text("why").map(str::to_owned),
                optional: table.get("optional").and_then(Value::as_bool).unwrap_or(false),
            })
        };
        let listed = script.get("rule").map_or(&[][..], items);
        // The script's own `do` is its last rule.
        Ok(Self(listed.iter().chain([script]).filter_map(read).collect()))
    }

    fn build(&self, otherwise: Option<Arc<dyn Blueprint>>) -> Result<Arc<dyn Blueprint>> {
        let rule = |Rule { when, actions, optional, .. }: &Rule| {
            let when = (when.size() > 0).then(|| when.build()).transpose()?;
            Ok(composed::Rule::new(when, composed::ActionList::new(actions), *optional))
        };
        Ok(composed::script(self.0.iter().map(rule).collect::<Result<_>>()?, otherwise))
    }

    fn write(&self, group: &Group, grammar: &Grammar) -> Table {
        let rule = |Rule { when, actions, why, optional }: &Rule| {
            let keys = [
                ("why", why.as_deref().map(Value::from)),
                ("when", (when.size() > 0).then(|| grammar.write(when).into())),
                ("do", Some(write_actions(actions))),
                ("optional", optional.then_some(true.into())),
            ];
            Value::Table(keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
        };
        let mut file = group.heading("script");
        if !self.0.is_empty() {
            file.insert("rule".to_owned(), Value::Array(self.0.iter().map(rule).collect()));
        }
        let otherwise = group.otherwise().cloned().or(self.0.is_empty().then(|| "random".into()));
        file.extend(otherwise.map(|mind| ("otherwise".to_owned(), mind)));
        file
    }

    fn mutate(&mut self, grammar: &Grammar, seen: &[Situation], rng: &mut Rng) {
        let situation = rng.choose(seen);
        let (firing, any) = (self.firing(grammar, situation), rng.below(self.0.len()));
        let change = if self.0.is_empty() {
            Change::Add
        } else {
            CHANGES[rng.weighted(&CHANGES.map(|(_, weight)| weight))].0
        };
        let before = self.0.clone();
        match change {
            Change::Add => {
                let when = grammar.describe(situation, seen, rng.weighted(&[1.0, 4.0, 4.0, 1.0]), rng);
                // Insert the rule no later than the one that fires now, so that it takes over this situation. Half
                // the time it goes just before that rule, so that it pre-empts no earlier one.
                let place = if rng.chance(0.5) { firing } else { rng.below(firing + 1) };
                self.0.insert(
                    place,
                    Rule { when, actions: vec![grammar.action(situation, rng)], ..Rule::default() },
                );
            }
            Change::Remove => drop(self.0.remove(any)),
            Change::Move => {
                let rule = self.0.remove(any);
                self.0.insert(rng.below(before.len()), rule);
            }
            Change::OtherAction => {
                let edited = if firing < before.len() { firing } else { any };
                self.0[edited].actions = vec![grammar.action(situation, rng)];
            }
            Change::Narrow => {
                let fits = |situation: &&Situation| before[any].fires(grammar, situation) != Some(false);
                let fitting: Vec<&Situation> = seen.iter().filter(fits).collect();
                if !fitting.is_empty() {
                    let [inside, outside] = [0; 2].map(|_| *rng.choose(&fitting));
                    grammar.exclude(&mut self.0[any].when, inside, outside, rng);
                }
            }
            Change::Widen => self.0[any].when.widen(rng),
            Change::Nudge => grammar.nudge(&mut self.0[any].when, rng),
            Change::RemoveIdle => {
                let mut used = vec![false; before.len()];
                for situation in seen {
                    let reached = before.iter().zip(&mut used).take(self.firing(grammar, situation) + 1);
                    reached.for_each(|(rule, used)| *used |= rule.fires(grammar, situation) != Some(false));
                }
                self.0 =
                    before.iter().zip(used).filter(|(_, used)| *used).map(|(rule, _)| rule.clone()).collect();
            }
        }
        for rule in self.0.iter_mut().filter(|rule| !before.contains(rule)) {
            let Rule { when, actions, why, .. } = rule;
            when.simplify(seen.iter().filter(|situation| grammar.can(actions, situation) != Some(false)));
            *why = None;
        }
        *self = Self::tidied(std::mem::take(&mut self.0));
    }

    /// Keeps the rules that both parents have, and each other rule with probability ½, near its original position.
    fn cross(&self, other: &Self, rng: &mut Rng) -> Self {
        let mut rules: Vec<&Rule> =
            self.0.iter().filter(|rule| other.0.contains(rule) || rng.chance(0.5)).collect();
        let mut place = 0;
        for rule in &other.0 {
            if let Some(found) = rules.iter().position(|own| *own == rule) {
                place = found + 1;
            } else if rng.chance(0.5) {
                rules.insert(place, rule);
                place += 1;
            }
        }
        Self::tidied(rules.into_iter().cloned())
    }

    fn pieces(&self) -> Vec<(Option<&Condition>, &[String])> {
        self.0.iter().map(|rule| (Some(&rule.when), &rule.actions[..])).collect()
    }
}
