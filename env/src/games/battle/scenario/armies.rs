//! Factions, their squads and their members.

use super::super::model::{MOST_FACTIONS, Start};
use super::places::{self, Places};
use super::{fresh_name, index_in, tables};
use crate::board::Board;
use crate::combat::Body;
use crate::input::{Node, Result, unknown};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const MOST_SQUADS: usize = 1000;
const MOST_BODIES: usize = 100;
const MOST_COMBATANTS: usize = 20_000;

const FACTION_KEYS: &[&str] = &[
    "name",
    "start",
    "facing",
    "allies",
    "leader",
    "post",
    "escape",
    "objective",
    "members",
    "squad",
    "home",
    "returns",
];

pub(super) struct Armies<'a> {
    pub armies: Vec<Army<'a>>,
    pub recruits: Vec<Recruit<'a>>,
    /// The distinct bodies that the combatants have.
    pub bodies: Vec<Body>,
    /// The scenario's own bodies, and those loaded so far, by the name that members use.
    known: BTreeMap<String, Body>,
    names: BTreeSet<String>,
    factions: &'a Node,
}

/// A faction as it was read from the file, before it is compiled.
pub(super) struct Army<'a> {
    pub table: &'a Node,
    pub name: &'a str,
    pub members: Range<usize>,
    pub squads: Range<usize>,
    pub has_leader: bool,
}

/// A combatant as it was read from the file, before it is compiled.
pub(super) struct Recruit<'a> {
    pub name: String,
    pub body: usize,
    pub faction: usize,
    pub squad: usize,
    pub leadership: u32,
    pub start: Start,
    /// The key that gave its start, which error messages point to.
    pub start_key: &'a Node,
}

impl<'a> Armies<'a> {
    pub fn read(file: &'a Node, food_chain: Option<&Node>, board: &Board, places: &Places) -> Result<Self> {
        let (known, names, factions) = (BTreeMap::new(), BTreeSet::new(), file.need("faction")?);
        let mut armies =
            Self { armies: Vec::new(), recruits: Vec::new(), bodies: Vec::new(), known, names, factions };
        let species = food_chain.map_or(Ok(&[][..]), |chain| tables(chain, "body", MOST_BODIES))?;
        for table in species.iter().chain(tables(file, "body", MOST_BODIES)?) {
            let body = Body::read(table)?;
            fresh_name(table.need("name")?, armies.known.keys())?;
            armies.known.insert(body.name.clone(), body);
        }
        for table in tables(file, "faction", MOST_FACTIONS)? {
            armies.read_faction(table, board, places)?;
            if let Some(key) = table.get("returns").filter(|_| food_chain.is_none()) {
                return Err(key.error("the dead come back only in a `food_chain`"));
            }
        }
        Ok(armies)
    }

    fn read_faction(&mut self, table: &'a Node, board: &Board, places: &Places) -> Result<()> {
        table.only(FACTION_KEYS)?;
        let name = fresh_name(table.need("name")?, self.armies.iter().map(|army| army.name))?;
        let squads = tables(table, "squad", MOST_SQUADS)?;
        squads.iter().try_for_each(|squad| squad.only(&["start", "members"]))?;
        if let Some(members) = table.get("members").filter(|_| !squads.is_empty()) {
            return Err(members.error("a faction has either `members` or squads, not both"));
        }
        let squads = if squads.is_empty() { std::slice::from_ref(table) } else { squads };
        let (first_member, first_squad) =
            (self.recruits.len(), self.armies.last().map_or(0, |army| army.squads.end));
        let has_leader = table.read_or("leader", false, Node::flag)?;
        self.armies.push(Army {
            table,
            name,
            members: first_member..first_member,
            squads: first_squad..first_squad + squads.len(),
            has_leader,
        });
        self.names.insert(format!("{name}-leader"));
        for (squad, own) in (first_squad..).zip(squads) {
            let members = own.need("members")?;
            if members.one_or_many().is_empty() {
                return Err(members.error("a squad needs at least one member"));
            }
            let zone = own.get("start").or(table.get("start"));
            members
                .one_or_many()
                .iter()
                .try_for_each(|entry| self.read_members(entry, squad, zone, board, places))?;
        }
        Ok(())
    }

