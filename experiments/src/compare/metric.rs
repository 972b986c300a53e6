//! What gives a run its score.

use crate::curves::Point;
use serde::{Deserialize, Serialize};
use std::fmt;

const TURNING_POINT: &str = "turning_point";

/// A column of the curve at its last point or, written `mean(COLUMN)`, averaged over all points.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct Metric {
    column: String,
    mean: bool,
}

impl Metric {
    pub fn column(&self) -> &str {
        &self.column
    }

    /// NaN if the point has no such figure.
    pub fn figure(&self, point: &Point) -> f64 {
        // Leaving out the runs that have not turned would flatter the slowest learners.
        let has_not_turned = |(name, figure): &(String, f64)| name == TURNING_POINT && figure.is_nan();
        match self.column == TURNING_POINT && point.figures.iter().any(has_not_turned) {
            true => point.episodes as f64,
            false => point.figure(&self.column),
        }
    }

    /// NaN if the run has no such figure.
    pub fn score(&self, points: &[Point]) -> f64 {
        let counted = if self.mean { points } else { &points[points.len().saturating_sub(1)..] };
        let figures = counted.iter().map(|point| self.figure(point)).filter(|figure| !figure.is_nan());
        figures.clone().sum::<f64>() / figures.count() as f64
    }

    pub fn lower_is_better(&self) -> bool {
        ["exploitability", "losses", TURNING_POINT].contains(&self.column.as_str())
    }

    /// A figure that is higher for a better score.
    pub fn merit(&self, score: f64) -> f64 {
        // Adding zero turns −0 into 0, so that equal scores tie.
        (if self.lower_is_better() { -score } else { score }) + 0.0
    }

    /// Such as `final value`.
    pub fn in_words(&self) -> String {
        if self.mean {
            format!("mean {} over training", self.column)
        } else {
            format!("final {}", self.column)
        }
    }
}

impl Default for Metric {
    fn default() -> Self {
        "value".to_owned().into()
    }
}

impl From<String> for Metric {
    fn from(text: String) -> Self {
        let inner = text.trim().strip_prefix("mean(").and_then(|rest| rest.strip_suffix(')'));
        Self { column: inner.unwrap_or(&text).trim().to_owned(), mean: inner.is_some() }
    }
}

impl From<Metric> for String {
    fn from(metric: Metric) -> Self {
        metric.to_string()
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.mean { write!(formatter, "mean({})", self.column) } else { formatter.write_str(&self.column) }
    }
}
