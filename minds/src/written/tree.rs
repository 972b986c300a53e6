//! Decision trees: tests on the way down, and actions at the leaves.

use super::{ActionList, BindContext, Design, MOST_DEPTH, first_legal};
use crate::AnyMind;
use crate::condition::{Condition, Test};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mask, Mind, Rng, SenseKind, View};
use std::sync::Arc;

pub(crate) enum Tree {
    Leaf(ActionList),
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
        if let Some(doing) = node.get("do") {
            node.only(&["do"])?;
            ActionList::read(doing).map(Self::Leaf)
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
            Self::Leaf(doing) => doing.bind(context).map(Bound::Leaf),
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
        Ok(AnyMind::new(Deciding(Arc::new(self.bind_branch(context)?))))
    }
}

#[derive(Clone)]
struct Deciding(Arc<Bound>);

impl Deciding {
    /// Returns the actions to pick from uniformly: the leaf's first legal one, or else all that are legal.
    /// Calls `passed` with the reason for each branch taken.
    fn choose<'a>(&'a self, view: &dyn View, mut passed: impl FnMut(&'a str)) -> Mask {
        let mut node = &*self.0;
        loop {
            let (next, reason) = match node {
                Bound::Leaf(actions) => return first_legal(actions, view.legal()).unwrap_or(view.legal()),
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

impl Mind for Deciding {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        self.choose(view, |_| {}).pick(rng)
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        // A leaf gives exactly one action, unless none of its actions is legal.
        self.choose(view, |_| {}).len() > 1
    }

    fn reason(&self, view: &dyn View) -> String {
        let mut path = Vec::new();
        self.choose(view, |reason| path.push(reason));
        path.join(", ")
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.choose(view, |_| {}).share_evenly(chances)
    }

    fn is_memoryless(&self) -> bool {
        true
    }
}
