//! A combatant's condition: the timed effects that are on it, and the state of its limited actions.

use super::body_file::MOST_SKILLS;
use super::fighter::{Fighter, NEVER};
use super::{Body, Edge, Effect};
use crate::{Agent, Event, Mask, Sink};

/// The parts that an effect can have. A combatant holds one of each, so effects of one kind do not stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    AttackGain,
    AttackLoss,
    ArmourGain,
    ArmourLoss,
    Disabled,
    Regeneration,
    Poison,
}

impl Part {
    pub const ALL: [Self; 7] = {
        use Part::*;
        [AttackGain, AttackLoss, ArmourGain, ArmourLoss, Disabled, Regeneration, Poison]
    };
    /// The parts that a cure ends.
    const HARMFUL: [Self; 4] = [Self::AttackLoss, Self::ArmourLoss, Self::Disabled, Self::Poison];
    /// The parts that change hp, in the order in which they act within a tick.
    pub const PULSING: [Self; 2] = [Self::Regeneration, Self::Poison];
}

impl Effect {
    /// Each part that the effect has, with its size. For `Disabled`, that has one bit for each kind of action.
    #[inline]
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Part, u32)> {
        let signed = |by: i32, gain, loss| (if by > 0 { gain } else { loss }, by.unsigned_abs());
        let parts = [
            signed(self.attack, Part::AttackGain, Part::AttackLoss),
            signed(self.armour, Part::ArmourGain, Part::ArmourLoss),
            (Part::Disabled, self.disables.iter().fold(0, |kinds, &kind| kinds | 1 << kind as u32)),
            signed(self.hp, Part::Regeneration, Part::Poison),
        ];
        parts.into_iter().filter(|&(_, amount)| amount > 0)
    }
}

/// One part of an effect on a combatant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lasting {
    pub amount: u32,
    /// The last tick on which it applies.
    pub last: u32,
    /// For a part that changes hp, the ticks between the changes, and the tick of the next.
    pub every: u32,
    pub next: u32,
}

impl Lasting {
    const NONE: Self = Self { amount: 0, last: 0, every: 0, next: 0 };

    #[inline]
    fn next_pulse(&self) -> u32 {
        if self.amount > 0 && self.next <= self.last { self.next } else { NEVER }
    }
}

/// Minds sense a condition after a tick has run, so no method that describes one reports an effect on its last tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    /// Indexed by [`Part`].
    pub parts: [Lasting; Part::ALL.len()],
    /// The actions that have no uses left.
    pub spent: Mask,
    /// For each of the body's [limits](super::limits::Limits), how often its action has been declared, and the tick
    /// from which its cooldown allows it again.
    pub declared: [u32; MOST_SKILLS],
    pub ready_at: [u32; MOST_SKILLS],
    /// On a board: whether a move came just before the action that is winding up.
    pub is_charging: bool,
    /// On a board: who poisoned the combatant last. In a food chain, that one is credited with a kill by poison.
    pub poisoner: Agent,
}

impl Condition {
    pub const NONE: Self = Self {
        parts: [Lasting::NONE; _],
        spent: Mask::EMPTY,
        declared: [0; _],
        ready_at: [0; _],
        is_charging: false,
        poisoner: 0,
    };

    /// The part, if it lasts beyond the tick `now`.
    #[inline]
    pub fn lasting(&self, part: Part, now: u32) -> Option<&Lasting> {
        Some(&self.parts[part as usize]).filter(|own| now < own.last)
    }

    /// What changes a blow of this combatant on `target` in the tick `now`, given the `percent` from its bonuses.
    #[inline]
    pub fn edge(&self, target: &Self, percent: i32, now: u32) -> Edge {
        let amount = |of: &Self, part: Part| {
            let Lasting { amount, last, .. } = of.parts[part as usize];
            if now <= last { amount as i32 } else { 0 }
        };
        Edge {
            attack: amount(self, Part::AttackGain) - amount(self, Part::AttackLoss),
            armour: amount(target, Part::ArmourGain) - amount(target, Part::ArmourLoss),
            percent,
        }
    }

