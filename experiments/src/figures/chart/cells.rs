//! A grid of up to three binned measures, with a number and a shade in each cell that has one.

use super::{WIDTH, colour, draw, extent, label, one_line, short_number};
use crate::figures::Cell;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// The room around each panel for its title and its axes.
const LEFT: i32 = 64;
const ABOVE: i32 = 34;
const BELOW: i32 = 58;
const WIDEST_CELL: i32 = 56;
/// A narrower cell has no room for its number.
const NUMBERED_CELL: i32 = 24;

/// A measure's name, and the rising values at which its second and later bins start.
pub(crate) type Bins<'a> = (&'a str, &'a [f64]);

fn in_words((name, edges): Bins, bin: usize) -> String {
    match [bin.checked_sub(1), Some(bin)].map(|edge| edges.get(edge?).map(|&edge| short_number(edge))) {
        [Some(from), Some(to)] => format!("{name} {from} to {to}"),
        [Some(from), None] => format!("{name} {from} or more"),
        [None, to] => format!("{name} under {}", to.unwrap_or_default()),
    }
}

/// Draws the grid as SVG: the first measure across, the second up, and a panel for each bin of the third. Where several of
/// `cells` fall together, the highest is shown. Those above `even` are blue, those below it orange, and those with no value grey.
pub(crate) fn cells(
    title: &str,
    axes: &[Bins],
    cells: &[(Vec<usize>, Option<f64>)],
    even: f64,
    decimals: usize,
) -> String {
    let bins = |axis: usize| cells.iter().map(move |(bins, _)| bins.get(axis).copied().unwrap_or(0));
    let span = |axis| bins(axis).min().unwrap_or(0)..=bins(axis).max().unwrap_or(0);
    let ([across, up], panels) = ([span(0), span(1)], bins(2).collect::<BTreeSet<_>>());
    let [columns, rows] = [&across, &up].map(|span| span.clone().count() as i32);
    let abreast = ((WIDTH as i32 - 20) / (LEFT + 30 * columns)).clamp(1, panels.len().max(1) as i32);
    let width = (((WIDTH as i32 - 20) / abreast - LEFT) / columns).min(WIDEST_CELL);
    let height = width.min(30);
    let [panel_width, panel_height] = [LEFT + width * columns, ABOVE + height * rows + BELOW];
    let margin = (WIDTH as i32 - abreast * panel_width - LEFT / 2).max(0) / 2;
    let spread = extent(cells.iter().filter_map(|(_, value)| Some(((*value)? - even).abs())))
        .map_or(1.0, |(_, most)| most.max(1e-9));
    draw((48 + panel_height * panels.len().div_ceil(abreast as usize) as i32) as u32, |page| {
        label(page, &[one_line(title)], (WIDTH as i32 / 2, 24), 22, HPos::Center)?;
        for (place, &panel) in (0..).zip(&panels) {
            let left = margin + place % abreast * panel_width + LEFT;
            let bottom = 48 + (place / abreast + 1) * panel_height - BELOW;
            let (middle, top) = (left + width * columns / 2, bottom - height * rows);
            if let Some(&axis) = axes.get(2) {
                label(page, &[one_line(&in_words(axis, panel))], (middle, top - 14), 17, HPos::Center)?;
            }
            for ((column, x), (row, y)) in
                (0..).zip(across.clone()).flat_map(|x| (0..).zip(up.clone()).map(move |y| (x, y)))
            {
                let here = cells
                    .iter()
                    .filter(|(bins, _)| bins.iter().zip([x, y, panel]).all(|(bin, wanted)| *bin == wanted));
                let value = here.clone().filter_map(|(_, value)| *value).fold(f64::NAN, f64::max);
                let shade = match (value - even) / spread {
                    lead @ ..0.0 => colour(1).mix(0.08 - 0.5 * lead),
                    lead @ 0.0.. => colour(0).mix(0.08 + 0.55 * lead),
                    _ => BLACK.mix(if here.count() > 0 { 0.25 } else { 0.025 }),
                };
                let (x, y) = (left + column * width, bottom - (row + 1) * height);
                page.draw(&Rectangle::new(
                    [(x + 1, y + 1), (x + width - 1, y + height - 1)],
                    shade.filled(),
                ))?;
                if width >= NUMBERED_CELL && !value.is_nan() {
                    let (text, at) = (Cell::Figure(value, decimals).shown(), (x + width / 2, y + height / 2));
                    label(
                        page,
                        &[text],
                        at,
                        if decimals > 0 { width / 3 } else { 15 }.min(15),
                        HPos::Center,
                    )?;
                }
            }
            for (step, edge) in ticks(axes[0], &across, 28 / width + 1) {
                label(page, &[edge], (left + step * width, bottom + 12), 13, HPos::Center)?;
            }
            label(page, &[one_line(axes[0].0)], (middle, bottom + 34), 16, HPos::Center)?;
            if let Some(&axis) = axes.get(1) {
                for (step, edge) in ticks(axis, &up, 14 / height + 1) {
                    label(page, &[edge], (left - 4, bottom - step * height), 13, HPos::Right)?;
                }
                let upright =
                    ("sans-serif", 16).into_font().transform(FontTransform::Rotate270).color(&BLACK);
                let centred = upright.pos(super::Pos::new(HPos::Center, super::VPos::Center));
                page.draw_text(&one_line(axis.0), &centred, (left - 44, (top + bottom) / 2))?;
            }
        }
        Ok(())
    })
}

/// Every `stride`th edge around the bins that are shown, and how many cells along the axis it lies.
fn ticks(
    (_, edges): Bins,
    shown: &RangeInclusive<usize>,
    stride: i32,
) -> impl Iterator<Item = (i32, String)> {
    let bins = (0..).zip(*shown.start()..=shown.end() + 1).step_by(stride as usize);
    bins.filter_map(|(step, bin)| Some((step, short_number(*edges.get(bin.checked_sub(1)?)?))))
}
