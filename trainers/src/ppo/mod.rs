//! Proximal policy optimisation (Schulman et al., 2017), with one policy for all the learner's agents.
//!
//! A round plays whole episodes with our own inference (`rollout`), gives each decision its advantage
//! (`experience`), and takes Adam steps (`net`) on the clipped objective (`loss`), whose gradients burn
//! carries through the layers (`backprop`).

mod backprop;
mod experience;
mod loss;
mod net;
mod rollout;
mod scaling;
mod settings;
#[cfg(test)]
mod tests;
mod update;
mod warm_start;

use crate::support::checkpoint::{decode, encode};
use crate::support::keep::TrainerTraits;
use crate::support::schedule::Clock;
use crate::support::settings::to_table;
use crate::support::start::{Otherwise, Start};
use crate::{Kind, Progress, Recipe, Task, TrainError, Trainer};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Agent, Game, Mask, Seed};
use hexgym_minds::{Blueprint, Network, Perceptron};
use loss::Losses;
use net::Net;
use scaling::Scaling;
use serde::{Deserialize, Serialize};
use settings::{Critic, Settings};
use std::sync::Arc;
use warm_start::WarmStart;

/// The first round has no episode lengths to go by, so it assumes this many decisions per agent and episode. In case
/// episodes are far longer, it plays at most `MOST_FIRST_EPISODES`.
const GUESSED_DECISIONS: u64 = 50;
const MOST_FIRST_EPISODES: u64 = 32;
/// In self-play, the policy is added to the hall of past opponents up to this many times over the budget.
const SNAPSHOTS: u64 = 50;
/// The limit on the observed values in a round, and separately on the weights in the hall. Each takes 4 bytes.
const MOST_VALUES: usize = 500_000_000;

pub(crate) fn kind() -> Kind {
    let about = "proximal policy optimisation of a network, by gradients";
    Kind::new("ppo", about, Settings::keys(), Some(TrainerTraits::PLAIN), |table, task| {
        Ok(Box::new(Shared(Arc::new(PpoRecipe::read(table, task)?))))
    })
}

/// A PPO run's task, settings and network shapes, which never change during the run.
struct PpoRecipe {
    task: Task,
    settings: Settings,
    agents: Vec<Agent>,
    /// The actions that the policy has an output for.
    offered: Mask,
    /// The layer widths of the policy and of the critic. The critic's inputs start with the policy's.
    widths: [Vec<usize>; 2],
    warm_start: Option<WarmStart>,
}

impl PpoRecipe {
    fn read(table: &Node, task: &Task) -> Result<Self> {
        let (spec, mut agents) = (task.game.spec(), task.learners());
        agents.retain(|&agent| !spec.agents[agent].offered.is_empty());
        let role = spec.role_of(*agents.first().ok_or_else(|| table.error("this learner has no seat"))?);
        if agents.iter().any(|&agent| spec.role_of(agent).name != role.name) {
            return Err(table
                .need("kind")?
                .error("a policy plays one role; evolution can train a whole faction"));
        }
        let start = Start::of(table, task)?;
        let inherited = start.as_ref().and_then(|start| warm_start::policy_of(start, task, &agents));
        let teacher = Otherwise::read_under("teacher", table, task, None)?;
        let settings = Settings::new(table, task, inherited.map(|(hidden, _)| hidden), &teacher)?;
        let observed = role.observation_size();
        let offered = spec.offered(agents.iter().copied());
        let criticised =
            observed + if settings.critic == Critic::Central { task.game.global_state_size() } else { 0 };
        let widths = [(observed, offered.len()), (criticised, 1)]
            .map(|(inputs, outputs)| [&[inputs], &settings.hidden[..], &[outputs]].concat());
        let at = |key| table.get(key).unwrap_or(table);
        let weights = Perceptron::weight_count(&widths[0]).map_err(|error| at("hidden").blame(error))?;
        if let Some(kept) = settings.hall.map(|hall| hall * weights).filter(|&kept| kept > MOST_VALUES) {
            return Err(
                at("hall").error(format!("the hall would hold {kept} weights; the limit is {MOST_VALUES}"))
            );
        }
        Perceptron::weight_count(&widths[1]).map_err(|error| at("critic").blame(error))?;
        if settings.batch * criticised > MOST_VALUES {
            let values = settings.batch * criticised;
            return Err(at("batch")
                .error(format!("a round would hold {values} observed values; the limit is {MOST_VALUES}")));
        }
        let warm_start = match (start, teacher.mind) {
            (Some(start), _) => Some(WarmStart::new(&start, at("start"), task, &agents, &settings.hidden)?),
            (_, Some(teacher)) => Some(WarmStart::taught_by(&teacher, at("teacher"), task)?),
            _ => None,
        };
        Ok(Self { task: task.clone(), settings, agents, offered, widths, warm_start })
    }
}

struct Shared(Arc<PpoRecipe>);

impl Recipe for Shared {
    fn settings(&self) -> toml::Table {
        to_table(&self.0.settings)
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        Box::new(Ppo::new(self.0.clone(), seed))
    }
}

