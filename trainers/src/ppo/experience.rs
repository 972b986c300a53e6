//! What rollouts record, and generalised advantage estimation (Schulman et al., 2016).

use super::scaling::Scaling;
use crate::Progress;
use hexgym_env::Mask;
use hexgym_env::gym::Transition;

/// A rollout: the learner's decisions in some whole episodes, in the order that they were made.
#[derive(Default)]
pub(super) struct Experience {
    /// A row of the critic's inputs for each decision.
    pub inputs: Vec<f32>,
    pub decisions: Vec<Decision>,
    /// A row of the magnet's logits for each decision, if there is a magnet.
    pub magnet_logits: Vec<f32>,
    /// The statistics of `inputs`.
    pub seen: Scaling,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decision {
    /// The legal actions. Like `action`, they are numbered by the policy's outputs, not by the game's actions.
    pub legal: Mask,
    pub action: usize,
    /// The log probability of `action` under the policy at the time of the rollout.
    pub log_probability: f32,
    pub value: f32,
    pub reward: f32,
    /// The discount to the power of the ticks that passed, or 0 at an ending.
    pub discount: f32,
    pub next: Next,
    pub advantage: f32,
    /// The critic's regression target, which is the λ-return.
    pub target: f32,
    /// The importance weight that undoes trembles. It covers the actions of all agents, up to this agent's next decision.
    pub importance: f32,
}

impl Decision {
    pub fn close(&mut self, transition: Transition, next: Next) {
        self.reward = transition.reward;
        self.discount = transition.discount;
        self.next = next;
    }
}

/// What follows a decision for its agent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Next {
    /// The index of the agent's next decision.
    Decision(usize),
    /// The episode was cut off in a state of this value.
    CutOff(f32),
    #[default]
    Ending,
}

impl Experience {
    /// Fills in each advantage and value target. An agent's next decision always has a higher index, so one backward
    /// pass serves all agents.
    pub fn estimate_advantages(&mut self, lambda: f32) {
        for index in (0..self.decisions.len()).rev() {
            let ahead = match self.decisions[index].next {
                Next::Decision(next) => self.decisions[next].value + lambda * self.decisions[next].advantage,
                Next::CutOff(value) => value,
                Next::Ending => 0.0,
            };
            let decision = &mut self.decisions[index];
            decision.target = decision.reward + decision.discount * ahead;
            decision.advantage = decision.target - decision.value;
            if decision.importance != 1.0 {
                decision.advantage *= decision.importance;
                decision.target = decision.value + decision.advantage;
            }
        }
    }
}

fn mean_and_variance(parts: &[Experience], of: impl Fn(&Decision) -> f32) -> (f64, f64) {
    let figures = parts.iter().flat_map(|part| &part.decisions).map(|decision| f64::from(of(decision)));
    let (count, sum, squares) =
        figures.fold((0.0, 0.0, 0.0), |(count, sum, squares), x| (count + 1.0, sum + x, squares + x * x));
    (sum / count, (squares / count - (sum / count) * (sum / count)).max(0.0))
}

/// The fraction of the value targets' variance that the critic explains, or NaN if they have no variance.
pub(super) fn explained_variance(parts: &[Experience]) -> f64 {
    let [missed, all] = [|it: &Decision| it.target - it.value, |it: &Decision| it.target]
        .map(|of| mean_and_variance(parts, of).1);
    if all > 0.0 { 1.0 - missed / all } else { f64::NAN }
}

/// Normalises the advantages to mean 0 and standard deviation 1, so that updates do not depend on the reward scale.
pub(super) fn standardise(parts: &mut [Experience]) {
    let (mean, variance) = mean_and_variance(parts, |decision| decision.advantage);
    let (mean, scale) = (mean as f32, (1.0 / (variance.sqrt() + 1e-8)) as f32);
    parts
        .iter_mut()
        .flat_map(|part| &mut part.decisions)
        .for_each(|it| it.advantage = (it.advantage - mean) * scale);
}
