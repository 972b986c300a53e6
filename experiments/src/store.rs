//! Writing files so that a crash leaves the old one or the new one, never part of either.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

/// Writes under a temporary name, then renames. That name is fixed, so the caller must be the
/// file's only writer; in return, what a killed process leaves is replaced by the next.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut temporary = path.as_os_str().to_owned();
    temporary.push(".tmp");
    let attempt = || {
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        let mut file = File::create(&temporary)?;
        file.write_all(contents.as_ref())?;
        file.sync_data()?;
        fs::rename(&temporary, path)
    };
    attempt().map_err(|cause| {
        _ = fs::remove_file(&temporary);
        Error::cannot("write", path, cause)
    })
}

/// A fingerprint that is the same on every platform and in every release.
pub(crate) fn fingerprint(contents: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(contents.as_ref())
}
