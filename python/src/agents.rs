//! A game in which the caller controls several agents, and acts at once for all those that are free to choose.

use crate::setup::{Origin, Setup};
use hexgym::env::gym::{Episode, Ledger, Position, Transition, idle};
use hexgym::env::{Action, Agent, AnyState, Game, Mask, Mind, Seed, Status};
use hexgym::minds::AnyMind;
use pyo3::PyResult;

#[derive(Clone)]
pub struct Agents {
    episode: Episode<AnyState>,
    minds: Vec<Option<AnyMind>>,
    ledger: Ledger,
    /// The length of every step in ticks, or `None` if a step runs until one of the caller's agents is free.
    pub every: Option<u64>,
    /// The engine jumps from event to event, so it can overshoot the end of a fixed-length step. This holds the
    /// position before the jump, which the caller is shown until its clock catches up.
    earlier: Option<Position<AnyState>>,
    /// For each faction, one of the caller's agents, if it has any there. A faction shares its reward, so that
    /// agent's account in the ledger serves for all of them.
    payees: Vec<Option<Agent>>,
    /// Each faction's transition in the last step.
    pub paid: Vec<Transition>,
    pub origin: Origin,
}

impl Agents {
    pub fn new(setup: &Setup, every: Option<u64>) -> Self {
        let (game, spec) = (&setup.game, setup.game.spec());
        let payee = |faction| spec.members(faction).find(|&agent| setup.seats[agent].is_none());
        Self {
            episode: Episode::new(game),
            minds: setup.seats.clone(),
            ledger: Ledger::new(game, setup.discount, setup.shaping),
            every,
            earlier: None,
            payees: (0..spec.factions.len()).map(payee).collect(),
            paid: vec![Transition::default(); spec.factions.len()],
            origin: Origin::default(),
        }
    }

    /// The position as of the caller's clock.
    pub fn position(&self) -> &Position<AnyState> {
        self.earlier.as_ref().unwrap_or(self.episode.position())
    }

    /// The caller's agents that have a new observation: the free ones or, after a truncation, all that are still
    /// active.
    pub fn awake<'a>(&'a self, setup: &'a Setup) -> impl Iterator<Item = Agent> {
        let Position { state, status, .. } = self.position();
        let due = if self.earlier.is_none() { setup.game.due(state) } else { &[] };
        let left = 0..if *status == Status::CutOff { self.minds.len() } else { 0 };
        let left = left.filter(|&agent| setup.game.active(state, agent));
        due.iter().copied().chain(left).filter(|&agent| self.minds[agent].is_none())
    }

    pub fn reset(&mut self, setup: &Setup, seed: Option<u64>) -> PyResult<()> {
        let mut origin = self.origin;
        origin.advance(seed, |origin| self.start(setup, origin))
    }

    /// Starts an episode and runs it to the caller's first decision. Returns `false` if it ends before then.
    pub fn start(&mut self, setup: &Setup, origin: Origin) -> bool {
        (self.origin, self.earlier) = (origin, None);
        self.episode.start(&setup.game, Seed::new(origin.seed).child(origin.episode));
        self.minds.iter_mut().flatten().for_each(Mind::reset);
        self.ledger.clear();
        self.run_until_free(setup);
        let mut nothing = Transition::default();
        (nothing.ticks, nothing.discount) = (self.episode.position().clock, 1.0);
        self.paid.fill(nothing);
        self.episode.running()
    }

    /// Runs one step, in which `chosen` gives each free agent's action. An agent whose action is illegal idles
    /// instead.
    pub fn step(&mut self, setup: &Setup, chosen: impl Fn(Agent) -> Action) {
        let position = self.earlier.as_ref().unwrap_or(self.episode.position());
        self.payees.iter().flatten().for_each(|&agent| _ = self.ledger.reopen(&setup.game, position, agent));
        if let Some(ticks) = self.every {
            self.run_for(setup, ticks, chosen);
        } else {
            self.advance(setup, |agent| Some(chosen(agent)));
            self.ledger.record(&setup.game, self.episode.position());
            self.run_until_free(setup);
        }
        let position = self.earlier.as_ref().unwrap_or(self.episode.position());
        for (paid, payee) in self.paid.iter_mut().zip(&self.payees) {
            *paid =
                payee.and_then(|agent| self.ledger.close(&setup.game, position, agent)).unwrap_or_default();
        }
    }

    fn run_until_free(&mut self, setup: &Setup) {
        while self.episode.running() && self.awake(setup).next().is_none() {
            self.advance(setup, |_| None);
            self.ledger.record(&setup.game, self.episode.position());
        }
    }

    /// Runs a step of `ticks` ticks, unless the episode ends first. The caller's agents that become free during it
    /// wait until it ends.
    fn run_for(&mut self, setup: &Setup, ticks: u64, chosen: impl Fn(Agent) -> Action) {
        let start = self.position().clock;
        while self.position().clock < start + ticks && self.position().status == Status::Running {
            if self.earlier.is_none() {
                let now = self.episode.position().clock;
                self.earlier = Some(self.episode.position().clone());
                self.advance(setup, |agent| (now == start).then(|| chosen(agent)));
            }
            match &mut self.earlier {
                Some(earlier) if self.episode.position().clock > start + ticks => {
                    earlier.clock = start + ticks
                }
                _ => {
                    self.earlier = None;
                    self.ledger.record(&setup.game, self.episode.position());
                }
            }
        }
    }

    /// Runs one step of the engine. A caller's agent for which `chosen` gives no legal action idles.
    fn advance(&mut self, setup: &Setup, chosen: impl Fn(Agent) -> Option<Action>) {
        let game = &setup.game;
        self.episode.choose_all(game, |agent, position, rng| match &mut self.minds[agent] {
            Some(mind) => mind.act(&game.view(&position.state, agent), rng),
            None => {
                let legal: Mask = game.legal(&position.state, agent);
                let chosen = chosen(agent).filter(|&action| legal.contains(action));
                chosen.unwrap_or_else(|| idle(game.spec().role_of(agent), legal))
            }
        });
        self.episode.step(game, &mut ());
    }
}
