//! Reading what users write: files, the TOML in them, and errors that point at the line.

mod error;
mod folder;
mod node;

pub use error::{InputError, Result, cell_name, column_name, is_misspelling, unknown};
pub use folder::{Folder, Source};
pub use node::Node;
