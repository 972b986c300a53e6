//! What bars an action besides its cost: limited uses, a cooldown, too much hp, and effects that disable it.

use super::condition::{Condition, Part};
use super::{Body, Skill, SkillKind};
use crate::{Action, Agent, Event, Mask, Sink};

/// One skill that has `uses`, a `cooldown` or `below_hp`.
#[derive(Clone, Debug)]
pub(crate) struct Limit {
    pub name: String,
    /// The actions that use the skill. On a board, several use each move.
    pub actions: Mask,
    pub uses: Option<u32>,
    pub cooldown: u32,
    /// The most hp at which it is legal.
    pub most_hp: u32,
}

/// The limits of one body's actions in one game.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    /// A [`Condition`] keeps its counters in this order.
    pub list: Vec<Limit>,
    /// The actions of all of `list`.
    limited: Mask,
    /// Whether any skill has a cooldown or `below_hp`.
    is_conditional: bool,
    /// For each kind of action, the actions that an effect which disables it bars.
    of_kind: [Mask; SkillKind::Boost as usize + 1],
    /// The distinct values of `most_hp` below the body's hp.
    thresholds: Vec<u32>,
}

impl Limits {
    /// `skills` has the skill of each of the game's actions. No effect disables the actions in `always`.
    pub fn new(body: &Body, skills: &[Skill], always: Mask) -> Self {
        let those = |test: &dyn Fn(&Skill) -> bool| -> Mask {
            (0..skills.len()).filter(|&action| test(&skills[action])).collect()
        };
        let limit = |skill: &Skill| Limit {
            name: skill.name.clone(),
            actions: those(&|other| other == skill),
            uses: skill.uses,
            cooldown: skill.cooldown,
            most_hp: skill.most_hp(body),
        };
        let limited = body.skills.iter().filter(|skill| skill.uses.is_some() || skill.is_conditional());
        let list: Vec<Limit> = limited.map(limit).filter(|limit| !limit.actions.is_empty()).collect();
        let thresholds: std::collections::BTreeSet<u32> = list.iter().map(|limit| limit.most_hp).collect();
        Self {
            limited: list.iter().fold(Mask::EMPTY, |all, limit| all | limit.actions),
            is_conditional: body.skills.iter().any(Skill::is_conditional),
            of_kind: std::array::from_fn(|kind| those(&|skill| skill.kind as usize == kind).without(always)),
            thresholds: thresholds.into_iter().filter(|&hp| hp < body.hp).collect(),
            list,
        }
    }

    /// The actions that a combatant with this condition and `hp` cannot declare at `now`.
    #[inline]
    pub fn barred(&self, condition: &Condition, hp: u32, now: u32) -> Mask {
        let mut barred = condition.spent;
        if let Some(disabled) = condition.lasting(Part::Disabled, now) {
            barred = Mask::from_bits(disabled.amount.into())
                .iter()
                .fold(barred, |all, kind| all | self.of_kind[kind]);
        }
        if self.is_conditional {
            for (limit, &ready_at) in self.list.iter().zip(&condition.ready_at) {
                if now < ready_at || hp > limit.most_hp {
                    barred = barred | limit.actions;
                }
            }
        }
        barred
    }

    /// Counts a use of `action`, and starts its cooldown.
    #[inline]
    pub fn declare<S: Sink + ?Sized>(
        &self,
        condition: &mut Condition,
        agent: Agent,
        action: Action,
        now: u32,
        sink: &mut S,
    ) {
        let find = || self.list.iter().position(|limit| limit.actions.contains(action));
        let Some(index) = self.limited.contains(action).then(find).flatten() else { return };
        self.set_declared(condition, index, condition.declared[index] + 1);
        if let ticks @ 1.. = self.list[index].cooldown {
            condition.ready_at[index] = now + ticks;
            sink.record(now, Event::Cooling { agent, action, ticks });
        }
    }

    /// Sets how often the action of the limit with this index has been declared.
    pub fn set_declared(&self, condition: &mut Condition, index: usize, times: u32) {
        condition.declared[index] = times;
        if self.list[index].uses == Some(times) {
            condition.spent = condition.spent | self.list[index].actions;
        }
    }

    /// The index in `list` of the skill with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|limit| limit.name == name)
    }

    /// How many of the body's `below_hp` thresholds a combatant with `hp` is at or under.
    pub fn phase(&self, hp: u32) -> u32 {
        self.thresholds.iter().filter(|&&most| hp <= most).count() as u32
    }

    /// Reports the actions that a living combatant's fall from `before` to `hp` has unlocked.
    #[inline]
    pub fn report_unlocked<S: Sink + ?Sized>(
        &self,
        agent: Agent,
        [before, hp]: [u32; 2],
        now: u32,
        sink: &mut S,
    ) {
        if !self.thresholds.is_empty() && hp > 0 {
            let unlocked = self.list.iter().filter(|limit| (hp..before).contains(&limit.most_hp));
            for action in unlocked.filter_map(|limit| limit.actions.iter().next()) {
                sink.record(now, Event::Unlocked { agent, action });
            }
        }
    }

    /// Describes a combatant's effects, its phase and its cooldowns, in a few words each.
    pub fn notes(&self, condition: &Condition, hp: u32, now: u32) -> Vec<String> {
        let mut notes: Vec<String> = condition.words(now).map(str::to_owned).collect();
        notes
            .extend(Some(self.phase(hp)).filter(|&phase| phase > 0).map(|phase| format!("in phase {phase}")));
        let cooling = self.list.iter().zip(condition.ready_at).filter(|&(_, tick)| now < tick);
        notes.extend(cooling.map(|(limit, tick)| format!("no {} until {tick}", limit.name)));
        notes
    }
}
