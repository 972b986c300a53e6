//! A combatant's actions: which are legal, and what declaring one starts.

use super::super::model::{
    ATTACK_FOE, BattleState, CHARGE, CLOSE_IN, COMMON, DROP, FLEE, FOLLOW_ORDER, GO_TO_HEALER,
    GO_TO_OBJECTIVE, GO_TO_WOUNDED, NONE, OrderKind, Plan, RETREAT, Rules, STAND, TAKE_COVER, WAIT,
};
use crate::board::Cell;
use crate::board::paths::Goal;
use crate::board::sight::Seen;
use crate::combat::SkillKind;
use crate::event::AnySink;
use crate::{Action, Agent, Mask};

impl Rules {
    #[inline(always)]
    pub fn legal(&self, state: &BattleState, agent: Agent) -> Mask {
        let (unit, percept, body_tables) =
            (&state.units[agent], &state.percepts[agent], self.body_tables(agent));
        let payable = self.usable(state, agent);
        let reaching =
            |distance: u8| body_tables.reaching[usize::from(distance).min(body_tables.reaching.len() - 1)];
        let distances = percept.foes.distances();
        let (sees_foe, can_step) = (distances[0] != Seen::FAR, percept.open != 0);
        let apart = |place: u8| percept.allies.distance_to(place) > 1;

        let moves = (Mask::from_bits(percept.open.into()))
            .with(CLOSE_IN, distances[0] > 1)
            .with(RETREAT, sees_foe)
            .with(TAKE_COVER, (1..u8::MAX).contains(&self.board.ground(unit.cell).cover_distance))
            .with(GO_TO_OBJECTIVE, true)
            .with(GO_TO_WOUNDED, apart(percept.wounded))
            .with(GO_TO_HEALER, apart(percept.healer))
            .with(CHARGE, sees_foe & (distances[0] > 1))
            .with(FLEE, sees_foe);
        let others = Mask::from_bits(u64::MAX << COMMON.len()).without(body_tables.reaching[0]);
        let possible = (if can_step { moves } else { Mask::EMPTY } | others | reaching(distances[0]))
            .with(FOLLOW_ORDER, unit.order.kind != OrderKind::None)
            .with(WAIT, true)
            .with(DROP, unit.carrying != NONE);
        let longest = u32::from(body_tables.longest_range(payable));
        let aimed = distances.iter().map(|&distance| u64::from(u32::from(distance) <= longest)).sum::<u64>();
        let legal = possible & payable | Mask::from_bits(((1 << aimed) - 1) << ATTACK_FOE);
        if body_tables.distant.is_empty() { legal } else { self.without_the_too_near(state, agent, legal) }
    }

    /// Removes from `legal` the attacks that have no target, once their least range is taken into account.
    #[cold]
    fn without_the_too_near(&self, state: &BattleState, agent: Agent, mut legal: Mask) -> Mask {
        let (tables, mut with_a_target) = (self.body_tables(agent), Mask::EMPTY);
        for (place, foe) in state.percepts[agent].foes.list().iter().enumerate() {
            let distance = foe.distance();
            let attacks =
                (legal & tables.reaching[usize::from(distance)]).without(tables.too_near(distance.into()));
            with_a_target = with_a_target | attacks;
            legal = legal.without(Mask::EMPTY.with(ATTACK_FOE + place, attacks.is_empty()));
        }
        legal.without(tables.distant.without(with_a_target))
    }

    /// Starts a combatant's action. This neither reads nor changes what any other combatant has declared, so the order
    /// in which agents declare does not matter.
    #[inline(always)]
    pub fn declare(&self, state: &mut BattleState, agent: Agent, action: Action, sink: &mut AnySink) {
        let (used, target) = self.plan(state, agent, action);
        if let Some(condition) = state.conditions.get_mut(agent) {
            condition.is_charging = state.units[agent].has_moved();
        }
        let (skill, unit) = (&self.body_tables(agent).skills[used], &mut state.units[agent]);
        unit.fighter.declare(used as u8, skill, state.now);
        (unit.target, unit.ammunition) = (target, unit.ammunition.saturating_sub(skill.shots));
        unit.blow = (self.body_tables(agent).body.attack + skill.attack.power)
            * u32::from(skill.kind == SkillKind::Attack);
        unit.fighter.until += self.slowness(unit) * u32::from(used < WAIT);
        if !state.conditions.is_empty() {
            self.declare_with_mechanics(state, agent, used, sink);
        }
        self.refresh_visible(state, agent);
    }

