//! One game in which the caller plays several agents. The PettingZoo environments and the multi-agent vector are both
//! built on it.

use crate::errors::{in_space, no_decision};
use crate::history::{History, replay_turn};
use crate::setup::Setup;
use hexgym::env::gym::{MultiEnv, Transition};
use hexgym::env::{Action, Agent, AnyGame, Game, Mask, Outcome, Questions, Rng, Status};
use hexgym::minds::AnyMind;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::ops::Range;

const MOST_TICKS: u64 = 1_000_000;

/// The caller's agents, and how their games are stepped.
pub struct Roster {
    pub setup: Py<Setup>,
    /// The length of every step in ticks, if it is fixed.
    pub ticks: Option<u64>,
    pub members: Vec<Member>,
    /// For each agent of the game that the caller plays, its index in `members`.
    places: Vec<usize>,
}

pub struct Member {
    pub agent: Agent,
    pub faction: usize,
    /// The index of the extra action `continue`, which follows the role's own actions.
    pub continuing: Action,
    /// The range that its observation occupies among those of all members.
    pub observation: Range<usize>,
}

impl Roster {
    pub fn new(setup: Py<Setup>, ticks: Option<u64>) -> PyResult<Self> {
        let (own, spec) = (setup.get().own_agents(), setup.get().game.spec());
        if let Some(ticks) = ticks.filter(|ticks| !(1..=MOST_TICKS).contains(ticks)) {
            return Err(PyValueError::new_err(format!(
                "ticks is {ticks}; it must be from 1 to {MOST_TICKS}"
            )));
        } else if ticks > Some(1) && own.iter().any(|&agent| spec.role_of(agent).pause.is_none()) {
            return Err(PyValueError::new_err(format!(
                "nobody can wait in {}, so ticks must be 1",
                spec.name
            )));
        }
        let (mut members, mut places, mut values) = (Vec::new(), vec![0; spec.agents.len()], 0);
        for (place, agent) in own.into_iter().enumerate() {
            let role = spec.role_of(agent);
            let observation = values..values + role.observation_size();
            places[agent] = place;
            values = observation.end;
            members.push(Member {
                agent,
                faction: spec.agents[agent].faction,
                continuing: role.actions.len(),
                observation,
            });
        }
        Ok(Self { setup, ticks, members, places })
    }

    /// The length of all the members' observations together.
    pub fn observed(&self) -> usize {
        self.members.last().map_or(0, |member| member.observation.end)
    }

    pub fn name(&self, place: usize) -> &str {
        &self.setup.get().game.spec().agents[self.members[place].agent].name
    }
}

/// A team's pickled state: its history, the number of steps, and whether the episode is running.
pub type Pickled = (Option<History>, u64, bool);

/// Methods that take `observations` keep there each member's observation at its last decision, or zeros if it is out of
/// play. The caller holds them, so that a vector can keep those of all its games in one array.
#[derive(Clone)]
pub struct Team {
    pub env: MultiEnv<AnyGame, AnyMind>,
    /// Each member's action mask. An empty mask means that only `continue` is legal.
    pub legal: Vec<Mask>,
    /// Whether each member is still in the game.
    pub active: Vec<bool>,
    /// Each member's action in the last step, and whether that action was illegal.
    pub actions: Vec<(Action, bool)>,
    /// The episode's status. It is `None` before the first reset, and after a mind has failed.
    pub status: Option<Status>,
    /// The actions since the reset of the agents that were free (due to act), which a pickle replays.
    taken: Vec<u8>,
    /// The number of steps since the reset.
    steps: u64,
    /// See [`History::old_turns`].
    old_turns: u64,
}

