//! The folder of an audit. Its `audit.json` names the question from the start, and holds the answer at the end.

use crate::base::{Claim, Lock, Result, refusal, store};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::{Path, PathBuf};

const FILE: &str = "audit.json";
const FORMAT: &str = "hexgym-audit";
const VERSION: u64 = 1;
pub(super) const REPLAY: &str = "worst-case.json";
pub(super) const TRAINED: &str = "trained";

#[derive(Deserialize)]
struct Stored {
    question: String,
}

pub(super) struct AuditFolder {
    pub path: PathBuf,
    /// A fingerprint of the audit's settings and of its input files.
    question: String,
    _lock: Lock,
}

impl AuditFolder {
    pub fn claim(out: Option<&Path>, question: String) -> Result<Self> {
        let path = out.map_or_else(|| Path::new("audits").join(&question[..8]), Path::to_owned);
        let file = path.join(FILE);
        let earlier = || match file
            .is_file()
            .then(|| store::read_json::<Stored>(&file, FORMAT, VERSION))
            .transpose()?
        {
            Some(stored) if stored.question != question => {
                Err(refusal(&path, "holds an audit with other settings, or of files that have changed since"))
            }
            stored => Ok(stored),
        };
        let is_in_the_way = |name: &str| [REPLAY, TRAINED, "experiment.toml"].contains(&name);
        let (lock, stored) =
            Claim { folder: &path, earlier: &earlier, is_in_the_way: &is_in_the_way }.take()?;
        let folder = Self { path, question, _lock: lock };
        if stored.is_none() {
            folder.record(&())?;
        }
        Ok(folder)
    }

    pub fn record(&self, result: &impl Serialize) -> Result<()> {
        let stored =
            json!({"format": FORMAT, "version": VERSION, "question": self.question, "result": result});
        store::write(&self.path.join(FILE), store::json_line(&stored))
    }
}
