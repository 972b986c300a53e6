//! The multi-agent environment.

use super::{Episode, GymError, Ledger, Origin, Position, Seats, Transition, expect_count, idle};
use crate::{Action, Agent, Game, Mask, Mind, Questions, Random, Spec, Status, View};

/// An environment in which the caller controls several agents, and by default every one. A step takes an action for
/// each of them that is due, and runs until one of them is due again.
#[derive(Clone)]
pub struct MultiEnv<G: Game, M = Random> {
    game: G,
    seats: Seats<M>,
    origin: Origin,
    episode: Episode<G::State>,
    /// The length of every step in ticks, or `None` if a step runs until one of the caller's agents is due.
    ticks: Option<u64>,
    /// The game jumps from event to event, so it can overshoot the end of a step of fixed length. This holds the
    /// position before the jump, which the caller is shown until its clock catches up.
    before_overshoot: Option<Position<G::State>>,
    /// The clock at the start of the current step.
    step_start: u64,
    due: Vec<Agent>,
    /// Slot 0 accumulates each agent's reward from one of its decisions to the next. Slot 1 accumulates each faction's
    /// reward over one step of this environment.
    ledger: Ledger,
    transitions: Vec<(Agent, Transition)>,
    /// For each faction, the agent whose account in slot 1 collects that faction's reward. It is `None` if the caller
    /// controls nobody in the faction.
    representatives: Vec<Option<Agent>>,
    faction_transitions: Vec<Transition>,
}

impl<G: Game> MultiEnv<G> {
    /// Wraps a game, with the caller in every seat. Call [`reset`](Self::reset) first.
    pub fn new(game: G) -> Self {
        let seats = vec![None; game.spec().agents.len()];
        Self::seated(game, seats.into(), None)
    }
}

impl<G: Game, M: Mind> MultiEnv<G, M> {
    /// With `ticks`, every step lasts that many ticks, and the caller's agents that become due during a step [`idle`]
    /// until it ends.
    #[doc(hidden)]
    pub fn seated(game: G, seats: Seats<M>, ticks: Option<u64>) -> Self {
        let spec = game.spec();
        let representative = |faction| spec.members(faction).find(|&agent| seats[agent].is_none());
        Self {
            origin: Origin::default(),
            episode: Episode::new(&game),
            ticks,
            before_overshoot: None,
            step_start: 0,
            due: Vec::with_capacity(seats.len()),
            ledger: Ledger::new(&game, 1.0, 0.0).with_slots(2),
            transitions: Vec::with_capacity(seats.len()),
            representatives: (0..spec.factions.len()).map(representative).collect(),
            faction_transitions: vec![Transition::default(); spec.factions.len()],
            seats,
            game,
        }
    }

    /// Sets the discount per tick and the shaping weight; see [`Ledger::new`]. By default rewards are neither
    /// discounted nor shaped.
    #[must_use]
    pub fn with_rewards(mut self, discount: f64, shaping: f32) -> Self {
        self.ledger = Ledger::new(&self.game, discount, shaping).with_slots(2);
        self
    }

    /// Starts the first episode of `seed`, or with `None` the next episode of the last seed.
    pub fn reset(&mut self, seed: Option<u64>) -> Status {
        self.start(self.origin.next(seed))
    }

    /// Starts an episode, and runs it to the caller's first decision.
    #[doc(hidden)]
    pub fn start(&mut self, origin: Origin) -> Status {
        (self.origin, self.before_overshoot) = (origin, None);
        self.episode.start(&self.game, origin.seed());
        self.seats.start(origin.seed());
        (0..2).for_each(|slot| self.ledger.slot(slot).clear());
        while self.only_minds_are_due() {
            self.advance(&mut |_| None);
            self.record();
        }
        let ticks = self.clock();
        self.faction_transitions.fill(Transition { reward: 0.0, ticks, discount: 1.0 });
        self.settle()
    }

    /// Takes one action for each agent in [`due`](Self::due), in that order.
    pub fn step(&mut self, actions: &[Action]) -> Result<Status, GymError> {
        if self.position().status != Status::Running {
            return Err(GymError::NotRunning);
        }
        expect_count("actions", self.due.len(), actions.len())?;
        let mut chosen = self.due.iter().copied().zip(actions.iter().copied());
        if let Some((agent, action)) = chosen.find(|&(agent, action)| !self.mask(agent).contains(action)) {
            return Err(GymError::Illegal { agent, action });
        }
        let mut actions = actions.iter().copied();
        self.begin_step();
        while self.proceed(&mut |_| actions.next()) {}
        Ok(self.end_step())
    }

    /// Opens a step of a running episode. Call [`proceed`](Self::proceed) until it returns false, and then
    /// [`end_step`](Self::end_step).
    #[doc(hidden)]
    pub fn begin_step(&mut self) {
        let position = self.before_overshoot.as_ref().unwrap_or(self.episode.position());
        self.step_start = position.clock;
        for &representative in self.representatives.iter().flatten() {
            self.ledger.slot(1).reopen(&self.game, position, representative);
        }
    }

    /// Adds the decisions that the minds will make in the next call of [`proceed`](Self::proceed) to `questions`.
    #[doc(hidden)]
    pub fn pose(&mut self, questions: &mut Questions) {
        let state = self.episode.state();
        self.seats.pose(&self.game, state, self.game.due(state), questions);
    }

