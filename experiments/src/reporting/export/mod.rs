//! Results and minds, in formats that other programs read.

mod database;
mod rows;
mod tensorboard;
mod tensors;

pub(crate) use database::sqlite;
pub(crate) use tensorboard::tensorboard;
pub(crate) use tensors::safetensors;
