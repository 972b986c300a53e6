//! The single-agent environment.

use super::{Episode, GymError, Ledger, Position, Transition, expect_count};
use crate::{Action, Agent, Game, Mask, Mind, Role, Seed, Status, View};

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
}

impl<G: Game, M: Mind> Env<G, M> {
    /// `seats` has an entry for each agent: the mind that plays it, or `None` for the learner.
    pub fn new(game: G, seats: Vec<Option<M>>) -> Result<Self, GymError> {
        Ok(Self { seating: Seating::new(&game, seats)?, game })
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
        self.seating.reset(&self.game, seed)
    }

    /// Starts the episode of `seed` with this index.
    pub fn reset_to(&mut self, seed: u64, episode: u64) -> Step {
        (self.seating.seed, self.seating.next_episode) = (Seed::new(seed), episode);
        self.reset(None)
    }

    /// Acts for [`agent`](Self::agent), and runs to the learner's next decision.
    pub fn step(&mut self, action: Action) -> Result<Step, GymError> {
        self.seating.check(&self.game, action)?;
        Ok(self.seating.step(&self.game, action))
    }

    /// Like [`step`](Self::step), but takes the action that [`idle`] returns.
    pub fn pause(&mut self) -> Result<Step, GymError> {
        if !self.seating.episode.running() {
            return Err(GymError::NotRunning);
        }
        Ok(self.seating.step(&self.game, idle(self.role(), self.mask())))
    }

    /// Where the episode stands.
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
    seats: Vec<Option<M>>,
    /// How many of the due agents have chosen.
    chosen: usize,
    seed: Seed,
    next_episode: u64,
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
    pub fn new(game: &G, seats: Vec<Option<M>>) -> Result<Self, GymError> {
        let agents = &game.spec().agents;
        expect_count("seats", agents.len(), seats.len())?;
        let mut own = (0..seats.len()).filter(|&agent| seats[agent].is_none());
        let agent = own.clone().find(|&agent| !agents[agent].offered.is_empty()).ok_or(GymError::Seats)?;
        if own.any(|other| agents[other].role != agents[agent].role) {
            return Err(GymError::Seats);
        }
        let (episode, ledger) = (Episode::new(game), Ledger::new(game, 1.0, 0.0));
        Ok(Self { episode, ledger, agent, seats, chosen: 0, seed: Seed::new(0), next_episode: 0 })
    }

    pub fn reset(&mut self, game: &G, seed: Option<u64>) -> Step {
        if let Some(seed) = seed {
            (self.seed, self.next_episode) = (Seed::new(seed), 0);
        }
        self.episode.start(game, self.seed.child(self.next_episode));
        self.next_episode += 1;
        self.seats.iter_mut().flatten().for_each(Mind::reset);
        self.ledger.clear();
        self.chosen = 0;
        self.advance(game);
        self.report(Transition { reward: 0.0, ticks: self.episode.position().clock, discount: 1.0 })
    }

    #[inline]
    pub fn check(&self, game: &G, action: Action) -> Result<(), GymError> {
        if !self.episode.running() {
            return Err(GymError::NotRunning);
        }
        let legal = game.legal(self.episode.state(), self.agent).contains(action);
        if legal { Ok(()) } else { Err(GymError::Illegal { agent: self.agent, action }) }
    }

    #[inline]
    pub fn step(&mut self, game: &G, action: Action) -> Step {
        let actor = self.agent;
        self.ledger.reopen(game, self.episode.position(), actor);
        self.episode.choose(actor, action);
        self.chosen += 1;
        self.advance(game);
        self.conclude(game, actor)
    }

    /// Closes the account of `actor`, and returns the result of its last decision.
    #[inline]
    pub fn conclude(&mut self, game: &G, actor: Agent) -> Step {
        let transition = self.ledger.close(game, self.episode.position(), actor).unwrap_or_default();
        self.report(transition)
    }

    /// The opponent's mind, if the game has exactly two agents and that mind is memoryless.
    pub fn memoryless_foe(&mut self) -> Option<&mut M> {
        let [first, second] = &mut self.seats[..] else { return None };
        first.as_mut().or(second.as_mut()).filter(|mind| mind.is_memoryless())
    }

    /// Lets the other minds play until one of the learner's agents is due or the episode is over.
    #[inline]
    fn advance(&mut self, game: &G) {
        while self.episode.running() {
            while let Some(&agent) = game.due(self.episode.state()).get(self.chosen) {
                let Some(mind) = &mut self.seats[agent] else {
                    self.agent = agent;
                    return;
                };
                self.episode.consult(game, agent, mind);
                self.chosen += 1;
            }
            self.episode.step(game, &mut ());
            self.ledger.record(game, self.episode.position());
            self.chosen = 0;
        }
        self.hand_over_to_a_survivor(game);
    }

    /// Switches to a living agent of the learner's faction if there is one, because the last observation of a truncated
    /// episode is used for bootstrapping.
    fn hand_over_to_a_survivor(&mut self, game: &G) {
        let spec = game.spec();
        let own = spec.members(spec.agents[self.agent].faction).filter(|&agent| self.seats[agent].is_none());
        let survivor =
            [self.agent].into_iter().chain(own).find(|&agent| game.active(self.episode.state(), agent));
        self.agent = survivor.unwrap_or(self.agent);
    }

    #[inline]
    fn report(&self, Transition { reward, ticks, discount }: Transition) -> Step {
        let status = self.episode.position().status;
        Step {
            reward,
            ticks,
            discount,
            terminated: status == Status::Ended,
            truncated: status == Status::CutOff,
        }
    }
}
