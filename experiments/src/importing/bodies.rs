//! Turns a spreadsheet's rows into the text of body files. A unit's first row has its own numbers, and each of its rows
//! may have one action.

use super::cells::read_column;
use super::columns::{Column, IGNORE, slug};
use super::sheet::{Row, Sheet};
use hexgym_env::combat::{Body, warn_of_unknown_tags};
use hexgym_env::input::{Folder, Node, Result, Source, cell_name};
use std::collections::BTreeSet;
use toml::Value;

const MOST_BODIES: usize = 1000;
/// A row with one of these names sums up the others.
const SUMMARIES: [&str; 8] = ["total", "totals", "grand total", "subtotal", "sum", "average", "mean", "avg"];
const USUAL_FP: i64 = 10;
const USUAL_MOVE_TICKS: i64 = 3;
const USUAL_ACTION_TICKS: i64 = 4;

/// One `key = value` line of a body's file, and where it came from.
#[derive(Clone)]
struct Entry<'a> {
    key: String,
    value: Value,
    row: &'a Row,
    /// It is `None` for a value that the spreadsheet did not give.
    column: Option<usize>,
}

/// The entries of a body itself, or of one of its actions.
#[derive(Clone)]
struct Table<'a> {
    row: &'a Row,
    entries: Vec<Entry<'a>>,
}

impl<'a> Table<'a> {
    fn get(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.value.as_str()
    }

    /// Gives `key` a value if it has none, and returns whether it did.
    fn fill(&mut self, key: &str, value: impl Into<Value>) -> bool {
        let is_missing = self.get(key).is_none();
        self.entries.extend(is_missing.then(|| Entry {
            key: key.to_owned(),
            value: value.into(),
            row: self.row,
            column: None,
        }));
        is_missing
    }
}

impl Table<'_> {
    /// Turns a column of poison into the effect's negative `hp`, and checks that an effect has its duration.
    fn settle_effect(&mut self, sheet: &Sheet) -> Result<()> {
        let refuse =
            |entry: &Entry, message: &str| Err(sheet.error_at(entry.row, entry.column.unwrap_or(0), message));
        if let (Some(poison), Some(_)) = (self.get("effect.poison"), self.get("effect.hp")) {
            return refuse(poison, "this action also has an effect on hp in another column; give it one");
        }
        for entry in self.entries.iter_mut().filter(|entry| entry.key == "effect.poison") {
            (entry.key, entry.value) =
                ("effect.hp".to_owned(), (-entry.value.as_integer().unwrap_or(0).abs()).into());
        }
        match self.entries.iter().find(|entry| entry.key.starts_with("effect.")) {
            Some(entry) if self.get("effect.ticks").is_none() => {
                refuse(entry, "this effect needs the ticks that it lasts, in a column headed `Duration`")
            }
            _ => Ok(()),
        }
    }
}

struct Unit<'a> {
    own: Table<'a>,
    actions: Vec<Table<'a>>,
}

