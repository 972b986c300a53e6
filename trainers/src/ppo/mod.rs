//! Proximal policy optimisation (Schulman et al., 2017), with one policy for all the learner's agents.
//!
//! A round plays whole episodes (`rollout`), gives each decision its advantage (`experience`), and runs epochs
//! (`update`) of Adam steps (`net`) on the clipped objective (`loss`). `backprop` or `gpu` carries its gradients
//! through the layers.

mod backprop;
mod defaults;
mod encoding;
mod experience;
#[cfg(feature = "gpu")]
mod gpu;
mod loss;
mod net;
mod outputs;
mod regularisers;
mod rollout;
mod scaling;
mod settings;
#[cfg(test)]
mod tests;
mod update;
mod warm_start;

use crate::support::checkpoint::{decode, encode};
use crate::support::hall::Hall;
use crate::support::keep::{Keep, TrainerTraits};
use crate::support::schedule::Clock;
use crate::support::settings::to_table;
use crate::support::start::{Otherwise, Start};
use crate::{Kind, Pace, Progress, Recipe, Task, TrainError, Trainer};
use encoding::Encoding;
use experience::Experience;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Agent, Game, InstructionSet, Seed};
use hexgym_minds::{Blueprint, Network, Perceptron};
use loss::{Loss, Losses};
use net::Net;
use outputs::Outputs;
use regularisers::Regularisers;
use scaling::{Scaling, Standardiser};
use serde::{Deserialize, Serialize};
use settings::{Critic, Settings};
use std::ops::Range;
use std::sync::Arc;
use update::Updater;
use warm_start::{Phase, WarmStart};

/// The first round has no episode lengths to go by, so it assumes this many decisions per agent and episode. In case
/// episodes are far longer, it plays at most `MOST_FIRST_EPISODES`.
const GUESSED_DECISIONS: u64 = 50;
const MOST_FIRST_EPISODES: u64 = 32;
/// In self-play, the policy is added to the hall of past opponents up to this many times over the budget.
const SNAPSHOTS: u64 = 50;
/// The limit on the observed values in a round, and separately on the weights in the hall. Each takes 4 bytes.
const MOST_VALUES: usize = 500_000_000;

const TRAITS: TrainerTraits = TrainerTraits { has_average: true, settles: true, ..TrainerTraits::PLAIN };

pub(crate) fn kind() -> Kind {
    let about = "proximal policy optimisation of a network, by gradients";
    Kind::new("ppo", about, Settings::keys(), Some(TRAITS), |table, task| {
        Ok(Box::new(SharedRecipe(Arc::new(PpoRecipe::read(table, task)?))))
    })
}

/// A PPO run's task, settings and network shapes, which never change during the run.
struct PpoRecipe {
    task: Task,
    settings: Settings,
    agents: Vec<Agent>,
    encoding: Encoding,
    outputs: Outputs,
    /// The layer widths of the two networks. The critic's inputs start with the policy's.
    policy_widths: Vec<usize>,
    critic_widths: Vec<usize>,
    warm_start: Option<WarmStart>,
    saves_average: bool,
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
        let settings = Settings::new(table, task, inherited.map(|(shape, _)| shape), &teacher)?;
        let encoding = Encoding::new(role, settings.one_hot);
        let observed = encoding.width();
        let offered = spec.offered(agents.iter().copied());
        let critic_inputs =
            observed + if settings.critic == Critic::Central { task.game.global_state_size() } else { 0 };
        let [policy_widths, critic_widths] = [(observed, offered.len()), (critic_inputs, 1)]
            .map(|(inputs, outputs)| [&[inputs], &settings.hidden[..], &[outputs]].concat());
        let at = |key| table.get(key).unwrap_or(table);
        let weights = Perceptron::weight_count(&policy_widths).map_err(|error| at("hidden").blame(error))?;
        if let Some(kept) = settings.hall.map(|hall| hall * weights).filter(|&kept| kept > MOST_VALUES) {
            return Err(
                at("hall").error(format!("the hall would hold {kept} weights; the limit is {MOST_VALUES}"))
            );
        }
        Perceptron::weight_count(&critic_widths).map_err(|error| at("critic").blame(error))?;
        if settings.batch * critic_inputs > MOST_VALUES {
            let values = settings.batch * critic_inputs;
            return Err(at("batch")
                .error(format!("a round would hold {values} observed values; the limit is {MOST_VALUES}")));
        }
        let warm_start = match (start, teacher.mind) {
            (Some(start), _) => {
                Some(WarmStart::new(&start, at("start"), task, &agents, &encoding.axes, &settings.hidden)?)
            }
            (_, Some(teacher)) => Some(WarmStart::taught_by(&teacher, at("teacher"), task)?),
            _ => None,
        };
        let outputs = Outputs::new(offered);
        let (task, saves_average) = (task.clone(), Keep::read(table, task, TRAITS)? == Keep::Average);
        Ok(Self {
            task,
            settings,
            agents,
            encoding,
            outputs,
            policy_widths,
            critic_widths,
            warm_start,
            saves_average,
        })
    }

    fn has_average(&self) -> bool {
        self.saves_average || self.settings.magnet > 0.0
    }
}

