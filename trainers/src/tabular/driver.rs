//! Plays the episodes of tabular learners, and hands each rule its experience.

use super::rule::{Experience, Moment, Situation};
use super::{Learner, Plan};
use crate::schedule::Clock;
use crate::trainer::{decode, encode};
use crate::{Player, Progress, Task, TrainError, Trainer};
use hexgym_env::gym::{Episode, Ledger, Transition};
use hexgym_env::{Action, Agent, Game, Mind, Seed, Status, WithGame};
use hexgym_minds::Blueprint;
use std::sync::Arc;

pub(super) fn start(task: &Task, plans: &[Plan], seed: Seed) -> Box<dyn Trainer> {
    task.game.specialise(Start { task, plans, seed })
}

struct Start<'a> {
    task: &'a Task,
    plans: &'a [Plan],
    seed: Seed,
}

impl WithGame for Start<'_> {
    type Output = Box<dyn Trainer>;

    fn with<G: Game + Clone>(self, game: &G) -> Box<dyn Trainer> {
        let Self { task, plans, seed } = self;
        let agents = game.spec().agents.len();
        let ledger = |plan: &Plan| Ledger::new(game, plan.shared.discount, plan.shared.shaping as f32);
        let lane = |number: usize| Lane {
            episode: Episode::new(game),
            ledgers: plans.iter().map(ledger).collect(),
            seatings: task.seatings.clone(),
            seating: 0,
            last: vec![Default::default(); agents],
            first_thread: number * agents,
            progress: 0.0,
            playing: false,
        };
        Box::new(Driver {
            game: game.clone(),
            faction: task.faction,
            budget: task.episodes,
            played: 0,
            seed,
            learners: plans.iter().map(|plan| Learner::new(plan, game.spec())).collect(),
            lanes: (0..plans[0].shared.lockstep).map(lane).collect(),
        })
    }
}

struct Driver<G: Game> {
    game: G,
    faction: usize,
    budget: u64,
    played: u64,
    seed: Seed,
    /// The learner, then the rival.
    learners: Vec<Learner>,
    lanes: Vec<Lane<G>>,
}

/// One of the episodes that advance in lockstep.
struct Lane<G: Game> {
    episode: Episode<G>,
    /// One for each learner, since each has its own discount and shaping.
    ledgers: Vec<Ledger>,
    seatings: Vec<Vec<Player>>,
    seating: usize,
    /// Each learning agent's last decision.
    last: Vec<(Situation, Action)>,
    first_thread: usize,
    progress: f64,
    playing: bool,
}

impl<G: Game> Trainer for Driver<G> {
    /// A round's length depends on the budget and the game alone, never on when evaluations fall.
    fn next_round(&self) -> u64 {
        let longest = (2000 / self.game.spec().agents.len() as u64).clamp(1, 1000);
        let shortest = self.lanes.len() as u64;
        let length = 10u64.pow((self.budget / 1000).clamp(1, longest).ilog10());
        length.max(shortest).min(self.budget - self.played)
    }

    fn round(&mut self) -> Result<Progress, TrainError> {
        let episodes = self.next_round();
        let mut waiting = self.played..self.played + episodes;
        let (decisions_before, mut reward, mut finished) = (self.learners[0].decisions, 0.0, 0);
        while finished < episodes {
            for lane in &mut self.lanes {
                if !lane.playing {
                    let Some(index) = waiting.next() else { continue };
                    lane.begin(&self.game, self.seed.child(index), index as f64 / self.budget as f64);
                }
                if lane.episode.status() == Status::Running {
                    lane.advance(&self.game, &mut self.learners);
                    if let Some(&earned) = self.game.rewards(lane.episode.state()).get(self.faction) {
                        reward += f64::from(earned);
                    }
                }
                if lane.episode.status() != Status::Running {
                    lane.finish(&self.game, &mut self.learners);
                    finished += 1;
                }
            }
        }
        self.played += episodes;
        Ok(Progress { episodes, decisions: self.learners[0].decisions - decisions_before, reward })
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        Arc::new(self.learners[0].mind(self.game.spec()))
    }