    /// Runs the rules once, and returns whether the step goes on. `chosen` gives each due agent's action in turn. If it
    /// gives `None` or an illegal action, the agent takes the one that [`idle`] returns.
    #[doc(hidden)]
    pub fn proceed(&mut self, chosen: &mut dyn FnMut(Agent) -> Option<Action>) -> bool {
        let Some(end) = self.ticks.map(|ticks| self.step_start + ticks) else {
            self.advance(chosen);
            self.record();
            return self.only_minds_are_due();
        };
        if self.before_overshoot.is_none() {
            let is_first = self.clock() == self.step_start;
            self.before_overshoot = Some(self.episode.position().clone());
            self.advance(&mut |agent| if is_first { chosen(agent) } else { None });
        }
        match &mut self.before_overshoot {
            Some(before_overshoot) if self.episode.position().clock > end => before_overshoot.clock = end,
            _ => {
                self.before_overshoot = None;
                self.record();
            }
        }
        self.clock() < end && self.position().status == Status::Running
    }

    /// Closes a step.
    #[doc(hidden)]
    pub fn end_step(&mut self) -> Status {
        let position = self.before_overshoot.as_ref().unwrap_or(self.episode.position());
        for (transition, representative) in self.faction_transitions.iter_mut().zip(&self.representatives) {
            let closed = representative
                .and_then(|representative| self.ledger.slot(1).close(&self.game, position, representative));
            *transition = closed.unwrap_or_default();
        }
        self.settle()
    }

    fn only_minds_are_due(&self) -> bool {
        self.episode.running()
            && self.game.due(self.episode.state()).iter().all(|&agent| self.seats[agent].is_some())
    }

    /// Runs one `Game::step`. Minds choose for their own agents, and `chosen` chooses for the caller's.
    fn advance(&mut self, chosen: &mut dyn FnMut(Agent) -> Option<Action>) {
        let game = &self.game;
        self.episode.choose_all(game, |agent, position, rng| match &mut self.seats[agent] {
            Some(mind) => mind.act(&game.view(&position.state, agent), rng),
            None => {
                let legal = game.legal(&position.state, agent);
                let chosen = chosen(agent).filter(|&action| legal.contains(action));
                chosen.unwrap_or_else(|| idle(game.spec().role_of(agent), legal))
            }
        });
        self.episode.step(game, &mut ());
        self.seats.report(game, self.episode.position());
    }

    fn record(&mut self) {
        (0..2).for_each(|slot| self.ledger.slot(slot).record(&self.game, self.episode.position()));
    }

    /// Lists the caller's agents that are due, and closes their transitions.
    fn settle(&mut self) -> Status {
        let Self { game, episode, before_overshoot, seats, due, transitions, .. } = self;
        let (position, ledger) =
            (before_overshoot.as_ref().unwrap_or(episode.position()), self.ledger.slot(0));
        let all_due = if before_overshoot.is_none() { game.due(&position.state) } else { &[] };
        due.clear();
        due.extend(all_due.iter().filter(|&&agent| seats[agent].is_none()));
        transitions.clear();
        if position.status == Status::Running {
            transitions
                .extend(due.iter().filter_map(|&agent| Some((agent, ledger.reopen(game, position, agent)?))));
        } else {
            transitions.extend(
                (0..seats.len()).filter_map(|agent| Some((agent, ledger.close(game, position, agent)?))),
            );
        }
        position.status
    }

    /// The caller's agents that must act now.
    pub fn due(&self) -> &[Agent] {
        &self.due
    }

    /// The transitions that the last step closed: those of the agents now due or, when the episode
    /// is over, of everyone who acted, the dead included.
    pub fn transitions(&self) -> &[(Agent, Transition)] {
        &self.transitions
    }

    /// Each faction's transition over the whole of the last step. Only those of the caller's factions are meaningful.
    #[doc(hidden)]
    pub fn faction_transitions(&self) -> &[Transition] {
        &self.faction_transitions
    }

    /// The minds of the other agents.
    #[doc(hidden)]
    pub fn seats(&self) -> &Seats<M> {
        &self.seats
    }

    /// The episode that is being played.
    #[doc(hidden)]
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The episode's current state, status and clock.
    pub fn position(&self) -> &Position<G::State> {
        self.before_overshoot.as_ref().unwrap_or(self.episode.position())
    }

    /// A due agent's legal actions.
    pub fn mask(&self, agent: Agent) -> Mask {
        self.view(agent).legal()
    }

    /// A view that reads a due agent's senses individually.
    pub fn view(&self, agent: Agent) -> impl View {
        self.game.view(&self.position().state, agent)
    }

    /// Writes all of a due agent's senses into `observation`, whose length is its role's
    /// [`observation_size`](crate::Role::observation_size).
    pub fn observe(&self, agent: Agent, observation: &mut [f32]) -> Result<(), GymError> {
        expect_count("observation values", self.spec().role_of(agent).observation_size(), observation.len())?;
        self.game.observe(&self.position().state, agent, observation);
        Ok(())
    }

    /// The ticks since the episode began.
    pub fn clock(&self) -> u64 {
        self.position().clock
    }

    /// The game's agents, senses and actions.
    pub fn spec(&self) -> &Spec {
        self.game.spec()
    }
}
