//! Claiming a folder for a command's results.

use super::file::{TEMPORARY, remove_leftovers};
use crate::base::{Error, Result};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

const LOCK: &str = ".lock";
/// A file with one of these names marks its folder as one command's results, so other commands must not write there.
const MARKS: [&str; 5] = ["audit.json", "sweep.json", "study.toml", "tournament.json", "matches.csv"];

/// One command's claim to an output folder. `T` describes the command's earlier work there.
pub(crate) struct Claim<'a, T> {
    pub folder: &'a Path,
    /// Looks for this command's earlier work in the folder. Fails if that work was for other settings.
    pub earlier: &'a dyn Fn() -> Result<Option<T>>,
    /// Whether an entry with this name blocks the claim, when the folder holds no earlier work of this command.
    pub is_in_the_way: &'a dyn Fn(&str) -> bool,
}

impl<T> Claim<'_, T> {
    /// Returns any earlier work, and fails if writing here would overwrite something else's files. It changes nothing.
    pub fn check(&self) -> Result<Option<T>> {
        if let Some(file) = self.folder.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir()) {
            return Err(refusal(file, "is a file"));
        }
        // A process writes its marker before its other files, so list the entries before looking for the marker.
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().display().to_string());
        let is_foreign = |name: &String| {
            name != LOCK
                && !name.starts_with(TEMPORARY)
                && ((self.is_in_the_way)(name) || MARKS.contains(&name.as_str()))
        };
        match (names.filter(is_foreign).min(), (self.earlier)()?) {
            (Some(name), None) => Err(foreign(self.folder, &name)),
            (_, earlier) => Ok(earlier),
        }
    }

    /// Takes the folder for this process alone.
    pub fn take(&self) -> Result<(Lock, Option<T>)> {
        let lock = || {
            Lock::attempt(self.folder)?
                .ok_or_else(|| refusal(self.folder, "is being written by another process"))
        };
        let taken = self.lock_with(lock)?;
        remove_leftovers(self.folder, TEMPORARY);
        Ok(taken)
    }

    /// Waits for the lock on a folder that several processes share, each holding it only briefly.
    pub fn share(&self) -> Result<(Lock, Option<T>)> {
        self.lock_with(|| Lock::wait(self.folder))
    }

    fn lock_with(&self, lock: impl FnOnce() -> Result<Lock>) -> Result<(Lock, Option<T>)> {
        // The first check avoids leaving a lock file in a refused folder. The second sees what was written since.
        self.check()?;
        Ok((lock()?, self.check()?))
    }
}

/// An exclusive lock on a folder. The operating system releases it when the process ends, so it never goes stale.
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// Takes the lock, or returns `None` if it is already held.
    pub fn attempt(folder: &Path) -> Result<Option<Self>> {
        let file = Self::open(folder)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(no_locks(folder, &cause)),
        }
    }

    /// Blocks until the lock is free. Use it only for a lock that others hold briefly.
    pub fn wait(folder: &Path) -> Result<Self> {
        let file = Self::open(folder)?;
        file.lock().map_err(|cause| no_locks(folder, &cause))?;
        Ok(Self { _file: file })
    }

    fn open(folder: &Path) -> Result<File> {
        let path = folder.join(LOCK);
        fs::create_dir_all(folder).map_err(|cause| Error::cannot("create", folder, cause))?;
        // Windows cannot lock a file that is open only for appending.
        let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        opened.map_err(|cause| Error::cannot("write", &path, cause))
    }
}

fn no_locks(folder: &Path, cause: &io::Error) -> Error {
    let advice = "its file system must support `flock`. Choose a folder on one that does with --out, such as a local \
                  disk or NFS, or have a Lustre file system mounted with `-o flock` or `-o localflock`";
    Error::cannot("lock", folder, format!("{cause}; {advice}"))
}

/// The error for a folder that must not be written.
pub(crate) fn refusal(folder: &Path, cause: &str) -> Error {
    Error::input(format!("{} {cause}; choose another folder with --out", folder.display()))
}

/// The error for a folder whose entry `name` must not be replaced.
pub(crate) fn foreign(folder: &Path, name: &str) -> Error {
    refusal(folder, &format!("already holds {name}, from something else"))
}
