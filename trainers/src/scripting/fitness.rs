//! How well a team and each of its members did in an encounter, and when the learner's team took the lead.

use hexgym_env::gym::Position;
use hexgym_env::{Agent, Game, Outcome, Status};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// The number of encounters that fitness is averaged over, and for which a lead must last.
const WINDOW: usize = 10;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fitness {
    /// Combines the faction's result with its final potential.
    Result,
    /// The fitness of Spronck et al., which also rewards each member for staying alive, even in a loss or a cut-off.
    Survival,
}

/// Computes the fitness [`Fitness::Result`], from 0 to 1.
pub(super) fn of_result<G: Game>(game: &G, end: &Position<G::State>, faction: usize) -> f64 {
    let result = match game.outcome(&end.state, faction) {
        _ if end.status == Status::CutOff => game.spec().stall.clamp(-1.0, 1.0),
        Outcome::Win => 1.0,
        Outcome::Draw => 0.0,
        Outcome::Loss => -1.0,
    };
    (2.0 + result + f64::from(game.potential(&end.state, faction))) / 4.0
}

/// The result of an encounter, from one faction's point of view.
pub(super) struct Verdict {
    pub outcome: Outcome,
    /// The mean health of the faction's team and of the enemy's. A dead member counts 0, and a living one counts ½
    /// plus half its fraction of hp.
    health: [f64; 2],
}

impl Verdict {
    /// Judges the final state for `faction`. If it won, the other factions that won count as part of its team.
    pub fn new<G: Game>(game: &G, state: &G::State, faction: usize) -> Self {
        let (outcome, mut sums) = (game.outcome(state, faction), [[0.0; 2]; 2]);
        for (agent, seat) in game.spec().agents.iter().enumerate().filter(|(_, seat)| seat.role == 0) {
            let friend = seat.faction == faction
                || (outcome == Outcome::Win && game.outcome(state, seat.faction) == outcome);
            let [health, count] = &mut sums[usize::from(!friend)];
            *health += if game.active(state, agent) {
                (1.0 + f64::from(game.health(state, agent))) / 2.0
            } else {
                0.0
            };
            *count += 1.0;
        }
        Self { outcome, health: sums.map(|[health, count]| health / count.max(1.0)) }
    }

    /// The fitness of the faction's team and of the enemy's: a team's health if it won, and otherwise 0.
    pub fn teams(&self) -> [f64; 2] {
        [
            f64::from(self.outcome == Outcome::Win) * self.health[0],
            f64::from(self.outcome == Outcome::Loss) * self.health[1],
        ]
    }

    /// One member's `survival` fitness. `lasted` is the fraction of the encounter that the agent lived through.
    pub fn member<G: Game>(&self, game: &G, state: &G::State, agent: Agent, lasted: f64) -> f64 {
        let survival =
            if game.active(state, agent) { 2.0 + f64::from(game.health(state, agent)) } else { lasted } / 3.0;
        (3.0 * self.teams()[0] + 3.0 * survival + 2.0 * self.health[0] + 2.0 * (1.0 - self.health[1])) / 10.0
    }
}

/// Finds the turning point: the first of ten consecutive encounters in which the learner leads. It leads when its
/// mean fitness over the last ten encounters is above the enemy's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct TurningPoint {
    recent: VecDeque<[f64; 2]>,
    encounters: u64,
    ahead_for: u64,
    /// The turning point's encounter, counted from 1, once it is found.
    pub found: Option<u64>,
}

impl TurningPoint {
    pub fn record(&mut self, teams: [f64; 2]) {
        if self.recent.len() == WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(teams);
        self.encounters += 1;
        let ahead = self.recent.len() == WINDOW && self.mean(0) > self.mean(1);
        self.ahead_for = if ahead { self.ahead_for + 1 } else { 0 };
        if self.ahead_for == WINDOW as u64 {
            self.found.get_or_insert(self.encounters + 1 - self.ahead_for);
        }
    }

    /// A team's mean fitness over the last ten encounters.
    pub fn mean(&self, team: usize) -> f64 {
        self.recent.iter().map(|teams| teams[team]).sum::<f64>() / self.recent.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_turning_point_is_the_first_of_ten_encounters_in_the_lead() {
        let after = |results: &[(usize, bool)]| {
            let mut turning = TurningPoint::default();
            for &(count, won) in results {
                (0..count).for_each(|_| turning.record([f64::from(won), f64::from(!won)]));
            }
            turning.found
        };
        assert_eq!(after(&[(18, true)]), None);
        assert_eq!(after(&[(19, true), (50, false), (50, true)]), Some(10));
        // The sixth win, which is encounter 26, is the first with more wins than losses among the last ten.
        assert_eq!(after(&[(20, false), (15, true)]), Some(26));
        assert_eq!(after(&[(20, false), (6, true), (20, false)]), None);
    }
}
