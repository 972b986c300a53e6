//! Choosing the next cell: toward a goal, away from foes, or in search of them.

use super::super::model::{BattleState, Rules};
use crate::Agent;
use crate::board::Cell;
use crate::board::paths::{Field, Goal, UNREACHABLE};

/// A search goal counts as searched once the combatant sees it from this distance or less.
const ARRIVED: u32 = 2;

impl Rules {
    /// The open neighbouring cell with the lowest `rank`, and that rank, which is `u32::MAX` if none is open. Ties
    /// are broken relative to the faction's facing, so that mirrored sides move alike.
    #[inline]
    fn best_step(&self, state: &BattleState, agent: Agent, rank: impl Fn(Cell) -> u32) -> (u32, Cell) {
        let (from, facing, open) =
            (state.units[agent].cell, self.members[agent].facing, state.percepts[agent].open);
        let around = self.board.around(from, facing);
        let key = |turn: usize| {
            let rank = std::hint::select_unpredictable(open >> turn & 1 == 1, rank(around[turn]), u32::MAX);
            u64::from(rank) << 3 | turn as u64
        };
        let best = (0..6).map(key).fold(u64::MAX, u64::min);
        ((best >> 3) as u32, around[best as usize % 8])
    }

    /// The next cell on a quickest path to `goal`. If that cell is occupied, this is the best free cell that leads
    /// no further away. `pace` is 0 to walk and 1 to run.
    #[inline]
    pub fn step_toward(&self, state: &BattleState, agent: Agent, pace: usize, goal: Goal) -> Option<Cell> {
        let from = state.units[agent].cell;
        let choose = |field: &Field| {
            let (ticks, cell) = self.best_step(state, agent, |cell| field.ticks_from(cell));
            let here = field.ticks_from(from);
            (here != 0 && ticks != UNREACHABLE && ticks <= here).then_some(cell)
        };
        self.paths.with_field(&self.board, self.body_tables(agent).gaits[pace], goal, from, choose)
    }

    /// The free neighbouring cell that is furthest from the nearer of the two nearest foes. Ties go to the larger
    /// total distance, and then to the faster terrain. In a food chain, predators take the place of foes.
    pub fn step_away(&self, state: &BattleState, agent: Agent) -> Option<Cell> {
        let feared = state.optional.creatures.get(agent).map(|creature| &creature.predators);
        let foes = feared.unwrap_or(&state.percepts[agent].foes).list();
        let [nearest, next] = [foes.first()?, foes.get(1).unwrap_or(&foes[0])]
            .map(|foe| self.board.ground(state.units[foe.agent()].cell).hex);
        let danger = |cell: Cell| {
            let ground = self.board.ground(cell);
            let [first, second] = [nearest, next].map(|foe| (foe - ground.hex).length().min(63));
            (63 - first.min(second)) << 20 | (126 - first - second) << 10 | ground.ticks
        };
        let (rank, cell) = self.best_step(state, agent, danger);
        (rank != u32::MAX).then_some(cell)
    }

    /// The cell where a combatant searches for foes: where it last saw one, or else the next stop of its patrol.
    #[inline(always)]
    pub fn search_goal(&self, state: &BattleState, agent: Agent) -> Cell {
        let (unit, patrol) = (&state.units[agent], &self.factions[self.members[agent].faction].patrol);
        unit.last_seen_foe.unwrap_or(patrol[usize::from(unit.waypoint)])
    }

    #[inline(always)]
    pub fn update_search(&self, state: &mut BattleState, agent: Agent) {
        if let Some(foe) = state.percepts[agent].foes.first() {
            state.units[agent].last_seen_foe = Some(state.units[foe.agent()].cell);
        } else if self
            .eye(agent)
            .sees(state.units[agent].cell, self.search_goal(state, agent))
            .is_some_and(|far| far <= ARRIVED)
        {
            self.give_up_search_goal(state, agent);
        }
    }

    pub fn give_up_search_goal(&self, state: &mut BattleState, agent: Agent) {
        let (unit, patrol) = (&mut state.units[agent], &self.factions[self.members[agent].faction].patrol);
        if unit.last_seen_foe.take().is_none() {
            unit.waypoint = (unit.waypoint + 1) % patrol.len() as u16;
        }
    }
}
