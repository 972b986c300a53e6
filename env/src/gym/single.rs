//! The single-agent environment.

use super::{Episode, GymError, Ledger, Origin, Position, Seats, Transition, expect_count};
use crate::{Action, Agent, Game, Mask, Mind, Questions, Role, Status, View};

/// The result of one call of [`Env::reset`] or [`Env::step`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The reward that the acting agent's faction has earned since the action.
    pub reward: f32,
    /// The ticks that passed.
    pub ticks: u64,
    /// What the next state's value is multiplied by: `discount ^ ticks`, or 0 once terminated.
    pub discount: f32,
    /// The rules ended the episode.
    pub terminated: bool,
    /// A time limit stopped the episode: bootstrap from the last observation.
    pub truncated: bool,
}

impl Step {
    #[inline]
    pub(super) fn of(Transition { reward, ticks, discount }: Transition, status: Status) -> Self {
        Self {
            reward,
            ticks,
            discount,
            terminated: status == Status::Ended,
            truncated: status == Status::CutOff,
        }
    }

    /// Whether the episode is over, for either reason.
    #[inline]
    #[must_use]
    pub fn done(&self) -> bool {
        self.terminated || self.truncated
    }
}

/// An environment for one learner. A step runs to the learner's next decision, while minds play the other agents.
///
/// The learner may control several agents, such as a whole faction. Each step then decides for one of them, and no
/// ticks pass between agents that are due together.
#[derive(Clone)]
pub struct Env<G: Game, M> {
    game: G,
    seating: Seating<G, M>,
    origin: Origin,
}

impl<G: Game, M: Mind> Env<G, M> {
    /// `seats` has an entry for each agent: the mind that plays it, or `None` for the learner.
    pub fn new(game: G, seats: Vec<Option<M>>) -> Result<Self, GymError> {
        Ok(Self { seating: Seating::new(&game, seats.into())?, game, origin: Origin::default() })
    }

    /// Sets the discount per tick and the shaping weight; see [`Ledger::new`]. By default rewards are neither
    /// discounted nor shaped.
    #[must_use]
    pub fn with_rewards(mut self, discount: f64, shaping: f32) -> Self {
        self.seating.ledger = Ledger::new(&self.game, discount, shaping);
        self
    }

    /// Starts the first episode of `seed`, or with `None` the next episode of the last seed.
    pub fn reset(&mut self, seed: Option<u64>) -> Step {
        let Origin { seed, episode } = self.origin.next(seed);
        self.reset_to(seed, episode)
    }

    /// Starts the episode of `seed` with this index.
    pub fn reset_to(&mut self, seed: u64, episode: u64) -> Step {
        self.origin = Origin { seed, episode };
        self.seating.start(&self.game, self.origin)
    }

    /// Acts for [`agent`](Self::agent), and runs to the learner's next decision.
    pub fn step(&mut self, action: Action) -> Result<Step, GymError> {
        if !self.seating.episode.running() {
            return Err(GymError::NotRunning);
        } else if !self.mask().contains(action) {
            return Err(GymError::Illegal { agent: self.agent(), action });
        }
        Ok(self.seating.step(&self.game, action))
    }

    /// Like [`step`](Self::step), but takes the action that [`idle`] returns.
    pub fn pause(&mut self) -> Result<Step, GymError> {
        if !self.seating.episode.running() {
            return Err(GymError::NotRunning);
        }
        Ok(self.seating.step(&self.game, idle(self.role(), self.mask())))
    }

    /// The episode's current state, status and clock.
    pub fn position(&self) -> &Position<G::State> {
        self.seating.episode.position()
    }

    /// The agent that the learner decides for now.
    pub fn agent(&self) -> Agent {
        self.seating.agent
    }

    /// The legal actions.
    pub fn mask(&self) -> Mask {
        self.view().legal()
    }

    /// A view that reads the current agent's senses individually.
    pub fn view(&self) -> impl View {
        self.game.view(self.seating.episode.state(), self.agent())
    }

    /// Writes all the senses into `observation`, whose length is [`Role::observation_size`].
    pub fn observe(&self, observation: &mut [f32]) -> Result<(), GymError> {
        expect_count("observation values", self.role().observation_size(), observation.len())?;
        self.game.observe(self.seating.episode.state(), self.agent(), observation);
        Ok(())
    }

    /// The names of the learner's senses and actions.
    pub fn role(&self) -> &Role {
        self.game.spec().role_of(self.agent())
    }
}

/// The action of an agent that has not chosen one: its role's [`pause`](Role::pause), or its first legal action if the
/// role has no pause.
#[must_use]
pub fn idle(role: &Role, legal: Mask) -> Action {
    role.pause.or(legal.iter().next()).unwrap_or(0)
}

