//! Turns a game's steps into each agent's transitions.

use super::Position;
use crate::{Agent, Game, Status};

/// What came of one decision, up to the agent's next or the end of the episode.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// What the agent's faction earned, each part discounted by the ticks that it came after, plus shaping.
    pub reward: f32,
    /// The ticks that passed.
    pub ticks: u64,
    /// What the next state's value is multiplied by: `discount ^ ticks`, or 0 after an ending.
    pub discount: f32,
}

/// One account for each agent: opened when it decides, and closed into a [`Transition`].
///
/// A dead agent's account stays open, so it receives its faction's result, discounted by the ticks between.
#[derive(Clone, Debug)]
pub struct Ledger {
    accounts: Vec<Account>,
    discount: f64,
    /// The discount over a few ticks, which is nearly every case.
    powers: [f32; 32],
    shaping: f32,
}

#[derive(Clone, Copy, Debug)]
struct Account {
    faction: usize,
    opened: Option<u64>,
    earned: f32,
}

impl Ledger {
    /// Accounts for `game`'s agents, with a `discount` for each tick.
    ///
    /// `shaping` is the weight of [`Game::potential`] Φ: a transition also earns
    /// `discount^ticks × Φ(after) − Φ(before)`, with Φ = 0 at an ending. That sums to the same over
    /// every path, so it changes no best policy (Ng, Harada and Russell, 1999).
    pub fn new(game: &impl Game, discount: f64, shaping: f32) -> Self {
        let account = |seat: &crate::Seat| Account { faction: seat.faction, opened: None, earned: 0.0 };
        let powers = std::array::from_fn(|ticks| libm::pow(discount, ticks as f64) as f32);
        Self { accounts: game.spec().agents.iter().map(account).collect(), discount, powers, shaping }
    }

    /// Drops every open account.
    #[inline]
    pub fn clear(&mut self) {
        self.accounts.iter_mut().for_each(|account| account.opened = None);
    }

    /// Credits the open accounts with the rewards of the episode's last step. Call it after every step.
    #[inline]
    pub fn record<G: Game>(&mut self, game: &G, position: &Position<G::State>) {
        let rewards = game.rewards(&position.state);
        if rewards.is_empty() {
            return;
        }
        for agent in 0..self.accounts.len() {
            let Account { faction, opened: Some(opened), .. } = self.accounts[agent] else { continue };
            self.accounts[agent].earned += rewards[faction] * self.over(position.clock - opened);
        }
    }

    /// Opens `agent`'s account at a decision, and returns the transition that this closes, if one was open.
    #[inline(always)]
    pub fn reopen<G: Game>(
        &mut self,
        game: &G,
        position: &Position<G::State>,
        agent: Agent,
    ) -> Option<Transition> {
        let potential = self.potential(game, position, agent);
        let closed = self.settle(position, agent, potential);
        let account = &mut self.accounts[agent];
        (account.opened, account.earned) = (Some(position.clock), -potential);
        closed
    }

    /// Closes `agent`'s account, if it is open.
    #[inline]
    pub fn close<G: Game>(
        &mut self,
        game: &G,
        position: &Position<G::State>,
        agent: Agent,
    ) -> Option<Transition> {
        self.settle(position, agent, self.potential(game, position, agent))
    }

    #[inline(always)]
    fn settle<State>(
        &mut self,
        position: &Position<State>,
        agent: Agent,
        potential: f32,
    ) -> Option<Transition> {
        let ticks = position.clock - self.accounts[agent].opened.take()?;
        let discount = if position.status == Status::Ended { 0.0 } else { self.over(ticks) };
        Some(Transition { reward: self.accounts[agent].earned + discount * potential, ticks, discount })
    }

    #[inline(always)]
    fn potential<G: Game>(&self, game: &G, position: &Position<G::State>, agent: Agent) -> f32 {
        if self.shaping == 0.0 {
            return 0.0;
        }
        self.shaping * game.potential(&position.state, self.accounts[agent].faction)
    }

    #[inline(always)]
    fn over(&self, ticks: u64) -> f32 {
        let tabled = self.powers.get(ticks as usize).copied();
        tabled.unwrap_or_else(|| libm::pow(self.discount, ticks as f64) as f32)
    }
}
