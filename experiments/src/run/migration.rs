//! Folders that were begun under an earlier default.

use crate::Registry;
use crate::error::Result;
use crate::experiment::Experiment;
use hexgym_env::input::Node;
use std::path::Path;
use toml::Table;

/// The experiment in `file`. If it leaves `lockstep` out and `folder` began it with 1, which was the
/// default of every game before duels had lanes, it goes on with 1.
pub(crate) fn as_begun(mut file: Node, folder: &Path, registry: &Registry) -> Result<Experiment> {
    let experiment = Experiment::read(&file, registry)?;
    let lockstep = |settings: &Table| settings.get("trainer")?.get("lockstep")?.as_integer();
    let stored = std::fs::read_to_string(folder.join("experiment.toml")).unwrap_or_default();
    let begun_with = stored.parse().ok().as_ref().and_then(lockstep);
    let left_out = file.need("trainer")?.get("lockstep").is_none();
    if left_out && begun_with == Some(1) && lockstep(&experiment.resolved) > Some(1) {
        file.set("trainer.lockstep", "1", "the output folder")?;
        return Ok(Experiment::read(&file, registry)?);
    }
    Ok(experiment)
}
