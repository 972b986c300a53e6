//! The manifest, `sweep.json`, which lists a sweep's settings and says where their runs are.

use super::round::Round;
use super::space::MOST_SETTINGS;
use crate::base::{Error, Result, counted, store};
use crate::comparing::{Grid, Key, Metric};
use crate::running::{Experiment, MOST_SEEDS, read_settings, scored_against};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::Path;

pub(super) const FORMAT: &str = "hexgym-sweep";
pub(super) const VERSION: u64 = 3;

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
    /// Under TPE, the stored manifest has the first round of settings, and [`Round`]s add the rest.
    pub grid: Grid,
    pub settings: Vec<Setting>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
}

/// The plan of a search by TPE. Each of its trials is one method.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Search {
    /// How many trials it makes in all.
    pub samples: usize,
    /// How many it proposes at once.
    pub round: usize,
    /// How many the first round has, once duplicates are dropped.
    pub(super) first_round: usize,
    /// A fingerprint of the keys, and of the values that they can take.
    pub(super) space: String,
    /// Whether it has ended early, because it found nothing new to try.
    #[serde(skip)]
    pub(super) is_exhausted: bool,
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

    pub(super) fn is_sound(&self) -> bool {
        u64::from_str_radix(&self.id, 16).is_ok() && self.points > 1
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
        let has_first_round = |search: &Search| {
            let is_whole =
                |key: &Key| key.values.len() == search.first_round && key.stride == manifest.grid.tasks;
            search.samples <= MOST_SETTINGS
                && manifest.grid.methods() == search.first_round
                && manifest.grid.method_keys().all(is_whole)
        };
        let counts = [manifest.seeds, manifest.fresh_seeds.max(1), manifest.halving, manifest.rungs as usize];
        if manifest.grid.is_sound()
            && manifest.settings.len() == manifest.grid.settings
            && manifest.settings.iter().all(Setting::is_sound)
            && manifest.search.as_ref().is_none_or(has_first_round)
            && counts.iter().all(|count| (1..=MOST_SEEDS).contains(count))
        {
            for setting in manifest.settings.iter_mut().filter(|_| manifest.version == 1) {
                let stored = read_settings(&folder.join(setting.folder_name()).join("experiment.toml"));
                setting.against = scored_against(&stored.unwrap_or_default());
            }
            Round::add_stored(&mut manifest, folder);
            return Ok(manifest);
        }
        Err(Error::input(format!("{}: it has been altered, and no longer describes a sweep", path.display())))
    }

    /// The manifest as `sweep.json` holds it.
    pub(super) fn text(&self) -> String {
        let Some(search) = &self.search else { return store::json_line(self) };
        let mut stored = self.clone();
        stored.grid.keep_samples(search.first_round);
        stored.settings.truncate(stored.grid.settings);
        store::json_line(&stored)
    }

    /// How many more trials the sampler has yet to propose.
    pub fn trials_left(&self) -> usize {
        let search = self.search.as_ref().filter(|search| !search.is_exhausted);
        search.map_or(0, |search| search.samples.saturating_sub(self.grid.methods()))
    }

    /// How many settings the sweep has, counting those that are still to be proposed.
    pub fn planned_settings(&self) -> usize {
        self.settings.len() + self.trials_left() * self.grid.tasks
    }

    pub fn runs(&self) -> usize {
        self.planned_settings() * self.seeds
    }

    /// The most runs that can train at the same time.
    pub fn runs_at_once(&self) -> usize {
        self.search
            .as_ref()
            .map_or(usize::MAX, |search| search.round * self.grid.tasks * self.seeds)
            .min(self.runs())
    }

    /// The sweep's size in words, such as `18 settings × 5 seeds`.
    pub fn size(&self) -> String {
        format!("{} × {}", counted(self.planned_settings(), "setting"), counted(self.seeds, "seed"))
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