impl Team {
    pub fn new(roster: &Roster) -> Self {
        let (Setup { game, seats, discount, shaping, .. }, count) =
            (roster.setup.get(), roster.members.len());
        Self {
            env: MultiEnv::seated(game.clone(), seats.clone(), roster.ticks)
                .with_rewards(*discount, *shaping),
            legal: vec![Mask::EMPTY; count],
            active: vec![true; count],
            actions: vec![(0, false); count],
            status: None,
            taken: Vec::new(),
            steps: 0,
            old_turns: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        self.status == Some(Status::Running)
    }

    /// Whether the faction of the option `seat` has won.
    pub fn has_won(&self, setup: &Setup) -> bool {
        let position = self.env.position();
        self.status.is_some()
            && position.status != Status::Running
            && setup.game.outcome(&position.state, setup.faction) == Outcome::Win
    }

    /// What the last step gave the faction of a member.
    pub fn paid(&self, member: &Member) -> Transition {
        self.env.faction_transitions()[member.faction]
    }

    /// Starts the first episode of `seed`, or with `None` the next episode.
    pub fn reset(&mut self, roster: &Roster, seed: Option<u64>, observations: &mut [f32]) -> PyResult<()> {
        self.status = None;
        let mut origin = self.env.origin().next(seed);
        origin.skip_empty(|origin| self.env.start(origin) == Status::Running).map_err(no_decision)?;
        self.begin(roster, observations);
        Ok(())
    }

    /// Checks a member's action, and returns it with whether it is illegal. That is an error only in a strict
    /// environment. `whose` names the member in error messages.
    #[inline]
    pub fn check(
        &self,
        roster: &Roster,
        place: usize,
        action: i64,
        whose: impl FnOnce() -> String,
    ) -> PyResult<(Action, bool)> {
        let (member, legal) = (&roster.members[place], self.legal[place]);
        let action = in_space(action, member.continuing + 1, whose)?;
        let is_legal = legal.contains(action) | (legal.is_empty() & (action == member.continuing));
        // A busy or dead agent's action has no effect, so only a strict environment objects to it.
        if !is_legal && self.is_running() && (roster.setup.get().strict || !legal.is_empty()) {
            roster.setup.get().object_to(member.agent, action, legal)?;
        }
        Ok((action, !is_legal))
    }

    /// Samples a legal action uniformly for each member.
    pub fn sample(&self, roster: &Roster, rng: &mut Rng) -> impl Iterator<Item = Action> {
        roster
            .members
            .iter()
            .zip(&self.legal)
            .map(|(member, legal)| if legal.is_empty() { member.continuing } else { legal.pick(rng) })
    }

    /// Takes the stored `actions`. The episode is truncated after `most_steps` steps.
    pub fn step(&mut self, roster: &Roster, most_steps: Option<u64>, observations: &mut [f32]) {
        self.begin_step(roster);
        while self.proceed(roster) {}
        self.end_step(roster, most_steps, observations);
    }

    /// Does [`step`](Self::step) in each of `teams`, one turn of the rules at a time, so that a policy answers for all
    /// of them at once.
    pub fn step_together(mut teams: Vec<(&mut Self, &mut [f32])>, roster: &Roster, most_steps: Option<u64>) {
        let mut questions = Questions::default();
        teams.iter_mut().for_each(|(team, _)| team.begin_step(roster));
        while !teams.is_empty() {
            teams.iter_mut().for_each(|(team, _)| team.env.pose(&mut questions));
            questions.answer();
            teams.retain_mut(|(team, observations)| {
                let goes_on = team.proceed(roster);
                if !goes_on {
                    team.end_step(roster, most_steps, observations);
                }
                goes_on
            });
        }
    }

    pub fn pickled(&self) -> Pickled {
        let history =
            History { origin: self.env.origin(), taken: self.taken.clone(), old_turns: self.old_turns };
        (self.status.map(|_| history), self.steps, self.is_running())
    }

    /// Restores a pickled game by replaying its history.
    pub fn replay(&mut self, roster: &Roster, (history, steps, running): Pickled, observations: &mut [f32]) {
        let Some(History { origin, taken, old_turns }) = history else { return };
        let game = &roster.setup.get().game;
        replay_turn(game, 0, old_turns, || self.env.start(origin));
        self.begin(roster, observations);
        let mut taken = taken.into_iter();
        while self.steps < steps && self.is_running() {
            let free = self.actions.iter_mut().zip(&self.legal).filter(|(_, legal)| !legal.is_empty());
            free.zip(&mut taken).for_each(|((action, _), byte)| action.0 = byte.into());
            replay_turn(game, self.steps + 1, old_turns, || self.step(roster, None, observations));
        }
        self.old_turns = old_turns.min(self.steps + 1);
        self.status = if self.is_running() && !running { Some(Status::CutOff) } else { self.status };
    }

    /// Writes a member's mask, whose last entry is that of `continue`, over zeros.
    #[inline]
    pub fn write_mask(&self, place: usize, mask: &mut [bool]) {
        let (continuing, own) = mask.split_last_mut().expect("a mask has the action `continue`");
        match self.legal[place] {
            legal if legal.is_empty() => *continuing = true,
            legal => legal.write_flags(own),
        }
    }

    fn begin(&mut self, roster: &Roster, observations: &mut [f32]) {
        observations.fill(0.0);
        self.actions.fill((0, false));
        self.taken.clear();
        self.steps = 0;
        self.old_turns = 0;
        self.look(roster, observations);
    }

    fn begin_step(&mut self, roster: &Roster) {
        self.taken.extend(self.env.due().iter().map(|&agent| self.actions[roster.places[agent]].0 as u8));
        self.status = None;
        self.steps += 1;
        self.env.begin_step();
    }

    fn proceed(&mut self, roster: &Roster) -> bool {
        self.env.proceed(&mut |agent| Some(self.actions[roster.places[agent]].0))
    }

    fn end_step(&mut self, roster: &Roster, most_steps: Option<u64>, observations: &mut [f32]) {
        self.env.end_step();
        self.look(roster, observations);
        if self.is_running() && most_steps.is_some_and(|most| self.steps >= most) {
            self.status = Some(Status::CutOff);
        }
    }

    /// Refreshes the masks, the observations and the status. A busy agent keeps its last observation, since it
    /// perceives nothing until it is free.
    fn look(&mut self, roster: &Roster, observations: &mut [f32]) {
        let (game, position) = (&roster.setup.get().game, self.env.position());
        self.legal.fill(Mask::EMPTY);
        for (active, member) in self.active.iter_mut().zip(&roster.members) {
            if std::mem::replace(active, game.active(&position.state, member.agent)) && !*active {
                observations[member.observation.clone()].fill(0.0);
            }
        }
        // After a truncation, every surviving agent gets a new observation to bootstrap from.
        let members = if position.status == Status::CutOff { &roster.members[..] } else { &[] };
        let left =
            members.iter().zip(&self.active).filter(|(_, active)| **active).map(|(member, _)| member.agent);
        for agent in self.env.due().iter().copied().chain(left) {
            let place = roster.places[agent];
            self.legal[place] = game.legal(&position.state, agent);
            game.observe(
                &position.state,
                agent,
                &mut observations[roster.members[place].observation.clone()],
            );
        }
        self.status = Some(position.status);
    }
}
