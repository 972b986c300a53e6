//! One agent's decisions in many lanes.

use super::super::{Duel, senses};
use super::{Fighters, Lanes, tables};
use crate::simd::columns::for_each_span;
use crate::simd::{Column, LANES, SenseColumns, each_lane};
use crate::{Action, Agent, Decisions, Mask, Rng, View};
use fearless_simd::prelude::*;

/// One agent's decisions in several lanes. A mind must choose in each of them.
pub struct LaneDecisions<'a> {
    engine: &'a mut Lanes,
    duel: &'a Duel,
    agent: Agent,
    lanes: u64,
}

impl<'a> LaneDecisions<'a> {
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

    /// The SIMD instruction set that the lanes run on.
    #[inline(always)]
    #[must_use]
    pub fn level(&self) -> fearless_simd::Level {
        self.engine.level
    }

    /// The subset of these decisions that is in the lanes `among`, or `None` if it is empty.
    #[inline(always)]
    pub fn among(&mut self, among: u64) -> Option<LaneDecisions<'_>> {
        let lanes = self.lanes & among;
        (lanes != 0).then(|| LaneDecisions::new(self.engine, self.duel, self.agent, lanes))
    }

    #[inline(always)]
    fn sides(&self) -> [&Fighters; 2] {
        [&self.engine.columns.fighters[self.agent & 1], &self.engine.columns.fighters[!self.agent & 1]]
    }

    /// The first six senses, which together determine the duel's state.
    #[inline(always)]
    fn senses(&self) -> [&Column; SenseColumns::SENSES] {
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

    /// Sets one lane's action to the result of `choose`, which is given the minds' generator for that lane's episode.
    #[inline(always)]
    pub fn decide(&mut self, lane: usize, choose: impl FnOnce(&Self, &mut Rng) -> Action) {
        let (lane, agent) = (lane % LANES, self.agent);
        let mut rng = self.engine.columns.choices.get(lane);
        let action = choose(self, &mut rng);
        assert!(
            self.legal(lane).contains(action),
            "{}",
            crate::episode::Illegal(&self.duel.spec, agent, action)
        );
        self.engine.columns.choices.set(lane, &rng);
        self.engine.columns.fighters[agent & 1].chosen[lane] = action as i16;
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
}

impl Decisions for LaneDecisions<'_> {
    #[inline]
    fn rows(&self) -> u64 {
        self.lanes
    }

    fn look(&self, look: &mut dyn FnMut(usize, &dyn View)) {
        each_lane(self.lanes).for_each(|lane| look(lane, &LaneView(self, lane)));
    }

    fn choose(&mut self, choose: &mut dyn FnMut(usize, &dyn View, &mut Rng) -> Action) {
        for lane in each_lane(self.lanes) {
            self.decide(lane, |decisions, rng| choose(lane, &LaneView(decisions, lane), rng));
        }
    }

    fn count_choices(&self, counts: &mut [u64]) {
        let (own, actions) = (self.sides()[0], self.duel.spec.roles[0].actions.len());
        for_each_span!(self.engine.level, self.lanes, |span| {
            let chosen = span.load(&own.chosen);
            for (action, count) in (0..).zip(&mut counts[..actions]) {
                *count +=
                    u64::from((span.live & chosen.simd_eq(span.splat(action))).to_bitmask().count_ones());
            }
        });
    }

    #[inline]
    fn columns(&self) -> Option<SenseColumns<'_>> {
        let (level, legal) = (self.engine.level, &self.sides()[0].legal);
        Some(SenseColumns { level, lanes: self.lanes, senses: self.senses(), legal })
    }

    fn pick(&mut self, sets: Option<&Column>) {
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

    fn take_last_legal(&mut self, actions: &[Action]) {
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
            rest.pick(None);
        }
    }
}

/// The view of one lane. It builds the plain engine's fighters only for a sense that has no column.
struct LaneView<'a>(&'a LaneDecisions<'a>, usize);

impl View for LaneView<'_> {
    fn legal(&self) -> Mask {
        self.0.legal(self.1)
    }

    fn sense(&self, sense: usize) -> f32 {
        let Self(decisions @ LaneDecisions { engine, duel, agent, .. }, lane) = self;
        match decisions.senses().get(sense) {
            Some(column) => column[*lane].into(),
            None => {
                let (fighters, _) = engine.fighters(duel, *lane);
                senses::derived(duel, &fighters, *agent, sense)
            }
        }
    }

    fn senses(&self, senses: &[usize], values: &mut [f32]) {
        let Self(LaneDecisions { engine, duel, agent, .. }, lane) = self;
        let (fighters, now) = engine.fighters(duel, *lane);
        let plain = senses::plain(&fighters, now, *agent);
        for (value, &sense) in values.iter_mut().zip(senses) {
            *value =
                plain.get(sense).copied().unwrap_or_else(|| senses::derived(duel, &fighters, *agent, sense));
        }
    }
}
