//! Line of sight, precomputed once for each map.

use super::{Board, Cell, Hex};
use std::sync::Arc;

/// The largest sight radius, in cells.
pub(crate) const MOST_SIGHT: u32 = 25;

/// Which cells are visible from each cell of a board, for one sight radius and one facing.
///
/// The cells within the radius of a viewer are numbered by *rank*: nearest first, and anticlockwise from the facing. A
/// set of them is a bit set indexed by rank. One extra rank, after the last, stands for anything unseen.
#[derive(Debug)]
pub(crate) struct SightTable {
    /// Where each rank lies relative to the viewer.
    spots: Arc<[Spot]>,
    /// For each rank, its cell's index minus the index of the viewer's cell.
    offsets: Arc<[i32]>,
    /// The distance and the rank of a target cell, packed as in [`Seen`]. The index is the target's cell minus the
    /// viewer's, plus the board's size.
    ranks: Arc<[u16]>,
    /// The number of 64-bit words in one set of ranks.
    words: usize,
    /// For each cell, the set of ranks that are visible from it.
    seen: Vec<u64>,
    /// Each cell's [`Hex::bearing`].
    bearings: Arc<[[i16; 2]]>,
}

/// An agent's distance, rank and index packed into one integer, so that the nearest agent has the lowest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Seen(pub i32);

const RANK_BITS: u32 = 11;
const AGENT_BITS: u32 = 15;

impl Seen {
    /// The distance that stands for anything unseen. It is beyond every sight radius.
    pub const FAR: u8 = 31;
    #[inline(always)]
    pub fn distance(&self) -> u8 {
        (self.0 >> (AGENT_BITS + RANK_BITS)) as u8
    }
    #[inline(always)]
    pub fn rank(&self) -> usize {
        (self.0 >> AGENT_BITS) as usize % (1 << RANK_BITS)
    }
    #[inline(always)]
    pub fn agent(&self) -> usize {
        self.0 as usize % (1 << AGENT_BITS)
    }
}

/// Where the cell of one rank lies relative to the viewer.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Spot {
    /// The sense values for this cell: 1 (seen), the distance, and the two parts of the bearing. All are 0 for the rank
    /// that stands for anything unseen. Zeros pad them to a whole vector.
    pub senses: [i32; 8],
}

impl SightTable {
    #[inline]
    pub fn words_for(radius: u32) -> usize {
        (3 * radius * (radius + 1) + 2).div_ceil(64) as usize
    }

    /// Builds the table. A cell is visible if its distance, plus the sight lost in the cells between, is within the
    /// radius. A line of sight that runs along an edge between two cells passes through the clearer side.
    pub fn new(board: &Board, radius: u32, facing: usize) -> Self {
        let spiral: Vec<Hex> = Hex::spiral(radius, facing).collect();
        let spot = |hex: &Hex| {
            let (distance, [ahead, right]) = (hex.length() as u8, hex.bearing(facing));
            Spot { senses: [1, distance.into(), ahead, right, 0, 0, 0, 0] }
        };
        let unseen = Spot { senses: [0; 8] };
        let spots: Arc<[Spot]> = spiral.iter().map(spot).chain([unseen]).collect();
        let mut ranks = vec![u16::from(Seen::FAR) << RANK_BITS | spiral.len() as u16; 2 * board.size()];
        let (width, height) = (board.map.width() as i32, board.map.height() as i32);
        for (rank, hex) in spiral.iter().enumerate() {
            if hex.r.abs() < height && (2 * hex.q + hex.r).abs() < 2 * width {
                ranks[board.size().wrapping_add_signed(board.offset(*hex) as isize)] =
                    (hex.length() as u16) << RANK_BITS | rank as u16;
            }
        }

        let (words, seen) = (Self::words_for(radius), seen_from_each(board, radius, &spiral));
        let bearing = |cell| board.ground(cell).hex.bearing(facing).map(|along| along as i16);
        let offsets = spiral.iter().map(|&hex| board.offset(hex)).collect();
        Self {
            spots,
            offsets,
            ranks: ranks.into(),
            words,
            seen,
            bearings: (0..board.size() as Cell).map(bearing).collect(),
        }
    }

