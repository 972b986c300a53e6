//! Maps in files of their own: rows of symbols in a text file, or a spreadsheet with a cell for each hex.

use super::MOST_SIDE;
use super::map::{Rows, separator_in};
use super::terrain::Terrain;
use crate::input::{InputError, Node, Result, Source, cell_name, unknown};
use std::collections::BTreeMap;

/// Room for the largest map with a long terrain name in every cell.
const MOST_BYTES: usize = 32 * MOST_SIDE * MOST_SIDE;

/// Whether `path` ends as the name of such a file does. Any other map that is named by its path alone is Tiled's.
pub fn is_map_file(path: &str) -> bool {
    [".txt", ".csv", ".tsv"].iter().any(|ending| path.to_lowercase().ends_with(ending))
}

/// Returns the map's width and each cell's terrain index.
pub(super) fn read(
    path: &Node,
    legend: &BTreeMap<char, usize>,
    terrains: &[Terrain],
) -> Result<(usize, Vec<u8>)> {
    let source = path.folder().read(path.text()?).map_err(|error| path.blame(error))?;
    let (text, mut rows) = (source.text().replace('\r', "\n"), Rows::new(legend));
    let refuse = |line: Option<usize>, message: String| source.blame(InputError::new(message), line);
    if text.len() > MOST_BYTES {
        return Err(refuse(
            None,
            format!("the file has {} bytes, and the limit for a map is {MOST_BYTES}", text.len()),
        ));
    }
    // A comma is also the symbol for swamp, so only a name that ends in `.csv` makes it a separator.
    let separators = if path.text()?.to_lowercase().ends_with(".csv") { &b"\t;,"[..] } else { b"\t" };
    let separates = |separator: &&u8| text.lines().any(|line| line.trim().as_bytes().contains(separator));
    match separators.iter().find(separates) {
        Some(&separator) => read_cells(&source, &text, separator, &mut rows, terrains)?,
        None if separator_in(text.lines()).is_some() => {
            return Err(refuse(
                None,
                "every second symbol is a separator; give a spreadsheet a name that ends in .csv".to_owned(),
            ));
        }
        None => (1..)
            .zip(text.lines())
            .try_for_each(|(line, row)| rows.add_symbols(row).map_err(|cause| refuse(Some(line), cause)))?,
    }
    rows.finish().map_err(|cause| refuse(None, cause))
}

/// Reads a spreadsheet, each of whose cells is a symbol or a terrain's name. Empty rows and columns around it are skipped.
fn read_cells(
    source: &Source,
    text: &str,
    separator: u8,
    rows: &mut Rows,
    terrains: &[Terrain],
) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut left = None;
    for record in reader.into_records() {
        let record = record.map_err(|cause| source.blame(InputError::new(cause.to_string()), None))?;
        let (line, cells) = (line_of(&record, text), record.iter().collect::<Vec<_>>());
        let Some(end) =
            cells.iter().rposition(|cell| !cell.is_empty()).filter(|_| !cells[0].starts_with("sep="))
        else {
            continue;
        };
        let start = cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
        let terrain = |column: usize| {
            // A spreadsheet needs an apostrophe before `=` or `+`, and some write it out.
            let cell =
                cells[column].strip_prefix('\'').filter(|rest| !rest.is_empty()).unwrap_or(cells[column]);
            let symbol = cell.parse().ok().and_then(|symbol| rows.legend.get(&symbol).copied());
            let named = || {
                terrains
                    .iter()
                    .rposition(|terrain| terrain.name.eq_ignore_ascii_case(&cell.replace(' ', "-")))
            };
            symbol.or_else(named).map(|index| index as u8).ok_or_else(|| match cell {
                "" => format!("cell {} is empty; write `.` for grass", cell_name(column, line)),
                _ => format!(
                    "cell {}: {}",
                    cell_name(column, line),
                    unknown("terrain or symbol", cell, terrains.iter().map(|terrain| &terrain.name))
                ),
            })
        };
        let row: Result<Vec<u8>, String> =
            ((*left.get_or_insert(start)).min(start)..=end).map(terrain).collect();
        row.and_then(|row| rows.add(&row))
            .map_err(|cause| source.blame(InputError::new(cause), Some(line)))?;
    }
    Ok(())
}

/// The line on which a record starts, counted from 1. The reader's own position is before any empty lines.
pub fn line_of(record: &csv::StringRecord, text: &str) -> usize {
    let Some(position) = record.position() else { return 1 };
    position.line() as usize
        + text.as_bytes()[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count()
}
