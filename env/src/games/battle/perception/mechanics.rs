//! The senses of effects, bonuses and the other mechanics. A scenario has only those of the mechanics that it uses, and
//! each is computed only when it is read.

use super::super::model::{BattleState, FOES, Fact, Probe, Rules, Subject};
use crate::board::sight::Seen;
use crate::combat::condition::Part;
use crate::combat::fighter::Phase;
use crate::combat::mechanics::{FLAG_SENSES, Mechanics, most_hp_to_come};
use crate::combat::{Body, Skill, SkillKind};
use crate::{Agent, Sense, SenseKind};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each sense that these bodies need, and how to compute it.
pub(crate) fn describe(bodies: &[Body], uses: Mechanics, has_slay: bool) -> (Arc<[Probe]>, Vec<Sense>) {
    let (mut probes, mut senses) = (Vec::new(), Vec::new());
    let mut add =
        |is_used: bool, subjects: &[Subject], name: &str, fact: Fact, kind: SenseKind, about: &str| {
            for &subject in subjects.iter().filter(|_| is_used) {
                let prefix = match subject {
                    Subject::Own => String::new(),
                    Subject::Foe(0) => "foe.".to_owned(),
                    Subject::Foe(place) => format!("foe{}.", place + 1),
                    Subject::Afflicted => "afflicted.".to_owned(),
                    Subject::Quarry => "quarry.".to_owned(),
                };
                senses.push(Sense::new(&format!("{prefix}{name}"), kind.clone(), about));
                probes.push((subject, fact.clone()));
            }
        };
    let skills = || bodies.iter().flat_map(|body| &body.skills);
    let up_to = |most: u32| SenseKind::Whole(0, most as i32);
    let (own, both, foes) =
        ([Subject::Own], [Subject::Own, Subject::Foe(0)], std::array::from_fn::<_, FOES, _>(Subject::Foe));
    let (flag, count) = (|| SenseKind::Flag, || up_to(FOES as u32));
    let sight = || up_to(bodies.iter().map(|body| body.sight).fold(0, u32::max));

    for subject in both {
        for (index, (name, about)) in FLAG_SENSES.into_iter().enumerate() {
            add(uses.effects, &[subject], name, Fact::Flag(index), flag(), about);
        }
    }
    let bonuses = bodies
        .iter()
        .filter(|_| uses.bonus)
        .flat_map(|body| bodies.iter().map(|other| body.bonus_against(other)));
    let (least, most) = bonuses.fold((0, 1), |(least, most), bonus| (bonus.min(least), bonus.max(most)));
    let percents = || SenseKind::Whole(least, most);
    add(
        uses.bonus,
        &foes,
        "bonus",
        Fact::Bonus,
        percents(),
        "the percent more damage that a bonus gives against it",
    );
    add(
        uses.bonus,
        &foes,
        "bonus_against",
        Fact::BonusAgainst,
        percents(),
        "the same for its attacks on this combatant",
    );
    add(
        uses.after_move,
        &own,
        "moved",
        Fact::Moved,
        flag(),
        "its last action was a move, which adds to one of its attacks",
    );
    add(
        uses.area,
        &own,
        "foes_in_area",
        Fact::FoesInArea,
        count(),
        "the most tracked foes that one of its legal area attacks would strike",
    );
    add(
        uses.area,
        &own,
        "area_threat",
        Fact::AreaThreat,
        flag(),
        "it stands in the area of an attack that a tracked foe is winding up",
    );
    add(
        uses.min_range,
        &own,
        "foes_too_near",
        Fact::FoesTooNear,
        count(),
        "tracked foes that are too near for one of its attacks",
    );
    let min_range = up_to(skills().map(|skill| skill.min_range).fold(0, u32::max));
    add(
        uses.min_range,
        &both,
        "min_range",
        Fact::MinRange,
        min_range,
        "the greatest least range of its attacks",
    );
    add(uses.cooldown, &both, "cooling", Fact::Cooling, flag(), "a cooldown bars one of its actions");
    let mut cooldowns = BTreeMap::new();
    for skill in skills().filter(|skill| skill.cooldown > 0) {
        cooldowns
            .entry(&skill.name)
            .and_modify(|most| *most = skill.cooldown.max(*most))
            .or_insert(skill.cooldown);
    }
    for (name, most) in cooldowns {
        let fact = Fact::Cooldown(name.clone());
        add(
            true,
            &own,
            &format!("cooldown.{name}"),
            fact,
            up_to(most),
            "ticks until it can declare that action again",
        );
    }
    let phases = |body: &Body| body.skills.iter().filter(|skill| skill.below_hp.is_some()).count() as u32;
    let phases = up_to(bodies.iter().map(phases).fold(0, u32::max));
    add(
        uses.below_hp,
        &both,
        "phase",
        Fact::Phase,
        phases,
        "how many of its `below_hp` thresholds it is at or under",
    );
    let [regeneration, poison] = Part::PULSING.map(|part| most_hp_to_come(bodies, part));
    let poisoned: Vec<Subject> =
        own.into_iter().chain(foes).chain(uses.cures.then_some(Subject::Afflicted)).collect();
    add(
        uses.poison,
        &poisoned,
        "poison",
        Fact::HpToCome(Part::Poison, poison),
        up_to(poison),
        "the hp that poison has yet to take from it",
    );
    let fact = Fact::HpToCome(Part::Regeneration, regeneration);
    add(
        uses.regeneration,
        &both,
        "regeneration",
        fact,
        up_to(regeneration),
        "the hp that an effect has yet to give it",
    );
    add(
        uses.cures,
        &own,
        "afflicted",
        Fact::Afflicted,
        flag(),
        "it is under an effect that a cure would end",
    );
    add(
        uses.cures,
        &[Subject::Afflicted],
        "distance",
        Fact::Distance,
        sight(),
        "to the nearest tracked ally under such an effect; 0 if none",
    );
    add(has_slay, &foes, "quarry", Fact::Quarry, flag(), "this combatant's faction must slay it");
    add(
        has_slay,
        &[Subject::Quarry],
        "distance",
        Fact::Distance,
        sight(),
        "to the nearest tracked foe that it must slay; 0 if none",
    );
    add(has_slay, &own, "hunted", Fact::Hunted, flag(), "an enemy wins by slaying it");
    let has_openings = uses.bonus || uses.after_move || uses.area || uses.poison || uses.cures;
    add(
        has_openings,
        &own,
        "opening",
        Fact::Opening,
        flag(),
        "a legal action would get a bonus, strike several foes, poison anew or cure",
    );
    (probes.into(), senses)
}

