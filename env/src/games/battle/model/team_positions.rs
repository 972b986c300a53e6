//! The positions of a team's combatants, packed so that SIMD can find those near a cell.

use crate::board::{Board, Cell, Hex};
use fearless_simd::prelude::*;
use fearless_simd::u8x16;

const LANES: usize = 16;
/// In a team of at most this size, visiting everyone is faster than filtering by distance first.
const FEW: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct TeamPositions {
    /// Each combatant's cell and agent index.
    members: Vec<(Cell, u16)>,
    /// The low bytes of the members' axial coordinates `q` and `r`, in groups of `LANES` members.
    places: Vec<[[u8; LANES]; 2]>,
}

impl TeamPositions {
    pub fn new(room: usize) -> Self {
        Self { members: vec![(0, 0); room], places: vec![[[0; LANES]; 2]; room.div_ceil(LANES)] }
    }

    #[inline]
    pub fn members(&self) -> &[(Cell, u16)] {
        &self.members
    }

    #[inline]
    pub fn is_small(&self) -> bool {
        self.members.len() <= FEW
    }

    pub fn clear(&mut self) {
        self.members.clear();
    }

    /// Adds a combatant, and returns its slot.
    pub fn push(&mut self, board: &Board, cell: Cell, agent: u16) -> u16 {
        let slot = self.members.len() as u16;
        self.members.push((cell, agent));
        self.set(board, slot, cell);
        slot
    }

    #[inline]
    pub fn set(&mut self, board: &Board, slot: u16, cell: Cell) {
        let (slot, Hex { q, r }) = (usize::from(slot), board.ground(cell).hex);
        let [qs, rs] = &mut self.places[slot / LANES];
        (self.members[slot].0, qs[slot % LANES], rs[slot % LANES]) = (cell, q as u8, r as u8);
    }

    /// Removes the combatant in `slot`. The last combatant moves into that slot and is returned, unless it was the
    /// one removed.
    pub fn remove(&mut self, board: &Board, slot: u16) -> Option<u16> {
        self.members.swap_remove(slot.into());
        let (cell, moved) = *self.members.get(usize::from(slot))?;
        self.set(board, slot, cell);
        Some(moved)
    }

    /// Visits everyone within `radius` of `centre`, and perhaps some others.
    #[inline(always)]
    pub fn around(&self, simd: impl Simd, centre: Hex, radius: u32, mut visit: impl FnMut((Cell, u16))) {
        if self.is_small() {
            for &member in &self.members {
                visit(member);
            }
            return;
        }
        let (corner, width) =
            ([centre.q, centre.r].map(|along| (along - radius as i32) as u8), 2 * radius as u8);
        for (members, places) in self.members.chunks(4 * LANES).zip(self.places.chunks(4)) {
            let mut near = 0;
            for (index, &[qs, rs]) in places.iter().enumerate() {
                let (q, r) =
                    (u8x16::load_array(simd, qs) - corner[0], u8x16::load_array(simd, rs) - corner[1]);
                let furthest = q.max(r).max(q + r - radius as u8);
                near |= furthest.simd_le(width).to_bitmask() << (index * LANES);
            }
            near &= u64::MAX >> (64 - members.len());
            while near != 0 {
                visit(members[near.trailing_zeros() as usize]);
                near &= near - 1;
            }
        }
    }
}
