//! Results and minds, in formats that other programs read.

mod database;
mod onnx;
mod rows;
mod subject;
mod tensorboard;
mod tensors;
mod vectors;

pub(crate) use database::sqlite;
pub(crate) use onnx::onnx;
pub(crate) use subject::Subject;
pub(crate) use tensorboard::tensorboard;
pub(crate) use tensors::safetensors;
pub(crate) use vectors::{check_vectors, vectors};
