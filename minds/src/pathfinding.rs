//! Five ways to search for a path. They differ only in which cell they take next.

use hexgym_env::board::{Hex, Map, Travel};
use hexgym_env::combat::Body;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A search gives up after expanding this many cells.
const MOST_EXPANDED: usize = 10_000;

/// Which cell a search takes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Search {
    BreadthFirst,
    DepthFirst,
    UniformCost,
    Greedy,
    AStar,
}

/// Where a path should end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// At most so many steps from a cell.
    Near(Hex, u32),
    /// At least so many.
    Far(Hex, u32),
}

/// What a path's cost depends on.
#[derive(Clone, Copy)]
pub struct Walker<'a> {
    map: &'a Map,
    travel: Travel,
    ticks: u32,
    /// Neighbours are tried anticlockwise from this direction, so mirrored sides plan alike.
    facing: usize,
}

/// What a search found.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// The cells after the start, last first. `None` if there is no way.
    pub cells: Option<Vec<Hex>>,
    /// The ticks that it takes.
    pub cost: u32,
    /// The cells whose neighbours were looked at.
    pub expanded: usize,
}

struct Visit {
    cell: Hex,
    before: usize,
    steps: u32,
    cost: u32,
}

impl Aim {
    /// The fewest steps that could be left.
    fn steps_from(self, cell: Hex) -> u32 {
        match self {
            Self::Near(target, within) => (target - cell).length().saturating_sub(within),
            Self::Far(target, beyond) => beyond.saturating_sub((target - cell).length()),
        }
    }
}

impl<'a> Walker<'a> {
    /// A body at its walk, which is its cheapest move.
    #[must_use]
    pub fn new(map: &'a Map, body: &Body, facing: usize) -> Self {
        Self { map, travel: body.travel, ticks: body.moves()[0].ticks, facing }
    }

    /// The ticks that it takes to leave a cell, if it can stand there.
    #[must_use]
    pub fn ticks_from(&self, cell: Hex) -> Option<u32> {
        let (x, y) = cell.to_offset();
        let on_map = (0..self.map.width() as i32).contains(&x) && (0..self.map.height() as i32).contains(&y);
        let terrain = on_map.then(|| self.map.terrain(x as usize, y as usize))?;
        terrain.admits(self.travel).then_some(self.ticks + terrain.ticks)
    }

    pub(crate) fn step(&self, cell: Hex, turn: usize) -> Hex {
        cell + Hex::DIRECTIONS[(self.facing + turn) % 6]
    }
}

impl Search {
    /// Each, with its name in a mind's file.
    pub const ALL: [(&str, Self); 5] = [
        ("breadth-first", Self::BreadthFirst),
        ("depth-first", Self::DepthFirst),
        ("uniform-cost", Self::UniformCost),
        ("greedy", Self::Greedy),
        ("a-star", Self::AStar),
    ];

    /// A path from `start` that keeps out of the `blocked` cells.
    #[must_use]
    pub fn route(self, walker: Walker, start: Hex, aim: Aim, blocked: &[Hex]) -> Route {
        let mut visits = vec![Visit { cell: start, before: 0, steps: 0, cost: 0 }];
        let mut closed: FxHashSet<(i32, i32)> = blocked.iter().map(|cell| (cell.q, cell.r)).collect();
        let (mut frontier, mut expanded) = (BinaryHeap::from([Reverse(([0; 2], 0))]), 0);
        while let Some(Reverse((_, index))) = frontier.pop().filter(|_| expanded < MOST_EXPANDED) {
            let Visit { cell, steps, cost, .. } = visits[index];
            if !closed.insert((cell.q, cell.r)) {
                continue;
            } else if aim.steps_from(cell) == 0 {
                let way = std::iter::successors(Some(index), |&index| Some(visits[index].before));
                return Route {
                    cells: Some(way.take(steps as usize).map(|index| visits[index].cell).collect()),
                    cost,
                    expanded,
                };
            }
            expanded += 1;
            let (steps, cost) = (steps + 1, cost + walker.ticks_from(cell).unwrap_or(walker.ticks));
            for cell in (0..6).map(|turn| walker.step(cell, turn)) {
                if walker.ticks_from(cell).is_some() && !closed.contains(&(cell.q, cell.r)) {
                    let left = aim.steps_from(cell) * walker.ticks;
                    let rank = match self {
                        Self::BreadthFirst => [steps, 0],
                        Self::DepthFirst => [u32::MAX - steps, 0],
                        Self::UniformCost => [cost, 0],
                        Self::Greedy => [left, 0],
                        Self::AStar => [cost + left, left],
                    };
                    frontier.push(Reverse((rank, visits.len())));
                    visits.push(Visit { cell, before: index, steps, cost });
                }
            }
        }
        Route { cells: None, cost: 0, expanded }
    }
}
