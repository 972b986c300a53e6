//! Many curves, each in a small panel on the same axes.

use super::{Frame, Series, WIDTH, colour, draw, label, mesh, wrapped};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use std::ops::Range;

const ACROSS: usize = 4;
const PANEL_HEIGHT: u32 = 200;
const TITLE_HEIGHT: u32 = 72;

/// Draws the panels as SVG. Each also shows the first series in grey, for comparison.
pub(super) fn svg(frame: &Frame, series: &[&Series], [x, y]: &[Range<f64>; 2], floor: f64) -> String {
    let down = series.len().div_ceil(ACROSS);
    draw(TITLE_HEIGHT + down as u32 * PANEL_HEIGHT, |page| {
        let middle = WIDTH as i32 / 2;
        label(page, std::slice::from_ref(&frame.title), (middle, 22), 22, HPos::Center)?;
        let axes = format!("{} by {}; grey is the first panel", frame.y_label, frame.x_label);
        label(page, &[axes], (middle, 50), 17, HPos::Center)?;
        let panels = page.split_vertically(TITLE_HEIGHT).1.split_evenly((down, ACROSS));
        for (panel, own) in panels.iter().zip(series) {
            label(panel, &wrapped(&own.name, 31, 3), (128, 24), 15, HPos::Center)?;
            let mut plot = ChartBuilder::on(panel)
                .margin_top(48)
                .margin_right(18)
                .x_label_area_size(28)
                .y_label_area_size(44)
                .build_cartesian_2d(x.clone(), y.clone())?;
            mesh(&mut plot, 15).x_labels(4).y_labels(5).draw()?;
            series[0].draw_line(&mut plot, RGBColor(160, 160, 160).stroke_width(1), floor)?;
            own.draw_band(&mut plot, colour(0), floor)?;
            own.draw_line(&mut plot, colour(0).stroke_width(2), floor)?;
        }
        Ok(())
    })
}
