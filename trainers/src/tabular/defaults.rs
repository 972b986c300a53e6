//! The defaults of the tabular learners, which depend on the kind of game and of opponent.

use crate::Task;
use crate::schedule::Schedule;
use hexgym_env::combat::SkillKind;
use hexgym_env::{Game, Spec};

/// The shaping weight in a battle. One hit moves the potential by a few hundredths, which must stand out against the
/// whole points by which a win or a loss moves a value.
const BATTLE_SHAPING: f64 = 5.0;
/// The default discount in a battle gives a horizon of about this many attacks of mean duration.
const HORIZON_IN_BLOWS: u32 = 4;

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
    /// The default `margin`, as a multiple of `shaping`.
    pub margin_share: f64,
    /// The rates of the learners that bootstrap from the best action.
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
    pub fn new(task: &Task) -> Self {
        let spec = task.game.spec();
        let rates = |alpha, epsilon, initial| Rates { alpha, epsilon, lambda: 0.0, initial };
        let usual = Self {
            discount: spec.discount,
            shaping: 1.0,
            margin_share: 0.0,
            off_policy: rates(by_visits(2.0, 6.0), falling(0.5), 0.2),
            // Random actions lower the values that SARSA learns, so it relies more on optimistic initial values to
            // explore.
            sarsa: rates(by_visits(2.0, 12.0), falling(0.22), 0.6),
            delta: by_visits(5.0, 20.0),
            sigmas: vec![0.5, 0.6, 0.7, 0.8, 0.9],
        };
        if task.is_skirmish() {
            usual.for_battle(spec)
        } else if spec.last_tick == Some(1) && task.has_learning_opponent() {
            // A policy orbits a mixed equilibrium unless its values track the opponent quickly and its own steps are
            // small.
            let off_policy = rates(by_visits(2.0, 1000.0), Schedule::Constant(0.05), 0.2);
            Self { off_policy, delta: by_visits(20.0, 20.0), ..usual }
        } else {
            usual
        }
    }

    /// The defaults for a battle. There, one row covers many positions, and most rows far from a foe look safe. A
    /// learner that bootstraps from them runs away, and one that waits for the final result gets mostly noise from
    /// its allies. So the horizon is a few attacks long, traces are on, and values start at that of a loss.
    fn for_battle(self, spec: &Spec) -> Self {
        let skills = spec.bodies.iter().flat_map(|body| &body.skills);
        let blows: Vec<u32> =
            skills.filter(|skill| skill.kind == SkillKind::Attack).map(|skill| skill.ticks).collect();
        let horizon = (HORIZON_IN_BLOWS * blows.iter().sum::<u32>())
            .div_ceil(blows.len().max(1) as u32)
            .max(HORIZON_IN_BLOWS);
        let rates = Rates { alpha: by_visits(2.0, 6.0), epsilon: falling(0.3), lambda: 0.5, initial: -1.0 };
        Self {
            discount: ((1.0 - 1.0 / f64::from(horizon)) * 1e4).round() / 1e4,
            shaping: BATTLE_SHAPING,
            margin_share: 1.0,
            off_policy: rates,
            sarsa: Rates { epsilon: falling(0.15), ..rates },
            ..self
        }
    }
}
