//! The trait that every game implements.

use crate::{Action, Agent, Chance, Mask, Sink, Spec, View};
use std::hint::select_unpredictable;

/// Whether an episode goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// At least one agent is due, which means that it must act now.
    Running,
    /// The episode terminated by the rules, so there are no further rewards.
    Ended,
    /// A time limit outside the rules truncated the episode, so learners bootstrap from the last state.
    CutOff,
}

/// The result of one call of [`Game::reset`] or [`Game::step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The ticks that passed.
    pub ticks: u32,
    /// Whether the episode goes on.
    pub status: Status,
}

impl Turn {
    /// A turn that took `ticks`.
    #[inline]
    #[must_use]
    pub fn new(ticks: u32, status: Status) -> Self {
        Self { ticks, status }
    }
}

/// How an episode went for one faction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Outcome {
    Win,
    Draw,
    Loss,
}

impl Outcome {
    /// A win if `lead` is positive, a loss if it is negative, and otherwise a draw.
    #[inline]
    pub(crate) fn of(lead: f32) -> Self {
        select_unpredictable(lead > 0.0, Self::Win, select_unpredictable(lead < 0.0, Self::Loss, Self::Draw))
    }
}

/// The rules of a game. They are immutable; everything that changes is in [`Game::State`].
///
/// An agent is *due* when it must choose an action. [`legal`](Game::legal), [`sense`](Game::sense) and
/// [`observe`](Game::observe) are valid for agents that are due and, after a cut-off, for all that are
/// [`active`](Game::active).
///
/// # Example
///
/// In this game one agent walks along a corridor, and pays 1 for each step until it reaches the end.
///
/// ```
/// use hexgym_env::gym::MultiEnv;
/// use hexgym_env::{Action, Agent, Chance, Game, Mask, Role, Sense, SenseKind, Sink, Spec, Status, Turn};
///
/// const LENGTH: usize = 3;
///
/// struct Corridor(Spec);
///
/// impl Game for Corridor {
///     /// The cell that the agent stands in.
///     type State = usize;
///
///     fn spec(&self) -> &Spec {
///         &self.0
///     }
///
///     fn new_state(&self) -> usize {
///         0
///     }
///
///     fn reset<C: Chance + ?Sized>(&self, cell: &mut usize, _chance: &mut C) -> Turn {
///         *cell = 0;
///         Turn::new(0, Status::Running)
///     }
///
///     fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
///         &self,
///         cell: &mut usize,
///         actions: &[Action],
///         _chance: &mut C,
///         _sink: &mut S,
///     ) -> Turn {
///         *cell += actions[0];
///         Turn::new(1, if *cell == LENGTH { Status::Ended } else { Status::Running })
///     }
///
///     fn due<'a>(&'a self, cell: &'a usize) -> &'a [Agent] {
///         if *cell == LENGTH { &[] } else { &[0] }
///     }
///
///     fn legal(&self, _cell: &usize, _agent: Agent) -> Mask {
///         Mask::first(2)
///     }
///
///     fn sense(&self, cell: &usize, _agent: Agent, _sense: usize) -> f32 {
///         *cell as f32
///     }
///
///     fn rewards<'a>(&'a self, _cell: &'a usize) -> &'a [f32] {
///         &[-1.0]
///     }
/// }
///
/// let cell = Sense::new("cell", SenseKind::Whole(0, LENGTH as i32), "where the agent stands");
/// let role = Role::new("walker", vec![cell], vec!["stay".into(), "walk".into()]);
/// let mut env = MultiEnv::new(Corridor(Spec::new("corridor", 1, &["walker"], role)));
/// env.reset(Some(0));
/// let statuses = [1, 0, 1, 1].map(|action| env.step(&[action]).unwrap());
/// assert_eq!(statuses, [Status::Running, Status::Running, Status::Running, Status::Ended]);
/// ```
pub trait Game: Send + Sync + 'static {
    /// The state of one episode. It holds no random generator, so a clone has the same distribution of futures.
    type State: Clone + Send + Sync + 'static;

    /// The factions, agents, senses and actions.
    fn spec(&self) -> &Spec;

    /// Allocates a state, which must be [`reset`](Game::reset) before use.
    fn new_state(&self) -> Self::State;

    /// Starts an episode, and runs until someone is due.
    fn reset<C: Chance + ?Sized>(&self, state: &mut Self::State, chance: &mut C) -> Turn;

    /// Takes the due agents' actions, and runs until someone is due again.
    ///
    /// `actions` has a slot for every agent. Only those of due agents are read, and they must be legal.
    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut Self::State,
        actions: &[Action],
        chance: &mut C,
        sink: &mut S,
    ) -> Turn;

    /// The agents that must act now, in ascending order. Empty only when the episode is over.
    fn due<'a>(&'a self, state: &'a Self::State) -> &'a [Agent];

    /// The actions that `agent` may take. Never empty.
    fn legal(&self, state: &Self::State, agent: Agent) -> Mask;

    /// The value of one of the senses of `agent`'s role.
    fn sense(&self, state: &Self::State, agent: Agent, sense: usize) -> f32;

    /// Each faction's reward from the last step. The slice may be empty if every reward is 0.
    fn rewards<'a>(&'a self, state: &'a Self::State) -> &'a [f32];

    /// Calls `visit` with each agent that is due, in ascending order. A game with few agents can override this with one
    /// call for each constant index, which lets the compiler specialise `visit`.
    #[inline(always)]
    fn each_due(&self, state: &Self::State, visit: impl FnMut(Agent)) {
        self.due(state).iter().copied().for_each(visit);
    }

    /// Writes the value of each of `senses` into `values`.
    #[inline]
    fn senses(&self, state: &Self::State, agent: Agent, senses: &[usize], values: &mut [f32]) {
        values.iter_mut().zip(senses).for_each(|(value, &sense)| *value = self.sense(state, agent, sense));
    }

    /// Writes every sense as [`Role::observe`](crate::Role::observe) does.
    #[inline]
    fn observe(&self, state: &Self::State, agent: Agent, observation: &mut [f32]) {
        self.spec().role_of(agent).observe(|sense| self.sense(state, agent, sense), observation);
    }

    /// How a finished episode went for `faction`. By default, the sign of its last reward.
    #[inline]
    fn outcome(&self, state: &Self::State, faction: usize) -> Outcome {
        self.rewards(state).get(faction).map_or(Outcome::Draw, |&reward| Outcome::of(reward))
    }

    /// Whether `agent` is in play: false for the dead, even those that will come back, and for one that this episode
    /// leaves out.
    #[inline]
    fn active(&self, _state: &Self::State, _agent: Agent) -> bool {
        true
    }

    /// The share of its hit points that `agent` has left. By default, 1 while it is active.
    #[inline]
    fn health(&self, state: &Self::State, agent: Agent) -> f32 {
        self.active(state, agent).into()
    }

    /// A heuristic, within ±1, for how well `faction` is doing. It is the potential of potential-based reward shaping.
    #[inline]
    fn potential(&self, _state: &Self::State, _faction: usize) -> f32 {
        0.0
    }

    /// The length of a [`global_state`](Game::global_state).
    fn global_state_size(&self) -> usize {
        self.spec().role_of(0).observation_size()
    }

    /// Writes the whole state from `faction`'s side, hidden parts included, for a centralised critic.
    /// By default it is the observation of the faction's first agent, which suits a game that hides nothing.
    fn global_state(&self, state: &Self::State, faction: usize, values: &mut [f32]) {
        self.observe(state, self.spec().members(faction).next().unwrap_or(0), values);
    }

    /// A number that identifies the state, ignoring the clock: states with different futures have different keys. The
    /// solver needs one, and a game that gives one must be fully observable to each due agent.
    #[inline]
    fn key(&self, _state: &Self::State) -> Option<u128> {
        None
    }

    /// Sets `state` to the running state that has this [`key`](Game::key), with its clock far from any cut-off.
    fn restore(&self, _state: &mut Self::State, _key: u128) {}

    /// The state as lines of text, for a person to watch.
    fn draw(&self, _state: &Self::State) -> String {
        String::new()
    }

    /// See [`View::in_part`].
    #[doc(hidden)]
    fn view_in_part(&self, _state: &Self::State, _agent: Agent, _visit: &mut dyn FnMut(usize, &dyn View)) {}

    /// The senses and legal actions of `agent`, in the form that minds take.
    #[inline]
    fn view<'a>(&'a self, state: &'a Self::State, agent: Agent) -> impl View + 'a {
        AgentView { game: self, state, agent }
    }
}

struct AgentView<'a, G: Game + ?Sized> {
    game: &'a G,
    state: &'a G::State,
    agent: Agent,
}

impl<G: Game + ?Sized> View for AgentView<'_, G> {
    #[inline]
    fn legal(&self) -> Mask {
        self.game.legal(self.state, self.agent)
    }

    #[inline(always)]
    fn sense(&self, sense: usize) -> f32 {
        self.game.sense(self.state, self.agent, sense)
    }

    #[inline(always)]
    fn senses(&self, senses: &[usize], values: &mut [f32]) {
        self.game.senses(self.state, self.agent, senses, values);
    }

    fn in_part(&self, visit: &mut dyn FnMut(usize, &dyn View)) {
        self.game.view_in_part(self.state, self.agent, visit);
    }
}
