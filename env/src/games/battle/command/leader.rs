//! Leaders: agents without a body, which give orders to one squad at a time.

use super::super::model::{
    BattleState, FIRST_INFLUENCE_SENSE, LeaderState, NONE, ORDER_NAMES, Objective, Order, OrderKind, Report,
    Rules, SQUAD_SENSES, TARGET_SENSES, TARGETS,
};
use crate::board::Cell;
use crate::combat::fighter::NEVER;
use crate::{Action, Agent, Axis, Mask, Role, Sense, SenseKind};

/// The number of ticks for which a leader remembers a member's report of a foe.
const MEMORY: u32 = 12;
/// The upper bound of the sense `quiet`, in ticks.
const LONGEST_QUIET: u32 = 200;

const ENEMY_ORDERS: [OrderKind; 3] = [OrderKind::AttackArea, OrderKind::AttackEnemy, OrderKind::ShootEnemy];
const PLACE_ORDERS: [OrderKind; 3] = [OrderKind::Defend, OrderKind::Take, OrderKind::Reach];
const PLACES: [&str; 4] = ["here", "objective", "post", "other_squad"];

const KEEP: Action = 0;
const DISMISS: Action = 1;
const REINFORCE: Action = 2;
const FIRST_ENEMY_ORDER: Action = 3;
const FIRST_PLACE_ORDER: Action = FIRST_ENEMY_ORDER + ENEMY_ORDERS.len() * TARGETS;
const FIRST_INFLUENCE_ORDER: Action = FIRST_PLACE_ORDER + PLACE_ORDERS.len() * PLACES.len();
/// The two orders that influence maps add: one for the front, and one for the enemy's weak spot.
pub(crate) const INFLUENCE_ORDERS: [(&str, OrderKind); 2] =
    [("defend_front", OrderKind::Defend), ("attack_weak_spot", OrderKind::AttackArea)];

/// The leader's senses and actions, in the order that [`Rules::brief`] and [`Rules::give_order`] use.
pub(crate) fn role(combatants: usize, most_hp: u32, widest: u32) -> Role {
    let [count, hp, far, percent] =
        [combatants as u32, most_hp, widest, 100].map(|most| SenseKind::Whole(0, most as i32));
    let sense = |name: &str, kind: &SenseKind, about: &str| Sense::new(name, kind.clone(), about);
    let mut senses = vec![
        sense("living", &count, "the faction's combatants on the board"),
        sense("foes_known", &count, "foes that its members have lately reported"),
        sense(
            "quiet",
            &SenseKind::Whole(0, LONGEST_QUIET as i32),
            "ticks since a foe was last reported, or since the start",
        ),
        sense("squad.size", &count, "the members of the squad that it is deciding for"),
        sense("squad.hp_percent", &percent, "their mean share of hp"),
        sense("squad.ranged", &count, "how many of them have a ranged attack"),
        sense("squad.engaged", &count, "how many of them have a foe in sight"),
        sense("squad.leadership", &percent, "its commander's leadership"),
        sense(
            "squad.order",
            &SenseKind::Category(ORDER_NAMES.map(str::to_owned).to_vec()),
            "the order of its first member who has one",
        ),
        sense("squad.order_distance", &far, "from its commander to that order's place"),
        sense(
            "objective.eliminate",
            &SenseKind::Flag,
            "the faction's first objective is to eliminate its enemies",
        ),
        sense("objective.distance", &far, "from its commander to the objective"),
        sense("post.distance", &far, "from its commander to the leader's post"),
        sense("other_squad.size", &count, "the members of the largest other squad"),
        sense("other_squad.distance", &far, "from its commander to that squad's first member"),
        sense("other_squad.engaged", &count, "how many of that squad have a foe in sight"),
    ];
    let number = |place: usize| if place == 0 { String::new() } else { (place + 1).to_string() };
    for target in (0..TARGETS).map(|place| format!("target{}", number(place))) {
        senses.extend([
            sense(
                &format!("{target}.known"),
                &SenseKind::Flag,
                "there is such a foe; they are ranked nearest the commander first",
            ),
            sense(&format!("{target}.distance"), &far, "from the commander to where it was reported"),
            sense(&format!("{target}.hp"), &hp, "its reported hp"),
            sense(&format!("{target}.reach"), &far, "the range of its longest attack"),
            sense(&format!("{target}.company"), &count, "other known foes within three cells of it"),
        ]);
    }
    let mut actions = ["keep", "dismiss", "reinforce"].map(str::to_owned).to_vec();
    for order in ENEMY_ORDERS.map(|kind| ORDER_NAMES[kind as usize]) {
        actions.extend((0..TARGETS).map(|place| format!("{order}{}", number(place))));
    }
    for order in PLACE_ORDERS.map(|kind| ORDER_NAMES[kind as usize]) {
        actions.extend(PLACES.map(|place| format!("{order}_{place}")));
    }
    let mut role = Role::new("leader", senses, actions);
    role.table = vec![
        Axis::edges("squad.engaged", [1.0]),
        Axis::edges("squad.hp_percent", [50.0]),
        Axis::edges("other_squad.distance", [1.0, 5.0]),
        Axis::edges("target.distance", [1.0, 4.0, 8.0]),
    ];
    (role.default_mind, role.pause) = ("captain".to_owned(), Some(KEEP));
    role
}

