//! Test vectors: decisions that a mind made in real episodes, against which a port of it can be checked.

use super::Subject;
use crate::base::{Registry, Result, store};
use hexgym_env::gym::Episode;
use hexgym_env::input::Folder;
use hexgym_env::{Action, Agent, Game, Mask, Mind, Role, Seed, View};
use hexgym_minds::AnyMind;
use serde::Serialize;
use serde_json::json;
use std::path::Path;

const MARK: &str = r#"{"format":"hexgym-vectors","#;

#[derive(Serialize)]
struct Decision {
    episode: u64,
    agent: Agent,
    senses: Vec<f32>,
    observation: Vec<f32>,
    mask: Vec<u8>,
    /// It is left out for a mind whose choice also depends on its memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<Vec<f32>>,
    action: Action,
}

impl Decision {
    fn new(
        episode: u64,
        agent: Agent,
        role: &Role,
        (mind, view): (&AnyMind, &dyn View),
        action: Action,
    ) -> Self {
        let (mut observation, mut chances) = (vec![0.0; role.observation_size()], [0.0; Mask::CAPACITY]);
        role.observe(|sense| view.sense(sense), &mut observation);
        let chances = mind.chances(view, &mut chances).then_some(&chances[..role.actions.len()]);
        Self {
            episode,
            agent,
            senses: (0..role.senses.len()).map(|sense| view.sense(sense)).collect(),
            observation,
            mask: (0..role.actions.len()).map(|action| u8::from(view.legal().contains(action))).collect(),
            probabilities: chances.map(|chances| chances.iter().map(|&chance| chance as f32).collect()),
            action,
        }
    }
}

/// Fails if [`vectors`] could not write `file`.
pub(crate) fn check_vectors(file: &Path) -> Result<()> {
    store::check_replaceable(file, MARK)
}

/// Writes a header and `count` decisions, one to a line. The opponents are the game's default minds and `random` in
/// turn, since the two lead to different positions.
pub(crate) fn vectors(registry: &Registry, subject: &Subject, count: usize, file: &Path) -> Result<()> {
    let (game, spec) = (&subject.game, subject.game.spec());
    let (own, role) = (&spec.agents[subject.agent], spec.role_of(subject.agent));
    let lineup = |opponent: &str| -> Result<Vec<AnyMind>> {
        let opponent = (opponent.to_owned(), registry.minds.load(opponent, &Folder::default(), Some(game))?);
        let mut sides = vec![opponent; spec.factions.len()];
        sides[own.faction] = subject.side.clone();
        Ok(registry.minds.lineup(game, &sides)?)
    };
    let mut lineups = [lineup(&spec.roles[0].default_mind)?, lineup("random")?];
    let senses: Vec<&str> = role.senses.iter().map(|sense| sense.name.as_str()).collect();
    let header = json!({"format": "hexgym-vectors", "version": 1, "game": spec.name, "senses": senses, "actions": role.actions});
    let (mut episode, mut left) = (Episode::new(game), count);
    let play = |number: u64| {
        let (minds, mut lines) = (&mut lineups[number as usize % 2], String::new());
        let is_wanted = left > 0;
        minds.iter_mut().for_each(AnyMind::reset);
        episode.start(game, Seed::new(0).child(number));
        while episode.running() && left > 0 {
            episode.choose_all(game, |agent, position, rng| {
                let (view, seat) = (game.view(&position.state, agent), &spec.agents[agent]);
                let action = minds[agent].act(&view, rng);
                if seat.faction == own.faction && seat.role == own.role && left > 0 {
                    lines += &store::json_line(&Decision::new(
                        number,
                        agent,
                        role,
                        (&minds[agent], &view),
                        action,
                    ));
                    left -= 1;
                }
                action
            });
            episode.step(game, &mut ());
        }
        is_wanted.then_some(lines)
    };
    check_vectors(file)?;
    store::write_in_parts(file, [store::json_line(&header)].into_iter().chain((0..).map_while(play)))
}
