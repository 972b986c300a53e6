//! The manifest, `sweep.json`, which lists a sweep's settings and says where their runs are.

use crate::base::{Error, Result, counted, store};
use crate::comparing::{Grid, Metric};
use crate::running::{Experiment, MOST_SEEDS, read_settings, scored_against};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::Path;

pub(super) const FORMAT: &str = "hexgym-sweep";
pub(super) const VERSION: u64 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(super) format: String,
    pub(super) version: u64,
    pub title: String,
    /// A fingerprint of what all the settings share.
    pub(super) base: String,
    pub seeds: usize,
    pub fresh_seeds: usize,
    pub metric: Metric,
    /// Each rung of successive halving promotes one method in this many. Without halving, this and `rungs` are 1.
    pub halving: usize,
    pub rungs: u32,
    pub grid: Grid,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setting {
    /// The fingerprint of the setting's experiment, in hexadecimal. It names the setting's folder.
    pub id: String,
    pub episodes: u64,
    /// The number of points in a finished curve.
    pub points: usize,
    /// The evaluation opponents, in words. A version 1 manifest lacks them, so they are read from the setting's folder.
    #[serde(default)]
    pub against: String,
}

impl Setting {
    pub(super) fn of(experiment: &Experiment) -> Self {
        Self {
            id: format!("{:016x}", experiment.identity(&experiment.resolved)),
            episodes: experiment.task.episodes,
            points: experiment.evaluation.points(),
            against: experiment.evaluation.opponents_in_words(),
        }
    }

    /// The setting's folder, relative to the sweep's folder.
    pub(super) fn folder_name(&self) -> String {
        format!("runs/{}", self.id)
    }
}

impl Manifest {
    pub const FILE: &str = "sweep.json";

    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(Self::FILE);
        let mut manifest: Self = store::read_json(&path, FORMAT, VERSION)?;
        let sound = |setting: &Setting| u64::from_str_radix(&setting.id, 16).is_ok() && setting.points > 1;
        let counts = [manifest.seeds, manifest.fresh_seeds.max(1), manifest.halving, manifest.rungs as usize];
        if manifest.grid.is_sound()
            && manifest.settings.len() == manifest.grid.settings
            && manifest.settings.iter().all(sound)
            && counts.iter().all(|count| (1..=MOST_SEEDS).contains(count))
        {
            for setting in manifest.settings.iter_mut().filter(|_| manifest.version == 1) {
                let stored = read_settings(&folder.join(setting.folder_name()).join("experiment.toml"));
                setting.against = scored_against(&stored.unwrap_or_default());
            }
            return Ok(manifest);
        }
        Err(Error::input(format!("{}: it has been altered, and no longer describes a sweep", path.display())))
    }

    pub fn runs(&self) -> usize {
        self.settings.len() * self.seeds
    }

    /// The sweep's size in words, such as `18 settings × 5 seeds`.
    pub fn size(&self) -> String {
        format!("{} × {}", counted(self.settings.len(), "setting"), counted(self.seeds, "seed"))
    }

    /// Whether `earlier` is this sweep with other seeds or values, and not another sweep.
    pub(super) fn follows(&self, earlier: &Self) -> bool {
        let known: HashSet<&str> = earlier.settings.iter().map(|setting| setting.id.as_str()).collect();
        let keys =
            |manifest: &Self| manifest.grid.keys.iter().map(|key| key.name.clone()).collect::<HashSet<_>>();
        (self.base == earlier.base && keys(self) == keys(earlier))
            || self.settings.iter().any(|setting| known.contains(setting.id.as_str()))
    }

    /// The number of points on a setting's curves at the end of `rung`. The first rung is 0.
    pub fn points_at(&self, setting: usize, rung: u32) -> usize {
        let share = self.halving.saturating_pow(self.rungs - 1 - rung);
        (self.settings[setting].points - 1).div_ceil(share) + 1
    }
}
