//! Timed effects and limited uses. A scenario whose bodies have neither keeps no state for them.

use super::actions::WAIT;
use super::rules::Rules;
use super::state::BattleState;
use crate::board::sight::Seen;
use crate::combat::{Effect, SkillKind};
use crate::{Action, Agent, Event, Mask, Sense, SenseKind, Sink};

/// The senses that effects add. Each appears once for the combatant, and then once for the nearest foe.
const SENSES: [(&str, &str); 3] = [
    ("strengthened", "an effect adds to its attack or its armour"),
    ("weakened", "an effect takes from its attack or its armour"),
    ("disabled", "an effect bars some of its actions"),
];

/// The timed effects on one combatant, and the limited-use actions that it has used.
#[derive(Clone, Debug)]
pub(super) struct Affliction {
    /// The stat changes, indexed by stat (attack, armour) and then by sign (gain, loss). Each is an amount and the
    /// last tick on which it applies.
    changes: [[(i32, u32); 2]; 2],
    /// The actions that an effect bars, and the tick from which they can be declared again.
    disabled: (Mask, u32),
    /// The actions that have no uses left.
    spent: Mask,
    /// How many times each action has been declared.
    declared: [u32; Mask::CAPACITY],
}

impl Affliction {
    pub const NONE: Self = Self {
        changes: [[(0, 0); 2]; 2],
        disabled: (Mask::EMPTY, 0),
        spent: Mask::EMPTY,
        declared: [0; Mask::CAPACITY],
    };

    /// What effects add to its attack, and to its armour.
    fn totals(&self, now: u32) -> [i32; 2] {
        self.changes.map(|both| both.iter().filter(|(_, last)| now <= *last).map(|(amount, _)| amount).sum())
    }

    /// The values of [`SENSES`]. Agents sense after a tick has run, so an effect is not reported on its last tick.
    fn flags(&self, now: u32) -> [bool; 3] {
        let any = |sign: usize| self.changes.iter().any(|both| now < both[sign].1);
        [any(0), any(1), now < self.disabled.1]
    }

    /// Whether any part of `effect` would only replace an active effect of the same kind.
    fn has(&self, effect: &Effect, now: u32) -> bool {
        let mut changes = [effect.attack, effect.armour].into_iter().zip(&self.changes);
        changes.any(|(amount, both)| amount != 0 && now < both[usize::from(amount < 0)].1)
            || (!effect.disables.is_empty() && now < self.disabled.1)
    }
}

pub(super) fn describe() -> impl Iterator<Item = Sense> {
    let sense = |prefix: &str, (name, about)| Sense::new(&format!("{prefix}{name}"), SenseKind::Flag, about);
    ["", "foe."].into_iter().flat_map(move |prefix| SENSES.map(|entry| sense(prefix, entry)))
}

impl Rules {
    /// The actions that a combatant can pay for, has not used up, and is not barred from by an effect.
    #[inline(always)]
    pub fn usable(&self, state: &BattleState, agent: Agent) -> Mask {
        let unit = &state.units[agent];
        let payable = self.body_tables(agent).payable(unit.fighter.fp, unit.ammunition);
        match state.afflictions.get(agent) {
            None => payable,
            Some(own) if state.now < own.disabled.1 => payable.without(own.spent | own.disabled.0),
            Some(own) => payable.without(own.spent),
        }
    }

    #[inline]
    pub fn count_use(&self, state: &mut BattleState, agent: Agent, action: Action) {
        if let Some(own) = state.afflictions.get_mut(agent) {
            own.declared[action] += 1;
            own.spent = own
                .spent
                .with(action, self.body_tables(agent).skills[action].uses == Some(own.declared[action]));
        }
    }

    /// What effects add to the damage of a blow.
    #[inline]
    pub fn edge(state: &BattleState, attacker: Agent, target: Agent) -> i32 {
        let totals = |agent: Agent| state.afflictions[agent].totals(state.now);
        if state.afflictions.is_empty() { 0 } else { totals(attacker)[0] - totals(target)[1] }
    }

    /// Applies the effect of `agent`'s `action` to `target`. Each part of it replaces any earlier effect of the
    /// same kind, so effects do not stack.
    #[cold]
    pub fn affect<S: Sink + ?Sized>(
        &self,
        state: &mut BattleState,
        [agent, target]: [Agent; 2],
        action: Action,
        sink: &mut S,
    ) {
        let Some(effect) = &self.body_tables(agent).skills[action].effect else { return };
        let (own, last) = (&mut state.afflictions[target], state.now + effect.ticks);
        for (amount, both) in [effect.attack, effect.armour].into_iter().zip(&mut own.changes) {
            if amount != 0 {
                both[usize::from(amount < 0)] = (amount, last);
            }
        }
        if !effect.disables.is_empty() {
            let barred = |(action, skill): &(Action, &crate::combat::Skill)| {
                effect.disables.contains(&skill.kind) && (skill.kind != SkillKind::Move || *action < WAIT)
            };
            let skills = self.body_tables(target).skills.iter().enumerate();
            own.disabled = (skills.filter(barred).map(|(action, _)| action).collect(), last);
        }
        sink.record(state.now, Event::Affected { agent, target, action, ticks: effect.ticks });
    }

    /// Picks the target of an action with an effect. Among those in range it prefers one that has no similar effect
    /// yet, and then the foe with the least hp or, for a boost, the most wounded friend.
    #[cold]
    pub fn aim_effect(&self, state: &BattleState, agent: Agent, action: Action) -> Option<Agent> {
        let (skill, percept) = (&self.body_tables(agent).skills[action], &state.percepts[agent]);
        let effect = skill.effect.as_ref()?;
        let within = |seen: &&Seen| u32::from(seen.distance()) <= skill.range;
        let already = |other: Agent| state.afflictions[other].has(effect, state.now);
        if skill.kind == SkillKind::Boost {
            let friends =
                [agent].into_iter().chain(percept.allies.list().iter().filter(within).map(Seen::agent));
            friends.min_by_key(|&friend| (already(friend), state.units[friend].hp_percent))
        } else {
            let foes = percept.foes.list().iter().filter(within).map(Seen::agent);
            foes.min_by_key(|&foe| (already(foe), state.units[foe].fighter.hp))
        }
    }

    /// The values of the senses that [`describe`] gives.
    pub fn effect_senses(state: &BattleState, agent: Agent) -> [f32; 2 * SENSES.len()] {
        let flags = |agent: Option<Agent>| Some(state.afflictions.get(agent?)?.flags(state.now));
        let both = [Some(agent), state.percepts[agent].foes.first().map(Seen::agent)]
            .map(|agent| flags(agent).unwrap_or_default());
        std::array::from_fn(|index| both.as_flattened()[index].into())
    }
}
