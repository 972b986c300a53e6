//! Builds each setting's experiment on demand, since they may not all fit in memory at once.

use super::manifest::{Manifest, Setting};
use super::round::Round;
use super::space::{Sample, Space};
use super::{SweepFolder, resume};
use crate::base::{Error, Registry, Result};
use crate::comparing::{Grid, Metric};
use crate::running::{Experiment, Inherited};
use hexgym_env::input::{self, Node, unknown};
use std::collections::HashMap;

/// The columns that a sweep can rank by, and the key of `[evaluation]` that each needs.
const METRICS: [(&str, Option<&str>); 3] =
    [("value", None), ("exact_value", Some("exact")), ("exploitability", Some("exploitability"))];

pub(super) struct Template<'a> {
    /// The `[sweep]` table, and the rest of the file.
    pub table: Node,
    pub base: Node,
    pub space: Space,
    pub registry: &'a Registry,
    /// The values inherited from the output folder, by setting index, for the settings that were begun under other
    /// defaults.
    pub inherited: HashMap<usize, Inherited>,
    /// The same by kind of trainer. The settings that have not begun take these, so that they stay comparable.
    pub inherited_by_kind: HashMap<String, Inherited>,
    /// Whether the output folder has runs in format version 1. Every setting must then read its game as they did.
    pub is_version_1: bool,
}

impl Template<'_> {
    pub fn file(&self, grid: &Grid, setting: usize) -> Node {
        let mut file = self.base.clone();
        self.space.apply(grid, setting, &mut file);
        file.forget_files();
        if self.is_version_1 {
            file.folder().read_as_version_1();
        }
        file
    }

    pub fn experiment(&self, grid: &Grid, setting: usize) -> input::Result<Experiment> {
        let file = || self.file(grid, setting);
        if let Some(inherited) = self.inherited.get(&setting) {
            return inherited.read(file(), self.registry);
        }
        let fresh = Experiment::read(&file(), self.registry)?;
        let siblings = self.inherited_by_kind.get(&resume::kind_of(&fresh));
        let follower = siblings
            .and_then(|siblings| siblings.for_sibling(&file(), &fresh).read(file(), self.registry).ok());
        Ok(follower.unwrap_or(fresh))
    }

    /// One setting's experiment. Fails if an input file has changed since the sweep was read.
    pub fn unchanged_experiment(&self, manifest: &Manifest, setting: usize) -> Result<Experiment> {
        let experiment = self.experiment(&manifest.grid, setting)?;
        if Setting::of(&experiment).id != manifest.settings[setting].id {
            return Err(Error::Failed("a file that it reads has changed since the sweep began".to_owned()));
        }
        Ok(experiment)
    }

    /// The settings that `sample` would have, one for each task, if it were the next trial of a search.
    pub fn settings_of(&self, manifest: &mut Manifest, sample: &Sample) -> input::Result<Vec<Setting>> {
        let methods = manifest.grid.methods();
        manifest.grid.push_sample(sample);
        let setting = |(task, index): (usize, usize)| {
            let experiment = self.experiment(&manifest.grid, index)?;
            self.check_metric(&manifest.metric, &experiment)?;
            let setting = Setting::of(&experiment);
            if setting.against != manifest.settings[task].against {
                let cause = "its trials would be scored against different opponents; give them one `evaluation.opponent`";
                return Err(self.table.need("sampler")?.error(cause));
            }
            Ok(setting)
        };
        let settings = manifest.grid.settings_of(methods).enumerate().map(setting).collect();
        manifest.grid.keep_samples(methods);
        settings
    }

    /// Checks a search's first trial with each key at each of its extremes, since later trials may take any value.
    pub fn check_extremes(&self, manifest: &mut Manifest) -> input::Result<()> {
        let first: Sample = manifest.grid.method_keys().map(|key| key.values[0].clone()).collect();
        for (key, axis) in self.space.sampled().enumerate() {
            for value in axis.extremes() {
                let mut sample = first.clone();
                sample[key] = value;
                self.settings_of(manifest, &sample)?;
            }
        }
        Ok(())
    }

    /// The settings of a stored round that would come next in `folder`, or `None` if its trials are not this sweep's.
    pub fn resume_round(&mut self, stored: &Round, folder: &mut SweepFolder) -> Option<Vec<Setting>> {
        let is_in_space = |trial: &Sample| {
            self.space.sampled().zip(trial).all(|(axis, label)| axis.coordinate(label).is_some())
        };
        stored.trials.iter().all(is_in_space).then_some(())?;
        let grid = &mut folder.manifest.grid;
        let (methods, first) = (grid.methods(), grid.settings);
        stored.trials.iter().for_each(|trial| grid.push_sample(trial));
        let settings = (first..).zip(&stored.settings).map(|(index, stored)| {
            let setting = Setting::of(&self.experiment(grid, index).ok()?);
            let begun = (setting.id != stored.id)
                .then(|| resume::begun(self, grid, index, stored, &folder.path).ok()?);
            let Some((_, inherited)) = begun.flatten() else { return Some(setting) };
            self.inherited.insert(index, inherited);
            Some(stored.clone())
        });
        let settings = settings.collect();
        grid.keep_samples(methods);
        settings
    }

    pub fn check_metric(&self, metric: &Metric, experiment: &Experiment) -> input::Result<()> {
        let Some(node) = self.table.get("metric") else { return Ok(()) };
        match METRICS.iter().find(|(column, _)| *column == metric.column()) {
            None => Err(node.blame(unknown("column", metric.column(), METRICS.map(|(column, _)| column)))),
            Some((column, Some(key))) if experiment.resolved["evaluation"][key].as_bool() != Some(true) => {
                Err(node.error(format!("the curves have no `{column}`; add `{key} = true` to [evaluation]")))
            }
            Some(_) => Ok(()),
        }
    }
}
