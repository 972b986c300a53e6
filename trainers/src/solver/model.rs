//! Every state that play can reach, and the transitions between them.

use super::branches::Branches;
use super::{SolveError, Solver};
use crate::parallel;
use hexgym_env::{Action, AnyGame, AnyState, Game, Mask, Mind, Outcome, Seed, Status, Turn};
use hexgym_minds::AnyMind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const TRANSITIONS_FOR_A_STATE: usize = 64;
/// How many states one parallel job expands, and how many jobs run in one batch.
const JOB: usize = 128;
const JOBS_AT_ONCE: usize = 64;

/// A target of `FIRST_END + outcome` stands for the end of the episode. Smaller targets are state numbers.
pub(super) const FIRST_END: u32 = u32::MAX - 2;

/// The transition model. Each state is a matrix of cells, with a row for each choice of the first side and a column
/// for each of the second. A side that does not act, or that has a fixed mind, has one choice. Each cell has a range
/// of edges, whose next states are in `targets` and whose probabilities are in `chances`.
#[derive(Default)]
pub(super) struct Matrices {
    pub shapes: Vec<MatrixShape>,
    pub cells: Vec<Cell>,
    pub targets: Vec<u32>,
    pub chances: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct MatrixShape {
    pub first_cell: u32,
    pub rows: u8,
    pub columns: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The first side's expected immediate reward.
    pub reward: f64,
    pub first_edge: u32,
    pub last_edge: u32,
}

impl MatrixShape {
    pub fn cells(self) -> Range<usize> {
        self.first_cell as usize
            ..self.first_cell as usize + usize::from(self.rows) * usize::from(self.columns)
    }

    /// The length of both sides' strategies together.
    pub fn choices(self) -> usize {
        usize::from(self.rows) + usize::from(self.columns)
    }
}

impl Cell {
    pub fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.last_edge as usize
    }
}

impl Matrices {
    pub fn begin_state(&mut self, rows: usize, columns: usize) {
        self.shapes.push(MatrixShape {
            first_cell: self.cells.len() as u32,
            rows: rows as u8,
            columns: columns as u8,
        });
    }

    /// Makes a cell of the edges pushed since the last one.
    pub fn end_cell(&mut self, reward: f64) {
        let first_edge = self.cells.last().map_or(0, |cell| cell.last_edge);
        self.cells.push(Cell { reward, first_edge, last_edge: self.targets.len() as u32 });
    }

    pub fn edges_from(&self, state: usize) -> Range<usize> {
        let cells = self.shapes[state].cells();
        self.cells[cells.start].edges().start..self.cells[cells.end - 1].edges().end
    }

    fn append(&mut self, other: &Self) {
        let (cells, edges) = (self.cells.len() as u32, self.targets.len() as u32);
        self.shapes.extend(
            other.shapes.iter().map(|&shape| MatrixShape { first_cell: shape.first_cell + cells, ..shape }),
        );
        let moved = |&cell: &Cell| Cell {
            first_edge: cell.first_edge + edges,
            last_edge: cell.last_edge + edges,
            ..cell
        };
        self.cells.extend(other.cells.iter().map(moved));
        self.targets.extend(&other.targets);
        self.chances.extend(&other.chances);
    }
}

/// All reachable states and their transitions. State 0 comes before the episode starts, and has no key of its own.
pub(super) struct Model {
    pub keys: Vec<u128>,
    pub matrices: Matrices,
}

impl Model {
    pub fn states(&self) -> usize {
        self.keys.len()
    }

