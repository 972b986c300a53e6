//! Value iteration on one strongly connected component, in which play can cycle for ever.
//!
//! Endless play is worth 0, and plain value iteration can miss that, because any value is a fixed point on a cycle
//! that does no damage. By Everett (Recursive games, 1957), the true values are the fixed point at which the side
//! that is ahead can also force the game to end. Values that move monotonically away from 0 have that property. So a
//! "climb" resets the values that favour one side to 0 and iterates them toward that side, with those that favour the
//! other held fixed. The sides climb in turn until no value changes.

use super::SolveError;
use super::model::Matrices;
use crate::support::matrix_game::MatrixGame;

/// The target error. It grows by a tenth of this with each sweep, since some games converge only as 1/n.
const TOLERANCE: f64 = 1e-8;
/// A smaller change in a value is ignored as rounding error.
const NOISE: f64 = 1e-13;
/// The limit on the plain sweeps that initialise the climbs, since those sweeps may never converge.
const MOST_PLAIN_SWEEPS: usize = 1000;
const MOST_SWEEPS: usize = 2_000_000;
const MOST_TURNS: usize = 1000;
/// The fraction of value lost per step while strategies are found. It is far above the simplex method's rounding
/// error, and far below any difference that play could show.
const IMPATIENCE: f64 = 1e-6;
const MOST_HURRIED_SWEEPS: usize = 10_000;

type KeepGoing<'a> = &'a dyn Fn() -> Result<(), SolveError>;

#[derive(Default)]
pub(super) struct Component {
    pub matrices: Matrices,
    pub has_exit: bool,
    pub values: Vec<f64>,
    /// For each state, the first side's probability of each choice and then the second's.
    pub strategies: Vec<f32>,
    payoffs: Vec<f64>,
    game: MatrixGame,
    /// The fraction of a value that is lost with each step, which is 1 minus the discount.
    impatience: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    Plain,
    /// Moves values only in favour of the side with this sign, and skips the states that favour the other side.
    Climb(f64),
}

impl Component {
    pub fn clear(&mut self) {
        let Matrices { shapes, cells, targets, chances } = &mut self.matrices;
        shapes.clear();
        cells.clear();
        targets.clear();
        chances.clear();
        self.has_exit = false;
    }

    pub fn settle(&mut self, keep_going: KeepGoing) -> Result<(), SolveError> {
        self.values.clear();
        self.values.resize(self.matrices.shapes.len(), 0.0);
        self.strategies.clear();
        if self.matrices.targets.is_empty() {
            self.values[0] = self.back_up(0);
            return Ok(());
        }
        let favours = |sign: f64| self.matrices.cells.iter().any(|cell| sign * cell.reward > 0.0);
        match (favours(1.0), favours(-1.0)) {
            (false, false) => {}
            _ if !self.has_exit => return Err(SolveError::Unbounded),
            (true, false) => _ = self.climb(1.0, keep_going)?,
            (false, true) => _ = self.climb(-1.0, keep_going)?,
            (true, true) => self.climb_in_turn(keep_going)?,
        }

        Ok(())
    }

    /// Finds the strategies once the values have converged. Waiting often has the same value as acting, and a side that
    /// always picks waiting stalls for ever. A slight discount breaks such ties in favour of ending the game.
    pub fn find_strategies(&mut self, keep_going: KeepGoing) -> Result<(), SolveError> {
        let values = self.values.clone();
        if !self.matrices.targets.is_empty() {
            self.impatience = IMPATIENCE;
            self.converge(Sweep::Plain, MOST_HURRIED_SWEEPS, keep_going)?;
        }
        for state in 0..values.len() {
            self.back_up(state);
            self.strategies.extend(self.game.strategies.iter().map(|&chance| chance as f32));
        }
        (self.values, self.impatience) = (values, 0.0);
        Ok(())
    }

    fn climb_in_turn(&mut self, keep_going: KeepGoing) -> Result<(), SolveError> {
        self.converge(Sweep::Plain, MOST_PLAIN_SWEEPS, keep_going)?;
        for _ in 0..MOST_TURNS {
            let before = self.values.clone();
            let tolerance = self.climb(1.0, keep_going)?.max(self.climb(-1.0, keep_going)?);
            if before.iter().zip(&self.values).all(|(old, new)| (old - new).abs() <= 10.0 * tolerance) {
                return Ok(());
            }
        }
        Err(SolveError::Unbounded)
    }

    fn climb(&mut self, sign: f64, keep_going: KeepGoing) -> Result<f64, SolveError> {
        self.values.iter_mut().filter(|value| sign * **value > 0.0).for_each(|value| *value = 0.0);
        self.converge(Sweep::Climb(sign), MOST_SWEEPS, keep_going)?.ok_or(SolveError::Unbounded)
    }

    /// Sweeps until the remaining error, estimated from how fast the changes shrink, is within a tolerance. Returns
    /// that tolerance, or `None` if `most` sweeps are not enough.
    fn converge(
        &mut self,
        sweep: Sweep,
        most: usize,
        keep_going: KeepGoing,
    ) -> Result<Option<f64>, SolveError> {
        let (mut last_change, mut calm_sweeps) = (0.0, 0);
        for count in 1..=most {
            let change = self.sweep(sweep);
            let scale = self.values.iter().fold(1.0, |scale, value| value.abs().max(scale));
            let tolerance = scale * TOLERANCE * (1.0 + count.min(10_000) as f64 / 10.0);
            calm_sweeps =
                if change * last_change < tolerance * (last_change - change) { calm_sweeps + 1 } else { 0 };
            if change == 0.0 || calm_sweeps == 2 {
                return Ok(Some(tolerance));
            } else if count % 16 == 0 {
                keep_going()?;
            }
            last_change = change;
        }
        Ok(None)
    }

    /// Backs up each state once, and returns the largest change in value.
    fn sweep(&mut self, sweep: Sweep) -> f64 {
        let mut largest = 0.0f64;
        for state in 0..self.values.len() {
            let old = self.values[state];
            if matches!(sweep, Sweep::Climb(sign) if sign * old < 0.0) {
                continue;
            }
            let new = self.back_up(state);
            let change = match sweep {
                Sweep::Plain => (new - old).abs(),
                Sweep::Climb(sign) => sign * (new - old),
            };
            if change > NOISE {
                (self.values[state], largest) = (new, largest.max(change));
            }
        }
        largest
    }

    /// Solves one state's matrix game under the present values.
    #[inline]
    fn back_up(&mut self, state: usize) -> f64 {
        let Matrices { shapes, cells, targets, chances } = &self.matrices;
        self.payoffs.clear();
        self.payoffs.extend(cells[shapes[state].cells()].iter().map(|cell| {
            let edges = targets[cell.edges()].iter().zip(&chances[cell.edges()]);
            let worth =
                edges.fold(cell.reward, |sum, (&target, chance)| sum + chance * self.values[target as usize]);
            worth * (1.0 - self.impatience)
        }));
        self.game.solve(&self.payoffs, shapes[state].columns.into())
    }
}
