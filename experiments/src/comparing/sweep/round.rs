//! The files in `rounds`, each of which records the trials that TPE proposed in one round after the first.
//!
//! They let a report find the runs, and let a sweep resume under a release whose sampler would propose others. Each
//! names the fingerprint of the one before, so those that a changed sweep has left behind are not mistaken for its own.

use super::manifest::{Manifest, Setting};
use super::space::Sample;
use crate::base::{Result, identity, store};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub(super) const FOLDER: &str = "rounds";
const FORMAT: &str = "hexgym-round";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Round {
    format: String,
    version: u64,
    /// The round's number, where the manifest's own is 1.
    number: usize,
    /// A fingerprint of the round before.
    after: String,
    /// A fingerprint of the scores of the round before, from which this one was proposed.
    pub scores: String,
    /// The values of each trial. The list is empty if there was nothing new to try.
    pub trials: Vec<Sample>,
    /// Each trial's setting in each task.
    pub settings: Vec<Setting>,
}

impl Round {
    /// The second round of this sweep, with no trials yet.
    pub fn second(manifest: &Manifest) -> Self {
        // Neither count changes what is proposed, so a finished search can be made longer.
        let mut plan = Manifest { fresh_seeds: 0, ..manifest.clone() };
        plan.search.iter_mut().for_each(|search| search.samples = 0);
        Self::empty(2, &plan.text())
    }

    /// The round after this one, with no trials yet.
    pub fn next(&self) -> Self {
        Self::empty(self.number + 1, &store::json_line(self))
    }

    fn empty(number: usize, before: &str) -> Self {
        let (scores, trials, settings) = Default::default();
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            number,
            after: identity::hex(before),
            scores,
            trials,
            settings,
        }
    }

    fn path(&self, folder: &Path) -> PathBuf {
        folder.join(FOLDER).join(format!("{}.json", self.number))
    }

    /// What `folder` has stored for this round, if that is whole and follows the same round.
    pub fn stored(&self, manifest: &Manifest, folder: &Path) -> Option<Self> {
        let stored: Self = store::read_json(&self.path(folder), FORMAT, VERSION).ok()?;
        let is_whole = stored.settings.len() == stored.trials.len() * manifest.grid.tasks
            && stored.settings.iter().all(Setting::is_sound)
            && stored.trials.iter().all(|trial| trial.len() == manifest.grid.method_keys().count());
        (is_whole && stored.number == self.number && stored.after == self.after).then_some(stored)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        store::write(&self.path(folder), store::json_line(self))
    }

    /// Adds as many of the trials to `manifest` as it still lacks.
    pub fn add_to(&self, manifest: &mut Manifest) {
        let count = self.trials.len().min(manifest.trials_left());
        self.trials[..count].iter().for_each(|trial| manifest.grid.push_sample(trial));
        manifest.settings.extend_from_slice(&self.settings[..count * manifest.grid.tasks]);
        manifest.search.iter_mut().for_each(|search| search.is_exhausted = self.trials.is_empty());
    }

    /// Adds the rounds that `folder` has stored to a manifest that has only its first.
    pub fn add_stored(manifest: &mut Manifest, folder: &Path) {
        let mut next = (manifest.trials_left() > 0).then(|| Self::second(manifest));
        while let Some(round) =
            next.filter(|_| manifest.trials_left() > 0).and_then(|next| next.stored(manifest, folder))
        {
            round.add_to(manifest);
            next = Some(round.next());
        }
    }
}
