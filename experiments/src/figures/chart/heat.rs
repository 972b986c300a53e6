//! A square matrix of values from −1 to 1, as colours.

use super::{LETTER, WIDTH, colour, draw, label, one_line, wrapped};
use crate::figures::Cell;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// Draws the matrix as SVG. Blue is good for the row, orange is bad, and NaN is blank. Each column is labelled with the
/// number of the matching row.
pub(crate) fn heat_map(title: &str, names: &[&str], value: impl Fn(usize, usize) -> f64) -> String {
    let rows: Vec<Vec<String>> =
        (1..).zip(names).map(|(number, name)| wrapped(&format!("{name}  ({number})"), 30, 1)).collect();
    let widest = rows.iter().flatten().map(|line| line.chars().count()).max().unwrap_or(0) as i32
        * (LETTER as i32 - 1);
    let width = ((WIDTH as i32 - widest - 50) / names.len() as i32).min(90);
    let (left, top, height) =
        ((WIDTH as i32 + widest - width * names.len() as i32) / 2, 80, width.clamp(20, 44));
    draw((top + height * names.len() as i32 + 16) as u32, |page| {
        label(page, &[one_line(title)], (WIDTH as i32 / 2, 24), 22, HPos::Center)?;
        for (row, name) in rows.iter().enumerate() {
            let y = top + row as i32 * height;
            label(page, name, (left - 10, y + height / 2), 17, HPos::Right)?;
            let above_column = (left + row as i32 * width + width / 2, top - 14);
            label(page, &[format!("({})", row + 1)], above_column, 15, HPos::Center)?;
            for column in 0..names.len() {
                let (x, value) = (left + column as i32 * width, value(row, column));
                let shade = match value {
                    ..0.0 => colour(1).mix(0.06 - 0.6 * value),
                    0.0.. => colour(0).mix(0.06 + 0.6 * value),
                    _ => BLACK.mix(0.03),
                };
                page.draw(&Rectangle::new(
                    [(x + 1, y + 1), (x + width - 1, y + height - 1)],
                    shade.filled(),
                ))?;
                let (text, size) = (Cell::Figure(value, 2).shown(), (width * 3 / 7).min(18));
                label(page, &[text], (x + width / 2, y + height / 2), size, HPos::Center)?;
            }
        }
        Ok(())
    })
}
