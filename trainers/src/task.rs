//! What a trainer is asked to do.

use crate::Pool;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Agent, AnyGame, Axis, Game, Spec};
use hexgym_minds::{AnyMind, Blueprint, Minds, bind_all};
use std::sync::Arc;

/// Who plays one agent in training.
#[derive(Clone)]
#[non_exhaustive]
pub enum Player {
    /// The mind being trained.
    Learner,
    /// A second learner, which trains against the first.
    Rival,
    /// A mind that does not learn.
    Fixed(AnyMind),
}

impl Player {
    /// The mind, if it does not learn.
    #[must_use]
    pub fn fixed(&self) -> Option<&AnyMind> {
        if let Self::Fixed(mind) = self { Some(mind) } else { None }
    }

    pub(crate) fn fixed_mut(&mut self) -> Option<&mut AnyMind> {
        if let Self::Fixed(mind) = self { Some(mind) } else { None }
    }
}

/// A training problem: a game, who plays each agent, and a budget of episodes.
#[derive(Clone)]
#[non_exhaustive]
pub struct Task {
    /// The game.
    pub game: AnyGame,
    /// The learner's faction, whose results are the ones reported.
    pub faction: usize,
    /// The possible seatings, each of which lists a player for every agent. Each episode draws one from the
    /// [`pool`](Self::pool).
    pub seatings: Vec<Vec<Player>>,
    /// How often each seating is drawn, relative to the others. A seating past the end of this list weighs 1.
    pub weights: Vec<f64>,
    /// The index of a self-play seating that stands for a league. [`Trainers::read`](crate::Trainers::read) then shares
    /// that seating's episodes among self-play, past selves, the built-in scripts and exploiters.
    pub league: Option<usize>,
    /// The episodes that training may play in all.
    pub episodes: u64,
    /// The budget, if it is in the learner's decisions. `episodes` is then an estimate. Only built-in trainers take one.
    #[doc(hidden)]
    pub steps: Option<u64>,
    /// The registry in which minds named in a trainer's settings are looked up.
    pub minds: Minds,
    /// For each role, the default senses and bins of new tables, Petri nets and networks.
    #[doc(hidden)]
    pub default_states: Vec<Vec<Axis>>,
    /// Once this returns false, a long round aborts with an error, and the trainer must be reloaded from a
    /// checkpoint.
    #[doc(hidden)]
    pub keep_going: Arc<dyn Fn() -> bool + Send + Sync>,
    /// The episodes reserved for selecting the mind to keep. They count against the budget, but are not in
    /// `episodes`.
    pub(crate) held_back: u64,
}

impl Task {
    /// Describes a task. Tabular trainers and PPO refuse a learner with several roles.
    #[must_use]
    pub fn new(game: AnyGame, faction: usize, seatings: Vec<Vec<Player>>, episodes: u64) -> Self {
        Self {
            default_states: game.spec().roles.iter().map(|role| role.table.clone()).collect(),
            game,
            faction,
            seatings,
            weights: Vec::new(),
            league: None,
            episodes,
            steps: None,
            minds: Minds::default(),
            keep_going: Arc::new(|| true),
            held_back: 0,
        }
    }

    /// The pool that each episode's seating is drawn from. It gives indices into [`seatings`](Self::seatings).
    #[must_use]
    pub fn pool(&self) -> Pool {
        Pool::new((0..self.seatings.len()).map(|seating| self.weight(seating)))
    }

    /// Returns an error once `keep_going` asks the round to stop.
    pub(crate) fn check_going(&self) -> Result<()> {
        if (self.keep_going)() { Ok(()) } else { Err(InputError::new("stopped")) }
    }

    /// The whole budget, including the episodes reserved for selecting the mind to keep.
    pub(crate) fn budget(&self) -> u64 {
        self.episodes + self.held_back
    }

    pub(crate) fn weight(&self, seating: usize) -> f64 {
        self.weights.get(seating).copied().unwrap_or(1.0)
    }

    /// The agents that the learner plays in any seating.
    #[must_use]
    pub fn learners(&self) -> Vec<Agent> {
        self.played_by(|player| matches!(player, Player::Learner))
    }

    /// One mind for each agent of `seating`, with `mind` in every seat that learns.
    pub fn lineup(&self, seating: &[Player], mind: &dyn Blueprint) -> Result<Vec<AnyMind>> {
        Self::lineup_in(self.game.spec(), seating, mind)
    }

