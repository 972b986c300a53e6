//! The `keep` setting, which says which mind of a run is saved.

use super::selection::Selection;
use super::settings::{OneOf, settings, to_table};
use super::start::{Otherwise, Start};
use crate::{Recipe, Task, Trainer};
use hexgym_env::Seed;
use hexgym_env::input::{Node, Result};
use hexgym_minds::{Blueprint, MindFile};
use serde::Serialize;
use std::sync::Arc;

/// The facts about a trainer that are needed to divide its budget, which happens before its own settings are read.
#[derive(Clone, Copy)]
pub(crate) struct TrainerTraits {
    pub has_average: bool,
    /// Whether its mind reliably improves to the end in a league, so that choosing by the scripts would only do harm.
    pub settles: bool,
    /// Whether it compares scores from all through a run, so that its opponents must not change.
    pub needs_fixed_opponents: bool,
    /// Whether the given settings aim at an even match, in which case the strongest mind is not the one to keep.
    pub evens_match: fn(&Node) -> bool,
    /// The key, if any, that is incompatible with `otherwise` under the given settings.
    pub bars_otherwise: fn(&Node) -> Option<&str>,
}

impl TrainerTraits {
    pub const PLAIN: Self = Self {
        has_average: false,
        settles: false,
        needs_fixed_opponents: false,
        evens_match: |_| false,
        bars_otherwise: |_| Some("kind"),
    };
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Keep {
    Best,
    Last,
    Average,
}

settings! {
    pub(crate) struct KeepSetting(table, usual: Keep) {
        /// which mind is saved: the `best` on episodes of its own, the `last`, or the `average` policy of WoLF or PPO
        keep: Keep = usual => "best against fixed opponents without `scaling`, and in a league but for ppo; otherwise last, or the average if there is one",
            in OneOf("mind to keep", &[Keep::Best, Keep::Last, Keep::Average]);
    }
}

impl Keep {
    /// Reads the setting from a `[trainer]` table, or gives its default.
    pub fn read(table: &Node, task: &Task, traits: TrainerTraits) -> Result<Self> {
        let usual = match task.has_learning_opponent() && (task.league.is_none() || traits.settles) {
            true if traits.has_average => Self::Average,
            false if !(traits.evens_match)(table) => Self::Best,
            _ => Self::Last,
        };
        match (KeepSetting::read(table, usual)?.keep, table.get("keep")) {
            (Self::Best, Some(node))
                if !task.seatings.iter().any(|seating| task.has_fixed_opponent(seating)) =>
            {
                Err(node.error("the best mind is chosen against a fixed opponent, and this run has none"))
            }
            (Self::Average, Some(node)) if !traits.has_average => {
                Err(node.error("only `wolf-phc`, `werewolf` and `ppo` have an average policy"))
            }
            (keep, _) => Ok(keep),
        }
    }
}

/// Reads `keep` and `start`, holds back the episodes that selection needs, and calls `read` on a task with the
/// remaining budget to read the trainer's other settings.
pub(crate) fn recipe(
    table: &Node,
    task: &Task,
    traits: TrainerTraits,
    read: impl FnOnce(&Task) -> Result<Box<dyn Recipe>>,
) -> Result<Box<dyn Recipe>> {
    let keep = Keep::read(table, task, traits)?;
    let otherwise = Otherwise::read(table, task, (traits.bars_otherwise)(table))?.mind;
    let has_start = otherwise.is_some() || table.get("start").is_some();
    let selection = Selection::new(task, has_start).filter(|_| keep == Keep::Best).map(Arc::new);
    let held_back = selection.as_deref().map_or(0, Selection::episodes);
    let inner = read(&Task { episodes: task.episodes - held_back, held_back, ..task.clone() })?;

    let mut settings = inner.settings();
    settings.extend(table.get("start").map(|start| ("start".to_owned(), start.to_toml())));
    settings.extend(to_table(&KeepSetting { keep }));
    let mind_to_beat = match otherwise {
        _ if keep != Keep::Best => None,
        None => Start::of(table, task)?.map(|start| start.storable(task)).transpose()?,
        // An untrained table or network defers every choice to `otherwise`, so the two play alike. Use the untrained
        // one, because it is saved in the file format that users expect of this trainer.
        Some(otherwise) => {
            let untrained = inner.start(Seed::new(0)).mind();
            let is_learned = matches!(untrained.file(), Some(MindFile::Json(_)));
            Some(if is_learned { untrained } else { otherwise.storable(task)? })
        }
    };
    Ok(Box::new(Keeping { inner, settings, selection, mind_to_beat }))
}

/// Wraps a built-in trainer's recipe, and adds the selection of the best mind.
struct Keeping {
    inner: Box<dyn Recipe>,
    settings: toml::Table,
    selection: Option<Arc<Selection>>,
    /// The mind that training starts from or builds on, if there is one.
    mind_to_beat: Option<Arc<dyn Blueprint>>,
}

impl Recipe for Keeping {
    fn settings(&self) -> toml::Table {
        self.settings.clone()
    }

    fn rival_settings(&self) -> Option<toml::Table> {
        self.inner.rival_settings()
    }

    fn start(&self, seed: Seed) -> Box<dyn Trainer> {
        let inner = self.inner.start(seed);
        let Some(selection) = self.selection.clone() else { return inner };
        selection.wrap(inner, self.mind_to_beat.clone(), seed)
    }
}
