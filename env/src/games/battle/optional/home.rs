//! The home-ground rule, from Pacman: Capture the Flag. Each of two teams tags intruders in its own half of the
//! map, and takes food in the other half.

use super::super::model::{BattleState, Errand, HomeGround, ItemPlace, Raider, Rules, Start};
use super::{Put, describe_place};
use crate::board::Cell;
use crate::board::paths::{Goal, UNREACHABLE};
use crate::chance::AnyChance;
use crate::combat::fighter::Phase;
use crate::event::AnySink;
use crate::{Agent, Axis, Event, Sense, SenseKind, Sink};

/// The upper bound of the sense `border.ticks`.
const FURTHEST_TICKS: u32 = 60;

/// A patrol route: past the enemy's food, along the entrances of the team's own half, or past its own food.
#[derive(Clone, Copy)]
enum Round {
    EnemyFood,
    Gates,
    OwnFood,
}

impl Raider {
    pub fn new(items: usize) -> Self {
        Self { food: None, stops: [0; 3], emptied: vec![Cell::MAX; items] }
    }

    fn knows_empty(&self, cell: Cell) -> bool {
        self.emptied.binary_search(&cell).is_ok()
    }

    fn note_empty(&mut self, cell: Cell) {
        if let Err(place) = self.emptied.binary_search(&cell) {
            self.emptied[place..].rotate_right(1);
            self.emptied[place] = cell;
        }
    }
}

impl HomeGround {
    pub fn is_home(&self, team: usize, cell: Cell) -> bool {
        self.owners[cell as usize] == Some(team as u8)
    }

    pub fn is_abroad(&self, team: usize, cell: Cell) -> bool {
        self.is_home(1 - team, cell)
    }

    pub(super) fn describe(&self, far: u32) -> Vec<Sense> {
        let flag = |name, about| Sense::new(name, SenseKind::Flag, about);
        let own = [
            flag("home", "it stands in its own half"),
            flag("abroad", "it stands in the enemy's half"),
            flag("foe.intruding", "the nearest foe stands in this combatant's half"),
            flag("foe.home", "the nearest foe stands in its own half"),
            Sense::new("rank", SenseKind::Whole(1, self.largest_faction as i32), "its place in its faction"),
            Sense::new(
                "border.ticks",
                SenseKind::Whole(0, FURTHEST_TICKS as i32),
                "the walk to the enemy's half, or from there to its own",
            ),
        ];
        let known = ("seen", "it has seen food in the enemy's half, and not yet seen it gone");
        own.into_iter().chain(describe_place("food", known, far)).collect()
    }

    /// The default state discretisation for tabular learners on home ground.
    pub fn table() -> Vec<Axis> {
        let flags = ["home", "food.seen", "foe.intruding"].map(|sense| Axis::edges(sense, [1.0]));
        flags
            .into_iter()
            .chain([Axis::edges("foe.distance", [1.0, 3.0, 5.0]), Axis::edges("rank", [2.0, 3.0])])
            .collect()
    }
}

impl Rules {
    /// Resets the raiders. A faction's members start evenly spaced along each patrol route.
    pub(super) fn deploy_raiders(&self, home: &HomeGround, state: &mut BattleState) {
        state.optional.called_off = false;
        for (agent, raider) in state.optional.raiders.iter_mut().enumerate() {
            let faction = self.members[agent].faction;
            let members = &self.factions[faction].members;
            raider.stops = home.rounds[faction]
                .each_ref()
                .map(|round| (agent - members.start) * round.len() / members.len());
            raider.food = None;
            raider.emptied.fill(Cell::MAX);
        }
    }

    /// Whether a combatant takes the food that it has stepped on.
    pub fn takes_food(&self, agent: Agent, cell: Cell) -> bool {
        let home = self.optional.as_ref().and_then(|optional| optional.home.as_ref());
        home.is_none_or(|home| home.is_abroad(self.members[agent].team, cell))
    }

    pub(super) fn tag_intruders(
        &self,
        home: &HomeGround,
        state: &mut BattleState,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) {
        state.optional.called_off =
            state.teams.iter().zip(&home.at_stake).any(|(team, &all)| team.score == all);
        for (target, member) in self.members.iter().enumerate() {
            let unit = &state.units[target];
            if !unit.on_board || !home.is_abroad(member.team, unit.cell) {
                continue;
            }
            let tagger = self.board.around(unit.cell, member.facing).into_iter().find_map(|cell| {
                let other = usize::from(state.occupants[cell as usize]);
                let guards = self.members.get(other)?.team != member.team
                    && home.is_abroad(member.team, cell)
                    && !self.body_tables(other).body.skills.is_empty()
                    && state.units[other].fighter.phase != Phase::Stunned;
                guards.then_some(other)
            });
            let starts = match &member.start {
                Start::At(cell) => std::slice::from_ref(cell),
                Start::In(zone) => &self.zones[*zone].cells,
            };
            let Some(agent) = tagger else { continue };
            let Some(cell) = self.draw_free_cell(state, target, starts, chance) else { continue };
            sink.record(state.now, Event::Tagged { agent, target });
            self.drop_flag(state, target, sink);
            self.shift(state, target, cell);
            let unit = &mut state.units[target];
            let stunned_until = if unit.fighter.phase == Phase::Stunned { unit.fighter.until } else { 0 };
            unit.fighter.release();
            (unit.fighter.phase, unit.fighter.until, unit.last_seen_foe) =
                (Phase::Stunned, stunned_until.max(state.now + home.penalty), None);
            state.optional.raiders[target].food = None;
            self.refresh_visible(state, target);
        }
    }

