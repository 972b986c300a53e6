//! Studies. Each has a file of experiments to compare, and a function that tests claims against their results.

mod arena;
mod claim;
mod cliff;
mod ecosystem;
mod exploitability;
mod petri;
mod runner;
mod scripting;
mod soccer;
mod trainers;
mod werewolf;
mod wolf_matrix;

pub(crate) use claim::Claim;

use crate::base::{Result, Session, store};
use runner::StudyRunner;
use std::path::Path;

pub(crate) struct Study {
    pub name: &'static str,
    /// Whether it follows a published experiment. `reproduce all` runs only those that do.
    pub published: bool,
    pub file: &'static str,
    judge: fn(&StudyRunner) -> Result<Vec<Claim>>,
}

macro_rules! study {
    ($name:literal, $published:literal, $judge:path) => {
        Study {
            name: $name,
            published: $published,
            file: include_str!(concat!("../../../data/studies/", $name, ".toml")),
            judge: $judge,
        }
    };
}

pub(crate) const STUDIES: &[Study] = &[
    study!("cliff", true, cliff::judge),
    study!("wolf-matrix", true, wolf_matrix::judge),
    study!("littman-soccer", true, soccer::littman),
    study!("wolf-soccer", true, soccer::wolf),
    study!("werewolf", true, werewolf::judge),
    study!("dynamic-scripting", true, scripting::turning_points),
    study!("difficulty-scaling", true, scripting::scaling),
    study!("petri", true, petri::judge),
    study!("ecosystem", false, ecosystem::judge),
    study!("exploitability", false, exploitability::judge),
    study!("trainers", false, trainers::judge),
    study!("arena", false, arena::judge),
];

impl Study {
    /// Runs the study on the current rayon pool, and writes `folder`. `seeds` overrides the file's number of runs.
    pub fn run(&self, session: &Session, folder: &Path, seeds: Option<u16>) -> Result<Vec<Claim>> {
        let runner = StudyRunner::open(self, session, folder, seeds)?;
        let (_lock, path) = (runner.claim(self)?, folder.join("claims.csv"));
        // The claims are written last, so a folder that has them is finished.
        if let Some(claims) = claim::read(&path) {
            return Ok(claims);
        }
        let claims = (self.judge)(&runner)?;
        store::write(&path, claim::csv(&claims))?;
        Ok(claims)
    }
}
