//! The multi-agent environment.

use super::{Episode, GymError, Ledger, Transition, expect_count};
use crate::{Action, Agent, Game, Mask, Seed, Spec, Status, View};

/// An environment in which the caller controls every agent. A step takes an action for each agent that is due, and runs
/// until some agent is due again.
#[derive(Clone)]
pub struct MultiEnv<G: Game> {
    game: G,
    episode: Episode<G::State>,
    ledger: Ledger,
    transitions: Vec<(Agent, Transition)>,
    seed: Seed,
    next_episode: u64,
}

impl<G: Game> MultiEnv<G> {
    /// Wraps a game. Call [`reset`](Self::reset) first.
    pub fn new(game: G) -> Self {
        let (episode, ledger) = (Episode::new(&game), Ledger::new(&game, 1.0, 0.0));
        let transitions = Vec::with_capacity(game.spec().agents.len());
        Self { game, episode, ledger, transitions, seed: Seed::new(0), next_episode: 0 }
    }

    /// Sets the discount per tick and the shaping weight; see [`Ledger::new`]. By default rewards are neither
    /// discounted nor shaped.
    #[must_use]
    pub fn with_rewards(mut self, discount: f64, shaping: f32) -> Self {
        self.ledger = Ledger::new(&self.game, discount, shaping);
        self
    }

    /// Starts the first episode of `seed`, or with `None` the next episode of the last seed.
    pub fn reset(&mut self, seed: Option<u64>) -> Status {
        if let Some(seed) = seed {
            (self.seed, self.next_episode) = (Seed::new(seed), 0);
        }
        self.episode.start(&self.game, self.seed.child(self.next_episode));
        self.next_episode += 1;
        self.ledger.clear();
        self.settle()
    }

    /// Takes one action for each agent in [`due`](Self::due), in that order.
    pub fn step(&mut self, actions: &[Action]) -> Result<Status, GymError> {
        if !self.episode.running() {
            return Err(GymError::NotRunning);
        }
        expect_count("actions", self.due().len(), actions.len())?;
        for (place, &action) in actions.iter().enumerate() {
            let agent = self.due()[place];
            if !self.mask(agent).contains(action) {
                return Err(GymError::Illegal { agent, action });
            }
            self.episode.choose(agent, action);
        }
        self.episode.step(&self.game, &mut ());
        self.ledger.record(&self.game, self.episode.position());
        Ok(self.settle())
    }

    fn settle(&mut self) -> Status {
        let Self { game, episode, ledger, transitions, .. } = self;
        transitions.clear();
        if episode.running() {
            let due = game.due(episode.state()).iter();
            transitions.extend(
                due.filter_map(|&agent| Some((agent, ledger.reopen(game, episode.position(), agent)?))),
            );
        } else {
            let all = 0..game.spec().agents.len();
            transitions.extend(
                all.filter_map(|agent| Some((agent, ledger.close(game, episode.position(), agent)?))),
            );
        }
        episode.position().status
    }

    /// The agents that must act now.
    pub fn due(&self) -> &[Agent] {
        self.game.due(self.episode.state())
    }

    /// The transitions that the last step closed: those of the agents now due or, when the episode
    /// is over, of everyone who acted, the dead included.
    pub fn transitions(&self) -> &[(Agent, Transition)] {
        &self.transitions
    }

    /// A due agent's legal actions.
    pub fn mask(&self, agent: Agent) -> Mask {
        self.view(agent).legal()
    }

    /// A view that reads a due agent's senses individually.
    pub fn view(&self, agent: Agent) -> impl View {
        self.game.view(self.episode.state(), agent)
    }

    /// Writes all of a due agent's senses into `observation`, whose length is its role's
    /// [`observation_size`](crate::Role::observation_size).
    pub fn observe(&self, agent: Agent, observation: &mut [f32]) -> Result<(), GymError> {
        expect_count("observation values", self.spec().role_of(agent).observation_size(), observation.len())?;
        self.game.observe(self.episode.state(), agent, observation);
        Ok(())
    }

    /// The ticks since the episode began.
    pub fn clock(&self) -> u64 {
        self.episode.position().clock
    }

    /// The game's agents, senses and actions.
    pub fn spec(&self) -> &Spec {
        self.game.spec()
    }
}