    pub(super) fn look_for_food(&self, home: &HomeGround, state: &mut BattleState, agent: Agent) {
        let (member, from) = (&self.members[agent], state.units[agent].cell);
        let ticks_to = |cell: Cell| self.ticks_to(agent, from, Goal::Cell(cell));
        let raider = &mut state.optional.raiders[agent];
        let in_sight = |&item: &usize| {
            let item = &self.items[item];
            item.score.is_some()
                && home.is_abroad(member.team, item.at)
                && self.eye(agent).sees(from, item.at).is_some()
        };
        for item in
            (0..self.items.len()).filter(in_sight).filter(|&item| state.items[item] == ItemPlace::Eaten)
        {
            raider.note_empty(self.items[item].at);
        }
        // Ties go to the food that it is already heading for, and are then broken relative to its facing.
        let rank = |&item: &usize| {
            let cell = self.items[item].at;
            (ticks_to(cell), Some(item) != raider.food, self.eye(agent).toward(from, cell))
        };
        let known = (0..self.items.len()).filter(in_sight).chain(raider.food);
        // Food is taken by stepping onto it, so food in the cell where the combatant stands is skipped for now.
        let worth_a_walk =
            |raider: &Raider, cell| !raider.knows_empty(cell) && !matches!(ticks_to(cell), 0 | UNREACHABLE);
        raider.food = known.filter(|&item| worth_a_walk(raider, self.items[item].at)).min_by_key(rank);

        let (round, stop) = (
            &home.rounds[member.faction][Round::EnemyFood as usize],
            raider.stops[Round::EnemyFood as usize],
        );
        let onward = (stop..round.len()).chain(0..stop).find(|&stop| worth_a_walk(raider, round[stop]));
        raider.stops[Round::EnemyFood as usize] = onward.unwrap_or(stop);
    }

    fn ticks_to(&self, agent: Agent, from: Cell, goal: Goal) -> u32 {
        self.paths.with_field(&self.board, self.body_tables(agent).gaits[0], goal, from, |field| {
            field.ticks_from(from)
        })
    }

    /// The cell of the food that a combatant is heading for, or else its next stop in the search for food. This is
    /// `None` without home ground.
    pub fn raid_goal(&self, state: &BattleState, agent: Agent) -> Option<Cell> {
        let (home, raider) = (self.optional.as_ref()?.home.as_ref()?, &state.optional.raiders[agent]);
        let round = &home.rounds[self.members[agent].faction][Round::EnemyFood as usize];
        Some(raider.food.map_or(round[raider.stops[Round::EnemyFood as usize]], |item| self.items[item].at))
    }

    pub(super) fn home_senses(&self, home: &HomeGround, state: &BattleState, agent: Agent, put: Put) {
        let (member, cell) = (&self.members[agent], state.units[agent].cell);
        let (team, foe) =
            (member.team, state.percepts[agent].foes.first().map(|foe| state.units[foe.agent()].cell));
        let other_side = home.halves[if home.is_abroad(team, cell) { team } else { 1 - team }];
        put(&[
            home.is_home(team, cell).into(),
            home.is_abroad(team, cell).into(),
            foe.is_some_and(|foe| home.is_home(team, foe)).into(),
            foe.is_some_and(|foe| home.is_abroad(team, foe)).into(),
            (agent - self.factions[member.faction].members.start + 1) as i32,
            self.ticks_to(agent, cell, Goal::Area(other_side as u32)).min(FURTHEST_TICKS) as i32,
        ]);
        put(&self.whereabouts(
            state,
            agent,
            state.optional.raiders[agent].food.map(|item| self.items[item].at),
        ));
    }

    /// The next cell of a home-ground errand. A patrol moves on to its next stop when the combatant can get no
    /// nearer to the current one.
    pub(super) fn raid(
        &self,
        home: &HomeGround,
        state: &mut BattleState,
        agent: Agent,
        errand: Errand,
    ) -> Option<Cell> {
        let member = &self.members[agent];
        let half = |team: usize| Goal::Area(home.halves[team] as u32);
        let round = match errand {
            Errand::GoToFood => return self.walk_to(state, agent, self.raid_goal(state, agent)?),
            Errand::Invade => return self.step_toward(state, agent, 0, half(1 - member.team)),
            Errand::GoHome => return self.step_toward(state, agent, 0, half(member.team)),
            Errand::SearchFood => Round::EnemyFood,
            Errand::GuardBorder => Round::Gates,
            _ => Round::OwnFood,
        } as usize;
        let stops = &home.rounds[member.faction][round];
        (0..2).find_map(|_| {
            let stop = state.optional.raiders[agent].stops[round];
            let next = self.walk_to(state, agent, stops[stop]);
            state.optional.raiders[agent].stops[round] = (stop + usize::from(next.is_none())) % stops.len();
            next
        })
    }
}