    /// Like [`lineup`](Self::lineup), for a seating of another game.
    #[doc(hidden)]
    pub fn lineup_in(spec: &Spec, seating: &[Player], mind: &dyn Blueprint) -> Result<Vec<AnyMind>> {
        let learners = (0..seating.len()).filter(|&agent| seating[agent].fixed().is_none());
        let mut frozen = bind_all(mind, spec, learners)?.into_iter();
        Ok(seating.iter().filter_map(|player| player.fixed().cloned().or_else(|| frozen.next())).collect())
    }

    /// `seating` with `opponent` playing every faction but the learner's.
    #[doc(hidden)]
    pub fn seating_against(&self, seating: &[Player], opponent: &dyn Blueprint) -> Result<Vec<Player>> {
        let (spec, mut seating) = (self.game.spec(), seating.to_vec());
        for faction in (0..spec.factions.len()).filter(|&faction| faction != self.faction) {
            for (agent, mind) in spec.members(faction).zip(self.minds.cast(opponent, &self.game, faction)?) {
                seating[agent] = Player::Fixed(mind);
            }
        }
        Ok(seating)
    }

    /// Binds `mind` to each of the [`learners`](Self::learners). The result is indexed by agent, with `None` for the
    /// rest.
    pub(crate) fn bind_learners(&self, mind: &dyn Blueprint) -> Result<Vec<Option<AnyMind>>> {
        let (spec, learners) = (self.game.spec(), self.learners());
        let mut minds = vec![None; spec.agents.len()];
        for (mind, &agent) in bind_all(mind, spec, learners.iter().copied())?.into_iter().zip(&learners) {
            minds[agent] = Some(mind);
        }
        Ok(minds)
    }

    /// The episodes per round of a trainer that learns after each episode. It depends only on the budget and the
    /// game, so the timing of evaluations cannot change training.
    pub(crate) fn round_length(&self) -> u64 {
        let longest = (2000 / self.game.spec().agents.len() as u64).clamp(1, 1000);
        10u64.pow((self.budget() / 1000).clamp(1, longest).ilog10())
    }

    /// The default state of `agent`'s role.
    pub(crate) fn default_state(&self, agent: Agent) -> &[Axis] {
        &self.default_states[self.game.spec().agents[agent].role]
    }

    /// The factions that have a learning agent in `seating`. In self-play, a past self can play all but one of them.
    pub(crate) fn learning_factions(&self, seating: &[Player]) -> Vec<usize> {
        let spec = self.game.spec();
        let learns = |&faction: &usize| spec.members(faction).any(|agent| seating[agent].fixed().is_none());
        (0..spec.factions.len()).filter(learns).collect()
    }

    /// Whether every agent outside the learner's faction has a fixed mind in this seating.
    pub(crate) fn has_fixed_opponent(&self, seating: &[Player]) -> bool {
        let seats = self.game.spec().agents.iter().zip(seating);
        { seats }.all(|(seat, player)| seat.faction == self.faction || player.fixed().is_some())
    }

    /// Whether any opponent learns too, as the learner itself or as a rival.
    pub(crate) fn has_learning_opponent(&self) -> bool {
        !self.seatings.iter().all(|seating| self.has_fixed_opponent(seating))
    }

    /// Whether the game is fought on a board.
    pub(crate) fn is_battle(&self) -> bool {
        let spec = self.game.spec();
        !spec.bodies.is_empty() && spec.roles[0].action("close_in").is_some()
    }

    /// Whether the learner plays combatants in a battle that is decided by fighting. That excludes battles with a home
    /// ground or a food chain.
    pub(crate) fn is_skirmish(&self) -> bool {
        let spec = self.game.spec();
        spec.roles[0].table.iter().any(|axis| axis.sense == "foes_in_reach")
            && self.learners().first().is_some_and(|&agent| spec.agents[agent].role == 0)
    }

    pub(crate) fn rivals(&self) -> Vec<Agent> {
        self.played_by(|player| matches!(player, Player::Rival))
    }

    fn played_by(&self, wanted: impl Fn(&Player) -> bool) -> Vec<Agent> {
        let agents = 0..self.game.spec().agents.len();
        agents.filter(|&agent| self.seatings.iter().any(|seating| wanted(&seating[agent]))).collect()
    }
}

/// The fixed minds among the players of an episode's agents, each with its agent.
pub(crate) fn fixed_minds(seating: &mut [Player]) -> impl Iterator<Item = (Agent, &mut AnyMind)> {
    seating.iter_mut().enumerate().filter_map(|(agent, player)| Some((agent, player.fixed_mut()?)))
}
