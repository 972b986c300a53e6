//! Reads and writes the caller's memory. Each function needs its pointer to be null or valid for the length given.

use crate::errors::{Failure, Result, Status};
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

fn checked<T>(what: &str, pointer: *const T) -> Result<NonNull<T>> {
    let refuse = || Failure(Status::BadArgument, format!("`{what}` is a null or misaligned pointer"));
    NonNull::new(pointer.cast_mut()).filter(|pointer| pointer.is_aligned()).ok_or_else(refuse)
}

/// A place for a result, which is checked before any work is done.
pub(crate) struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    pub unsafe fn new(what: &str, pointer: *mut T) -> Result<Self> {
        checked(what, pointer).map(Self)
    }

    pub fn put(self, value: T) -> Result {
        unsafe { self.0.write(value) };
        Ok(())
    }
}

pub(crate) unsafe fn read_list<'a, T>(what: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure(Status::BadArgument, format!("`{what}` cannot have {count} entries")));
    }
    Ok(if count == 0 {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(checked(what, pointer)?.as_ptr(), count) }
    })
}

pub(crate) unsafe fn write_list<T: Copy>(
    what: &str,
    pointer: *mut T,
    capacity: usize,
    values: &[T],
) -> Result {
    if capacity < values.len() {
        return Err(Failure(
            Status::ShortBuffer,
            format!("`{what}` has room for {capacity}, and needs {}", values.len()),
        ));
    } else if !values.is_empty() {
        unsafe { checked(what, pointer)?.as_ptr().copy_from(values.as_ptr(), values.len()) };
    }
    Ok(())
}

pub(crate) unsafe fn read_text<'a>(what: &str, pointer: *const c_char) -> Result<&'a str> {
    let text = unsafe { CStr::from_ptr(checked(what, pointer)?.as_ptr()) };
    text.to_str().map_err(|_| Failure(Status::BadArgument, format!("`{what}` is not UTF-8")))
}

pub(crate) unsafe fn write_text(buffer: *mut c_char, capacity: usize, text: &str) -> Result {
    unsafe { write_list("buffer", buffer.cast(), capacity, &[text.as_bytes(), &[0]].concat()) }
}
