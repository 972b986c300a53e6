//! Maps as text: rows of symbols, and a legend.

use super::MOST_SIDE;
use super::map_file::{self, is_map_file};
use super::terrain::{Terrain, symbol};
use super::tiled::Import;
use crate::input::{Node, Result, unknown};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most terrains that a file may define, besides the built-in ones.
const MOST_TERRAINS: usize = 200;

/// A rectangle of hexagons with their points up. Odd rows sit half a cell to the right.
#[derive(Clone, Debug)]
pub struct Map {
    width: usize,
    terrains: Arc<[Terrain]>,
    /// Each cell's index into `terrains`, row by row.
    cells: Vec<u8>,
    import: Option<Import>,
}

/// The terrains that a file's maps can use, and the symbol of each.
pub(crate) struct Palette {
    terrains: Arc<[Terrain]>,
    legend: BTreeMap<char, usize>,
}

impl Palette {
    /// Reads the `[[terrain]]` tables of a file.
    pub fn read(file: &Node) -> Result<Self> {
        let mut terrains = Terrain::built_in()?;
        let mut legend: BTreeMap<char, usize> =
            terrains.iter().map(|terrain| terrain.symbol).zip(0..).collect();
        let built_in = terrains.len();
        for table in file.get("terrain").map_or(&[][..], Node::one_or_many) {
            let terrain = Terrain::read(table)?;
            if terrains[built_in..]
                .iter()
                .any(|other| other.name == terrain.name || other.symbol == terrain.symbol)
            {
                return Err(table.error("an earlier terrain has this name or this symbol"));
            } else if terrains.len() == built_in + MOST_TERRAINS {
                return Err(table.error(format!("a map has at most {MOST_TERRAINS} kinds of terrain")));
            }
            legend.insert(terrain.symbol, terrains.len());
            terrains.push(terrain);
        }
        Ok(Self { terrains: terrains.into(), legend })
    }

    /// The index of the terrain called `name`. A file's own terrain hides a built-in one of the same name.
    pub fn find(&self, name: &str, place: &Node) -> Result<u8> {
        let names = || self.terrains.iter().rev().map(|terrain| &terrain.name);
        let found = self.terrains.iter().rposition(|terrain| terrain.name == name);
        found.map(|index| index as u8).ok_or_else(|| place.blame(unknown("terrain", name, names())))
    }

    pub fn terrain(&self, index: u8) -> &Terrain {
        &self.terrains[usize::from(index)]
    }

    /// Makes a map from each cell's terrain index, row by row.
    pub fn paint(&self, width: usize, cells: Vec<u8>) -> Map {
        Map { width, terrains: self.terrains.clone(), cells, import: None }
    }

    /// Reads one map, which is a table or the path of a file. The caller reads any `other_keys` of the table.
    pub fn read_map(&self, map: &Node, other_keys: &[&str]) -> Result<Map> {
        let is_text = map.text().is_ok_and(is_map_file) && !map.folder().is_version_1();
        if let Some(path) = map.get("tiled").or((!map.is_table() && !is_text).then_some(map)) {
            map.is_table().then(|| map.only(&[&["tiled", "legend"], other_keys].concat())).transpose()?;
            let (width, cells, import) = Import::read(path, map.get("legend"), &self.terrains)?;
            return Ok(Map { import: Some(import), ..self.paint(width, cells) });
        }
        map.is_table()
            .then(|| map.only(&[&["rows", "file", "legend", "tiled"], other_keys].concat()))
            .transpose()?;
        let mut legend = self.legend.clone();
        for entry in map.get("legend").map_or(Ok(&[][..]), Node::entries)? {
            legend.insert(symbol(entry.key(), entry)?, self.find(entry.text()?, entry)?.into());
        }
        let (width, cells) = match (map.get("file").or(is_text.then_some(map)), map.get("rows")) {
            (Some(_), Some(rows)) => return Err(rows.error("a map has either `rows` or a `file`, not both")),
            (Some(path), None) => map_file::read(path, &legend, &self.terrains)?,
            (None, _) => read_rows(map, &legend)?,
        };
        Ok(self.paint(width, cells))
    }
}

impl Map {
    /// Reads the `[map]` and `[[terrain]]` tables of a file that has one map.
    pub fn read(file: &Node) -> Result<Self> {
        Palette::read(file)?.read_map(file.need("map")?, &[])
    }