    /// Puts the combatant under `effect`, each part of which replaces the same part of any earlier one.
    pub fn apply(&mut self, effect: &Effect, now: u32) {
        for (part, amount) in effect.parts() {
            let own = &mut self.parts[part as usize];
            // A renewal never puts off the next change of hp, or a quick attack would keep its own poison from acting.
            let next = own.next_pulse().max(now).min(now + effect.every);
            *own = Lasting { amount, last: now + effect.ticks, every: effect.every, next };
        }
    }

    /// Ends the harmful effects, and returns whether any would have outlasted this tick.
    pub fn cure(&mut self, now: u32) -> bool {
        let was_afflicted = self.is_afflicted(now);
        Part::HARMFUL.into_iter().for_each(|part| self.parts[part as usize] = Lasting::NONE);
        was_afflicted
    }

    pub fn is_afflicted(&self, now: u32) -> bool {
        Part::HARMFUL.into_iter().any(|part| self.lasting(part, now).is_some())
    }

    /// Whether any part of `effect` would only replace an active effect of the same kind.
    #[inline]
    pub fn has(&self, effect: &Effect, now: u32) -> bool {
        effect.parts().any(|(part, _)| self.lasting(part, now).is_some())
    }

    /// Whether effects have strengthened (0), weakened (1) or disabled (2) the combatant.
    #[inline]
    pub fn flag(&self, index: usize, now: u32) -> bool {
        let has = |part| self.lasting(part, now).is_some();
        match index {
            0 => has(Part::AttackGain) | has(Part::ArmourGain),
            1 => has(Part::AttackLoss) | has(Part::ArmourLoss),
            _ => has(Part::Disabled),
        }
    }

    /// The hp that poison has yet to take, or regeneration to give, up to `most`.
    pub fn hp_to_come(&self, part: Part, most: u32) -> u32 {
        let own = &self.parts[part as usize];
        match own.next_pulse() {
            NEVER => 0,
            next => own.amount.saturating_mul((own.last - next) / own.every + 1).min(most),
        }
    }

    /// The next tick in which an effect changes the combatant's hp.
    #[inline]
    pub fn next_pulse(&self) -> u32 {
        Part::PULSING.into_iter().map(|part| self.parts[part as usize].next_pulse()).fold(NEVER, u32::min)
    }

    /// Applies the regeneration and the poison that are due at `now` to a living fighter.
    pub fn pulse<S: Sink + ?Sized>(
        &mut self,
        agent: Agent,
        fighter: &mut Fighter,
        body: &Body,
        now: u32,
        sink: &mut S,
    ) {
        for part in Part::PULSING {
            let own = &mut self.parts[part as usize];
            if own.next_pulse() != now {
                continue;
            }
            own.next += own.every;
            if part == Part::Poison {
                let hp = own.amount.min(fighter.hp);
                fighter.hp -= hp;
                sink.record(now, Event::Poisoned { agent, hp });
            } else if let hp @ 1.. = fighter.heal(own.amount, body) {
                sink.record(now, Event::Regenerated { agent, hp });
            }
        }
        if fighter.hp == 0 {
            sink.record(now, Event::Died { agent });
        }
    }

    /// A word for each kind of effect that is on the combatant.
    pub fn words(&self, now: u32) -> impl Iterator<Item = &'static str> + use<> {
        let pulsing = Part::PULSING.map(|part| self.lasting(part, now).is_some());
        let words = ["strengthened", "weakened", "disabled", "regenerating", "poisoned"];
        [0, 1, 2]
            .map(|index| self.flag(index, now))
            .into_iter()
            .chain(pulsing)
            .zip(words)
            .filter_map(|(is, word)| is.then_some(word))
    }
}
