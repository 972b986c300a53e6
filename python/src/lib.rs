//! `hexgym._native`: the games, minds and commands that the Python package wraps in the Gymnasium and PettingZoo
//! interfaces.

mod commands;
mod errors;
mod function;
mod games;
mod history;
mod mind;
mod parallel;
mod picture;
mod policy;
mod recording;
mod setup;
mod single;
mod team;
mod team_vector;
mod threads;
mod vector;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        commands::{Library, command_line},
        errors::{IllegalActionError, InputError},
        mind::Mind,
        parallel::Parallel,
        recording::record,
        setup::Setup,
        single::Single,
        team_vector::TeamVector,
        vector::Vector,
    };
}
