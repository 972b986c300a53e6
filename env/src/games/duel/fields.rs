//! The state of a duel's mechanics as a list of numbers. The senses and the solver's key are both made from this one
//! list, so each covers the whole state.

use super::mechanics::{ExtraState, Extras};
use super::{Duel, DuelState};
use crate::combat::condition::Part;
use crate::combat::fighter::{Fighter, NEVER, Phase};
use crate::combat::limits::Limits;
use crate::combat::mechanics::{FLAG_SENSES, Mechanics, most_hp_to_come};
use crate::combat::{Body, Effect, Recovery, SkillKind};
use crate::{Agent, Sense, SenseKind};
use std::collections::BTreeSet;

/// The prefix of the senses of each [`Part`].
const PART_NAMES: [&str; Part::ALL.len()] =
    ["attack_gain", "attack_loss", "armour_gain", "armour_loss", "disabled", "regeneration", "poison"];

/// One number about a side. Times count from now, and a part of an effect that has ended is all zeros.
#[derive(Clone, Copy, Debug)]
enum Field {
    Amount(Part),
    TicksLeft(Part),
    Every(Part),
    Next(Part),
    /// These two hold each side's index among its limits, if it has the skill.
    UsesLeft([Option<usize>; 2]),
    Cooldown([Option<usize>; 2]),
    Recovery,
    // The rest follow from the fields above and the hp, so a key leaves them out.
    Flag(usize),
    HpToCome(Part, u32),
    Phase,
}

/// The values that a field can have on one side.
#[derive(Clone, Debug)]
enum Values {
    UpTo(u32),
    /// These, which rise from 0.
    Listed(Vec<u32>),
}

