//! The hex board: maps and terrain, sight, and paths.

mod generator;
mod hex;
mod map;
#[doc(hidden)]
pub mod map_file;
pub(crate) mod paths;
pub(crate) mod sight;
mod terrain;
mod tiled;

pub(crate) use generator::Generator;
pub use hex::Hex;
pub use map::Map;
pub(crate) use map::Palette;
pub use terrain::{Terrain, Travel};
#[doc(hidden)]
pub use tiled::{Import, Tiles};

use std::sync::Arc;

/// The fixed facts about the map that a mind may read before an episode starts.
#[derive(Debug)]
#[doc(hidden)]
pub struct KnownMap {
    pub map: Map,
    /// Each faction's post (its base cell), and its facing as an index into [`Hex::DIRECTIONS`].
    pub posts: Vec<(Hex, usize)>,
}

const MOST_SIDE: usize = 512;

/// An index into a [`Board`].
pub(crate) type Cell = u32;

/// A map stored as one flat array, in which a step in any direction adds a fixed number to the cell's index.
///
/// Rows are separated by padding that is wider than anyone's sight, so the difference of two indices identifies where
/// one cell lies relative to another within sight. Clones share the array.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub map: Arc<Map>,
    stride: i32,
    /// What a step in each direction adds to an index. The six directions are listed twice, so that a slice of six can
    /// start at any facing.
    steps: [i32; 12],
    ground: Arc<[Ground]>,
}

/// The facts about a cell that the inner loops read. The default describes padding, which cannot be entered.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ground {
    pub hex: Hex,
    /// The index of its terrain, if it is on the map.
    pub terrain: Option<u8>,
    pub cover: u8,
    /// 1 if the terrain heals, −1 if it harms, and otherwise 0.
    pub hp_sign: i8,
    /// The steps to the nearest cover, ignoring obstacles. It is 255 if cover is further than that or there is none.
    pub cover_distance: u8,
    /// One bit for each way of travel that can enter.
    enter: u8,
    /// For each way of travel, one bit for each direction that it can go from here.
    exits: [u8; Travel::ALL.len()],
    pub ticks: u32,
}

impl Ground {
    #[inline]
    pub fn admits(&self, travel: Travel) -> bool {
        self.enter >> travel as u8 & 1 == 1
    }
}

impl Board {
    pub fn new(map: Map, longest_sight: u32) -> Self {
        let stride = (map.width() as u32 + longest_sight + 2) as i32;
        let steps =
            std::array::from_fn(|way| Hex::DIRECTIONS[way % 6].r * stride + Hex::DIRECTIONS[way % 6].q);
        let mut ground = vec![Ground::default(); (map.height() + 2) * stride as usize + 4];
        let mut board = Self { map: map.into(), stride, steps, ground: Arc::default() };
        for (x, y) in board.map.places() {
            let (cell, terrain @ Terrain { cover, ticks, hp, .. }) =
                (board.at(x, y), board.map.terrain(x, y));
            ground[cell as usize] = Ground {
                hex: Hex::from_offset(x, y),
                terrain: Some(board.map.terrain_index(x, y)),
                cover: *cover as u8,
                hp_sign: hp.signum() as i8,
                enter: Travel::ALL
                    .into_iter()
                    .map(|travel| u8::from(terrain.admits(travel)) << travel as u8)
                    .sum(),
                ticks: *ticks,
                ..Ground::default()
            };
        }
        board.ground = ground.as_slice().into();
        let to_cover = board.spread(board.cells().filter(|&cell| board.gives_cover(cell)), |_| true);
        for cell in board.cells() {
            let exits =
                |travel| (0..6).map(|way| u8::from(board.admits(board.step(cell, way), travel)) << way).sum();
            ground[cell as usize].exits = Travel::ALL.map(exits);
            ground[cell as usize].cover_distance = to_cover[cell as usize].min(255) as u8;
        }
        Self { ground: ground.into(), ..board }
    }

    /// The number of indices, including the padding around the map.
    #[inline]
    pub fn size(&self) -> usize {
        self.ground.len()
    }

