//! A scenario whose factions' members can be changed, without changing its file.

use crate::base::{Error, Result};
use hexgym_env::combat::Body;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{AnyGame, games};
use toml::{Table, Value};

#[derive(Clone)]
pub(super) struct Scenario {
    name: String,
    pub keys: Table,
    /// The folder that its paths start from.
    folder: Folder,
}

impl Scenario {
    /// Opens the built-in scenario with this name, or else the file at this path. `need` says what it is wanted for.
    pub fn open(name: &str, folder: &Folder, need: &str) -> Result<Self> {
        let source = match games::built_in_file(name) {
            Some(text) => Some(Source::new(name, text, folder.clone())),
            None => folder.holds(name).then(|| folder.read(name)).transpose()?,
        };
        let file = source.map(Node::parse).transpose()?.filter(|file| file.get("faction").is_some());
        let file = file.ok_or_else(|| {
            Error::input(format!("{need} needs a scenario with no `+` options, and {name} is not one"))
        })?;
        Ok(Self::new(name, file.to_toml().try_into().unwrap_or_default(), file.folder().clone()))
    }

    pub fn new(name: &str, keys: Table, folder: Folder) -> Self {
        Self { name: name.to_owned(), keys, folder: folder.sharing_tables() }
    }

    /// Compiles the game, with the `changes` of a `[body]` table.
    pub fn game(&self, changes: Option<&Node>) -> Result<AnyGame> {
        Ok(games::read(&Node::parse(Source::new(
            &self.name,
            &self.keys.to_string(),
            self.folder_with(changes),
        ))?)?)
    }

    fn folder_with(&self, changes: Option<&Node>) -> Folder {
        changes.map_or_else(|| self.folder.clone(), |changes| self.folder.changing_bodies(changes))
    }

    /// The body that a member calls `name`: one of the scenario's own, a built-in one, or a file.
    pub fn body(&self, name: &str, changes: Option<&Node>) -> Result<Body> {
        let own = self
            .keys
            .get("body")
            .map_or(&[][..], one_or_many)
            .iter()
            .find(|body| body.get("name").and_then(Value::as_str) == Some(name));
        let Some(Value::Table(own)) = own else { return Ok(Body::load(name, &self.folder_with(changes))?) };
        Ok(Body::read(&Node::parse(Source::new(&self.name, &own.to_string(), self.folder_with(changes)))?)?)
    }

    pub fn factions(&mut self) -> impl Iterator<Item = &mut Table> {
        tables(self.keys.get_mut("faction"))
    }

    /// Calls `edit` with each faction's name and each of its lists of members, in which every entry is a table.
    pub fn each_list(&mut self, mut edit: impl FnMut(&str, &mut Vec<Value>)) {
        for faction in self.factions() {
            let name = faction.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
            let squads: Vec<&mut Table> = if faction.contains_key("squad") {
                tables(faction.get_mut("squad")).collect()
            } else {
                vec![faction]
            };
            for members in squads.into_iter().filter_map(|squad| squad.get_mut("members")) {
                let as_table = |entry: &Value| {
                    if entry.is_table() {
                        entry.clone()
                    } else {
                        Table::from_iter([("body".to_owned(), entry.clone())]).into()
                    }
                };
                let mut list = one_or_many(members).iter().map(as_table).collect();
                edit(&name, &mut list);
                *members = list.into();
            }
        }
    }
}

pub(super) fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn tables(value: Option<&mut Value>) -> impl Iterator<Item = &mut Table> {
    let values = match value {
        Some(Value::Array(values)) => values.iter_mut().collect(),
        other => Vec::from_iter(other),
    };
    values.into_iter().filter_map(Value::as_table_mut)
}
