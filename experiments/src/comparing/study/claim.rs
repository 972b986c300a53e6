//! A study's claims, each with its published figure and its measured one.

use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Serialize, Deserialize)]
pub(crate) struct Claim {
    /// What is claimed, with its tolerance.
    pub claim: String,
    pub published: String,
    pub measured: String,
    pub holds: bool,
}

impl Claim {
    pub(super) fn new(claim: String, published: &str, measured: String, holds: bool) -> Self {
        Self { claim, published: published.to_owned(), measured, holds }
    }

    /// A claim that the measured number lies within `tolerance` of the published one.
    pub(super) fn near(what: &str, published: f64, tolerance: f64, measured: f64) -> Self {
        let claim = format!("{what} (within {tolerance})");
        Self::new(claim, &published.to_string(), figure(measured), (measured - published).abs() <= tolerance)
    }

    /// A claim that `higher` is above `lower`.
    pub(super) fn above(claim: &str, higher: f64, lower: f64) -> Self {
        let measured = format!("{} against {}", figure(higher), figure(lower));
        Self::new(claim.to_owned(), "yes", measured, higher > lower)
    }

    pub(super) fn unpublished(self) -> Self {
        Self { published: String::new(), ..self }
    }
}

/// Formats a number with about three or four digits.
pub(super) fn figure(number: f64) -> String {
    let places = match number.abs() {
        ..1.0 => 3,
        1.0..1000.0 => 1,
        _ => 0,
    };
    format!("{number:.places$}")
}

pub(super) fn csv(claims: &[Claim]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    claims.iter().try_for_each(|claim| writer.serialize(claim)).expect("plain data always encodes");
    writer.into_inner().expect("writing to memory cannot fail")
}

/// Reads the claims that [`csv()`] wrote. Returns `None` if the file is missing, malformed or empty.
pub(super) fn read(path: &Path) -> Option<Vec<Claim>> {
    let claims = csv::Reader::from_path(path).ok()?.into_deserialize().collect::<Result<Vec<_>, _>>();
    claims.ok().filter(|claims| !claims.is_empty())
}
