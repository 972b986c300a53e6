//! Rules and senses that a scenario must switch on. Their senses and actions come after all the others, so a mind
//! that does not know them still works. A scenario without them pays only two branches per tick.

pub(super) mod chain;
pub(super) mod home;
pub(super) mod influence;
mod influence_maps;

use super::model::{
    BattleState, Creature, Errand, FoodChain, GO_TO_OBJECTIVE, InfluenceMap, NONE, Optional, OptionalState,
    Plan, Raider, Rules, STAND,
};
use crate::board::Cell;
use crate::board::paths::Goal;
use crate::chance::AnyChance;
use crate::event::AnySink;
use crate::simd::baseline;
use crate::{Action, Agent, Chance, Sense, SenseKind};
use std::sync::Arc;

const ERRANDS: [(Errand, &str); 10] = [
    (Errand::GoToFood, "go_to_food"),
    (Errand::SearchFood, "search_food"),
    (Errand::GuardBorder, "guard_border"),
    (Errand::Defend, "defend"),
    (Errand::Invade, "invade"),
    (Errand::GoHome, "go_home"),
    (Errand::Wander, "wander"),
    (Errand::GoToFront, "go_to_front"),
    (Errand::GoToWeakSpot, "go_to_weak_spot"),
    (Errand::GoToSafety, "go_to_safety"),
];

/// A callback that receives the values of senses, in the order in which the senses were described.
type Put<'a> = &'a mut dyn FnMut(&[i32]);

/// Describes the four senses that locate something. [`Rules::whereabouts`] gives their values.
fn describe_place(name: &str, known: (&str, &str), far: u32) -> [Sense; 4] {
    let far = far as i32;
    [
        (known.0, SenseKind::Flag, known.1),
        ("distance", SenseKind::Whole(0, far), "steps to it"),
        ("ahead", SenseKind::Whole(-2 * far, 2 * far), "half cells to it along the faction's facing"),
        ("right", SenseKind::Whole(-far, far), "rows to it toward the right"),
    ]
    .map(|(part, kind, about)| Sense::new(&format!("{name}.{part}"), kind, about))
}

impl Optional {
    /// Works out which actions and senses the rules that are on add. Returns `self` (or `None` if no rule is on), the
    /// names of those actions, and those senses.
    pub fn described(mut self, far: u32) -> (Option<Arc<Self>>, Vec<&'static str>, Vec<Sense>) {
        let is_on = |&(errand, _): &(Errand, &str)| match errand {
            Errand::Wander => self.chain.is_some(),
            Errand::GoToFront | Errand::GoToWeakSpot | Errand::GoToSafety => self.influence.is_some(),
            _ => self.home.is_some(),
        };
        let (errands, names) = ERRANDS.into_iter().filter(is_on).unzip();
        let mut senses = Vec::new();
        senses.extend(self.home.iter().flat_map(|home| home.describe(far)));
        senses.extend(self.chain.iter().flat_map(FoodChain::describe));
        senses.extend(self.influence.iter().flat_map(|influence| influence.describe(far)));
        senses.extend(describe_place("post", ("", ""), far).into_iter().skip(1).filter(|_| self.compass));
        (self.errands, self.senses) = (errands, senses.len());
        ((!senses.is_empty()).then(|| Arc::new(self)), names, senses)
    }
}

impl Rules {
    pub fn new_optional_state(&self) -> OptionalState {
        let Some(optional) = &self.optional else { return OptionalState::default() };
        let count = self.members.len();
        OptionalState {
            senses: vec![0; count * optional.senses],
            raiders: optional.home.iter().flat_map(|_| vec![Raider::new(self.items.len()); count]).collect(),
            creatures: optional.chain.iter().flat_map(|_| vec![Creature::default(); count]).collect(),
            maps: optional
                .influence
                .iter()
                .flat_map(|_| vec![InfluenceMap::new(count); self.factions.len()])
                .collect(),
            called_off: false,
        }
    }

    #[inline(never)]
    pub fn deploy_optional(&self, optional: &Optional, state: &mut BattleState, chance: &mut AnyChance) {
        optional.home.iter().for_each(|home| self.deploy_raiders(home, state));
        optional.chain.iter().for_each(|chain| self.deploy_creatures(chain, state, chance));
        state.optional.maps.iter_mut().for_each(InfluenceMap::clear);
    }

    /// Applies the optional rules for one tick, after that tick's actions have completed.
    #[inline(never)]
    pub fn run_optional(
        &self,
        optional: &Optional,
        state: &mut BattleState,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) {
        optional.home.iter().for_each(|home| self.tag_intruders(home, state, chance, sink));
        optional.chain.iter().for_each(|chain| self.starve_and_return(chain, state, chance, sink));
    }

    /// Updates the percepts and optional senses of the combatants that are due. They all look before any senses are
    /// computed, so that the influence maps include what each has just seen.
    #[inline(never)]
    pub fn perceive_all_with(&self, optional: &Optional, state: &mut BattleState) {
        (0..state.due.len()).for_each(|place| self.look_with(optional, state, state.due[place], false));
        optional.influence.iter().for_each(|influence| self.redraw_maps(influence, state));
        (0..state.due.len()).for_each(|place| self.sense_with(optional, state, state.due[place]));
    }

    /// Updates one combatant's percept, with or without optional rules.
    pub fn perceive_alone(&self, state: &mut BattleState, agent: Agent) {
        let Some(optional) = &self.optional else { return self.perceive_plainly(state, agent) };
        self.look_with(optional, state, agent, true);
        self.sense_with(optional, state, agent);
    }

    #[inline(never)]
    fn perceive_plainly(&self, state: &mut BattleState, agent: Agent) {
        self.perceive(baseline(), state, agent);
    }

