//! A game in which the caller has several agents, and acts for all that are free at once.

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
    /// The ticks of every step, if they are fixed.
    pub every: Option<u64>,
    /// The engine jumps from event to event, which can take it past the end of a step of fixed length.
    /// Until the caller's clock catches up, this is what the caller is shown.
    earlier: Option<Position<AnyState>>,
    /// One of the caller's agents in each faction that has any. Its account stands for them all.
    payees: Vec<Option<Agent>>,
    /// What came of the last step, for each faction.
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

    /// Where the episode stands by the caller's clock.
    pub fn position(&self) -> &Position<AnyState> {
        self.earlier.as_ref().unwrap_or(self.episode.position())
    }

    /// The agents that have something to look at: the free ones, or after a cut-off all who are left.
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

    /// Runs to the caller's first decision, and says whether there is one.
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

    /// `chosen` gives each free agent's action. One that is not legal is a pause.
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

    /// Those who come free on the way pause until the step ends.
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

    /// One step of the engine.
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
