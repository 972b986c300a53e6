//! Finding and reading the files that other files name.

use super::error::Place;
use super::{InputError, Node, Result};
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

const MOST_FILE_BYTES: u64 = 1 << 30;
pub(super) const MOST_TOML_BYTES: u64 = 4 << 20;

/// The directory that relative paths are resolved from. The default is the working directory.
///
/// A folder and all the folders reached from it share a record of the files read, so that a run can keep copies of its
/// inputs and later read the copies in their place.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    real: PathBuf,
    /// The path to this folder as the input files wrote it. Unlike `real`, it stays the same when the project moves.
    spelled: PathBuf,
    record: Arc<Mutex<Record>>,
    body_changes: Option<Arc<Node>>,
    /// Whether the paths were typed on a command line. If so, they mean the files themselves and not a run's copies.
    typed: bool,
    shared_tables: Option<Arc<Mutex<Tables>>>,
}

type Tables = BTreeMap<String, Arc<dyn Any + Send + Sync>>;

#[derive(Debug, Default)]
struct Record {
    /// For a file's name, the path of a copy to read in its place.
    stand_ins: BTreeMap<String, PathBuf>,
    read: BTreeMap<String, Arc<str>>,
    /// The text at each path that has been read. A file that is edited later must not change a running experiment.
    on_disk: BTreeMap<PathBuf, Arc<str>>,
    /// Whether `read` holds the only files available, so that the disk is never read.
    sealed: bool,
    version_1: bool,
    programs: BTreeMap<String, String>,
    warnings: BTreeSet<String>,
}

/// The text of a file, and where it came from.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: Arc<str>,
    /// The offset of each line, computed for the first error and then cached, because a reader may make and discard
    /// many errors while it tries alternatives.
    lines: Arc<OnceLock<Vec<usize>>>,
    folder: Folder,
    /// Whether the text came from a file, as opposed to being built in or typed on a command line.
    is_file: bool,
}

impl Folder {
    /// An in-memory folder that holds only these files, named as [`files_read`](Self::files_read) names them. It never
    /// reads the disk.
    #[must_use]
    #[doc(hidden)]
    pub fn holding(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let read = files.into_iter().map(|(name, text)| (name, text.into())).collect();
        Self {
            record: Arc::new(Mutex::new(Record { read, sealed: true, ..Record::default() })),
            ..Self::default()
        }
    }

    /// Reads the file at the path `name`, relative to this folder, and adds it to the record.
    pub fn read(&self, name: &str) -> Result<Source> {
        let (key, path) = self.locate(name);
        let text = if self.record().sealed {
            let held = self
                .record()
                .read
                .iter()
                .find(|(held, _)| is_same_key(held, &key))
                .map(|(_, text)| text.clone());
            held.ok_or_else(|| {
                InputError::new(format!("`{key}` is not among the files that were stored or added"))
            })?
        } else {
            let known = self.record().on_disk.get(&path).cloned();
            let text = known.map_or_else(|| read_text(&path), Ok)?;
            self.record().on_disk.insert(path.clone(), text.clone());
            text
        };
        // A path typed on a command line bypasses the run's copy. Redirect later reads too, so that all see one file.
        self.record().stand_ins.entry(key.clone()).and_modify(|copy| copy.clone_from(&path));
        if self.record().read.insert(key.clone(), text.clone()).is_some_and(|earlier| earlier != text) {
            return Err(InputError::new(format!("two different files are both named `{key}`; rename one")));
        }
        let folder = Self {
            real: parent(&self.real.join(name)),
            spelled: parent(&self.spelled.join(name)),
            ..self.clone()
        };
        Ok(Source { name: path.display().to_string(), text, lines: Arc::default(), folder, is_file: true })
    }

    /// Reads a file from the disk, and leaves it out of the record.
    pub(crate) fn peek(&self, name: &str) -> Option<Source> {
        let sealed = self.record().sealed;
        Some(self.real.join(name))
            .filter(|path| !sealed && path.is_file())
            .and_then(|path| Source::open(&path).ok())
    }

