//! Charts, as SVG.

mod bars;
mod cells;
mod groups;
mod heat;
mod intervals;
mod lines;
mod panels;
mod scatter;

pub(crate) use bars::Bars;
pub(crate) use cells::cells;
pub(crate) use groups::groups;
pub(crate) use heat::heat_map;
pub(crate) use intervals::{first_rows, intervals};
pub(crate) use lines::{Chart, Series};
pub(crate) use scatter::scatter;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];
/// The most lines that can each have a colour of their own.
pub(crate) const MOST_LINES: usize = COLOURS.len();
const WIDTH: u32 = 960;
const PLOT_HEIGHT: u32 = 540;
const LEGEND_ROW: u32 = 26;
/// A generous width for one letter of the legend; the reader's font is not known here.
const LETTER: u32 = 9;
const MOST_TEXT_LENGTH: usize = 90;

type Drawn = Result<(), Box<dyn std::error::Error>>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Mesh<'a, 'b, 'c> = plotters::chart::MeshStyle<'a, 'c, RangedCoordf64, RangedCoordf64, SVGBackend<'b>>;

/// The names of what is plotted, each beside a sample of how it is drawn.
enum Legend<'a> {
    None,
    Lines(&'a [&'a str]),
    Bars(&'a [&'a str]),
}

/// The texts around a plot.
struct Frame {
    title: String,
    x_label: String,
    y_label: String,
}

impl Frame {
    fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self { title: one_line(title), x_label: one_line(x_label), y_label: one_line(y_label) }
    }

    /// Draws the axes, calls `fill` to draw the data, and puts the legend below the plot. If `numbered` is false, the x
    /// axis gets no tick labels, and `fill` must draw its own.
    fn svg(
        &self,
        legend: Legend,
        [x, y]: [Range<f64>; 2],
        numbered: bool,
        fill: impl FnOnce(&Area, &mut Plot) -> Drawn,
    ) -> String {
        let (names, half_height, marked) = match legend {
            Legend::None => (&[][..], 0, false),
            Legend::Lines(names) => (names, 1, names.len() > 1),
            Legend::Bars(names) => (names, 4, false),
        };
        let legend: Vec<String> = names.iter().map(|name| one_line(name)).collect();
        let widest = legend.iter().map(|name| name.chars().count() as u32 * LETTER + 50).max().unwrap_or(1);
        let across = ((WIDTH - 110) / widest).max(1);
        let height = PLOT_HEIGHT + (legend.len() as u32).div_ceil(across) * LEGEND_ROW + 10;
        draw(height, |page| {
            let (upper, lower) = page.split_vertically(PLOT_HEIGHT);
            let mut plot = ChartBuilder::on(&upper)
                .caption(&self.title, ("sans-serif", 22))
                .margin(18)
                .margin_right(36)
                .x_label_area_size(52)
                .y_label_area_size(72)
                .build_cartesian_2d(x, y)?;
            let mut mesh = mesh(&mut plot, 17);
            mesh.x_labels(if numbered { 11 } else { 0 })
                .x_desc(&self.x_label)
                .y_desc(&self.y_label)
                .draw()?;
            fill(page, &mut plot)?;
            for (index, name) in (0..).zip(legend) {
                let [x, y] = [90 + index % across * widest, index / across * LEGEND_ROW].map(|at| at as i32);
                let swatch = [(x, y + 7 - half_height), (x + 22, y + 7 + half_height)];
                lower.draw(&Rectangle::new(swatch, colour(index as usize).filled()))?;
                if marked {
                    lower.draw(&marker(index as usize, (x + 11, y + 7)))?;
                }
                lower.draw(&Text::new(name, (x + 30, y), ("sans-serif", 17)))?;
            }
            Ok(())
        })
    }
}

fn draw(height: u32, fill: impl FnOnce(&Area) -> Drawn) -> String {
    let mut svg = String::new();
    let draw = || -> Drawn {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        page.fill(&WHITE)?;
        fill(&page)?;
        Ok(page.present()?)
    };
    draw().expect("drawing to memory cannot fail");
    svg
}

