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

impl Places {
    pub fn read(file: &Node, board: &Board) -> Result<Self> {
        let named = file.read_or("zones", &[][..], Node::entries)?;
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
        for table in tables(file, "item", MOST_ITEMS)? {
            table.only(&["kind", "name", "at", "score"])?;
            let (name, score) = if table.need("kind")?.one_of("kind of item", &["flag", "food"])? == 0 {
                table.only_for_kind("flag", &["kind", "name", "at"], &["score"])?;
                (fresh_name(table.need("name")?, items.iter().map(|item| &item.name))?, None)
            } else {
                table.only_for_kind("food", &["kind", "at", "score"], &["name"])?;
                ("", Some(table.read_or("score", 1, |node| node.whole(1..=1000))?))
            };
            items.push(Item { name: name.to_owned(), at: cell(table.need("at")?, board)?, score });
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

    pub fn middle_of(&self, start: Start) -> Cell {
        self.middle_facing(start, 0)
    }

    pub fn middle_facing(&self, start: Start, facing: usize) -> Cell {
        match start {
            Start::At(cell) => cell,
            Start::In(zone) => self.zones[zone].middle[facing],
        }
    }
}

/// Reads a zone, which is written as a list of cells or as a rectangle of columns and rows.
fn read_zone(zone: &Node, board: &Board) -> Result<Zone> {
    let cells: Vec<Cell> = if zone.is_table() {
        zone.only(&["x", "y"])?;
        let span = |key, length: usize| {
            zone.read_or(key, 0..=length - 1, |node| match node.one_or_many() {
                [first] | [first, _] => {
                    let first = first.whole(0..=length - 1)?;
                    Ok(first
                        ..=node
                            .one_or_many()
                            .get(1)
                            .map_or(Ok(first), |last| last.whole(first..=length - 1))?)
                }
                _ => Err(node.error("expected a number, or [first, last]")),
            })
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
        [x, y] => Ok(board.at(x.whole(0..=board.map.width() - 1)?, y.whole(0..=board.map.height() - 1)?)),
        _ => Err(node.error("expected a cell as [column, row]")),
    }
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
        let Self([q, r], count) = self;
        cells.into_iter().min_by_key(|&cell| {
            let hex = board.ground(cell).hex;
            let (q, r) = (i64::from(hex.q) * count - q, i64::from(hex.r) * count - r);
            (q * q + q * r + r * r, hex.bearing(facing))
        })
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
