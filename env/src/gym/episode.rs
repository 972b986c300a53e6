//! One episode in progress.

use crate::{Action, Agent, Game, Mind, Rng, Seed, Sink, Status};

/// Where an episode stands.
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
/// One value is reused for episode after episode, so playing allocates nothing.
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

impl<State> Episode<State> {
    /// Storage for episodes of `game`. It counts as ended until it is started.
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

    /// Where the episode stands.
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

    /// Has `mind` choose for a due agent, and returns its choice.
    #[inline(always)]
    pub(super) fn consult(
        &mut self,
        game: &impl Game<State = State>,
        agent: Agent,
        mind: &mut impl Mind,
    ) -> Action {
        self.actions[agent] = mind.act(&game.view(&self.position.state, agent), &mut self.choices);
        self.actions[agent]
    }

    /// Has `choose` give a legal action for each due agent in turn, drawing on the minds' stream.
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
            |agent| actions[agent] = choose(agent, position, choices),
        );
    }

    /// Carries out the actions chosen, and runs until someone is due again.
    #[inline(always)]
    pub fn step(&mut self, game: &impl Game<State = State>, sink: &mut impl Sink) {
        let state = &mut self.position.state;
        debug_assert!(
            game.due(state).iter().map(|&agent| (agent, self.actions[agent])).all(|(agent, action)| {
                game.legal(state, agent).contains(action) || game.spec().role_of(agent).pause == Some(action)
            }),
            "an illegal action was chosen"
        );
        let turn = game.step(state, &self.actions, &mut self.chance, sink);
        self.position.status = turn.status;
        self.position.clock += u64::from(turn.ticks);
    }
}