struct Ppo {
    recipe: Arc<PpoRecipe>,
    seed: Seed,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct State {
    rounds: u64,
    episodes: u64,
    decisions: u64,
    /// How many episodes should fill the next batch.
    pace: u64,
    /// The policy and the critic.
    nets: [Net; 2],
    scaling: Scaling,
    /// The weights of past policies, with the input scaling folded in.
    hall: Vec<Vec<f32>>,
    /// The losses of the last round.
    losses: Losses,
    explained_variance: f64,
}

impl Ppo {
    fn new(recipe: Arc<PpoRecipe>, seed: Seed) -> Self {
        let mut state = State {
            rounds: 0,
            episodes: 0,
            decisions: 0,
            pace: (recipe.settings.batch as u64)
                .div_ceil(GUESSED_DECISIONS * recipe.agents.len() as u64)
                .min(MOST_FIRST_EPISODES),
            nets: [0, 1].map(|net| Net::new(&recipe.widths[net], seed.named("weights").child(net as u64))),
            scaling: Scaling::new(recipe.widths[1][0]),
            hall: Vec::new(),
            losses: Losses::default(),
            explained_variance: f64::NAN,
        };
        if let Some(WarmStart::Weights(weights)) = &recipe.warm_start {
            state.nets[0].weights.clone_from(weights);
        }
        Self { recipe, seed, state }
    }

    /// The weights of the policy (0) or the critic (1), with the input scaling folded in so that they take raw
    /// inputs.
    fn playing_weights(&self, net: usize) -> Vec<f32> {
        self.state.scaling.folded_into(&self.state.nets[net].weights, &self.recipe.widths[net])
    }

    /// Adds the policy to the hall each time another `1 / SNAPSHOTS` of the budget is spent. A full hall first drops
    /// a random member.
    fn keep_snapshot(&mut self, played: u64, seed: Seed) {
        let Some(most) = self.recipe.settings.hall.filter(|&most| most > 0) else { return };
        let share = |episodes: u64| episodes * SNAPSHOTS / self.recipe.task.episodes;
        if share(self.state.episodes) > share(self.state.episodes - played) {
            if self.state.hall.len() == most {
                self.state.hall.remove(seed.rng().below(most));
            }
            self.state.hall.push(self.playing_weights(0));
        }
    }
}

impl Trainer for Ppo {
    fn next_round(&self) -> u64 {
        let left = self.recipe.task.episodes.saturating_sub(self.state.episodes);
        // A few episodes alone would make a noisy last step, so they join the round before.
        if left < self.state.pace + self.state.pace / 2 { left } else { self.state.pace }
    }

    fn round(&mut self) -> std::result::Result<Progress, TrainError> {
        let (recipe, episodes) = (&*self.recipe, self.next_round());
        let (seed, first) = (self.seed.named("round").child(self.state.rounds), self.state.episodes);
        let perceptron = |net: usize, weights: &[f32]| Perceptron::new(&recipe.widths[net], weights);
        let players = rollout::Players {
            policy: perceptron(0, &self.playing_weights(0))?,
            critic: perceptron(1, &self.playing_weights(1))?,
            hall: self.state.hall.iter().map(|weights| perceptron(0, weights)).collect::<Result<_>>()?,
        };
        let mut parts =
            rollout::play(recipe, &players, self.seed.named("episodes"), first..first + episodes)?;
        let mut progress = Progress::default();
        parts.iter().for_each(|part| progress += part.progress);

        // A round that fails leaves the trainer as it was.
        let (mut nets, mut scaling) = (self.state.nets.clone(), self.state.scaling.clone());
        let clock =
            Clock { progress: first as f64 / recipe.task.episodes as f64, decisions: self.state.decisions };
        // A new network outputs 0 under any scaling, so the first round can train with its own statistics. Later
        // rounds train with the scaling that they played with, and the last round does not update it.
        let (seen, explained_variance) = (scaling.survey(&parts), experience::explained_variance(&parts));
        if first == 0 {
            scaling.add(&seen);
            if let Some(WarmStart::Weights(weights)) = &recipe.warm_start {
                nets[0].weights = scaling.taken_out_of(weights, &recipe.widths[0]);
            }
        }
        scaling.apply(&mut parts);
        experience::standardise(&mut parts);
        let losses =
            update::run(recipe, recipe.phase(first), &mut nets, &parts, clock, seed.named("shuffle"))?;
        // Changing the scaling also changes the policy, so an inherited policy keeps the first round's scaling.
        let inherited = matches!(recipe.warm_start, Some(WarmStart::Weights(_)));
        if first > 0 && first + episodes < recipe.task.episodes && !inherited {
            scaling.add(&seen);
        }
        let mut weights = nets
            .iter()
            .zip(&recipe.widths)
            .flat_map(|(net, widths)| scaling.folded_into(&net.weights, widths));
        if !losses.are_finite() || !weights.all(f32::is_finite) {
            return Err(TrainError(format!(
                "the loss stopped being finite after {first} episodes, so training ends and its last checkpoint is kept; \
                 check the game's rewards, or lower `learning_rate`"
            )));
        }

        let state = &mut self.state;
        (state.nets, state.scaling, state.losses, state.explained_variance) =
            (nets, scaling, losses, explained_variance);
        (state.rounds, state.episodes, state.decisions) =
            (state.rounds + 1, first + episodes, state.decisions + progress.decisions);
        // A few short episodes give a poor estimate of episode length, so a round grows at most fourfold.
        let wanted = (recipe.settings.batch as u64 * episodes).div_ceil(progress.decisions.max(1));
        state.pace = wanted.min(4 * episodes).clamp(1, recipe.settings.batch as u64);
        self.keep_snapshot(episodes, seed.named("hall"));
        Ok(progress)
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        let PpoRecipe { task, agents, settings, .. } = &*self.recipe;
        let network = Network::observing(task.game.spec(), agents, &settings.hidden, self.playing_weights(0));
        Arc::new(
            network
                .expect("the shape was checked, and a round that succeeds leaves finite weights")
                .drawing(settings.draw),
        )
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.state
            .losses
            .figures()
            .into_iter()
            .chain([("explained_variance", self.state.explained_variance)])
            .collect()
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn load(&mut self, saved: &[u8]) -> std::result::Result<(), TrainError> {
        self.state = decode(saved)?;
        Ok(())
    }
}