    /// Enumerates the reachable states, breadth first. Jobs expand states in parallel, and new states are numbered
    /// afterwards in job order, so the numbering does not depend on the threads.
    pub fn explore(solver: &Solver, minds: [Option<&AnyMind>; 2]) -> Result<Self, SolveError> {
        let (game, most) = (solver.game, solver.max_states);
        let too_large = |count: usize, what: &str| {
            SolveError::TooLarge(format!(
                "{} has over {count} {what}, which is the solver's limit",
                game.spec().name
            ))
        };
        if minds.iter().all(Option::is_none) && random_play_meets_more(game, most) {
            return Err(too_large(most, "states"));
        }
        let (mut model, mut numbers) =
            (Self { keys: vec![0], matrices: Matrices::default() }, FxHashMap::default());
        while model.matrices.shapes.len() < model.states() {
            let done = model.matrices.shapes.len();
            let end = model.states().min(done + JOB * JOBS_AT_ONCE);
            let expand = |first: usize| -> Result<_, SolveError> {
                let mut job = Expansion::new(solver, minds, &numbers);
                (first..end.min(first + JOB))
                    .try_for_each(|state| job.expand((state > 0).then(|| model.keys[state])))?;
                Ok((job.matrices, job.unnumbered))
            };
            for part in parallel::map((done..end).step_by(JOB), expand) {
                let (mut matrices, unnumbered) = part?;
                for (edge, key) in unnumbered {
                    matrices.targets[edge] = *numbers.entry(key).or_insert_with(|| {
                        model.keys.push(key);
                        model.keys.len() as u32 - 1
                    });
                }
                model.matrices.append(&matrices);
                if numbers.len() > most {
                    return Err(too_large(most, "states"));
                } else if model.matrices.targets.len() > most * TRANSITIONS_FOR_A_STATE {
                    return Err(too_large(most * TRANSITIONS_FOR_A_STATE, "transitions"));
                }
            }
            solver.report(false, model.matrices.shapes.len(), model.states())?;
        }
        Ok(model)
    }
}

/// Whether random play alone finds more than `most` states. In a game far past the limit nearly every step reaches a
/// new state, so this rejects it much sooner than a full enumeration would.
fn random_play_meets_more(game: &AnyGame, most: usize) -> bool {
    const STEPS: usize = 20_000;
    let (mut met, mut state, mut rng) = (FxHashSet::default(), game.new_state(), Seed::new(0).rng());
    let (mut actions, mut running) = ([0; 2], false);
    while met.len() <= most {
        let before = met.len();
        for _ in 0..STEPS {
            let turn = if running {
                game.each_due(&state, |agent| actions[agent] = game.legal(&state, agent).pick(&mut rng));
                game.step(&mut state, &actions, &mut rng, &mut ())
            } else {
                game.reset(&mut state, &mut rng)
            };
            running = turn.status == Status::Running;
            if let Some(key) = game.key(&state).filter(|_| running) {
                met.insert(key);
                game.restore(&mut state, key);
            }
        }
        if met.len() - before < STEPS / 4 {
            return false;
        }
    }
    true
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    State(u128),
    End(Outcome),
}

/// One side's choices in a state: one for each legal action, or for a fixed mind a single mixture of actions.
#[derive(Clone, Copy)]
struct Choices {
    count: usize,
    actions: [(Action, f64); Mask::CAPACITY],
    actions_in_each: usize,
}

impl Choices {
    fn iter(&self) -> impl Iterator<Item = &[(Action, f64)]> {
        self.actions.chunks(self.actions_in_each).take(self.count)
    }
}

/// One job's share of the model.
struct Expansion<'a> {
    solver: &'a Solver<'a>,
    minds: [Option<&'a AnyMind>; 2],
    numbers: &'a FxHashMap<u128, u32>,
    state: AnyState,
    branches: Branches,
    outcomes: Vec<(Target, f64)>,
    matrices: Matrices,
    /// The index and the target's key of each edge that leads to a state with no number yet.
    unnumbered: Vec<(usize, u128)>,
}