    /// Whether the file at the path `name`, relative to this folder, has been read.
    #[must_use]
    #[doc(hidden)]
    pub fn has_read(&self, name: &str) -> bool {
        let key = self.locate(name).0;
        self.record().read.contains_key(&key)
    }

    /// From now on, reads files by the rules of format version 1. Runs, replays and pickles of that version hold input
    /// that the current format rejects or reads differently, and they must still load the same game.
    #[doc(hidden)]
    pub fn read_as_version_1(&self) {
        self.record().version_1 = true;
    }

    /// Whether [`read_as_version_1`](Self::read_as_version_1) has been called.
    #[must_use]
    #[doc(hidden)]
    pub fn is_version_1(&self) -> bool {
        self.record().version_1
    }

    /// Records that the input named an external program or function. It counts as an input, like a file, but only its
    /// fingerprint is kept.
    #[doc(hidden)]
    pub fn note_program(&self, name: &str, fingerprint: &str) {
        self.record().programs.insert(name.to_owned(), fingerprint.to_owned());
    }

    /// The fingerprint of each program that has been named, by its name.
    #[must_use]
    #[doc(hidden)]
    pub fn programs_named(&self) -> BTreeMap<String, String> {
        self.record().programs.clone()
    }

    pub(crate) fn warn(&self, warning: String) {
        self.record().warnings.insert(warning);
    }

    /// Warnings about input that is allowed but probably a mistake.
    #[must_use]
    #[doc(hidden)]
    pub fn warnings(&self) -> BTreeSet<String> {
        self.record().warnings.clone()
    }

    /// Whether the path `name` exists, relative to this folder.
    #[must_use]
    pub fn holds(&self, name: &str) -> bool {
        let ((key, path), record) = (self.locate(name), self.record());
        !name.is_empty()
            && if record.sealed {
                record.read.keys().any(|held| is_same_key(held, &key))
            } else {
                path.exists()
            }
    }

    /// The path that [`read`](Self::read) would open for `name`.
    #[must_use]
    pub fn path(&self, name: &str) -> PathBuf {
        self.locate(name).1
    }

    /// From now on, reads the file at `copy` wherever `name` is asked for.
    pub fn stand_in(&self, name: &str, copy: &str) {
        self.record().stand_ins.insert(name.to_owned(), self.real.join(copy));
    }

    /// Every file read so far: its name as [`stand_in`](Self::stand_in) takes it, and its text.
    #[must_use]
    pub fn files_read(&self) -> BTreeMap<String, Arc<str>> {
        self.record().read.clone()
    }

    /// A copy of this folder that applies `changes` to the bodies read through it. `changes` has a table for each
    /// body's name, with keys such as `hp` and `action.slash.power`.
    #[must_use]
    #[doc(hidden)]
    pub fn changing_bodies(&self, changes: &Node) -> Self {
        Self { body_changes: Some(Arc::new(changes.clone())), ..self.clone() }
    }

    /// A copy of this folder whose scenarios share their tables of sight and paths, which take most of the time to
    /// compile. The scenarios that are read through it must differ only in their members.
    #[must_use]
    #[doc(hidden)]
    pub fn sharing_tables(&self) -> Self {
        Self { shared_tables: Some(Arc::default()), ..self.clone() }
    }

    /// The table that `make` gives, or the one that was made under the same `key` if this folder shares its tables.
    pub(crate) fn table<T: Any + Send + Sync>(
        &self,
        key: impl std::fmt::Debug,
        make: impl FnOnce() -> T,
    ) -> Arc<T> {
        let Some(tables) = &self.shared_tables else { return Arc::new(make()) };
        let mut tables = tables.lock().unwrap_or_else(PoisonError::into_inner);
        let table = tables.entry(format!("{key:?}")).or_insert_with(|| Arc::new(make()));
        table.clone().downcast().expect("each kind of table has keys of its own")
    }

    pub(crate) fn changes_to(&self, body: &str) -> Option<&Node> {
        self.body_changes.as_ref()?.get(body)
    }