/// Every part of an [`Env`] except the game, so that the vector environment can share one game among many.
pub(super) struct Seating<G: Game, M> {
    pub episode: Episode<G::State>,
    pub ledger: Ledger,
    pub agent: Agent,
    pub seats: Seats<M>,
    /// How many of the due agents have chosen.
    chosen: usize,
}

impl<G: Game, M: Clone> Clone for Seating<G, M> {
    fn clone(&self) -> Self {
        Self {
            episode: self.episode.clone(),
            ledger: self.ledger.clone(),
            seats: self.seats.clone(),
            ..*self
        }
    }
}

impl<G: Game, M: Mind> Seating<G, M> {
    pub fn new(game: &G, seats: Seats<M>) -> Result<Self, GymError> {
        let agents = &game.spec().agents;
        expect_count("seats", agents.len(), seats.len())?;
        let mut own = (0..seats.len()).filter(|&agent| seats[agent].is_none());
        let agent = own.clone().find(|&agent| !agents[agent].offered.is_empty()).ok_or(GymError::Seats)?;
        if own.any(|other| agents[other].role != agents[agent].role) {
            return Err(GymError::Seats);
        }
        let (episode, ledger) = (Episode::new(game), Ledger::new(game, 1.0, 0.0));
        Ok(Self { episode, ledger, agent, seats, chosen: 0 })
    }

    pub fn start(&mut self, game: &G, origin: Origin) -> Step {
        self.episode.start(game, origin.seed());
        self.seats.start(origin.seed());
        self.ledger.clear();
        self.chosen = 0;
        while self.proceed(game) {}
        self.hand_over_to_a_survivor(game);
        let Position { clock, status, .. } = *self.episode.position();
        Step::of(Transition { reward: 0.0, ticks: clock, discount: 1.0 }, status)
    }

    #[inline]
    pub fn step(&mut self, game: &G, action: Action) -> Step {
        let actor = self.agent;
        self.begin_step(game, action).unwrap_or_else(|| {
            while self.proceed(game) {}
            self.end_step(game, actor)
        })
    }

    /// Takes the learner's action. Returns the step if that is all of it. Otherwise [`proceed`](Self::proceed) and
    /// [`end_step`](Self::end_step) must follow.
    #[inline]
    pub fn begin_step(&mut self, game: &G, action: Action) -> Option<Step> {
        self.episode.choose(self.agent, action);
        self.chosen += 1;
        if let Some(&next) = game.due(self.episode.state()).get(self.chosen)
            && self.seats[next].is_none()
        {
            // No time passes before the next of the learner's agents chooses, so there is nothing to account for.
            self.agent = next;
            return Some(Step { discount: 1.0, ..Step::default() });
        }
        self.ledger.reopen(game, self.episode.position(), self.agent);
        None
    }

    /// Adds the decisions that the minds are about to make to `questions`.
    pub fn pose(&mut self, game: &G, questions: &mut Questions) {
        let state = self.episode.state();
        self.seats.pose(game, state, &game.due(state)[self.chosen..], questions);
    }

    /// Lets the minds that are due choose, and runs the rules once. Returns false instead if one of the learner's agents
    /// must choose first, or the episode is over.
    #[inline]
    pub fn proceed(&mut self, game: &G) -> bool {
        if !self.episode.running() {
            return false;
        }
        while let Some(&agent) = game.due(self.episode.state()).get(self.chosen) {
            let Some(mind) = &mut self.seats[agent] else {
                self.agent = agent;
                return false;
            };
            self.episode.consult(game, agent, |at, rng| mind.act(&game.view(&at.state, agent), rng));
            self.chosen += 1;
        }
        self.episode.step(game, &mut ());
        self.ledger.record(game, self.episode.position());
        self.seats.report(game, self.episode.position());
        self.chosen = 0;
        true
    }

    /// Closes the step in which `actor` acted.
    #[inline]
    pub fn end_step(&mut self, game: &G, actor: Agent) -> Step {
        self.hand_over_to_a_survivor(game);
        let transition = self.ledger.close(game, self.episode.position(), actor).unwrap_or_default();
        Step::of(transition, self.episode.position().status)
    }

    /// Once the episode is over, switches to a living agent of the learner's faction if there is one, because the last
    /// observation of a truncated episode is used for bootstrapping.
    #[inline]
    fn hand_over_to_a_survivor(&mut self, game: &G) {
        if self.episode.running() {
            return;
        }
        let spec = game.spec();
        let own = spec.members(spec.agents[self.agent].faction).filter(|&agent| self.seats[agent].is_none());
        let survivor =
            [self.agent].into_iter().chain(own).find(|&agent| game.active(self.episode.state(), agent));
        self.agent = survivor.unwrap_or(self.agent);
    }
}
