//! The archives that `map-elites` runs have written.

use crate::base::Result;
use crate::figures::{Cell, Row, Section, Table, chart};
use crate::reporting::Trained;
use crate::running::seed_folder;
use crate::running::training::archive::{self, Entry};
use std::path::Path;

const MOST_DRAWN: usize = 8;
/// With fewer episodes than this, a percent of wins may be off by more than 20 points.
const FEWEST_EPISODES: f64 = 25.0;

pub(super) struct Archive {
    /// The run's folder.
    folder: String,
    /// Each style's name and edges.
    styles: Vec<(String, Vec<f64>)>,
    entries: Vec<Entry>,
}

fn styles_of(trained: &Trained) -> Option<Vec<(String, Vec<f64>)>> {
    let style = |style: &toml::Value| {
        Some((style.get("name")?.as_str()?.to_owned(), style.get("edges")?.clone().try_into().ok()?))
    };
    let styles: Vec<_> = trained
        .settings
        .get("trainer")?
        .get("styles")?
        .as_array()?
        .iter()
        .map(style)
        .collect::<Option<_>>()?;
    (!styles.is_empty()).then_some(styles)
}

/// Reads the archives of up to `MOST_DRAWN` finished runs. Lower seeds come first, so that every experiment has a turn.
pub(super) fn read(experiments: &[Trained]) -> Result<Vec<Archive>> {
    let mut runs = Vec::new();
    for (trained, styles) in experiments.iter().filter_map(|trained| Some((trained, styles_of(trained)?))) {
        let folder = trained.settings_path.parent().unwrap_or(Path::new(""));
        runs.extend(trained.runs.keys().map(|&seed| (seed, seed_folder(folder, seed), styles.clone())));
    }
    runs.retain(|(_, folder, _)| folder.join(archive::TABLE).exists());
    runs.sort_by_key(|(seed, ..)| *seed);
    let read = |(_, folder, styles): (_, std::path::PathBuf, Vec<(String, Vec<f64>)>)| {
        let bins: Vec<_> = styles.iter().map(|(name, edges)| (name.as_str(), edges.len() + 1)).collect();
        let entries = archive::read(&folder.join(archive::TABLE), &bins)?;
        Ok(Archive { folder: folder.display().to_string(), styles, entries })
    };
    runs.into_iter().take(MOST_DRAWN).map(read).collect()
}

pub(super) fn add(section: &mut Section, archives: &[Archive]) {
    for (number, Archive { folder, styles, entries }) in (1..).zip(archives) {
        let name = if archives.len() == 1 { "archive".to_owned() } else { format!("archive-{number}") };
        let percent = |entry: &Entry| 100.0 * entry.wins / entry.episodes;
        // Where a game pays in points, wins say little.
        let by_wins = entries
            .iter()
            .all(|entry| (entry.value - (entry.wins - entry.losses) / entry.episodes).abs() < 1e-5);
        let (what, even, decimals) = if by_wins { ("percent of wins", 50.0, 0) } else { ("value", 0.0, 1) };
        let cell = |entry: &Entry| {
            (
                entry.styles.iter().map(|(_, bin)| *bin).collect(),
                Some(if by_wins { percent(entry) } else { entry.value })
                    .filter(|_| entry.episodes >= FEWEST_EPISODES),
            )
        };
        let axes: Vec<_> = styles.iter().map(|(name, edges)| (name.as_str(), &edges[..])).collect();
        let title = format!("The {what} of each style, in {folder}");
        let svg = chart::cells(&title, &axes, &entries.iter().map(cell).collect::<Vec<_>>(), even, decimals);
        let mut caption =
            "Each cell is a mind, scored in fresh episodes against the opponents of training.".to_owned();
        caption.extend(
            styles
                .get(3)
                .map(|(name, _)| format!(" Of those that differ only in {name}, the best is shown.")),
        );
        if entries.iter().any(|entry| entry.episodes < FEWEST_EPISODES) {
            caption += &format!(
                " A grey one played fewer than {FEWEST_EPISODES}, too few to tell; give the run more episodes."
            );
        }
        section.figure(&name, &caption, svg);

        let mut table = Table::new(
            ["mind", "episodes", "percent_won", "percent_cut_off", "value"]
                .into_iter()
                .chain(axes.iter().map(|(name, _)| *name)),
        );
        for entry in entries {
            let row = Row::of([&*entry.mind])
                .with(entry.episodes as u64)
                .and(
                    [percent(entry), 100.0 * entry.cut_off / entry.episodes]
                        .map(|figure| Cell::Figure(figure, 1)),
                )
                .with(Cell::Figure(entry.value, 3));
            table.add(row.and(entry.styles.iter().map(|(value, _)| Cell::Figure(*value, 2))));
        }
        let heading = format!("The archive in {folder}");
        section.table(&name, &heading, "Each file is a mind that any command takes.", table);
    }
}