    fn look_with(&self, optional: &Optional, state: &mut BattleState, agent: Agent, alone: bool) {
        optional.home.iter().for_each(|home| self.look_for_food(home, state, agent));
        match &optional.chain {
            Some(chain) => self.perceive_by_diet(chain, state, agent),
            None => self.perceive_plainly(state, agent),
        }
        optional.influence.iter().for_each(|influence| self.note_sightings(influence, state, agent, alone));
    }

    fn sense_with(&self, optional: &Optional, state: &mut BattleState, agent: Agent) {
        let mut all = std::mem::take(&mut state.optional.senses);
        let mut own = &mut all[agent * optional.senses..][..optional.senses];
        let put: Put = &mut |values| {
            own.split_off_mut(..values.len()).expect("they were described").copy_from_slice(values)
        };
        optional.home.iter().for_each(|home| self.home_senses(home, state, agent, put));
        optional.chain.iter().for_each(|chain| self.chain_senses(chain, state, agent, put));
        optional.influence.iter().for_each(|influence| self.influence_senses(influence, state, agent, put));
        if optional.compass {
            put(&self.whereabouts(state, agent, Some(self.factions[self.members[agent].faction].post))[1..]);
        }
        state.optional.senses = all;

        let (legal, first) = (state.percepts[agent].legal, self.first_errand(optional));
        let (faction, cell) = (self.members[agent].faction, state.units[agent].cell);
        let pointless = |&action: &Action| match optional.errands[action - first] {
            _ if !legal.contains(GO_TO_OBJECTIVE) => true,
            Errand::GoToFood => state.optional.raiders[agent].food.is_none(),
            Errand::Invade => {
                optional.home.as_ref().is_some_and(|home| home.is_abroad(self.members[agent].team, cell))
            }
            Errand::GoHome => {
                optional.home.as_ref().is_some_and(|home| home.is_home(self.members[agent].team, cell))
            }
            Errand::GoToFront | Errand::GoToWeakSpot | Errand::GoToSafety => {
                state.optional.maps[faction].places.is_none()
            }
            _ => false,
        };
        state.percepts[agent].legal =
            legal.without((first..first + optional.errands.len()).filter(pointless).collect());
    }

    fn first_errand(&self, optional: &Optional) -> Action {
        self.spec.roles[0].actions.len() - optional.errands.len()
    }

    /// The index of a combatant's first optional sense, and the values of its optional senses.
    #[inline]
    pub fn optional_senses<'a>(&self, state: &'a BattleState, agent: Agent) -> (usize, &'a [i32]) {
        let count = self.optional.as_ref().map_or(0, |optional| optional.senses);
        (self.asked.first - count, &state.optional.senses[agent * count..][..count])
    }

    fn whereabouts(&self, state: &BattleState, agent: Agent, place: Option<Cell>) -> [i32; 4] {
        let toward = place.map(|place| self.eye(agent).toward(state.units[agent].cell, place));
        toward.map_or([0; 4], |[distance, ahead, right]| [1, distance, ahead, right])
    }

    /// Resolves an errand (an optional rule's movement action) into one of the six steps, or a wait if it has no step.
    #[inline(never)]
    pub fn run_errand(&self, state: &mut BattleState, agent: Agent, action: Action) -> Plan {
        let Some(optional) = &self.optional else { return STAND };
        let next = match (
            optional.errands[action - self.first_errand(optional)],
            &optional.home,
            &optional.influence,
        ) {
            (Errand::Wander, ..) => self.wander(state, agent),
            (errand @ (Errand::GoToFront | Errand::GoToWeakSpot | Errand::GoToSafety), _, influence) => {
                influence
                    .as_ref()
                    .and_then(|influence| self.follow_influence(influence, state, agent, errand))
            }
            (errand, home, _) => home.as_ref().and_then(|home| self.raid(home, state, agent, errand)),
        };
        let around = self.board.around(state.units[agent].cell, self.members[agent].facing);
        let turn = around.iter().position(|&cell| Some(cell) == next);
        turn.zip(next).unwrap_or(STAND)
    }

    fn walk_to(&self, state: &BattleState, agent: Agent, cell: Cell) -> Option<Cell> {
        self.step_toward(state, agent, 0, Goal::Cell(cell))
    }

    /// Draws uniformly one of `cells` that is empty and that `agent` can enter, if there is one.
    fn draw_free_cell(
        &self,
        state: &BattleState,
        agent: Agent,
        cells: &[Cell],
        chance: &mut AnyChance,
    ) -> Option<Cell> {
        let travel = self.body_tables(agent).body.travel;
        let mut free = cells
            .iter()
            .copied()
            .filter(|&cell| state.occupants[cell as usize] == NONE && self.board.admits(cell, travel));
        let ([die, ..], count) = (chance.roll().dice(), free.clone().count() as u32);
        free.nth(chance.pick(die, count.max(1)) as usize)
    }

    /// The shaping potential under home ground or a food chain: the team's share of the score that it needs to win,
    /// minus its best enemy's share. This is `None` under other rules.
    #[inline(never)]
    pub fn lead_in_score(&self, optional: &Optional, state: &BattleState, team: usize) -> Option<f32> {
        let needed = optional
            .home
            .as_ref()
            .map(|home| &home.at_stake)
            .or(optional.chain.as_ref().map(|chain| &chain.needed))?;
        let share = |team: usize| {
            (state.teams[team].score as f32 / needed[team] as f32).min(1.0)
                * f32::from(needed[team] < u32::MAX)
        };
        Some(share(team) - (0..needed.len()).filter(|&other| other != team).map(share).fold(0.0, f32::max))
    }
}
