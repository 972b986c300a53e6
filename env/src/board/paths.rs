//! Cheapest paths, from a bounded cache of distance fields.
//!
//! A distance field holds the cost, in ticks, from each cell to one goal. It depends only on the map, the gait and the
//! goal, so what the cache holds never changes a result.

use super::{Board, Cell, Hex, Travel};
use crate::Mask;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) const UNREACHABLE: u32 = u32::MAX;

/// The bytes of fields that are cached permanently. Once they are spent, only the last `RECENT` new fields are kept.
const BUDGET: usize = 256 << 20;
const RECENT: usize = 64;

/// On a tall map, a search for a nearby cell first tries a *near field*, which stops at the cost of this many steps on
/// plain ground and so is cheaper to compute and store.
const NEAR_STEPS: u32 = 18;

/// How a body moves. A path's cost depends only on this and on the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Gait {
    pub travel: Travel,
    /// The ticks that one move takes, before the terrain's extra ticks.
    pub ticks: u32,
}

/// Where a path leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Cell(Cell),
    /// Any cell of the area with this index.
    Area(u32),
}

/// A distance field: the ticks from each cell to a goal.
#[derive(Debug)]
pub(crate) struct Field {
    /// The cell that `ticks[0]` belongs to. A near field covers only the rows around its goal.
    first: Cell,
    ticks: Costs,
}

/// A field's costs in the narrowest type that holds them, so that the fields of many maps fit the processor's caches.
/// The greatest value of a type stands for a cell with no path.
#[derive(Debug)]
enum Costs {
    Narrow(Box<[u8]>),
    Wide(Box<[u32]>),
}

/// A cache key: the index of a gait, and the index of a field among that gait's fields.
type Key = (usize, usize);

/// The cache of distance fields for one board, which threads share.
#[derive(Debug)]
pub(crate) struct Paths {
    gaits: Vec<Gait>,
    areas: Vec<Vec<Cell>>,
    /// The permanent cache. For each gait it has a slot for each cell's whole field, then for each area's field, and
    /// then, on a tall map, for each cell's near field.
    kept: Vec<Box<[OnceLock<Field>]>>,
    /// The bytes that `kept` may still take.
    budget: AtomicUsize,
    /// The latest fields that did not fit the budget, newest first.
    recent: Mutex<VecDeque<(Key, Arc<Field>)>>,
}

impl Field {
    #[inline]
    pub fn ticks_from(&self, cell: Cell) -> u32 {
        let place = cell.wrapping_sub(self.first) as usize;
        match &self.ticks {
            Costs::Narrow(ticks) => {
                let ticks = ticks.get(place).copied().unwrap_or(u8::MAX);
                std::hint::select_unpredictable(ticks == u8::MAX, UNREACHABLE, ticks.into())
            }
            Costs::Wide(ticks) => ticks.get(place).copied().unwrap_or(UNREACHABLE),
        }
    }

    fn bytes(&self) -> usize {
        match &self.ticks {
            Costs::Narrow(ticks) => size_of_val(&**ticks),
            Costs::Wide(ticks) => size_of_val(&**ticks),
        }
    }

