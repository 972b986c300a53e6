//! The files of a run's archive: a mind for each cell, and a table of them all.

use super::saving::Files;
use crate::base::{Error, Result, cell, count, rounded, to_csv};
use hexgym_minds::MindFile;
use hexgym_trainers::{Archive, Elite};
use std::path::Path;

/// The table's file, in a run's folder.
pub(crate) const TABLE: &str = "archive.csv";
const RESULTS: [&str; 7] = ["mind", "episodes", "wins", "draws", "losses", "cut_off", "value"];

/// One row of the table.
pub(crate) struct Entry {
    /// The path of the mind's file, from the run's folder.
    pub mind: String,
    pub episodes: f64,
    pub wins: f64,
    pub losses: f64,
    pub cut_off: f64,
    pub value: f64,
    /// The value and the bin of each style.
    pub styles: Vec<(f64, usize)>,
}

/// The minds, and then the table, so that it never names a file that is not there.
pub(super) fn files(Archive { styles, elites, .. }: Archive) -> Files {
    let columns =
        styles.iter().flat_map(|style| ["style", "bin"].map(|what| format!("{what}.{}", style.name)));
    let (mut rows, mut files) =
        (vec![RESULTS.map(str::to_owned).into_iter().chain(columns).collect()], Vec::new());
    for Elite { mind, styles: values, tally, .. } in elites {
        let (file, each) =
            (mind.file().expect("an elite has a file"), || styles.iter().zip(values.iter().copied()));
        let place: Vec<_> =
            each().map(|(style, value)| format!("{}{}", style.name, style.bin(value))).collect();
        let (ending, text) = match &file {
            MindFile::Json(text) => ("json", text.clone()),
            MindFile::Toml(text) => {
                let manner: Vec<_> =
                    each().map(|(style, value)| format!("{} {value:.2}", style.name)).collect();
                let (wins, episodes) = (count(tally.wins), count(tally.episodes()));
                ("toml", format!("# {}; won {wins} of {episodes}\n{text}", manner.join(", ")))
            }
        };
        let name = format!("archive/{}.{ending}", place.join("-"));
        let counts = [tally.episodes(), tally.wins, tally.draws, tally.losses, tally.cut_off]
            .map(|times| times.to_string());
        let placing = each().flat_map(|(style, value)| [cell(rounded(value)), style.bin(value).to_string()]);
        rows.push(
            [name.clone()]
                .into_iter()
                .chain(counts)
                .chain([cell(rounded(tally.value()))])
                .chain(placing)
                .collect(),
        );
        files.push((name, text.into_bytes()));
    }
    files.push((TABLE.to_owned(), to_csv(rows)));
    files
}

/// Reads the table of an archive whose styles have these names and numbers of bins.
pub(crate) fn read(path: &Path, styles: &[(&str, usize)]) -> Result<Vec<Entry>> {
    let refuse = |cause: String| Error::input(format!("{}: {cause}", path.display()));
    let mut reader = csv::Reader::from_path(path).map_err(|error| refuse(error.to_string()))?;
    let header = reader.headers().map_err(|error| refuse(error.to_string()))?.clone();
    let entry = |(line, row): (usize, csv::Result<csv::StringRecord>)| {
        let row = row.map_err(|error| refuse(error.to_string()))?;
        let text = |column: &str| {
            let found = header.iter().position(|name| name == column).and_then(|place| row.get(place));
            found.ok_or_else(|| refuse(format!("it has no column `{column}`")))
        };
        let bad = |column: &str| refuse(format!("line {line} has no valid `{column}`"));
        let number = |column: &str| {
            text(column)?.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| bad(column))
        };
        let style = |&(name, bins): &(&str, usize)| {
            let column = format!("bin.{name}");
            let bin = text(&column)?.parse().ok().filter(|&bin| bin < bins).ok_or_else(|| bad(&column))?;
            Ok((number(&format!("style.{name}"))?, bin))
        };
        Ok(Entry {
            mind: text("mind")?.to_owned(),
            episodes: number("episodes")?,
            wins: number("wins")?,
            losses: number("losses")?,
            cut_off: number("cut_off")?,
            value: number("value")?,
            styles: styles.iter().map(style).collect::<Result<_>>()?,
        })
    };
    (2..).zip(reader.records()).map(entry).collect()
}
