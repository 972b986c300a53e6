//! The veteran in a duel, where it sees which action the foe has declared.

use super::exchange::{Exchange, Incoming, Target, share};
use super::{Tactics, senses};
use hexgym_env::combat::{Skill, SkillKind};
use hexgym_env::{Action, Agent, SenseKind, Spec, View};

const SENSES: [&str; 6] = ["hp", "fp", "foe.hp", "foe.ticks_left", "foe.stunned", "foe.action"];

pub(super) struct InDuel {
    exchange: Exchange,
    senses: Vec<usize>,
    /// The foe's skill for each value of `foe.action`.
    foe_skills: Vec<Option<Skill>>,
}

impl InDuel {
    pub fn new(spec: &Spec, agent: Agent) -> Option<Self> {
        let role = spec.role_of(agent);
        let body = |agent: Agent| Some(&spec.bodies[spec.agents.get(agent)?.body?]);
        let (own, foe) = (body(agent)?, body(agent ^ 1)?);
        let SenseKind::Category(names) = &role.senses[role.sense("foe.action")?].kind else { return None };
        let foe_skills =
            names.iter().map(|name| foe.skills.iter().find(|skill| skill.name == *name).cloned()).collect();
        Some(Self { exchange: Exchange::new(role, own, foe), senses: senses(role, SENSES)?, foe_skills })
    }
}

impl Tactics for InDuel {
    fn choose(&self, view: &dyn View) -> (Action, &'static str) {
        let mut values = [0.0; SENSES.len()];
        view.senses(&self.senses, &mut values);
        let [hp, fp, foe_hp, ticks_left, stunned, doing] = values;
        let Exchange { body, foe, .. } = &self.exchange;
        let declared = |kind| self.foe_skills[doing as usize].as_ref().filter(|skill| skill.kind == kind);
        let incoming =
            declared(SkillKind::Attack).map_or_else(Incoming::default, |Skill { attack, .. }| Incoming {
                ticks: ticks_left,
                chance: share(attack.hit) * (1.0 - share(body.evasion)),
                damage: foe.damage(attack, false, body) as f32,
                stuns: attack.stun > 0,
            });
        let (guard, blow) =
            (declared(SkillKind::Guard).map(|skill| skill.guard), incoming.chance * incoming.damage);
        let target =
            Target { hp: foe_hp, ticks_left, stunned: stunned != 0.0, guard, blow, ..Target::default() };
        let best = self.exchange.best(view.legal(), [hp, fp], &incoming, |_| target);
        best.map(|(action, _, why)| (action, why)).expect("a duellist that is due has a legal action")
    }
}
