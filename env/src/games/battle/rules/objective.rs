//! What factions fight for, and who has won.

use super::super::model::{BattleState, Faction, ItemPlace, NONE, Objective, Rules};
use crate::board::Cell;
use crate::board::paths::Goal;
use crate::combat::fighter::NEVER;
use crate::{Agent, Status};

impl Rules {
    /// Every objective with its faction, in the order of [`BattleState::held_since`].
    #[inline]
    pub fn objectives(&self) -> impl Iterator<Item = (&Faction, &Objective)> {
        self.factions
            .iter()
            .flat_map(|faction| faction.objectives.iter().map(move |objective| (faction, objective)))
    }

    /// If the battle is over, writes each faction's final reward and returns how the episode ended.
    #[inline(always)]
    pub fn judge(&self, state: &mut BattleState) -> Option<Status> {
        let goes_on = self.settings.only_elimination
            && state.now < self.settings.clock
            && state.teams.len() > 1
            && state.teams.iter().all(|team| !team.positions.members().is_empty());
        if goes_on { None } else { self.judge_objectives(state) }
    }

    fn judge_objectives(&self, state: &mut BattleState) -> Option<Status> {
        self.settings.control.into_iter().for_each(|zone| self.score_control(state, zone));
        // Each set has a bit for each team: `winners` have met an objective, and `hopeful` teams can still win.
        let (mut winners, mut hopeful) = (0u32, 0u32);
        for (index, (&Faction { team, .. }, objective)) in self.objectives().enumerate() {
            if !Self::is_lost(state, objective) && !state.teams[team].positions.members().is_empty() {
                hopeful |= 1 << team;
                winners |= u32::from(
                    *objective != Objective::Eliminate && self.is_met(state, index, team, objective),
                ) << team;
            }
        }
        let mut status = Status::Ended;
        if winners == 0 && hopeful & hopeful.wrapping_sub(1) == 0 {
            winners = hopeful;
        } else if winners == 0 && state.now < self.settings.clock && !state.optional.called_off {
            return None;
        } else if winners == 0 && self.settings.clock_is_rule {
            let left = || (0..state.teams.len()).filter(|team| hopeful >> team & 1 == 1);
            let best = left().map(|team| state.teams[team].score).max();
            winners =
                left().filter(|&team| Some(state.teams[team].score) == best).map(|team| 1 << team).sum();
        } else if winners == 0 {
            (winners, status) = (hopeful, Status::CutOff);
        }
        // A sole winner gets +1 and the losers get -1. Joint winners draw, and so does everyone if no team is left.
        let reward = |team: usize| match (winners >> team & 1, winners.count_ones()) {
            (1, 1) => 1.0,
            (1, _) | (_, 0) => 0.0,
            _ => -1.0,
        };
        state.rewards.extend(self.factions.iter().map(|faction| reward(faction.team)));
        Some(status)
    }

    /// Whether an objective can no longer be met: its escorted member is gone, or the enemy to slay has fled.
    #[inline]
    pub fn is_lost(state: &BattleState, objective: &Objective) -> bool {
        match *objective {
            Objective::Escort { agent, .. } => !state.units[agent].on_board,
            Objective::Slay { agent } => !state.units[agent].on_board && state.units[agent].fighter.hp > 0,
            _ => false,
        }
    }

    /// Gives the team that controlled the zone a point for each tick since the last call, and finds who controls it now.
    #[inline]
    fn score_control(&self, state: &mut BattleState, zone: usize) {
        if let Some((team, since)) = state.controller {
            state.teams[team].score = state.teams[team].score.saturating_add(state.now - since);
        }
        let team_in = |&cell: &Cell| {
            self.members.get(usize::from(state.occupants[cell as usize])).map(|member| member.team)
        };
        let inside =
            self.zones[zone].cells.iter().filter_map(team_in).fold(0u32, |teams, team| teams | 1 << team);
        state.controller = inside.is_power_of_two().then(|| (inside.trailing_zeros() as usize, state.now));
    }

    /// Whether `team` has met `objective`. For a `Hold`, this also updates the timer `held_since[index]`.
    pub fn is_met(&self, state: &mut BattleState, index: usize, team: usize, objective: &Objective) -> bool {
        match *objective {
            // `judge_objectives` decides these two: the last team standing wins whatever its objectives, and a raid
            // goes to the higher score.
            Objective::Eliminate | Objective::Raid { .. } => false,
            Objective::Hold { zone, ticks } => {
                let inside = |team: usize| {
                    state.teams[team]
                        .positions
                        .members()
                        .iter()
                        .any(|&(cell, _)| self.zones[zone].holds(cell))
                };
                let held = (0..state.teams.len()).all(|other| inside(other) == (other == team));
                state.held_since[index] = held.then(|| state.held_since[index].unwrap_or(state.now));
                state.held_since[index].is_some_and(|since| state.now - since >= ticks)
            }
            Objective::Flag { item, zone } => matches!(state.items[item], ItemPlace::Carried(agent)
                if self.members[agent].team == team && self.zones[zone].holds(state.units[agent].cell)),
            Objective::Escort { agent, zone } => self.zones[zone].holds(state.units[agent].cell),
            Objective::Slay { agent } => state.units[agent].fighter.hp == 0,
            Objective::Survive { ticks } => state.now >= ticks,
            Objective::Score { points } => state.teams[team].score >= points,
        }
    }

