//! TOML values that remember their file, line and key.

mod advice;
mod edit;

use super::folder::MOST_TOML_BYTES;
use super::{Folder, InputError, Result, Source, unknown};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const MOST_NAME_LENGTH: usize = 64;

/// A value in a TOML file. When a method fails to read it, the error names the file, the line and the key.
#[derive(Clone, Debug)]
pub struct Node {
    source: Arc<Source>,
    /// The byte where the value starts. Values from a command line have none.
    offset: Option<usize>,
    /// The whole path, such as `action[2].hit`.
    path: String,
    key: String,
    value: Value,
}

#[derive(Clone, Debug)]
enum Value {
    Text(String),
    Whole(i64),
    Real(f64),
    Flag(bool),
    List(Vec<Node>),
    Table(Vec<Node>),
    /// A value that no key accepts, such as a date. The string describes it for error messages.
    Other(&'static str),
}

impl Node {
    /// Parses a TOML document.
    pub fn parse(source: Source) -> Result<Self> {
        let size = source.text().len() as u64;
        if size > MOST_TOML_BYTES {
            let message = format!("the file has {size} bytes, and the limit for TOML is {MOST_TOML_BYTES}");
            return Err(source.blame(InputError::new(message), None));
        }
        let source = Arc::new(source);
        let table = DeTable::parse(source.text()).map_err(|error| {
            let line = error.span().map(|span| source.line_at(span.start));
            source.blame(InputError::new(advice::syntax_error(&source, line, error.message())), line)
        })?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        Ok(Self::convert(&source, true, String::new(), "", &root))
    }

    fn convert(source: &Arc<Source>, lined: bool, path: String, key: &str, raw: &Spanned<DeValue>) -> Self {
        let value = match raw.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(digits) => i64::from_str_radix(digits.as_str(), digits.radix())
                .map_or(Value::Other("a number too large to hold"), Value::Whole),
            DeValue::Float(digits) => Value::Real(digits.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(_) => Value::Other("a date"),
            DeValue::Array(items) => Value::List(
                (items.iter().enumerate())
                    .map(|(index, item)| Self::convert(source, lined, format!("{path}[{index}]"), key, item))
                    .collect(),
            ),
            DeValue::Table(entries) => Value::Table(
                (entries.iter().map(|(key, entry)| (key.get_ref(), entry)))
                    .map(|(key, entry)| Self::convert(source, lined, join(&path, key), key, entry))
                    .collect(),
            ),
        };
        let offset = lined.then_some(raw.span().start);
        Self { source: source.clone(), offset, path, key: key.to_owned(), value }
    }

    /// The value alone, without its place. A date, or a number too large to hold, becomes NaN.
    #[must_use]
    pub fn to_toml(&self) -> toml::Value {
        match &self.value {
            Value::Text(text) => text.as_str().into(),
            Value::Whole(number) => (*number).into(),
            Value::Real(number) => (*number).into(),
            Value::Flag(flag) => (*flag).into(),
            Value::List(items) => toml::Value::Array(items.iter().map(Self::to_toml).collect()),
            Value::Table(entries) => {
                toml::Value::Table(entries.iter().map(|entry| (entry.key.clone(), entry.to_toml())).collect())
            }
            Value::Other(_) => f64::NAN.into(),
        }
    }

    /// This value's key in its table.
    #[must_use]
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The folder that a path in this value is relative to.
    #[must_use]
    pub fn folder(&self) -> &Folder {
        self.source.folder()
    }

    /// Whether the value came from a user's file, as opposed to being built in or typed on a command line.
    pub(crate) fn is_in_file(&self) -> bool {
        self.source.is_file()
    }

    /// An error that points at this value.
    pub fn error(&self, message: impl Into<String>) -> InputError {
        self.blame(InputError::new(message))
    }

    /// An error that points at one line of this string, counted from 0.
    pub(crate) fn error_in_text(&self, line: usize, message: String) -> InputError {
        // TOML drops a line break that comes straight after the opening quotes.
        let opens_alone = |offset: usize| {
            ["'''\n", "\"\"\"\n"].iter().any(|open| self.source.text()[offset..].starts_with(open))
        };
        let number =
            self.offset.map(|offset| self.source.line_at(offset) + usize::from(opens_alone(offset)) + line);
        InputError::new(message).placed(|| self.source.place(number, &self.path))
    }

    /// Makes an error point at this value, unless it has a place already.
    #[must_use]
    pub fn blame(&self, error: InputError) -> InputError {
        error.placed(|| self.source.place(self.offset.map(|offset| self.source.line_at(offset)), &self.path))
    }

    fn expected(&self, wanted: &str) -> InputError {
        let found = match &self.value {
            Value::Text(text) => format!("the text {:?}", text.chars().take(60).collect::<String>()),
            Value::Whole(number) => format!("the number {number}"),
            Value::Real(number) => format!("the number {number:?}"),
            Value::Flag(flag) => flag.to_string(),
            Value::List(_) => "a list".to_owned(),
            Value::Table(_) => "a table".to_owned(),
            Value::Other(words) => (*words).to_owned(),
        };
        let advice = if let Value::Text(text) = &self.value { advice::on_number(text) } else { None };
        self.error(format!(
            "expected {wanted}, found {found}{}",
            advice.map_or(String::new(), |it| format!("; {it}"))
        ))
    }

    fn within<T: PartialOrd + Display>(&self, number: T, range: &RangeInclusive<T>) -> Result<T> {
        if range.contains(&number) {
            return Ok(number);
        }
        Err(self.error(format!(
            "{number} is out of range: it must be from {} to {}",
            range.start(),
            range.end()
        )))
    }

    /// Reads a string.
    pub fn text(&self) -> Result<&str> {
        if let Value::Text(text) = &self.value { Ok(text) } else { Err(self.expected("text in quotes")) }
    }

