//! The hall of fame: the past selves that a mind meets in self-play.

use hexgym_env::Seed;
use serde::{Deserialize, Serialize};

/// Past selves, oldest first, in whatever form their trainer stores them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Hall<T>(pub Vec<T>);

impl<T> Hall<T> {
    /// Adds a member. A hall that already has `most` members drops a random one instead of the oldest, so that some old
    /// strategies stay.
    pub fn admit(&mut self, member: T, most: usize, seed: Seed) {
        if self.0.len() == most {
            self.0.remove(seed.rng().below(most));
        }
        self.0.push(member);
    }
}
