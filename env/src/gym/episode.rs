//! One episode in progress.

use crate::{Action, Agent, Game, Mind, Rng, Seed, Sink, Status};

/// A game's state with its two random streams: one for the rules, and one for the minds.
///
/// It is storage that episode after episode reuses, so playing allocates nothing.
pub struct Episode<G: Game> {
    state: G::State,
    chance: Rng,
    choices: Rng,
    actions: Vec<Action>,
    status: Status,
    clock: u64,
}

impl<G: Game> Clone for Episode<G> {
    fn clone(&self) -> Self {
        let (chance, choices) = (self.chance.clone(), self.choices.clone());
        Self { state: self.state.clone(), chance, choices, actions: self.actions.clone(), ..*self }
    }
}

impl<G: Game> Episode<G> {
    /// Storage for episodes of `game`. It counts as ended until it is started.
    pub fn new(game: &G) -> Self {
        let rng = Seed::new(0).rng();
        let actions = vec![0; game.spec().agents.len()];
        Self {
            state: game.new_state(),
            chance: rng.clone(),
            choices: rng,
            actions,
            status: Status::Ended,
            clock: 0,
        }
    }

    /// Starts the episode that `seed` stands for.
    #[inline]
    pub fn start(&mut self, game: &G, seed: Seed) {
        (self.chance, self.choices) = (seed.rng(), seed.child(0).rng());
        let turn = game.reset(&mut self.state, &mut self.chance);
        (self.status, self.clock) = (turn.status, turn.ticks.into());
    }

    /// The game's state.
    #[inline]
    pub fn state(&self) -> &G::State {
        &self.state
    }

    /// Whether the episode goes on.
    #[inline]
    pub fn status(&self) -> Status {
        self.status
    }

    /// The ticks since the episode began.
    #[inline]
    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// The minds' random stream.
    #[inline]
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.choices
    }

    /// Notes a due agent's action, which must be legal. Nobody sees it before the next step.
    #[inline]
    pub fn choose(&mut self, agent: Agent, action: Action) {
        self.actions[agent] = action;
    }

    /// Has `mind` choose for a due agent, and returns its choice.
    #[inline(always)]
    pub fn consult(&mut self, game: &G, agent: Agent, mind: &mut impl Mind) -> Action {
        let action = mind.act(&game.view(&self.state, agent), &mut self.choices);
        debug_assert!(game.legal(&self.state, agent).contains(action), "a mind chose an illegal action");
        self.actions[agent] = action;
        action
    }

    /// Carries out the actions chosen, and runs until someone is due again.
    #[inline(always)]
    pub fn step(&mut self, game: &G, sink: &mut impl Sink) {
        let turn = game.step(&mut self.state, &self.actions, &mut self.chance, sink);
        self.status = turn.status;
        self.clock += u64::from(turn.ticks);
    }
}
