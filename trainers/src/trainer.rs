//! The traits that every trainer implements.

use crate::{Archive, Pace};
use hexgym_env::Seed;
use hexgym_env::input::InputError;
use hexgym_minds::Blueprint;
use std::sync::Arc;

/// Why a trainer cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TrainError(pub String);

impl From<InputError> for TrainError {
    fn from(error: InputError) -> Self {
        Self(error.to_string())
    }
}

/// The totals of one round of training.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Episodes, which count against the budget.
    pub episodes: u64,
    /// Decisions that the learner made.
    pub decisions: u64,
    /// The sum of the episodes' total rewards for the learner's faction.
    pub reward: f64,
    /// How many of the `episodes` served a league and not the learner. They add nothing to `reward`.
    #[doc(hidden)]
    pub aside: u64,
}

impl Progress {
    /// Records a round's episodes, decisions and total reward.
    #[must_use]
    pub fn new(episodes: u64, decisions: u64, reward: f64) -> Self {
        Self { episodes, decisions, reward, aside: 0 }
    }

    pub(crate) fn aside(episodes: u64) -> Self {
        Self { episodes, aside: episodes, ..Self::default() }
    }
}

impl std::ops::AddAssign for Progress {
    fn add_assign(&mut self, other: Self) {
        self.episodes += other.episodes;
        self.decisions += other.decisions;
        self.reward += other.reward;
        self.aside += other.aside;
    }
}

/// A trainer's settings, checked against one task.
#[doc(alias = "trainer config", alias = "hyperparameters")]
pub trait Recipe: Send + Sync {
    /// Every setting but `kind`, with defaults filled in, as an experiment file would give them.
    fn settings(&self) -> toml::Table;

    /// The rival's settings in the same form, if the task has a rival.
    fn rival_settings(&self) -> Option<toml::Table> {
        None
    }

    /// A trainer that has learned nothing yet. All its randomness comes from branches of `seed`.
    fn start(&self, seed: Seed) -> Box<dyn Trainer>;
}

/// One run of training. No random generator outlives a round, so a saved trainer resumes exactly.
///
/// # Example
///
/// This trainer tries one action in each round, and keeps the one that scored best. A [`Recipe`] that starts it
/// would make it available to experiments, as `examples/nim` shows.
///
/// ```
/// use hexgym_env::input::Folder;
/// use hexgym_env::{Game, Seed, games};
/// use hexgym_minds::{Blueprint, lineup};
/// use hexgym_trainers::{Player, Progress, Task, TrainError, Trainer, evaluate};
/// use std::sync::Arc;
///
/// const TRIALS: u64 = 100;
///
/// struct TryEach {
///     task: Task,
///     seed: Seed,
///     /// The mean reward of each action that has been tried.
///     values: Vec<f64>,
/// }
///
/// impl TryEach {
///     fn always(&self, action: usize) -> Arc<dyn Blueprint> {
///         let name = format!("prefer:{}", self.task.game.spec().roles[0].actions[action]);
///         self.task.minds.load(&name, &Folder::default(), None).expect("the game has this action")
///     }
/// }
///
/// impl Trainer for TryEach {
///     fn next_round(&self) -> u64 {
///         if self.values.len() < self.task.game.spec().roles[0].actions.len() { TRIALS } else { 0 }
///     }
///
///     fn round(&mut self) -> Result<Progress, TrainError> {
///         let (task, action) = (&self.task, self.values.len());
///         let minds = task.lineup(&task.seatings[0], &*self.always(action))?;
///         let seed = self.seed.child(action as u64);
///         let tally = evaluate(&task.game, &minds, task.faction, seed, 0..TRIALS, &|_| true).unwrap();
///         self.values.push(tally.value());
///         Ok(Progress::new(TRIALS, TRIALS, tally.reward))
///     }
///
///     fn mind(&self) -> Arc<dyn Blueprint> {
///         let best = (0..self.values.len()).max_by(|&a, &b| self.values[a].total_cmp(&self.values[b]));
///         self.always(best.unwrap_or(0))
///     }
///
///     fn save(&self) -> Vec<u8> {
///         self.values.iter().flat_map(|value| value.to_le_bytes()).collect()
///     }
///
///     fn load(&mut self, saved: &[u8]) -> Result<(), TrainError> {
///         self.values = saved.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
///         Ok(())
///     }
/// }
///
/// let game = games::load("rock-paper-scissors")?;
/// let rock = lineup(&game, &["random", "prefer:rock"])?.remove(1);
/// let task = Task::new(game, 0, vec![vec![Player::Learner, Player::Fixed(rock)]], 3 * TRIALS);
/// let mut trainer = TryEach { task, seed: Seed::new(0), values: Vec::new() };
/// while trainer.next_round() > 0 {
///     trainer.round()?;
/// }
/// assert_eq!(trainer.mind().actions(), ["paper"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Trainer: Send {
    /// The episodes that the next round will play, or 0 when no more fit in the budget.
    fn next_round(&self) -> u64;

    /// With a budget in steps, says how far the run has come. It is called before each `next_round`, so it is not saved.
    #[doc(hidden)]
    fn set_pace(&mut self, _pace: Pace) {}

    /// Plays and learns from one round.
    fn round(&mut self) -> Result<Progress, TrainError>;

    /// A snapshot of the mind as it has been trained so far.
    fn mind(&self) -> Arc<dyn Blueprint>;

    /// The rival's mind so far, if the task has a rival.
    fn rival_mind(&self) -> Option<Arc<dyn Blueprint>> {
        None
    }

    /// The minds of many styles that a quality-diversity trainer has found, once its budget is spent.
    fn archive(&self) -> Option<Archive> {
        None
    }

    /// Extra columns for the learning curve, as names and values. The names never change during a run.
    fn figures(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Serialises all the state that [`load`](Self::load) needs.
    fn save(&self) -> Vec<u8>;

    /// Resumes from the state that a trainer with the same recipe and seed saved.
    fn load(&mut self, saved: &[u8]) -> Result<(), TrainError>;
}
