//! Tables, written as CSV, JSON, terminal text, Markdown, LaTeX or HTML. Text is escaped as each format needs.

use crate::base::{aligned, rounded, to_csv};
use crate::stats::Estimate;
use html_escape::encode_safe;
use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) enum Cell {
    /// A text, a count or a setting's value, which is shown without rounding.
    Exact(Value),
    /// A measured number, and how many decimals to display. NaN is an empty cell.
    Figure(f64, usize),
    /// A figure that is displayed with its confidence interval. CSV and JSON hold the figure alone.
    Interval(Estimate, usize),
}

impl<T: Into<Value>> From<T> for Cell {
    fn from(value: T) -> Self {
        Self::Exact(value.into())
    }
}

impl Cell {
    fn is_text(&self) -> bool {
        matches!(self, Self::Exact(Value::String(_)))
    }

    pub fn json(&self) -> Value {
        match self {
            Self::Exact(value) => value.clone(),
            Self::Figure(figure, _) | Self::Interval(Estimate { value: figure, .. }, _) => {
                rounded(*figure).into()
            }
        }
    }

    /// The cell as CSV. Text that starts like a formula gets a leading apostrophe, so spreadsheets do not run it.
    pub fn csv(&self) -> String {
        match self.json() {
            Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }

    /// The cell as it is displayed, on one line.
    pub fn shown(&self) -> String {
        match self {
            Self::Exact(Value::String(text)) => text.replace(char::is_control, " "),
            Self::Figure(figure, decimals) if figure.is_finite() => {
                let text = format!("{figure:.decimals$}");
                if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
            }
            Self::Interval(estimate, decimals) => {
                let [value, low, high] = [estimate.value, estimate.low, estimate.high]
                    .map(|figure| Self::Figure(figure, *decimals).shown());
                if low.is_empty() { value } else { format!("{value} [{low}, {high}]") }
            }
            Self::Figure(..) | Self::Exact(Value::Null) => String::new(),
            Self::Exact(other) => other.to_string(),
        }
    }
}

/// A table's row, which is built from left to right.
#[derive(Clone, Debug)]
pub(crate) struct Row(pub Vec<Cell>);

impl Row {
    pub fn of(cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self(cells.into_iter().map(Into::into).collect())
    }

    pub fn and(mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        self.0.extend(cells.into_iter().map(Into::into));
        self
    }

    pub fn with(self, cell: impl Into<Cell>) -> Self {
        self.and([cell])
    }

    /// Adds three cells: the estimate and the bounds of its confidence interval.
    pub fn estimate(self, estimate: Estimate, decimals: usize) -> Self {
        self.and([estimate.value, estimate.low, estimate.high].map(|figure| Cell::Figure(figure, decimals)))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
    matrix: bool,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { header: Row::of(header).0, rows: Vec::new(), matrix: false }
    }

    /// A square table with a row and a column for each name. The display numbers the columns, as names would not fit.
    pub fn matrix(what: &str, names: &[&str], cell: impl Fn(usize, usize) -> Cell) -> Self {
        let mut table = Self::new([what].iter().chain(names).copied());
        for (row, name) in names.iter().enumerate() {
            table.add(Row::of([*name]).and((0..names.len()).map(|column| cell(row, column))));
        }
        Self { matrix: true, ..table }
    }

    pub fn add(&mut self, row: Row) {
        self.rows.push(row.0);
    }

    /// The table as it is displayed, with at most this many rows.
    pub fn top(&self, rows: usize) -> Self {
        let kept = self.rows.iter().take(rows).cloned().collect();
        let mut top = Self { header: self.header.clone(), rows: kept, matrix: false };
        if self.matrix {
            top.header.truncate(1);
            for (number, row) in (1..).zip(&mut top.rows) {
                top.header.push(format!("({number})").into());
                row[0] = format!("({number}) {}", row[0].shown()).into();
                row.truncate(rows.saturating_add(1));
            }
        }
        top
    }

    /// The table as JSON: an object for each row or, for a matrix, an array of numbers for each row.
    pub fn json(&self) -> Value {
        if self.matrix {
            return self.rows.iter().map(|row| row[1..].iter().map(Cell::json).collect::<Value>()).collect();
        }
        let object = |row: &Vec<Cell>| -> Value {
            self.header.iter().zip(row).map(|(name, cell)| (name.shown(), cell.json())).collect()
        };
        self.rows.iter().map(object).collect()
    }

