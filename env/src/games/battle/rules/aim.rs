//! Whom an action is aimed at, and with which attack. These choices use only what the combatant has perceived.

use super::super::model::{BattleState, Plan, Rules};
use crate::board::sight::Seen;
use crate::combat::{Skill, SkillKind};
use crate::{Action, Agent, Mask};
use std::cmp::Reverse;
use std::ops::RangeInclusive;

impl Rules {
    /// The foe with the least hp among those in the percept that are within `range`. Ties go to the nearest.
    #[inline]
    pub(super) fn weakest_foe<'a>(
        &self,
        state: &'a BattleState,
        agent: Agent,
        range: RangeInclusive<u32>,
    ) -> Option<&'a Seen> {
        let in_range =
            state.percepts[agent].foes.list().iter().filter(|foe| range.contains(&foe.distance().into()));
        in_range.min_by_key(|foe| state.units[foe.agent()].fighter.hp)
    }

    /// Whoever has the lowest share of hp, among the combatant itself and its tracked allies within `range`.
    pub(super) fn most_wounded(&self, state: &BattleState, agent: Agent, range: u32) -> Agent {
        let allies =
            state.percepts[agent].allies.list().iter().filter(|ally| u32::from(ally.distance()) <= range);
        [agent]
            .into_iter()
            .chain(allies.map(Seen::agent))
            .min_by_key(|&ally| state.units[ally].hp_percent)
            .unwrap_or(agent)
    }

    /// The usable attack with the highest damage per tick that can strike at `distance`, and whose range is at least
    /// `least_range`.
    #[inline]
    pub(super) fn best_attack(
        &self,
        state: &BattleState,
        agent: Agent,
        foe: Agent,
        distance: u32,
        least_range: u32,
    ) -> Option<Plan> {
        let body_tables = self.body_tables(agent);
        let usable = self.usable(state, agent) & body_tables.reaching[distance.max(least_range) as usize];
        let best = if body_tables.has_percents || !body_tables.distant.is_empty() {
            self.best_attack_on(state, [agent, foe], usable.without(body_tables.too_near(distance)))
        } else {
            body_tables.attacks.iter().copied().find(|&attack| usable.contains(attack))
        };
        best.map(|attack| (attack, foe as u32))
    }

    /// The most damaging of the `usable` attacks, counting bonuses against this foe and for a move just made.
    #[inline(never)]
    fn best_attack_on(&self, state: &BattleState, [agent, foe]: [Agent; 2], usable: Mask) -> Option<Action> {
        let (tables, target) = (self.body_tables(agent), &self.body_tables(foe).body);
        let mut attacks = tables.attacks.iter().copied().filter(|&attack| usable.contains(attack));
        if !tables.has_percents {
            return attacks.next();
        }
        let rate = |attack: Action| {
            let skill = &tables.skills[attack];
            tables.body.damage_rate_with(
                skill.percent_against(target, state.units[agent].has_moved()),
                skill,
                target,
            )
        };
        attacks.min_by(|&a, &b| rate(b).total_cmp(&rate(a)))
    }

    /// Picks the target of an action that has an effect, an area or a least range, or that cures.
    ///
    /// An attack prefers the foe around whom its area catches the most, then one with no similar effect yet, and then
    /// the one with the least hp. A boost prefers a friend with no similar effect, and a cure one under a harmful effect,
    /// and then each takes the most wounded.
    #[inline(never)]
    pub fn choose_target(&self, state: &BattleState, agent: Agent, skill: &Skill) -> Option<Agent> {
        let (percept, now) = (&state.percepts[agent], state.now);
        let within = |seen: &&Seen| skill.reaches(seen.distance().into());
        let is_wasted = |other: Agent| match &skill.effect {
            Some(effect) => state.conditions[other].has(effect, now),
            None => skill.cures && !state.conditions[other].is_afflicted(now),
        };
        if skill.kind == SkillKind::Attack {
            let foes = percept.foes.list().iter().filter(within).map(Seen::agent);
            let caught = |foe: Agent| {
                if skill.area == 0 { 1 } else { self.foes_around(state, agent, foe, skill.area) }
            };
            foes.min_by_key(|&foe| (Reverse(caught(foe)), is_wasted(foe), state.units[foe].fighter.hp))
        } else {
            let friends =
                [agent].into_iter().chain(percept.allies.list().iter().filter(within).map(Seen::agent));
            friends.min_by_key(|&friend| (is_wasted(friend), state.units[friend].hp_percent))
        }
    }

    /// How many of the foes that `agent` tracks are within `area` cells of `target`, counting the target.
    pub fn foes_around(&self, state: &BattleState, agent: Agent, target: Agent, area: u32) -> u32 {
        let apart = |foe: &Seen| self.board.distance(state.units[foe.agent()].cell, state.units[target].cell);
        state.percepts[agent].foes.list().iter().filter(|foe| apart(foe) <= area).count() as u32
    }
}