    /// The next tick at which time alone could meet an objective.
    pub fn next_objective_tick(&self, state: &BattleState) -> u32 {
        let ticks = self.objectives().zip(&state.held_since).filter_map(|((faction, objective), since)| {
            match *objective {
                Objective::Hold { ticks, .. } => Some((*since)? + ticks),
                Objective::Score { points } => {
                    let (team, since) = state.controller.filter(|(team, _)| *team == faction.team)?;
                    Some(since.saturating_add(points.saturating_sub(state.teams[team].score)))
                }
                Objective::Survive { ticks } => Some(ticks),
                _ => None,
            }
        });
        ticks.filter(|&tick| tick > state.now).fold(NEVER, u32::min)
    }

    pub fn wants_flag(&self, faction: usize, flag: usize) -> bool {
        self.factions[faction]
            .objectives
            .iter()
            .any(|objective| matches!(*objective, Objective::Flag { item, .. } if item == flag))
    }

    /// Whether `escorted` completes an escort objective by standing in `cell`. That takes priority over fleeing
    /// when the cell is also in an escape zone.
    pub fn is_escorted_to(&self, escorted: Agent, cell: Cell) -> bool {
        self.objectives().any(|(_, objective)| {
            matches!(*objective, Objective::Escort { agent, zone } if agent == escorted && self.zones[zone].holds(cell))
        })
    }

    /// The goal that its faction's first objective gives a combatant, using only what the combatant can see, and
    /// the cell that represents that goal in its senses.
    #[inline]
    pub fn objective_of(&self, state: &BattleState, agent: Agent) -> (Goal, Cell) {
        let (member, unit) = (&self.members[agent], &state.units[agent]);
        let faction = &self.factions[member.faction];
        let cell = |cell: Cell| (Goal::Cell(cell), cell);
        let zone = |zone: usize| (Goal::Area(zone as u32), self.zones[zone].middle[member.facing]);
        let sees = |cell: Cell| self.eye(agent).sees(unit.cell, cell).is_some();
        match faction.objectives[0] {
            Objective::Eliminate | Objective::Score { .. } if self.settings.control.is_some() => {
                zone(self.settings.control.unwrap_or_default())
            }
            Objective::Eliminate => cell(self.search_goal(state, agent)),
            Objective::Hold { zone: held, .. } => zone(held),
            Objective::Slay { agent: quarry } => match self.sees_combatant(state, agent, quarry) {
                Some(_) => cell(state.units[quarry].cell),
                None => cell(self.search_goal(state, agent)),
            },
            Objective::Survive { .. } => cell(faction.post),
            Objective::Raid { .. } => cell(self.raid_goal(state, agent).unwrap_or(faction.post)),
            Objective::Escort { agent: escorted, zone: safety } => {
                match self.sees_combatant(state, agent, escorted) {
                    Some(distance) if distance > 3 => cell(state.units[escorted].cell),
                    _ => zone(safety),
                }
            }
            Objective::Flag { zone: home, .. } if unit.carrying != NONE => zone(home),
            Objective::Flag { item, zone: home } => match state.items[item] {
                ItemPlace::Lying(place) if sees(place) => cell(place),
                ItemPlace::Carried(carrier)
                    if sees(state.units[carrier].cell) && self.members[carrier].team == member.team =>
                {
                    zone(home)
                }
                ItemPlace::Carried(carrier) if sees(state.units[carrier].cell) => {
                    cell(state.units[carrier].cell)
                }
                _ if unit.last_seen_foe.is_none() && unit.waypoint == 0 && !sees(self.items[item].at) => {
                    cell(self.items[item].at)
                }
                _ => cell(self.search_goal(state, agent)),
            },
            Objective::Score { .. } => {
                if let Some(goal) = self.raid_goal(state, agent) {
                    return cell(goal);
                }
                let food = state.items.iter().zip(&*self.items).filter_map(|(place, item)| {
                    (item.score.is_some() && *place != ItemPlace::Eaten && sees(item.at)).then_some(item.at)
                });
                let nearest =
                    food.min_by_key(|&food| self.eye(agent).looking_from(unit.cell)(food, 0).0.rank());
                cell(nearest.unwrap_or(faction.patrol[usize::from(unit.waypoint)]))
            }
        }
    }
}
