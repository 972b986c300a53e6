//! One game from a learner's side. The single and the vector environment are both made of these.

use crate::errors::{InputError, illegal, in_space, not_running};
use crate::setup::{Origin, Setup};
use hexgym::env::gym::{Env, Step};
use hexgym::env::{Action, Agent, AnyGame, Game, Mask, Status};
use hexgym::minds::AnyMind;
use pyo3::prelude::*;
use pyo3::types::PyType;

/// A seed, an episode, and the actions taken in it. Playing them again gives the same game.
pub type History = Option<(u64, u64, Vec<u8>)>;

/// What `__reduce__` gives: a class, the arguments that make one, and its state.
pub type Reduced<'py, Arguments, State> = (Bound<'py, PyType>, Arguments, State);

#[derive(Clone)]
pub struct Learner {
    pub env: Env<AnyGame, AnyMind>,
    origin: Origin,
    taken: Vec<u8>,
    pub now: Standing,
}

/// All that the caller is told but the observation.
#[derive(Clone, Copy)]
pub struct Standing {
    pub agent: Agent,
    /// Never empty, even when the episode is over.
    pub legal: Mask,
    /// What came of the last reset or action. `None` before the first, and after a mind has failed.
    pub last: Option<Step>,
    /// The last action was not legal.
    pub illegal: bool,
}

impl Standing {
    #[inline]
    pub fn over(&self) -> bool {
        self.last.is_some_and(|step| step.done())
    }

    /// Refuses what [`Learner::step`] must not be given.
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
        } else if setup.strict && !self.legal.contains(action) {
            Err(illegal(setup.game.spec(), self.agent, action, self.legal))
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
        let now =
            Standing { agent, legal: setup.game.spec().agents[agent].offered, last: None, illegal: false };
        Ok(Self { env, origin: Origin::default(), taken: Vec::new(), now })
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
        self.now =
            Standing { agent: self.env.agent(), legal: self.env.mask(), last: Some(step), illegal: false };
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

    #[inline]
    pub fn observe(&self, game: &AnyGame, observation: &mut [f32]) {
        game.observe(&self.env.position().state, self.now.agent, observation);
    }

    pub fn history(&self) -> History {
        self.now.last.map(|_| (self.origin.seed, self.origin.episode, self.taken.clone()))
    }

    pub fn relive(&mut self, history: History) {
        let Some((seed, episode, taken)) = history else { return };
        self.origin = Origin { seed, episode };
        let step = self.env.reset_to(seed, episode);
        self.begin(step);
        taken.into_iter().for_each(|action| self.step(action.into()));
    }
}
