//! Replacing eligibility traces (Singh and Sutton, 1996).

use super::rule::{Dimensions, Experience, Moment};
use super::values::Values;
use crate::support::schedule::Schedule;

/// A trace is dropped once it has faded below `FAINTEST`, or once there are `LONGEST` newer ones.
const FAINTEST: f32 = 0.01;
const LONGEST: usize = 64;

pub(super) struct Traces {
    lambda: f32,
    /// For each `Moment::thread`, the cells of the decisions before its latest, oldest first, with their eligibility.
    cells: Vec<Vec<(usize, f32)>>,
}

impl Traces {
    pub fn new(shape: Dimensions, lambda: f64) -> Self {
        let room = if lambda > 0.0 { LONGEST + 1 } else { 0 };
        Self { lambda: lambda as f32, cells: (0..shape.threads).map(|_| Vec::with_capacity(room)).collect() }
    }

    /// Moves the last decision's value toward its target, and applies the TD error to the values of earlier decisions,
    /// scaled by their eligibility.
    #[inline(always)]
    pub fn learn(
        &mut self,
        values: &mut Values,
        alpha: &Schedule,
        moment: &Moment,
        last: &Experience,
        next_value: f32,
    ) {
        let error = values.learn(last.from.row, last.action, last.target(next_value), alpha, moment.clock);
        if self.lambda > 0.0 {
            self.pass_back(values, alpha, moment, last, error);
        }
    }

    fn pass_back(
        &mut self,
        values: &mut Values,
        alpha: &Schedule,
        moment: &Moment,
        last: &Experience,
        error: f32,
    ) {
        let (trace, cell) = (&mut self.cells[moment.thread], values.cell(last.from.row, last.action));
        let fade = last.discount * self.lambda;
        trace.retain_mut(|(earlier, eligibility)| {
            if *earlier != cell {
                values.nudge(*earlier, error * *eligibility, alpha, moment.clock);
            }
            *eligibility *= fade;
            *earlier != cell && *eligibility >= FAINTEST
        });
        trace.push((cell, fade));
        if trace.len() > LONGEST {
            trace.remove(0);
        }
    }

    /// Clears the traces of `moment`'s trajectory.
    #[inline]
    pub fn cut(&mut self, moment: &Moment) {
        self.cells[moment.thread].clear();
    }
}