    /// The same table for another board of the same size. The two share all that does not depend on terrain, which keeps
    /// a pool of maps in the processor's caches.
    pub fn on(&self, board: &Board, radius: u32, facing: usize) -> Self {
        let Self { spots, offsets, ranks, words, bearings, .. } = self;
        let seen = seen_from_each(board, radius, &Hex::spiral(radius, facing).collect::<Vec<_>>());
        Self {
            spots: spots.clone(),
            offsets: offsets.clone(),
            ranks: ranks.clone(),
            words: *words,
            seen,
            bearings: bearings.clone(),
        }
    }

    /// The `Seen` value for `agent` when it is out of sight.
    #[inline(always)]
    pub fn unseen(&self, agent: u16) -> Seen {
        Seen(i32::from(self.ranks[0]) << AGENT_BITS | i32::from(agent))
    }

    /// The distance and the bearing from one cell to another, in sight or not.
    #[inline(always)]
    pub fn toward(&self, from: Cell, to: Cell) -> [i32; 3] {
        let [from, to] = [from, to].map(|cell| self.bearings[cell as usize].map(i32::from));
        let (ahead, right) = (to[0] - from[0], to[1] - from[1]);
        [right.abs().max((ahead.abs() + right.abs()) >> 1), ahead, right]
    }

    pub fn offset(&self, rank: usize) -> i32 {
        self.offsets[rank]
    }

    #[inline]
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    /// Returns a function for a viewer at `from`. Given a cell and the agent in it, the function returns that agent's
    /// `Seen` value and whether the cell is visible.
    #[inline(always)]
    pub fn looking_from(&self, from: Cell) -> impl Fn(Cell, u16) -> (Seen, bool) {
        let (ranks, visible) = (&self.ranks[self.ranks.len() / 2 - from as usize..], self.seen_from(from));
        #[inline(always)]
        move |cell, agent| {
            let seen = Seen(i32::from(ranks[cell as usize]) << AGENT_BITS | i32::from(agent));
            (seen, visible[seen.rank() / 64] >> (seen.rank() % 64) & 1 == 1)
        }
    }

    /// The set of ranks that are seen from a cell.
    #[inline]
    pub fn seen_from(&self, from: Cell) -> &[u64] {
        &self.seen[from as usize * self.words..][..self.words]
    }

    /// The distance to a cell, if it is seen.
    #[inline(always)]
    pub fn sees(&self, from: Cell, to: Cell) -> Option<u32> {
        let (place, seen) = self.looking_from(from)(to, 0);
        seen.then(|| place.distance().into())
    }
}