    /// Runs Dijkstra's search outward from the goals. With `steps` and a single goal, it stops at the cost of that many
    /// moves on plain ground. A goal itself need not be enterable, so that a walker can head for a flier over a moat.
    ///
    /// A step costs what the cell that it leaves does, so the first cost found for a cell is final. Cells of equal
    /// slowness are therefore found in order of cost, and a plain queue for each slowness takes the place of a heap.
    fn new(board: &Board, gait: Gait, goals: &[Cell], steps: Option<u32>) -> Self {
        let (mut first, mut end, mut limit) = (0, board.size() as Cell, UNREACHABLE - 1);
        if let (Some(steps), &[goal]) = (steps, goals) {
            let span = board.offset(Hex { q: 0, r: steps as i32 }) as Cell;
            (first, end, limit) = (goal.saturating_sub(span), end.min(goal + span + 1), steps * gait.ticks);
        }
        let mut ticks = vec![UNREACHABLE; (end - first) as usize];
        goals.iter().for_each(|&goal| ticks[(goal - first) as usize] = 0);
        let mut queues: Vec<(u32, VecDeque<(u32, Cell)>)> =
            vec![(0, VecDeque::with_capacity(4 * board.map.height()))];
        queues[0].1.extend(goals.iter().map(|&goal| (0, goal)));
        let front = |(_, queue): &&mut (u32, VecDeque<(u32, Cell)>)| {
            queue.front().map_or(UNREACHABLE, |&(cost, _)| cost)
        };
        while let Some((so_far, cell)) =
            queues.iter_mut().min_by_key(front).and_then(|(_, queue)| queue.pop_front())
        {
            let around = board.around(cell, 0);
            let is_new = |way: usize| {
                u8::from(ticks.get(around[way].wrapping_sub(first) as usize) == Some(&UNREACHABLE)) << way
            };
            let new = board.exits(cell, gait.travel, 0) & (0..6).map(is_new).sum::<u8>();
            for from in Mask::from_bits(new.into()).iter().map(|way| around[way % 6]) {
                let slowness = board.ground(from).ticks;
                let total = so_far.saturating_add(gait.ticks + slowness);
                if total <= limit {
                    ticks[(from - first) as usize] = total;
                    match queues.iter_mut().find(|(own, _)| *own == slowness) {
                        Some((_, queue)) => queue.push_back((total, from)),
                        None => queues.push((slowness, [(total, from)].into())),
                    }
                }
            }
        }
        let is_narrow = ticks.iter().fold(0, |most, cost| cost.wrapping_add(1).max(most)) <= u8::MAX.into();
        let ticks = if is_narrow {
            Costs::Narrow(ticks.iter().map(|&cost| cost as u8).collect())
        } else {
            Costs::Wide(ticks.into())
        };
        Self { first, ticks }
    }
}

impl Paths {
    /// The cache for one of a scenario's `maps`, which share the budget equally.
    pub fn new(board: &Board, gaits: Vec<Gait>, areas: Vec<Vec<Cell>>, maps: usize) -> Self {
        let tall = board.map.height() > 2 * NEAR_STEPS as usize + 1;
        let fields = board.size() * (1 + usize::from(tall)) + areas.len();
        let kept = gaits.iter().map(|_| (0..fields).map(|_| OnceLock::new()).collect()).collect();
        Self { gaits, areas, kept, budget: AtomicUsize::new(BUDGET / maps), recent: Mutex::default() }
    }

    /// Calls `read` with a field for `goal` that is exact at `from` and at every cell that costs no more than `from`.
    #[inline]
    pub fn with_field<T>(
        &self,
        board: &Board,
        gait: usize,
        goal: Goal,
        from: Cell,
        read: impl Fn(&Field) -> T,
    ) -> T {
        let whole = match goal {
            Goal::Area(area) => board.size() + area as usize,
            Goal::Cell(cell) => {
                let near = board.size() + self.areas.len() + cell as usize;
                if near < self.kept[gait].len() && board.distance(from, cell) <= NEAR_STEPS {
                    let covering =
                        |field: &Field| (field.ticks_from(from) != UNREACHABLE).then(|| read(field));
                    if let Some(answer) = self.with_cached(board, (gait, near), covering) {
                        return answer;
                    }
                }
                cell as usize
            }
        };
        self.with_cached(board, (gait, whole), read)
    }

    #[inline]
    fn with_cached<T>(&self, board: &Board, key: Key, read: impl Fn(&Field) -> T) -> T {
        let slot = &self.kept[key.0][key.1];
        let passing = if slot.get().is_some() { None } else { self.work_out(board, key) };
        read(slot.get().or(passing.as_deref()).expect("a field is kept or handed back"))
    }

