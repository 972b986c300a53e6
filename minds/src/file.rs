//! What all mind files share: a kind and a format version.

use hexgym_env::input::{InputError, Node, Result, Source, unknown};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) const FORMAT: &str = "hexgym-mind";
pub(crate) const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
    kind: String,
}

/// The kind of mind that a file holds, once its format is known to be one that we read.
/// Learned minds are JSON, and written ones TOML.
pub(crate) fn kind<'a>(source: &Source, kinds: &[&'a str]) -> Result<&'a str> {
    if !source.text().trim_start().starts_with('{') {
        let file = Node::parse(source.clone())?;
        file.read_or("version", VERSION, |node| node.whole(1..=VERSION))?;
        return Ok(kinds[file.need("kind")?.one_of("kind of mind", kinds)?]);
    }
    let header: Header = parse_json(source)?;
    let problem = if header.format != FORMAT {
        format!("its format is `{}`, not `{FORMAT}`", header.format)
    } else if !(1..=VERSION).contains(&header.version) {
        format!("its format version is {}, and this hexgym reads up to {VERSION}", header.version)
    } else {
        let known = kinds.iter().copied().find(|kind| *kind == header.kind);
        return known.ok_or_else(|| source.blame(unknown("kind of mind", &header.kind, kinds), None));
    };
    Err(source.blame(InputError::new(problem), None))
}

pub(crate) fn parse_json<T: DeserializeOwned>(source: &Source) -> Result<T> {
    serde_json::from_str(source.text()).map_err(|error| {
        source.blame(InputError::new(format!("not a whole mind file: {error}")), Some(error.line()))
    })
}
