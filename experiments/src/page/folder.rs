//! The folder that a page and its files go in.

use super::{Rendered, Section};
use crate::error::Result;
use crate::store::{self, Lock, refusal};
use html_escape::encode_safe;
use std::path::Path;

const PAGE: &str = "index.html";
const MARKDOWN: &str = "report.md";
/// The page lists its files after this, so that the next page knows which it may replace.
const LIST: &str = "<meta name=\"files\" content=\"";

/// A folder that holds an earlier page of the same command, or nothing that a page would replace.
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
        let page = std::fs::read_to_string(path.join(PAGE)).ok().filter(|page| page.contains(&mark));
        let names = path
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().display().to_string());
        let mut present: Vec<String> = names.collect();
        present.retain(|name| {
            name == MARKDOWN || [".html", ".csv", ".svg", ".tex"].iter().any(|ending| name.ends_with(ending))
        });
        if let Some(name) = present.iter().min().filter(|_| page.is_none()) {
            return Err(foreign(path, name));
        }
        let listed =
            page.as_deref().and_then(|page| page.split_once(LIST)?.1.split('"').next()).unwrap_or_default();
        present.retain(|name| listed.split(' ').any(|listed| listed == name));
        Ok(Self { path, mark, earlier_files: present, _lock: Lock::take(path)? })
    }

    pub fn write(&self, sections: &[Section]) -> Result<()> {
        let Rendered { html, markdown, mut files } = Rendered::of(sections);
        files.push((MARKDOWN.to_owned(), format!("{}\n", markdown.trim_end()).into()));
        let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
        let is_anothers = |name: &&&str| {
            self.path.join(name).exists() && !self.earlier_files.iter().any(|ours| ours == *name)
        };
        if let Some(name) = names.iter().find(is_anothers) {
            return Err(foreign(self.path, name));
        }
        // A table of failures that have since been mended would mislead.
        let mut outdated = self.earlier_files.iter().filter(|name| !names.contains(&name.as_str()));
        outdated.try_for_each(|name| store::remove(&self.path.join(name)))?;
        let (mark, title, style) = (&self.mark, encode_safe(&sections[0].title), include_str!("style.css"));
        let page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{mark}\n{LIST}{}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n{html}</html>\n",
            names.join(" ")
        );
        // The page goes first, because it marks the rest as ours.
        store::write(&self.path.join(PAGE), page)?;
        files.iter().try_for_each(|(name, contents)| store::write(&self.path.join(name), contents))
    }

    pub fn page(&self) -> String {
        self.path.join(PAGE).display().to_string()
    }
}

fn foreign(folder: &Path, name: &str) -> crate::Error {
    refusal(folder, &format!("already holds a {name} from something else"))
}
