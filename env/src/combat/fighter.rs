//! The rules that do not depend on a board: declaring (starting) an action, striking, resting and healing.

use super::{Attack, Body, Edge, Guard, Skill, SkillKind};
use crate::{Agent, Chance, Event, Roll, Sink};
use std::hint::select_unpredictable;

/// The value of `Fighter::until` when no phase is due to end.
pub(crate) const NEVER: u32 = u32::MAX;

/// `points` as a whole percent of `most`. It is 100 only when full, and 0 only when empty.
#[inline]
pub(crate) fn percent(points: u32, most: u32) -> u32 {
    (points * 100 / most).max(points.min(1))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Free,
    /// It has declared an action, which takes effect when the action's ticks have passed.
    WindingUp,
    Guarding,
    Stunned,
}

/// The part of a combatant that changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fighter {
    pub hp: u32,
    pub fp: u32,
    /// The tick when the phase ends.
    pub until: u32,
    /// The cost of the current guard in fp, which is paid when the guard ends.
    pub owed: u32,
    pub phase: Phase,
    /// The index of the skill that it is winding up or guarding with, as the game numbers skills.
    pub skill: u8,
}

/// Everything that is needed to resolve one attack.
#[derive(Clone, Copy)]
pub struct Blow<'a> {
    pub attacker: Agent,
    pub target: Agent,
    pub attacker_body: &'a Body,
    pub target_body: &'a Body,
    pub attack: &'a Attack,
    /// The guard numbers of the target's latest action. They apply only while the target is guarding.
    pub guard: &'a Guard,
    /// The percent that the target's cover takes off the hit chance.
    pub cover: u32,
    /// Added to the damage, before any block.
    pub extra_damage: i32,
    pub edge: Edge,
}

/// The percentages that decide what an attack does.
pub struct Odds {
    /// The attack lands with the probability `hit` × (100% − `evasion`).
    pub hit: u32,
    pub evasion: u32,
    /// The probability that a strike which lands is blocked.
    pub block: u32,
}

impl Fighter {
    #[inline]
    pub fn new(body: &Body) -> Self {
        Self { hp: body.hp, fp: body.fp, until: NEVER, owed: 0, phase: Phase::Free, skill: 0 }
    }

    #[inline]
    pub fn declare(&mut self, index: u8, skill: &Skill, now: u32) {
        // This check is weaker than `affordable`, because a combatant may wait even at 0 fp.
        debug_assert!(skill.cost <= self.fp, "`{}` is not legal at {} fp", skill.name, self.fp);
        let guards = skill.kind == SkillKind::Guard;
        self.owed = select_unpredictable(guards, skill.cost, 0);
        self.fp = self.fp.saturating_sub(skill.cost - self.owed);
        self.phase = select_unpredictable(guards, Phase::Guarding, Phase::WindingUp);
        self.skill = index;
        self.until = now + skill.ticks;
    }

    /// Whether a wind-up finishes at `now`. A wind-up that a stun interrupted never finishes.
    #[inline]
    pub fn completes(&self, now: u32) -> bool {
        (self.until == now) & (self.phase == Phase::WindingUp)
    }

    /// Ends the current phase and frees the fighter. If it was guarding, it pays the guard's cost now.
    #[inline]
    pub fn release(&mut self) {
        self.fp = self.fp.saturating_sub(self.owed);
        (self.owed, self.phase, self.until) = (0, Phase::Free, NEVER);
    }

    /// Ends the current guard or stun, if `now` is the tick at which it ends.
    #[inline]
    pub fn expire(&mut self, now: u32) {
        let due = self.until == now;
        let paid = select_unpredictable(due, self.owed, 0);
        (self.fp, self.owed) = (self.fp.saturating_sub(paid), self.owed - paid);
        self.phase = select_unpredictable(due, Phase::Free, self.phase);
        self.until = select_unpredictable(due, NEVER, self.until);
    }

    /// Regains fp up to the maximum, and returns how much.
    #[inline]
    pub fn rest(&mut self, fp: u32, body: &Body) -> u32 {
        let gained = fp.min(body.fp - self.fp);
        self.fp += gained;
        gained
    }

    /// Regains hp up to the maximum, and returns how much.
    #[inline]
    pub fn heal(&mut self, hp: u32, body: &Body) -> u32 {
        let gained = hp.min(body.hp - self.hp);
        self.hp += gained;
        gained
    }

    /// The ticks until the present phase ends.
    #[inline]
    pub fn ticks_left(&self, now: u32) -> u32 {
        select_unpredictable(self.phase == Phase::Free, 0, self.until.wrapping_sub(now))
    }

