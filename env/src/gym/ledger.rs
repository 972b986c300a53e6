//! Turns a game's steps into each agent's transitions.

use super::Position;
use crate::games::duel::lanes::LaneDecisions;
use crate::simd::{Column, each_lane};
use crate::{Agent, Game, Outcome, Status};

/// The result of one decision, up to the same agent's next decision or the end of the episode.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// The rewards of the agent's faction, each discounted by the ticks since the decision, plus any shaping.
    pub reward: f32,
    /// The ticks that passed.
    pub ticks: u64,
    /// The factor on the next state's value: `discount ^ ticks`, or 0 if the episode terminated.
    pub discount: f32,
}

/// Accumulates each agent's rewards between its decisions. An agent's *account* is opened when it decides, collects
/// discounted rewards, and is closed into a [`Transition`].
///
/// A dead agent's account stays open, so it still receives its faction's final reward, discounted by the ticks since
/// its last decision.
#[doc(alias = "returns", alias = "reward accumulator")]
#[derive(Clone, Debug)]
pub struct Ledger {
    /// One account for each agent in each slot. A slot holds one episode, and only lockstep play has more than one.
    accounts: Vec<Account>,
    agents: usize,
    /// The index of the current slot's first account.
    first: usize,
    discounts: Discounts,
    shaping: f32,
    stakes: Stakes,
}

/// Reward terms that a learner adds to the game's own rewards. By default they are all 0.
///
/// Discounting by γ is equivalent to stopping the episode with probability 1 − γ in each tick. If that stop is worth 0
/// and a loss is worth −1, a learner that cannot yet win learns to run away. These terms give the stop a value.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stakes {
    /// The reward for that imagined stop, which is also the return of an episode that never ends.
    pub stall: f32,
    /// The weight of the potential in an extra reward, which is paid at termination and at that imagined stop.
    pub margin: f32,
    /// The reward that is added when the rules end an episode in a draw.
    pub tie: f32,
}

impl Stakes {
    /// The reward that the stakes add to a transition whose discount is `kept` and whose next state has this potential.
    #[inline(always)]
    fn of_waiting(self, kept: f32, potential: f32) -> f32 {
        (1.0 - kept) * (self.stall + self.margin * potential)
    }
}

#[derive(Clone, Copy, Debug)]
struct Account {
    /// The clock at the agent's decision, or [`CLOSED`] if the account is not open.
    opened: u64,
    earned: f32,
    faction: u32,
}

const CLOSED: u64 = u64::MAX;

#[derive(Clone, Debug)]
struct Discounts {
    each_tick: f64,
    /// `each_tick` raised to each power below 32, which covers nearly every transition.
    powers: [f32; 32],
}

impl Discounts {
    #[inline(always)]
    fn over(&self, ticks: u64) -> f32 {
        let tabled = self.powers.get(ticks as usize).copied();
        tabled.unwrap_or_else(|| libm::pow(self.each_tick, ticks as f64) as f32)
    }
}

/// The transitions that one agent's decisions in several lanes close.
#[derive(Default)]
pub struct Transitions {
    /// The lanes that had an open account.
    pub lanes: u64,
    /// See [`Transition::reward`].
    pub rewards: Column<f32>,
    /// See [`Transition::discount`].
    pub discounts: Column<f32>,
}

impl Ledger {
    /// A ledger for `game`'s agents, which applies `discount` once per tick.
    ///
    /// `shaping` is the weight of the potential Φ, [`Game::potential`]. A transition also earns `shaping` times
    /// `discount^ticks × Φ(after) − Φ(before)`, with Φ = 0 at termination. The discounted sum of these terms is the
    /// same on every trajectory, so the optimal policies do not change (Ng, Harada and Russell, 1999).
    pub fn new(game: &impl Game, discount: f64, shaping: f32) -> Self {
        let account =
            |seat: &crate::Seat| Account { opened: CLOSED, earned: 0.0, faction: seat.faction as u32 };
        let accounts: Vec<Account> = game.spec().agents.iter().map(account).collect();
        let powers = std::array::from_fn(|ticks| libm::pow(discount, ticks as f64) as f32);
        let discounts = Discounts { each_tick: discount, powers };
        Self { agents: accounts.len(), accounts, first: 0, discounts, shaping, stakes: Stakes::default() }
    }

    /// Adds these stakes to the reward of every later transition.
    #[doc(hidden)]
    pub fn set_stakes(&mut self, stakes: Stakes) {
        self.stakes = stakes;
    }

