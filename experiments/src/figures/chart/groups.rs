//! Estimates with their confidence intervals, side by side in groups.

use super::{Frame, LETTER, Legend, WIDTH, colour, label, marker, roomy, wrapped};
use crate::stats::Estimate;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// Draws the chart as SVG. Each of `series` has a name, and an estimate for each of `groups`.
pub(crate) fn groups(
    title: &str,
    y_label: &str,
    groups: &[&str],
    series: &[(String, Vec<Estimate>)],
) -> String {
    let figures =
        series.iter().flat_map(|(_, estimates)| estimates).flat_map(|at| [at.value, at.low, at.high]);
    let y = roomy(figures.filter(|figure| figure.is_finite()));
    let names: Vec<&str> = series.iter().map(|(name, _)| name.as_str()).collect();
    let (axes, letters) =
        ([0.0..groups.len() as f64, y.clone()], (WIDTH - 150) / LETTER / groups.len() as u32);
    Frame::new(title, "", y_label).svg(Legend::Lines(&names), axes, false, |page, plot| {
        for (group, name) in groups.iter().enumerate() {
            let left = group as f64;
            plot.draw_series([PathElement::new([(left, y.start), (left, y.end)], BLACK.mix(0.15))])?;
            let (across, down) = plot.backend_coord(&(left + 0.5, y.start));
            label(page, &wrapped(name, letters as usize, 2), (across, down + 22), 17, HPos::Center)?;
            for (index, (_, estimates)) in series.iter().enumerate() {
                let (x, Estimate { value, low, high }) =
                    (left + (index + 1) as f64 / (series.len() + 1) as f64, estimates[group]);
                if low.is_finite() {
                    plot.draw_series([PathElement::new(
                        [(x, low), (x, high)],
                        colour(index).mix(0.5).stroke_width(4),
                    )])?;
                }
                if value.is_finite() {
                    page.draw(&marker(index, plot.backend_coord(&(x, value))))?;
                }
            }
        }
        Ok(())
    })
}
