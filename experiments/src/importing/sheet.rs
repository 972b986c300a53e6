//! Finds the table in a spreadsheet's text: its separator, its header, and the rows under that.

use hexgym_env::board::map_file::line_of;
use hexgym_env::input::{InputError, Result, Source, cell_name};
use unicode_normalization::UnicodeNormalization;

const MOST_BYTES: usize = 4 << 20;
const MOST_COLUMNS: usize = 256;
/// The header must be among this many of the first rows that are not empty.
const MOST_TITLE_ROWS: usize = 50;
/// What people type in a cell to say that it has no value.
const NO_VALUE: [&str; 7] = ["-", "–", "—", "--", "n/a", "na", "none"];

pub(super) struct Sheet<'a> {
    source: &'a Source,
    pub header: Row,
    /// The rows under the header, without those that are empty or repeat it.
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    /// Its number in a spreadsheet, where a cell may hold several lines.
    pub number: usize,
    line: usize,
    cells: Vec<String>,
}

impl Row {
    /// The text of a cell, which is empty if the cell has no value.
    pub fn get(&self, column: usize) -> &str {
        let text = self.cells.get(column).map_or("", String::as_str);
        if NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(text)) { "" } else { text }
    }

    /// The indices of the cells that have a value.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.get(column).is_empty())
    }
}

impl<'a> Sheet<'a> {
    /// The header is the row in which `recognises` knows the most headings, under whichever separator gives the most.
    pub fn read(source: &'a Source, recognises: &dyn Fn(&str) -> bool) -> Result<Self> {
        let (text, refuse) =
            (source.text().replace('\r', "\n"), |cause: String| source.blame(InputError::new(cause), None));
        if text.len() > MOST_BYTES {
            return Err(refuse(format!(
                "the file has {} bytes, and the limit for a spreadsheet is {MOST_BYTES}",
                text.len()
            )));
        }
        let mut best = ((0, 1), Vec::new());
        for separator in *b",;\t|" {
            let mut rows = split(&text, separator).map_err(|cause| refuse(cause.to_string()))?;
            let merit = |row: &Row| {
                (
                    row.cells.iter().take(MOST_COLUMNS).filter(|cell| recognises(cell)).count(),
                    row.filled().count(),
                )
            };
            let merits = rows.iter().take(MOST_TITLE_ROWS).map(merit).enumerate().rev();
            if let Some((header, merit)) =
                merits.max_by_key(|(_, merit)| *merit).filter(|(_, merit)| merit.1 > 1 && *merit > best.0)
            {
                best = (merit, rows.split_off(header));
            }
        }
        let mut rows = best.1.into_iter();
        let header = rows
            .next()
            .ok_or_else(|| refuse("this has no row of headings, such as `Unit,HP,Damage`".to_owned()))?;
        let sheet = Self { source, rows: rows.filter(|row| row.cells != header.cells).collect(), header };
        if sheet.width() > MOST_COLUMNS {
            return Err(refuse(format!("it has {} columns, and the limit is {MOST_COLUMNS}", sheet.width())));
        }
        Ok(sheet)
    }

    pub fn width(&self) -> usize {
        self.rows
            .iter()
            .chain([&self.header])
            .filter_map(|row| row.filled().last())
            .max()
            .map_or(0, |last| last + 1)
    }

    /// An error about a whole row.
    pub fn error_in(&self, row: &Row, message: String) -> InputError {
        self.source.blame(InputError::new(message), Some(row.line))
    }

    /// An error about one cell.
    pub fn error_at(&self, row: &Row, column: usize, message: impl std::fmt::Display) -> InputError {
        self.error_in(
            row,
            format!("cell {} ({}): {message}", cell_name(column, row.number), self.header.get(column)),
        )
    }
}

/// The rows that are not empty. Each run of white space in a cell becomes one space.
fn split(text: &str, separator: u8) -> csv::Result<Vec<Row>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut rows, mut lines_in_cells) = (Vec::new(), 0);
    for record in reader.into_records() {
        let record = record?;
        let clean = |cell: &str| {
            // A Mac may save a letter and its accent as two characters.
            let cell: String = cell.nfc().collect();
            let cell =
                cell.replace(['\u{200b}', '\u{feff}'], "").split_whitespace().collect::<Vec<_>>().join(" ");
            // Spreadsheets keep a cell as text with a leading apostrophe, or as `="36"`.
            let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
            formula.or(cell.strip_prefix('\'')).unwrap_or(&cell).to_owned()
        };
        let line = line_of(&record, text);
        let row = Row { number: line - lines_in_cells, line, cells: record.iter().map(clean).collect() };
        lines_in_cells += record.as_slice().matches('\n').count();
        if row.filled().next().is_some() {
            rows.push(row);
        }
    }
    Ok(rows)
}