    pub fn csv(&self) -> Vec<u8> {
        to_csv([&self.header].into_iter().chain(&self.rows).map(|row| row.iter().map(Cell::csv).collect()))
    }

    pub fn terminal(&self) -> String {
        let rows = [&self.header].into_iter().chain(&self.rows);
        aligned(&rows.map(|row| row.iter().map(Cell::shown).collect()).collect::<Vec<_>>(), &self.set_left())
    }

    pub fn markdown(&self) -> String {
        let line = |row: &Vec<Cell>| {
            let cells =
                row.iter().map(|cell| if cell.is_text() { markdown(&cell.shown()) } else { cell.shown() });
            format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
        };
        let rule: String =
            self.set_left().iter().map(|&left| if left { "| --- " } else { "| ---: " }).collect();
        format!("{}{rule}|\n{}", line(&self.header), self.rows.iter().map(line).collect::<String>())
    }

    /// A `tabular` that needs the `booktabs` package.
    pub fn latex(&self) -> String {
        let line = |row: &Vec<Cell>| {
            let cell = |cell: &Cell| {
                if cell.is_text() { latex(&cell.shown()) } else { cell.shown().replace('-', "$-$") }
            };
            format!("{} \\\\\n", row.iter().map(cell).collect::<Vec<_>>().join(" & "))
        };
        let columns: String = self.set_left().iter().map(|&left| if left { 'l' } else { 'r' }).collect();
        let (header, rows) = (line(&self.header), self.rows.iter().map(line).collect::<String>());
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\toprule\n{header}\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}\n"
        )
    }

    pub fn html(&self) -> String {
        let left = self.set_left();
        let line = |row: &Vec<Cell>, tag: &str| {
            let cell = |(cell, left): (&Cell, &bool)| {
                format!(
                    "<{tag}{}>{}</{tag}>",
                    if *left { " class=\"text\"" } else { "" },
                    // Let the browser wrap a long dotted key in the header after any dot.
                    encode_safe(&cell.shown()).replace('.', if tag == "th" { ".<wbr>" } else { "." })
                )
            };
            format!("<tr>{}</tr>\n", row.iter().zip(&left).map(cell).collect::<String>())
        };
        let rows: String = self.rows.iter().map(|row| line(row, "td")).collect();
        format!("<table>\n<thead>{}</thead>\n<tbody>\n{rows}</tbody>\n</table>", line(&self.header, "th"))
    }

    /// For each column, whether it is aligned left, which it is if it holds any text.
    fn set_left(&self) -> Vec<bool> {
        (0..self.header.len()).map(|column| self.rows.iter().any(|row| row[column].is_text())).collect()
    }
}

pub(super) fn markdown(text: &str) -> String {
    let escape = |sign: char| match sign {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => format!("\\{sign}"),
        _ if sign.is_control() => " ".to_owned(),
        _ => sign.to_string(),
    };
    text.chars().map(escape).collect()
}

fn latex(text: &str) -> String {
    let escape = |sign: char| match sign {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{sign}"),
        // At the start of a row, LaTeX would read these as arguments of the preceding `\\`.
        '[' | ']' | '*' => format!("{{{sign}}}"),
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        _ => sign.to_string(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Table {
        let mut table = Table::new(["<b>", "x"]);
        table.add(Row::of(["=1+1"]).with(Cell::Figure(-0.25, 2)));
        table.add(Row::of(["[a|b_%\n\\"]).with(Cell::Figure(-0.001, 2)));
        table.add(Row::of(["-1"]).with(Cell::Figure(f64::NAN, 2)));
        table
    }

    #[test]
    fn text_stays_text_and_numbers_stay_numbers_in_every_form() {
        let table = sample();
        assert_eq!(table.csv(), b"<b>,x\n'=1+1,-0.25\n\"[a|b_%\n\\\",-0.001\n'-1,\n");
        assert_eq!(table.terminal(), "  <b>           x\n  =1+1      -0.25\n  [a|b_% \\   0.00\n  -1\n");
        assert!(
            table
                .markdown()
                .starts_with("| &lt;b&gt; | x |\n| --- | ---: |\n| =1+1 | -0.25 |\n| \\[a\\|b\\_% \\\\ |")
        );
        assert!(
            table.latex().contains("=1+1 & $-$0.25 \\\\\n{[}a\\textbar{}b\\_\\% \\textbackslash{} & 0.00")
        );
        assert!(table.html().contains("&lt;b&gt;") && !table.html().contains("<b>"));
        assert_eq!(table.json()[2], serde_json::json!({"<b>": "-1", "x": null}));
    }
}
