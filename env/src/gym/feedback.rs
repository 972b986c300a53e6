//! Tells the minds that [listen](Mind::listens) their rewards, and how their episodes end. Each function takes the
//! minds with their agents.

use super::Position;
use crate::{Agent, Game, Mind, Status, View};

/// Hands out the rewards of the step that led to `at`.
#[cold]
pub fn pay<'a, G: Game, M: Mind + 'a>(
    game: &G,
    at: &Position<G::State>,
    minds: impl Iterator<Item = (Agent, &'a mut M)>,
) {
    for (agent, mind) in minds {
        game.rewards(&at.state)
            .get(game.spec().agents[agent].faction)
            .into_iter()
            .for_each(|&reward| mind.earn(reward));
    }
}

/// Announces the end of the episode, if it is over.
#[cold]
pub fn finish<'a, G: Game, M: Mind + 'a>(
    game: &G,
    at: &Position<G::State>,
    minds: impl Iterator<Item = (Agent, &'a mut M)>,
) {
    for (agent, mind) in minds.filter(|_| at.status != Status::Running) {
        let view = game.view(&at.state, agent);
        let can_see = at.status == Status::CutOff && game.active(&at.state, agent);
        let outcome = game.outcome(&at.state, game.spec().agents[agent].faction);
        mind.finish(at.status, outcome, can_see.then_some(&view as &dyn View));
    }
}