struct SharedRecipe(Arc<PpoRecipe>);

impl Recipe for SharedRecipe {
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
    pace: Option<Pace>,
    /// The running average of the policy's weights for raw observations. It is empty if the run needs none.
    average: Vec<f32>,
    /// The last round's experience. It is kept so that the next round can reuse its memory.
    parts: Vec<Experience>,
    policy_updater: Updater,
    critic_updater: Updater,
    instructions: InstructionSet,
}

#[derive(Serialize, Deserialize)]
struct State {
    rounds: u64,
    episodes: u64,
    decisions: u64,
    /// The estimated number of episodes that give one batch of decisions.
    round_episodes: u64,
    policy: Net,
    critic: Net,
    scaling: Scaling,
    /// The weights of past policies, with the input scaling folded in.
    hall: Hall<Vec<f32>>,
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
            round_episodes: (recipe.settings.batch as u64)
                .div_ceil(GUESSED_DECISIONS * recipe.agents.len() as u64)
                .min(MOST_FIRST_EPISODES),
            policy: Net::new(&recipe.policy_widths, seed.named("weights").child(0)),
            critic: Net::new(&recipe.critic_widths, seed.named("weights").child(1)),
            scaling: Scaling::new(recipe.critic_widths[0]),
            hall: Hall(Vec::new()),
            losses: Losses::default(),
            explained_variance: f64::NAN,
        };
        if let Some(WarmStart::Weights(weights)) = &recipe.warm_start {
            state.policy.weights.clone_from(weights);
        }
        Self {
            average: if recipe.has_average() { state.policy.weights.clone() } else { Vec::new() },
            policy_updater: Updater::new(&recipe.policy_widths, &state.policy),
            critic_updater: Updater::new(&recipe.critic_widths, &state.critic),
            parts: Vec::new(),
            instructions: InstructionSet::in_use(),
            recipe,
            seed,
            state,
            pace: None,
        }
    }

    fn pace(&self) -> Pace {
        Pace::of(self.pace, self.state.episodes, &self.recipe.task)
    }

    /// The policy's weights for raw observations.
    fn playing_policy(&self) -> Vec<f32> {
        folded(&self.state.policy, &self.recipe.policy_widths, &self.state.scaling)
    }

    /// Plays `episodes` with the present networks, and leaves their experience in `parts`.
    fn play(&mut self, episodes: u64) -> Result<Progress> {
        let (PpoRecipe { policy_widths, critic_widths, .. }, state) = (&*self.recipe, &self.state);
        let networks = rollout::Networks {
            policy: Perceptron::new(policy_widths, &self.playing_policy()),
            critic: Perceptron::new(critic_widths, &folded(&state.critic, critic_widths, &state.scaling)),
            magnet: (self.recipe.settings.magnet > 0.0)
                .then(|| Perceptron::new(policy_widths, &self.average)),
            hall: state.hall.0.iter().map(|weights| Perceptron::new(policy_widths, weights)).collect(),
            level: self.instructions.level(),
        };
        let (episodes, mut progress) = (state.episodes..state.episodes + episodes, Progress::default());
        rollout::play(
            &self.recipe,
            &networks,
            self.seed.named("episodes"),
            episodes,
            self.pace(),
            &mut self.parts,
        )?;
        self.parts.iter().for_each(|part| progress += part.progress);
        Ok(progress)
    }

    /// Trains the two networks on the last experience. Neither depends on the other, so they train side by side.
    fn update(
        &mut self,
        policy: &mut Net,
        critic: &mut Net,
        standardiser: &Standardiser,
        shuffle: Seed,
    ) -> std::result::Result<Losses, TrainError> {
        let (recipe @ PpoRecipe { task, settings, .. }, state) = (&*self.recipe, &self.state);
        let spent = self.pace().spent;
        let clock = Clock { progress: spent as f64 / task.episodes as f64, decisions: state.decisions };
        let (learning_rate, level) = (settings.learning_rate.at(clock, 0), self.instructions.level());
        let round = update::Round { recipe, parts: &self.parts, standardiser, learning_rate, shuffle, level };
        let (phase, clip, bonus) = (recipe.phase(spent), settings.clip as f32, settings.entropy.at(clock, 0));
        let regularisers =
            Regularisers { magnet: settings.magnet as f32, barrier: settings.barrier as f32 * bonus };
        let loss = if phase == Phase::Imitating {
            Loss::Imitation
        } else {
            Loss::Policy { clip, bonus, regularisers }
        };
        let (of_critic, of_policy) = crate::parallel::join(
            || self.critic_updater.run(&round, critic, Loss::Value, true),
            || self.policy_updater.run(&round, policy, loss, phase != Phase::CriticOnly),
        );
        let mut losses = of_policy?;
        losses.add(&of_critic?);
        Ok(losses)
    }

    /// `spent` holds the episodes of the budget that the last round took.
    fn update_average(&mut self, spent: Range<u64>) {
        let (PpoRecipe { task, settings, .. }, played) = (&*self.recipe, (spent.end - spent.start).max(1));
        let span = settings.averaging * task.episodes as f64;
        let rate = if self.recipe.phase(spent.start) == Phase::Learning { played as f64 / span } else { 1.0 };
        let policy = self.playing_policy();
        let rate = rate.min(1.0) as f32;
        self.average.iter_mut().zip(policy).for_each(|(mean, weight)| *mean += rate * (weight - *mean));
    }

    /// Adds the policy to the hall each time another `1 / SNAPSHOTS` of the budget is spent.
    fn keep_snapshot(&mut self, spent: Range<u64>, seed: Seed) {
        let Some(most) = self.recipe.settings.hall.filter(|&most| most > 0) else { return };
        let share = |episodes: u64| episodes * SNAPSHOTS / self.recipe.task.episodes;
        if share(spent.end) > share(spent.start) {
            let policy = self.playing_policy();
            self.state.hall.admit(policy, most, seed);
        }
    }
}

