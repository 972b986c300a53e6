//! Reads zones and items, and derives a faction's default facing, its default post and its patrol route.

use super::super::model::{Item, Start, Zone};
use super::{fresh_name, tables};
use crate::board::{Board, Cell, Hex, Travel};
use crate::input::{Node, Result};

const MOST_ZONES: usize = 256;
const MOST_ITEMS: usize = 4096;

pub(super) struct Places {
    pub zones: Vec<Zone>,
    pub items: Vec<Item>,
}

/// The `[[item]]` tables for a map: its own if it has any, and otherwise the scenario's.
pub(super) fn item_tables<'a>(file: &'a Node, map: &'a Node) -> Result<&'a [Node]> {
    tables(if map.get("item").is_some() { map } else { file }, "item", MOST_ITEMS)
}

impl Places {
    /// Reads the places on one map. A zone in the `map` table replaces the scenario's zone of the same name.
    pub fn read(file: &Node, map: &Node, board: &Board) -> Result<Self> {
        let (shared, own) =
            (file.read_or("zones", &[][..], Node::entries)?, map.read_or("zones", &[][..], Node::entries)?);
        let is_replaced = |zone: &&Node| map.get("zones").is_some_and(|own| own.get(zone.key()).is_some());
        let named: Vec<&Node> = shared.iter().filter(|zone| !is_replaced(zone)).chain(own).collect();
        if let Some(extra) = named.get(MOST_ZONES) {
            return Err(
                extra.error(format!("there are {} zones, and the limit is {MOST_ZONES}", named.len()))
            );
        }
        let mut zones: Vec<Zone> = named.iter().map(|zone| read_zone(zone, board)).collect::<Result<_>>()?;
        // A zone in the scenario overrides an imported map's zone of the same name.
        let drawn = board.map.import().into_iter().flat_map(|import| &import.zones);
        let drawn = drawn.filter(|(name, _)| named.iter().all(|zone| zone.key() != name));
        zones.extend(drawn.filter_map(|(name, places)| {
            zone_of(name, places.iter().map(|&[x, y]| board.at(x, y)).collect(), board)
        }));
        let mut items: Vec<Item> = Vec::new();
        for table in item_tables(file, map)? {
            table.only(&["kind", "name", "at", "score", "ticks"])?;
            let (name, score) = if table.need("kind")?.one_of("kind of item", &["flag", "food"])? == 0 {
                table.only_for_kind("flag", &["kind", "name", "at", "ticks"], &["score"])?;
                (fresh_name(table.need("name")?, items.iter().map(|item| &item.name))?, None)
            } else {
                table.only_for_kind("food", &["kind", "at", "score"], &["name", "ticks"])?;
                ("", Some(table.read_or("score", 1, |node| node.whole(1..=1000))?))
            };
            let ticks = table.read_or("ticks", 0, |node| node.whole(0..=1000))?;
            items.push(Item { name: name.to_owned(), at: cell(table.need("at")?, board)?, score, ticks });
        }
        Ok(Self { zones, items })
    }

    /// Adds a zone, unless one already has that name. Returns false if the zone is needed but cannot be added, because
    /// nobody can enter any of `cells`.
    pub fn add_unless_named(&mut self, name: &str, cells: Vec<Cell>, board: &Board) -> bool {
        self.zones.iter().any(|zone| zone.name == name)
            || zone_of(name, cells, board).map(|zone| self.zones.push(zone)).is_some()
    }

    /// The index of the zone that `node` names.
    pub fn zone(&self, node: &Node) -> Result<usize> {
        node.one_of("zone", &self.zones.iter().map(|zone| &zone.name).collect::<Vec<_>>())
    }

    pub fn cells_of<'a>(&'a self, start: &'a Start) -> &'a [Cell] {
        match start {
            Start::At(cell) => std::slice::from_ref(cell),
            Start::In(zone) => &self.zones[*zone].cells,
        }
    }

    pub fn middle_facing(&self, start: Start, facing: usize) -> Cell {
        match start {
            Start::At(cell) => cell,
            Start::In(zone) => self.zones[zone].middle[facing],
        }
    }
}

/// Reads a zone, which is written as a list of cells, as a rectangle of columns and rows, or as a disc in the `middle`.
fn read_zone(zone: &Node, board: &Board) -> Result<Zone> {
    let cells: Vec<Cell> = if let Some(radius) = zone.get("middle") {
        zone.only(&["middle"])?;
        let (centre @ Mean(_, count), radius) = (Mean::of(board, board.cells()), radius.real(0.5..=1000.0)?);
        let is_within = |&cell: &Cell| {
            centre.square_distance(board.ground(cell).hex) as f64 <= (radius * count as f64).powi(2)
        };
        board.cells().filter(is_within).collect()
    } else if zone.is_table() {
        zone.only(&["x", "y", "middle"])?;
        let span = |key, length: usize| {
            zone.read_or(key, 0..=length - 1, |node| node.span(|end| coordinate(end, length)))
        };
        let (columns, rows) = (span("x", board.map.width())?, span("y", board.map.height())?);
        rows.flat_map(|y| columns.clone().map(move |x| board.at(x, y))).collect()
    } else {
        zone.list()?.iter().map(|place| cell(place, board)).collect::<Result<_>>()?
    };
    zone_of(zone.key(), cells, board).ok_or_else(|| zone.error("the zone has no cell that anyone can enter"))
}

