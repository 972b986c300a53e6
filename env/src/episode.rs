//! One episode in progress.

use crate::{Action, Agent, Decisions, Game, Mask, Mind, Rng, Seed, Sink, Spec, Status, View};
use std::ops::Range;

/// An episode's current state, status and clock.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Position<State> {
    /// The game's state.
    pub state: State,
    /// Whether the episode goes on.
    pub status: Status,
    /// The ticks since it began.
    pub clock: u64,
}

/// A position with its two random streams: one for the rules, and one for the minds.
///
/// An `Episode` is meant to be reused for many episodes, so that playing allocates nothing.
#[derive(Clone, Debug)]
pub struct Episode<State> {
    pub(crate) position: Position<State>,
    pub(crate) chance: Rng,
    pub(crate) choices: Rng,
    actions: Vec<Action>,
}

/// An episode's two random generators: the first for the rules, and the second for the minds.
#[inline(always)]
pub(crate) fn streams(seed: Seed) -> (Rng, Rng) {
    (seed.rng(), seed.child(0).rng())
}

/// Yields an index and a seed for each episode of a range, and repeats the range a given number of times. Each repeat
/// has the same seeds, but the indices keep rising.
pub(crate) struct Schedule {
    seed: Seed,
    episodes: Range<u64>,
    next_episode: u64,
    pub indices: Range<u64>,
}

impl Schedule {
    pub fn new(seed: Seed, episodes: Range<u64>, times: u64) -> Self {
        let indices = episodes.start..episodes.start + episodes.end.saturating_sub(episodes.start) * times;
        Self { seed, next_episode: episodes.start, episodes, indices }
    }
}

impl Iterator for Schedule {
    type Item = (u64, Seed);

    #[inline(always)]
    fn next(&mut self) -> Option<(u64, Seed)> {
        let (index, episode) = (self.indices.next()?, self.next_episode);
        self.next_episode = if episode + 1 == self.episodes.end { self.episodes.start } else { episode + 1 };
        Some((index, self.seed.child(episode)))
    }
}

impl<State> Episode<State> {
    /// Allocates storage for episodes of `game`. Its status is `Ended` until it is started.
    pub fn new(game: &impl Game<State = State>) -> Self {
        let position = Position { state: game.new_state(), status: Status::Ended, clock: 0 };
        let rng = Seed::new(0).rng();
        Self { position, chance: rng.clone(), choices: rng, actions: vec![0; game.spec().agents.len()] }
    }

    /// Starts the episode that `seed` stands for.
    #[inline]
    pub fn start(&mut self, game: &impl Game<State = State>, seed: Seed) {
        (self.chance, self.choices) = streams(seed);
        let turn = game.reset(&mut self.position.state, &mut self.chance);
        (self.position.status, self.position.clock) = (turn.status, turn.ticks.into());
    }

    /// The episode's current state, status and clock.
    #[inline]
    pub fn position(&self) -> &Position<State> {
        &self.position
    }

    /// The game's state.
    #[inline]
    pub fn state(&self) -> &State {
        &self.position.state
    }

    /// Whether the episode is still running, which means that some agent is due.
    #[inline]
    pub fn running(&self) -> bool {
        self.position.status == Status::Running
    }

    /// The minds' random stream.
    #[inline]
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.choices
    }

    /// Stores a due agent's action, which must be legal or its role's [`pause`](crate::Role::pause). No other agent
    /// sees it before the next step.
    #[inline]
    pub fn choose(&mut self, agent: Agent, action: Action) {
        self.actions[agent] = action;
    }

    /// The action that was last chosen for `agent`.
    #[inline]
    pub fn chosen(&self, agent: Agent) -> Action {
        self.actions[agent]
    }

    /// Asks `choose` for one due agent's action, checks it, and stores it.
    #[inline(always)]
    pub(crate) fn consult(
        &mut self,
        game: &impl Game<State = State>,
        agent: Agent,
        choose: impl FnOnce(&Position<State>, &mut Rng) -> Action,
    ) {
        let action = choose(&self.position, &mut self.choices);
        self.actions[agent] = checked(game, &self.position.state, agent, action);
    }

    /// Asks `mind` for the actions of up to 64 agents in one batch. `places` is a range of indices into `Game::due`.
    pub(crate) fn consult_together(
        &mut self,
        game: &impl Game<State = State>,
        places: Range<usize>,
        mind: &mut impl Mind,
    ) {
        let Self { position: Position { state, .. }, choices, actions, .. } = self;
        mind.act_together(&mut DueAgents { game, state, agents: &game.due(state)[places], choices, actions });
    }

    /// Asks `choose` for each due agent's action in turn, and passes it the minds' random stream.
    ///
    /// # Panics
    /// If an action is neither legal nor its role's [`pause`](crate::Role::pause).
    #[inline(always)]
    pub fn choose_all(
        &mut self,
        game: &impl Game<State = State>,
        mut choose: impl FnMut(Agent, &Position<State>, &mut Rng) -> Action,
    ) {
        let Self { position, choices, actions, .. } = self;
        game.each_due(
            &position.state,
            #[inline(always)]
            |agent| actions[agent] = checked(game, &position.state, agent, choose(agent, position, choices)),
        );
    }

    /// Carries out the actions chosen, and runs until someone is due again.
    #[inline(always)]
    pub fn step(&mut self, game: &impl Game<State = State>, sink: &mut impl Sink) {
        let (state, actions) = (&mut self.position.state, &self.actions);
        if cfg!(debug_assertions) {
            game.due(state).iter().for_each(|&agent| _ = checked(game, state, agent, actions[agent]));
        }
        let turn = game.step(state, actions, &mut self.chance, sink);
        self.position.status = turn.status;
        self.position.clock += u64::from(turn.ticks);
    }
}

/// Returns `action`, or panics if the rules do not accept it, because playing on would silently give wrong results.
#[inline(always)]
fn checked<G: Game>(game: &G, state: &G::State, agent: Agent, action: Action) -> Action {
    let accepted =
        game.legal(state, agent).contains(action) || game.spec().role_of(agent).pause == Some(action);
    assert!(accepted, "{}", Illegal(game.spec(), agent, action));
    action
}

/// The message for a mind's illegal action.
pub(crate) struct Illegal<'a>(pub &'a Spec, pub Agent, pub Action);

impl std::fmt::Display for Illegal<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self(spec, agent, action) = *self;
        write!(
            formatter,
            "a mind chose action {action} for {}, and it is not legal now",
            spec.agents[agent].name
        )
    }
}

/// The decisions of some agents that are due together in one episode.
struct DueAgents<'a, G: Game> {
    game: &'a G,
    state: &'a G::State,
    agents: &'a [Agent],
    choices: &'a mut Rng,
    actions: &'a mut [Action],
}

impl<G: Game> Decisions for DueAgents<'_, G> {
    fn rows(&self) -> u64 {
        Mask::first(self.agents.len()).bits()
    }

    fn look(&self, look: &mut dyn FnMut(usize, &dyn View)) {
        for (row, &agent) in self.agents.iter().enumerate() {
            look(row, &self.game.view(self.state, agent));
        }
    }

    fn choose(&mut self, choose: &mut dyn FnMut(usize, &dyn View, &mut Rng) -> Action) {
        for (row, &agent) in self.agents.iter().enumerate() {
            let action = choose(row, &self.game.view(self.state, agent), self.choices);
            self.actions[agent] = checked(self.game, self.state, agent, action);
        }
    }

    fn count_choices(&self, counts: &mut [u64]) {
        self.agents.iter().for_each(|&agent| counts[self.actions[agent] % Mask::CAPACITY] += 1);
    }
}
