//! Measures how often a mind falls back on another mind or on a random action.

use hexgym_env::{Action, Mind, Outcome, Questions, Rng, Spec, Status, View};
use hexgym_minds::{AnyMind, Blueprint};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counting slows play, so only the first episodes are counted: this many, divided by the number of agents.
const AGENT_EPISODES: u64 = 2000;

#[derive(Default)]
pub(crate) struct Fallbacks {
    choices: AtomicU64,
    left_to_others: AtomicU64,
}

impl Fallbacks {
    pub fn episodes_to_count(spec: &Spec) -> u64 {
        AGENT_EPISODES.div_ceil(spec.agents.len() as u64)
    }

    /// A copy of `lineup` in which the choices that `mind` makes for `faction` are counted.
    pub fn watch(
        self: &Arc<Self>,
        spec: &Spec,
        lineup: &[AnyMind],
        mind: &dyn Blueprint,
        faction: usize,
    ) -> Vec<AnyMind> {
        let role = mind.role(spec).unwrap_or(0);
        let watched = |(agent, own): (usize, &AnyMind)| {
            if spec.agents[agent].faction != faction || spec.agents[agent].role != role {
                return own.clone();
            }
            AnyMind::new(Watched {
                mind: own.clone(),
                is_stand_in: !mind.speaks_for(spec, agent),
                counts: self.clone(),
            })
        };
        lineup.iter().enumerate().map(watched).collect()
    }

    pub fn share(&self) -> f64 {
        self.left_to_others.load(Relaxed) as f64 / self.choices.load(Relaxed).max(1) as f64
    }
}

#[derive(Clone)]
struct Watched {
    mind: AnyMind,
    /// Whether the named mind does not cover this agent, so that a stand-in makes all its choices.
    is_stand_in: bool,
    counts: Arc<Fallbacks>,
}

impl Mind for Watched {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let action = self.mind.act(view, rng);
        // With one legal action there is no choice to make.
        if view.legal().len() > 1 {
            self.counts.choices.fetch_add(1, Relaxed);
            self.counts
                .left_to_others
                .fetch_add((self.is_stand_in || self.mind.fell_back(view)).into(), Relaxed);
        }
        action
    }

    fn reset(&mut self) {
        self.mind.reset();
    }

    fn takes_questions(&self) -> bool {
        self.mind.takes_questions()
    }

    fn pose(&mut self, view: &dyn View, questions: &mut Questions) {
        self.mind.pose(view, questions);
    }

    fn listens(&self) -> bool {
        self.mind.listens()
    }

    fn earn(&mut self, reward: f32) {
        self.mind.earn(reward);
    }

    fn finish(&mut self, status: Status, outcome: Outcome, view: Option<&dyn View>) {
        self.mind.finish(status, outcome, view);
    }

    fn reason(&self, view: &dyn View) -> String {
        self.mind.reason(view)
    }
}