    /// The value that `agent` bootstraps from at a cut-off. `value` estimates it for any living agent of `learners`. A
    /// dead agent uses the mean over the living learners of its faction or, if there are none, the value of stalling.
    #[doc(hidden)]
    #[cold]
    pub fn value_at_cut_off<G: Game>(
        &self,
        game: &G,
        end: &Position<G::State>,
        agent: Agent,
        learners: &[Agent],
        mut value: impl FnMut(Agent) -> f32,
    ) -> f32 {
        let (seats, is_dead) = (&game.spec().agents, !game.active(&end.state, agent));
        let (mut sum, mut count) = (0.0, 0.0);
        for &other in learners {
            let stands_in = other == agent || (is_dead && seats[other].faction == seats[agent].faction);
            if stands_in && game.active(&end.state, other) && !seats[other].offered.is_empty() {
                sum += value(other);
                count += 1.0;
            }
        }
        let stalling =
            || self.stakes.stall + (self.stakes.margin - self.shaping) * self.potential(game, end, agent);
        if count > 0.0 { sum / count } else { stalling() }
    }

    /// This ledger with separate accounts for `slots` episodes that run in lockstep.
    #[doc(hidden)]
    #[must_use]
    pub fn with_slots(self, slots: usize) -> Self {
        Self { accounts: self.accounts.repeat(slots), ..self }
    }

    /// Selects the slot whose accounts later calls use.
    #[doc(hidden)]
    #[inline(always)]
    pub fn slot(&mut self, slot: usize) -> &mut Self {
        self.first = slot * self.agents;
        self
    }

    /// Discards the open accounts of the current slot.
    #[inline]
    pub fn clear(&mut self) {
        self.accounts[self.first..][..self.agents].iter_mut().for_each(|account| account.opened = CLOSED);
    }

    /// Credits the open accounts with the rewards of the episode's last step. Call it after every step.
    #[inline]
    pub fn record<G: Game>(&mut self, game: &G, position: &Position<G::State>) {
        let rewards = game.rewards(&position.state);
        if rewards.is_empty() {
            return;
        }
        for account in
            self.accounts[self.first..][..self.agents].iter_mut().filter(|account| account.opened != CLOSED)
        {
            account.earned +=
                rewards[account.faction as usize] * self.discounts.over(position.clock - account.opened);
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
        let account = &mut self.accounts[self.first + agent];
        (account.opened, account.earned) = (position.clock, -self.shaping * potential);
        closed
    }

    /// Does [`reopen`](Self::reopen) in each lane of `decisions`, and writes the transitions into `closed`. Lane `i`
    /// uses the slot `first + i`.
    #[doc(hidden)]
    pub fn reopen_in_lanes(
        &mut self,
        first: usize,
        agent: Agent,
        decisions: &LaneDecisions,
        closed: &mut Transitions,
    ) {
        let potentials = if self.reads_potential() { decisions.potentials() } else { Column::default() };
        let (accounts, mut lanes) = (self.accounts[first * 2..].as_chunks_mut::<2>().0, 0);
        for lane in each_lane(decisions.lanes()) {
            let (account, clock) = (&mut accounts[lane][agent & 1], decisions.clock(lane));
            let discount = self.discounts.over(clock.saturating_sub(account.opened));
            lanes |= u64::from(account.opened != CLOSED) << lane;
            let shaped = self.shaping * potentials[lane];
            closed.rewards[lane] =
                account.earned + discount * shaped + self.stakes.of_waiting(discount, potentials[lane]);
            closed.discounts[lane] = discount;
            (account.opened, account.earned) = (clock, -shaped);
        }
        closed.lanes = lanes;
    }

    /// Closes `agent`'s account, if it is open.
    #[inline]
    pub fn close<G: Game>(
        &mut self,
        game: &G,
        position: &Position<G::State>,
        agent: Agent,
    ) -> Option<Transition> {
        let mut closed = self.settle(position, agent, self.potential(game, position, agent))?;
        let outcome = || game.outcome(&position.state, self.accounts[agent].faction as usize);
        if self.stakes.tie != 0.0 && position.status == Status::Ended && outcome() == Outcome::Draw {
            closed.reward += self.stakes.tie * self.discounts.over(closed.ticks);
        }
        Some(closed)
    }

    #[inline(always)]
    fn settle<State>(
        &mut self,
        position: &Position<State>,
        agent: Agent,
        potential: f32,
    ) -> Option<Transition> {
        let account = &mut self.accounts[self.first + agent];
        let opened = std::mem::replace(&mut account.opened, CLOSED);
        if opened == CLOSED {
            return None;
        }
        let ticks = position.clock - opened;
        let (kept, ended) = (self.discounts.over(ticks), position.status == Status::Ended);
        let weight = if ended { self.stakes.margin } else { self.shaping };
        let reward = account.earned + kept * (weight * potential) + self.stakes.of_waiting(kept, potential);
        Some(Transition { reward, ticks, discount: if ended { 0.0 } else { kept } })
    }

    #[inline(always)]
    fn reads_potential(&self) -> bool {
        self.shaping != 0.0 || self.stakes.margin != 0.0
    }

    #[inline(always)]
    fn potential<G: Game>(&self, game: &G, position: &Position<G::State>, agent: Agent) -> f32 {
        if !self.reads_potential() {
            return 0.0;
        }
        game.potential(&position.state, self.accounts[agent].faction as usize)
    }
}
