//! The defaults of the tabular learners, which depend on the kind of game and of opponent.

use crate::Task;
use crate::schedule::Schedule;
use hexgym_env::Game;

/// The weight of a battle's potential. A blow moves it by a few hundredths, and must stand out among values
/// that one result moves by whole points.
const BATTLE_SHAPING: f64 = 5.0;

/// The settings that say how fast a learner learns, and how much it explores.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub alpha: Schedule,
    pub epsilon: Schedule,
    pub lambda: f64,
    pub initial: f64,
}

pub(super) struct Defaults {
    pub discount: f64,
    pub shaping: f64,
    /// `margin` as a share of `shaping`.
    pub margin_share: f64,
    /// For the learners that bootstrap from the best action.
    pub off_policy: Rates,
    pub sarsa: Rates,
    pub delta: Schedule,
    pub sigmas: Vec<f64>,
}

fn by_visits(a: f64, b: f64) -> Schedule {
    Schedule::Visits { a, b, floor: 0.0 }
}

fn falling(from: f64) -> Schedule {
    Schedule::Linear { from, to: 0.0, until: 1.0 }
}

impl Defaults {
    /// `defers` says that the table can leave a choice to another mind.
    pub fn new(task: &Task, defers: bool) -> Self {
        let spec = task.game.spec();
        let rates = |alpha, epsilon, initial| Rates { alpha, epsilon, lambda: 0.0, initial };
        let usual = Self {
            discount: spec.discount,
            shaping: 1.0,
            margin_share: 0.0,
            off_policy: rates(by_visits(2.0, 6.0), falling(0.5), 0.2),
            // Random actions lower the values that SARSA learns, so it explores by optimism more than by chance.
            sarsa: rates(by_visits(2.0, 12.0), falling(0.22), 0.6),
            delta: by_visits(5.0, 20.0),
            sigmas: vec![0.5, 0.6, 0.7, 0.8, 0.9],
        };
        if task.is_skirmish() {
            usual.for_battle(defers)
        } else if spec.last_tick == Some(1) && task.has_learning_opponent() {
            // A policy circles a mixed equilibrium unless its values keep up with the opponent and its steps do not.
            let off_policy = rates(by_visits(2.0, 1000.0), Schedule::Constant(0.05), 0.2);
            Self { off_policy, delta: by_visits(20.0, 20.0), ..usual }
        } else {
            usual
        }
    }

    /// A row of a battle stands for many positions, and most rows out of reach of a foe look safe. A learner
    /// that trusts their values runs away, so it must look at what really follows.
    fn for_battle(self, defers: bool) -> Self {
        let battle = Self { shaping: BATTLE_SHAPING, margin_share: 1.0, ..self };
        if !defers {
            // Alone, it has to find the fight by chance, which a short horizon rewards soonest.
            return Self { discount: battle.discount.min(0.97), ..battle };
        }
        // Long traces carry the end of a fight back to its start. Values start at a rout's, so that an action
        // replaces the other mind's choice only once it has done better.
        let initial = -1.0 - BATTLE_SHAPING;
        let rates = Rates { alpha: by_visits(2.0, 1.5), epsilon: falling(0.06), lambda: 0.9, initial };
        Self { off_policy: rates, sarsa: rates, sigmas: vec![0.9, 0.95, 0.98], ..battle }
    }
}
