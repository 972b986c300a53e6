//! Warm starts: PPO either copies another network's weights, or first imitates another mind.

use super::PpoRecipe;
use crate::Task;
use crate::support::start::Start;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Agent, Axis, Game};
use hexgym_minds::{AnyMind, Network};

/// The fractions of the budget spent imitating a teacher, and training only the critic for an inherited policy.
const IMITATION: f64 = 0.1;
const CRITIC_ALONE: f64 = 0.03;

pub(super) enum WarmStart {
    /// The weights of a policy of the same shape, which take raw, unstandardised observations.
    Weights(Vec<f32>),
    /// Any other mind, bound to each agent, for the policy to imitate.
    Teacher(Vec<Option<AnyMind>>),
}

/// What the policy does in a round. The critic learns in all of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// The teacher plays, and the policy learns to choose as it does.
    Imitating,
    /// The policy plays but is not updated, because an untrained critic's advantages would make it worse.
    CriticOnly,
    Learning,
}

/// What a policy needs in order to take over another's weights.
pub(super) struct Shape {
    pub axes: Vec<Axis>,
    pub hidden: Vec<usize>,
}

impl Shape {
    pub fn most_bins(&self) -> usize {
        self.axes.iter().map(|axis| axis.bins.count()).max().unwrap_or(0)
    }
}

/// The shape and the weights of `start`, if it is a network that PPO could have trained in these seats.
pub(super) fn policy_of(start: &Start, task: &Task, agents: &[Agent]) -> Option<(Shape, Vec<f32>)> {
    let network = Network::from_text(start.inline.as_str()?).ok()?;
    network
        .as_observing(task.game.spec(), agents)
        .map(|(axes, hidden, weights)| (Shape { axes, hidden }, weights))
}

impl WarmStart {
    pub fn new(
        start: &Start,
        node: &Node,
        task: &Task,
        agents: &[Agent],
        axes: &[Axis],
        hidden: &[usize],
    ) -> Result<Self> {
        match policy_of(start, task, agents) {
            Some((shape, weights)) if shape.axes == axes && shape.hidden == hidden => {
                Ok(Self::Weights(weights))
            }
            _ => Self::taught_by(start, node, task),
        }
    }

    pub fn taught_by(teacher: &Start, node: &Node, task: &Task) -> Result<Self> {
        task.bind_learners(&*teacher.mind).map(Self::Teacher).map_err(|error| node.blame(error))
    }
}

impl PpoRecipe {
    /// The phase of a round that begins after `episodes` episodes of training.
    pub fn phase(&self, episodes: u64) -> Phase {
        let progress = episodes as f64 / self.task.episodes as f64;
        match self.warm_start {
            Some(WarmStart::Teacher(_)) if progress < IMITATION => Phase::Imitating,
            Some(WarmStart::Weights(_)) if progress < CRITIC_ALONE => Phase::CriticOnly,
            _ => Phase::Learning,
        }
    }
}
