//! Turns errors and panics into codes and messages, so that neither crosses into C.

use hexgym_env::input::InputError;
use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    Ok,
    BadHandle,
    BadArgument,
    BadInput,
    ShortBuffer,
    NotDue,
    Internal,
}

pub(crate) struct Failure(pub Status, pub String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self(Status::BadInput, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs the work of one exported function.
#[inline]
pub(crate) fn guarded(work: impl FnOnce() -> Result) -> Status {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure(Status::Internal, format!("a bug in hexgym: {}", cause.unwrap_or("its cause is unknown")))
        }
    };
    // A call from a thread's destructors may come after the message's own storage is gone.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// `index` as an index into a list of `count` things that are each called `what`.
pub(crate) fn within(what: &str, index: u32, count: usize) -> Result<usize> {
    let refuse = || {
        Failure(
            Status::BadArgument,
            format!("there is no {what} {index}; there are {count}, numbered from 0"),
        )
    };
    Some(index as usize).filter(|&index| index < count).ok_or_else(refuse)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_last_error(buffer: *mut c_char, capacity: usize) -> usize {
    let message = LAST_ERROR.try_with(|last| last.borrow().clone()).unwrap_or_default();
    if let Some(end) = (0..capacity.min(message.len() + 1)).rfind(|&end| message.is_char_boundary(end)) {
        _ = unsafe { crate::pointers::write_text(buffer, capacity, &message[..end]) };
    }
    message.len() + 1
}