pub(super) struct Bodies {
    /// Each body's name, and the text of its file.
    pub files: Vec<(String, String)>,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

pub(super) fn read(sheet: &Sheet, columns: &[Column]) -> Result<Bodies> {
    let columns: Vec<&Column> = columns.iter().filter(|column| column.key != IGNORE).collect();
    let name = columns.iter().find(|column| column.key == "name").map_or(0, |column| column.index);
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for row in &sheet.rows {
        let filled: Vec<usize> =
            columns.iter().map(|column| column.index).filter(|&index| !row.get(index).is_empty()).collect();
        let is_summary = |&index: &usize| SUMMARIES.contains(&slug(row.get(index), ' ').as_str());
        match filled[..] {
            [] => {}
            [only] if only == name || Some(only) == sheet.header.filled().next() => {
                notes.push(format!("Row {} was skipped, since it has only `{}`.", row.number, row.get(only)));
            }
            _ if is_summary(&name) => {
                notes.push(format!("Row {} was skipped as a summary of the others.", row.number))
            }
            _ => rows.push(row),
        }
    }
    let mut tables: Vec<Table> = rows.iter().map(|row| Table { row, entries: Vec::new() }).collect();
    for column in columns {
        for (table, value) in tables.iter_mut().zip(read_column(sheet, &rows, column)?) {
            table.entries.extend(value.map(|value| Entry {
                key: column.key.clone(),
                value,
                row: table.row,
                column: Some(column.index),
            }));
        }
    }
    let (mut bodies, mut assumed, folder) = (Vec::new(), BTreeSet::new(), Folder::default());
    for mut unit in group(sheet, tables, name)? {
        unit.complete(sheet, name, &mut assumed)?;
        bodies.push(unit.file(sheet, &folder)?);
    }
    if bodies.is_empty() {
        return Err(sheet.error_in(&sheet.header, "there is no unit under the headings".to_owned()));
    }
    notes.extend(assumed);
    let (bodies, texts): (Vec<Body>, Vec<String>) = bodies.into_iter().unzip();
    warn_of_unknown_tags(&bodies, &bodies.iter().collect::<Vec<_>>(), true, &folder);
    let files = bodies.into_iter().map(|body| body.name).zip(texts).collect();
    Ok(Bodies { files, notes, warnings: folder.warnings().into_iter().collect() })
}

/// Gathers each unit's rows. A row with no name belongs to the unit above it.
fn group<'a>(sheet: &Sheet, tables: Vec<Table<'a>>, name_column: usize) -> Result<Vec<Unit<'a>>> {
    let (mut units, mut last): (Vec<Unit>, _) = (Vec::new(), None);
    for Table { row, entries } in tables {
        let (mut action, own): (Vec<Entry>, _) =
            entries.into_iter().partition(|entry| entry.key.starts_with("action."));
        action.iter_mut().for_each(|entry| entry.key = entry.key["action.".len()..].to_owned());
        let own = Table { row, entries: own };
        let known = match own.text("name") {
            Some(name) => units.iter().position(|unit| unit.own.text("name") == Some(name)),
            None if last.is_some() && own.entries.is_empty() => last,
            None => return Err(sheet.error_at(row, name_column, "this unit has no name")),
        };
        if known.is_none() && units.len() == MOST_BODIES {
            return Err(sheet.error_in(row, format!("a spreadsheet has at most {MOST_BODIES} units")));
        }
        let index = *last.insert(known.unwrap_or(units.len()));
        units.extend(
            known.is_none().then(|| Unit { own: Table { row, entries: Vec::new() }, actions: Vec::new() }),
        );
        let unit = &mut units[index];
        for entry in own.entries {
            match unit.own.get(&entry.key) {
                Some(first) if first.value != entry.value => {
                    let (column, cell) =
                        (entry.column.unwrap_or(0), cell_name(first.column.unwrap_or(0), first.row.number));
                    return Err(sheet.error_at(
                        row,
                        column,
                        format!(
                            "the same unit has {} in {cell}; give it one value, or another name",
                            first.value
                        ),
                    ));
                }
                Some(_) => {}
                None => unit.own.entries.push(entry),
            }
        }
        // A sheet of many kinds of action fills the cells that do not apply with 0.
        action.retain(|entry| entry.key == "hit" || (entry.value != 0.into() && entry.value != false.into()));
        let is_action = action.iter().any(|entry| entry.value != 0.into());
        unit.actions.extend(is_action.then_some(Table { row, entries: action }));
    }
    Ok(units)
}

