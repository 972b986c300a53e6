//! A battle as text, and as data for renderers.

mod scene;
mod text;

pub use scene::Stage;
