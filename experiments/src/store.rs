//! Writing files so that a crash leaves the old one or the new one, never part of either.

use crate::error::{Error, Result};
use hexgym_env::input::Source;
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{BufWriter, ErrorKind, Read, Write};
use std::path::Path;

/// Files that mark a folder as a study's, a tournament's or `balance`'s, where no training may go.
pub(crate) const OTHER_RESULTS: [&str; 3] = ["study.toml", "tournament.json", "matches.csv"];

/// Writes under a temporary name, then renames. That name is fixed, so the caller must be the
/// file's only writer; in return, what a killed process leaves is replaced by the next.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_in_parts(path, [Ok(contents)])
}

/// The same for a file that the user named. One that is there already must be of the same kind: it starts with `mark`.
pub(crate) fn replace(path: &Path, mark: &str, contents: impl AsRef<[u8]>) -> Result<()> {
    check_replaceable(path, mark)?;
    write(path, contents)
}

/// The same for a file that may have been edited since. One that is there already must be the same.
pub(crate) fn create(path: &Path, contents: &str, advice: &str) -> Result<()> {
    match fs::read(path) {
        Ok(stored) if stored == contents.as_bytes() => Ok(()),
        _ if path.exists() => Err(Error::input(format!("{} holds something else; {advice}", path.display()))),
        _ => write(path, contents),
    }
}

/// Fails now if [`replace`] would later.
pub(crate) fn check_replaceable(path: &Path, mark: &str) -> Result<()> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(mark.len() as u64).read_to_end(&mut start));
    if path.exists() && (read.is_err() || !(start.is_empty() || start == mark.as_bytes())) {
        return Err(Error::input(format!("{} holds something else; choose another file", path.display())));
    }
    let (temporary, failed) = (temporary(path), |cause| Error::cannot("write", path, cause));
    fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).map_err(failed)?;
    File::create(&temporary).and_then(|_| fs::remove_file(&temporary)).map_err(failed)
}

fn temporary(path: &Path) -> OsString {
    [path.as_os_str(), ".tmp".as_ref()].into_iter().collect()
}

/// The same as [`write`] for a file too large to hold whole.
pub(crate) fn write_in_parts(
    path: &Path,
    parts: impl IntoIterator<Item = Result<impl AsRef<[u8]>>>,
) -> Result<()> {
    let (temporary, failed) = (temporary(path), |cause| Error::cannot("write", path, cause));
    let attempt = || {
        fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).map_err(failed)?;
        let mut file = BufWriter::new(File::create(&temporary).map_err(failed)?);
        for part in parts {
            file.write_all(part?.as_ref()).map_err(failed)?;
        }
        file.flush().and_then(|()| file.get_ref().sync_data()).map_err(failed)?;
        fs::rename(&temporary, path).map_err(failed)
    };
    attempt().inspect_err(|_| _ = fs::remove_file(&temporary))
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::cannot("remove", path, cause)),
        _ => Ok(()),
    }
}

/// The sole right to write a folder. The system releases it however the process ends, so none is
/// ever left stale.
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// `None` if another has it.
    pub fn attempt(folder: &Path) -> Result<Option<Self>> {
        let file = Self::open(folder)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::cannot("lock", folder, cause)),
        }
    }

    /// Refuses a folder that another has.
    pub fn take(folder: &Path) -> Result<Self> {
        Self::attempt(folder)?.ok_or_else(|| refusal(folder, "is being written by another process"))
    }

    /// For a lock that others hold only briefly.
    pub fn wait(folder: &Path) -> Result<Self> {
        let file = Self::open(folder)?;
        file.lock().map_err(|cause| Error::cannot("lock", folder, cause))?;
        Ok(Self { _file: file })
    }

    fn open(folder: &Path) -> Result<File> {
        let path = folder.join(".lock");
        if folder.is_file() {
            return Err(refusal(folder, "is a file"));
        }
        fs::create_dir_all(folder).map_err(|cause| Error::cannot("create", folder, cause))?;
        File::options()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(|cause| Error::cannot("write", &path, cause))
    }
}

/// The error for a folder that must not be written.
pub(crate) fn refusal(folder: &Path, cause: &str) -> Error {
    Error::input(format!("{} {cause}; choose another folder with --out", folder.display()))
}

/// Reads a JSON file of ours, once its `format` and `version` are known to be right.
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

/// A fingerprint that is the same on every platform and in every release.
pub(crate) fn fingerprint(contents: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(contents.as_ref())
}
