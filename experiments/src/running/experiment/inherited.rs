//! When an experiment is resumed, each key that its file leaves out takes the value stored in the output folder, and
//! not the current default. A change of defaults therefore cannot alter a run that has begun.

use super::Experiment;
use crate::base::Registry;
use hexgym_env::input::{Node, Result};
use std::path::Path;
use toml::{Table, Value};

/// The tables whose keys are inherited one by one. Any other value, such as a schedule, is inherited whole.
const SECTIONS: [&str; 3] = ["trainer", "opponent", "evaluation"];

#[derive(Clone, Default)]
pub(crate) struct Inherited {
    keys: Vec<LeftOut>,
    /// Input files that the stored experiment read and the current file does not: each name, and the path of its copy.
    copies: Vec<(String, String)>,
}

#[derive(Clone, PartialEq)]
struct LeftOut {
    /// The dotted key, such as `trainer.epsilon`.
    key: String,
    stored: Value,
    /// The value that the key would have in a new folder.
    default: Option<Value>,
}

impl Inherited {
    /// Finds what `file` inherits from `folder`, or `None` if that would change nothing. `fresh` is the experiment that
    /// `file` gives in a new folder.
    pub fn from_folder(folder: &Path, file: &Node, fresh: &Experiment) -> Option<Self> {
        let mut stored: Table = std::fs::read_to_string(folder.join("experiment.toml")).ok()?.parse().ok()?;
        let mut inherited = Self::default();
        stored.remove("programs");
        for (name, copy) in stored.remove("files").iter().filter_map(Value::as_table).flatten() {
            if fresh.resolved.get("files").is_none_or(|read| read.get(name).is_none()) {
                let copy = std::path::absolute(folder.join(copy.as_str()?)).ok()?;
                inherited.copies.push((name.clone(), copy.display().to_string()));
            }
        }
        let mut add = |key: String, stored: &Value| {
            inherited.keys.push(LeftOut {
                default: value_at(&fresh.resolved, &key).cloned(),
                key,
                stored: stored.clone(),
            })
        };
        for (name, value) in &stored {
            let given = file.get(name);
            match value.as_table().filter(|_| SECTIONS.contains(&name.as_str())) {
                Some(table) if given.is_none_or(Node::is_table) => {
                    let left_out =
                        table.iter().filter(|(key, _)| given.is_none_or(|given| given.get(key).is_none()));
                    left_out.for_each(|(key, value)| add(format!("{name}.{key}"), value));
                }
                _ if given.is_none() => add(name.clone(), value),
                _ => {}
            }
        }
        let changes_anything = inherited.changes().next().is_some();
        changes_anything.then_some(inherited)
    }

    /// The keys whose stored values are not their defaults.
    fn changes(&self) -> impl Iterator<Item = &LeftOut> + use<'_> {
        self.keys.iter().filter(|key| key.default.as_ref() != Some(&key.stored))
    }

    /// A message that names the inherited settings that differ from the current defaults, if any do.
    pub fn notice(&self, folder: &Path) -> Option<String> {
        let keys: Vec<&str> = self.changes().map(|change| change.key.as_str()).collect();
        let settings: Vec<&str> =
            keys.iter().copied().filter(|key| !["version", "seeds"].contains(key)).collect();
        let what = match (keys.contains(&"version"), settings.is_empty()) {
            (false, true) => return None,
            (true, true) => "an earlier release's defaults".to_owned(),
            (_, false) => format!("its own {}", settings.join(", ")),
        };
        Some(format!("{} goes on with {what}; for today's defaults, train in a new folder", folder.display()))
    }

    /// Reads the experiment in `file`, with the inherited values filled in.
    pub fn read(&self, mut file: Node, registry: &Registry) -> Result<Experiment> {
        for (name, copy) in &self.copies {
            file.folder().stand_in(name, copy);
        }
        for LeftOut { key, stored, .. } in &self.keys {
            file.set_stored(key, &stored.to_string(), "the output folder")?;
        }
        Experiment::read(&file, registry)
    }

    /// Forgets the stored value of one key.
    pub fn without(mut self, key: &str) -> Self {
        self.keys.retain(|left_out| left_out.key != key);
        self
    }

    /// Adds the non-default values and the file copies from `other`, skipping duplicates.
    pub fn gather(&mut self, other: &Self) {
        for change in other.changes() {
            if !self.keys.contains(change) {
                self.keys.push(change.clone());
            }
        }
        for copy in &other.copies {
            if !self.copies.contains(copy) {
                self.copies.push(copy.clone());
            }
        }
    }

    /// The values that carry over to a related experiment with no stored settings of its own. A key carries over if
    /// that experiment leaves it out and has the same default for it, since it would have stored the same value.
    pub fn for_sibling(&self, file: &Node, fresh: &Experiment) -> Self {
        let carries_over = |change: &&LeftOut| {
            let given = change.key.split('.').try_fold(file, |table, part| table.get(part));
            given.is_none() && value_at(&fresh.resolved, &change.key) == change.default.as_ref()
        };
        Self { keys: self.changes().filter(carries_over).cloned().collect(), copies: self.copies.clone() }
    }
}

fn value_at<'a>(settings: &'a Table, key: &str) -> Option<&'a Value> {
    match key.split_once('.') {
        Some((section, key)) => settings.get(section)?.get(key),
        None => settings.get(key),
    }
}

impl Experiment {
    /// Reads the experiment in `file`, taking the keys that it leaves out from the settings stored in `folder`.
    pub fn resumed(file: Node, folder: &Path, registry: &Registry) -> Result<Self> {
        if super::is_version_1(folder) {
            file.folder().read_as_version_1();
        }
        let fresh = Self::read(&file, registry)?;
        let Some(inherited) = Inherited::from_folder(folder, &file, &fresh) else { return Ok(fresh) };
        // Stored values that do not fit the file belong to another experiment. Claiming the folder reports that.
        let Ok(mut resumed) = inherited.read(file, registry) else { return Ok(fresh) };
        resumed.notice = inherited.notice(folder);
        Ok(resumed)
    }
}
