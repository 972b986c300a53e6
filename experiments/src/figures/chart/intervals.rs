//! Charts of estimates with their confidence intervals, one to a row.

use super::{LETTER, WIDTH, colour, draw, label, mesh, one_line, roomy, wrapped};
use crate::stats::Estimate;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// The most rows that a chart shows. Tables have them all.
const MOST_ROWS: usize = 24;

/// The rows that fit in a chart, and a sentence for its caption if some are left out.
pub(crate) fn first_rows<T>(rows: &[T]) -> (&[T], String) {
    let notice = (rows.len() > MOST_ROWS).then(|| format!(" These are the first {MOST_ROWS}."));
    (&rows[..rows.len().min(MOST_ROWS)], notice.unwrap_or_default())
}

/// Draws the chart as SVG. `mark` is an x value to draw a vertical line at, such as the one that means no difference.
pub(crate) fn intervals(
    title: &str,
    x_label: &str,
    rows: &[(String, Estimate)],
    mark: Option<f64>,
) -> String {
    let names: Vec<Vec<String>> = rows.iter().map(|(name, _)| wrapped(name, 50, 2)).collect();
    let widest = names.iter().flatten().map(|line| line.chars().count()).max().unwrap_or(0);
    let row_height = if names.iter().any(|lines| lines.len() > 1) { 40 } else { 28 };
    let figures = rows.iter().flat_map(|(_, estimate)| [estimate.value, estimate.low, estimate.high]);
    let x = roomy(figures.chain(mark).filter(|figure| figure.is_finite()));
    let (left, top) = (x.start, rows.len().max(1) as f64);
    draw(115 + row_height * top as u32, |page| {
        label(page, &[one_line(title)], (WIDTH as i32 / 2, 24), 22, HPos::Center)?;
        let mut plot = ChartBuilder::on(page)
            .margin_top(50)
            .margin_bottom(13)
            .margin_right(36)
            .margin_left(widest as u32 * (LETTER - 1) + 40)
            .x_label_area_size(52)
            .build_cartesian_2d(x, 0.0..top)?;
        mesh(&mut plot, 17).disable_y_mesh().x_labels(8).x_desc(one_line(x_label)).draw()?;
        plot.draw_series(mark.map(|x| PathElement::new([(x, 0.0), (x, top)], BLACK.mix(0.5))))?;
        for (index, (name, (_, estimate))) in names.iter().zip(rows).enumerate() {
            let y = top - index as f64 - 0.5;
            let (edge, height) = plot.backend_coord(&(left, y));
            label(page, name, (edge - 10, height), 17, HPos::Right)?;
            page.draw(&PathElement::new([(edge, height), (WIDTH as i32 - 36, height)], BLACK.mix(0.05)))?;
            if estimate.low.is_finite() {
                let bar = colour(0).mix(0.35).stroke_width(10);
                plot.draw_series([PathElement::new([(estimate.low, y), (estimate.high, y)], bar)])?;
            }
            if estimate.value.is_finite() {
                plot.draw_series([Circle::new((estimate.value, y), 5, colour(0).filled())])?;
            }
        }
        Ok(())
    })
}
