//! What a trainer is asked to do.

use hexgym_env::input::Result;
use hexgym_env::{Agent, AnyGame, Game};
use hexgym_minds::{AnyMind, Blueprint, Minds, bind_all};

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
}

/// A game, who sits where, and a budget.
#[derive(Clone)]
#[non_exhaustive]
pub struct Task {
    /// The game.
    pub game: AnyGame,
    /// The learner's faction, whose results are the ones reported.
    pub faction: usize,
    /// A player for each agent. Each episode draws one of these lists.
    pub seatings: Vec<Vec<Player>>,
    /// The episodes that training may play in all.
    pub episodes: u64,
    /// Where the minds that a trainer's settings name are found.
    pub minds: Minds,
}

impl Task {
    /// Describes a task. Only evolution and dynamic scripting take a learner with several roles.
    #[must_use]
    pub fn new(game: AnyGame, faction: usize, seatings: Vec<Vec<Player>>, episodes: u64) -> Self {
        Self { game, faction, seatings, episodes, minds: Minds::default() }
    }

    /// The agents that the learner plays in any seating.
    #[must_use]
    pub fn learners(&self) -> Vec<Agent> {
        self.played_by(|player| matches!(player, Player::Learner))
    }

    /// One mind for each agent of `seating`, with `mind` in every seat that learns.
    pub fn lineup(&self, seating: &[Player], mind: &dyn Blueprint) -> Result<Vec<AnyMind>> {
        let learners = (0..seating.len()).filter(|&agent| seating[agent].fixed().is_none());
        let mut frozen = bind_all(mind, self.game.spec(), learners)?.into_iter();
        Ok(seating.iter().filter_map(|player| player.fixed().cloned().or_else(|| frozen.next())).collect())
    }

    /// For a trainer that learns after each episode. It depends on the budget and the game alone,
    /// never on when evaluations fall.
    pub(crate) fn round_length(&self) -> u64 {
        let longest = (2000 / self.game.spec().agents.len() as u64).clamp(1, 1000);
        10u64.pow((self.episodes / 1000).clamp(1, longest).ilog10())
    }

    pub(crate) fn rivals(&self) -> Vec<Agent> {
        self.played_by(|player| matches!(player, Player::Rival))
    }

    fn played_by(&self, wanted: impl Fn(&Player) -> bool) -> Vec<Agent> {
        let agents = 0..self.game.spec().agents.len();
        agents.filter(|&agent| self.seatings.iter().any(|seating| wanted(&seating[agent]))).collect()
    }
}