impl Unit<'_> {
    /// Fills in what a body needs and the spreadsheet does not say, and adds a sentence about each to `assumed`.
    fn complete(&mut self, sheet: &Sheet, name_column: usize, assumed: &mut BTreeSet<String>) -> Result<()> {
        let (row, mut assume) =
            (self.own.row, |did: bool, sentence: String| assumed.extend(did.then_some(sentence)));
        let typed = row.get(name_column);
        if self.own.get("hp").is_none() {
            return Err(sheet.error_in(
                row,
                format!("`{typed}`, in cell {}, has no hp", cell_name(name_column, row.number)),
            ));
        } else if Some(typed.to_lowercase().as_str()) != self.own.text("name") {
            self.own.fill("label", typed);
        }
        self.own.entries.retain(|entry| entry.key != "fp" || entry.value != 0.into());
        let dearest = self
            .actions
            .iter()
            .filter_map(|action| action.get("cost")?.value.as_integer())
            .fold(USUAL_FP, i64::max);
        assume(
            self.own.fill("fp", dearest),
            format!("A unit with no fp has {USUAL_FP}, or the cost of its dearest action."),
        );
        for action in &mut self.actions {
            action.settle_effect(sheet)?;
            let has = |start: &str| {
                action.entries.iter().any(|entry| entry.key.starts_with(start) && entry.value != 0.into())
            };
            let likely = [
                ("power", "attack"),
                ("restores", "heal"),
                ("absorb", "guard"),
                ("dodge", "guard"),
                ("hit", "attack"),
                ("effect", "boost"),
            ];
            let likely = likely.into_iter().find(|(key, _)| has(key)).map_or("attack", |(_, kind)| kind);
            action.fill("kind", likely);
            let kind = action.text("kind").unwrap_or_default().to_owned();
            action.fill("name", if kind == "attack" { "strike" } else { &kind });
            assume(
                action.fill("ticks", USUAL_ACTION_TICKS),
                format!("An action with no ticks takes {USUAL_ACTION_TICKS}."),
            );
            if kind == "attack" {
                assume(action.fill("hit", 100), "An attack with no chance to hit has 100%.".to_owned());
            } else {
                action.entries.retain(|entry| entry.key != "hit" || entry.value != 0.into());
            }
        }
        let walk = self
            .own
            .entries
            .iter()
            .position(|entry| entry.key == "move.ticks")
            .map(|place| self.own.entries.remove(place));
        let lacks = |actions: &[Table], kind| actions.iter().all(|action| action.text("kind") != Some(kind));
        let usual = |name: &str, kind: &str, entries: Vec<_>| {
            let mut action = Table { row, entries };
            action.fill("name", name);
            action.fill("kind", kind);
            action
        };
        if walk.is_some() || lacks(&self.actions, "move") {
            let mut action = usual(
                "walk",
                "move",
                walk.into_iter().map(|entry| Entry { key: "ticks".to_owned(), ..entry }).collect(),
            );
            assume(
                action.fill("ticks", USUAL_MOVE_TICKS),
                format!("A unit with no move ticks walks a cell in {USUAL_MOVE_TICKS}."),
            );
            self.actions.push(action);
        }
        if lacks(&self.actions, "rest") {
            let mut action = usual("rest", "rest", Vec::new());
            action.fill("ticks", 3);
            assume(
                action.fill("restores", 3),
                "A unit with no rest of its own gets `rest`, which restores 3 fp in 3 ticks.".to_owned(),
            );
            self.actions.push(action);
        }
        Ok(())
    }

    /// If the rules refuse the body, the error names the cell that they refuse.
    fn file(self, sheet: &Sheet, folder: &Folder) -> Result<(Body, String)> {
        let mut lines: Vec<(String, &Row, Option<usize>)> = Vec::new();
        for (index, table) in [&self.own].into_iter().chain(&self.actions).enumerate() {
            lines.extend(
                ["", "[[action]]"]
                    .iter()
                    .filter(|_| index > 0)
                    .map(|line| ((*line).to_owned(), table.row, None)),
            );
            // The order of the columns must not change the file.
            let mut entries: Vec<&Entry> = table.entries.iter().collect();
            entries.sort_by_key(|entry| {
                (!["name", "label", "kind"].contains(&entry.key.as_str()), entry.key != "name", &entry.key)
            });
            for Entry { key, value, row, column } in entries {
                let quoted = |part: &str| {
                    if part.is_ascii() { part.to_owned() } else { Value::from(part).to_string() }
                };
                lines.push((
                    format!("{} = {value}", key.split('.').map(quoted).collect::<Vec<_>>().join(".")),
                    row,
                    *column,
                ));
            }
        }
        let text: String = lines.iter().map(|(line, ..)| format!("{line}\n")).collect();
        let body = Node::parse(Source::new("", &text, folder.clone()))
            .and_then(|file| Body::read(&file))
            .map_err(|error| {
                let (message, line) = error.parts();
                match line.and_then(|line| lines.get(line - 1)) {
                    Some(&(_, row, Some(column))) => sheet.error_at(row, column, message),
                    found => {
                        let row = found.map_or(self.own.row, |(_, row, _)| row);
                        sheet.error_in(row, format!("row {}: {message}", row.number))
                    }
                }
            })?;
        Ok((body, text))
    }
}