    /// Computes the field for `key`, unless it is a recent one. Stores it in `kept` and returns `None` if the budget
    /// allows, and otherwise returns the field.
    #[cold]
    fn work_out(&self, board: &Board, key @ (gait, place): Key) -> Option<Arc<Field>> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, field)) = recent().iter().find(|(known, _)| *known == key) {
            return Some(field.clone());
        }
        let field = match place.checked_sub(board.size()) {
            None => Field::new(board, self.gaits[gait], &[place as Cell], None),
            Some(area) if area < self.areas.len() => {
                Field::new(board, self.gaits[gait], &self.areas[area], None)
            }
            Some(near) => {
                Field::new(board, self.gaits[gait], &[(near - self.areas.len()) as Cell], Some(NEAR_STEPS))
            }
        };
        let spend = |left: usize| left.checked_sub(field.bytes());
        if self.budget.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_ok() {
            _ = self.kept[gait][place].set(field);
            return None;
        }
        let (field, mut recent) = (Arc::new(field), recent());
        recent.truncate(RECENT - 1);
        recent.push_front((key, field.clone()));
        Some(field)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::board::random_board;

    /// The reference costs, by the Bellman-Ford algorithm on coordinates. It shares no search code with the fields.
    fn cheapest(board: &Board, gait: Gait, goals: &[Cell]) -> Vec<u32> {
        let cells: Vec<Cell> = board.cells().collect();
        let touching =
            |a: usize| (0..cells.len()).filter(|&b| board.distance(cells[a], cells[b]) == 1).collect();
        let neighbours: Vec<Vec<usize>> = (0..cells.len()).map(touching).collect();
        let mut ticks: Vec<u32> =
            cells.iter().map(|cell| if goals.contains(cell) { 0 } else { UNREACHABLE }).collect();
        for _ in 0..cells.len() {
            for (index, terrain) in cells.iter().map(|&cell| board.terrain(cell).unwrap()).enumerate() {
                let onward = neighbours[index].iter().map(|&next| ticks[next]).min().unwrap_or(UNREACHABLE);
                if terrain.enter.contains(&gait.travel) {
                    ticks[index] = ticks[index].min(onward.saturating_add(gait.ticks + terrain.ticks));
                }
            }
        }
        ticks
    }

    #[test]
    fn paths_are_cheapest_on_near_and_whole_fields_within_the_budget_or_past_it() {
        let mut rng = Seed::new(2).rng();
        for case in 0..60 {
            let board = random_board(&mut rng, 60, 1);
            let cells: Vec<Cell> = board.cells().collect();
            let gait = Gait {
                travel: [Travel::Walker, Travel::Flier][case % 2],
                ticks: [1, 2, 3, 40][rng.below(4)],
            };
            let area = [0; 3].map(|_| cells[rng.below(cells.len())]);
            let paths = Paths::new(&board, vec![gait], vec![area.to_vec()], 1);
            if case % 3 == 0 {
                paths.budget.store(0, Ordering::Relaxed);
            }
            for (goal, goals) in [(Goal::Area(0), &area[..]), (Goal::Cell(area[0]), &area[..1])] {
                let found = cells
                    .iter()
                    .map(|&from| paths.with_field(&board, 0, goal, from, |field| field.ticks_from(from)));
                assert_eq!(found.collect::<Vec<_>>(), cheapest(&board, gait, goals));
            }
        }
    }

    #[test]
    fn the_cache_is_bounded() {
        let mut boards = (0..).map(|seed| random_board(&mut Seed::new(seed).rng(), 36, 1));
        let board = boards.find(|board| board.cells().count() > RECENT + 10).unwrap();
        let paths = Paths::new(&board, vec![Gait { travel: Travel::Flier, ticks: 1 }], Vec::new(), 1);
        paths.budget.store(10 * board.size(), Ordering::Relaxed);
        board.cells().for_each(|cell| paths.with_field(&board, 0, Goal::Cell(cell), cell, |_| ()));
        assert_eq!(paths.kept[0].iter().filter(|slot| slot.get().is_some()).count(), 10);
        assert_eq!(paths.recent.lock().unwrap().len(), RECENT);
    }
}
