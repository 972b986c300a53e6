//! Version 1 of the veteran in a duel, where it sees which action the foe has declared.

use super::Tactics;
use crate::veteran::foresight::{Activity, Fighter, Foresight};
use crate::veteran::senses;
use hexgym_env::combat::SkillKind;
use hexgym_env::{Action, Agent, SenseKind, Spec, View};

const SENSES: [&str; 7] = ["hp", "fp", "foe.hp", "foe.fp", "foe.ticks_left", "foe.stunned", "foe.action"];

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
}

impl Tactics for InDuel {
    fn choose(&self, view: &dyn View) -> (Action, &'static str) {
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
        let (action, skill, _) = legal
            .map(|&(action, skill)| (action, skill, self.foresight.worth(position, skill)))
            .max_by(|a, b| a.2.total_cmp(&b.2))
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
