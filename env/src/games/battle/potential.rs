//! The potential that reward shaping follows: how much nearer a team is to winning than to losing.
//!
//! It is a function of the state alone, so no sequence of actions can earn the same gain twice.

use super::actions::GO_TO_OBJECTIVE;
use super::objective::Objective;
use super::rules::{Faction, Rules};
use super::state::{BattleState, ItemPlace};
use crate::Agent;
use crate::board::paths::Goal;

/// The share of a `hold` objective that is done by gathering in its zone. Holding the zone does the rest.
const GATHERING: f32 = 0.3;
/// The share of a `flag` objective that is done by picking the flag up. Carrying it home does the rest.
const FETCHING: f32 = 0.5;
/// A larger faction's position is judged from an even sample of this many members, which bounds the cost.
const SAMPLED_MEMBERS: usize = 16;

impl Rules {
    /// What stands between the enemies and their win, less what stands between the faction's team and its own.
    ///
    /// A team wins by destroying its enemies or by meeting an objective, so what stands in its way is the
    /// product of the enemies' strength and the share of its objective that is left. Where every
    /// objective is to eliminate, that makes the potential the lead in share of hp.
    #[inline]
    pub fn potential(&self, state: &BattleState, faction: usize) -> f32 {
        let team = self.factions[faction].team;
        if let Some(lead) =
            self.optional.as_ref().and_then(|optional| self.lead_in_score(optional, state, team))
        {
            return lead;
        }
        let (own_hp, own_most) = (state.teams[team].hp, self.team_hp[team]);
        let all_hp: u64 = state.teams.iter().map(|team| team.hp).sum();
        let all_most: u64 = self.team_hp.iter().sum();
        let shares =
            [own_hp as f32 / own_most as f32, (all_hp - own_hp) as f32 / (all_most - own_most) as f32];

        // Each array has the faction's own team first, and then its enemies.
        let (mut progress, mut hope) = ([0.0f32; 2], [0.0f32; 2]);
        for (index, (faction, &objective)) in self.objectives().enumerate() {
            let side = usize::from(faction.team != team);
            hope[side] = hope[side].max(self.hope(state, objective));
            progress[side] = progress[side].max(self.progress(state, index, faction, objective));
        }
        shares[0] * hope[0] * (1.0 - progress[1]) - shares[1] * hope[1] * (1.0 - progress[0])
    }

    /// From 1, down to 0 once the objective can no longer be met. Only an escort can fail while its team lives.
    #[inline]
    fn hope(&self, state: &BattleState, objective: Objective) -> f32 {
        match objective {
            Objective::Escort { agent, .. } if !state.units[agent].on_board => 0.0,
            Objective::Escort { agent, .. } => f32::from(state.units[agent].hp_percent) / 100.0,
            _ => 1.0,
        }
    }

    /// From 0, up to 1 once the objective is met.
    #[inline]
    fn progress(&self, state: &BattleState, index: usize, faction: &Faction, objective: Objective) -> f32 {
        let share = |done: u32, needed: u32| (done as f32 / needed.max(1) as f32).min(1.0);
        let score = state.teams[faction.team].score;
        let sample =
            || faction.members.clone().step_by(faction.members.len().div_ceil(SAMPLED_MEMBERS).max(1));
        match objective {
            // When the clock is a rule, the higher score wins at its end, whatever the objectives are.
            Objective::Eliminate if self.settings.clock_is_rule => share(score, self.most_score),
            Objective::Eliminate | Objective::Raid { .. } => 0.0,
            Objective::Hold { zone, ticks } => {
                let closeness = sample().map(|agent| self.closeness(state, agent, Goal::Area(zone as u32)));
                let gathered = closeness.sum::<f32>() / sample().len() as f32;
                let held = state.held_since[index].map_or(0.0, |since| share(state.now - since, ticks));
                1.0 - (1.0 - GATHERING * gathered) * (1.0 - held)
            }
            Objective::Flag { item, zone } => {
                let place = match state.items[item] {
                    ItemPlace::Carried(carrier) if self.members[carrier].team == faction.team => {
                        let home = Goal::Area(zone as u32);
                        return FETCHING + (1.0 - FETCHING) * self.closeness(state, carrier, home);
                    }
                    ItemPlace::Carried(carrier) => state.units[carrier].cell,
                    ItemPlace::Lying(cell) => cell,
                    ItemPlace::Eaten => return 0.0,
                };
                FETCHING
                    * sample()
                        .map(|agent| self.closeness(state, agent, Goal::Cell(place)))
                        .fold(0.0, f32::max)
            }
            Objective::Escort { agent, zone } => self.closeness(state, agent, Goal::Area(zone as u32)),
            Objective::Survive { ticks } => share(state.now, ticks),
            Objective::Score { points } => share(score, points),
        }
    }

    /// 1 at the goal, and falling with the length of the path to it. It is 0 for a combatant that is off the
    /// board, or that has further to walk than the map's width and height together.
    fn closeness(&self, state: &BattleState, agent: Agent, goal: Goal) -> f32 {
        let (unit, body_tables, map) = (&state.units[agent], self.body_tables(agent), &self.board.map);
        if !unit.on_board {
            return 0.0;
        }
        let ticks = self.paths.with_field(&self.board, body_tables.gaits[0], goal, unit.cell, |field| {
            field.ticks_from(unit.cell)
        });
        let across = body_tables.skills[GO_TO_OBJECTIVE].ticks.max(1) as usize * (map.width() + map.height());
        (1.0 - ticks as f32 / across as f32).max(0.0)
    }
}
