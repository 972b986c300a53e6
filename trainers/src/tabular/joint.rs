//! Feeds minimax-Q every step of a two-player game, whichever agents act in it.
//!
//! If only the foe chooses in a state, its value is minus its value to the foe. So the learner keeps rows for the foe's
//! turns too, and assumes that the foe plays its best action there, whatever it really does.

use super::Learner;
use super::rule::Turn;
use crate::support::schedule::Clock;
use hexgym_env::gym::{Episode, Ledger};
use hexgym_env::{Game, Status};

pub(super) struct Joint {
    /// 0 for the learner, and 1 for the rival.
    pub learner: usize,
    pub ledger: Ledger,
    /// Each agent's turn in the previous step, if the learner learns from it.
    last: [Option<Turn>; 2],
}

impl Joint {
    pub fn new(learner: usize, ledger: Ledger) -> Self {
        Self { learner, ledger, last: [None; 2] }
    }

    /// Learns from the last step. Call it before anyone chooses, and once more at the end. `plays` says which of the
    /// two agents the learner controls.
    pub fn observe<G: Game>(
        &mut self,
        game: &G,
        episode: &Episode<G::State>,
        plays: [bool; 2],
        clock: Clock,
        learner: &mut Learner,
    ) {
        let (position, due) = (episode.position(), game.due(episode.state()));
        let mut now = [None; 2];
        for &agent in due.iter().filter(|&&agent| plays[agent] || due.len() == 1) {
            let foe = (due.len() == 2).then(|| game.legal(&position.state, agent ^ 1));
            now[agent] =
                Some(Turn { own: learner.situation(agent, &game.view(&position.state, agent)), foe });
        }
        let Some(rule) = learner.rule.joint() else { return };
        let values = now.map(|turn| turn.map(|turn| rule.meet(turn)));
        for (agent, last) in std::mem::replace(&mut self.last, now).into_iter().enumerate() {
            let closed = match now[agent] {
                Some(_) => self.ledger.reopen(game, position, agent),
                None => self.ledger.close(game, position, agent),
            };
            // No agent chooses at a cut-off, so there is no turn to bootstrap from, and the update is skipped.
            if let Some((turn, closed)) = last.zip(closed).filter(|_| position.status != Status::CutOff) {
                let next_value = values[agent].or(values[agent ^ 1].map(|value| -value)).unwrap_or(0.0);
                let actions = [agent, agent ^ 1].map(|agent| episode.chosen(agent));
                rule.learn(turn, actions, closed.reward + closed.discount * next_value, clock);
            }
        }
    }
}
