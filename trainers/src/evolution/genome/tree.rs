//! The `tree` genome, which evolves the structure of a decision tree.

use super::grammar::{Condition, Grammar, read_actions, write_actions};
use super::structures::Structure;
use crate::evolution::situations::Situation;
use crate::support::mind_groups::Group;
use crate::support::random::Draws;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Mask, Rng};
use hexgym_minds::{Blueprint, composed};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use toml::{Table, Value};

/// The greatest depth that a tree's file allows.
const MOST_DEPTH: usize = 32;
/// The most actions that mutation gives a leaf. A leaf plays the first of its actions that is legal.
const MOST_ACTIONS: usize = 3;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Tree {
    Leaf(Vec<String>),
    /// A condition, with the branch taken when it holds and then the branch taken when it does not.
    Test(Condition, Box<[Tree; 2]>),
}

impl Tree {
    /// Reads one branch of a tree's file. A `switch` becomes a chain of tests, one for each case.
    fn read(branch: &Value, grammar: &Grammar) -> Self {
        let (read, text) =
            (|branch| Self::read(branch, grammar), |key| branch.get(key).and_then(Value::as_str));
        match (text("if"), text("switch").zip(branch.get("case").and_then(Value::as_table))) {
            (Some(test), _) => {
                Self::Test(grammar.read(test), [read(&branch["then"]), read(&branch["else"])].into())
            }
            (_, Some((sense, cases))) => {
                cases.iter().rev().fold(read(&branch["else"]), |rest, (name, case)| {
                    Self::Test(grammar.read(&format!("{sense} == '{name}'")), [read(case), rest].into())
                })
            }
            _ => Self::Leaf(read_actions(branch.get("do").unwrap_or(branch))),
        }
    }

    fn build_branch(&self) -> Result<composed::Tree> {
        Ok(match self {
            Self::Leaf(actions) => composed::Tree::Leaf(composed::ActionList::new(actions)),
            Self::Test(test, branches) => composed::Tree::If(
                (test.build()?, branches[0].build_branch()?, branches[1].build_branch()?).into(),
            ),
        })
    }

    fn write_branch(&self, grammar: &Grammar) -> Value {
        let Self::Test(test, branches) = self else { return write_actions(self.pieces()[0].1) };
        let values = [grammar.write(test).into()]
            .into_iter()
            .chain(branches.iter().map(|branch| branch.write_branch(grammar)));
        Value::Table(["if", "then", "else"].map(str::to_owned).into_iter().zip(values).collect())
    }

    fn depth(&self) -> usize {
        if let Self::Test(_, branches) = self { 1 + branches[0].depth().max(branches[1].depth()) } else { 0 }
    }

    /// The path from the root to a leaf, where `choose` decides each test. 0 is the `then` branch, and 1 is `else`.
    fn path(&self, mut choose: impl FnMut(&Condition) -> bool) -> Vec<usize> {
        let (mut node, mut path) = (self, Vec::new());
        while let Self::Test(test, branches) = node {
            path.push(usize::from(!choose(test)));
            node = &branches[path[path.len() - 1]];
        }
        path
    }

    /// The node that `path` leads to. A path that is too long stops at a leaf.
    fn at(&mut self, path: &[usize]) -> &mut Self {
        match (self, path) {
            (Self::Test(_, branches), [first, rest @ ..]) => branches[*first].at(rest),
            (node, _) => node,
        }
    }

    /// Drops each test and each clause that cannot matter where `known` holds.
    fn tidy(&mut self, known: &Condition) {
        let Self::Test(test, branches) = self else { return };
        let Some(left) = test.given(known) else {
            *self = branches[1].clone();
            return self.tidy(known);
        };
        *test = left;
        branches[0].tidy(&known.after(test, true));
        branches[1].tidy(&known.after(test, false));
        if test.size() == 0 || branches[0] == branches[1] {
            *self = branches[0].clone();
        }
    }
}

impl Structure for Tree {
    fn first(group: &Group, grammar: &Grammar, offered: Mask) -> Result<Self> {
        match &group.start {
            None => Ok(Self::Leaf(vec![grammar.first_action(offered)])),
            Some(tree) if group.start_kind() == Some("tree") => Ok(Self::read(&tree["root"], grammar)),
            Some(_) => Err(InputError::new("the genome `tree` can start only from trees")),
        }
    }

    fn build(&self, _otherwise: Option<Arc<dyn Blueprint>>) -> Result<Arc<dyn Blueprint>> {
        self.build_branch().map(composed::tree)
    }

    fn write(&self, group: &Group, grammar: &Grammar) -> Table {
        let mut file = group.heading("tree");
        file.insert("root".to_owned(), self.write_branch(grammar));
        file
    }

    /// Samples a situation, and mutates a node on its path from the root to a leaf.
    fn mutate(&mut self, grammar: &Grammar, seen: &[Situation], rng: &mut Rng) {
        let situation = rng.choose(seen);
        let path = self.path(|test| test.holds(situation).unwrap_or_else(|| rng.chance(0.5)));
        let Self::Leaf(old) = self.at(&path).clone() else { unreachable!("a path ends at a leaf") };
        let action = grammar.action(situation, rng);
        let rest = old.into_iter().filter(|old| *old != action).take(rng.below(MOST_ACTIONS));
        let leaf = Self::Leaf([action.clone()].into_iter().chain(rest).collect());
        let (any, above) = (rng.below(path.len() + 1), rng.below(path.len()));
        match (rng.weighted(&[4.0, 3.0, 2.0, 2.0, 1.0, 1.0]), self.at(&path[..above])) {
            (1, _) => *self.at(&path) = leaf,
            (2, Self::Test(test, _)) => {
                grammar.nudge(test, rng);
                test.simplify(seen.iter());
            }
            (3, node @ Self::Test(..)) => *node = node.at(&[rng.below(2)]).clone(),
            (4, Self::Test(test, _)) => test.widen(rng),
            (5, Self::Test(test, _)) => {
                grammar.exclude(test, rng.choose(seen), rng.choose(seen), rng);
                test.simplify(seen.iter());
            }
            _ => {
                let node = self.at(&path[..if rng.chance(0.5) { path.len() } else { any }]);
                let mut test = grammar.describe(situation, seen, 1 + rng.below(2), rng);
                test.simplify(seen.iter());
                *node = Self::Test(test, [leaf, node.clone()].into());
            }
        }
        self.tidy(&Condition::default());
    }

    /// Replaces a random subtree with `other`'s at the same position, since related trees tend to share the tests
    /// above it.
    fn cross(&self, other: &Self, rng: &mut Rng) -> Self {
        let mut path = self.path(|_| rng.chance(0.5));
        path.truncate(1 + rng.below(path.len()));
        let mut child = self.clone();
        *child.at(&path) = other.clone().at(&path).clone();
        child.tidy(&Condition::default());
        child
    }

    fn pieces(&self) -> Vec<(Option<&Condition>, &[String])> {
        match self {
            Self::Leaf(actions) => vec![(None, actions)],
            Self::Test(test, branches) => {
                [vec![(Some(test), &[][..])], branches[0].pieces(), branches[1].pieces()].concat()
            }
        }
    }

    fn is_legal(&self) -> bool {
        self.depth() <= MOST_DEPTH
    }
}
