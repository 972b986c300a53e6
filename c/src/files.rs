//! Files in memory, from which games and minds are read.

use crate::errors::{Failure, Result, Status, guarded};
use crate::handles::{self, Handle, Object};
use crate::pointers::{Out, read_list, read_text};
use hexgym_env::input::Folder;
use std::collections::BTreeMap;
use std::ffi::c_char;

struct Files(BTreeMap<String, String>);

impl Object for Files {
    const KIND: &str = "a set of files";
}

pub(crate) fn folder(files: Handle) -> Result<Folder> {
    if files == 0 {
        return Ok(Folder::holding([]));
    }
    handles::with(files, |Files(texts)| Ok(Folder::holding(texts.clone())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_files_new(files: *mut Handle) -> Status {
    guarded(|| unsafe { Out::new("files", files) }?.put(handles::add(Files(BTreeMap::new()))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_files_add(
    files: Handle,
    path: *const c_char,
    contents: *const c_char,
    length: usize,
) -> Status {
    guarded(|| {
        let (path, bytes) =
            unsafe { (read_text("path", path)?, read_list("contents", contents.cast(), length)?) };
        let text =
            str::from_utf8(bytes).map_err(|_| Failure(Status::BadInput, format!("{path} is not UTF-8")))?;
        handles::with(files, |Files(texts)| {
            texts.insert(path.replace('\\', "/"), text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
            Ok(())
        })
    })
}