    /// Reads one entry of `members`, which is a body's name or a table with `body` and optional settings.
    fn read_members(
        &mut self,
        entry: &'a Node,
        squad: usize,
        zone: Option<&'a Node>,
        board: &Board,
        places: &Places,
    ) -> Result<()> {
        let body = if entry.is_table() {
            entry.only(&["body", "count", "name", "at", "leadership"])?;
            self.body(entry.need("body")?)?
        } else {
            self.body(entry)?
        };
        let count = entry.read_or("count", 1, |node| node.whole(1..=usize::MAX >> 1))?;
        if let Some(key) = entry.get("name").or(entry.get("at")).filter(|_| count > 1) {
            return Err(key.error(format!("this is for one combatant, and `count` is {count}")));
        } else if self.recruits.len() + count > MOST_COMBATANTS {
            return Err(entry.error(format!(
                "that makes {} combatants, and the limit is {MOST_COMBATANTS}",
                self.recruits.len() + count
            )));
        }
        let (start, start_key) = match (entry.get("at"), zone) {
            (Some(at), _) => (Start::At(places::cell(at, board)?), at),
            (None, Some(zone)) => (Start::In(places.zone(zone)?), zone),
            (None, None) => {
                return Err(
                    entry.error("give this member a cell with `at`, or its faction or squad a `start` zone")
                );
            }
        };
        let leadership = entry.read_or("leadership", self.bodies[body].leadership, Node::percent)?;
        let faction = self.armies.len() - 1;
        for _ in 0..count {
            let army = &mut self.armies[faction];
            army.members.end += 1;
            let numbered = format!("{}-{}-{}", army.name, self.bodies[body].name, army.members.len());
            let name = entry.read_or("name", &numbered[..], Node::name)?.to_owned();
            if !self.names.insert(name.clone()) {
                return Err(entry.error(format!("the name `{name}` is taken")));
            }
            self.recruits.push(Recruit { name, body, faction, squad, leadership, start, start_key });
        }
        Ok(())
    }

    /// The index in `bodies` of the body that `node` names: one defined in the scenario, a built-in one, or a file.
    fn body(&mut self, node: &Node) -> Result<usize> {
        let name = node.text()?;
        if !self.known.contains_key(name) {
            let built_in = || Body::built_in().map(|(name, _)| name);
            if let Some(ambiguity) = node.is_in_file().then(|| Body::ambiguity(name, node.folder())).flatten()
            {
                return Err(node.error(ambiguity));
            } else if !name.contains(['.', '/']) && !Body::is_built_in(name) {
                node.one_of(
                    "body",
                    &self.known.keys().map(String::as_str).chain(built_in()).collect::<Vec<_>>(),
                )?;
            }
            self.known
                .insert(name.to_owned(), Body::load(name, node.folder()).map_err(|error| node.blame(error))?);
        }
        let body = &self.known[name];
        if self.bodies.iter().any(|other| other.name == body.name && other != body) {
            return Err(node.error(format!("two different bodies are named `{}`", body.name)));
        } else if self.bodies.len() == MOST_BODIES && !self.bodies.contains(body) {
            return Err(node.error(format!("a scenario has at most {MOST_BODIES} bodies")));
        }
        Ok(index_in(&mut self.bodies, body.clone()))
    }

    /// Checks that the key of `entry` is the name of a body that the scenario has or could use.
    pub fn check_body_name(&self, entry: &Node) -> Result<()> {
        let names = || {
            self.known.values().map(|body| body.name.as_str()).chain(Body::built_in().map(|(name, _)| name))
        };
        names()
            .any(|name| name == entry.key())
            .then_some(())
            .ok_or_else(|| entry.blame(unknown("body", entry.key(), names())))
    }

    /// Each faction's team. An alliance goes both ways, and an ally's ally is an ally.
    pub fn teams(&self) -> Result<Vec<usize>> {
        let names: Vec<&str> = self.armies.iter().map(|army| army.name).collect();
        let mut labels: Vec<usize> = (0..names.len()).collect();
        for (faction, army) in self.armies.iter().enumerate() {
            for ally in army.table.get("allies").map_or(&[][..], Node::one_or_many) {
                let (old, new) = (labels[ally.one_of("faction", &names)?], labels[faction]);
                labels.iter_mut().filter(|label| **label == old).for_each(|label| *label = new);
            }
        }
        let mut distinct = Vec::new();
        let teams = labels.into_iter().map(|label| index_in(&mut distinct, label)).collect();
        if distinct.len() < 2 {
            Err(self.factions.error("a battle needs two factions that are not allies"))
        } else {
            Ok(teams)
        }
    }
}