/// Configures a plot's grid and axes. `size` is the font size of the tick labels.
fn mesh<'a, 'b, 'c>(plot: &'c mut Plot<'a, 'b>, size: i32) -> Mesh<'a, 'b, 'c> {
    let mut mesh = plot.configure_mesh();
    mesh.max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style(("sans-serif", size))
        .axis_desc_style(("sans-serif", 19))
        .x_label_formatter(&|&x| short_number(x))
        .y_label_formatter(&|&y| short_number(y));
    mesh
}

/// Draws lines of text, centred vertically on `at`.
fn label(page: &Area, lines: &[String], at: (i32, i32), size: i32, anchor: HPos) -> Drawn {
    let style = TextStyle::from(("sans-serif", size)).pos(Pos::new(anchor, VPos::Center));
    for (index, line) in (0..).zip(lines) {
        page.draw_text(line, &style, (at.0, at.1 + (2 * index + 1 - lines.len() as i32) * size / 2))?;
    }
    Ok(())
}

/// Wraps `text` into at most `most` lines of `width` letters, breaking after a space where there is one.
fn wrapped(text: &str, width: usize, most: usize) -> Vec<String> {
    let letters: Vec<char> = text.chars().filter(is_text).collect();
    let (mut rest, mut lines) = (&letters[..], Vec::new());
    while rest.len() > width && lines.len() + 1 < most {
        let space = rest[..width].iter().rposition(|&c| c == ' ').filter(|&at| at >= width / 3);
        let (line, after) = rest.split_at(space.map_or(width, |at| at + 1));
        lines.push(line.iter().collect());
        rest = after;
    }
    // Shorten an overlong last line in the middle, because similar names, such as paths, mostly differ at the end.
    lines.push(match rest.len().checked_sub(width + 1) {
        Some(over) => rest[..width / 3].iter().chain(&['…']).chain(&rest[width / 3 + over + 2..]).collect(),
        None => rest.iter().collect(),
    });
    lines
}

/// The colour of the series with this index: the palette first, then lighter and darker copies of it.
fn colour(index: usize) -> RGBColor {
    let RGBColor(red, green, blue) = COLOURS[index % COLOURS.len()];
    let shade = |part: u8| [part, part / 2 + 120, part / 2][index / COLOURS.len() % 3];
    RGBColor(shade(red), shade(green), shade(blue))
}

/// The marker of the series with this index. Each colour has its own shape, so lines stay distinct in greyscale.
fn marker(index: usize, (x, y): (i32, i32)) -> Polygon<(i32, i32)> {
    const SHAPES: [&[(i32, i32)]; MOST_LINES] = [
        &[(-5, -5), (5, -5), (5, 5), (-5, 5)],
        &[(0, -7), (7, 5), (-7, 5)],
        &[(0, -7), (6, 0), (0, 7), (-6, 0)],
        &[(0, 7), (7, -5), (-7, -5)],
        &[(-6, -6), (6, -6), (-6, 6), (6, 6)],
        &[(7, 0), (-5, 7), (-5, -7)],
        &[(-7, 0), (5, 7), (5, -7)],
    ];
    let corners = SHAPES[index % MOST_LINES].iter().map(|(right, down)| (x + right, y + down));
    Polygon::new(corners.collect::<Vec<_>>(), colour(index).filled())
}

/// XML has no way to write control characters, U+FFFE or U+FFFF.
fn is_text(sign: &char) -> bool {
    !sign.is_control() && !['\u{fffe}', '\u{ffff}'].contains(sign)
}

fn one_line(text: &str) -> String {
    let short: String = text.chars().filter(is_text).take(MOST_TEXT_LENGTH).collect();
    if text.chars().count() > MOST_TEXT_LENGTH { short + "…" } else { short }
}

fn extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|value| (value, value)).reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

/// An axis that holds the values, with a little room at both ends.
fn roomy(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = extent(values).unwrap_or((0.0, 1.0));
    let margin = ((high - low) * 0.06).max(0.01);
    low - margin..high + margin
}

fn short_number(number: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, suffix) = units.into_iter().find(|(unit, _)| number.abs() >= *unit).unwrap_or((1.0, ""));
    // Adding zero turns −0 into 0.
    format!("{}{suffix}", (number / unit * 1e4).round() / 1e4 + 0.0)
}