    /// The cell in a column and row of the map.
    pub fn at(&self, x: usize, y: usize) -> Cell {
        (self.offset(Hex::from_offset(x, y)) + self.stride + 2) as Cell
    }

    /// The inverse of `at`.
    pub fn place_of(&self, cell: Cell) -> [usize; 2] {
        let (x, y) = self.ground(cell).hex.to_offset();
        [x as usize, y as usize]
    }

    /// What moving by `hex` adds to an index.
    pub fn offset(&self, hex: Hex) -> i32 {
        hex.r * self.stride + hex.q
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + Clone {
        self.map.places().map(|(x, y)| self.at(x, y))
    }

    #[inline]
    pub fn ground(&self, cell: Cell) -> &Ground {
        &self.ground[cell as usize]
    }

    /// Like `ground`, for a cell that may lie beyond the padding.
    #[inline]
    pub fn ground_anywhere(&self, cell: Cell) -> &Ground {
        &self.ground[(cell as usize).min(self.ground.len() - 1)]
    }

    #[inline]
    pub fn terrain(&self, cell: Cell) -> Option<&Terrain> {
        Some(&self.map.terrains()[usize::from(self.ground.get(cell as usize)?.terrain?)])
    }

    pub fn gives_cover(&self, cell: Cell) -> bool {
        self.ground(cell).cover > 0 && self.ground(cell).enter != 0
    }

    #[inline]
    pub fn step(&self, cell: Cell, direction: usize) -> Cell {
        cell.wrapping_add_signed(self.steps[direction])
    }

    /// The six neighbours, anticlockwise from `facing`.
    #[inline]
    pub fn around(&self, cell: Cell, facing: usize) -> [Cell; 6] {
        let steps = &self.steps[facing..facing + 6];
        std::array::from_fn(|turn| cell.wrapping_add_signed(steps[turn]))
    }

    #[inline]
    pub fn admits(&self, cell: Cell, travel: Travel) -> bool {
        self.ground(cell).admits(travel)
    }

    /// One bit for each neighbour of `cell` that `travel` can enter, counted anticlockwise from `facing`.
    #[inline]
    pub fn exits(&self, cell: Cell, travel: Travel, facing: usize) -> u8 {
        let exits = u32::from(self.ground(cell).exits[travel as usize]);
        ((exits | exits << 6) >> facing & 0x3F) as u8
    }

    #[inline]
    pub fn distance(&self, from: Cell, to: Cell) -> u32 {
        (self.ground(to).hex - self.ground(from).hex).length()
    }

    /// A breadth-first search: for each index, the steps from the nearest of `sources` through cells that are `open`,
    /// or `u32::MAX` if there is no path.
    pub fn spread(&self, sources: impl IntoIterator<Item = Cell>, open: impl Fn(Cell) -> bool) -> Vec<u32> {
        let mut steps = vec![u32::MAX; self.size()];
        let mut queue: std::collections::VecDeque<Cell> = sources.into_iter().collect();
        queue.iter().for_each(|&cell| steps[cell as usize] = 0);
        while let Some(cell) = queue.pop_front() {
            for next in (0..6).map(|direction| self.step(cell, direction)) {
                if steps[next as usize] == u32::MAX && self.ground(next).terrain.is_some() && open(next) {
                    steps[next as usize] = steps[cell as usize] + 1;
                    queue.push_back(next);
                }
            }
        }
        steps
    }
}

#[cfg(test)]
pub(crate) fn random_board(rng: &mut crate::Rng, most_height: usize, sight: u32) -> Board {
    let (width, height) = (1 + rng.below(14), 1 + rng.below(most_height));
    let mut row =
        |_| format!("'{}',", (0..width).map(|_| b"......,c=#T~%"[rng.below(13)] as char).collect::<String>());
    let text = format!("[map]\nrows = [{}]", (0..height).map(&mut row).collect::<String>());
    let file =
        crate::input::Node::parse(crate::input::Source::new("map", &text, Default::default())).unwrap();
    Board::new(Map::read(&file).unwrap(), sight)
}
