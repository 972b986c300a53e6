//! What a paper says, beside what was measured.

use crate::base::to_csv;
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
    pub(super) fn new(
        claim: impl Into<String>,
        published: impl Into<String>,
        measured: String,
        holds: bool,
    ) -> Self {
        Self { claim: claim.into(), published: published.into(), measured, holds }
    }

    /// A claim that the measured number lies within `tolerance` of the published one.
    pub(super) fn near(what: &str, published: f64, tolerance: f64, measured: f64) -> Self {
        let claim = format!("{what} (within {tolerance})");
        Self::new(claim, published.to_string(), figure(measured), (measured - published).abs() <= tolerance)
    }

    /// A claim that `higher` is above `lower`.
    pub(super) fn above(claim: &str, higher: f64, lower: f64) -> Self {
        Self::new(claim, "yes", format!("{} against {}", figure(higher), figure(lower)), higher > lower)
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
    let header = ["claim", "published", "measured", "holds"].map(str::to_owned).to_vec();
    let row = |claim: &Claim| {
        vec![claim.claim.clone(), claim.published.clone(), claim.measured.clone(), claim.holds.to_string()]
    };
    to_csv([header].into_iter().chain(claims.iter().map(row)))
}

/// Reads what [`csv()`] wrote, or gives `None` if the file is not that.
pub(super) fn read(path: &Path) -> Option<Vec<Claim>> {
    let claims = csv::Reader::from_path(path).ok()?.into_deserialize().collect::<Result<Vec<_>, _>>();
    claims.ok().filter(|claims| !claims.is_empty())
}
