//! Helpers that several test binaries share.

pub mod random_scenarios;