impl Rules {
    /// Reports the nearest foes that a combatant sees to its faction's leader.
    #[inline(always)]
    pub fn report(&self, state: &mut BattleState, agent: Agent) {
        let LeaderState { reports, last_report, .. } = &mut state.leaders[self.members[agent].faction];
        for foe in state.percepts[agent].foes.list() {
            let unit = &state.units[foe.agent()];
            *last_report = state.now;
            reports[foe.agent()] =
                Report { expires: state.now + MEMORY, cell: unit.cell, hp: unit.fighter.hp };
        }
    }

    /// Marks as due each leader whose decision time has come and that has a squad able to take an order.
    #[inline(always)]
    pub fn wake_leaders(&self, state: &mut BattleState) {
        for agent in self.members.len()..self.spec.agents.len() {
            let faction = self.spec.agents[agent].faction;
            let (leader, squads) = (&mut state.leaders[faction], &self.factions[faction].squads);
            if leader.wakes > state.now {
                continue;
            }
            leader.wakes = state.now + (self.settings.order_period / squads.len() as u32).max(1);
            let mut in_turn = (leader.squad + 1..squads.end).chain(squads.start..=leader.squad);
            if let Some(squad) = in_turn
                .find(|&squad| state.squads[squad].commander.is_some() && state.squads[squad].due == NEVER)
            {
                self.brief(state, faction, squad);
                state.due.push(agent);
            }
        }
    }

    pub fn brief_on_any_squad(&self, state: &mut BattleState, faction: usize) {
        let squad = self.factions[faction].squads.clone().find(|&squad| state.squads[squad].size > 0);
        squad.into_iter().for_each(|squad| self.brief(state, faction, squad));
    }

    /// A squad's commander or, while the squad regroups without one, its first member.
    fn head(&self, state: &BattleState, squad: usize) -> Agent {
        state.squads[squad]
            .commander
            .or_else(|| self.squad_members(state, squad).next())
            .expect("the squad is not empty")
    }

