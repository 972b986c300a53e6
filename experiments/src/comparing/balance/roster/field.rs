//! Where the armies of a roster meet.

use super::super::scenario::{Scenario, one_or_many};
use super::armies::{self, Army, MOST_ARMIES, MOST_BODIES, MOST_MEMBERS};
use crate::base::{Error, Result};
use hexgym_env::combat::Body;
use hexgym_env::input::Node;
use hexgym_env::{AnyGame, Game};
use std::collections::BTreeSet;
use toml::Value;

/// The field for a roster that comes with no scenario. Its maps are mirrored, so neither side is favoured.
const OPEN_COUNTRY: &str = r#"
name = "open-country"
clock = 600
map.generate = { width = 18, height = 10, count = 4, terrain = { tree = [3, 8], vegetation = [4, 10] } }
zones = { west = { x = [0, 3] }, east = { x = [-4, -1] } }
faction = [{ name = "west", facing = "east", start = "west" }, { name = "east", facing = "west", start = "east" }]
"#;

/// A roster, and a scenario of two factions whose members are to be chosen from it.
#[derive(Clone)]
pub(super) struct Field {
    scenario: Scenario,
    /// For each body, the name that a member calls it by.
    members: Vec<String>,
    pub bodies: Vec<Body>,
    /// The `[body]` table of changes, if there is one.
    changes: Option<Node>,
    /// The warnings about the whole roster. One battle may lack a tag that a bonus names, which is no mistake.
    pub warnings: BTreeSet<String>,
}

impl Field {
    /// `subjects` is several bodies, or one scenario whose members' bodies are the roster. `file` has the changes.
    pub fn new(subjects: &[String], file: &Node, budget: u32) -> Result<Self> {
        let (changes, mut members) = (file.get("body"), Vec::<String>::new());
        let mut scenario = match subjects {
            [name] => Scenario::open(name, file.folder(), "--army-budget with one name")?,
            _ => Scenario::new("the field", OPEN_COUNTRY.parse().expect("it is TOML"), file.folder().clone()),
        };
        if subjects.len() == 1 {
            // The file's own mistakes are reported with their lines.
            let game =
                crate::base::changes::load_game(&Default::default(), &subjects[0], file.folder(), None)?;
            if game.spec().factions.len() != 2 {
                return Err(Error::input(format!(
                    "{} has {} factions, and armies meet in two",
                    subjects[0],
                    game.spec().factions.len()
                )));
            }
            scenario.each_list(|_, list| {
                members.extend(list.iter().filter_map(|entry| entry.get("body")).flat_map(names_in))
            });
            scenario
                .keys
                .get_mut("variants")
                .and_then(Value::as_table_mut)
                .into_iter()
                .for_each(|table| table.retain(|key, _| key == "seed"));
        } else {
            let explicit = |name: &String| {
                if Body::built_in().any(|(own, _)| own == name) || name.contains(['.', '/']) {
                    name.clone()
                } else {
                    format!("./{name}")
                }
            };
            members = subjects.iter().map(explicit).collect();
        }
        let mut field = Self {
            scenario,
            members: Vec::new(),
            bodies: Vec::new(),
            changes: changes.cloned(),
            warnings: BTreeSet::new(),
        };
        for member in members {
            let body = field.scenario.body(&member, changes)?;
            match field.bodies.iter().find(|known| known.name == body.name) {
                Some(known) if *known != body => {
                    return Err(Error::input(format!(
                        "two of the bodies are named `{}`; rename one",
                        body.name
                    )));
                }
                Some(_) => {}
                None => {
                    field.members.push(member);
                    field.bodies.push(body);
                }
            }
        }
        changes
            .map(|changes| {
                changes.only(&field.bodies.iter().map(|body| body.name.as_str()).collect::<Vec<_>>())
            })
            .transpose()?;
        // An error here comes again from the check, which explains it.
        _ = field.game([Army([1; _]); 2]);
        field.warnings = file.folder().warnings();
        field.check(budget).map(|()| field)
    }

    fn check(&self, budget: u32) -> Result<()> {
        if !(2..=MOST_BODIES).contains(&self.bodies.len()) {
            return Err(Error::input(format!(
                "a search of armies takes from 2 to {MOST_BODIES} bodies, not {}",
                self.bodies.len()
            )));
        }
        for Body { name, price, .. } in &self.bodies {
            let cause = match price.unwrap_or(0) {
                0 => format!("has no price; give it one in its file, or with --set body.{name}.price=N"),
                price if price > budget => {
                    format!("costs {price}, which is more than the whole --army-budget")
                }
                price if budget / price > MOST_MEMBERS => format!(
                    "costs {price}, so an army could have {} of it; the limit is {MOST_MEMBERS}",
                    budget / price
                ),
                _ => continue,
            };
            return Err(Error::input(format!("`{name}` {cause}")));
        }
        let too_many = || {
            Error::input(format!(
                "the budget buys over {MOST_ARMIES} different armies; lower it, or name fewer bodies"
            ))
        };
        let largest = armies::within(budget, &self.prices())
            .ok_or_else(too_many)?
            .into_iter()
            .max_by_key(|army| army.size())
            .unwrap_or_default();
        self.game([largest; 2]).map(drop).map_err(|error| match error {
            Error::Input(cause) => Error::input(format!(
                "each side must be able to field {}, but: {}",
                largest.in_words(&self.names()),
                cause.parts().0
            )),
            other => other,
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.bodies.iter().map(|body| body.name.clone()).collect()
    }

    pub fn prices(&self) -> Vec<u32> {
        self.bodies.iter().map(|body| body.price.unwrap_or(0)).collect()
    }

    /// Whether each side has room for `size` members.
    pub fn has_room_for(&self, size: u32) -> bool {
        let mut army = Army::default();
        army.0[0] = size as u8;
        self.game([army; 2]).is_ok()
    }

    /// The battle of these armies, the first in the first seat.
    pub fn game(&self, armies: [Army; 2]) -> Result<AnyGame> {
        let mut scenario = self.scenario.clone();
        for (faction, army) in scenario.factions().zip(armies) {
            let squads = faction.remove("squad");
            let start = squads
                .as_ref()
                .and_then(|squads| one_or_many(squads).first()?.get("start"))
                .filter(|_| !faction.contains_key("start"));
            faction.extend(start.map(|start| ("start".to_owned(), start.clone())));
            let entry = |(body, &count): (&String, &u8)| {
                (count > 0)
                    .then_some((body.as_str(), count))
                    .map(|(body, count)| toml::toml! { body = body count = count })
            };
            faction.insert(
                "members".to_owned(),
                self.members.iter().zip(&army.0).filter_map(entry).collect::<Vec<_>>().into(),
            );
        }
        scenario.game(self.changes.as_ref())
    }
}

/// The names in a member's `body`, which is a name, a list of them, or a table of their weights.
fn names_in(body: &Value) -> Vec<String> {
    match body.as_table() {
        Some(weights) => weights.keys().cloned().collect(),
        None => one_or_many(body).iter().filter_map(Value::as_str).map(str::to_owned).collect(),
    }
}