    /// Whether both maps have the same terrain in every cell. They must come from one palette.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.width, &self.cells) == (other.width, &other.cells)
    }

    /// The layers, tiles and zones of the Tiled file, if the map came from one.
    #[must_use]
    #[doc(hidden)]
    pub fn import(&self) -> Option<&Import> {
        self.import.as_ref()
    }

    /// The number of cells in a row.
    #[must_use]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    #[must_use]
    pub fn height(&self) -> usize {
        self.cells.len() / self.width
    }

    /// Each cell's column and row, row by row.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.cells.len()).map(|index| (index % self.width, index / self.width))
    }

    /// The terrain in a column and row.
    #[must_use]
    pub fn terrain(&self, x: usize, y: usize) -> &Terrain {
        &self.terrains[usize::from(self.terrain_index(x, y))]
    }

    pub(crate) fn terrain_index(&self, x: usize, y: usize) -> u8 {
        self.cells[y * self.width + x]
    }

    /// Every terrain that the map could use.
    #[must_use]
    #[inline]
    pub fn terrains(&self) -> &[Terrain] {
        &self.terrains
    }

    /// Draws the map as text. Where `label` returns text for a column and row (up to three characters), that replaces
    /// the cell's symbol.
    pub fn draw(&self, label: impl Fn(usize, usize) -> Option<String>) -> String {
        let mut text =
            format!("   {}\n", (0..self.width).map(|x| format!(" {:<3}", x)).collect::<String>().trim_end());
        for y in 0..self.height() {
            let cell =
                |x| format!(" {:<3}", label(x, y).unwrap_or_else(|| self.terrain(x, y).symbol.to_string()));
            text += &format!(
                "{y:>3}{}{}\n",
                ["", "  "][y % 2],
                (0..self.width).map(cell).collect::<String>().trim_end()
            );
        }
        text
    }
}

/// Reads a `rows` key, which is a list of strings or one multi-line string.
fn read_rows(map: &Node, legend: &BTreeMap<char, usize>) -> Result<(usize, Vec<u8>)> {
    let (key, mut rows) = (map.need("rows")?, Rows::new(legend));
    let lines = key.one_or_many().iter().filter_map(|text| text.text().ok()).flat_map(str::lines);
    let is_meant = |separator: &char| {
        map.get("legend").is_some_and(|legend| legend.get(&separator.to_string()).is_some())
    };
    if let Some(separator) =
        separator_in(lines).filter(|separator| !is_meant(separator) && !map.folder().is_version_1())
    {
        return Err(key.error(format!(
            "every second symbol is `{separator}`, as in a CSV file, and each would be a cell; remove the commas or \
             semicolons between cells, or if they are terrain, say so with `legend = {{ \"{separator}\" = \"swamp\" }}`"
        )));
    }
    for text in key.one_or_many() {
        for (line, row) in text.text()?.lines().enumerate() {
            rows.add_symbols(row).map_err(|cause| text.error_in_text(line, cause))?;
        }
    }
    rows.finish().map_err(|cause| key.error(cause))
}

/// The separator, if these rows look like CSV. A comma is the symbol for swamp, so rows pasted from a spreadsheet would
/// otherwise be read as a map of twice the width.
pub(super) fn separator_in<'a>(lines: impl Iterator<Item = &'a str>) -> Option<char> {
    let lines: Vec<String> = lines
        .map(|line| line.split_whitespace().collect::<String>())
        .filter(|line| !line.is_empty())
        .collect();
    let between = || lines.iter().flat_map(|line| line.chars().skip(1).step_by(2));
    [',', ';'].into_iter().find(|separator| {
        let cells_differ = lines.iter().any(|line| line.chars().any(|symbol| symbol != *separator));
        cells_differ && between().count() > lines.len() && between().all(|sign| sign == *separator)
    })
}

/// A map that is being read row by row. An error is a message, to which the caller adds the place.
pub(super) struct Rows<'a> {
    pub legend: &'a BTreeMap<char, usize>,
    width: usize,
    /// Each cell's terrain index.
    cells: Vec<u8>,
}

impl<'a> Rows<'a> {
    pub fn new(legend: &'a BTreeMap<char, usize>) -> Self {
        Self { legend, width: 0, cells: Vec::new() }
    }

    /// Adds a row of symbols, unless it is blank. Spaces are ignored, so rows can be drawn staggered.
    pub fn add_symbols(&mut self, row: &str) -> Result<(), String> {
        let terrain = |(x, symbol): (usize, char)| {
            self.legend.get(&symbol).map(|&terrain| terrain as u8).ok_or_else(|| {
                let known: Vec<String> = self.legend.keys().map(char::to_string).collect();
                format!("unknown symbol `{symbol}` in column {x} (choose from {})", known.join(" "))
            })
        };
        let symbols = row.chars().filter(|symbol| !symbol.is_whitespace());
        self.add(&symbols.enumerate().map(terrain).collect::<Result<Vec<_>, _>>()?)
    }

    pub fn add(&mut self, row: &[u8]) -> Result<(), String> {
        if self.cells.is_empty() {
            self.width = row.len();
        }
        let (length, width, height) = (row.len(), self.width, self.cells.len() / self.width.max(1));
        if length > MOST_SIDE || (length > 0 && height == MOST_SIDE) {
            return Err(format!(
                "the map is at least {length} by {} cells; the limit is {MOST_SIDE} each way",
                height + 1
            ));
        } else if length > 0 && length != width {
            return Err(format!(
                "the map is ragged: row {height} has {length} cells, and the first has {width}"
            ));
        }
        self.cells.extend(row);
        Ok(())
    }

    /// The map's width and its cells.
    pub fn finish(self) -> Result<(usize, Vec<u8>), String> {
        if self.cells.is_empty() {
            Err("the map has no cells".to_owned())
        } else {
            Ok((self.width, self.cells))
        }
    }
}