impl Rules {
    /// The value of one of the senses that [`describe`] gives.
    #[inline(always)]
    pub(super) fn probe(&self, state: &BattleState, agent: Agent, probe: &Probe) -> i32 {
        // The flags are read at nearly every decision of a battle with effects, so they take a short way.
        let flag = |other: Agent, index: usize| i32::from(state.conditions[other].flag(index, state.now));
        match *probe {
            (Subject::Own, Fact::Flag(index)) => flag(agent, index),
            (Subject::Foe(0), Fact::Flag(index)) => {
                state.percepts[agent].foes.first().map_or(0, |foe| flag(foe.agent(), index))
            }
            _ => self.any_probe(state, agent, probe),
        }
    }

    #[inline(never)]
    fn any_probe(&self, state: &BattleState, agent: Agent, (subject, fact): &Probe) -> i32 {
        let (percept, now) = (&state.percepts[agent], state.now);
        let is_quarry = |other: Agent| {
            self.factions[self.members[agent].faction].quarries().any(|quarry| quarry == other)
        };
        let seen = match *subject {
            Subject::Own => None,
            Subject::Foe(0) => percept.foes.first(),
            Subject::Foe(place) => percept.foes.list().get(place),
            Subject::Afflicted => {
                percept.allies.list().iter().find(|ally| state.conditions[ally.agent()].is_afflicted(now))
            }
            Subject::Quarry => percept.foes.list().iter().find(|foe| is_quarry(foe.agent())),
        };
        let Some(other) = seen.map(Seen::agent).or((*subject == Subject::Own).then_some(agent)) else {
            return 0;
        };
        let (tables, unit, condition) =
            (self.body_tables(other), &state.units[other], || &state.conditions[other]);
        let legal_skills = || percept.legal.iter().map(|action| &tables.skills[action]);
        match fact {
            Fact::Flag(index) => condition().flag(*index, now).into(),
            Fact::HpToCome(part, most) => condition().hp_to_come(*part, *most) as i32,
            Fact::Afflicted => condition().is_afflicted(now).into(),
            Fact::Distance => seen.map_or(0, |seen| seen.distance().into()),
            Fact::Bonus => self.body_tables(agent).body.bonus_against(&tables.body),
            Fact::BonusAgainst => tables.body.bonus_against(&self.body_tables(agent).body),
            Fact::Moved => {
                (unit.has_moved() && tables.body.skills.iter().any(|skill| skill.after_move > 0)).into()
            }
            Fact::FoesInArea => {
                let caught = |skill: &Skill| {
                    Some(self.foes_around(state, agent, self.choose_target(state, agent, skill)?, skill.area))
                };
                legal_skills().filter(|skill| skill.area > 0).filter_map(caught).fold(0, u32::max) as i32
            }
            Fact::AreaThreat => {
                percept.foes.list().iter().any(|foe| self.would_catch(state, foe.agent(), agent)).into()
            }
            Fact::FoesTooNear => percept
                .foes
                .list()
                .iter()
                .filter(|foe| !tables.too_near(foe.distance().into()).is_empty())
                .count() as i32,
            Fact::MinRange => {
                tables.distant.iter().map(|attack| tables.skills[attack].min_range).fold(0, u32::max) as i32
            }
            Fact::Cooling => {
                condition().ready_at[..tables.limits.list.len()].iter().any(|&tick| now < tick).into()
            }
            Fact::Cooldown(name) => tables
                .limits
                .find(name)
                .map_or(0, |index| condition().ready_at[index].saturating_sub(now) as i32),
            Fact::Phase => tables.limits.phase(unit.fighter.hp) as i32,
            Fact::Quarry => is_quarry(other).into(),
            Fact::Hunted => self.is_hunted(agent).into(),
            Fact::Opening => legal_skills().any(|skill| self.has_opening(state, agent, skill)).into(),
        }
    }

