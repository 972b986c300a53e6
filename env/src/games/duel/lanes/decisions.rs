//! The interface through which a mind chooses actions in many lanes at once.

use super::super::Duel;
use super::vector::{Span, for_each_span, width};
use super::{Bins, Column, Fighters, LANES, Lanes, Linear, each_lane, tables};
use crate::{Action, Agent, Game, Mask, Rng, View};
use fearless_simd::prelude::*;

/// One agent's decisions in several lanes. A mind must choose in each of them.
pub struct Decisions<'a> {
    engine: &'a mut Lanes,
    duel: &'a Duel,
    agent: Agent,
    lanes: u64,
}

impl<'a> Decisions<'a> {
    /// The senses whose index is below this are available as [columns](Self::senses).
    pub const SENSES: usize = 6;

    #[inline(always)]
    pub(super) fn new(engine: &'a mut Lanes, duel: &'a Duel, agent: Agent, lanes: u64) -> Self {
        Self { engine, duel, agent, lanes }
    }

    /// The set of lanes that have a decision to make.
    #[inline(always)]
    #[must_use]
    pub fn lanes(&self) -> u64 {
        self.lanes
    }

    /// The subset of these decisions that is in the lanes `among`, or `None` if it is empty.
    #[inline(always)]
    pub fn among(&mut self, among: u64) -> Option<Decisions<'_>> {
        let lanes = self.lanes & among;
        (lanes != 0).then(|| Decisions::new(self.engine, self.duel, self.agent, lanes))
    }

    #[inline(always)]
    fn sides(&self) -> [&Fighters; 2] {
        [&self.engine.columns.fighters[self.agent & 1], &self.engine.columns.fighters[!self.agent & 1]]
    }

    /// The columns of the first six senses, which together determine the duel's state.
    #[inline(always)]
    #[must_use]
    pub fn senses(&self) -> [&Column; Decisions::SENSES] {
        let [own, foe] = self.sides();
        [&own.hp, &own.fp, &foe.hp, &foe.fp, &foe.doing, &foe.ticks_left]
    }

    /// The legal actions in a lane.
    #[inline(always)]
    #[must_use]
    pub fn legal(&self, lane: usize) -> Mask {
        Mask::from_bits((self.sides()[0].legal[lane] as u16).into())
    }

    /// The ticks since a lane's episode began.
    #[inline(always)]
    pub(crate) fn clock(&self, lane: usize) -> u64 {
        (self.engine.columns.now[lane] as u16).into()
    }

    /// The agent's [`Game::potential`] in each lane.
    pub(crate) fn potentials(&self) -> Column<f32> {
        let ([own, foe], tables, mut potentials) = (self.sides(), tables(self.duel), Column::default());
        let [own_most, foe_most] = [self.agent & 1, !self.agent & 1].map(|side| tables[side].most_hp as f32);
        fearless_simd::dispatch!(self.engine.level, _ => for lane in 0..LANES {
            potentials[lane] = f32::from(own.hp[lane]) / own_most - f32::from(foe.hp[lane]) / foe_most;
        });
        potentials
    }

    /// The action that was chosen in a lane.
    #[inline(always)]
    #[must_use]
    pub fn chosen(&self, lane: usize) -> Action {
        self.sides()[0].chosen[lane] as Action
    }

    /// Adds to each action's count the number of lanes that chose it.
    pub fn count_choices(&self, counts: &mut [u64]) {
        let (own, actions) = (self.sides()[0], self.duel.spec.roles[0].actions.len());
        for_each_span!(self.engine.level, self.lanes, |span| {
            let chosen = span.load(&own.chosen);
            for (action, count) in (0..).zip(&mut counts[..actions]) {
                *count +=
                    u64::from((span.live & chosen.simd_eq(span.splat(action))).to_bitmask().count_ones());
            }
        });
    }

    /// Sets one lane's action to the result of `choose`, which is given the minds' generator for that lane's episode.
    #[inline(always)]
    pub fn decide(&mut self, lane: usize, choose: impl FnOnce(&mut Rng) -> Action) {
        let mut rng = self.engine.columns.choices.get(lane % LANES);
        let action = choose(&mut rng);
        debug_assert!(self.legal(lane).contains(action), "an illegal action was chosen");
        self.engine.columns.choices.set(lane % LANES, &rng);
        self.engine.choose(self.agent, lane, action);
    }

    /// Calls `look` with the agent's view of one lane.
    #[inline(always)]
    pub fn view<T>(&self, lane: usize, look: impl FnOnce(&dyn View) -> T) -> T {
        look(&self.duel.view(&self.engine.state(self.duel, lane), self.agent))
    }

    /// Calls `act` for one lane at a time, with the view and the generator that the plain engine would give it.
    pub fn each(&mut self, act: &mut dyn FnMut(&dyn View, &mut Rng) -> Action) {
        let (duel, agent) = (self.duel, self.agent);
        for lane in each_lane(self.lanes) {
            let state = self.engine.state(duel, lane);
            self.decide(lane, |rng| act(&duel.view(&state, agent), rng));
        }
    }

    /// Draws a random word in each lane, from the minds' generator.
    pub fn words(&mut self) -> Column<u64> {
        let (choices, lanes, mut words) = (&mut self.engine.columns.choices, self.lanes, Column::default());
        for_each_span!(self.engine.level, lanes, |span| {
            let [word] = choices.draw(span);
            word.store(span, &mut words);
        });
        words
    }

    /// The key of each lane's state in a table with these bins.
    #[must_use]
    pub fn keys(&self, bins: &Bins) -> Column<i32> {
        let (senses, mut keys) = (self.senses(), Column::default());
        for_each_span!(self.engine.level, self.lanes, |span| span
            .store_wide(&mut keys, bins.key(span, senses)));
        keys
    }

    /// Each lane's set of highest-scoring legal actions. `None` if `linear` returns `None`, or if scoring one lane at a
    /// time would be quicker.
    #[must_use]
    pub fn best_by<'b>(&self, linear: impl FnOnce() -> Option<&'b Linear>) -> Option<Column> {
        let is_wide = fearless_simd::dispatch!(self.engine.level, simd => width(simd) == 2 * Linear::VALUES);
        let linear = (is_wide && self.lanes.count_ones() >= 8).then(linear)??;
        let (senses, legal, mut ties) = (self.senses(), &self.sides()[0].legal, Column::default());
        for_each_span!(self.engine.level, self.lanes, |span| if width(span.simd) == 2 * Linear::VALUES {
            span.store(&mut ties, linear.best(span, senses, legal));
        });
        Some(ties)
    }

    /// Chooses uniformly among each lane's legal actions, exactly as [`Mask::pick`] would.
    #[inline]
    pub fn pick_any(&mut self) {
        self.pick_among(None);
    }

    /// Chooses uniformly from each lane's entry in `sets`, exactly as [`Mask::pick`] would. The sets must hold only
    /// legal actions.
    #[inline]
    pub fn pick(&mut self, sets: &Column) {
        self.pick_among(Some(sets));
    }

    fn pick_among(&mut self, sets: Option<&Column>) {
        let (columns, lanes) = (&mut self.engine.columns, self.lanes);
        let (own, few) = (&mut columns.fighters[self.agent & 1], self.duel.spec.roles[0].actions.len() <= 8);
        let sets = sets.unwrap_or(&own.legal);
        for_each_span!(self.engine.level, lanes, |span| {
            let ([word], sets) = (columns.choices.draw(span), span.load(sets));
            let picked = if few { word.pick::<2>(span, sets) } else { word.pick::<4>(span, sets) };
            let before = span.load(&own.chosen);
            span.store(&mut own.chosen, span.live.select(picked, before));
        });
    }

    /// In each lane, chooses the last of `actions` that is legal, or a random legal action if none is.
    pub fn take_last_legal(&mut self, actions: &[Action]) {
        let (own, mut decided) = (&mut self.engine.columns.fighters[self.agent & 1], 0);
        let lanes = self.lanes;
        for_each_span!(self.engine.level, lanes, |span| {
            let (legal, mut chosen) = (span.only(span.live, span.load(&own.legal)), span.load(&own.chosen));
            for &action in actions {
                let is_legal = (legal & (1i16 << action)).simd_gt(0);
                chosen = is_legal.select(span.splat(action as i16), chosen);
                decided |= span.lanes(is_legal);
            }
            span.store(&mut own.chosen, chosen);
        });
        if let Some(mut rest) = self.among(!decided) {
            rest.pick_any();
        }
    }
}
