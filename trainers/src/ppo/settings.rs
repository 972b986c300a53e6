//! The `[trainer]` table of `ppo`.

use super::SNAPSHOTS;
use super::warm_start::Shape;
use crate::arena::plays_itself;
use crate::support::schedule::Schedule;
use crate::support::settings::{Endings, FLAG, OneOf, Parsed, WIDTHS, settings};
use crate::support::start::{OTHERWISE, Otherwise};
use crate::{Key, Task};
use hexgym_env::Game;
use hexgym_env::input::{Node, Result};
use serde::Serialize;

const LEAST_BATCH: usize = 8;
const MOST_BATCH: usize = 10_000_000;
/// The critic is not central by default if the global state is larger than this, as it would cost more than it helps.
const MOST_CENTRAL_INPUTS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Critic {
    Own,
    Central,
}

/// Where gradients are computed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Processor {
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu,
}

impl Processor {
    fn read(node: &Node) -> Result<Self> {
        match node.one_of("device", &["cpu", "gpu"])? {
            0 => Ok(Self::Cpu),
            #[cfg(feature = "gpu")]
            _ => Ok(Self::Gpu),
            #[cfg(not(feature = "gpu"))]
            _ => Err(node.error(
                "this hexgym was built without the feature `gpu`; in its source folder, run \
                 `cargo install --locked --path experiments --features gpu`",
            )),
        }
    }
}

/// The facts about a run on which the defaults depend.
pub(super) struct Circumstances {
    self_play: bool,
    /// Self-play between two agents seeks an equilibrium, and has defaults of its own.
    settling: bool,
    /// A duel converges early on one tactic unless it explores for long. With many agents, each has little effect on
    /// the result, and early battles are all lost, so only their margins tell them apart.
    many_agents: bool,
    /// In a crowd with a teacher, many small minibatches help more than a second epoch does.
    taught: bool,
    /// A warm start needs less exploration, and large steps would undo it, so it halves the learning rate and entropy.
    warm: bool,
}

impl Circumstances {
    fn falling(&self, usual: f64, with_many_agents: f64) -> Schedule {
        self.linear(if self.many_agents { with_many_agents } else { usual }, 0.0)
    }

    fn linear(&self, from: f64, to: f64) -> Schedule {
        Schedule::Linear { from: if self.warm { 0.5 * from } else { from }, to, until: 1.0 }
    }

    fn if_settling<T>(&self, settling: T, usual: T) -> T {
        if self.settling { settling } else { usual }
    }

    fn hidden(&self) -> Vec<usize> {
        self.if_settling(vec![128, 64, 64], vec![64, if self.taught { 32 } else { 64 }])
    }

    fn batch(&self, episodes: u64) -> usize {
        let usual = if self.many_agents && !self.taught { 8192 } else { 4096 };
        self.if_settling((episodes / 200).clamp(64, 8192) as usize, usual)
    }

    /// A long run of self-play takes smaller steps. With large ones, most hidden units end up almost never active.
    fn learning_rate(&self, episodes: u64) -> Schedule {
        let rate = if episodes > 1_500_000 { 0.001 } else { 0.002 };
        self.if_settling(self.linear(rate, 0.0), self.falling(0.005, 0.002))
    }
}

