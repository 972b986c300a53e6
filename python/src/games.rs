//! Wraps a block of up to 64 games with what Gymnasium needs: a history to pickle, a step limit, and tolerance of
//! illegal actions. The single and the vector environment are both built on it.

use crate::errors::{InputError, in_space, no_decision, not_running};
use crate::history::{History, replay_turn};
use crate::picture::Shown;
use crate::setup::Setup;
use hexgym::env::gym::GameBlock;
use hexgym::env::simd::{LANES, each_lane};
use hexgym::env::{Action, AnyGame, Game, Role};
use hexgym::minds::AnyMind;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// Fields and methods hold a set of games as a `u64`, in which bit `i` stands for game `i`.
#[derive(Clone)]
pub struct Games {
    pub block: GameBlock<AnyGame, AnyMind>,
    /// The games that have been reset, and in which no mind has raised an exception since.
    begun: u64,
    /// The actions that `accept` took for the next step.
    actions: [Action; LANES],
    /// The games whose last action was illegal.
    pub illegal: u64,
    /// The caller's actions in each game's episode, which pickling and the step limit use.
    taken: Vec<Vec<u8>>,
    /// See [`History::old_turns`].
    old_turns: Vec<u64>,
}

impl Games {
    /// Divides `count` games into blocks.
    pub fn new(setup: &Setup, count: usize) -> PyResult<Vec<Self>> {
        let blocks = GameBlock::for_games(&setup.game, setup.seats.clone(), count);
        let wrap = |mut block: GameBlock<_, _>| {
            block.set_rewards(&setup.game, setup.discount, setup.shaping);
            block.keep_last_states();
            let (taken, old_turns) = (vec![Vec::new(); block.origins.len()], vec![0; block.origins.len()]);
            Self { block, begun: 0, actions: [0; LANES], illegal: 0, taken, old_turns }
        };
        Ok(blocks.map_err(|error| InputError::new_err(error.to_string()))?.into_iter().map(wrap).collect())
    }

    pub fn count(&self) -> usize {
        self.taken.len()
    }

    pub fn role<'a>(&self, setup: &'a Setup) -> &'a Role {
        setup.game.spec().role_of(self.block.results.agents[0])
    }

    /// Resets the chosen games. Each starts the first episode of `seed(index)` or, if that is `None`, its next episode.
    pub fn reset(
        &mut self,
        game: &AnyGame,
        chosen: u64,
        seed: impl Fn(usize) -> Option<u64>,
    ) -> PyResult<()> {
        for index in each_lane(chosen) {
            self.block.origins[index] = self.block.origins[index].next(seed(index));
        }
        self.start(game, chosen)
    }

    fn start(&mut self, game: &AnyGame, chosen: u64) -> PyResult<()> {
        (self.begun, self.illegal) = (self.begun & !chosen, self.illegal & !chosen);
        self.block.start(game, chosen).map_err(no_decision)?;
        self.begun |= chosen;
        for index in each_lane(chosen) {
            self.taken[index].clear();
            self.old_turns[index] = 0;
        }
        Ok(())
    }

    /// Checks and stores an action for each game. Each must be in the action space, and each game must be running or,
    /// if `restart` is set, may be over. An illegal action is an error only in a strict environment. `whose` names a
    /// game in error messages.
    pub fn accept(
        &mut self,
        setup: &Setup,
        actions: &[i64],
        restart: bool,
        whose: impl Fn(usize) -> String,
    ) -> PyResult<()> {
        self.actions.iter_mut().zip(actions).for_each(|(own, &action)| *own = action as Action);
        let (results, count) = (&self.block.results, self.role(setup).actions.len());
        let to_check = self.block.illegal(&self.actions[..actions.len()]) | results.over() | !self.begun;
        for index in each_lane(to_check & self.block.all()) {
            let action = in_space(actions[index], count, || whose(index))?;
            if self.begun >> index & 1 == 0 {
                return Err(not_running());
            } else if results.over() >> index & 1 == 0 {
                setup.object_to(results.agents[index], action, results.legal[index])?;
            } else if !restart {
                return Err(PyRuntimeError::new_err(format!("{} is over: reset it", whose(index))));
            }
        }
        Ok(())
    }

    /// Takes the accepted actions in the games `moving`. An episode is truncated once it has had `most_steps`, as in
    /// Gymnasium's `TimeLimit`.
    pub fn step(&mut self, game: &AnyGame, moving: u64, most_steps: Option<usize>) {
        let actions = &self.actions[..self.taken.len()];
        self.illegal = self.illegal & !moving | self.block.illegal(actions) & moving;
        each_lane(moving).for_each(|index| self.taken[index].push(actions[index] as u8));
        // The games are marked as not running during the step, so that they stay so if a mind raises an exception.
        self.begun &= !moving;
        self.block.step(game, actions, moving, self.illegal);
        self.begun |= moving;
        if let Some(most) = most_steps {
            let stopped = each_lane(moving).filter(|&index| self.taken[index].len() >= most);
            stopped.for_each(|index| self.block.results.truncated |= 1 << index);
        }
    }

    /// Writes every game's observation.
    pub fn observe(&self, game: &AnyGame, observations: &mut [f32]) -> PyResult<()> {
        if self.begun != self.block.all() {
            return Err(not_running());
        }
        self.block.observe(game, self.begun, observations);
        Ok(())
    }

    /// One game as a global state vector, as text or as pixels, when `form` is `state`, `ansi` or `rgb_array`.
    pub fn show<'py>(
        &self,
        py: Python<'py>,
        setup: &Setup,
        index: usize,
        form: &str,
    ) -> PyResult<Bound<'py, PyAny>> {
        if self.begun >> index & 1 == 0 {
            return Err(not_running());
        }
        self.block.look_at(&setup.game, index, |at| Shown { setup, state: &at.state }.as_form(py, form))
    }

    /// A game's history to pickle, or `None` if no episode has begun.
    pub fn history(&self, index: usize) -> Option<History> {
        let (origin, old_turns) = (self.block.origins[index], self.old_turns[index]);
        (self.begun >> index & 1 == 1).then(|| History {
            origin,
            taken: self.taken[index].clone(),
            old_turns,
        })
    }

    /// Restores a pickled game by replaying its history.
    pub fn replay(
        &mut self,
        game: &AnyGame,
        index: usize,
        history: Option<History>,
        most_steps: Option<usize>,
    ) -> PyResult<()> {
        let Some(History { origin, taken, old_turns }) = history else { return Ok(()) };
        self.block.origins[index] = origin;
        replay_turn(game, 0, old_turns, || self.start(game, 1 << index))?;
        for (turn, action) in (1..).zip(taken) {
            if self.block.results.over() >> index & 1 == 0 {
                self.actions[index] = action.into();
                replay_turn(game, turn, old_turns, || self.step(game, 1 << index, most_steps));
            }
        }
        self.old_turns[index] = old_turns.min(self.taken[index].len() as u64 + 1);
        Ok(())
    }
}