    /// Computes a leader's senses and action mask for one squad.
    fn brief(&self, state: &mut BattleState, faction: usize, squad: usize) {
        let (head, reports) = (self.head(state, squad), &state.leaders[faction].reports);
        let far = |cell: Cell| self.board.distance(state.units[head].cell, cell) as i32;
        let others = self.factions[faction]
            .squads
            .clone()
            .filter(|&other| other != squad && state.squads[other].size > 0);
        let other = others.rev().max_by_key(|&other| state.squads[other].size);

        let known = || reports.iter().enumerate().filter(|(_, report)| report.expires > state.now);
        let (mut nearest, mut foes_known) = ([(i32::MAX, NONE); TARGETS], 0);
        for (foe, report) in known() {
            foes_known += 1;
            nearest.iter_mut().fold((far(report.cell), foe as u16), |carried, kept| {
                std::mem::replace(kept, carried.min(*kept)).max(carried)
            });
        }
        let (mut hp_percent, mut ranged, mut engaged, mut other_engaged) = (0, 0, 0, 0);
        let mut held = Order::default();
        for agent in self.factions[faction].members.clone().filter(|&agent| state.units[agent].on_board) {
            let (unit, sees_foe) =
                (&state.units[agent], i32::from(state.percepts[agent].foes.first().is_some()));
            if usize::from(unit.squad) == squad {
                hp_percent += i32::from(unit.hp_percent);
                ranged += i32::from(self.body_tables(agent).reach > 1);
                engaged += sees_foe;
                if held.kind == OrderKind::None {
                    held = if unit.relayed.1 == NEVER { unit.order } else { unit.relayed.0 };
                }
            }
            other_engaged += sees_foe * i32::from(Some(unit.squad.into()) == other);
        }

        let (own, mut senses) = (&state.squads[squad], [0; _]);
        let other_size = other.map_or(0, |other| state.squads[other].size);
        let about_squad: [i32; SQUAD_SENSES] = [
            state.leaders[faction].living as i32,
            foes_known,
            (state.now - state.leaders[faction].last_report).min(LONGEST_QUIET) as i32,
            own.size as i32,
            hp_percent / own.size as i32,
            ranged,
            engaged,
            self.members[head].leadership as i32,
            held.kind as i32,
            if held.kind == OrderKind::None { 0 } else { far(held.cell) },
            (self.factions[faction].objectives[0] == Objective::Eliminate).into(),
            far(self.objective_of(state, head).1),
            far(self.factions[faction].post),
            other_size as i32,
            other.map_or(0, |other| far(state.units[self.head(state, other)].cell)),
            other_engaged,
        ];
        senses[..SQUAD_SENSES].copy_from_slice(&about_squad);
        let mut legal = Mask::EMPTY
            .with(KEEP, true)
            .with(DISMISS, held.kind != OrderKind::None)
            .with(REINFORCE, other_size > 1);
        for (place, &(distance, foe)) in nearest.iter().enumerate().filter(|(_, (_, foe))| *foe != NONE) {
            let report = reports[usize::from(foe)];
            let company =
                known().filter(|(_, near)| self.board.distance(near.cell, report.cell) <= 3).count() - 1;
            let about_target =
                [1, distance, report.hp as i32, self.body_tables(foe.into()).reach as i32, company as i32];
            senses[SQUAD_SENSES + place * TARGET_SENSES..][..TARGET_SENSES].copy_from_slice(&about_target);
            for (index, kind) in ENEMY_ORDERS.into_iter().enumerate() {
                legal = legal.with(
                    FIRST_ENEMY_ORDER + index * TARGETS + place,
                    kind != OrderKind::ShootEnemy || ranged > 0,
                );
            }
        }
        for index in 0..PLACE_ORDERS.len() * PLACES.len() {
            legal = legal.with(FIRST_PLACE_ORDER + index, index % PLACES.len() != 3 || other.is_some());
        }
        if let Some(influence) = self.optional.as_ref().and_then(|optional| optional.influence.as_ref()) {
            let (places, values) = self.brief_on_influence(influence, state, head);
            senses[FIRST_INFLUENCE_SENSE..].copy_from_slice(values.as_flattened());
            legal = (0..INFLUENCE_ORDERS.len())
                .fold(legal, |legal, order| legal.with(FIRST_INFLUENCE_ORDER + order, places.is_some()));
            state.leaders[faction].places = places.unwrap_or_default();
        }
        let leader = &mut state.leaders[faction];
        (leader.squad, leader.other, leader.targets, leader.senses, leader.legal) =
            (squad, other, nearest.map(|(_, foe)| foe), senses, legal);
    }

    /// Carries out a leader's action.
    pub fn give_order(&self, state: &mut BattleState, faction: usize, action: Action) {
        let LeaderState { squad, other, targets, places, ref reports, .. } = state.leaders[faction];
        let (kind, cell, enemy) = match action {
            KEEP => return,
            DISMISS => return self.send(state, squad, Order::default()),
            REINFORCE => return other.into_iter().for_each(|other| self.transfer(state, other, squad)),
            FIRST_ENEMY_ORDER..FIRST_PLACE_ORDER => {
                let (kind, foe) = (
                    ENEMY_ORDERS[(action - FIRST_ENEMY_ORDER) / TARGETS],
                    targets[(action - FIRST_ENEMY_ORDER) % TARGETS],
                );
                (kind, reports[usize::from(foe)].cell, if kind == OrderKind::AttackArea { NONE } else { foe })
            }
            FIRST_INFLUENCE_ORDER.. => {
                let order = action - FIRST_INFLUENCE_ORDER;
                (INFLUENCE_ORDERS[order].1, places[order], NONE)
            }
            _ => {
                let (index, head) = (action - FIRST_PLACE_ORDER, self.head(state, squad));
                let cell = match index % PLACES.len() {
                    0 => state.units[head].cell,
                    1 => self.objective_of(state, head).1,
                    2 => self.factions[faction].post,
                    _ => state.units[self.head(state, other.unwrap_or(squad))].cell,
                };
                (PLACE_ORDERS[index / PLACES.len()], cell, NONE)
            }
        };
        self.send(state, squad, Order { kind, cell: self.landmark(cell), enemy });
    }

    /// Moves the lowest-ranking member of squad `from` to squad `to`. It takes command there if it outranks the
    /// commander.
    fn transfer(&self, state: &mut BattleState, from: usize, to: usize) {
        let Some(agent) = self.squad_members(state, from).last() else { return };
        state.units[agent].squad = to as u16;
        state.squads[from].size -= 1;
        state.squads[to].size += 1;
        state.squads[to].commander = state.squads[to].commander.map(|commander| commander.min(agent));
    }
}