fn zone_of(name: &str, mut cells: Vec<Cell>, board: &Board) -> Option<Zone> {
    cells.sort_unstable();
    cells.dedup();
    cells.retain(|&cell| Travel::ALL.into_iter().any(|travel| board.admits(cell, travel)));
    cells.first()?;
    Some(Zone {
        name: name.to_owned(),
        middle: std::array::from_fn(|facing| middle(board, &cells, facing)),
        cells,
    })
}

/// Reads `[x, y]`.
pub(super) fn cell(node: &Node, board: &Board) -> Result<Cell> {
    match node.list()? {
        [x, y] => Ok(board.at(coordinate(x, board.map.width())?, coordinate(y, board.map.height())?)),
        _ => Err(node.error("expected a cell as [column, row]")),
    }
}

/// Reads a column or a row. A negative one counts back from the far edge, so that it suits maps of any size.
fn coordinate(node: &Node, length: usize) -> Result<usize> {
    let from_the_end = node.whole(-(length as isize)..=-1).map(|back| length.wrapping_add_signed(back));
    from_the_end.or_else(|_| node.whole(0..=length - 1))
}

/// The mean position of some cells, kept exact as the sum of their axial coordinates and their count.
#[derive(Clone, Copy)]
struct Mean([i64; 2], i64);

impl Mean {
    fn of(board: &Board, cells: impl IntoIterator<Item = Cell>) -> Self {
        let add =
            |Self([q, r], count), hex: Hex| Self([q + i64::from(hex.q), r + i64::from(hex.r)], count + 1);
        cells.into_iter().map(|cell| board.ground(cell).hex).fold(Self([0; 2], 0), add)
    }

    /// The one of `cells` that is nearest this point. Ties are broken relative to `facing`, so that mirrored sides
    /// get mirrored cells.
    fn nearest(self, board: &Board, cells: impl IntoIterator<Item = Cell>, facing: usize) -> Option<Cell> {
        cells.into_iter().min_by_key(|&cell| {
            let hex = board.ground(cell).hex;
            (self.square_distance(hex), hex.bearing(facing))
        })
    }

    /// The square of the straight distance to `hex` in cells, times the square of the count.
    fn square_distance(self, hex: Hex) -> i64 {
        let Self([q, r], count) = self;
        let (q, r) = (i64::from(hex.q) * count - q, i64::from(hex.r) * count - r);
        q * q + q * r + r * r
    }
}

/// The cell of `cells` that is nearest their mean position.
pub(super) fn middle(board: &Board, cells: &[Cell], facing: usize) -> Cell {
    Mean::of(board, cells.iter().copied())
        .nearest(board, cells.iter().copied(), facing)
        .expect("there are cells")
}

/// The direction from a faction's starts that points most nearly at the middle of the map.
pub(super) fn facing_inward(board: &Board, starts: &[Cell]) -> usize {
    let (Mean(from, starts), Mean(to, cells)) =
        (Mean::of(board, starts.iter().copied()), Mean::of(board, board.cells()));
    let [q, r] = [0, 1].map(|axis| to[axis] * starts - from[axis] * cells);
    let along = |&facing: &usize| {
        let step = Hex::DIRECTIONS[facing];
        (i64::from(2 * step.q + step.r) * q + i64::from(step.q + 2 * step.r) * r, facing % 3 == 0)
    };
    (0..6).max_by_key(along).unwrap_or(0)
}

/// The patrol route for finding foes. It alternates between the middle of the map and the points of a grid over the
/// map, taking the points furthest ahead first.
pub(super) fn patrol(board: &Board, facing: usize) -> Vec<Cell> {
    let (width, height) = (board.map.width(), board.map.height());
    let walkable: Vec<Cell> = board.cells().filter(|&cell| board.admits(cell, Travel::Walker)).collect();
    let nearest =
        |mean: Mean| mean.nearest(board, walkable.iter().copied(), facing).unwrap_or(board.at(0, 0));
    // Each point is the middle of a block. Rounding the blocks' bounds outward keeps the grid symmetric.
    let blocks = |length: usize| {
        let count = (length / 8).clamp(2, 6);
        (0..count).map(move |block| block * length / count..((block + 1) * length).div_ceil(count))
    };
    let block = |(columns, rows): (std::ops::Range<usize>, std::ops::Range<usize>)| {
        nearest(Mean::of(board, rows.flat_map(|y| columns.clone().map(move |x| board.at(x, y)))))
    };
    let mut grid: Vec<Cell> = blocks(width)
        .flat_map(|columns| blocks(height).map(move |rows| (columns.clone(), rows)))
        .map(block)
        .collect();
    grid.sort_by_key(|&cell| std::cmp::Reverse(board.ground(cell).hex.bearing(facing)));
    let centre = nearest(Mean::of(board, board.cells()));
    grid.into_iter().flat_map(|cell| [centre, cell]).collect()
}
