//! The traits that every trainer implements.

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

/// What one round of training played.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Episodes, which count against the budget.
    pub episodes: u64,
    /// Decisions that the learner made.
    pub decisions: u64,
    /// The sum of the episodes' total rewards for the learner's faction.
    pub reward: f64,
}

impl Progress {
    /// Records a round's episodes, decisions and total reward.
    #[must_use]
    pub fn new(episodes: u64, decisions: u64, reward: f64) -> Self {
        Self { episodes, decisions, reward }
    }
}

impl std::ops::AddAssign for Progress {
    fn add_assign(&mut self, other: Self) {
        self.episodes += other.episodes;
        self.decisions += other.decisions;
        self.reward += other.reward;
    }
}

/// A trainer's settings, checked against one task.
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
pub trait Trainer: Send {
    /// The episodes that the next round will play, or 0 when no more fit in the budget.
    fn next_round(&self) -> u64;

    /// Plays and learns from one round.
    fn round(&mut self) -> Result<Progress, TrainError>;

    /// The mind so far, frozen.
    fn mind(&self) -> Arc<dyn Blueprint>;

    /// The rival's mind so far, if the task has a rival.
    fn rival_mind(&self) -> Option<Arc<dyn Blueprint>> {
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

pub(crate) fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data always encodes")
}

pub(crate) fn decode<'a, T: serde::Deserialize<'a>>(saved: &'a [u8]) -> Result<T, TrainError> {
    postcard::from_bytes(saved)
        .map_err(|cause| TrainError(format!("the saved trainer cannot be read: {cause}")))
}

/// Settings as an experiment file would give them.
pub(crate) fn to_table(settings: &impl serde::Serialize) -> toml::Table {
    toml::Table::try_from(settings).expect("settings are a table of plain values")
}
