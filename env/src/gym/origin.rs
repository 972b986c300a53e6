//! Which episode an environment is playing.

use super::GymError;
use crate::Seed;

/// Identifies an episode by its seed and its number under that seed.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Origin {
    pub seed: u64,
    pub episode: u64,
}

/// The default is the episode before the first of seed 0, so that a first reset without a seed starts that one.
impl Default for Origin {
    fn default() -> Self {
        Self { seed: 0, episode: u64::MAX }
    }
}

impl Origin {
    /// How many episodes in a row may end before the caller's first decision.
    pub const MOST_EMPTY_EPISODES: usize = 1000;

    /// The first episode of `seed` or, without one, the episode after this.
    #[inline]
    #[must_use]
    pub fn next(self, seed: Option<u64>) -> Self {
        seed.map_or(Self { episode: self.episode.wrapping_add(1), ..self }, |seed| Self { seed, episode: 0 })
    }

    /// The seed of the episode's random streams.
    #[inline]
    #[must_use]
    pub fn seed(self) -> Seed {
        Seed::new(self.seed).child(self.episode)
    }

    /// Calls `start` on this episode and the following ones, until it returns true because the caller has a decision.
    pub fn skip_empty(&mut self, mut start: impl FnMut(Self) -> bool) -> Result<(), GymError> {
        for _ in 0..Self::MOST_EMPTY_EPISODES {
            if start(*self) {
                return Ok(());
            }
            *self = self.next(None);
        }
        Err(GymError::Seats)
    }
}
