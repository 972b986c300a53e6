//! Figures and tables, written as files for a paper, as Markdown, and as one web page.

mod table;

pub(crate) use table::{Cell, Table};

use crate::error::Result;
use crate::store::{self, Lock, refusal};
use html_escape::encode_safe;
use std::path::Path;
use table::markdown;

const PAGE: &str = "index.html";
/// Longer tables are whole in their CSV files.
const MOST_ROWS: usize = 200;

/// What there is to say about one set of results.
pub(crate) struct Section {
    pub title: String,
    pub about: String,
    items: Vec<Item>,
}

struct Item {
    /// Of its files, without their endings.
    name: String,
    heading: String,
    caption: String,
    content: Content,
}

enum Content {
    Svg(String),
    Table(Table),
}

impl Section {
    pub fn new(title: impl Into<String>, about: impl Into<String>) -> Self {
        Self { title: title.into(), about: about.into(), items: Vec::new() }
    }

    /// A figure carries its own title.
    pub fn figure(&mut self, name: &str, caption: &str, svg: String) {
        self.add(name, "", caption, Content::Svg(svg));
    }

    pub fn table(&mut self, name: &str, heading: &str, caption: &str, table: Table) {
        self.add(name, heading, caption, Content::Table(table));
    }

    fn add(&mut self, name: &str, heading: &str, caption: &str, content: Content) {
        let [name, heading, caption] = [name, heading, caption].map(str::to_owned);
        self.items.push(Item { name, heading, caption, content });
    }

    fn tables(&self) -> impl Iterator<Item = (&Item, &Table)> {
        self.items.iter().filter_map(|item| {
            if let Content::Table(table) = &item.content { Some((item, table)) } else { None }
        })
    }

    /// The tables with these names, each cut to `rows`.
    pub fn terminal(&self, names: &[&str], rows: usize) -> String {
        let mut text = format!("{}\n{}\n", self.title, self.about);
        for (item, table) in self.tables().filter(|(item, _)| names.contains(&item.name.as_str())) {
            text += &format!("\n{}\n{}", item.heading, table.top(rows).terminal());
            if table.rows.len() > rows {
                text += &format!("  and {} more\n", table.rows.len() - rows);
            }
        }
        text
    }

    /// Its title, and each table's rows by its name.
    pub fn json(&self) -> serde_json::Value {
        let tables = self.tables().map(|(item, table)| (item.name.clone(), table.json()));
        [("title".to_owned(), self.title.as_str().into())].into_iter().chain(tables).collect()
    }
}

/// A folder that holds an earlier page of the same command, or nothing that a page would replace.
pub(crate) struct PageFolder<'a> {
    path: &'a Path,
    /// The line of the page that says which command wrote it.
    mark: String,
    _lock: Lock,
}

impl<'a> PageFolder<'a> {
    pub fn claim(path: &'a Path, command: &str) -> Result<Self> {
        let mark = format!("<meta name=\"generator\" content=\"hexgym {command}\">");
        let ours = std::fs::read_to_string(path.join(PAGE)).is_ok_and(|page| page.contains(&mark));
        let mut names = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        let replaceable = |name: &std::ffi::OsString| {
            let ending = Path::new(name).extension().unwrap_or_default();
            name == "report.md" || ["html", "csv", "svg", "tex"].iter().any(|known| ending == *known)
        };
        match names.find(replaceable).filter(|_| !ours) {
            Some(name) => {
                Err(refusal(path, &format!("already holds a {} from something else", name.display())))
            }
            None => Ok(Self { path, mark, _lock: Lock::take(path)? }),
        }
    }

    pub fn write(&self, sections: &[Section]) -> Result<()> {
        let (mut body, mut text, mut files) = (String::new(), String::new(), Vec::new());
        for (number, section) in (1..).zip(sections) {
            body += &format!(
                "<h1>{}</h1>\n<p>{}</p>\n",
                encode_safe(&section.title),
                encode_safe(&section.about)
            );
            text += &format!("# {}\n\n{}\n\n", markdown(&section.title), markdown(&section.about));
            for Item { name, heading, caption, content } in &section.items {
                let name = if sections.len() == 1 { name.clone() } else { format!("{number}-{name}") };
                let mut caption = caption.clone();
                match content {
                    Content::Svg(svg) => {
                        body += &format!("<figure>\n{svg}");
                        text += &format!("![{name}]({name}.svg)\n\n");
                        files.push((format!("{name}.svg"), svg.clone().into_bytes()));
                    }
                    Content::Table(whole) => {
                        if whole.rows.len() > MOST_ROWS {
                            caption += &format!(" These are the first {MOST_ROWS} rows; {name}.csv has all.");
                        }
                        let table = whole.top(MOST_ROWS);
                        body += &format!(
                            "<h2>{}</h2>\n<figure>\n<div>{}</div>\n",
                            encode_safe(heading),
                            table.html()
                        );
                        text += &format!("## {}\n\n{}\n", markdown(heading), table.markdown());
                        files.push((format!("{name}.csv"), whole.csv()));
                        files.push((format!("{name}.tex"), table.latex().into_bytes()));
                    }
                }
                body += &format!("<figcaption>{}</figcaption>\n</figure>\n", encode_safe(&caption));
                text += &format!("{}\n\n", markdown(&caption));
            }
        }
        let (mark, title, style) = (&self.mark, encode_safe(&sections[0].title), include_str!("style.css"));
        let page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{mark}\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n{body}</html>\n"
        );
        // The page goes first, because it marks the folder as ours.
        store::write(&self.path.join(PAGE), page)?;
        store::write(&self.path.join("report.md"), text.trim_end().to_owned() + "\n")?;
        files.into_iter().try_for_each(|(name, contents)| store::write(&self.path.join(name), contents))
    }

    pub fn page(&self) -> String {
        self.path.join(PAGE).display().to_string()
    }
}
