//! A mind inside another's file: a name, a path, a written mind's table, or a learned mind's JSON.

use super::KINDS;
use crate::{Blueprint, MindFile, Minds};
use hexgym_env::input::{Node, Result, Source};
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct Part {
    pub node: Arc<Node>,
    pub mind: Arc<dyn Blueprint>,
    /// Whether `node` still stands for this mind if the file is moved. If not, the mind is inlined when it is saved.
    pub portable: bool,
}

impl Part {
    pub fn read(node: &Node, minds: &Minds) -> Result<Self> {
        let minds = &minds.for_part().map_err(|error| node.blame(error))?;
        let (mind, portable) = if node.is_table() {
            let kinds: Vec<&str> = KINDS.iter().map(|(name, ..)| *name).chain(minds.added_kinds()).collect();
            let mind = match KINDS.get(node.need("kind")?.one_of("kind of part", &kinds)?) {
                Some((.., read)) => read(node, minds),
                // A reader that was added from outside this crate takes a whole file, so turn the table into one.
                None => {
                    let text = toml::to_string(&node.to_toml()).unwrap_or_default();
                    minds.read(&Source::new(
                        &format!("the table `{}`", node.key()),
                        &text,
                        node.folder().clone(),
                    ))
                }
            };
            (mind, false)
        } else if MindFile::is_json(node.text()?) {
            let name = format!("the JSON under `{}`", node.key());
            (minds.read(&Source::new(&name, node.text()?, node.folder().clone())), true)
        } else {
            (minds.load(node.text()?, node.folder(), None), minds.has_name(node.text()?))
        };
        Ok(Self { node: Arc::new(node.clone()), mind: mind.map_err(|error| node.blame(error))?, portable })
    }

    /// A TOML value for this mind that refers to no other file.
    pub fn inline(&self) -> toml::Value {
        let file = if self.portable { None } else { self.mind.file() };
        file.map_or_else(|| self.node.to_toml(), |file| file.inline())
    }
}
