//! Writing a file so that a crash leaves the old one or the new one, never part of either.

use crate::base::{Error, Result, fingerprint};
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Every temporary file's name starts with this.
pub(super) const TEMPORARY: &str = ".hexgym-partial-";
/// The most symbolic links to follow, which is Linux's own limit.
const MOST_LINKS: usize = 40;

/// Writes a file in a [claimed](super::Claim) folder, unless the file already has these contents.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if holds(path, contents.as_ref()) { Ok(()) } else { write_in_parts(path, [contents]) }
}

/// Writes a file part by part, for contents that are too large to hold in memory.
pub(crate) fn write_in_parts(path: &Path, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<()> {
    let target = check_target(path)?;
    put(&target, parts).map_err(|cause| Error::cannot("write", path, cause))?;
    remove_leftovers(folder_of(&target), &prefix_for(&target));
    Ok(())
}

/// Writes a file that the user named. An existing file is replaced only if it is empty or starts with `mark`.
pub(crate) fn replace(path: &Path, mark: &str, contents: impl AsRef<[u8]>) -> Result<()> {
    check_replaceable(path, mark)?;
    write(path, contents)
}

/// Writes a new file. An existing one may have been edited, so this fails with `advice` unless it is identical.
pub(crate) fn create(path: &Path, contents: &str, advice: &str) -> Result<()> {
    let target = check_target(path)?;
    if !target.exists() {
        put(&target, [contents]).map_err(|cause| Error::cannot("write", path, cause))
    } else if holds(&target, contents.as_bytes()) {
        Ok(())
    } else {
        Err(Error::input(format!("{} holds something else; {advice}", path.display())))
    }
}

/// Checks that [`replace`] would succeed, so that a command can fail before it does any work.
pub(crate) fn check_replaceable(path: &Path, mark: &str) -> Result<()> {
    let (target, mut start) = (check_target(path)?, Vec::new());
    let read = File::open(&target).and_then(|file| file.take(mark.len() as u64).read_to_end(&mut start));
    if target.exists() && (read.is_err() || !(start.is_empty() || start == mark.as_bytes())) {
        return Err(Error::input(format!("{} holds something else; choose another file", path.display())));
    }
    temporary_for(&target).map(drop).map_err(|cause| Error::cannot("write", path, cause))
}

/// Follows any symbolic links, and returns the file that `path` leads to. It must be a regular file or not exist yet,
/// because a rename would destroy a pipe or a device, and opening one can block for ever.
pub(crate) fn check_target(path: &Path) -> Result<PathBuf> {
    let refuse = |cause: &str| Err(Error::input(format!("{} {cause}; name a file to write", path.display())));
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return refuse("is a folder"),
        Ok(found) if !found.is_file() => return refuse("is a pipe or a device, and not a regular file"),
        Err(cause) if cause.kind() == ErrorKind::NotADirectory => {
            return refuse("is inside something that is not a folder");
        }
        _ if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) => {
            return refuse("is the name of a folder");
        }
        _ => {}
    }
    // A link may lead to a file that does not exist yet, which `canonicalize` would not follow.
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&target) {
            Ok(next) => target = folder_of(&target).join(next),
            Err(_) => return Ok(target),
        }
    }
    refuse("is a loop of links")
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::cannot("remove", path, cause)),
        _ => Ok(()),
    }
}

/// Removes the temporary files that a killed process has left.
pub(super) fn remove_leftovers(folder: &Path, prefix: &str) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn holds(path: &Path, contents: &[u8]) -> bool {
    let is_as_long =
        fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() == contents.len() as u64);
    is_as_long && fs::read(path).is_ok_and(|stored| stored == contents)
}

fn put(target: &Path, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> io::Result<()> {
    let temporary = temporary_for(target)?;
    let mut file = BufWriter::new(temporary.as_file());
    parts.into_iter().try_for_each(|part| file.write_all(part.as_ref()))?;
    let file = file.into_inner()?;
    fs::metadata(target).map_or(Ok(()), |old| file.set_permissions(old.permissions())).ok();
    file.sync_data()?;
    match temporary.persist(target) {
        // If locks are local to each node of a cluster, another process can write the same target and remove this
        // temporary file as a leftover. That counts as success, as if the other write had come later.
        Err(failure) if failure.error.kind() == ErrorKind::NotFound && target.exists() => Ok(()),
        result => result.map(drop).map_err(|failure| failure.error),
    }
}

/// Creates a uniquely named file beside `target`, which is removed when it is dropped.
fn temporary_for(target: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(target))?;
    // `tempfile`'s default permissions would make the file unreadable to other users.
    let open = |path: &Path| File::options().write(true).create_new(true).open(path);
    tempfile::Builder::new().prefix(&prefix_for(target)).make_in(folder_of(target), open)
}

fn prefix_for(target: &Path) -> String {
    format!("{TEMPORARY}{:016x}-", fingerprint(target.file_name().unwrap_or_default().as_encoded_bytes()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