impl Values {
    fn listed(values: impl Iterator<Item = u32>) -> Self {
        Self::Listed(values.chain([0]).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn count(&self) -> u32 {
        match self {
            Self::UpTo(most) => most + 1,
            Self::Listed(values) => values.len() as u32,
        }
    }

    fn index_of(&self, value: u32) -> u32 {
        match self {
            Self::UpTo(_) => value,
            Self::Listed(values) => values.partition_point(|&other| other < value) as u32,
        }
    }

    fn at(&self, index: u32) -> u32 {
        match self {
            Self::UpTo(_) => index,
            Self::Listed(values) => values[index as usize],
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fields {
    /// The fields that are sensed, each with the sense that tells it of the duellist itself.
    sensed: Vec<(Field, Sense)>,
    /// For each side, the fields that can vary.
    keyed: [Vec<(Field, Values)>; 2],
    /// For each side, how many values its hp, its fp, its ticks left and its activity can have.
    fighters: [[u32; 4]; 2],
    /// Whether every state has a key of its own within 128 bits.
    fits_a_key: bool,
}

impl Fields {
    pub fn new(
        bodies: &[Body; 2],
        uses: Mechanics,
        limits: &[Limits; 2],
        recovery: [Option<Recovery>; 2],
    ) -> Self {
        let mut fields = Self::default();
        for (index, (name, about)) in FLAG_SENSES.into_iter().enumerate().filter(|_| uses.effects) {
            fields.sensed.push((Field::Flag(index), Sense::new(name, SenseKind::Flag, about)));
        }
        Part::ALL.into_iter().for_each(|part| fields.add_part(bodies, part));
        let names: BTreeSet<&String> =
            limits.iter().flat_map(|own| &own.list).map(|limit| &limit.name).collect();
        for name in names {
            let indices = limits.each_ref().map(|own| own.find(name));
            let own = [0, 1].map(|side| indices[side].map(|index| &limits[side].list[index]));
            let uses = own.map(|limit| Values::UpTo(limit.and_then(|limit| limit.uses).unwrap_or(0)));
            fields.add(
                Field::UsesLeft(indices),
                uses,
                &format!("uses.{name}"),
                "the uses that it has left of that action",
            );
            let ticks = own.map(|limit| Values::UpTo(limit.map_or(0, |limit| limit.cooldown)));
            fields.add(
                Field::Cooldown(indices),
                ticks,
                &format!("cooldown.{name}"),
                "ticks until it can declare that action again",
            );
        }
        let periods = recovery.map(|own| Values::UpTo(own.map_or(0, |own| own.every)));
        fields.add(Field::Recovery, periods, "recovery.next", "ticks until it next recovers");
        let phases = limits.iter().map(|own| own.phase(0)).fold(0, u32::max);
        fields.sense(
            Field::Phase,
            phases,
            "phase",
            "how many of its `below_hp` thresholds it is at or under",
        );

        let skills = || bodies.iter().flat_map(|body| &body.skills);
        let longest = skills().map(|skill| skill.ticks.max(skill.attack.stun)).fold(0, u32::max);
        let activities = 2 + skills().count() as u32;
        fields.fighters = bodies.each_ref().map(|body| [body.hp + 1, body.fp + 1, longest + 1, activities]);
        let counts = fields.keyed.iter().flatten().map(|(_, values)| values.count());
        let mut counts = counts.chain(fields.fighters.into_iter().flatten());
        fields.fits_a_key = counts.try_fold(1u128, |all, count| all.checked_mul(count.into())).is_some();
        fields
    }

    /// Adds the fields of one part of an effect. A side gets effects from its own boosts and from its foe's attacks.
    fn add_part(&mut self, bodies: &[Body; 2], part: Part) {
        let from = |side: usize, kind: SkillKind| {
            let effects = bodies[side]
                .skills
                .iter()
                .filter(move |skill| skill.kind == kind)
                .flat_map(|skill| &skill.effect);
            effects.filter_map(move |effect| Some((effect, effect.parts().find(|&(own, _)| own == part)?.1)))
        };
        let on: [Vec<(&Effect, u32)>; 2] = [0, 1]
            .map(|side| from(side, SkillKind::Boost).chain(from(side ^ 1, SkillKind::Attack)).collect());
        let up_to = |of: fn(&Effect) -> u32| {
            on.each_ref().map(|own| Values::UpTo(own.iter().map(|(effect, _)| of(effect)).fold(0, u32::max)))
        };
        let name = PART_NAMES[part as usize];
        let amounts = on.each_ref().map(|own| Values::listed(own.iter().map(|&(_, amount)| amount)));
        let about = if part == Part::Disabled {
            "the kinds of action that are barred, one bit for each"
        } else {
            "the size of that effect"
        };
        self.add(Field::Amount(part), amounts, &format!("{name}.amount"), about);
        self.add(
            Field::TicksLeft(part),
            up_to(|effect| effect.ticks),
            &format!("{name}.ticks_left"),
            "ticks until that effect ends",
        );
        if Part::PULSING.contains(&part) {
            let periods = on.each_ref().map(|own| Values::listed(own.iter().map(|(effect, _)| effect.every)));
            self.add(
                Field::Every(part),
                periods,
                &format!("{name}.every"),
                "the ticks between its changes of hp",
            );
            self.add(
                Field::Next(part),
                up_to(|effect| effect.every),
                &format!("{name}.next"),
                "ticks until its next change of hp",
            );
            let most = most_hp_to_come(bodies, part);
            self.sense(Field::HpToCome(part, most), most, name, "the hp that it has yet to give or take");
        }
    }

    fn add(&mut self, field: Field, values: [Values; 2], name: &str, about: &str) {
        self.sense(field, values.iter().map(|own| own.at(own.count() - 1)).fold(0, u32::max), name, about);
        for (keyed, values) in self.keyed.iter_mut().zip(values).filter(|(_, values)| values.count() > 1) {
            keyed.push((field, values));
        }
    }

    fn sense(&mut self, field: Field, most: u32, name: &str, about: &str) {
        if most > 0 {
            self.sensed.push((field, Sense::new(name, SenseKind::Whole(0, most as i32), about)));
        }
    }

    /// The senses about the duellist itself, and then the same about its foe.
    pub fn describe(&self) -> impl Iterator<Item = Sense> {
        let of = |prefix| {
            self.sensed
                .iter()
                .map(move |(_, sense)| Sense { name: format!("{prefix}{}", sense.name), ..sense.clone() })
        };
        ["", "foe."].into_iter().flat_map(of)
    }
}

impl Extras {
    /// The value of the sense with this index among those that [`Fields::describe`] gives.
    #[inline(never)]
    pub fn sense(&self, state: &DuelState, agent: Agent, sense: usize) -> u32 {
        let sensed = &self.fields.sensed;
        assert!(sense < 2 * sensed.len(), "the mechanics of this duel have no sense {sense}");
        self.read(state, (agent ^ (sense / sensed.len())) & 1, sensed[sense % sensed.len()].0)
    }

    fn read(&self, state: &DuelState, side: Agent, field: Field) -> u32 {
        let (condition, now) = (&state.extra.conditions[side], state.now);
        let until = |tick: u32| tick.saturating_sub(now);
        match field {
            Field::Amount(part) => condition.lasting(part, now).map_or(0, |own| own.amount),
            Field::TicksLeft(part) => condition.lasting(part, now).map_or(0, |own| until(own.last)),
            Field::Every(part) => condition.lasting(part, now).map_or(0, |own| own.every),
            Field::Next(part) => condition.lasting(part, now).map_or(0, |own| until(own.next)),
            Field::UsesLeft(indices) => indices[side]
                .and_then(|index| {
                    Some(self.limits[side].list[index].uses?.saturating_sub(condition.declared[index]))
                })
                .unwrap_or(0),
            Field::Cooldown(indices) => indices[side].map_or(0, |index| until(condition.ready_at[index])),
            Field::Recovery => self.recovery[side].map_or(0, |_| until(state.extra.recovers_at[side])),
            Field::Flag(index) => condition.flag(index, now).into(),
            Field::HpToCome(part, most) => condition.hp_to_come(part, most),
            Field::Phase => self.limits[side].phase(state.fighters[side].hp),
        }
    }

    /// The inverse of `read`, with the clock at tick 0.
    fn write(&self, state: &mut ExtraState, side: Agent, field: Field, value: u32) {
        let (condition, limits) = (&mut state.conditions[side], &self.limits[side]);
        match field {
            Field::Amount(part) => condition.parts[part as usize].amount = value,
            Field::TicksLeft(part) => condition.parts[part as usize].last = value,
            Field::Every(part) => condition.parts[part as usize].every = value,
            Field::Next(part) => condition.parts[part as usize].next = value,
            Field::UsesLeft(indices) => indices[side].into_iter().for_each(|index| {
                limits.set_declared(condition, index, limits.list[index].uses.unwrap_or(0) - value);
            }),
            Field::Cooldown(indices) => {
                indices[side].into_iter().for_each(|index| condition.ready_at[index] = value)
            }
            Field::Recovery => state.recovers_at[side] = value,
            Field::Flag(_) | Field::HpToCome(..) | Field::Phase => {}
        }
    }

    /// The state as one number, with a digit for each field. `None` if the fields have too many values for that.
    #[inline(never)]
    pub fn key(&self, state: &DuelState) -> Option<u128> {
        let Fields { keyed, fighters, fits_a_key, .. } = &self.fields;
        let digits = (0..2).flat_map(|side| {
            let fighter = &state.fighters[side];
            let activity = match fighter.phase {
                Phase::Free => 0,
                Phase::Stunned => 1,
                Phase::WindingUp | Phase::Guarding => 2 + u32::from(fighter.skill),
            };
            let own = [fighter.hp, fighter.fp, fighter.ticks_left(state.now), activity]
                .into_iter()
                .zip(fighters[side]);
            own.chain(keyed[side].iter().map(move |(field, values)| {
                (values.index_of(self.read(state, side, *field)), values.count())
            }))
        });
        // `restore` takes the lowest digit first, so the digits go in from the last to the first.
        fits_a_key
            .then(|| digits.rev().fold(0, |key, (digit, count)| key * u128::from(count) + u128::from(digit)))
    }

    /// The inverse of `key`, for the fighters and the mechanics. Times count from tick 0.
    #[inline(never)]
    pub fn restore(&self, duel: &Duel, state: &mut DuelState, mut key: u128) {
        let mut digit = |count: u32| {
            let digit = (key % u128::from(count)) as u32;
            key /= u128::from(count);
            digit
        };
        state.extra = ExtraState::NONE;
        for side in 0..2 {
            let [hp, fp, ticks_left, activity] = self.fields.fighters[side].map(&mut digit);
            let skill = activity.saturating_sub(2) as u8;
            let (phase, until, owed) = match (activity, duel.sides[side].skill(skill)) {
                (0, _) => (Phase::Free, NEVER, 0),
                (1, _) => (Phase::Stunned, ticks_left, 0),
                (_, guard) if guard.kind == SkillKind::Guard => (Phase::Guarding, ticks_left, guard.cost),
                _ => (Phase::WindingUp, ticks_left, 0),
            };
            state.fighters[side] = Fighter { hp, fp, until, owed, phase, skill };
            for (field, values) in &self.fields.keyed[side] {
                self.write(&mut state.extra, side, *field, values.at(digit(values.count())));
            }
        }
    }
}
