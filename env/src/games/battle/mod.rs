//! Faction battles on a hex board.
//!
//! `model` holds the data: `Rules`, which is one variant of a scenario compiled into lookup tables, and the state. `scenario` reads
//! files into `Rules`, and each other folder adds the methods of one topic.

mod command;
mod display;
mod model;
mod optional;
mod perception;
mod rules;
mod scenario;
#[cfg(test)]
mod tests;

pub use display::Stage;
pub use model::BattleState;
pub use perception::senses::NUMERIC_SENSES;

use crate::any_game::ByRef;
use crate::board::Map;
use crate::chance::AnyChance;
use crate::event::AnySink;
use crate::input::{Node, Result};
use crate::{Action, Agent, Chance, Game, Mask, Sink, Spec, Turn};
use model::{COMMON, Rules};
use std::sync::Arc;

const VERSION: u32 = 1;

/// A game in which factions fight on a hex board, as a scenario file describes. Clones share their lookup tables.
///
/// The agents are every combatant, faction by faction, and then the leaders. If the scenario's maps or armies vary, each
/// episode draws one of its variants.
#[derive(Clone, Debug)]
pub struct Battle {
    spec: Arc<Spec>,
    variants: Arc<[Rules]>,
}

impl Battle {
    /// An error message if `body` cannot fight in any battle, because one of its actions has a name that battles
    /// reserve. A duel still accepts such a body.
    #[doc(hidden)]
    #[must_use]
    pub fn objection_to(body: &crate::combat::Body) -> Option<String> {
        let mut own = body.skills.iter().filter(|skill| skill.kind != crate::combat::SkillKind::Move);
        let taken = own.find(|skill| COMMON.contains(&skill.name.as_str()))?;
        Some(scenario::name_is_taken(body, &taken.name, "every battle"))
    }

    /// Reads and checks a scenario file.
    pub fn read(file: &Node) -> Result<Self> {
        scenario::read(file, &[]).map(Self::new)
    }

    /// Reads a scenario file with `options`, as for `hunt-1v1+influence`. All but `test` switch on an optional rule.
    pub(super) fn read_with(mut file: Node, options: &[&str]) -> Result<Self> {
        for option in options.iter().filter(|&&option| option != scenario::TEST) {
            if file.get(option).is_none_or(|key| !key.is_table()) {
                file.set(option, "true", &format!("+{option}"))?;
            }
        }
        scenario::read(&file, options).map(Self::new)
    }

    fn new(variants: Vec<Rules>) -> Self {
        Self { spec: variants[0].spec.clone(), variants: variants.into() }
    }

    /// The map or, if the scenario has several, the first.
    #[must_use]
    pub fn map(&self) -> &Map {
        &self.variants[0].board.map
    }

    #[inline(always)]
    pub(super) fn rules(&self, state: &BattleState) -> &Rules {
        &self.variants[state.variant]
    }
}

impl Game for Battle {
    type State = BattleState;

    #[inline]
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn new_state(&self) -> BattleState {
        self.variants[0].new_state(self.variants.iter().map(|rules| rules.board.size()).fold(0, usize::max))
    }

    fn reset<C: Chance + ?Sized>(&self, state: &mut BattleState, chance: &mut C) -> Turn {
        let mut chance = ByRef(chance);
        let mut chance = AnyChance::new(&mut chance);
        if self.variants.len() > 1 {
            let [die, ..] = chance.roll().dice();
            state.variant = chance.pick(die, self.variants.len() as u32) as usize;
        }
        self.rules(state).deploy(state, &mut chance);
        let status = self.rules(state).run(state, None, &mut chance, &mut AnySink::new(&mut ()));
        Turn::new(state.now, status)
    }

    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut BattleState,
        actions: &[Action],
        chance: &mut C,
        sink: &mut S,
    ) -> Turn {
        let (start, mut chance, mut sink) = (state.now, ByRef(chance), ByRef(sink));
        let status = self.rules(state).run(
            state,
            Some(actions),
            &mut AnyChance::new(&mut chance),
            &mut AnySink::new(&mut sink),
        );
        Turn::new(state.now - start, status)
    }

    #[inline]
    fn due<'a>(&'a self, state: &'a BattleState) -> &'a [Agent] {
        &state.due
    }

    #[inline]
    fn legal(&self, state: &BattleState, agent: Agent) -> Mask {
        match self.rules(state).led_by(agent) {
            None => state.percepts[agent].legal,
            Some(faction) => state.leaders[faction].legal,
        }
    }

    #[inline]
    fn sense(&self, state: &BattleState, agent: Agent, sense: usize) -> f32 {
        match self.rules(state).led_by(agent) {
            None => self.rules(state).sense(state, agent, sense),
            Some(faction) => state.leaders[faction].senses[sense] as f32,
        }
    }

    #[inline]
    fn senses(&self, state: &BattleState, agent: Agent, senses: &[usize], values: &mut [f32]) {
        match self.rules(state).led_by(agent) {
            None => self.rules(state).senses(state, agent, senses, values),
            Some(faction) => {
                let known = &state.leaders[faction].senses;
                values.iter_mut().zip(senses).for_each(|(value, &sense)| *value = known[sense] as f32);
            }
        }
    }

    #[inline]
    fn observe(&self, state: &BattleState, agent: Agent, observation: &mut [f32]) {
        match self.rules(state).led_by(agent) {
            None => self.rules(state).observe(state, agent, observation),
            Some(_) => {
                self.spec().role_of(agent).observe(|sense| self.sense(state, agent, sense), observation)
            }
        }
    }

    #[inline]
    fn rewards<'a>(&'a self, state: &'a BattleState) -> &'a [f32] {
        &state.rewards
    }

    #[inline]
    fn active(&self, state: &BattleState, agent: Agent) -> bool {
        match self.rules(state).led_by(agent) {
            None => state.units[agent].on_board,
            Some(faction) => state.leaders[faction].living > 0,
        }
    }

    #[inline]
    fn potential(&self, state: &BattleState, faction: usize) -> f32 {
        self.rules(state).potential(state, faction)
    }

    fn health(&self, state: &BattleState, agent: Agent) -> f32 {
        match self.rules(state).led_by(agent) {
            None => {
                state.units[agent].fighter.hp as f32 / self.rules(state).body_tables(agent).body.hp as f32
            }
            Some(_) => self.active(state, agent).into(),
        }
    }

    fn global_state_size(&self) -> usize {
        self.variants[0].global_state_size()
    }

    fn global_state(&self, state: &BattleState, faction: usize, values: &mut [f32]) {
        self.rules(state).global_state(state, faction, values);
    }

    fn draw(&self, state: &BattleState) -> String {
        self.rules(state).draw(state)
    }
}
