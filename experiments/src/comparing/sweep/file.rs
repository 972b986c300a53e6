//! Reads a sweep file, and checks every setting before any work starts.

use super::manifest::{self, Manifest, Setting};
use super::resume;
use super::space::Space;
use super::template::Template;
use crate::base::{Error, Result, Session, changes, each, identity};
use crate::comparing::{Grid, Metric};
use crate::running::{Experiment, MOST_SEEDS, TrainSettings, experiment};
use hexgym_env::Seed;
use hexgym_env::input::{self, Node};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

const MOST_RUNS: usize = 1_000_000;
const MOST_RUNGS: u32 = 20;
/// The default has at most this many rungs of successive halving. With more, the first would get too little training.
const MOST_DEFAULT_RUNGS: u32 = 4;

pub(crate) const BUILT_IN: &[(&str, &str)] =
    &[("first-sweep", include_str!("../../../data/experiments/first-sweep.toml"))];

/// A sweep, ready to run.
pub(crate) struct Sweep<'a> {
    pub manifest: Manifest,
    pub(super) template: Template<'a>,
}

impl<'a> Sweep<'a> {
    /// Reads the sweep that `settings` names, applies its changes, and prepares to resume from its output folder.
    pub fn open(session: &'a Session, settings: &TrainSettings) -> Result<Self> {
        let file = experiment::open_among(&settings.file, "sweep", BUILT_IN)?;
        let file = changes::changed(file, &settings.set, settings.seeds)?;
        Self::read(session, file, &settings.set, Some(&settings.out))
    }

    /// Reads a sweep and checks every setting, on the current rayon pool. `set` has the changes that were made to the
    /// file. `folder` is the output folder to resume from, if there is one.
    pub fn read(session: &'a Session, mut base: Node, set: &[String], folder: Option<&Path>) -> Result<Self> {
        let Session { registry, stop, .. } = session;
        let Some(table) = base.take("sweep") else {
            base.only(&[experiment::KEYS, &["sweep"]].concat())?;
            return Err(base
                .error("this has no [sweep] table; run one experiment with `hexgym train`")
                .into());
        };
        let seed = base.read_or("seed", 0, |node| node.whole(0..=i64::MAX as u64))?;
        // A manifest that cannot be read is reported when the folder is claimed.
        let earlier = folder.and_then(|folder| Some((folder, Manifest::open(folder).ok()?)));
        let is_version_1 = earlier.as_ref().is_some_and(|(folder, earlier)| {
            let mut folders = earlier.settings.iter().map(|setting| folder.join(setting.folder_name()));
            folders.find(|folder| folder.exists()).is_some_and(|folder| experiment::is_version_1(&folder))
        });
        let (space, grid) = Space::read(&table, &base, Seed::new(seed).named("sweep"))?;
        if !is_version_1 {
            space.check_overlap()?;
        }
        let mut changed = set.iter().filter_map(|change| Some(change.split_once('=')?.0));
        if let Some(key) = changed.find(|key| Node::key_parts(key).is_ok_and(|parts| space.sweeps(&parts))) {
            return Err(Error::input(format!(
                "--set would be ignored, because the sweep sets `{key}` itself"
            )));
        }
        if let Some((_, earlier)) = earlier.as_ref().filter(|_| base.get("seeds").is_none()) {
            base.set("seeds", &earlier.seeds.to_string(), "the output folder")?;
        }
        let (inherited, inherited_by_kind) = Default::default();
        let mut template =
            Template { table, base, space, registry, inherited, inherited_by_kind, is_version_1 };
        let first = template.experiment(&grid, 0)?;
        let mut manifest = options(&template, grid, &first)?;
        // Loading `optimal` solves its game. Do that once here, so that the threads below do not all do it at once.
        for key in
            manifest.grid.keys.iter().filter(|key| key.name.contains("opponent") || key.name == "evaluation")
        {
            if let Some(index) = key.values.iter().position(|value| value.to_string().contains("optimal")) {
                template.experiment(&manifest.grid, index * key.stride)?;
            }
        }

        let (warnings, shared_inputs) = (Mutex::new(BTreeSet::new()), Mutex::new(first.inputs.clone()));
        let settings = each(manifest.grid.settings, stop, |setting| {
            stop.check()?;
            let experiment = template.experiment(&manifest.grid, setting)?;
            template.check_metric(&manifest.metric, &experiment)?;
            warnings.lock().unwrap_or_else(PoisonError::into_inner).extend(experiment.warnings.clone());
            let also_here =
                |(copy, _): &(String, _)| experiment.inputs.iter().any(|(other, _)| other == copy);
            shared_inputs.lock().unwrap_or_else(PoisonError::into_inner).retain(also_here);
            Ok(Setting::of(&experiment))
        })?;
        manifest.settings = settings;
        let inputs = shared_inputs.into_inner().unwrap_or_else(PoisonError::into_inner);
        let programs = first.resolved.get("programs").filter(|_| !is_version_1).map(ToString::to_string);
        manifest.base = fingerprint(
            &template.base,
            inputs.iter().map(|(copy, _)| copy).chain(&programs).map(String::as_str),
        );
        let mut warnings = warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some((folder, earlier)) = &earlier {
            warnings.extend(resume::inherit(&mut template, &mut manifest, earlier, folder, stop)?);
        }
        if manifest.search.is_some() {
            template.check_extremes(&mut manifest)?;
        }
        if manifest.rungs > 1 && manifest.points_at(0, 0) == manifest.points_at(0, 1) {
            warnings.insert(
                "the first two rungs end at the same point of the curve; lower `evaluation.every`".to_owned(),
            );
        }
        session.warn(warnings);
        Ok(Self { manifest, template })
    }
}

