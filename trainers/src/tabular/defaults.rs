//! The defaults of the tabular learners, which depend on the kind of game and of opponent.

use crate::Task;
use crate::schedule::Schedule;
use hexgym_env::Game;

/// The settings that say how fast a learner learns, and how much it explores.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub alpha: Schedule,
    pub epsilon: Schedule,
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
    pub fn new(task: &Task, _has_start: bool) -> Self {
        Self {
            discount: task.game.spec().discount,
            shaping: 1.0,
            margin_share: 0.0,
            off_policy: Rates { alpha: by_visits(2.0, 6.0), epsilon: falling(0.5), initial: 0.2 },
            // Random actions lower the values that SARSA learns, so it explores by optimism more than by chance.
            sarsa: Rates { alpha: by_visits(2.0, 12.0), epsilon: falling(0.22), initial: 0.6 },
            delta: by_visits(5.0, 20.0),
            sigmas: vec![0.5, 0.6, 0.7, 0.8, 0.9],
        }
    }
}
