//! Squads, commanders, and how an order travels.

use super::super::model::{BattleState, NONE, Order, OrderKind, Rules};
use crate::board::Cell;
use crate::chance::AnyChance;
use crate::combat::fighter::NEVER;
use crate::event::AnySink;
use crate::{Agent, Chance, Event, Sink};

/// An order sent over more cells than this may arrive altered. The probability is 2% for each extra cell, up to
/// 50%.
const CLEAR_DISTANCE: u32 = 15;
/// The most cells by which an altered order's destination is displaced.
const ALTERED_STEPS: usize = 4;

/// The ticks that an order takes to cover `distance`, to or from a commander.
pub(super) fn delay(distance: u32, leadership: u32) -> u32 {
    distance * (120 - leadership) / 200
}

impl Rules {
    /// The living members of a squad, in the order of the chain of command.
    pub fn squad_members(&self, state: &BattleState, squad: usize) -> impl Iterator<Item = Agent> {
        let all = self.factions[self.squads[squad].faction].members.clone();
        all.filter(move |&agent| {
            state.units[agent].on_board && usize::from(state.units[agent].squad) == squad
        })
    }

    pub fn send(&self, state: &mut BattleState, squad: usize, order: Order) {
        let Some(commander) = state.squads[squad].commander else { return };
        let due = state.now
            + 1
            + delay(self.distance_from_post(state, commander), self.members[commander].leadership);
        (state.squads[squad].sent, state.squads[squad].due) = (order, due);
    }

    pub fn distance_from_post(&self, state: &BattleState, agent: Agent) -> u32 {
        self.board.distance(self.factions[self.members[agent].faction].post, state.units[agent].cell)
    }

    pub fn next_command_tick(&self, state: &BattleState) -> u32 {
        state
            .squads
            .iter()
            .map(|squad| squad.due)
            .chain(state.leaders.iter().map(|leader| leader.wakes))
            .fold(NEVER, u32::min)
    }

    /// Delivers the orders that are due, and ends regroupings.
    #[inline(always)]
    pub fn run_command(&self, state: &mut BattleState, chance: &mut AnyChance, sink: &mut AnySink) {
        for squad in 0..state.squads.len() {
            if state.squads[squad].due <= state.now {
                state.squads[squad].due = NEVER;
                if let Some(commander) = state.squads[squad].commander {
                    self.deliver(state, squad, commander, chance, sink);
                } else {
                    let next = self.squad_members(state, squad).next();
                    state.squads[squad].commander =
                        next.inspect(|&agent| sink.record(state.now, Event::Promoted { agent }));
                }
            }
        }
    }

    /// Hands the leader's order to the commander `agent`, who may ignore it or receive it altered. Unless it is
    /// ignored, the order is relayed to each squad member after a delay.
    #[inline(never)]
    fn deliver(
        &self,
        state: &mut BattleState,
        squad: usize,
        agent: Agent,
        chance: &mut AnyChance,
        sink: &mut AnySink,
    ) {
        let (member, mut order, [ignoring, altering, direction]) =
            (&self.members[agent], state.squads[squad].sent, chance.roll().dice());
        let too_far = self.distance_from_post(state, agent).saturating_sub(CLEAR_DISTANCE);
        let ignored = chance.happens(ignoring, 100u32.saturating_sub(2 * member.leadership), 100);
        let altered =
            !ignored && order.kind != OrderKind::None && chance.happens(altering, (2 * too_far).min(50), 100);
        sink.record(state.now, Event::Ordered { agent, altered, ignored });
        if ignored {
            return;
        }
        if altered {
            let direction = (member.facing + chance.pick(direction, 6) as usize) % 6;
            let astray = std::iter::successors(Some(order.cell), |&cell| {
                Some(self.board.step(cell, direction))
                    .filter(|&next| self.board.admits(next, self.body_tables(agent).body.travel))
            });
            let kind = if order.enemy == NONE { order.kind } else { OrderKind::AttackArea };
            order = Order {
                kind,
                cell: self.landmark(astray.take(ALTERED_STEPS + 1).last().unwrap_or(order.cell)),
                enemy: NONE,
            };
        }
        let from = state.units[agent].cell;
        for other in self.factions[member.faction].members.clone() {
            let able = order.kind != OrderKind::ShootEnemy || self.body_tables(other).reach > 1;
            if able && usize::from(state.units[other].squad) == squad {
                Self::receive_relay(state, other);
                let ticks = delay(self.board.distance(from, state.units[other].cell), member.leadership);
                state.units[other].relayed = (order, state.now + ticks);
            }
        }
    }

    #[inline]
    fn receive_relay(state: &mut BattleState, agent: Agent) {
        let unit = &mut state.units[agent];
        if unit.relayed.1 <= state.now {
            (unit.order, unit.relayed.1) = (unit.relayed.0, NEVER);
        }
    }

    /// Adopts a relayed order that has arrived, updates the last known cell of the order's enemy, and drops an
    /// order that is complete.
    #[inline(always)]
    pub fn update_order(&self, state: &mut BattleState, agent: Agent) {
        Self::receive_relay(state, agent);
        let (order, cell) = (state.units[agent].order, state.units[agent].cell);
        if matches!(order.kind, OrderKind::None | OrderKind::Defend) {
            return;
        }
        let hunting = order.kind == OrderKind::AttackArea && state.percepts[agent].foes.first().is_some();
        if self.sees_combatant(state, agent, order.enemy.into()).is_some() {
            state.units[agent].order.cell = state.units[usize::from(order.enemy)].cell;
        } else if !hunting && self.board.distance(cell, order.cell) <= 1 {
            state.units[agent].order = Order::default();
        }
    }

    /// Records that a combatant has died or fled. Its own leader always learns of it. In factions with a leader,
    /// those who saw it drop their orders against it, and their leader forgets it.
    pub fn note_loss(&self, state: &mut BattleState, lost: Agent) {
        let (cell, squad) = (state.units[lost].cell, &mut state.squads[usize::from(state.units[lost].squad)]);
        squad.size -= 1;
        if squad.commander == Some(lost) {
            (squad.commander, squad.due) = (None, state.now + self.settings.regroup);
        }
        state.leaders[self.members[lost].faction].living -= 1;
        for (agent, member) in self.members.iter().enumerate() {
            let unit = &mut state.units[agent];
            if unit.on_board
                && self.factions[member.faction].has_leader
                && member.eye.sees(unit.cell, cell).is_some()
            {
                for order in [&mut unit.order, &mut unit.relayed.0]
                    .into_iter()
                    .filter(|order| usize::from(order.enemy) == lost)
                {
                    *order = Order::default();
                }
                state.leaders[member.faction].forget(lost);
            }
        }
    }

    /// On a large map, snaps `cell` to a coarse grid, so that orders share few destinations and pathfinding
    /// computes few whole distance fields. On a small map, returns `cell`.
    pub fn landmark(&self, cell: Cell) -> Cell {
        const LARGE: usize = 64 * 64;
        const SPACING: usize = 8;
        let (map, (x, y)) = (&self.board.map, self.board.ground(cell).hex.to_offset());
        if map.width() * map.height() <= LARGE {
            return cell;
        }
        let middle =
            |along: i32, length: usize| (along as usize / SPACING * SPACING + SPACING / 2).min(length - 1);
        self.board.at(middle(x, map.width()), middle(y, map.height()))
    }
}
