//! Five pathfinding algorithms. They differ only in which cell of the frontier they expand next.

use hexgym_env::board::{Hex, Map, Travel};
use hexgym_env::combat::Body;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A search gives up after expanding this many cells.
const MOST_EXPANDED: usize = 10_000;

/// A search algorithm, which decides the cell to expand next.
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
    /// At most this many steps from the given cell.
    Near(Hex, u32),
    /// At least this many steps from the given cell.
    Far(Hex, u32),
}

/// A body walking on a map, which determines where a path can go and what it costs.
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
    /// The path's cells in reverse order, without the start. `None` if no path was found.
    pub cells: Option<Vec<Hex>>,
    /// The ticks that it takes to walk the path.
    pub cost: u32,
    /// How many cells the search expanded.
    pub expanded: usize,
}

struct Visit {
    cell: Hex,
    before: usize,
    steps: u32,
    cost: u32,
}

impl Aim {
    /// A lower bound on the steps from `cell` to the aim, used as the heuristic.
    fn steps_from(self, cell: Hex) -> u32 {
        match self {
            Self::Near(target, within) => (target - cell).length().saturating_sub(within),
            Self::Far(target, beyond) => beyond.saturating_sub((target - cell).length()),
        }
    }
}

impl<'a> Walker<'a> {
    /// A walker for `body`, which uses the body's cheapest move.
    #[must_use]
    pub fn new(map: &'a Map, body: &Body, facing: usize) -> Self {
        Self { map, travel: body.travel, ticks: body.moves()[0].ticks, facing }
    }

    /// The ticks that the walker takes to leave `cell`, or `None` if it cannot stand there.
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
    /// Every algorithm, with its name in a mind's file.
    pub const ALL: [(&str, Self); 5] = [
        ("breadth-first", Self::BreadthFirst),
        ("depth-first", Self::DepthFirst),
        ("uniform-cost", Self::UniformCost),
        ("greedy", Self::Greedy),
        ("a-star", Self::AStar),
    ];

    /// Searches for a path from `start` to `aim` that avoids the `blocked` cells.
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
