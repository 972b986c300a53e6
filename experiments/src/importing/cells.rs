//! Reads a column's cells as the values of its key.

use super::columns::{Column, Form, slug};
use super::numbers::{Unclear, Written, whole};
use super::sheet::{Row, Sheet};
use hexgym_env::input::Result;
use toml::Value;

/// The value of the column's cell in each row, if it has one.
pub(super) fn read_column(sheet: &Sheet, rows: &[&Row], column: &Column) -> Result<Vec<Option<Value>>> {
    let numbers = || rows.iter().filter_map(|row| Written::read(row.get(column.index)).ok());
    let style = Style {
        has_fractions: numbers().any(Written::is_fraction),
        has_points: numbers().any(|number| !number.is_percent && number.value > 1.0),
    };
    let read = |row: &&Row| {
        let cell = Some(row.get(column.index)).filter(|cell| !cell.is_empty());
        cell.map(|cell| {
            read_cell(cell, column, style).map_err(|cause| sheet.error_at(row, column.index, cause))
        })
        .transpose()
    };
    rows.iter().map(read).collect()
}

/// How a column writes its percents where they have no sign: as 0.75, or as 75.
#[derive(Clone, Copy)]
struct Style {
    has_fractions: bool,
    has_points: bool,
}

fn read_cell(cell: &str, column: &Column, style: Style) -> std::result::Result<Value, String> {
    match column.form {
        Form::Name => match slug(cell, if column.key == "name" { '-' } else { '_' }) {
            name if name.is_empty() => Err(format!("`{cell}` has no letter or digit to make a name of")),
            name => Ok(name.into()),
        },
        Form::Word => Ok(cell.to_lowercase().into()),
        Form::Tags => Ok(cell
            .split([',', ';', '|', '/'])
            .map(|tag| slug(tag, '-'))
            .filter(|tag| !tag.is_empty())
            .collect::<Vec<_>>()
            .into()),
        Form::Flag => match cell.to_lowercase().as_str() {
            "yes" | "y" | "true" | "x" | "1" | "✓" => Ok(true.into()),
            "no" | "n" | "false" | "0" => Ok(false.into()),
            _ => Err(format!("`{cell}` is not yes or no")),
        },
        form => read_number(cell, form, style).map(Value::from),
    }
}

fn read_number(cell: &str, form: Form, style: Style) -> std::result::Result<i64, String> {
    let written @ Written { value, is_percent } = Written::read(cell).map_err(|unclear| match unclear {
        Unclear::NotANumber => format!("`{cell}` is not a number"),
        Unclear::Either(small, large) => {
            format!("`{cell}` may be {small} or {large}; write it without a separator")
        }
    })?;
    let either = || {
        Err(format!(
            "`{cell}` may be {value}% or {}%; write it with a percent sign",
            (value * 1e4).round() / 100.0
        ))
    };
    let value = match form {
        Form::Whole if is_percent => {
            return Err(format!("`{cell}` is a percent, and this column takes plain numbers"));
        }
        Form::Chance if !is_percent && value > 0.0 && value <= 1.0 => {
            match (style.has_fractions, style.has_points) {
                (true, false) => 100.0 * value,
                (false, true) => value,
                (true, true) if value == 1.0 => value,
                _ => return either(),
            }
        }
        // A bonus of 0.5 could also be a factor that halves the damage.
        Form::Change
            if !is_percent
                && (written.is_fraction()
                    || value.fract() != 0.0
                    || (value.abs() == 1.0 && !style.has_points)) =>
        {
            return Err(format!(
                "`{cell}` may be a percent, a share or a factor; write the percent more damage with its sign, as in 50%"
            ));
        }
        // A designer who writes `+3` may mean three points of damage, and 3% would round to nothing.
        Form::Change if !is_percent && value != 0.0 && value.abs() < 10.0 => {
            return Err(format!(
                "`{cell}` would be {value}% more damage, not points of damage; write the percent with its sign, as in 50%"
            ));
        }
        _ => value,
    };
    whole(value).ok_or_else(|| {
        format!(
            "`{cell}` is not {}, as every number of a body must be",
            if form == Form::Whole { "a whole number" } else { "a whole percent" }
        )
    })
}