    /// The working directory, sharing this folder's record.
    pub(super) fn working_directory(&self, typed: bool) -> Self {
        Self { record: self.record.clone(), typed, ..Self::default() }
    }

    /// The key of `name` in the record, and the path to read it from.
    fn locate(&self, name: &str) -> (String, PathBuf) {
        // Keys use forward slashes, so that a run saved on one platform opens on any other.
        let key = self.spelled.join(name).components().collect::<PathBuf>().display().to_string();
        let key = key.replace(std::path::MAIN_SEPARATOR, "/");
        let copy = self.record().stand_ins.get(&key).filter(|_| !self.typed).cloned();
        (key, copy.unwrap_or_else(|| self.real.join(name)))
    }

    fn record(&self) -> std::sync::MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether two keys of a record differ at most in a leading `./`.
fn is_same_key(one: &str, other: &str) -> bool {
    one.trim_start_matches("./") == other.trim_start_matches("./")
}

impl Source {
    /// Reads a top-level file, and starts a new record for the files that it names.
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Folder { real: parent(path), ..Folder::default() };
        let (name, text) = (path.display().to_string(), read_text(path)?);
        Ok(Self { name, text, lines: Arc::default(), folder, is_file: true })
    }

    /// A source for text that is not from a file. Errors call it `name`, and its paths are relative to `folder`.
    #[must_use]
    pub fn new(name: &str, text: &str, folder: Folder) -> Self {
        Self { name: name.to_owned(), text: text.into(), lines: Arc::default(), folder, is_file: false }
    }

    /// The text, without a byte-order mark.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The folder that paths in the text are relative to.
    #[must_use]
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Attaches this file, and the line number if one is given, to an error that has no place yet.
    #[must_use]
    pub fn blame(&self, error: InputError, line: Option<usize>) -> InputError {
        error.placed(|| self.place(line, ""))
    }

    pub(super) fn recorded_with(&self, other: &Folder) -> Self {
        let mut source = self.clone();
        source.folder.record = other.record.clone();
        source
    }

    fn line_starts(&self) -> &[usize] {
        let after_breaks = self.text.match_indices('\n').map(|(offset, _)| offset + 1);
        self.lines.get_or_init(|| [0].into_iter().chain(after_breaks).collect())
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The line with this number, counted from 1.
    pub(super) fn line(&self, number: usize) -> &str {
        let start = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        &self.text[start(number.saturating_sub(1))..start(number.max(1))]
    }

    pub(super) fn is_file(&self) -> bool {
        self.is_file
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn place(&self, line: Option<usize>, key: &str) -> Place {
        let quote = |number: usize| {
            let text = self.line(number).trim().chars().take(160);
            (number, text.map(|c| if c.is_control() { ' ' } else { c }).collect())
        };
        Place { file: self.name.clone(), line: line.map(quote), key: key.to_owned() }
    }
}

fn parent(path: &Path) -> PathBuf {
    path.parent().map(Path::to_owned).unwrap_or_default()
}

fn read_text(path: &Path) -> Result<Arc<str>> {
    let name = path.display().to_string();
    let refuse = |cause: std::io::Error| {
        let advice = match cause.kind() {
            ErrorKind::InvalidData => "; it may be UTF-16 or in a Windows code page, so save it as UTF-8",
            // In double quotes, TOML reads the `\n` of `units\new.toml` as a line break.
            _ if name.contains(|sign: char| sign.is_control() || (sign == '\\' && cfg!(not(windows)))) => {
                "; write paths with `/`, not with a backslash"
            }
            _ => "",
        };
        InputError::new(format!("cannot read {name}: {cause}{advice}"))
    };
    let file = std::fs::File::open(path).map_err(refuse)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    let (most, format) = if is_toml { (MOST_TOML_BYTES, " for TOML") } else { (MOST_FILE_BYTES, "") };
    if size > most {
        return Err(InputError::new(format!(
            "{name}: the file has {size} bytes, and the limit{format} is {most}"
        )));
    }
    let text = std::io::read_to_string(file.take(most + 1)).map_err(refuse)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into())
}
