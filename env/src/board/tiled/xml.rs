//! XML elements that know their file and line.

use crate::input::{InputError, Result, Source};
use roxmltree::{Document, ParsingOptions};
use std::str::FromStr;

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    source: &'a Source,
    node: roxmltree::Node<'a, 'a>,
}

/// Parses a file whose root has the name `root`, and gives that to `read`.
pub(super) fn with_root<T>(
    source: &Source,
    root: &str,
    read: impl FnOnce(Element) -> Result<T>,
) -> Result<T> {
    let refuse = |message: String, line| source.blame(InputError::new(message), line);
    if source.text().trim_start().starts_with('{') {
        return Err(refuse(format!("this {root} is in Tiled's JSON format; export it as XML"), None));
    }
    if root == "map" && !source.text().trim_start().starts_with('<') {
        let advice = "a file under `map` must be a Tiled map (.tmx), or end in .txt or .csv; for rows in any other \
                      file, write `map = { file = \"...\" }`";
        return Err(refuse(advice.to_owned(), None));
    }
    // Old versions of Tiled name a DTD.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(source.text(), options)
        .map_err(|cause| refuse(format!("not valid XML: {cause}"), None))?;
    let element = Element { source, node: document.root_element() };
    if element.name() == root {
        read(element)
    } else {
        Err(element.error(format!("this is not a Tiled {root}")))
    }
}

impl<'a> Element<'a> {
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default()
    }

    pub fn error(self, message: impl Into<String>) -> InputError {
        let line = self.node.document().text_pos_at(self.node.range().start).row;
        self.source.blame(InputError::new(message), Some(line as usize))
    }

    pub fn children(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.node
            .children()
            .filter(move |node| node.has_tag_name(name))
            .map(move |node| Self { node, ..self })
    }

    /// Whether the file is read by the rules of hexgym's format version 1, which differ from Tiled's in several ways.
    pub fn is_version_1(self) -> bool {
        self.source.folder().is_version_1()
    }

    /// Whether the element and all the groups around it are visible in the editor. Format version 1 ignores visibility.
    pub fn is_shown(self) -> bool {
        self.is_version_1() || self.ancestors().all(|outer| outer.get("visible") != Some("0"))
    }

    /// The element's offset in pixels, including the offsets of the groups around it.
    pub fn offset(self) -> Result<[f64; 2]> {
        let sum =
            |key| self.ancestors().map(|outer| Ok(outer.number(key)?.unwrap_or(0.0))).sum::<Result<f64>>();
        Ok([sum("offsetx")?, sum("offsety")?])
    }

    /// The layers of one kind that are shown, bottom first, in whatever groups they are.
    pub fn layers(self, name: &'a str) -> impl Iterator<Item = Self> {
        let grouped = |node: &roxmltree::Node| {
            node.parent().is_some_and(|parent| ["map", "group"].contains(&parent.tag_name().name()))
        };
        self.node
            .descendants()
            .filter(move |node| node.has_tag_name(name) && grouped(node))
            .map(move |node| Self { node, ..self })
            .filter(|layer| layer.is_shown())
    }

    /// This element and its ancestors, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.node.ancestors().map(move |node| Self { node, ..self })
    }

    /// An attribute, unless it is missing or empty.
    pub fn get(self, key: &str) -> Option<&'a str> {
        self.node.attribute(key).filter(|value| !value.is_empty())
    }

    /// The element's class. Depending on its version, Tiled calls the attribute `class` or `type`.
    pub fn class(self) -> Option<&'a str> {
        self.get("class").or(self.get("type"))
    }

    pub fn number<T: FromStr>(self, key: &str) -> Result<Option<T>> {
        let read = |text: &str| text.parse().map_err(|_| self.error(format!("`{key}` cannot be {text:?}")));
        self.get(key).map(read).transpose()
    }

    pub fn need<T: FromStr>(self, key: &str) -> Result<T> {
        self.number(key)?.ok_or_else(|| self.error(format!("<{}> has no `{key}`", self.name())))
    }

    /// Reads the file that the attribute `key` names, if it is set. An error calls the file `what`.
    pub fn linked(self, key: &str, what: &str) -> Result<Option<Source>> {
        let read = |path| {
            self.source
                .folder()
                .read(path)
                .map_err(|cause| self.error(format!("its {what} is missing: {cause}")))
        };
        self.get(key).map(read).transpose()
    }
}
