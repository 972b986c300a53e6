//! Scatter plots of estimates, with their confidence intervals, against a numeric x.

use super::{Frame, Legend, colour, extent, label, roomy, short_number};
use crate::stats::Estimate;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// Draws the plot as SVG. On a `logarithmic` axis, every x must be above 0. `front` has the indices of some points from left
/// to right, which are named and joined by steps.
pub(crate) fn scatter(
    title: &str,
    [x_label, y_label]: [&str; 2],
    logarithmic: bool,
    points: &[(f64, Estimate)],
    front: &[(usize, String)],
) -> String {
    let place = |x: f64| if logarithmic { libm::log10(x) } else { x };
    let (left, right) = extent(points.iter().map(|(x, _)| place(*x))).unwrap_or((0.0, 1.0));
    let room = if right > left { (right - left) * 0.04 } else { 0.5 };
    let x = left - room..right + room;
    let figures = points.iter().flat_map(|(_, estimate)| [estimate.value, estimate.low, estimate.high]);
    let y = roomy(figures.filter(|figure| figure.is_finite()));
    let axes = [x.clone(), y.clone()];
    Frame::new(title, x_label, y_label).svg(Legend::None, axes, !logarithmic, |page, plot| {
        for tick in ticks(x.start, x.end).into_iter().filter(|_| logarithmic) {
            let ends = [(place(tick), y.start), (place(tick), y.end)];
            plot.draw_series([PathElement::new(ends, BLACK.mix(0.08))])?;
            let (across, down) = plot.backend_coord(&ends[0]);
            let text = if (1e-4..1e12).contains(&tick) { short_number(tick) } else { format!("{tick:e}") };
            label(page, &[text], (across, down + 16), 17, HPos::Center)?;
        }
        for (x, estimate) in points.iter().map(|(x, estimate)| (place(*x), estimate)) {
            if estimate.low.is_finite() {
                let bar = colour(0).mix(0.3).stroke_width(2);
                plot.draw_series([PathElement::new([(x, estimate.low), (x, estimate.high)], bar)])?;
            }
            plot.draw_series([Circle::new((x, estimate.value), 4, colour(0).mix(0.8).filled())])?;
        }
        let at = |index: usize| (place(points[index].0), points[index].1.value);
        for [from, to] in front.windows(2).map(|pair| [at(pair[0].0), at(pair[1].0)]) {
            plot.draw_series([PathElement::new([from, (to.0, from.1), to], colour(1).stroke_width(2))])?;
        }
        for (index, name) in front {
            plot.draw_series([Circle::new(at(*index), 6, colour(1).filled())])?;
            let (across, down) = plot.backend_coord(&at(*index));
            label(page, std::slice::from_ref(name), (across - 6, down - 14), 15, HPos::Right)?;
        }
        Ok(())
    })
}

/// The ticks of a logarithmic axis: round numbers whose base-10 logarithms lie between `low` and `high`.
fn ticks(low: f64, high: f64) -> Vec<f64> {
    let digits: &[u8] = match high - low {
        ..1.0 => &[1, 2, 3, 4, 5, 6, 7, 8, 9],
        ..3.5 => &[1, 2, 5],
        _ => &[1],
    };
    let powers = (low.floor() as i32..=high.floor() as i32).step_by((high - low) as usize / 12 + 1);
    let all = powers
        .flat_map(|power| digits.iter().filter_map(move |digit| format!("{digit}e{power}").parse().ok()));
    all.filter(|&tick| (low..=high).contains(&libm::log10(tick))).collect()
}
