//! One game from a learner's side. The single and the vector environment are both made of these.

use crate::errors::{exception, illegal, in_space, not_running};
use crate::setup::{Origin, Setup};
use hexgym::env::gym::{Env, Step};
use hexgym::env::input::InputError;
use hexgym::env::{Action, AnyGame, Game, Mask, Status};
use hexgym::minds::AnyMind;
use pyo3::prelude::*;

/// A seed, an episode, and the actions taken in it. Playing them again gives the same game.
pub type History = Option<(u64, u64, Vec<u8>)>;

#[derive(Clone)]
pub struct Learner {
    pub env: Env<AnyGame, AnyMind>,
    origin: Origin,
    taken: Vec<u8>,
    /// Never empty, even when the episode is over.
    pub legal: Mask,
    /// What came of the last reset or action. `None` before the first, and after a mind has failed.
    pub last: Option<Step>,
    /// The last action was not legal.
    pub illegal: bool,
}

impl Learner {
    pub fn new(setup: &Setup) -> PyResult<Self> {
        let env = Env::new(setup.game.clone(), setup.seats.clone())
            .map_err(|error| exception(InputError::new(error.to_string())))?;
        let legal = setup.game.spec().agents[env.agent()].offered;
        let env = env.with_rewards(setup.discount, setup.shaping);
        Ok(Self { env, origin: Origin::default(), taken: Vec::new(), legal, last: None, illegal: false })
    }

    #[inline]
    pub fn running(&self) -> bool {
        self.last.is_some_and(|step| !step.done())
    }

    pub fn reset(&mut self, seed: Option<u64>) -> PyResult<()> {
        let (env, mut step) = (&mut self.env, Step::default());
        self.last = None;
        self.origin.advance(seed, |Origin { seed, episode }| {
            step = env.reset_to(seed, episode);
            !step.done()
        })?;
        self.begin(step);
        Ok(())
    }

    fn begin(&mut self, step: Step) {
        self.taken.clear();
        (self.legal, self.last, self.illegal) = (self.env.mask(), Some(step), false);
    }

    /// Refuses what [`step`](Self::step) must not be given.
    #[inline]
    pub fn check(
        &self,
        setup: &Setup,
        action: i64,
        count: usize,
        whose: impl FnOnce() -> String,
    ) -> PyResult<()> {
        let action = in_space(action, count, whose)?;
        if !self.running() {
            Err(not_running())
        } else if setup.strict && !self.legal.contains(action) {
            Err(illegal(setup.game.spec(), self.env.agent(), action, self.legal))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn step(&mut self, action: Action) {
        self.taken.push(action as u8);
        (self.last, self.illegal) = (None, !self.legal.contains(action));
        self.last = if self.illegal { self.env.pause() } else { self.env.step(action) }.ok();
        let legal = if self.env.position().status == Status::Ended { Mask::EMPTY } else { self.env.mask() };
        self.legal = if legal.is_empty() { self.legal } else { legal };
    }

    #[inline]
    pub fn observe(&self, game: &AnyGame, observation: &mut [f32]) {
        game.observe(&self.env.position().state, self.env.agent(), observation);
    }

    pub fn history(&self) -> History {
        self.last.map(|_| (self.origin.seed, self.origin.episode, self.taken.clone()))
    }

    pub fn relive(&mut self, history: History) {
        let Some((seed, episode, taken)) = history else { return };
        self.origin = Origin { seed, episode };
        let step = self.env.reset_to(seed, episode);
        self.begin(step);
        taken.into_iter().for_each(|action| self.step(action.into()));
    }
}

/// Each of `count` actions as 1 if it is in `legal`, and else 0.
#[inline]
pub fn write_mask(legal: Mask, mask: &mut [i8]) {
    let mut flags = [false; Mask::CAPACITY + 1];
    legal.write_flags(&mut flags[..mask.len().min(Mask::CAPACITY)]);
    mask.iter_mut().zip(flags).for_each(|(value, flag)| *value = flag.into());
}
