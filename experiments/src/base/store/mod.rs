//! Atomic file writes and claims on output folders. Both refuse to overwrite files that hexgym did not write.

mod claim;
mod file;

pub(crate) use claim::{Claim, Lock, foreign, refusal};
pub(crate) use file::{check_replaceable, check_target, create, remove, replace, write, write_in_parts};

use crate::base::{Error, Result};
use hexgym_env::input::Source;
use std::path::Path;

/// Reads one of hexgym's JSON files. Fails if it has another `format`, or a version newer than `version`.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(
    path: &Path,
    format: &str,
    version: u64,
) -> Result<T> {
    let refuse = |cause: String| Error::input(format!("{}: {cause}", path.display()));
    let json: serde_json::Value = serde_json::from_str(Source::open(path)?.text())
        .map_err(|cause| refuse(format!("not a whole {format} file: {cause}")))?;
    if json["format"] != format {
        return Err(refuse(format!("this is not a {format} file")));
    }
    if json["version"].as_u64().is_some_and(|stored| stored > version) {
        return Err(refuse(format!("a newer hexgym wrote it; this one reads format version {version}")));
    }
    serde_json::from_value(json).map_err(|cause| refuse(cause.to_string()))
}

/// Serialises `contents` as one line of JSON, with its newline.
pub(crate) fn json_line(contents: &impl serde::Serialize) -> String {
    serde_json::to_string(contents).expect("plain data always encodes") + "\n"
}
