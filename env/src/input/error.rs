//! The error for bad input.

use std::fmt;

/// The result of reading input.
pub type Result<T, E = InputError> = std::result::Result<T, E>;

/// An error in a user's input, with its place (file, line and key) if that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    message: String,
    place: Option<Box<Place>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub file: String,
    /// The line's number and its text.
    pub line: Option<(usize, String)>,
    pub key: String,
}

impl InputError {
    /// An error that has no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None }
    }

    /// Prefixes the message with `subject`, unless the error has a place, which identifies the subject already.
    #[must_use]
    pub fn about(mut self, subject: &str) -> Self {
        if self.place.is_none() {
            self.message = format!("{subject}: {}", self.message);
        }
        self
    }

    /// The message without its place, and the number of the line that it is about.
    #[doc(hidden)]
    #[must_use]
    pub fn parts(&self) -> (&str, Option<usize>) {
        (&self.message, self.place.as_ref().and_then(|place| Some(place.line.as_ref()?.0)))
    }

    /// Adds the variant of a scenario that the error is about, unless `variant` is empty.
    pub(crate) fn in_variant(mut self, variant: &str) -> Self {
        self.message.extend((!variant.is_empty()).then(|| format!(" ({variant})")));
        self
    }

    /// Gives the error a place, unless it has one: the first place is in the innermost file, which is the one to fix.
    pub(super) fn placed(mut self, place: impl FnOnce() -> Place) -> Self {
        self.place.get_or_insert_with(|| Box::new(place()));
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(place) = &self.place else { return formatter.write_str(&self.message) };
        formatter.write_str(&place.file)?;
        if let Some((number, _)) = &place.line {
            write!(formatter, ":{number}")?;
        }
        if !place.key.is_empty() {
            write!(formatter, ": {}", place.key)?;
        }
        write!(formatter, ": {}", self.message)?;
        match &place.line {
            Some((number, text)) if !text.is_empty() => write!(formatter, "\n  line {number} | {text}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for InputError {}

/// A spreadsheet's name for a column that is counted from 0, such as `A` or `AB`.
#[doc(hidden)]
#[must_use]
pub fn column_name(column: usize) -> String {
    let before = (column / 26).checked_sub(1).map(column_name).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// A spreadsheet's name for a cell, such as `C4`. Rows are counted from 1.
#[doc(hidden)]
#[must_use]
pub fn cell_name(column: usize, row: usize) -> String {
    format!("{}{row}", column_name(column))
}

/// The error for a name that is not among `known`. It suggests a known name if one is close.
pub fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> InputError {
    unknown_among(what, name, &known.into_iter().map(|known| known.as_ref().to_owned()).collect::<Vec<_>>())
}

/// Whether `name` is close enough to `known` to be a likely misspelling of it.
#[doc(hidden)]
#[must_use]
pub fn is_misspelling(name: &str, known: &str) -> bool {
    let slips = if known.chars().count() < 8 { 1 } else { 2 };
    name.len() <= 2 * known.len()
        && strsim::damerau_levenshtein(&name.to_lowercase(), &known.to_lowercase()) <= slips
}

/// Each entry has words that other games use, and then the hexgym keys that they may mean. The error suggests the first
/// of those keys that is valid in that place.
const SYNONYMS: [(&[&str], &[&str]); 8] = [
    (&["damage", "dmg", "strength"], &["power", "attack"]),
    (&["accuracy", "chance", "to_hit"], &["hit"]),
    (&["health", "life", "hit_points", "hitpoints"], &["hp"]),
    (&["stamina", "mana", "energy"], &["fp", "cost"]),
    (&["defence", "defense"], &["armour"]),
    (&["speed", "time", "duration", "cooldown"], &["ticks"]),
    (&["heal", "heals", "amount"], &["restores"]),
    (&["type"], &["kind"]),
];

/// The body of `unknown`. It is not generic, so it is compiled only once.
fn unknown_among(what: &str, name: &str, known: &[String]) -> InputError {
    const MOST_LISTED: usize = 24;
    let typed: String = name.chars().take(100).collect();
    let lower = typed.to_lowercase();
    // Edit distance finds typos; Jaro-Winkler also finds names that were shortened or extended.
    let likeness = |known: &str| {
        strsim::normalized_damerau_levenshtein(&lower, known) + strsim::jaro_winkler(&lower, known)
    };
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let mut message = format!("unknown {what} `{typed}`");
    // The threshold is high because short words share letters by chance, as `damage` and `name` do.
    let is_close =
        |known: &&String| likeness(known) > 1.35 || known.contains(&lower) || lower.contains(*known);
    let synonyms = SYNONYMS.iter().filter(|(theirs, _)| theirs.contains(&lower.as_str()));
    let synonym =
        synonyms.flat_map(|(_, ours)| *ours).find_map(|ours| known.iter().find(|known| known == ours));
    if let Some(nearest) = synonym.or(nearest.filter(|nearest| likeness(nearest) > 1.0).filter(is_close)) {
        message += &format!("; did you mean `{nearest}`?");
    }
    if known.is_empty() {
        message += " (there are none)";
    } else if known.len() <= MOST_LISTED {
        message += &format!(" (choose from {})", known.join(", "));
    }
    InputError::new(message)
}
