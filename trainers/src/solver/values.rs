//! Computes the value of every state, one stage of strongly connected components after another.

use super::iterate::Component;
use super::model::{FIRST_END, Model};
use super::scc::Order;
use super::{SolveError, Solver};
use crate::parallel;
use hexgym_env::Outcome;
use std::ops::Range;

/// The quantity whose expectation is computed: the total reward, or the probability of an outcome.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Payoff {
    Reward,
    Chance(Outcome),
}

pub(super) struct Settled {
    /// The value before the episode starts.
    pub start: f64,
    /// For each state in solving order, the first side's probability of each choice and then the second's. Empty
    /// unless strategies were requested.
    pub strategies: Vec<f32>,
    /// Each choice's value to its own side against the other side's strategy, laid out like `strategies`.
    pub worths: Vec<f32>,
}

struct Settling<'a> {
    model: &'a Model,
    order: &'a Order,
    payoff: Payoff,
    /// Each state's value, indexed by its position in `order.states`.
    values: Vec<f64>,
    strategies: Vec<f32>,
    /// Each state's offset into `strategies`, indexed like `values`. Empty if strategies are not kept.
    offsets: Vec<usize>,
}

pub(super) fn settle(
    solver: &Solver,
    model: &Model,
    order: &Order,
    payoff: Payoff,
    with_strategies: bool,
) -> Result<Settled, SolveError> {
    let (states, mut length) = (model.states(), 0);
    let mut offset = |&state: &u32| {
        let start = length;
        length += model.matrices.shapes[state as usize].choices();
        start
    };
    let offsets = if with_strategies { order.states.iter().map(&mut offset).collect() } else { Vec::new() };
    let mut all =
        Settling { model, order, payoff, values: vec![0.0; states], strategies: vec![0.0; length], offsets };
    let (mut scratch, mut done) = (Component::default(), 0);
    for stage in &order.stages {
        let keep_going = move || solver.report(true, done, states);
        let settle = |component: &mut Component| {
            component.settle(&keep_going)?;
            if with_strategies { component.find_strategies(&keep_going) } else { Ok(()) }
        };
        for places in &stage.small {
            all.gather(places, &mut scratch);
            settle(&mut scratch)?;
            all.keep(places, &scratch.values, &scratch.strategies);
        }
        let solve = |places: &Range<u32>| {
            let mut component = Component::default();
            all.gather(places, &mut component);
            settle(&mut component).map(|()| (component.values, component.strategies))
        };
        let solved = parallel::try_map(&stage.large, solve)?;
        stage
            .large
            .iter()
            .zip(solved)
            .for_each(|(places, (values, strategies))| all.keep(places, &values, &strategies));
        done += stage.small.iter().chain(&stage.large).map(Range::len).sum::<usize>();
        solver.report(true, done, states)?;
    }
    Ok(Settled {
        start: all.values[order.places[0] as usize],
        worths: all.worths(),
        strategies: all.strategies,
    })
}

impl Settling<'_> {
    /// Copies one component into `component`. A transition that leaves it has a known value, which is folded into the
    /// reward of its cell.
    fn gather(&self, places: &Range<u32>, component: &mut Component) {
        let all = &self.model.matrices;
        component.clear();
        for &state in &self.order.states[places.start as usize..places.end as usize] {
            let shape = all.shapes[state as usize];
            component.matrices.begin_state(shape.rows.into(), shape.columns.into());
            for cell in &all.cells[shape.cells()] {
                let mut reward = if self.payoff == Payoff::Reward { cell.reward } else { 0.0 };
                for (&target, &chance) in all.targets[cell.edges()].iter().zip(&all.chances[cell.edges()]) {
                    let value = match (self.order.places.get(target as usize), self.payoff) {
                        (Some(place), _) if places.contains(place) => {
                            component.matrices.targets.push(place - places.start);
                            component.matrices.chances.push(chance);
                            continue;
                        }
                        (Some(&place), _) => self.values[place as usize],
                        (None, Payoff::Chance(outcome)) => f64::from(target == FIRST_END + outcome as u32),
                        (None, Payoff::Reward) => 0.0,
                    };
                    reward += chance * value;
                    component.has_exit = true;
                }
                component.matrices.end_cell(reward);
            }
        }
    }

    fn worths(&self) -> Vec<f32> {
        let (all, mut worths) = (&self.model.matrices, vec![0.0; self.strategies.len()]);
        let value = |target: u32| {
            self.order.places.get(target as usize).map_or(0.0, |&place| self.values[place as usize])
        };
        for (&state, &offset) in self.order.states.iter().zip(&self.offsets) {
            let shape = all.shapes[state as usize];
            let (rows, columns) = (usize::from(shape.rows), usize::from(shape.columns));
            for (index, cell) in all.cells[shape.cells()].iter().enumerate() {
                let edges = all.targets[cell.edges()].iter().zip(&all.chances[cell.edges()]);
                let worth =
                    edges.fold(cell.reward, |sum, (&target, chance)| sum + chance * value(target)) as f32;
                let (row, column) = (offset + index / columns, offset + rows + index % columns);
                worths[row] += self.strategies[column] * worth;
                worths[column] -= self.strategies[row] * worth;
            }
        }
        worths
    }

    fn keep(&mut self, places: &Range<u32>, values: &[f64], strategies: &[f32]) {
        self.values[places.start as usize..places.end as usize].copy_from_slice(values);
        if let Some(&offset) = self.offsets.get(places.start as usize) {
            self.strategies[offset..][..strategies.len()].copy_from_slice(strategies);
        }
    }
}
