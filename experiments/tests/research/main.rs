//! From a question to a paper: searches that learn, scoring finished work again, fair axes and TensorBoard.
#![cfg(unix)]

mod axes;
#[path = "../common/mod.rs"]
mod common;
mod rescoring;
mod searches;
