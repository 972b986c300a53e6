//! How often strong play uses each of a body's own actions.

use super::auditor::Auditor;
use crate::base::Result;
use hexgym_env::combat::{Body, Skill, SkillKind};
use hexgym_env::gym::Episode;
use hexgym_env::{Action, Game, Mask, Mind, Role, View};
use hexgym_minds::AnyMind;
use hexgym_trainers::parallel;
use serde::Serialize;

const MOST_EPISODES: u64 = 200;

/// How often the strong minds of an audit chose one action of one body.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkillUse {
    /// The body's name.
    pub body: String,
    /// The action's name.
    pub action: String,
    /// Its share of the body's own actions, for whichever strong mind uses it most.
    pub share: f64,
}

/// Plays each of `lineups`, and counts the actions of its faction, or of all if it names none. Moves are left out, since
/// minds choose directions and not those.
pub(super) fn measure(auditor: &Auditor, lineups: &[(Vec<AnyMind>, Option<usize>)]) -> Result<Vec<SkillUse>> {
    let (game, spec) = (&auditor.game, auditor.game.spec());
    let count = |(lineup, faction): &(Vec<AnyMind>, Option<usize>)| -> Result<Vec<Vec<u64>>> {
        let mut counts: Vec<Vec<u64>> = spec.bodies.iter().map(|body| vec![0; body.skills.len()]).collect();
        let (mut minds, mut episode, sense) =
            (lineup.clone(), Episode::new(game), spec.roles[0].sense("body"));
        for number in 0..auditor.episodes.min(MOST_EPISODES) {
            auditor.session.stop.check()?;
            episode.start(game, auditor.seed("actions").child(number));
            minds.iter_mut().for_each(Mind::reset);
            while episode.running() {
                episode.choose_all(game, |agent, position, rng| {
                    let (view, seat) = (game.view(&position.state, agent), &spec.agents[agent]);
                    let action = minds[agent].act(&view, rng);
                    let is_counted = seat.role == 0 && faction.is_none_or(|faction| faction == seat.faction);
                    if let Some(body) = sense.filter(|_| is_counted).map(|sense| view.sense(sense) as usize)
                        && let Some(skill) =
                            skill_of(&spec.bodies[body], &spec.roles[0], action, view.legal())
                    {
                        counts[body][skill] += 1;
                    }
                    action
                });
                episode.step(game, &mut ());
            }
        }
        Ok(counts)
    };
    let (counts, mut uses) = (parallel::try_map(lineups, count)?, Vec::new());
    for (index, body) in spec.bodies.iter().enumerate() {
        for (place, skill) in
            body.skills.iter().enumerate().filter(|(_, skill)| skill.kind != SkillKind::Move)
        {
            let share = |counts: &Vec<Vec<u64>>| {
                counts[index][place] as f64 / counts[index].iter().sum::<u64>().max(1) as f64
            };
            let share = counts.iter().map(share).fold(0.0, f64::max);
            uses.push(SkillUse { body: body.name.clone(), action: skill.name.clone(), share });
        }
    }
    Ok(uses)
}

/// The index of the skill that `action` uses. `attack_foe` and its kin are credited to the most damaging legal attack.
fn skill_of(body: &Body, role: &Role, action: Action, legal: Mask) -> Option<usize> {
    let name = &role.actions[action];
    let is_legal_attack = |skill: &Skill| {
        skill.kind == SkillKind::Attack && role.action(&skill.name).is_some_and(|own| legal.contains(own))
    };
    let rate = |&place: &usize| body.usual_rate(&body.skills[place]);
    let attacks = (0..body.skills.len()).rev().filter(|&place| is_legal_attack(&body.skills[place]));
    match body.skills.iter().position(|skill| skill.name == *name) {
        None if name.starts_with("attack_foe") => attacks.max_by(|a, b| rate(a).total_cmp(&rate(b))),
        own => own,
    }
}