    /// Packs everything that affects the fighter's future into one word, with time counted from `now`. A body's numbers
    /// fit in 18 bits each.
    #[inline]
    pub fn pack(&self, now: u32) -> u64 {
        let skill = if matches!(self.phase, Phase::WindingUp | Phase::Guarding) { self.skill } else { 0 };
        let numbers = [self.hp, self.fp, self.ticks_left(now)]
            .into_iter()
            .fold(0, |word, number| word << 18 | u64::from(number));
        numbers << 10 | u64::from(skill) << 2 | self.phase as u64
    }

    /// The inverse of `pack`, with the clock at tick 0. `cost_of` gives a skill's cost in fp.
    #[inline]
    pub fn unpack(word: u64, cost_of: impl Fn(u8) -> u32) -> Self {
        let [hp, fp, ticks_left] = [46, 28, 10].map(|shift| (word >> shift) as u32 % (1 << 18));
        let phase = [Phase::Free, Phase::WindingUp, Phase::Guarding, Phase::Stunned][word as usize % 4];
        let skill = (word >> 2) as u8;
        let until = if phase == Phase::Free { NEVER } else { ticks_left };
        Self { hp, fp, until, owed: if phase == Phase::Guarding { cost_of(skill) } else { 0 }, phase, skill }
    }

    /// Describes what the fighter is doing, as text to append after its hp and fp.
    pub fn describe(&self, skill: &Skill, now: u32) -> String {
        match self.phase {
            _ if self.hp == 0 => ", dead".to_owned(),
            Phase::Free => String::new(),
            Phase::Stunned => format!(", stunned for {}", self.ticks_left(now)),
            Phase::WindingUp | Phase::Guarding => format!(", {} for {}", skill.name, self.ticks_left(now)),
        }
    }

    /// The odds of an attack on this fighter.
    #[inline(always)]
    pub fn odds(&self, &Blow { target_body: body, attack, guard, cover, .. }: &Blow) -> Odds {
        let guarding = self.phase == Phase::Guarding;
        let dodge = select_unpredictable(guarding, guard.dodge, 0);
        Odds {
            hit: if cover == 0 { attack.hit } else { attack.hit * (100 - cover) / 100 },
            evasion: select_unpredictable(self.phase == Phase::Stunned, 0, (body.evasion + dodge).min(100)),
            block: select_unpredictable(guarding, (body.block + guard.block).min(100), 0),
        }
    }

    /// Applies an attack that has landed on this fighter. Returns the damage, and whether it stunned.
    #[inline(always)]
    pub fn take(&mut self, blow: &Blow, critical: bool, blocked: bool, now: u32) -> (u32, bool) {
        let Blow { attacker_body, target_body, attack, guard, extra_damage, edge, .. } = *blow;
        let passes = select_unpredictable(blocked, 100 - guard.absorb, 100);
        let unblocked = attacker_body.damage_with(edge, attack, critical, target_body);
        let damage = unblocked.saturating_add_signed(extra_damage) * passes / 100;
        self.hp = self.hp.saturating_sub(damage);
        self.fp = self.fp.saturating_sub(attack.fatigue * passes / 100);

        let stunned = (attack.stun > 0) & !blocked;
        if stunned {
            let present_end = if self.phase == Phase::Stunned { self.until } else { 0 };
            self.release();
            (self.phase, self.until) = (Phase::Stunned, present_end.max(now + attack.stun));
        }
        (damage, stunned)
    }

    /// Rolls an attack on this fighter, and applies it. Returns whether it landed unblocked.
    #[inline(always)]
    pub fn suffer<C: Chance + ?Sized, S: Sink + ?Sized>(
        &mut self,
        blow: &Blow,
        now: u32,
        roll: Roll,
        chance: &mut C,
        sink: &mut S,
    ) -> bool {
        let (Blow { attacker: agent, target, attack, .. }, odds) = (*blow, self.odds(blow));
        let [landing_die, critical_die, block_die] = roll.dice();
        if !chance.happens(landing_die, odds.hit * (100 - odds.evasion), 10_000) {
            sink.record(now, Event::Missed { agent, target });
            return false;
        }
        let critical = chance.happens(critical_die, attack.critical, 100);
        let blocked = chance.happens(block_die, odds.block, 100);
        let (damage, stunned) = self.take(blow, critical, blocked, now);
        sink.record(now, Event::Struck { agent, target, damage, critical, blocked, stunned });
        if self.hp == 0 {
            sink.record(now, Event::Died { agent: target });
        }
        !blocked
    }
}
