//! A learner's pending decisions. Each waits here until its reward and next state are known.

use super::rule::{Experience, Moment, Rule, Situation};
use crate::support::schedule::Clock;
use hexgym_env::gym::Ledger;
use hexgym_env::lockstep::{LaneDecisions, Transitions};
use hexgym_env::simd::{Column, each_lane};
use hexgym_env::{Action, Agent};

pub(super) struct PendingDecisions {
    pub ledger: Ledger,
    /// For each slot, the fraction of the budget that had been started when its episode began.
    progress: Vec<f64>,
    /// The last decision of each [`Moment::thread`].
    last: Vec<(Situation, Action)>,
}

impl PendingDecisions {
    pub fn new(ledger: Ledger, slots: usize, agents: usize) -> Self {
        let last = vec![Default::default(); slots * agents];
        Self { ledger: ledger.with_slots(slots), progress: vec![0.0; slots], last }
    }

    #[inline]
    pub fn begin(&mut self, slot: usize, progress: f64) {
        self.progress[slot] = progress;
    }

    #[inline(always)]
    pub fn clock(&self, slot: usize, decisions: u64) -> Clock {
        Clock { progress: self.progress[slot], decisions }
    }

    #[inline(always)]
    pub fn moment(&self, slot: usize, agent: Agent, decisions: u64) -> Moment {
        Moment { thread: self.thread(slot, agent), slot, clock: self.clock(slot, decisions) }
    }

    #[inline(always)]
    fn thread(&self, slot: usize, agent: Agent) -> usize {
        agent * self.progress.len() + slot
    }

    /// Pairs the last decision of `moment`'s thread with the reward and discount that followed it.
    #[inline(always)]
    pub fn experience(&self, moment: &Moment, reward: f32, discount: f32) -> Experience {
        let (from, action) = self.last[moment.thread];
        Experience { from, action, reward, discount }
    }

    #[inline(always)]
    pub fn note(&mut self, moment: &Moment, now: Situation, action: Action) {
        self.last[moment.thread] = (now, action);
    }

    /// Gathers `agent`'s turns in the lanes that start at slot `first`. `count` is the learner's number of decisions
    /// so far.
    #[inline(always)]
    pub fn turns<'a>(
        &'a self,
        first: usize,
        agent: Agent,
        count: u64,
        rows: &'a Column<i32>,
        closed: &'a Transitions,
    ) -> Turns<'a> {
        let first_thread = self.thread(first, agent);
        let (progress, last) = (&self.progress[first..], &self.last[first_thread..]);
        Turns { rows, closed, progress, last, first, first_thread, count }
    }

    #[inline(always)]
    pub fn note_lanes(&mut self, first: usize, agent: Agent, rows: &Column<i32>, decisions: &LaneDecisions) {
        let first_thread = self.thread(first, agent);
        let last = &mut self.last[first_thread..];
        for lane in each_lane(decisions.lanes()) {
            last[lane] = (
                Situation { row: rows[lane] as usize, legal: decisions.legal(lane) },
                decisions.chosen(lane),
            );
        }
    }
}

/// One agent's turns in several lanes. Each list is indexed by lane.
#[derive(Clone, Copy)]
pub(super) struct Turns<'a> {
    pub rows: &'a Column<i32>,
    closed: &'a Transitions,
    progress: &'a [f64],
    last: &'a [(Situation, Action)],
    /// The slot of lane 0.
    pub first: usize,
    first_thread: usize,
    count: u64,
}

impl Turns<'_> {
    /// The transition that ends at this lane's turn, or `None` if the agent has no earlier decision in the episode.
    #[inline(always)]
    pub fn experience(&self, lane: usize) -> Option<Experience> {
        let ((from, action), closed) = (self.last[lane], self.closed);
        let experience =
            Experience { from, action, reward: closed.rewards[lane], discount: closed.discounts[lane] };
        (closed.lanes >> lane & 1 == 1).then_some(experience)
    }

    #[inline(always)]
    pub fn situation(&self, decisions: &LaneDecisions, lane: usize) -> Situation {
        Situation { row: self.rows[lane] as usize, legal: decisions.legal(lane) }
    }

    /// Calls `rule.decide` on each lane in order.
    #[inline(always)]
    pub fn take_each(&self, rule: &mut (impl Rule + ?Sized), decisions: &mut LaneDecisions) {
        for (lane, count) in each_lane(decisions.lanes()).zip(self.count..) {
            let clock = Clock { progress: self.progress[lane], decisions: count };
            let moment = Moment { thread: self.first_thread + lane, slot: self.first + lane, clock };
            let (last, now) = (self.experience(lane), self.situation(decisions, lane));
            decisions.decide(
                lane,
                #[inline(always)]
                |_, rng| rule.decide(&moment, last.as_ref(), now, rng),
            );
        }
    }
}
