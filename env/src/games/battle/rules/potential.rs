//! The potential for potential-based reward shaping: how much nearer a team is to winning than to losing.
//!
//! It is a function of the state alone, so no sequence of actions can earn the same gain twice.

use super::super::model::{BattleState, Faction, GO_TO_OBJECTIVE, ItemPlace, Objective, Rules};
use crate::Agent;
use crate::board::paths::Goal;

/// The share of a `hold` objective's progress that comes from gathering in its zone. The rest comes from holding
/// the zone.
const GATHERING: f32 = 0.3;
/// The share of a `flag` objective's progress that comes from picking the flag up. The rest comes from carrying it
/// home.
const FETCHING: f32 = 0.5;
/// A larger faction's progress is estimated from at most this many evenly spaced members, which bounds the cost.
const SAMPLED_MEMBERS: usize = 16;

impl Rules {
    /// How far the enemies are from winning, minus how far the faction's team is from winning.
    ///
    /// A team wins by destroying its enemies or by meeting an objective, so its distance from winning is the
    /// enemies' strength times the share of its objective that is left. If every objective is to eliminate, the
    /// potential is the team's share of its hp minus the enemies' share of theirs.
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

    /// How achievable the objective still is, from 1 down to 0. It is 0 once the objective is lost, and until then
    /// it is an escorted combatant's share of hp, and 1 for every other objective.
    #[inline]
    fn hope(&self, state: &BattleState, objective: Objective) -> f32 {
        match objective {
            _ if Self::is_lost(state, &objective) => 0.0,
            Objective::Escort { agent, .. } => f32::from(state.units[agent].hp_percent) / 100.0,
            _ => 1.0,
        }
    }

    /// The progress toward an objective, from 0 up to 1 when it is met.
    #[inline]
    fn progress(&self, state: &BattleState, index: usize, faction: &Faction, objective: Objective) -> f32 {
        let share = |done: u32, needed: u32| (done as f32 / needed.max(1) as f32).min(1.0);
        let score = state.teams[faction.team].score;
        let sample =
            || faction.members.clone().step_by(faction.members.len().div_ceil(SAMPLED_MEMBERS).max(1));
        match objective {
            // With `clock_is_rule`, the higher score wins at the time limit, so score counts as progress here too.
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
            Objective::Slay { agent } => {
                1.0 - share(state.units[agent].fighter.hp, self.body_tables(agent).body.hp)
            }
            Objective::Survive { ticks } => share(state.now, ticks),
            Objective::Score { points } => share(score, points),
        }
    }

    /// How close a combatant is to `goal`: 1 at the goal, falling linearly with the walking time. It is 0 if the
    /// combatant is off the board, or if the walk takes longer than crossing the map's width plus its height.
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
