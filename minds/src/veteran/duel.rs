//! The veteran in a duel, where it sees which action the foe has declared.

use super::foresight::{Activity, Fighter, Foresight, Position};
use super::time_to_kill::mean_damage;
use super::{Choice, Tactics, senses};
use hexgym_env::combat::SkillKind;
use hexgym_env::{Action, Agent, SenseKind, Spec, View};

const SENSES: [&str; 7] = ["hp", "fp", "foe.hp", "foe.fp", "foe.ticks_left", "foe.stunned", "foe.action"];

/// The penalty for each tick until the kill. It is so small that it matters only when every choice wins.
const HASTE: f32 = 1e-5;
/// The cap on the ticks until the kill, so that an impossible kill does not outweigh everything else.
const LONGEST_KILL: f32 = 1e4;

pub(super) struct InDuel {
    foresight: Foresight,
    senses: Vec<usize>,
    /// For each of the veteran's skills, its action and its index in the body.
    skills: Vec<(Action, usize)>,
    /// The foe's skill for each value of `foe.action`.
    foe_skills: Vec<Option<usize>>,
}

impl InDuel {
    pub fn new(spec: &Spec, agent: Agent) -> Option<Self> {
        let role = spec.role_of(agent);
        let body = |agent: Agent| Some(&spec.bodies[spec.agents.get(agent)?.body?]);
        let (own, foe) = (body(agent)?, body(agent ^ 1)?);
        let SenseKind::Category(names) = &role.senses[role.sense("foe.action")?].kind else { return None };
        Some(Self {
            foresight: Foresight::new(own, foe),
            senses: senses(role, SENSES)?,
            skills: (own.skills.iter().enumerate())
                .filter_map(|(index, skill)| Some((role.action(&skill.name)?, index)))
                .collect(),
            foe_skills: names
                .iter()
                .map(|name| foe.skills.iter().position(|skill| skill.name == *name))
                .collect(),
        })
    }

    /// Whether declaring the skill with this index can gain anything.
    ///
    /// `Foresight` expects the foe to attack next, so on its own it could guard or stun for ever against a foe
    /// that never does. While the veteran is unhurt and no blow is coming, it therefore only deals damage or
    /// rests, and it stops resting once its fp is full.
    fn gains(&self, [own, foe]: &Position, index: usize) -> bool {
        let [body, foe_body] = &self.foresight.bodies;
        let attacked =
            matches!(foe.doing, Activity::Skill(skill) if foe_body.skills[skill].kind == SkillKind::Attack);
        let in_danger = attacked || own.hp < body.hp;
        let skill = &body.skills[index];
        match skill.kind {
            SkillKind::Attack if mean_damage(body, skill, foe_body) > 0.0 => true,
            SkillKind::Attack => in_danger && skill.attack.stun + skill.attack.fatigue > 0,
            SkillKind::Guard => attacked || (in_danger && foe.ticks_left < skill.ticks),
            SkillKind::Heal => in_danger,
            _ => own.fp < body.fp || attacked,
        }
    }

    fn worth(&self, position: Position, skill: usize) -> f32 {
        let ticks_to_kill = self.foresight.ticks_to_kill(position, skill).min(LONGEST_KILL);
        self.foresight.worth(position, skill) - HASTE * ticks_to_kill
    }
}

impl Tactics for InDuel {
    type Memory = ();

    fn choose(&self, _memory: &mut (), view: &dyn View) -> Choice {
        let mut values = [0.0; SENSES.len()];
        view.senses(&self.senses, &mut values);
        let [hp, fp, foe_hp, foe_fp, ticks_left, stunned, declared] = values.map(|value| value as u32);
        let idle = if stunned == 0 { Activity::Nothing } else { Activity::Stunned };
        let doing = self.foe_skills[declared as usize].map_or(idle, Activity::Skill);
        let position = [
            Fighter { hp, fp, doing: Activity::Nothing, ticks_left: 0 },
            Fighter { hp: foe_hp, fp: foe_fp, doing, ticks_left },
        ];
        let legal = self.skills.iter().filter(|(action, _)| view.legal().contains(*action));
        let (action, skill, _) = (legal.clone())
            .filter(|&&(_, skill)| self.gains(&position, skill))
            .map(|&(action, skill)| (action, skill, self.worth(position, skill)))
            .max_by(|a, b| a.2.total_cmp(&b.2))
            .or_else(|| legal.last().map(|&(action, skill)| (action, skill, 0.0)))
            .expect("a duellist that is due has a legal action");
        let skill = &self.foresight.bodies[0].skills[skill];
        let why = match skill.kind {
            SkillKind::Attack if skill.attack.stun > 0 => "a stun gains most in the race",
            SkillKind::Attack => "this blow gains most in the race",
            SkillKind::Guard => "guard against the blow",
            SkillKind::Heal => "heal",
            _ => "rest",
        };
        (action, why)
    }
}
