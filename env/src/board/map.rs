//! Maps as text: rows of symbols, and a legend.

use super::MOST_SIDE;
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

    /// Reads one map, which is a table or the path of a Tiled map. The caller reads any `other_keys` of the table.
    pub fn read_map(&self, map: &Node, other_keys: &[&str]) -> Result<Map> {
        if let Some(path) = map.get("tiled").or((!map.is_table()).then_some(map)) {
            map.is_table().then(|| map.only(&[&["tiled", "legend"], other_keys].concat())).transpose()?;
            let (width, cells, import) = Import::read(path, map.get("legend"), &self.terrains)?;
            return Ok(Map { import: Some(import), ..self.paint(width, cells) });
        }
        map.only(&[&["rows", "legend", "tiled"], other_keys].concat())?;
        let mut legend = self.legend.clone();
        for entry in map.read_or("legend", &[][..], Node::entries)? {
            legend.insert(symbol(entry.key(), entry)?, self.find(entry.text()?, entry)?.into());
        }
        check_not_csv(map)?;
        let (width, cells) = read_rows(map.need("rows")?, &legend)?;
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

/// Rejects rows that look like CSV. A comma is the symbol for swamp, so rows pasted from a spreadsheet would otherwise
/// be read as a map of twice the width.
fn check_not_csv(map: &Node) -> Result<()> {
    let rows = map.need("rows")?;
    let lines = rows.one_or_many().iter().filter_map(|text| text.text().ok()).flat_map(str::lines);
    let lines: Vec<String> = lines
        .map(|line| line.split_whitespace().collect::<String>())
        .filter(|line| !line.is_empty())
        .collect();
    let separates = |separator: &char| {
        let is_meant = map.get("legend").is_some_and(|legend| legend.get(&separator.to_string()).is_some());
        let between = || lines.iter().flat_map(|line| line.chars().skip(1).step_by(2));
        let cells_differ = lines.iter().any(|line| line.chars().any(|symbol| symbol != *separator));
        !is_meant
            && cells_differ
            && between().count() > lines.len()
            && between().all(|sign| sign == *separator)
    };
    match [',', ';'].into_iter().find(separates).filter(|_| !map.folder().is_version_1()) {
        Some(separator) => Err(rows.error(format!(
            "every second symbol is `{separator}`, as in a CSV file, and each would be a cell; remove the commas or \
             semicolons between cells, or if they are terrain, say so with `legend = {{ \"{separator}\" = \"swamp\" }}`"
        ))),
        None => Ok(()),
    }
}

/// Returns the map's width and each cell's terrain index. `rows` is a list of strings or one multi-line string. Spaces
/// are ignored, so rows can be drawn staggered.
fn read_rows(rows: &Node, legend: &BTreeMap<char, usize>) -> Result<(usize, Vec<u8>)> {
    let (mut width, mut height, mut cells) = (0, 0, Vec::new());
    for text in rows.one_or_many() {
        for (line, row) in text.text()?.lines().enumerate().filter(|(_, row)| !row.trim().is_empty()) {
            let refuse = |message: String| Err(text.error_in_text(line, message));
            let symbols = row.chars().filter(|symbol| !symbol.is_whitespace());
            let length = symbols.clone().count();
            if height == 0 {
                width = length;
            }
            if length > MOST_SIDE || height == MOST_SIDE {
                return refuse(format!(
                    "the map is at least {length} by {} cells; the limit is {MOST_SIDE} each way",
                    height + 1
                ));
            } else if length != width {
                return refuse(format!(
                    "the map is ragged: row {height} has {length} cells, and the first has {width}"
                ));
            }
            for (x, symbol) in symbols.enumerate() {
                let Some(&terrain) = legend.get(&symbol) else {
                    let known: Vec<String> = legend.keys().map(char::to_string).collect();
                    return refuse(format!(
                        "unknown symbol `{symbol}` in column {x} (choose from {})",
                        known.join(" ")
                    ));
                };
                cells.push(terrain as u8);
            }
            height += 1;
        }
    }
    if cells.is_empty() { Err(rows.error("the map has no cells")) } else { Ok((width, cells)) }
}