    /// Reads a name: a string of letters, digits, `_` and `-`, which needs no quoting on a command line.
    pub fn name(&self) -> Result<&str> {
        let refusal =
            || self.expected(&format!("a name of 1 to {MOST_NAME_LENGTH} letters, digits, `_` and `-`"));
        Some(self.text()?).filter(|name| is_name(name)).ok_or_else(refusal)
    }

    /// Reads this value's key as a [name](Self::name).
    pub(crate) fn key_as_name(&self) -> Result<&str> {
        let refusal = || {
            self.error(format!(
                "this key must be a name of 1 to {MOST_NAME_LENGTH} letters, digits, `_` and `-`"
            ))
        };
        Some(self.key()).filter(|name| is_name(name)).ok_or_else(refusal)
    }

    /// The index of this string among `known`. An error calls the string `what`.
    pub fn one_of(&self, what: &str, known: &[impl AsRef<str>]) -> Result<usize> {
        let name = self.text()?;
        let found = known.iter().position(|known| known.as_ref() == name);
        found.ok_or_else(|| self.blame(unknown(what, name, known)))
    }

    /// Reads a whole number in `range`. A float with no fraction, such as `1e6`, is accepted too.
    pub fn whole<T: Copy + TryFrom<i128> + TryInto<i128>>(&self, range: RangeInclusive<T>) -> Result<T> {
        let number = match self.value {
            Value::Whole(number) => i128::from(number),
            Value::Real(number) if number.fract() == 0.0 && number.abs() < 1e30 => number as i128,
            _ => return Err(self.expected("a whole number")),
        };
        let widen = |bound: &T| (*bound).try_into().unwrap_or(i128::MAX);
        let number = self.within(number, &(widen(range.start())..=widen(range.end())))?;
        T::try_from(number).map_err(|_| self.expected("a smaller number"))
    }

    /// Reads a probability or a fraction that is written as a whole percent, from 0 to 100.
    pub fn percent(&self) -> Result<u32> {
        match self.value {
            Value::Real(number) if number > 0.0 && number <= 1.0 => Err(self.error(format!(
                "chances and shares are whole percents: write {} for {number:?}",
                (number * 100.0).round()
            ))),
            Value::Real(number) if number.fract() != 0.0 => {
                Err(self.expected("one of the whole percents, 0 to 100"))
            }
            _ => self.whole(0..=100),
        }
    }

    /// Reads one number or `[first, last]`, each of which `read` turns into a whole number.
    pub(crate) fn span(&self, read: impl Fn(&Self) -> Result<usize>) -> Result<RangeInclusive<usize>> {
        match self.one_or_many() {
            [only] => read(only).map(|number| number..=number),
            [first, last] => match (read(first)?, read(last)?) {
                (first, last) if first <= last => Ok(first..=last),
                (first, last) => Err(self.error(format!("this runs backward, from {first} down to {last}"))),
            },
            _ => Err(self.error("expected a number, or [first, last]")),
        }
    }

    /// Reads a number in `range`.
    pub fn real(&self, range: RangeInclusive<f64>) -> Result<f64> {
        match self.value {
            Value::Whole(number) => self.within(number as f64, &range),
            Value::Real(number) => self.within(number, &range),
            _ => Err(self.expected("a number")),
        }
    }

    /// Reads `true` or `false`.
    pub fn flag(&self) -> Result<bool> {
        if let Value::Flag(flag) = self.value { Ok(flag) } else { Err(self.expected("true or false")) }
    }

    /// The items of a list.
    pub fn list(&self) -> Result<&[Self]> {
        if let Value::List(items) = &self.value { Ok(items) } else { Err(self.expected("a list")) }
    }

    /// The items of a list, or else this value as the only item.
    #[must_use]
    pub fn one_or_many(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// Whether this is a table.
    #[must_use]
    pub fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    /// The values of a table, in the file's order.
    pub fn entries(&self) -> Result<&[Self]> {
        if let Value::Table(entries) = &self.value { Ok(entries) } else { Err(self.expected("a table")) }
    }

    /// Checks that this is a table with no keys but `known`.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        match self.entries()?.iter().find(|entry| !known.contains(&entry.key())) {
            Some(stray) => Err(stray.blame(unknown("key", stray.key(), known))),
            None => Ok(()),
        }
    }

    /// Like [`only`](Self::only), for a table whose keys depend on its `kind`. For a key from `other_kinds`, the error
    /// says that it does not apply to this kind, rather than that it is unknown.
    pub fn only_for_kind(&self, kind: &str, known: &[&str], other_kinds: &[&str]) -> Result<()> {
        let misplaced = |entry: &&Self| !known.contains(&entry.key()) && other_kinds.contains(&entry.key());
        match self.entries()?.iter().find(misplaced) {
            Some(stray) => Err(stray.error(format!(
                "`{}` does not apply to kind `{kind}`, which takes {}",
                stray.key(),
                known.join(", ")
            ))),
            None => self.only(known),
        }
    }

    /// The value under `key`, if this is a table that has one.
    #[must_use]
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|entry| entry.key == key)
    }

    /// The value under `key`, which must be there.
    pub fn need(&self, key: &str) -> Result<&Self> {
        self.entries()?;
        self.get(key).ok_or_else(|| self.error(format!("the key `{key}` is missing")))
    }

    /// Reads the value under `key`, or gives `default` if there is none.
    pub fn read_or<'a, T>(
        &'a self,
        key: &str,
        default: T,
        read: impl FnOnce(&'a Self) -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or(Ok(default), read)
    }
}

fn is_name(name: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    (1..=MOST_NAME_LENGTH).contains(&name.chars().count()) && name.chars().all(allowed)
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}