/// For each cell, a bit set of the offsets in `spiral` that are visible from it. A line of sight has the same offsets
/// from every cell, so each line is traced for a whole row of the map at once.
fn seen_from_each(board: &Board, radius: u32, spiral: &[Hex]) -> Vec<u64> {
    let loss = |cell| {
        let clear = board.terrain(cell).filter(|terrain| !terrain.opaque);
        clear.map_or(MOST_SIGHT, |terrain| terrain.sight.min(MOST_SIGHT)) as u8
    };
    let losses: Vec<u8> = (0..board.size() as Cell).map(loss).collect();
    let lines: Vec<[Vec<Hex>; 2]> = spiral.iter().map(|hex| hex.lines()).collect();
    let (width, height, words) =
        (board.map.width() as i32, board.map.height() as i32, SightTable::words_for(radius));
    let (mut seen, mut spent) = (vec![0; board.size() * words], [Vec::new(), Vec::new()]);
    for y in 0..height {
        let first = board.at(0, y as usize) as i32;
        let here = board.ground(first as Cell).hex;
        for (rank, (hex, sides)) in spiral.iter().zip(&lines).enumerate() {
            // `columns` holds the viewers in this row for which the cell at the offset `hex` is on the map.
            let (shift, row) = Hex { q: here.q + hex.q, r: here.r + hex.r }.to_offset();
            let columns = (-shift).max(0)..width.min(width - shift);
            if !(0..height).contains(&row) || columns.is_empty() {
                continue;
            }
            let start = first + columns.start;
            for (spent, line) in spent.iter_mut().zip(sides) {
                spent.clear();
                spent.resize(columns.len(), hex.length() as u8);
                for &between in line {
                    let losses = &losses[(start + board.offset(between)) as usize..][..spent.len()];
                    spent
                        .iter_mut()
                        .zip(losses)
                        .for_each(|(spent, &loss)| *spent = spent.saturating_add(loss));
                }
            }
            let sets = seen[start as usize * words + rank / 64..].iter_mut().step_by(words);
            for ((&left, &right), set) in spent[0].iter().zip(&spent[1]).zip(sets) {
                *set |= u64::from(u32::from(left.min(right)) <= radius) << (rank % 64);
            }
        }
    }
    seen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::board::{Map, random_board};
    use crate::input::{Node, Source};

    #[test]
    fn sight_is_symmetric_between_any_facings_and_stays_within_its_radius() {
        let mut rng = Seed::new(1).rng();
        let mut hidden_in_range = 0;
        for _ in 0..150 {
            let radius = 1 + rng.below(12) as u32;
            let board = random_board(&mut rng, 14, radius);
            let [first, second] = [0; 2].map(|_| SightTable::new(&board, radius, rng.below(6)));
            for (a, b) in board.cells().flat_map(|a| board.cells().map(move |b| (a, b))) {
                let (seen, distance) = (first.sees(a, b), board.distance(a, b));
                assert_eq!(seen, second.sees(b, a));
                assert_eq!(first.toward(a, b)[0] as u32, distance);
                assert!(if seen.is_some() {
                    seen == Some(distance) && distance <= radius
                } else {
                    distance > 1
                });
                hidden_in_range += usize::from(seen.is_none() && distance <= radius);
            }
        }
        assert!(hidden_in_range > 0);
    }

    #[test]
    fn a_cell_is_seen_if_its_distance_and_the_losses_on_one_side_fit_the_radius() {
        let mut rng = Seed::new(2).rng();
        for _ in 0..40 {
            let radius = 1 + rng.below(MOST_SIGHT as usize) as u32;
            let board = random_board(&mut rng, 14, radius);
            let eye = SightTable::new(&board, radius, rng.below(6));
            for (a, b) in board.cells().flat_map(|a| board.cells().map(move |b| (a, b))) {
                let [from, to] = [a, b].map(|cell| board.ground(cell).hex);
                let loss = |&hex: &Hex| {
                    let terrain = board.terrain(a.wrapping_add_signed(board.offset(hex)));
                    terrain.filter(|terrain| !terrain.opaque).map_or(MOST_SIGHT, |terrain| terrain.sight)
                };
                let lost = Hex { q: to.q - from.q, r: to.r - from.r }
                    .lines()
                    .map(|line| line.iter().map(loss).sum::<u32>());
                assert_eq!(eye.sees(a, b).is_some(), board.distance(a, b) + lost[0].min(lost[1]) <= radius);
            }
        }
    }

    #[test]
    fn walls_block_fog_dims_moats_do_neither_and_an_edge_needs_one_clear_side() {
        let sees = |rows: &str, [from, to]: [(usize, usize); 2]| {
            let file =
                Node::parse(Source::new("map", &format!("map.rows = {rows}"), Default::default())).unwrap();
            let board = Board::new(Map::read(&file).unwrap(), 7);
            SightTable::new(&board, 7, 0).sees(board.at(from.0, from.1), board.at(to.0, to.1)).is_some()
        };
        let along = |row: &str| sees(&format!("['{row}']"), [(0, 0), (row.len() - 1, 0)]);
        assert_eq!([".~~~~~~.", "....#", "%...%", "..%.."].map(along), [true; 4]);
        assert_eq!([".........", ".#.", ".T.", "..%..."].map(along), [false; 4]);
        let down = |middle: &str| sees(&format!("['..', '{middle}', '..']"), [(1, 0), (1, 2)]);
        assert_eq!(["#.", ".#", "##"].map(down), [true, true, false]);
    }
}