settings! {
    /// `inherited` holds the shape of the policy that training starts from, if there is one.
    pub(super) struct Settings(
        table, task: &Task, run: &Circumstances, inherited: Option<Shape>, teacher: &Otherwise
    ) {
        /// the widths of the hidden layers, of the policy and of the critic
        hidden: Vec<usize> = inherited.as_ref().map_or(run.hidden(), |shape| shape.hidden.clone())
            => "those of `start`, or [64, 64]; [64, 32] with many agents and a teacher, and [128, 64, 64] in self-play of two", in WIDTHS;
        /// the most bins in which each whole number of a table's default state is also an input, one-hot
        one_hot: usize = inherited.as_ref().map_or(run.if_settling(32, 0), Shape::most_bins)
            => "that of `start`, or 0; 32 in self-play of two", in 0..=256;
        teacher: Option<toml::Value> = teacher.setting.clone(), as [Key {
            name: "teacher",
            about: "a mind that the policy imitates before it learns from rewards, or `none`",
            ..OTHERWISE
        }];
        /// `own` sees what its agent observes; `central` also sees the whole state
        critic: Critic = match run.many_agents && task.game.global_state_size() <= MOST_CENTRAL_INPUTS {
            true => Critic::Central,
            false => Critic::Own,
        } => "central with many agents and a small state, and otherwise own",
            in OneOf("critic", &[Critic::Own, Critic::Central]);
        /// about how many decisions a round plays, in whole episodes
        batch: usize = run.batch(task.episodes)
            => "4096, or 8192 with many agents and no teacher; in self-play of two, a 200th of the episodes, from 64 to 8192",
            by |node| node.whole(1..=MOST_BATCH) => format!("a whole number from {LEAST_BATCH} to {MOST_BATCH}");
        /// about how many decisions make one gradient step
        minibatch: usize = batch.min(if run.taught { 512 } else { 1024 })
            => "1024, or 512 with many agents and a teacher; at most `batch`",
            by |node| node.whole(1..=batch) => "a whole number from 1 to `batch`";
        /// how many times a round's decisions are learned from
        epochs: usize = if run.taught || run.settling { 1 } else { 2 }
            => "2, or 1 with many agents and a teacher, and in self-play of two", in 1..=1000;
        /// Adam's step: a number or a schedule
        learning_rate: Schedule = run.learning_rate(task.episodes)
            => "falls to 0 from 0.005, or 0.002 with many agents or in self-play of two (there 0.001 past 1.5 million episodes); halved by a `start` or a teacher", in RATE;
        /// the weight of the policy's entropy in its objective: a number or a schedule
        entropy: Schedule = run.if_settling(run.linear(0.1, 0.01), run.falling(0.1, 0.02))
            => "falls to 0 from 0.1, or 0.02 with many agents; in self-play of two, from 0.1 to 0.01; halved by a `start` or a teacher", in RATE;
        /// how far from 1 the ratio of an action's new chance to its old one still earns
        clip: f64 = 0.2, in 0.001..=10.0;
        /// the greatest norm of a network's gradient
        max_gradient: f64 = 0.5, in 1e-6..=1e6;
        /// what an advantage keeps of the next decision's
        lambda: f64 = run.if_settling(0.2, 0.9) => "0.9, or 0.2 in self-play of two", in 0.0..=1.0;
        /// what a reward keeps of its worth for each tick that it is away
        // A discount rewards a losing duellist for dragging the fight out, which an equilibrium would not do.
        discount: f64 = match run.settling && task.league.is_none() && !task.game.spec().bodies.is_empty() {
            true => 1.0,
            false => task.game.spec().discount,
        } => "the game's own, or 1 for a duellist against itself", in 0.0..=1.0;
        /// the weight of the game's potential in the reward; 0 learns from results alone
        shaping: f64 = 1.0, in 0.0..=100.0;
        /// the weight of the potential that an episode ends with, so that a near loss beats a rout; it fades to 0
        margin: f64 = if run.many_agents && shaping > 0.0 { 2.0 } else { 0.0 }
            => "0, or 2 with many agents and some `shaping`", in 0.0..=100.0;
        #[serde(flatten)]
        endings: Endings = Endings::read(table, task)?, as Endings::keys();
        /// the weight of the divergence from the running average of the policy, which keeps self-play from cycling
        magnet: f64 = run.if_settling(0.15, 0.0) => "0, or 0.15 in self-play of two", in 0.0..=100.0;
        /// the share of the budget over which that average forgets
        averaging: f64 = 0.02, in 0.0001..=1.0;
        /// the weight of a log barrier, which keeps every action in reach, as a multiple of `entropy`
        barrier: f64 = run.if_settling(0.2, 0.0) => "0, or 0.2 in self-play of two", in 0.0..=100.0;
        /// the probability of a random action in training, which leads to states that the policy would avoid
        tremble: f64 = run.if_settling(0.08, 0.0) => "0, or 0.08 in self-play of two", in 0.0..=0.5;
        /// in self-play, how many past policies are kept as opponents
        hall: Option<usize> = run.self_play.then_some(if table.get("hall_share").is_some() { 20 } else { 0 })
            => "0, or 20 if `hall_share` is given",
            by |node| node.whole(0..=SNAPSHOTS as usize).map(Some) => format!("a whole number from 0 to {SNAPSHOTS}");
        /// in self-play, the share of episodes against one of those
        hall_share: Option<f64> = hall.filter(|&hall| hall > 0).map(|_| 0.5) => "0.5",
            by |node| node.real(0.0..=1.0).map(Some) => "a number from 0 to 1";
        // An opponent that learns can exploit a deterministic policy, so self-play saves a stochastic one.
        /// whether the trained mind draws its actions, or takes the likeliest
        draw: bool = run.self_play => "true only in self-play", in FLAG;
        /// where gradients are computed: `cpu` or `gpu`
        device: Processor = Processor::Cpu, in Parsed("one of cpu, gpu", Processor::read);
    }
}

const RATE: Parsed<Schedule> =
    Parsed("a number from 0 to 1, or a schedule", |node| match Schedule::read(node)? {
        Schedule::Visits { .. } => Err(node.error("a network counts no visits; `inverse` goes by decisions")),
        schedule => Ok(schedule),
    });

impl Settings {
    /// Reads the settings, and checks that they agree with each other and with the task.
    pub fn new(table: &Node, task: &Task, inherited: Option<Shape>, teacher: &Otherwise) -> Result<Self> {
        let (self_play, many_agents) = (plays_itself(task), task.game.spec().agents.len() > 2);
        if let Some(stray) = table.get("hall").or(table.get("hall_share")).filter(|_| !self_play) {
            return Err(stray.error(format!("`{}` applies only with `opponent = \"self\"`", stray.key())));
        }
        let taught = many_agents && teacher.mind.is_some();
        let warm = table.get("start").is_some() || teacher.mind.is_some();
        let run = Circumstances { self_play, settling: self_play && !many_agents, many_agents, taught, warm };
        let settings @ Self { batch, hall, .. } = Self::read(table, task, &run, inherited, teacher)?;
        if let Some(node) =
            table.get("batch").filter(|_| batch < LEAST_BATCH && !table.folder().is_version_1())
        {
            return Err(node.error(format!(
                "advantages are compared within a batch, so one of {batch} would teach little or nothing; \
                 it must be at least {LEAST_BATCH}"
            )));
        }
        match table.get("hall_share").filter(|_| hall == Some(0)) {
            Some(share) => Err(share.error("there is no hall, because `hall` is 0")),
            None => Ok(settings),
        }
    }
}