/// Reads the options of the `[sweep]` table into a manifest that has no settings or base yet.
fn options(
    Template { table, space, .. }: &Template,
    grid: Grid,
    first: &Experiment,
) -> input::Result<Manifest> {
    let (seeds, methods) =
        (first.seeds, space.search.as_ref().map_or(grid.methods(), |search| search.samples));
    let runs = methods * grid.tasks * seeds;
    if runs > MOST_RUNS {
        return Err(table.error(format!("the sweep has {runs} runs; the limit is {MOST_RUNS}")));
    }
    let halving = table.read_or("halving", 1, |node| node.whole(2..=100usize))?;
    let enough = (2..MOST_DEFAULT_RUNGS).find(|&rungs| halving.pow(rungs) >= methods);
    let rungs = match table.get("rungs") {
        Some(node) if halving == 1 => {
            return Err(node.error("rungs belong to successive halving; add `halving = 3`"));
        }
        Some(node) => node.whole(2..=MOST_RUNGS)?,
        None if halving == 1 => 1,
        None => enough.unwrap_or(MOST_DEFAULT_RUNGS),
    };
    let fresh_seeds = table
        .read_or("fresh_seeds", if methods > 1 { seeds } else { 0 }, |node| node.whole(0..=MOST_SEEDS))?;
    let metric = table.read_or("metric", Metric::default(), |node| Ok(node.text()?.to_owned().into()))?;
    let names: Vec<&str> = grid.keys.iter().map(|key| key.name.as_str()).collect();
    let game = experiment::scored_in(&first.resolved)
        .filter(|_| !names.contains(&"game") && !names.contains(&"evaluation.game"));
    let place = game.map_or(String::new(), |game| format!(" in {game}"));
    Ok(Manifest {
        format: manifest::FORMAT.to_owned(),
        version: manifest::VERSION,
        title: format!("Sweep of {}{place}", names.join(", ")),
        base: String::new(),
        seeds,
        fresh_seeds,
        metric,
        halving,
        rungs,
        grid,
        settings: Vec::new(),
        search: space.search.clone(),
    })
}

/// A fingerprint of what all the settings share, apart from `seeds`. The order of the keys does not affect it.
fn fingerprint<'a>(base: &Node, inputs: impl Iterator<Item = &'a str>) -> String {
    let mut base = base.clone();
    base.take("seeds");
    identity::hex(format!("{}{}", changes::sorted(&base), inputs.collect::<String>()))
}
