//! The veteran in a duel, where it sees which action the foe has declared.

use super::choice_cache::{ChoiceCache, ChoiceCaches, FIRST_SKILL, FREE, STUNNED, Sighting};
use super::foresight::{Foresight, Position};
use super::stakes::{StakeSenses, Stakes};
use super::time_to_kill::{lands, mean_damage_with};
use super::{Choice, Tactics, senses};
use hexgym_env::Decisions;
use hexgym_env::combat::fighter::{Fighter, Phase};
use hexgym_env::combat::{Edge, SkillKind};
use hexgym_env::simd::{LANES, SenseColumns, each_lane};
use hexgym_env::{Action, Agent, Mask, SenseKind, Spec, View};
use std::sync::Arc;

/// The senses that show the whole position, in the order that lanes give them.
const SENSES: [&str; SenseColumns::SENSES] = ["hp", "fp", "foe.hp", "foe.fp", "foe.action", "foe.ticks_left"];

/// The penalty for each tick until the kill. It is so small that it matters only when every choice wins.
const HASTE: f32 = 1e-5;
/// The cap on the ticks until the kill, so that an impossible kill does not outweigh everything else.
const LONGEST_KILL: f32 = 1e4;

pub(super) struct InDuel {
    pub foresight: Foresight,
    cache: Arc<ChoiceCache>,
    senses: Vec<usize>,
    /// The senses of effects and limits, if the duel has any. Its choices then depend on more than the cache's key.
    stakes: Option<StakeSenses>,
    /// The action of each of the veteran's skills, if the game has one for it.
    actions: Vec<Option<Action>>,
    /// The [`Sighting::activity`] for each value of `foe.action`.
    activities: Vec<u32>,
}

impl InDuel {
    pub fn new(spec: &Spec, agent: Agent, caches: &ChoiceCaches) -> Option<Self> {
        let role = spec.role_of(agent);
        let body = |agent: Agent| Some(&spec.bodies[spec.agents.get(agent)?.body?]);
        let (own, foe) = (body(agent)?, body(agent ^ 1)?);
        let SenseKind::Category(names) = &role.senses[role.sense("foe.action")?].kind else { return None };
        let activity = |name: &String| match foe.skills.iter().position(|skill| skill.name == *name) {
            Some(skill) => FIRST_SKILL + skill as u32,
            None if name == "(stunned)" => STUNNED,
            None => FREE,
        };
        let foresight = Foresight::new(own, foe);
        Some(Self {
            senses: senses(role, SENSES)?,
            actions: own.skills.iter().map(|skill| role.action(&skill.name)).collect(),
            stakes: StakeSenses::new(role, &foresight.bodies),
            cache: caches.for_bodies(&foresight.bodies),
            foresight,
            activities: names.iter().map(activity).collect(),
        })
    }

    pub fn look(&self, view: &dyn View) -> Sighting {
        let mut values = [0.0; SENSES.len()];
        view.senses(&self.senses, &mut values);
        self.sighting(|sense| values[sense] as u32)
    }

    /// `value` looks up each of `SENSES`. A Python caller can pass anything, so hp and fp are capped at their maxima.
    #[inline(always)]
    fn sighting(&self, value: impl Fn(usize) -> u32) -> Sighting {
        let [own, foe] = &self.foresight.bodies;
        Sighting {
            hp: [value(0).min(own.hp), value(2).min(foe.hp)],
            fp: [value(1).min(own.fp), value(3).min(foe.fp)],
            activity: self.activities.get(value(4) as usize).map_or(FREE, |&activity| activity),
            ticks_left: value(5),
        }
    }