/// A network's weights with the input scaling folded in, so that they take raw inputs.
fn folded(net: &Net, widths: &[usize], scaling: &Scaling) -> Vec<f32> {
    let mut weights = net.weights.clone();
    scaling.standardiser().fold_into(&mut weights, widths);
    weights
}

impl Trainer for Ppo {
    fn next_round(&self) -> u64 {
        let left = self.pace().left;
        // A last round of only a few episodes would give a noisy update, so this round plays them too.
        if left < self.state.round_episodes + self.state.round_episodes / 2 {
            left
        } else {
            self.state.round_episodes
        }
    }

    fn set_pace(&mut self, pace: Pace) {
        self.pace = Some(pace);
    }

    fn round(&mut self) -> std::result::Result<Progress, TrainError> {
        let (recipe, episodes, pace) = (self.recipe.clone(), self.next_round(), self.pace());
        let (seed, first) = (self.seed.named("round").child(self.state.rounds), self.state.episodes);
        let progress = self.play(episodes)?;
        let explained_variance = experience::explained_variance(&self.parts);
        experience::standardise(&mut self.parts);
        let mut seen = Scaling::new(recipe.critic_widths[0]);
        self.parts.iter().for_each(|part| seen.add(&part.seen));

        // The update works on copies, so that a round that fails leaves the trainer as it was.
        let State { policy, critic, scaling, .. } = &self.state;
        let (mut policy, mut critic, mut scaling) = (policy.clone(), critic.clone(), scaling.clone());
        let inherited = matches!(recipe.warm_start, Some(WarmStart::Weights(_)));
        // A round must train with the input scaling that it played with. The first is an exception, and uses its own
        // observations' statistics: a new network outputs 0 under any scaling, and inherited weights are converted.
        if first == 0 {
            scaling.add(&seen);
            if inherited {
                scaling.standardiser().take_out_of(&mut policy.weights, &recipe.policy_widths);
            }
        }
        let losses = self.update(&mut policy, &mut critic, &scaling.standardiser(), seed.named("shuffle"))?;
        // Changing the scaling also changes the policy. So the last round leaves it alone, and an inherited policy
        // keeps the first round's scaling.
        if first > 0 && episodes < pace.left && !inherited {
            scaling.add(&seen);
        }
        let is_finite = |net, widths| folded(net, widths, &scaling).into_iter().all(f32::is_finite);
        if !(losses.are_finite()
            && is_finite(&policy, &recipe.policy_widths)
            && is_finite(&critic, &recipe.critic_widths))
        {
            return Err(TrainError(format!(
                "the loss stopped being finite after {first} episodes, so training ends and its last checkpoint is kept; \
                 check the game's rewards, or lower `learning_rate`"
            )));
        }

        // A few short episodes give a poor estimate of episode length, so a round grows at most fourfold.
        let wanted = (recipe.settings.batch as u64 * episodes).div_ceil(progress.decisions.max(1));
        self.state = State {
            rounds: self.state.rounds + 1,
            episodes: first + episodes,
            decisions: self.state.decisions + progress.decisions,
            round_episodes: wanted.min(4 * episodes).clamp(1, recipe.settings.batch as u64),
            policy,
            critic,
            scaling,
            hall: Hall(std::mem::take(&mut self.state.hall.0)),
            losses,
            explained_variance,
        };
        let spent = pace.spent..pace.spent_after(episodes, &recipe.task);
        self.keep_snapshot(spent.clone(), seed.named("hall"));
        if recipe.has_average() {
            self.update_average(spent);
        }
        Ok(progress)
    }

    fn mind(&self) -> Arc<dyn Blueprint> {
        let PpoRecipe { task, agents, encoding, settings, saves_average, .. } = &*self.recipe;
        let weights = if *saves_average { self.average.clone() } else { self.playing_policy() };
        let network = Network::observing(task.game.spec(), agents, &encoding.axes, &settings.hidden, weights);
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
        if self.recipe.has_average() { encode(&(&self.state, &self.average)) } else { encode(&self.state) }
    }

    fn load(&mut self, saved: &[u8]) -> std::result::Result<(), TrainError> {
        let (state, average): (State, Vec<f32>) =
            if self.recipe.has_average() { decode(saved)? } else { (decode(saved)?, Vec::new()) };
        let sizes = |state: &State| [state.policy.weights.len(), state.critic.weights.len()];
        if sizes(&state) != sizes(&self.state) || average.len() != self.average.len() {
            return Err(TrainError("the saved trainer had another task".to_owned()));
        }
        self.state = state;
        self.average = average;
        Ok(())
    }
}
