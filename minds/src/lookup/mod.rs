//! How a table plays once it is bound: it looks up its state's row, and chooses from it.

mod best;
mod grid;

pub use best::{ROW_ALIGNMENT, best};
pub use grid::Grid;
pub(crate) use grid::{check_bins, count_states};

use hexgym_env::simd::{Column, each_lane};
use hexgym_env::{Action, Decisions, Mask, Mind, Rng, View};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// How many states have their best actions cached for play in lanes. Each costs four bytes, visited or not.
const MOST_REMEMBERED: usize = 1 << 21;

#[derive(Clone)]
pub(crate) struct TablePlayer(pub Arc<Bound>);

/// A table bound to one role. `rows` maps a state's key to its row of `values`, and each row is `width` long.
pub(crate) struct Bound {
    pub grid: Grid,
    pub rows: Vec<u32>,
    pub values: Vec<f32>,
    pub width: usize,
    /// A cache for play in lanes. For each state, the low 16 bits are the legal mask at the last visit, and the high 16
    /// bits are the best of those actions. Each entry is valid by itself, so threads share the cache without a lock.
    /// One read here replaces a read of `rows` and one of `values`, which would each miss the CPU cache.
    pub remembered: OnceLock<Vec<AtomicU32>>,
}

impl Bound {
    #[inline(always)]
    pub fn row(&self, view: &dyn View) -> &[f32] {
        self.row_at(self.grid.key(view))
    }

    #[inline(always)]
    pub fn row_at(&self, key: usize) -> &[f32] {
        let row = self.rows.get(key).map_or(0, |&row| row as usize);
        &self.values[row * self.width..][..self.width]
    }
}

impl Mind for TablePlayer {
    #[inline(always)]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        best(self.0.row(view), view.legal()).1.pick(rng)
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        best(self.0.row(view), view.legal()).0 == f32::NEG_INFINITY
    }

    fn reason(&self, view: &dyn View) -> String {
        match best(self.0.row(view), view.legal()).0 {
            f32::NEG_INFINITY => "a state that it never met, so at random".to_owned(),
            value => format!("its best value, {value:.3}"),
        }
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        best(self.0.row(view), view.legal()).1.share_evenly(chances)
    }

    fn values(&self, view: &dyn View, values: &mut [f64]) -> bool {
        let row = self.0.row(view);
        values.iter_mut().zip(row).for_each(|(value, &learned)| *value = learned.into());
        view.legal().iter().all(|action| row[action].is_finite())
    }

    fn is_memoryless(&self) -> bool {
        true
    }

    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        let Some(columns) = decisions.columns() else {
            return decisions.choose(&mut |_, view, rng| self.act(view, rng));
        };
        let (keys, mut ties) = (self.0.grid.keys(decisions), Column::default());
        let remembered = self
            .0
            .remembered
            .get_or_init(|| self.0.rows.iter().take(MOST_REMEMBERED).map(|_| AtomicU32::new(0)).collect());
        let (place, mut new) = (|lane: usize| remembered.get(keys[lane] as usize), 0);
        for lane in each_lane(columns.lanes) {
            let known = place(lane).map_or(0, |place| place.load(Relaxed));
            ties[lane] = (known >> 16) as i16;
            new |= u64::from(u64::from(known as u16) != columns.legal(lane).bits()) << lane;
        }
        for lane in each_lane(new) {
            let legal = columns.legal(lane);
            let best = best(self.0.row_at(keys[lane] as usize), legal).1;
            place(lane).inspect(|place| place.store((best.bits() << 16 | legal.bits()) as u32, Relaxed));
            ties[lane] = best.bits() as i16;
        }
        decisions.pick(Some(&ties));
    }
}

#[derive(Clone)]
pub(crate) struct MixedPlayer(pub Arc<Bound>);

impl Mind for MixedPlayer {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        view.legal().draw(self.0.row(view), rng)
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        best(self.0.row(view), view.legal()).0 <= 0.0
    }

    fn reason(&self, view: &dyn View) -> String {
        let mut chances = [0.0; Mask::CAPACITY];
        self.chances(view, &mut chances);
        format!(
            "drawn from a policy whose likeliest action has {:.0}%",
            100.0 * chances.into_iter().fold(0.0, f64::max)
        )
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        view.legal().share_by(self.0.row(view), chances)
    }

    fn is_memoryless(&self) -> bool {
        true
    }

    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        let keys = self.0.grid.keys(decisions);
        decisions.choose(&mut |row, view, rng| view.legal().draw(self.0.row_at(keys[row] as usize), rng));
    }
}
