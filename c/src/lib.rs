//! The C library. `include/hexgym.h` documents each function, and what it requires of the pointers that it is given.
#![allow(unsafe_code, missing_docs, clippy::missing_safety_doc)]

mod episodes;
mod errors;
mod files;
mod games;
mod handles;
mod minds;
mod pointers;
#[cfg(target_arch = "wasm32")]
mod web;

pub use episodes::*;
pub use errors::{Status, hexgym_last_error};
pub use files::*;
pub use games::*;
pub use handles::{Handle, hexgym_free};
pub use minds::*;

#[unsafe(no_mangle)]
pub extern "C" fn hexgym_abi_version() -> u32 {
    1
}