    fn rival_mind(&self) -> Option<Arc<dyn Blueprint>> {
        Some(Arc::new(self.learners.get(1)?.mind(self.game.spec())))
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        vec![("states_met", self.learners[0].states_met() as f64)]
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.played, self.learners.iter().map(Learner::save).collect::<Vec<_>>()))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
        let (played, learners): (u64, Vec<&[u8]>) = decode(saved)?;
        if played > self.budget || learners.len() != self.learners.len() {
            return Err(TrainError("the saved trainer had another task".to_owned()));
        }
        self.played = played;
        self.learners
            .iter_mut()
            .zip(learners)
            .try_for_each(|(learner, saved)| learner.load(self.game.spec(), saved))
    }
}

impl<G: Game> Lane<G> {
    fn begin(&mut self, game: &G, seed: Seed, progress: f64) {
        self.episode.start(game, seed);
        if self.seatings.len() > 1 {
            self.seating = self.episode.rng().below(self.seatings.len());
        }
        for player in &mut self.seatings[self.seating] {
            if let Player::Fixed(mind) = player {
                mind.reset();
            }
        }
        (self.progress, self.playing) = (progress, true);
    }

    /// Has everyone who is due choose, and takes one step.
    #[inline(always)]
    fn advance(&mut self, game: &G, learners: &mut [Learner]) {
        for place in 0..game.due(self.episode.state()).len() {
            let agent = game.due(self.episode.state())[place];
            match &mut self.seatings[self.seating][agent] {
                Player::Fixed(mind) => _ = self.episode.consult(game, agent, mind),
                player => {
                    let which = usize::from(matches!(player, Player::Rival));
                    self.decide(game, agent, which, &mut learners[which]);
                }
            }
        }
        self.episode.step(game, &mut ());
        self.ledgers.iter_mut().for_each(|ledger| ledger.record(game, &self.episode));
    }

    #[inline(always)]
    fn decide(&mut self, game: &G, agent: Agent, which: usize, learner: &mut Learner) {
        let now = learner.situation(&game.view(self.episode.state(), agent));
        let last = self.ledgers[which]
            .reopen(game, &self.episode, agent)
            .map(|closed| self.experience(agent, closed));
        let moment = self.moment(agent, learner);
        let action = learner.rule.decide(moment, last.as_ref(), now, self.episode.rng());
        learner.decisions += 1;
        self.last[agent] = (now, action);
        self.episode.choose(agent, action);
    }

    /// Closes every learning agent's last transition.
    fn finish(&mut self, game: &G, learners: &mut [Learner]) {
        self.playing = false;
        for (which, learner) in learners.iter_mut().enumerate() {
            for place in 0..learner.plan.agents.len() {
                let agent = learner.plan.agents[place];
                let Some(closed) = self.ledgers[which].close(game, &self.episode, agent) else { continue };
                let cut_off = self.episode.status() == Status::CutOff;
                let next_value = if cut_off { self.value_at_cut_off(game, agent, learner) } else { 0.0 };
                learner.rule.finish(self.moment(agent, learner), &self.experience(agent, closed), next_value);
            }
        }
    }

    /// A living agent bootstraps from its own situation, and a dead one from its living allies' mean.
    #[cold]
    fn value_at_cut_off(&self, game: &G, agent: Agent, learner: &mut Learner) -> f32 {
        let (state, seats) = (self.episode.state(), &game.spec().agents);
        let (mut sum, mut count) = (0.0, 0.0);
        for place in 0..learner.plan.agents.len() {
            let other = learner.plan.agents[place];
            let stands_in = !game.active(state, agent) && seats[other].faction == seats[agent].faction;
            if game.active(state, other) && (other == agent || stands_in) {
                let situation = learner.situation(&game.view(state, other));
                sum += learner.rule.value(situation, self.moment(other, learner).clock);
                count += 1.0;
            }
        }
        // With nobody left, nothing more is earned; this takes back what shaping paid for the last state.
        let nothing_more = -learner.plan.shared.shaping as f32 * game.potential(state, seats[agent].faction);
        if count > 0.0 { sum / count } else { nothing_more }
    }

    #[inline]
    fn moment(&self, agent: Agent, learner: &Learner) -> Moment {
        Moment {
            thread: self.first_thread + agent,
            clock: Clock { progress: self.progress, decisions: learner.decisions },
        }
    }

    #[inline]
    fn experience(&self, agent: Agent, closed: Transition) -> Experience {
        let (from, action) = self.last[agent];
        Experience { from, action, reward: closed.reward, discount: closed.discount }
    }
}
