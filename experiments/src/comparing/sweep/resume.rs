//! Resumes a sweep whose settings were begun under different defaults.
//!
//! A setting's folder is named by the fingerprint of its resolved values, so a changed default would orphan its runs.

use super::manifest::{Manifest, Setting};
use crate::base::{Result, Session, each};
use crate::running::{Experiment, Inherited};
use hexgym_env::input::Node;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

/// For each setting that inherits values from `folder`, those values and the manifest entry that they give.
///
/// `fresh` describes the sweep as it would be in a new folder, and `file` gives one setting's experiment file.
pub(super) fn settings(
    fresh: &Manifest,
    earlier: &Manifest,
    folder: &Path,
    file: &(dyn Fn(usize) -> Node + Sync),
    Session { registry, stop, .. }: &Session,
) -> Result<BTreeMap<usize, (Inherited, Setting)>> {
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
    let read_fresh = |setting| stop.check().and_then(|()| Ok(Experiment::read(&file(setting), registry)?));
    let kind_of = |experiment: &Experiment| experiment.resolved["trainer"]["kind"].to_string();

    // A setting that has begun inherits its stored values, if they reproduce the id that names its folder.
    let begun = each(unknown.len(), stop, |index| {
        let setting = unknown[index];
        let Some(&stored) = by_values.get(&values(fresh, setting)) else { return Ok(None) };
        let experiment = read_fresh(setting)?;
        let inherited =
            Inherited::from_folder(&folder.join(stored.folder_name()), &file(setting), &experiment);
        let inherited = inherited.map(|inherited| inherited.without("seeds")).filter(|inherited| {
            inherited.read(file(setting), registry).is_ok_and(|resumed| Setting::of(&resumed).id == stored.id)
        });
        Ok(inherited.map(|inherited| (setting, kind_of(&experiment), inherited, stored.clone())))
    })?;
    let (mut resumed, mut by_kind) = (BTreeMap::new(), HashMap::<String, Inherited>::new());
    for (setting, kind, inherited, stored) in begun.into_iter().flatten() {
        by_kind.entry(kind).or_default().gather(&inherited);
        resumed.insert(setting, (inherited, stored));
    }
    if resumed.is_empty() {
        return Ok(resumed);
    }

    // The other settings inherit from the begun ones with the same kind of trainer, so that they stay comparable.
    let rest: Vec<usize> = unknown.into_iter().filter(|setting| !resumed.contains_key(setting)).collect();
    let followers = each(rest.len(), stop, |index| {
        let (setting, experiment) = (rest[index], read_fresh(rest[index])?);
        let Some(changes) = by_kind.get(&kind_of(&experiment)) else { return Ok(None) };
        let inherited = changes.for_sibling(&file(setting), &experiment);
        let follower = inherited.read(file(setting), registry).ok();
        Ok(follower.map(|follower| (setting, (inherited, Setting::of(&follower)))))
    })?;
    resumed.extend(followers.into_iter().flatten());
    Ok(resumed)
}