    pub fn position(&self, Sighting { hp, fp, activity, ticks_left: until }: Sighting) -> Position<'static> {
        let bodies = &self.foresight.bodies;
        let [own, foe] =
            [0, 1].map(|side| Fighter { hp: hp[side], fp: fp[side], ..Fighter::new(&bodies[side]) });
        let foe = match activity {
            FREE => foe,
            STUNNED => Fighter { phase: Phase::Stunned, until, ..foe },
            _ => {
                let skill = (activity - FIRST_SKILL) as u8;
                let guards = bodies[1].skills[usize::from(skill)].kind == SkillKind::Guard;
                Fighter {
                    phase: if guards { Phase::Guarding } else { Phase::WindingUp },
                    until,
                    skill,
                    ..foe
                }
            }
        };
        Position { fighters: [own, foe], now: 0, stakes: None, burden: [0.0; 2] }
    }

    /// The indices of the skills whose actions are in `legal`.
    pub fn skills(&self, legal: Mask) -> impl Iterator<Item = usize> {
        (0..self.actions.len())
            .filter(move |&skill| self.actions[skill].is_some_and(|action| legal.contains(action)))
    }

    /// The skill's action, and the reason to report for it.
    #[inline(always)]
    pub fn choice(&self, index: usize) -> Choice {
        let skill = &self.foresight.bodies[0].skills[index];
        let why = match skill.kind {
            SkillKind::Attack if skill.attack.stun > 0 => "a stun gains most in the race",
            SkillKind::Attack if skill.effect.is_some() => "its effect gains most in the race",
            SkillKind::Attack => "this blow gains most in the race",
            SkillKind::Guard => "guard against the blow",
            SkillKind::Heal if skill.cures => "heal and cure",
            SkillKind::Heal => "heal",
            SkillKind::Boost => "a boost pays for its time",
            _ => "rest",
        };
        (self.actions[index].expect("the skill was legal"), why)
    }

    /// Whether declaring the skill with this index can gain anything.
    ///
    /// `Foresight` expects the foe to attack next, so on its own it could guard or stun for ever against a foe
    /// that never does. While the veteran is unhurt and no blow is coming, it therefore only deals damage or
    /// rests, and it stops resting once its fp is full.
    fn gains(&self, position: &Position, index: usize) -> bool {
        let ([own, foe], [body, foe_body]) = (&position.fighters, &self.foresight.bodies);
        let attacked = self.foresight.skill(position, 1).is_some_and(|skill| skill.kind == SkillKind::Attack);
        let in_danger = attacked || own.hp < body.hp;
        let skill = &body.skills[index];
        let (edge, [to_own, to_foe]) = position
            .stakes
            .map_or((Edge::default(), [0.0; 2]), |stakes| (stakes.edges[0], stakes.changes[0][index]));
        let can_apply = skill.kind != SkillKind::Attack || lands(skill, foe_body) > 0.0;
        match skill.kind {
            _ if can_apply && (to_foe > 0.0 || (in_danger && to_own < 0.0)) => true,
            SkillKind::Boost => false,
            SkillKind::Attack if mean_damage_with(edge, body, skill, foe_body) > 0.0 => true,
            SkillKind::Attack => in_danger && skill.attack.stun + skill.attack.fatigue > 0,
            SkillKind::Guard => attacked || (in_danger && foe.ticks_left(position.now) < skill.ticks),
            SkillKind::Heal => in_danger,
            _ => own.fp < body.fp || attacked,
        }
    }

    /// The best of the `legal` skills that gain anything. If none does, returns the last legal skill or, where a
    /// cooldown or an effect is worth waiting for, the shortest rest.
    fn best_skill(&self, seen: Sighting, stakes: Option<&Stakes>, legal: Mask) -> usize {
        let burden = stakes.map_or([0.0; 2], |stakes| stakes.burden);
        let position = Position { stakes, burden, ..self.position(seen) };
        let worth = |skill| {
            let ticks_to_kill = self.foresight.ticks_to_kill(position, skill).min(LONGEST_KILL);
            self.foresight.worth(position, skill) - HASTE * ticks_to_kill
        };
        let best = highest(self.skills(legal).filter(|&skill| self.gains(&position, skill)), worth);
        let skills = &self.foresight.bodies[0].skills;
        let rests =
            self.skills(legal).filter(|&skill| stakes.is_some() && skills[skill].kind == SkillKind::Rest);
        best.or_else(|| rests.min_by_key(|&skill| skills[skill].ticks))
            .or_else(|| self.skills(legal).last())
            .expect("a duellist that is due has a legal action")
    }
}

/// The skill with the highest worth. Ties go to the last.
pub(super) fn highest(skills: impl Iterator<Item = usize>, worth: impl Fn(usize) -> f32) -> Option<usize> {
    skills.map(|skill| (skill, worth(skill))).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(skill, _)| skill)
}

impl Tactics for InDuel {
    type Memory = ();

    fn choose(&self, _memory: &mut (), view: &dyn View) -> Choice {
        let (seen, legal) = (self.look(view), view.legal());
        if let Some(senses) = &self.stakes {
            let horizon = self.foresight.horizon(&self.position(seen));
            let stakes = senses.read(view, &self.foresight.bodies, seen.hp, horizon);
            return self.choice(self.best_skill(seen, Some(&stakes), legal));
        }
        let choose = || self.best_skill(seen, None, legal);
        // The mask is not part of the cache's key, so use the cache only if the mask is the one that the rules give.
        let (fp, skills) = (seen.fp[0], &self.foresight.bodies[0].skills);
        let is_legal = |action: &Option<Action>| action.is_some_and(|action| legal.contains(action));
        let is_usual =
            skills.iter().zip(&self.actions).all(|(skill, action)| skill.affordable(fp) == is_legal(action));
        self.choice(if is_usual { self.cache.get_or_choose(seen, choose) } else { choose() })
    }

    fn choose_in_lanes(&self, decisions: &mut dyn Decisions) -> bool {
        let (Some(columns), mut actions) = (decisions.columns(), [0; LANES]) else { return false };
        for lane in each_lane(columns.lanes) {
            let seen = self.sighting(|sense| columns.senses[sense][lane] as u32);
            let skill = self.cache.get_or_choose(seen, || self.best_skill(seen, None, columns.legal(lane)));
            actions[lane] = self.choice(skill).0;
        }
        decisions.choose(&mut |lane, _, _| actions[lane]);
        true
    }
}
