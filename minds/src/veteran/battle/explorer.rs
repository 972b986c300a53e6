//! Navigation by the veteran's own map, for when the engine's moves lead nowhere.
//!
//! A combatant senses neither the map nor its position, but it knows which of its six steps are legal. The
//! explorer tracks its position by dead reckoning, and keeps heading for unvisited cells, so it eventually
//! visits every cell that it can reach.

use hexgym_env::board::Hex;
use std::collections::VecDeque;

/// The explorer's map wraps around after this many cells on each axis. On a larger board, distant cells share
/// an entry, which wastes some steps.
const SIDE: i32 = 64;
const CELLS: usize = (SIDE * SIDE) as usize;

/// Bit flags for what is known about a cell.
const OPEN: u8 = 1;
const VISITED: u8 = 2;
const LOOKED_AT: u8 = 4;
const BURNS: u8 = 8;

/// The longest sight range that the explorer relies on, because obstacles hide distant cells.
const MOST_SIGHT: u32 = 3;
/// How many extra steps the explorer will walk to reach a cell that is one step nearer its goal.
const PULL: u32 = 3;
/// The most extra steps that the explorer will walk to reach a cell from which it can see new cells.
const CURIOSITY: u32 = 12;

#[derive(Clone)]
pub(super) struct Explorer {
    cells: [u8; CELLS],
    here: Hex,
    heading: usize,
    goal: Option<Hex>,
    sight: i32,
}

fn index(cell: Hex) -> usize {
    (cell.r.rem_euclid(SIDE) * SIDE + cell.q.rem_euclid(SIDE)) as usize
}

impl Explorer {
    pub fn new(sight: u32) -> Box<Self> {
        let sight = sight.clamp(1, MOST_SIGHT) as i32;
        Box::new(Self { cells: [0; CELLS], here: Hex::default(), heading: 0, goal: None, sight })
    }

    /// Updates the goal from `places`, which are relative to the explorer, and returns whether there is a goal. A goal
    /// is kept even out of sight, since always heading for the nearest place can oscillate between two of them.
    pub fn aim(&mut self, places: impl Iterator<Item = Hex>) -> bool {
        let from = self.goal.unwrap_or(self.here);
        let found = places.map(|place| self.here + place).min_by_key(|&cell| (cell - from).length());
        self.goal = match self.goal {
            Some(goal) if found.is_some_and(|cell| (cell - goal).length() <= 2) => found,
            Some(goal) if (goal - self.here).length() > 1 => Some(goal),
            _ => found,
        };
        self.goal.is_some()
    }

    /// Chooses the direction of the next step among those that are `open`, and assumes that the step succeeds.
    pub fn step(&mut self, open: [bool; 6], burning: bool) -> Option<usize> {
        self.look(open, burning);
        let turn = self.first_step().or_else(|| {
            // Every reachable cell has been visited. Foes and allies move, so clear the map and start again.
            self.cells.fill(0);
            self.goal = None;
            self.look(open, burning);
            self.first_step()
        })?;
        self.here = self.here + Hex::DIRECTIONS[turn];
        self.heading = turn;
        Some(turn)
    }

    fn look(&mut self, open: [bool; 6], burning: bool) {
        self.cells[index(self.here)] |= OPEN | VISITED | if burning { BURNS } else { 0 };
        for (step, open) in Hex::DIRECTIONS.into_iter().zip(open) {
            let cell = &mut self.cells[index(self.here + step)];
            *cell = *cell & !OPEN | if open { OPEN } else { 0 };
        }
        for cell in self.in_sight_of(self.here) {
            self.cells[index(cell)] |= LOOKED_AT;
        }
    }

    fn in_sight_of(&self, from: Hex) -> impl Iterator<Item = Hex> + use<> {
        let far = self.sight;
        (-far..=far).flat_map(move |r| (-far - r.min(0)..=far - r.max(0)).map(move |q| from + Hex { q, r }))
    }

    /// The penalty for visiting `cell` next, in steps. It is lower the nearer `cell` is to the goal. With no goal, it
    /// is lower the more new cells can be seen from there.
    fn dullness(&self, cell: Hex) -> u32 {
        match self.goal {
            Some(goal) => PULL * (goal - cell).length(),
            None => {
                let new = self.in_sight_of(cell).filter(|&seen| self.cells[index(seen)] & LOOKED_AT == 0);
                CURIOSITY.saturating_sub(CURIOSITY * new.count() as u32 / (2 * self.sight as u32))
            }
        }
    }

    /// The first step toward the best unvisited cell, found by a breadth-first search of the explorer's map.
    /// Ties go to the straightest course, so that the explorer walks in long lines.
    fn first_step(&self) -> Option<usize> {
        let turns = [0, 1, 5, 2, 4, 3].map(|turn| (self.heading + turn) % 6);
        let mut queued = [0u64; CELLS / 64];
        let mut queue = VecDeque::from([(self.here, None, 0)]);
        let mut best: Option<(u32, usize)> = None;
        while let Some((from, first, steps)) = queue.pop_front() {
            for turn in turns {
                let (cell, first) = (from + Hex::DIRECTIONS[turn], first.unwrap_or(turn));
                let (place, known) = (index(cell), self.cells[index(cell)]);
                if known & OPEN == 0 || known & BURNS != 0 || queued[place / 64] >> (place % 64) & 1 == 1 {
                    continue;
                }
                queued[place / 64] |= 1 << (place % 64);
                if known & VISITED == 0 {
                    let cost = steps + self.dullness(cell);
                    best = best.filter(|(least, _)| *least <= cost).or(Some((cost, first)));
                } else if best.is_none_or(|(least, _)| steps < least) {
                    queue.push_back((cell, Some(first), steps + 1));
                }
            }
        }
        best.map(|(_, first)| first)
    }
}
