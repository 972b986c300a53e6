//! Audits, which look for the ways in which a mind can be beaten, or a scenario won without skill.

mod auditor;
mod folder;
mod game;
mod mind;
mod skills;

pub use game::{GameAudit, NamedResult, SeatCheck, audit_game};
pub use mind::{Exploiter, MindAudit, WorstCase, audit_mind};
pub use skills::SkillUse;

use crate::stats;
use hexgym_env::gym::Tally;
use serde::Serialize;
use std::path::PathBuf;

/// What [`audit_mind`] and [`audit_game`] examine, and how hard.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AuditSettings {
    /// A game's name, such as `arena-5v5+test`, or its file.
    pub game: String,
    /// The episodes of training for all the audit's minds together. The default depends on the length of the game.
    pub budget: Option<u64>,
    /// The episodes of each match. The default depends on the length of the game.
    pub episodes: Option<u64>,
    /// The same seed gives the same audit.
    pub seed: u64,
    /// The faction that an audited mind plays. It defaults to the first, unless the mind was trained for another.
    pub seat: Option<String>,
    /// Further opponents for an audited mind's panel.
    pub against: Vec<String>,
    /// Changes to bodies, such as `body.brute.hp=31`.
    pub set: Vec<String>,
    /// The folder to write. It defaults to one in `audits` that is named after these settings and their files.
    pub out: Option<PathBuf>,
}

impl AuditSettings {
    /// Settings for an audit in `game`, with every default.
    #[must_use]
    pub fn new(game: &str) -> Self {
        Self { game: game.to_owned(), ..Self::default() }
    }
}

/// One side's results in a match.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MatchResult {
    /// Who played every other faction.
    pub opponent: String,
    /// Episodes won.
    pub wins: u64,
    /// Episodes drawn, whether by the rules or by a cut-off.
    pub draws: u64,
    /// Episodes lost.
    pub losses: u64,
    /// The mean reward of an episode.
    pub value: f64,
    /// The 95% confidence interval of `value`.
    pub value_interval: [f64; 2],
}

impl MatchResult {
    fn new(opponent: &str, tally: &Tally) -> Self {
        let (Tally { wins, draws, losses, .. }, value) = (*tally, stats::value(tally));
        let opponent = opponent.to_owned();
        Self { opponent, wins, draws, losses, value: value.value, value_interval: [value.low, value.high] }
    }

    /// The number of episodes played.
    #[must_use]
    pub fn episodes(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// The interval of the value, or the value itself if every episode gave the same reward.
    fn bounds(&self) -> [f64; 2] {
        self.value_interval.map(|bound| if bound.is_nan() { self.value } else { bound })
    }

    /// Whether `count` is more than `share` of the episodes, beyond sampling error.
    fn exceeds(&self, count: u64, share: f64) -> bool {
        stats::share(count, self.episodes()).low > share
    }

    pub(crate) fn percent(&self, count: u64) -> String {
        format!("{:.1}%", 100.0 * count as f64 / self.episodes() as f64)
    }
}

/// A fault that an audit found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AuditFinding {
    /// For a mind: `stalls`, `beaten` or `exploitable`. For a game: `seat_bias`, `stalemate`, `hiding`, `blind` or
    /// `unused_action`.
    pub kind: &'static str,
    /// The fault, in a sentence.
    pub message: String,
}
