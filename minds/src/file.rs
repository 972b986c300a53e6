//! What all mind files share: a kind and a format version.

use hexgym_env::input::{InputError, Result, Source};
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

/// The kind of mind that a JSON file holds, once its format is known to be one that we read.
pub(crate) fn kind(source: &Source) -> Result<String> {
    let header: Header = parse_json(source)?;
    let problem = if header.format != FORMAT {
        format!("its format is `{}`, not `{FORMAT}`", header.format)
    } else if !(1..=VERSION).contains(&header.version) {
        format!("its format version is {}, and this hexgym reads up to {VERSION}", header.version)
    } else {
        return Ok(header.kind);
    };
    Err(source.blame(InputError::new(problem), None))
}

pub(crate) fn parse_json<T: DeserializeOwned>(source: &Source) -> Result<T> {
    serde_json::from_str(source.text()).map_err(|error| {
        source.blame(InputError::new(format!("not a whole mind file: {error}")), Some(error.line()))
    })
}
