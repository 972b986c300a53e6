//! Creating a battle's state, and resetting it for an episode.

use super::super::model::{
    BattleState, CELLS_AT_ONCE, ItemPlace, LeaderState, NONE, Order, Percept, Rules, SquadState, Start, Team,
    TeamPositions, Unit, VisibleStats,
};
use crate::board::Cell;
use crate::chance::AnyChance;
use crate::combat::condition::Condition;
use crate::combat::fighter::{Fighter, NEVER};
use crate::{Agent, Chance, InstructionSet};

impl Rules {
    /// Creates a state with every list at its full size, so that neither it nor its clones allocate during play.
    /// `cells` is the size of the scenario's largest board.
    pub fn new_state(&self, cells: usize) -> BattleState {
        let count = self.members.len();
        let team = |team| Team {
            positions: TeamPositions::new(self.members.iter().filter(|member| member.team == team).count()),
            ..Team::default()
        };
        BattleState {
            units: (0..count).map(|agent| self.fresh_unit(agent)).collect(),
            visible_stats: vec![VisibleStats::default(); count + 1],
            percepts: vec![Percept::default(); count],
            conditions: vec![Condition::NONE; if self.mechanics.any() { count } else { 0 }],
            occupants: vec![NONE; cells + CELLS_AT_ONCE],
            teams: (0..self.team_hp.len()).map(team).collect(),
            squads: vec![SquadState::default(); self.squads.len()],
            leaders: self
                .factions
                .iter()
                .map(|faction| LeaderState::new(if faction.has_leader { count } else { 0 }))
                .collect(),
            items: vec![ItemPlace::Eaten; self.items.len()],
            held_since: vec![None; self.factions.iter().map(|faction| faction.objectives.len()).sum()],
            due: Vec::with_capacity(self.spec.agents.len()),
            ending: vec![0; count + 1],
            rewards: Vec::with_capacity(self.factions.len()),
            optional: self.new_optional_state(),
            controller: None,
            variant: 0,
            now: 0,
            level: InstructionSet::in_use().lane_level(),
        }
    }

    fn fresh_unit(&self, agent: Agent) -> Unit {
        let (body, takes_part) = (&self.body_tables(agent).body, self.members[agent].takes_part);
        Unit {
            fighter: Fighter { hp: body.hp * u32::from(takes_part), ..Fighter::new(body) },
            cell: self.board.at(0, 0),
            // No cell has this index, so a combatant that has yet to act does not count as having moved.
            target: u32::MAX,
            blow: 0,
            cover: 0,
            ammunition: body.ammunition,
            last_seen_foe: None,
            order: Order::default(),
            relayed: (Order::default(), NEVER),
            slot: 0,
            squad: self.members[agent].squad as u16,
            carrying: NONE,
            waypoint: 0,
            hp_percent: 100,
            on_board: takes_part,
        }
    }

    /// Resets the state for a new episode: places every combatant and item, and marks all who can act as due.
    pub fn deploy(&self, state: &mut BattleState, chance: &mut AnyChance) {
        (state.now, state.controller) = (0, None);
        state.rewards.clear();
        state.conditions.fill(Condition::NONE);
        state.held_since.fill(None);
        state.squads.fill(SquadState::default());
        for (agent, unit) in state.units.iter_mut().enumerate() {
            state.occupants[unit.cell as usize] = NONE;
            *unit = self.fresh_unit(agent);
        }
        for (team, &hp) in state.teams.iter_mut().zip(&self.team_hp) {
            team.positions.clear();
            (team.hp, team.score, team.mustered) = (hp, 0, 0);
        }
        for (place, item) in state.items.iter_mut().zip(&*self.items) {
            *place = ItemPlace::Lying(item.at);
        }
        for (leader, faction) in state.leaders.iter_mut().zip(&*self.factions) {
            leader.reset(faction);
        }

        (0..self.members.len())
            .filter(|&agent| !self.members[agent].takes_part)
            .for_each(|agent| self.refresh_visible(state, agent));
        // Fixed start cells are filled first, so that a random start cannot take one.
        let mustered = || self.members.iter().enumerate().filter(|(_, member)| member.takes_part);
        for (agent, member) in mustered() {
            if let Start::At(cell) = member.start {
                self.place(state, agent, cell);
            }
        }
        state.due.clear();
        for (agent, member) in mustered() {
            if let Start::In(zone) = member.start {
                let cells = &self.zones[zone].cells;
                let draws = std::iter::repeat_with(|| {
                    let [die, ..] = chance.roll().dice();
                    cells[chance.pick(die, cells.len() as u32) as usize]
                });
                let open = |&cell: &Cell| {
                    state.occupants[cell as usize] == NONE
                        && self.board.admits(cell, self.body_tables(agent).body.travel)
                };
                let cell =
                    { draws }.find(open).expect("the draws never run out, and the zone was checked for room");
                self.place(state, agent, cell);
            }
            state.squads[member.squad].enlist(agent);
            state.leaders[member.faction].living += 1;
            state.teams[member.team].mustered += 1;
            state.due.extend((!self.body_tables(agent).body.skills.is_empty()).then_some(agent));
        }
        self.optional.iter().for_each(|optional| self.deploy_optional(optional, state, chance));
    }

    /// Respawns a dead combatant in `cell` in its initial condition, and marks it as due.
    pub fn bring_back(&self, state: &mut BattleState, agent: Agent, cell: Cell) {
        let member = &self.members[agent];
        state.units[agent] = self.fresh_unit(agent);
        state.conditions.get_mut(agent).into_iter().for_each(|own| *own = Condition::NONE);
        self.place(state, agent, cell);
        state.teams[member.team].hp += u64::from(self.body_tables(agent).body.hp);
        state.leaders[member.faction].living += 1;
        let squad = &mut state.squads[member.squad];
        squad.enlist(agent);
        squad.commander = squad.commander.map(|commander| commander.min(agent));
        state.due.insert(state.due.partition_point(|&other| other < agent), agent);
    }

    fn place(&self, state: &mut BattleState, agent: Agent, cell: Cell) {
        let (unit, team) = (&mut state.units[agent], &mut state.teams[self.members[agent].team]);
        (unit.cell, unit.slot, unit.cover) =
            (cell, team.positions.push(&self.board, cell, agent as u16), self.board.ground(cell).cover);
        self.refresh_visible(state, agent);
        state.occupants[cell as usize] = agent as u16;
    }
}
