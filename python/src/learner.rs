//! One game from a learner's side. The single and the vector environment are both built on it.

use crate::errors::{InputError, in_space, not_running};
use crate::history::{History, replay_turn};
use crate::setup::{Origin, Setup};
use hexgym::env::gym::{Env, Step};
use hexgym::env::{Action, Agent, AnyGame, Game, Mask, Status};
use hexgym::minds::AnyMind;
use pyo3::prelude::*;
use pyo3::types::PyType;

/// The result of `__reduce__`: a class, its constructor's arguments, and its state.
pub type Reduced<'py, Arguments, State> = (Bound<'py, PyType>, Arguments, State);

#[derive(Clone)]
pub struct Learner {
    pub env: Env<AnyGame, AnyMind>,
    origin: Origin,
    /// The caller's actions in this episode, which pickling and the step limit use.
    taken: Vec<u8>,
    /// See [`History::old_turns`].
    old_turns: u64,
    pub now: LearnerPosition,
}

/// Everything that a step reports to the caller, except the observation.
#[derive(Clone, Copy)]
pub struct LearnerPosition {
    pub agent: Agent,
    /// The action mask. It is never empty: a terminal state keeps the previous mask.
    pub legal: Mask,
    /// The result of the last reset or step. It is `None` before the first reset, and after a mind has failed.
    pub last: Option<Step>,
    /// Whether the last action was illegal.
    pub illegal: bool,
}

impl LearnerPosition {
    #[inline]
    pub fn over(&self) -> bool {
        self.last.is_some_and(|step| step.done())
    }

    /// Validates an action for [`Learner::step`]. It must be in the action space, and an episode must be running.
    /// An illegal action is an error only in a strict environment.
    #[inline]
    pub fn check(
        &self,
        setup: &Setup,
        action: i64,
        count: usize,
        whose: impl FnOnce() -> String,
    ) -> PyResult<Action> {
        let action = in_space(action, count, whose)?;
        if self.last.is_none() || self.over() {
            Err(not_running())
        } else if !self.legal.contains(action) {
            setup.object_to(self.agent, action, self.legal).map(|()| action)
        } else {
            Ok(action)
        }
    }
}

impl Learner {
    pub fn new(setup: &Setup) -> PyResult<Self> {
        let env = Env::new(setup.game.clone(), setup.seats.clone())
            .map_err(|error| InputError::new_err(error.to_string()))?;
        let (agent, env) = (env.agent(), env.with_rewards(setup.discount, setup.shaping));
        let now = LearnerPosition {
            agent,
            legal: setup.game.spec().agents[agent].offered,
            last: None,
            illegal: false,
        };
        Ok(Self { env, origin: Origin::default(), taken: Vec::new(), old_turns: 0, now })
    }

    pub fn reset(&mut self, seed: Option<u64>) -> PyResult<()> {
        let (env, mut step) = (&mut self.env, Step::default());
        self.now.last = None;
        self.origin.advance(seed, |Origin { seed, episode }| {
            step = env.reset_to(seed, episode);
            !step.done()
        })?;
        self.begin(step);
        Ok(())
    }

    fn begin(&mut self, step: Step) {
        self.taken.clear();
        self.old_turns = 0;
        self.now = LearnerPosition {
            agent: self.env.agent(),
            legal: self.env.mask(),
            last: Some(step),
            illegal: false,
        };
    }

    #[inline]
    pub fn step(&mut self, action: Action) {
        let (env, now) = (&mut self.env, &mut self.now);
        self.taken.push(action as u8);
        (now.last, now.illegal) = (None, !now.legal.contains(action));
        now.last = if now.illegal { env.pause() } else { env.step(action) }.ok();
        let legal = if env.position().status == Status::Ended { Mask::EMPTY } else { env.mask() };
        (now.agent, now.legal) = (env.agent(), if legal.is_empty() { now.legal } else { legal });
    }

    /// Truncates the episode once it has had `most_steps` steps, as Gymnasium's `TimeLimit` does.
    #[inline]
    pub fn limit_to(&mut self, most_steps: Option<usize>) {
        if most_steps.is_some_and(|most| self.taken.len() >= most) {
            self.now.last.iter_mut().for_each(|step| step.truncated = true);
        }
    }

    #[inline]
    pub fn observe(&self, game: &AnyGame, observation: &mut [f32]) {
        game.observe(&self.env.position().state, self.now.agent, observation);
    }

    /// The history to pickle, or `None` if no episode has begun.
    pub fn history(&self) -> Option<History> {
        self.now.last.map(|_| History {
            origin: self.origin,
            taken: self.taken.clone(),
            old_turns: self.old_turns,
        })
    }

    /// Restores a pickled state by replaying its history.
    pub fn relive(&mut self, game: &AnyGame, history: Option<History>) {
        let Some(History { origin, taken, old_turns }) = history else { return };
        self.origin = origin;
        let step = replay_turn(game, 0, old_turns, || self.env.reset_to(origin.seed, origin.episode));
        self.begin(step);
        for (turn, action) in (1..).zip(taken) {
            replay_turn(game, turn, old_turns, || self.step(action.into()));
        }
        self.old_turns = old_turns.min(self.taken.len() as u64 + 1);
    }
}
