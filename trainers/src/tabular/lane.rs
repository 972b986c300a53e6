//! One of the episodes that advance in lockstep. It hands each rule its experience.

use super::joint::Joint;
use super::rule::{Experience, Moment, Situation};
use super::{Learner, Plan};
use crate::schedule::Clock;
use crate::{Player, Task};
use hexgym_env::gym::{Episode, Ledger, Position, Transition};
use hexgym_env::{Action, Agent, Game, Mind, Seed, Status};

pub(super) struct Lane<G: Game> {
    pub episode: Episode<G::State>,
    pub playing: bool,
    /// One for each learner, since each has its own discount and shaping.
    ledgers: Vec<Ledger>,
    /// One for each learner that watches both sides.
    joints: Vec<Joint>,
    /// What each faction has earned in this episode.
    pub earned: Vec<f64>,
    seatings: Vec<Vec<Player>>,
    seating: usize,
    history: History,
}

/// What the lane knows of its learning agents.
struct History {
    /// Each one's last decision.
    last: Vec<(Situation, Action)>,
    lane: usize,
    first_thread: usize,
    progress: f64,
}

impl<G: Game> Lane<G> {
    pub fn new(game: &G, task: &Task, plans: &[Plan], number: usize) -> Self {
        let agents = game.spec().agents.len();
        let ledger = |plan: &Plan| Ledger::new(game, plan.shared.discount, plan.shared.shaping as f32);
        Self {
            episode: Episode::new(game),
            playing: false,
            ledgers: plans.iter().map(ledger).collect(),
            joints: (0..plans.len())
                .filter(|&which| plans[which].joint)
                .map(|which| Joint::new(which, ledger(&plans[which])))
                .collect(),
            earned: vec![0.0; game.spec().factions.len()],
            seatings: task.seatings.clone(),
            seating: 0,
            history: History {
                last: vec![Default::default(); agents],
                lane: number,
                first_thread: number * agents,
                progress: 0.0,
            },
        }
    }

    pub fn begin(&mut self, game: &G, learners: &mut [Learner], seed: Seed, progress: f64) {
        self.episode.start(game, seed);
        if self.seatings.len() > 1 {
            self.seating = self.episode.rng().below(self.seatings.len());
        }
        for player in &mut self.seatings[self.seating] {
            if let Player::Fixed(mind) = player {
                mind.reset();
            }
        }
        (self.history.progress, self.playing) = (progress, true);
        self.earned.fill(0.0);
        for learner in learners {
            learner.rule.begin(self.history.lane, self.history.clock(learner), self.episode.rng());
        }
    }

    /// Has everyone who is due choose, and takes one step.
    #[inline(always)]
    pub fn advance(&mut self, game: &G, learners: &mut [Learner]) {
        if !self.joints.is_empty() {
            self.show_both_sides(game, learners);
        }
        let (seating, ledgers, history) =
            (&mut self.seatings[self.seating], &mut self.ledgers, &mut self.history);
        self.episode.choose_all(
            game,
            #[inline(always)]
            |agent, position, rng| {
                let view = game.view(&position.state, agent);
                let which = match &mut seating[agent] {
                    Player::Fixed(mind) => return mind.act(&view, rng),
                    Player::Learner => 0,
                    Player::Rival => 1,
                };
                let learner = &mut learners[which];
                let now = learner.situation(&view);
                let last = ledgers[which]
                    .reopen(game, position, agent)
                    .map(|closed| history.experience(agent, closed));
                let action = learner.rule.decide(&history.moment(agent, learner), last.as_ref(), now, rng);
                learner.decisions += 1;
                history.last[agent] = (now, action);
                action
            },
        );
        self.episode.step(game, &mut ());
        if !game.rewards(self.episode.state()).is_empty() {
            self.pay(game);
        }
    }

    fn pay(&mut self, game: &G) {
        let ledgers = self.ledgers.iter_mut().chain(self.joints.iter_mut().map(|joint| &mut joint.ledger));
        ledgers.for_each(|ledger| ledger.record(game, self.episode.position()));
        self.earned
            .iter_mut()
            .zip(game.rewards(self.episode.state()))
            .for_each(|(sum, &reward)| *sum += f64::from(reward));
    }

    #[inline(never)]
    fn show_both_sides(&mut self, game: &G, learners: &mut [Learner]) {
        for joint in &mut self.joints {
            let learner = &mut learners[joint.learner];
            let plays = |agent: Agent| {
                matches!(
                    (&self.seatings[self.seating][agent], joint.learner),
                    (Player::Learner, 0) | (Player::Rival, 1)
                )
            };
            joint.observe(game, &self.episode, [0, 1].map(plays), self.history.clock(learner), learner);
        }
    }

    /// Closes every learning agent's last transition.
    pub fn finish(&mut self, game: &G, learners: &mut [Learner]) {
        self.playing = false;
        if !self.joints.is_empty() {
            self.show_both_sides(game, learners);
        }
        let (end, history) = (self.episode.position(), &self.history);
        for (learner, ledger) in learners.iter_mut().zip(&mut self.ledgers) {
            for place in 0..learner.plan.agents.len() {
                let agent = learner.plan.agents[place];
                let Some(closed) = ledger.close(game, end, agent) else { continue };
                let moment = history.moment(agent, learner);
                let cut_off = end.status == Status::CutOff;
                let next_value =
                    if cut_off { value_at_cut_off(game, end, agent, learner, moment.clock) } else { 0.0 };
                learner.rule.finish(&moment, &history.experience(agent, closed), next_value);
            }
            learner.rule.end(history.lane, self.earned[learner.plan.faction]);
        }
    }
}

/// A living agent bootstraps from its own situation, and a dead one from its living allies' mean.
#[cold]
fn value_at_cut_off<G: Game>(
    game: &G,
    end: &Position<G::State>,
    agent: Agent,
    learner: &mut Learner,
    clock: Clock,
) -> f32 {
    let (state, seats) = (&end.state, &game.spec().agents);
    let (mut sum, mut count) = (0.0, 0.0);
    for place in 0..learner.plan.agents.len() {
        let other = learner.plan.agents[place];
        let stands_in = !game.active(state, agent) && seats[other].faction == seats[agent].faction;
        if game.active(state, other) && !seats[other].offered.is_empty() && (other == agent || stands_in) {
            let situation = learner.situation(&game.view(state, other));
            sum += learner.rule.value(situation, clock);
            count += 1.0;
        }
    }
    // With nobody left, nothing more is earned; this takes back what shaping paid for the last state.
    let nothing_more = -learner.plan.shared.shaping as f32 * game.potential(state, seats[agent].faction);
    if count > 0.0 { sum / count } else { nothing_more }
}

impl History {
    #[inline]
    fn moment(&self, agent: Agent, learner: &Learner) -> Moment {
        Moment { thread: self.first_thread + agent, lane: self.lane, clock: self.clock(learner) }
    }

    #[inline]
    fn clock(&self, learner: &Learner) -> Clock {
        Clock { progress: self.progress, decisions: learner.decisions }
    }

    #[inline]
    fn experience(&self, agent: Agent, closed: Transition) -> Experience {
        let (from, action) = self.last[agent];
        Experience { from, action, reward: closed.reward, discount: closed.discount }
    }
}
