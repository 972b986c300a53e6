//! Applies the title and the method names that the user chose for a report.

use super::ReportSettings;
use crate::base::{Error, Result};
use crate::comparing::{Key, Manifest, SweepFolder};

/// The most methods that an error lists, since more would bury the message.
const MOST_LISTED: usize = 24;

impl ReportSettings {
    /// Refuses control characters in the title and the names, since they would reach the page and CSV files unescaped.
    pub(super) fn check_names(&self) -> Result<()> {
        let title = self.title.iter().map(|title| ("--title", title));
        let mut texts = title.chain(self.names.iter().map(|name| ("--name", name)));
        match texts.find(|(_, text)| text.contains(char::is_control)) {
            Some((flag, text)) => {
                Err(Error::input(format!("{flag} {text:?} has a control character; remove it")))
            }
            None => Ok(()),
        }
    }

    /// Fails unless there is a name for each of these methods, or none at all.
    pub(super) fn check_count(&self, methods: impl ExactSizeIterator<Item = String>) -> Result<()> {
        let count = methods.len();
        if self.names.is_empty() || self.names.len() == count {
            return Ok(());
        }
        Err(Error::input(format!(
            "give --name once for each of the {count} methods, not for {}; their order is: {}{}",
            self.names.len(),
            methods.take(MOST_LISTED).collect::<Vec<_>>().join("; "),
            if count > MOST_LISTED { "; and so on" } else { "" },
        )))
    }

    /// A view of the sweep with the user's title, and with the names in place of its methods' keys.
    pub(super) fn rename(&self, folder: &SweepFolder) -> Result<SweepFolder> {
        let mut renamed = folder.snapshot();
        let Manifest { title, grid, .. } = &mut renamed.manifest;
        self.title.iter().for_each(|own| title.clone_from(own));
        if !self.names.is_empty() {
            self.check_count((0..grid.methods()).map(|method| grid.method_label(method)))?;
            grid.keys.retain(|key| key.task);
            grid.keys.insert(0, Key::naming("method", self.names.iter(), grid.tasks));
        }
        Ok(renamed)
    }
}