    /// Resolves an action into a skill and a target: the next cell for a move, or else a combatant.
    #[inline(always)]
    pub fn plan(&self, state: &mut BattleState, agent: Agent, action: Action) -> Plan {
        let (percept, body_tables, cell) =
            (&state.percepts[agent], self.body_tables(agent), state.units[agent].cell);
        let place_of =
            |seen: Option<&Seen>| Goal::Cell(seen.map_or(cell, |seen| state.units[seen.agent()].cell));
        let ally = |place: u8| place_of(percept.allies.list().get(usize::from(place)));
        let goal = match action {
            0..6 => return (action, self.board.step(cell, self.members[agent].facing + action)),
            RETREAT | FLEE => return self.step_away(state, agent).map_or(STAND, |cell| (action, cell)),
            FOLLOW_ORDER => return self.follow_order(state, agent),
            CLOSE_IN if percept.foes.first().is_none() => Goal::Cell(self.search_goal(state, agent)),
            CLOSE_IN | CHARGE => place_of(percept.foes.first()),
            TAKE_COVER => Goal::Area(self.zones.len() as u32),
            GO_TO_OBJECTIVE => percept.objective.0,
            GO_TO_WOUNDED => ally(percept.wounded),
            GO_TO_HEALER => ally(percept.healer),
            WAIT | DROP => return (action, 0),
            _ if action < COMMON.len() => {
                let foe = percept.foes.list().get(action - ATTACK_FOE);
                return foe
                    .and_then(|foe| self.best_attack(state, agent, foe.agent(), foe.distance().into(), 1))
                    .unwrap_or(STAND);
            }
            _ => {
                let skill = &body_tables.skills[action];
                let target = match skill.kind {
                    _ if body_tables.choosy.contains(action) => self.choose_target(state, agent, skill),
                    SkillKind::Attack => self.weakest_foe(state, agent, 0..=skill.range).map(Seen::agent),
                    SkillKind::Heal => Some(self.most_wounded(state, agent, skill.range)),
                    SkillKind::Move => return self.run_errand(state, agent, action),
                    _ => Some(agent),
                };
                return target.map_or(STAND, |target| (action, target as u32));
            }
        };
        self.go(state, agent, action, goal)
    }

    /// Plans one step toward `goal`, or a wait if there is no step to take.
    #[inline]
    fn go(&self, state: &mut BattleState, agent: Agent, action: Action, goal: Goal) -> Plan {
        let step = self.step_toward(state, agent, usize::from(action == CHARGE), goal);
        if step.is_none() && goal == Goal::Cell(self.search_goal(state, agent)) {
            self.give_up_search_goal(state, agent);
        }
        step.map_or(STAND, |cell| (action, cell))
    }

    fn follow_order(&self, state: &mut BattleState, agent: Agent) -> Plan {
        let (unit, body_tables) = (&state.units[agent], self.body_tables(agent));
        let (order, cell) = (unit.order, unit.cell);
        let least_range = if order.kind == OrderKind::ShootEnemy { 2 } else { 1 };
        let prey = match order.kind {
            OrderKind::AttackEnemy | OrderKind::ShootEnemy => {
                let distance = self
                    .sees_combatant(state, agent, order.enemy.into())
                    .filter(|&far| far <= body_tables.reach);
                distance.map(|distance| (order.enemy.into(), distance))
            }
            OrderKind::Reach | OrderKind::None => None,
            _ => self
                .weakest_foe(state, agent, body_tables.nearest..=body_tables.reach)
                .map(|foe| (foe.agent(), foe.distance().into())),
        };
        // If a foe is in reach but no attack is usable, the combatant reloads or rests instead.
        let payable = self.usable(state, agent);
        let reload =
            (payable & body_tables.reloads).iter().next().filter(|_| prey.is_none() || unit.ammunition == 0);
        let prepare = (reload.unwrap_or(body_tables.rest), agent as u32);
        if let Some((foe, distance)) = prey {
            return self.best_attack(state, agent, foe, distance, least_range).unwrap_or(prepare);
        }
        let nearest: Option<Cell> =
            state.percepts[agent].foes.first().map(|foe| state.units[foe.agent()].cell);
        let goal = nearest
            .filter(|_| order.kind == OrderKind::AttackArea && self.board.distance(cell, order.cell) <= 4);
        if order.kind == OrderKind::Defend && self.board.distance(cell, order.cell) <= 1 {
            return if reload.is_some() || unit.fighter.fp < body_tables.body.fp { prepare } else { STAND };
        }
        self.go(state, agent, FOLLOW_ORDER, Goal::Cell(goal.unwrap_or(order.cell)))
    }

    /// The distance to another combatant, if it is on the board and in sight.
    #[inline]
    pub fn sees_combatant(&self, state: &BattleState, agent: Agent, other: Agent) -> Option<u32> {
        let other = state.units.get(other).filter(|other| other.on_board)?;
        self.eye(agent).sees(state.units[agent].cell, other.cell)
    }
}
