//! Inferring which bodies an enemy can have from the actions that it has shown.

use hexgym_env::combat::{Body, Skill, SkillKind};
use hexgym_env::{Action, Agent, Mask, Spec};
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Suspects {
    shown: BTreeMap<Agent, Mask>,
    /// For each enemy, the indices of the possible bodies when the player was last told of them.
    said: BTreeMap<Agent, Vec<usize>>,
}

impl Suspects {
    /// Records that `enemy` used `action`. Moves and a battle's common actions reveal no body, and are ignored.
    pub fn note(&mut self, spec: &Spec, enemy: Agent, action: Action) {
        if spec.bodies.iter().any(|body| skill(body, &spec.roles[0].actions[action]).is_some()) {
            let shown = self.shown.entry(enemy).or_default();
            *shown = shown.with(action, true);
        }
    }

    /// A sentence about the bodies that `enemy` can have, or `None` if they are unchanged since the last call.
    pub fn news(&mut self, spec: &Spec, enemy: Agent) -> Option<String> {
        let shown: Vec<&str> =
            self.shown.get(&enemy)?.iter().map(|action| spec.roles[0].actions[action].as_str()).collect();
        let fits = |&body: &usize| shown.iter().all(|name| skill(&spec.bodies[body], name).is_some());
        let suspects: Vec<usize> = (0..spec.bodies.len()).filter(fits).collect();
        if self.said.insert(enemy, suspects.clone()).as_ref() == Some(&suspects) {
            return None;
        }
        let bodies = || suspects.iter().map(|&body| &spec.bodies[body]);
        let mut others: Vec<String> = Vec::new();
        for (body, skill) in bodies().flat_map(|body| body.skills.iter().map(move |skill| (body, skill))) {
            let warning = warning(body, skill)
                .filter(|warning| !shown.contains(&skill.name.as_str()) && !others.contains(warning));
            others.extend(warning);
        }
        let (is, can) = if suspects.len() == 1 { ("is", "can") } else { ("can be", "may") };
        let names: Vec<&str> = bodies().map(|body| body.name.as_str()).collect();
        let rest =
            if others.is_empty() { String::new() } else { format!(" It {can} also {}.", others.join(", ")) };
        Some(format!("has shown {}, so it {is} {}.{rest}", shown.join(", "), names.join(" or ")))
    }
}

fn skill<'a>(body: &'a Body, name: &str) -> Option<&'a Skill> {
    body.skills.iter().find(|skill| skill.name == name && skill.kind != SkillKind::Move)
}

/// Describes a skill to warn the player of, or returns `None` if it is no threat.
fn warning(body: &Body, skill: &Skill) -> Option<String> {
    let mut about = match skill.kind {
        SkillKind::Attack => format!("{} damage in {} ticks", body.attack + skill.attack.power, skill.ticks),
        SkillKind::Guard | SkillKind::Heal | SkillKind::Boost => skill.kind.name().to_owned(),
        _ => return None,
    };
    about.extend((skill.attack.stun > 0).then_some(", stuns"));
    about.extend((skill.range > 1).then(|| format!(", range {}", skill.range)));
    Some(format!("{} ({about})", skill.name))
}
