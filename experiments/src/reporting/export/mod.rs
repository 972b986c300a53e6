//! Results and minds, in formats that other programs read.

mod database;
mod rows;
mod tensors;

pub(crate) use database::sqlite;
pub(crate) use tensors::safetensors;
