//! Decision trees: tests on the way down, and actions at the leaves.

use super::condition::{Condition, Test};
use super::context::{ActionList, BindContext, first_legal};
use super::stateless::Stateless;
use super::{Design, MOST_DEPTH};
use crate::AnyMind;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, SenseKind, View};

/// A decision tree, or one of its branches.
pub enum Tree {
    /// The actions to try.
    Leaf(ActionList),
    /// A condition, the branch for when it holds, and the branch for when it does not.
    If(Box<(Condition, Tree, Tree)>),
    /// The name of a categorical sense, a branch for some of its values, and a default branch for the rest.
    Switch(Node, Vec<(Node, Tree)>, Box<Tree>),
}

/// A tree bound to a role. Each branch carries the text that explains why it was taken.
enum Bound {
    Leaf(Vec<Action>),
    If(Test, Box<[(Bound, String); 2]>),
    /// A sense's index, the index of the branch for each of its values, and the branches.
    Switch(usize, Vec<usize>, Vec<(Bound, String)>),
}

impl Tree {
    fn read_branch(node: &Node, depth: usize) -> Result<Self> {
        if !node.is_table() {
            return ActionList::read(node).map(Self::Leaf);
        } else if depth == MOST_DEPTH {
            return Err(node.error(format!("the tree is more than {MOST_DEPTH} tests deep")));
        }
        node.only(&["do", "if", "then", "switch", "case", "else"])?;
        let branch = |node: &Node| Self::read_branch(node, depth + 1);
        if let Some(actions) = node.get("do") {
            node.only(&["do"])?;
            ActionList::read(actions).map(Self::Leaf)
        } else if let Some(sense) = node.get("switch") {
            node.only(&["switch", "case", "else"])?;
            sense.text()?;
            let cases = node
                .need("case")?
                .entries()?
                .iter()
                .map(|case| Ok((case.clone(), branch(case)?)))
                .collect::<Result<_>>()?;
            Ok(Self::Switch(sense.clone(), cases, branch(node.need("else")?)?.into()))
        } else {
            node.only(&["if", "then", "else"])?;
            Ok(Self::If(
                (
                    Condition::read(node.need("if")?)?,
                    branch(node.need("then")?)?,
                    branch(node.need("else")?)?,
                )
                    .into(),
            ))
        }
    }

    fn bind_branch(&self, context: &BindContext) -> Result<Bound> {
        match self {
            Self::Leaf(actions) => actions.bind(context).map(Bound::Leaf),
            Self::If(parts) => {
                let (condition, then, otherwise) = &**parts;
                let then = (then.bind_branch(context)?, condition.text().to_owned());
                let otherwise = (otherwise.bind_branch(context)?, format!("not ({})", condition.text()));
                Ok(Bound::If(condition.bind(context)?, [otherwise, then].into()))
            }
            Self::Switch(node, cases, otherwise) => {
                let name = node.text()?;
                let (sense, SenseKind::Category(values)) =
                    context.sense(name).map_err(|error| node.blame(error))?
                else {
                    return Err(node.error(format!("`{name}` is not a category; test it with `if`")));
                };
                let mut branches = vec![(otherwise.bind_branch(context)?, format!("any other {name}"))];
                let mut branch_of = vec![0; values.len()];
                for (case, tree) in cases {
                    match values.iter().position(|value| value == case.key()) {
                        Some(value) => branch_of[value] = branches.len(),
                        None => context.lacks_value(name, case.key(), values, |error| case.blame(error))?,
                    }
                    branches.push((tree.bind_branch(context)?, format!("{name} == {}", case.key())));
                }
                Ok(Bound::Switch(sense, branch_of, branches))
            }
        }
    }
}

impl Design for Tree {
    const KEYS: &[&str] = &["root"];

    fn read(file: &Node) -> Result<Self> {
        Self::read_branch(file.need("root")?, 0)
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        Ok(self.bind_branch(context)?.into_mind(None))
    }
}

impl Bound {
    /// The actions of the leaf that `view` leads to. Calls `passed` with the reason for each branch taken.
    fn leaf<'a>(&'a self, view: &dyn View, mut passed: impl FnMut(&'a str)) -> &'a [Action] {
        let mut node = self;
        loop {
            let (next, reason) = match node {
                Bound::Leaf(actions) => return actions,
                Bound::If(test, branches) => &branches[usize::from(test.holds(view))],
                Bound::Switch(sense, branch_of, branches) => {
                    &branches[branch_of.get(view.sense(*sense) as usize).map_or(0, |&branch| branch)]
                }
            };
            passed(reason);
            node = next;
        }
    }
}

impl Stateless for Bound {
    fn choose(&self, view: &dyn View) -> Option<Mask> {
        first_legal(self.leaf(view, |_| {}), view.legal())
    }

    fn reason(&self, view: &dyn View) -> Option<String> {
        let mut path = Vec::new();
        self.leaf(view, |reason| path.push(reason));
        Some(path.join(", "))
    }
}
