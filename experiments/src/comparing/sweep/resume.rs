//! Resumes a sweep whose settings were begun under different defaults.
//!
//! A setting's folder is named by the fingerprint of its resolved values, so a changed default would orphan its runs.

use super::manifest::{Manifest, Setting};
use super::template::Template;
use crate::base::{Result, Stop, each};
use crate::comparing::Grid;
use crate::running::{Experiment, Inherited};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// Has `template` inherit the values that `folder` has stored, and updates the settings that this changes. Returns a
/// notice about each difference from the current defaults.
///
/// `fresh` describes the sweep as it would be in a new folder, and `earlier` is the folder's own manifest.
pub(super) fn inherit(
    template: &mut Template,
    fresh: &mut Manifest,
    earlier: &Manifest,
    folder: &Path,
    stop: &Stop,
) -> Result<Vec<String>> {
    let known: HashSet<&str> = earlier.settings.iter().map(|setting| setting.id.as_str()).collect();
    let unknown: Vec<usize> = (0..fresh.settings.len())
        .filter(|&setting| !known.contains(fresh.settings[setting].id.as_str()))
        .collect();
    let values = |manifest: &Manifest, setting: usize| {
        let mut assignments = manifest.grid.assignments(setting);
        assignments.sort();
        assignments
    };
    let by_values: HashMap<_, _> = earlier
        .settings
        .iter()
        .enumerate()
        .map(|(index, setting)| (values(earlier, index), setting))
        .collect();
    let found = each(unknown.len(), stop, |index| {
        let setting = unknown[index];
        let Some(&stored) = by_values.get(&values(fresh, setting)) else { return Ok(None) };
        stop.check()?;
        Ok(begun(template, &fresh.grid, setting, stored, folder)?.map(|found| (setting, stored, found)))
    })?;
    let mut notices = Vec::new();
    for (setting, stored, (kind, inherited)) in found.into_iter().flatten() {
        notices.extend(inherited.notice(folder));
        template.inherited_by_kind.entry(kind).or_default().gather(&inherited);
        template.inherited.insert(setting, inherited);
        fresh.settings[setting] = stored.clone();
    }
    if !template.inherited.is_empty() {
        let rest: Vec<usize> =
            (0..fresh.settings.len()).filter(|setting| !template.inherited.contains_key(setting)).collect();
        let follow = |index: usize| {
            let setting = rest[index];
            let is_known = known.contains(fresh.settings[setting].id.as_str());
            stop.check()?;
            Ok((!is_known)
                .then(|| template.experiment(&fresh.grid, setting))
                .transpose()?
                .map(|own| Setting::of(&own)))
        };
        for (setting, followed) in rest.iter().zip(each(rest.len(), stop, follow)?) {
            match followed {
                Some(followed) => fresh.settings[*setting] = followed,
                // The folder has this setting under the current defaults, so it inherits nothing.
                None => _ = template.inherited.insert(*setting, Inherited::default()),
            }
        }
    }
    Ok(notices)
}

/// The kind of trainer of a setting that `folder` has begun as `stored`, and the values that it inherits. It is `None`
/// unless they reproduce the id that names its folder.
pub(super) fn begun(
    template: &Template,
    grid: &Grid,
    setting: usize,
    stored: &Setting,
    folder: &Path,
) -> Result<Option<(String, Inherited)>> {
    let file = || template.file(grid, setting);
    let fresh = Experiment::read(&file(), template.registry)?;
    let inherited = Inherited::from_folder(&folder.join(stored.folder_name()), &file(), &fresh);
    let inherited = inherited.map(|inherited| inherited.without("seeds")).filter(|inherited| {
        inherited.read(file(), template.registry).is_ok_and(|resumed| Setting::of(&resumed).id == stored.id)
    });
    Ok(inherited.map(|inherited| (kind_of(&fresh), inherited)))
}

pub(super) fn kind_of(experiment: &Experiment) -> String {
    experiment.resolved["trainer"]["kind"].to_string()
}