impl<'a> Expansion<'a> {
    fn new(solver: &'a Solver, minds: [Option<&'a AnyMind>; 2], numbers: &'a FxHashMap<u128, u32>) -> Self {
        let (branches, outcomes, matrices, unnumbered) = Default::default();
        Self {
            solver,
            minds,
            numbers,
            state: solver.game.new_state(),
            branches,
            outcomes,
            matrices,
            unnumbered,
        }
    }

    fn expand(&mut self, key: Option<u128>) -> Result<(), SolveError> {
        let game = self.solver.game;
        let Some(key) = key else {
            self.matrices.begin_state(1, 1);
            self.follow(1.0, |state, branches| game.reset(state, branches))?;
            self.end_cell(0.0);
            return Ok(());
        };
        game.restore(&mut self.state, key);
        let (rows, columns) = (self.choices(0)?, self.choices(1)?);
        self.matrices.begin_state(rows.count, columns.count);
        for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
            let mut reward = 0.0;
            for (first, second) in
                row.iter().flat_map(|first| column.iter().map(move |second| (first, second)))
            {
                reward += self.follow(first.1 * second.1, |state, branches| {
                    game.restore(state, key);
                    game.step(state, &[first.0, second.0], branches, &mut ())
                })?;
            }
            self.end_cell(reward);
        }
        Ok(())
    }

    fn choices(&self, agent: usize) -> Result<Choices, SolveError> {
        let mut choices = Choices { count: 1, actions: [(0, 1.0); Mask::CAPACITY], actions_in_each: 1 };
        if !self.solver.game.due(&self.state).contains(&agent) {
            return Ok(choices);
        }
        let (legal, spec) = (self.solver.game.legal(&self.state, agent), self.solver.game.spec());
        let Some(mind) = self.minds[agent] else {
            choices.actions.iter_mut().zip(legal.iter()).for_each(|(slot, action)| slot.0 = action);
            return Ok(Choices { count: legal.len(), ..choices });
        };
        let chances = &mut [0.0; Mask::CAPACITY][..spec.role_of(agent).actions.len()];
        if !mind.chances(&self.solver.game.view(&self.state, agent), chances) {
            return Err(SolveError::Unsolvable(format!(
                "the mind of `{}` has memory, and the solver takes only minds that choose by the present state",
                spec.factions[agent]
            )));
        }
        let taken = legal.iter().filter(|&action| chances[action] > 0.0);
        choices
            .actions
            .iter_mut()
            .zip(taken.clone())
            .for_each(|(slot, action)| *slot = (action, chances[action]));
        Ok(Choices { actions_in_each: taken.count().max(1), ..choices })
    }

    /// Adds every outcome of `play` to the current cell, and returns their expected reward times `weight`.
    fn follow(
        &mut self,
        weight: f64,
        play: impl Fn(&mut AnyState, &mut Branches) -> Turn,
    ) -> Result<f64, SolveError> {
        let Self { solver, state, outcomes, .. } = self;
        let game = solver.game;
        let (mut reward, mut zero_sum) = (0.0, true);
        self.branches.each(|branches| {
            let running = play(state, branches).status == Status::Running;
            let (chance, rewards) = (weight * branches.chance(), game.rewards(state));
            reward +=
                rewards.get(solver.side).map_or(0.0, |&earned| solver.sign() * chance * f64::from(earned));
            zero_sum &= rewards.get(1).is_none_or(|&second| second == -rewards[0]);
            let target = game
                .key(state)
                .filter(|_| running)
                .map_or_else(|| Target::End(game.outcome(state, solver.side)), Target::State);
            match outcomes.iter_mut().find(|(known, _)| *known == target) {
                Some((_, total)) => *total += chance,
                None => outcomes.push((target, chance)),
            }
        });
        if zero_sum || self.minds[solver.side ^ 1].is_some() {
            return Ok(reward);
        }
        Err(SolveError::Unsolvable(format!(
            "{} is not zero-sum, so it is solved only against a given mind",
            game.spec().name
        )))
    }

    fn end_cell(&mut self, reward: f64) {
        for (target, chance) in self.outcomes.drain(..) {
            let number = match target {
                Target::End(outcome) => FIRST_END + outcome as u32,
                Target::State(key) => self.numbers.get(&key).copied().unwrap_or_else(|| {
                    self.unnumbered.push((self.matrices.targets.len(), key));
                    0
                }),
            };
            self.matrices.targets.push(number);
            self.matrices.chances.push(chance);
        }
        self.matrices.end_cell(reward);
    }
}
