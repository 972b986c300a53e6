//! Who sees what, worked out once for each map.

use super::{Board, Cell, Hex};

/// The longest sight, and the words of a set of the cells within it.
pub(crate) const MOST_SIGHT: u32 = 25;
pub(crate) const MOST_WORDS: usize = 32;

/// Sight for one radius and facing.
///
/// The cells within the radius are *ranked*: nearest first, and anticlockwise from the facing. A set
/// of them is a few words of bits, and its lowest bits are its nearest members.
#[derive(Debug)]
pub(crate) struct Eye {
    spots: Vec<Spot>,
    /// The rank for each difference of two cells plus the board's size. Out of range, one past the last.
    ranks: Vec<u16>,
    words: usize,
    /// For each cell, the set that is seen from it.
    seen: Vec<u64>,
}

/// Where one rank lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub offset: i32,
    pub distance: i32,
    pub bearing: [i32; 2],
}

impl Eye {
    #[inline]
    pub fn words_for(radius: u32) -> usize {
        (3 * radius * (radius + 1) + 2).div_ceil(64) as usize
    }

    /// A cell is seen if its distance, plus the sight lost in the cells between, is within the radius.
    /// A line along an edge takes the clearer side.
    pub fn new(board: &Board, radius: u32, facing: usize) -> Self {
        let spiral: Vec<Hex> = Hex::spiral(radius, facing).collect();
        let spot = |hex: &Hex| Spot {
            offset: board.offset(*hex),
            distance: hex.length() as i32,
            bearing: hex.bearing(facing),
        };
        let spots: Vec<Spot> = spiral.iter().map(spot).collect();
        let mut ranks = vec![spots.len() as u16; 2 * board.size()];
        let (width, height) = (board.map.width() as i32, board.map.height() as i32);
        for (rank, (spot, hex)) in spots.iter().zip(&spiral).enumerate() {
            if hex.r.abs() < height && (2 * hex.q + hex.r).abs() < 2 * width {
                ranks[board.size().wrapping_add_signed(spot.offset as isize)] = rank as u16;
            }
        }

        let loss = |cell| {
            board.terrain(cell).filter(|terrain| !terrain.opaque).map_or(MOST_SIGHT, |terrain| terrain.sight)
        };
        let losses: Vec<u32> = (0..board.size() as Cell).map(loss).collect();
        let offsets = |line: Vec<Hex>| line.into_iter().map(|hex| board.offset(hex)).collect();
        let lines: Vec<[Vec<i32>; 2]> = spiral.iter().map(|hex| hex.lines().map(offsets)).collect();
        let words = Self::words_for(radius);
        let mut seen = vec![0; board.size() * words];
        for from in board.cells() {
            let here = board.ground(from).hex;
            for (rank, (hex, [left, right])) in spiral.iter().zip(&lines).enumerate() {
                let (x, y) = Hex { q: here.q + hex.q, r: here.r + hex.r }.to_offset();
                let lost = |line: &[i32]| {
                    line.iter().map(|&offset| losses[from.wrapping_add_signed(offset) as usize]).sum::<u32>()
                };
                let clear = |line: &[i32]| hex.length() + lost(line) <= radius;
                if (0..width).contains(&x) && (0..height).contains(&y) && (clear(left) || clear(right)) {
                    seen[from as usize * words + rank / 64] |= 1 << (rank % 64);
                }
            }
        }
        Self { spots, ranks, words, seen }
    }

    #[inline]
    pub fn spot(&self, rank: usize) -> &Spot {
        &self.spots[rank]
    }

    /// The rank of every cell as seen from `from`.
    #[inline]
    pub fn ranks_from(&self, from: Cell) -> &[u16] {
        &self.ranks[self.ranks.len() / 2 - from as usize..]
    }

    /// The set of ranks that are seen from a cell.
    #[inline]
    pub fn seen_from(&self, from: Cell) -> &[u64] {
        &self.seen[from as usize * self.words..][..self.words]
    }

    /// The distance to a cell, if it is seen.
    #[inline(always)]
    pub fn sees(&self, from: Cell, to: Cell) -> Option<u32> {
        let rank = usize::from(self.ranks_from(from)[to as usize]);
        (self.seen_from(from)[rank / 64] >> (rank % 64) & 1 == 1).then(|| self.spots[rank].distance as u32)
    }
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
            let [first, second] = [0; 2].map(|_| Eye::new(&board, radius, rng.below(6)));
            for (a, b) in board.cells().flat_map(|a| board.cells().map(move |b| (a, b))) {
                let (seen, distance) = (first.sees(a, b), board.distance(a, b));
                assert_eq!(seen, second.sees(b, a));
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
    fn walls_block_fog_dims_moats_do_neither_and_an_edge_needs_one_clear_side() {
        let sees = |rows: &str, [from, to]: [(usize, usize); 2]| {
            let file =
                Node::parse(Source::new("map", &format!("map.rows = {rows}"), Default::default())).unwrap();
            let board = Board::new(Map::read(&file).unwrap(), 7);
            Eye::new(&board, 7, 0).sees(board.at(from.0, from.1), board.at(to.0, to.1)).is_some()
        };
        let along = |row: &str| sees(&format!("['{row}']"), [(0, 0), (row.len() - 1, 0)]);
        assert_eq!([".~~~~~~.", "....#", "%...%", "..%.."].map(along), [true; 4]);
        assert_eq!([".........", ".#.", ".T.", "..%..."].map(along), [false; 4]);
        let down = |middle: &str| sees(&format!("['..', '{middle}', '..']"), [(1, 0), (1, 2)]);
        assert_eq!(["#.", ".#", "##"].map(down), [true, true, false]);
    }
}