    /// Whether `foe` is winding up an area attack that would strike `agent`, at a target that `agent` can see.
    fn would_catch(&self, state: &BattleState, foe: Agent, agent: Agent) -> bool {
        let unit = &state.units[foe];
        let area = self.body_tables(foe).skills[usize::from(unit.fighter.skill)].area;
        area > 0
            && unit.fighter.phase == Phase::WindingUp
            && self
                .sees_combatant(state, agent, unit.target as Agent)
                .is_some_and(|distance| distance <= area)
    }

    /// Whether a legal skill would get more from a mechanic now than it does in general.
    fn has_opening(&self, state: &BattleState, agent: Agent, skill: &Skill) -> bool {
        let has_percent = !skill.bonus.is_empty() || skill.after_move > 0;
        let could = has_percent || skill.area > 0 || skill.poisons() || skill.cures;
        could
            && self.choose_target(state, agent, skill).is_some_and(|target| {
                let condition = &state.conditions[target];
                if skill.kind != SkillKind::Attack {
                    return skill.cures && condition.is_afflicted(state.now);
                }
                skill.percent_against(&self.body_tables(target).body, state.units[agent].has_moved()) > 0
                    || self.foes_around(state, agent, target, skill.area) > 1
                    || (skill.poisons() && condition.lasting(Part::Poison, state.now).is_none())
            })
    }

    /// Whether any faction must slay `agent`.
    pub fn is_hunted(&self, agent: Agent) -> bool {
        self.factions.iter().any(|faction| faction.quarries().any(|quarry| quarry == agent))
    }
}
