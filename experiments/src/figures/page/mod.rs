//! Figures and tables, written as files for a paper, as Markdown, and as one web page.

mod folder;
mod table;

pub(crate) use folder::{PageFolder, page_in};
pub(crate) use table::{Cell, Row, Table};

use html_escape::encode_safe;
use table::markdown;

/// The row limit for a table in HTML and Markdown, since browsers slow down on more. CSV and LaTeX files are complete.
const MOST_ROWS: usize = 5000;

/// The figures and tables about one set of results.
#[derive(Clone, Debug)]
pub struct Section {
    /// The heading.
    pub title: String,
    /// The paragraph under the heading, which says what was measured.
    pub about: String,
    items: Vec<Item>,
}

#[derive(Clone, Debug)]
struct Item {
    /// The name of the item's files, without an extension.
    name: String,
    heading: String,
    caption: String,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Svg(String),
    Table(Table),
}

impl Section {
    pub(crate) fn new(title: impl Into<String>, about: impl Into<String>) -> Self {
        Self { title: title.into(), about: about.into(), items: Vec::new() }
    }

    /// Adds a figure. It takes no heading, because the SVG has its own title.
    pub(crate) fn figure(&mut self, name: &str, caption: &str, svg: String) {
        self.add(name, "", caption, Content::Svg(svg));
    }

    pub(crate) fn table(&mut self, name: &str, heading: &str, caption: &str, table: Table) {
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

    /// The section as terminal text, with only the tables that have these names, each cut to `rows` rows.
    pub(crate) fn terminal(&self, names: &[&str], rows: usize) -> String {
        let mut text = format!("{}\n{}\n", self.title, self.about);
        for (item, table) in self.tables().filter(|(item, _)| names.contains(&item.name.as_str())) {
            text += &format!("\n{}\n{}", item.heading, table.top(rows).terminal());
            if table.rows.len() > rows {
                text += &format!("  and {} more\n", table.rows.len() - rows);
            }
        }
        text
    }

    /// The section as JSON: its title, and each table's rows under the table's name.
    pub fn json(&self) -> serde_json::Value {
        let tables = self.tables().map(|(item, table)| (item.name.clone(), table.json()));
        [("title".to_owned(), self.title.as_str().into())].into_iter().chain(tables).collect()
    }

    /// The same, with the key `out` for the folder of its page.
    #[doc(hidden)]
    pub fn json_in(&self, out: Option<&std::path::Path>) -> serde_json::Value {
        let mut json = self.json();
        json["out"] = out.map(|out| out.display().to_string()).into();
        json
    }
}

/// Sections rendered as HTML, as Markdown and as separate files.
#[derive(Default)]
struct Rendered {
    html: String,
    markdown: String,
    /// The name and contents of each separate SVG, CSV and LaTeX file.
    files: Vec<(String, Vec<u8>)>,
}

impl Rendered {
    fn of(sections: &[Section]) -> Self {
        let mut rendered = Self::default();
        for (number, Section { title, about, items }) in (1..).zip(sections) {
            rendered.html += &format!("<h1>{}</h1>\n<p>{}</p>\n", encode_safe(title), encode_safe(about));
            rendered.markdown += &format!("# {}\n\n{}\n\n", markdown(title), markdown(about));
            let prefix = if sections.len() == 1 { String::new() } else { format!("{number}-") };
            items.iter().for_each(|item| rendered.add(&format!("{prefix}{}", item.name), item));
        }
        rendered
    }

    fn add(&mut self, name: &str, Item { heading, caption, content, .. }: &Item) {
        let mut caption = caption.clone();
        match content {
            Content::Svg(svg) => {
                self.html += &format!("<figure>\n{svg}");
                self.markdown += &format!("![{name}]({name}.svg)\n\n");
                self.files.push((format!("{name}.svg"), svg.clone().into_bytes()));
            }
            Content::Table(whole) => {
                if whole.rows.len() > MOST_ROWS {
                    caption += &format!(" These are the first {MOST_ROWS} rows; {name}.csv has all.");
                }
                let table = whole.top(MOST_ROWS);
                self.html += &format!("<h2>{}</h2>\n<figure>\n{}\n", encode_safe(heading), table.html());
                self.markdown += &format!("## {}\n\n{}\n", markdown(heading), table.markdown());
                self.files.push((format!("{name}.csv"), whole.csv()));
                self.files.push((format!("{name}.tex"), whole.top(usize::MAX).latex().into_bytes()));
            }
        }
        self.html += &format!("<figcaption>{}</figcaption>\n</figure>\n", encode_safe(&caption));
        self.markdown += &format!("{}\n\n", markdown(&caption));
    }
}
