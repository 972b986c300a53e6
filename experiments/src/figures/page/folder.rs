//! The folder that a page and its files go in.

use super::{Rendered, Section};
use crate::base::{Claim, Lock, Result, store};
use html_escape::encode_safe;
use std::path::{Path, PathBuf};

const PAGE: &str = "index.html";
const MARKDOWN: &str = "report.md";
/// The start of the tag in which a page lists its files, so that the next page knows which it may replace.
const LIST: &str = "<meta name=\"files\" content=\"";

/// A locked output folder. It holds either an earlier page from the same command, or no file that a page would replace.
pub(crate) struct PageFolder<'a> {
    path: &'a Path,
    /// The line of the page that says which command wrote it.
    mark: String,
    earlier_files: Vec<String>,
    _lock: Lock,
}

impl<'a> PageFolder<'a> {
    pub fn claim(path: &'a Path, command: &str) -> Result<Self> {
        let mark = format!("<meta name=\"generator\" content=\"hexgym {command}\">");
        let earlier = || {
            let page = Some(path.join(PAGE)).filter(|page| page.is_file());
            Ok(page.and_then(|page| std::fs::read_to_string(page).ok()).filter(|page| page.contains(&mark)))
        };
        let (lock, page) =
            Claim { folder: path, earlier: &earlier, is_in_the_way: &could_be_listed }.take()?;
        let listed =
            page.as_deref().and_then(|page| page.split_once(LIST)?.1.split('"').next()).unwrap_or_default();
        let is_here = |name: &&str| could_be_listed(name) && !name.contains(std::path::is_separator);
        Ok(Self {
            path,
            mark,
            earlier_files: listed.split(' ').filter(is_here).map(str::to_owned).collect(),
            _lock: lock,
        })
    }

    pub fn write(&self, sections: &[Section]) -> Result<()> {
        let Rendered { html, markdown, mut files } = Rendered::of(sections);
        files.push((MARKDOWN.to_owned(), format!("{}\n", markdown.trim_end()).into()));
        let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
        let is_anothers = |name: &&&str| {
            self.path.join(name).symlink_metadata().is_ok()
                && !self.earlier_files.iter().any(|ours| ours == *name)
        };
        if let Some(name) = names.iter().find(is_anothers) {
            return Err(store::foreign(self.path, name));
        }
        // Remove the earlier page's other files: a table of failures that have since been fixed would mislead.
        let mut outdated = self.earlier_files.iter().filter(|name| !names.contains(&name.as_str()));
        outdated.try_for_each(|name| store::remove(&self.path.join(name)))?;
        let (mark, title, style) = (&self.mark, encode_safe(&sections[0].title), include_str!("style.css"));
        let page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{mark}\n{LIST}{}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n{html}</html>\n",
            names.join(" ")
        );
        // Write the page first, because its list of files is what lets a later command replace them.
        store::write(&self.path.join(PAGE), page)?;
        files.iter().try_for_each(|(name, contents)| store::write(&self.path.join(name), contents))
    }
}

/// The path of the page in a folder.
pub(crate) fn page_in(folder: &Path) -> PathBuf {
    folder.join(PAGE)
}

fn could_be_listed(name: &str) -> bool {
    name == MARKDOWN || [".html", ".csv", ".svg", ".tex"].iter().any(|ending| name.ends_with(ending))
}
