//! The `[trainer]` table of `ppo`.

use super::backprop::Processor;
use crate::arena::plays_itself;
use crate::schedule::Schedule;
use crate::start::Otherwise;
use crate::{Setting, Task};
use hexgym_env::Game;
use hexgym_env::input::{Node, Result};
use serde::Serialize;

pub(super) const ALL: &[Setting] = &[
    ("hidden", "the widths of the hidden layers, of the policy and of the critic"),
    ("teacher", "a mind that the policy imitates before it learns from rewards, or `none`"),
    ("critic", "`own` sees what its agent observes; `central` also sees the whole state"),
    ("batch", "about how many decisions a round plays, in whole episodes"),
    ("minibatch", "about how many decisions make one gradient step"),
    ("epochs", "how many times a round's decisions are learned from"),
    ("learning_rate", "Adam's step: a number or a schedule"),
    ("entropy", "the weight of the policy's entropy in its objective: a number or a schedule"),
    ("clip", "how far from 1 the ratio of an action's new chance to its old one still earns"),
    ("max_gradient", "the greatest norm of a network's gradient"),
    ("lambda", "what an advantage keeps of the next decision's"),
    ("discount", "what a reward keeps of its worth for each tick that it is away"),
    ("shaping", "the weight of the game's potential in the reward; 0 learns from results alone"),
    (
        "margin",
        "the weight of the potential that an episode ends with, so that a near loss beats a rout; it fades to 0",
    ),
    ("stall", "what an episode that never ends is worth"),
    ("hall", "in self-play, how many past policies are kept as opponents"),
    ("hall_share", "in self-play, the share of episodes against one of those"),
    ("draw", "whether the trained mind draws its actions, or takes the likeliest"),
    ("device", "where gradients are computed: `cpu` or `gpu`"),
];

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

#[derive(Serialize)]
pub(super) struct Settings {
    pub hidden: Vec<usize>,
    pub teacher: Option<toml::Value>,
    pub critic: Critic,
    pub batch: usize,
    pub minibatch: usize,
    pub epochs: usize,
    pub learning_rate: Schedule,
    pub entropy: Schedule,
    pub clip: f64,
    pub max_gradient: f64,
    pub lambda: f64,
    pub discount: f64,
    pub shaping: f64,
    pub margin: f64,
    pub stall: f64,
    /// How many past policies are kept as opponents. This and `hall_share` are `None` without self-play.
    pub hall: Option<usize>,
    pub hall_share: Option<f64>,
    pub draw: bool,
    pub device: Processor,
}

impl Settings {
    /// Reads the settings. `inherited` holds the hidden widths of the policy that training starts from, if there is
    /// one.
    pub fn read(
        table: &Node,
        task: &Task,
        inherited: Option<Vec<usize>>,
        teacher: &Otherwise,
    ) -> Result<Self> {
        let (spec, self_play) = (task.game.spec(), plays_itself(task));
        if let Some(stray) = table.get("hall").or(table.get("hall_share")).filter(|_| !self_play) {
            return Err(stray.error(format!("`{}` applies only with `opponent = \"self\"`", stray.key())));
        }
        let real = |key, default, range| table.read_or(key, default, |node| node.real(range));
        let count = |key, default, most| table.read_or(key, default, |node| node.whole(1..=most));
        // A warm start needs less exploration, and large steps would undo it, so halve the learning rate and entropy.
        let share = if table.get("start").is_some() || teacher.mind.is_some() { 0.5 } else { 1.0 };
        let falling = |key, from: f64| {
            table.read_or(key, Schedule::Linear { from: share * from, to: 0.0, until: 1.0 }, rate)
        };
        let widths = |node: &Node| node.one_or_many().iter().map(|width| width.whole(1..=4096)).collect();
        let critic =
            |node: &Node| Ok([Critic::Own, Critic::Central][node.one_of("critic", &["own", "central"])?]);
        // A duel converges early on one tactic unless it explores for long. With many agents, each has little effect
        // on the result, and early battles are all lost, so only their margins tell them apart.
        let crowd = spec.agents.len() > 2;
        let central = crowd && task.game.global_state_size() <= MOST_CENTRAL_INPUTS;
        // With a teacher, many small minibatches help more than a second epoch does.
        let taught = crowd && teacher.mind.is_some();
        let batch = count("batch", if crowd && !taught { 8192 } else { 4096 }, MOST_BATCH)?;
        let minibatch = count("minibatch", batch.min(if taught { 512 } else { 1024 }), batch)?;
        if let Some(node) =
            table.get("batch").filter(|_| batch < LEAST_BATCH && !table.folder().is_version_1())
        {
            return Err(node.error(format!(
                "advantages are compared within a batch, so one of {batch} would teach little or nothing; \
                 it must be at least {LEAST_BATCH}"
            )));
        }
        let shaping = real("shaping", 1.0, 0.0..=100.0)?;
        let hall = table.read_or("hall", 20, |node| node.whole(0..=super::SNAPSHOTS as usize))?;
        if let Some(share) = table.get("hall_share").filter(|_| hall == 0) {
            return Err(share.error("there is no hall, because `hall` is 0"));
        }
        Ok(Self {
            hidden: table.read_or(
                "hidden",
                inherited.unwrap_or(vec![64, if taught { 32 } else { 64 }]),
                widths,
            )?,
            teacher: teacher.setting.clone(),
            critic: table.read_or("critic", if central { Critic::Central } else { Critic::Own }, critic)?,
            batch,
            minibatch,
            epochs: count("epochs", if taught { 1 } else { 2 }, 1000)?,
            learning_rate: falling("learning_rate", if crowd { 0.002 } else { 0.005 })?,
            entropy: falling("entropy", if crowd { 0.02 } else { 0.1 })?,
            clip: real("clip", 0.2, 0.001..=10.0)?,
            max_gradient: real("max_gradient", 0.5, 1e-6..=1e6)?,
            lambda: real("lambda", 0.9, 0.0..=1.0)?,
            discount: real("discount", spec.discount, 0.0..=1.0)?,
            shaping,
            margin: real("margin", if crowd && shaping > 0.0 { 2.0 } else { 0.0 }, 0.0..=100.0)?,
            stall: task.read_stall(table)?,
            hall: self_play.then_some(hall),
            hall_share: (self_play && hall > 0).then_some(real("hall_share", 0.5, 0.0..=1.0)?),
            // An opponent that learns can exploit a deterministic policy, so self-play saves a stochastic one.
            draw: table.read_or("draw", self_play, Node::flag)?,
            device: table.read_or("device", Processor::Cpu, Processor::read)?,
        })
    }
}

fn rate(node: &Node) -> Result<Schedule> {
    match Schedule::read(node)? {
        Schedule::Visits { .. } => Err(node.error("a network counts no visits; `inverse` goes by decisions")),
        schedule => Ok(schedule),
    }
}
