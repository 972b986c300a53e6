//! Factions, their squads and their members.

use super::super::model::MOST_FACTIONS;
use super::{fresh_name, index_in, tables};
use crate::combat::Body;
use crate::combat::mechanics::warn_of_unknown_tags;
use crate::input::{Node, Result, unknown};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const MOST_SQUADS: usize = 1000;
const MOST_BODIES: usize = 100;
const MOST_COMBATANTS: usize = 20_000;
/// The limit on combatants where bodies are drawn, since minds are bound once for each body.
const MOST_DRAWN: usize = 2000;
const MOST_WEIGHT: usize = 1000;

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
    /// For each `count` that is a range, the recruits beyond its least. Any number of them, from the first on, takes part.
    pub reserves: Vec<Range<usize>>,
}

/// A combatant as it was read from the file, before it is compiled.
#[derive(Clone)]
pub(super) struct Recruit<'a> {
    pub name: String,
    /// The bodies that it is drawn from, as rising indices, each with its weight.
    pub bodies: Vec<(usize, usize)>,
    /// The recruit of an earlier faction whose body and presence it copies.
    pub copy_of: Option<usize>,
    pub always_takes_part: bool,
    pub faction: usize,
    pub squad: usize,
    /// Its leadership, unless that is its body's.
    pub leadership: Option<u32>,
    /// The key that gives its start, which is a cell if `has_own_cell`, and otherwise a zone.
    pub start_key: &'a Node,
    pub has_own_cell: bool,
}

impl<'a> Armies<'a> {
    pub fn read(file: &'a Node, food_chain: Option<&Node>) -> Result<Self> {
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
            armies.read_faction(table)?;
            if let Some(key) = table.get("returns").filter(|_| food_chain.is_none()) {
                return Err(key.error("the dead come back only in a `food_chain`"));
            }
        }
        let (count, draws) =
            (armies.recruits.len(), armies.recruits.iter().any(|recruit| recruit.bodies.len() > 1));
        if draws && count > MOST_DRAWN {
            return Err(factions.error(format!(
                "there are {count} combatants, and with drawn bodies the limit is {MOST_DRAWN}"
            )));
        }
        warn_of_unknown_tags(&armies.bodies, &armies.known.values().collect::<Vec<_>>(), true, file.folder());
        Ok(armies)
    }

    /// Whether a faction's army can differ between episodes.
    pub fn varies(&self, army: &Army) -> bool {
        self.recruits[army.members.clone()]
            .iter()
            .any(|recruit| recruit.bodies.len() > 1 || !recruit.always_takes_part)
    }

    /// How far anyone can see, or sense the terrain.
    pub fn longest_sight(&self) -> u32 {
        self.bodies.iter().map(|body| body.sight).fold(4, u32::max)
    }

    fn read_faction(&mut self, table: &'a Node) -> Result<()> {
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
            reserves: Vec::new(),
        });
        self.names.insert(format!("{name}-leader"));
        for (squad, own) in (first_squad..).zip(squads) {
            let members = own.need("members")?;
            if members.one_or_many().is_empty() {
                return Err(members.error("a squad needs at least one member"));
            }
            let (zone, first) = (own.get("start").or(table.get("start")), self.recruits.len());
            for entry in members.one_or_many() {
                let (start_key, has_own_cell) = (entry.get("at").or(zone), entry.get("at").is_some());
                let recruit = Recruit {
                    name: String::new(),
                    bodies: Vec::new(),
                    copy_of: None,
                    always_takes_part: true,
                    faction: self.armies.len() - 1,
                    squad,
                    leadership: entry.get("leadership").map(Node::percent).transpose()?,
                    start_key: start_key.unwrap_or(entry),
                    has_own_cell,
                };
                match entry.get("like") {
                    Some(like) => self.copy_members(entry, like, &recruit)?,
                    None => self.read_members(entry, recruit)?,
                }
                if start_key.is_none() {
                    return Err(entry
                        .error("give this member a cell with `at`, or its faction or squad a `start` zone"));
                }
            }
            if !self.recruits[first..].iter().any(|recruit| recruit.always_takes_part) {
                return Err(
                    members.error("a squad needs at least one member, and every `count` here may be 0")
                );
            }
        }
        Ok(())
    }

    /// Reads one entry of `members`, which is a body's name or a table with `body` and optional settings.
    fn read_members(&mut self, entry: &'a Node, recruit: Recruit<'a>) -> Result<()> {
        let bodies = if entry.is_table() {
            entry.only(&["body", "count", "name", "at", "leadership", "like"])?;
            self.choice_of_bodies(entry.need("body")?)?
        } else {
            vec![(self.body(entry.text()?, entry)?, 1)]
        };
        let counts = entry.read_or("count", 1..=1, |count| {
            let least = usize::from(count.one_or_many().len() == 1);
            count.span(|node| node.whole(least..=usize::MAX >> 1))
        })?;
        let (least, most) = counts.into_inner();
        if let Some(key) = entry.get("name").or(entry.get("at")).filter(|_| most > 1) {
            return Err(key.error(format!("this is for one combatant, and `count` is {most}")));
        }
        self.check_room(entry, most)?;
        let first = self.recruits.len();
        self.armies[recruit.faction].reserves.extend((least < most).then_some(first + least..first + most));
        (0..most).try_for_each(|place| {
            self.enlist(
                entry,
                Recruit { bodies: bodies.clone(), always_takes_part: place < least, ..recruit.clone() },
            )
        })
    }

    /// Reads an entry such as `{ like = "red" }`, which copies the members of an earlier faction, or of one of its squads.
    fn copy_members(&mut self, entry: &'a Node, like: &Node, recruit: &Recruit<'a>) -> Result<()> {
        entry.only(&["like", "squad", "leadership"])?;
        let earlier: Vec<&str> = self.armies[..recruit.faction].iter().map(|army| army.name).collect();
        if earlier.is_empty() {
            return Err(like.error("`like` names an earlier faction, and this is the first"));
        }
        let Army { members, squads, .. } = &self.armies[like.one_of("earlier faction", &earlier)?];
        let squad = entry
            .get("squad")
            .map(|node| Ok(squads.start + node.whole(1..=squads.len())? - 1))
            .transpose()?;
        let is_copied = |&index: &usize| squad.is_none_or(|squad| self.recruits[index].squad == squad);
        let originals: Vec<usize> = members.clone().filter(is_copied).collect();
        self.check_room(entry, originals.len())?;
        originals.into_iter().try_for_each(|index| {
            let Recruit { bodies, always_takes_part, leadership, .. } = self.recruits[index].clone();
            let leadership = recruit.leadership.or(leadership);
            self.enlist(
                entry,
                Recruit { bodies, always_takes_part, leadership, copy_of: Some(index), ..recruit.clone() },
            )
        })
    }

    fn check_room(&self, entry: &Node, more: usize) -> Result<()> {
        match self.recruits.len() + more {
            ..=MOST_COMBATANTS => Ok(()),
            count => {
                Err(entry.error(format!("that makes {count} combatants, and the limit is {MOST_COMBATANTS}")))
            }
        }
    }

    /// Names a recruit, and adds it to its faction.
    fn enlist(&mut self, entry: &Node, recruit: Recruit<'a>) -> Result<()> {
        let army = &mut self.armies[recruit.faction];
        army.members.end += 1;
        let numbered = match recruit.bodies[..] {
            [(body, _)] => format!("{}-{}-{}", army.name, self.bodies[body].name, army.members.len()),
            _ => format!("{}-{}", army.name, army.members.len()),
        };
        let name = entry.read_or("name", &numbered[..], Node::name)?.to_owned();
        if !self.names.insert(name.clone()) {
            return Err(entry.error(format!("the name `{name}` is taken")));
        }
        self.recruits.push(Recruit { name, ..recruit });
        Ok(())
    }

    /// Reads a `body` key: a name, a list of equally likely names, or a table that gives each name a weight.
    fn choice_of_bodies(&mut self, key: &Node) -> Result<Vec<(usize, usize)>> {
        let mut weights = BTreeMap::new();
        for node in if key.is_table() { key.entries()? } else { key.one_or_many() } {
            let (name, weight) =
                if key.is_table() { (node.key(), node.whole(1..=MOST_WEIGHT)?) } else { (node.text()?, 1) };
            *weights.entry(self.body(name, node)?).or_insert(0) += weight;
        }
        if weights.is_empty() {
            Err(key.error("name at least one body"))
        } else {
            Ok(weights.into_iter().collect())
        }
    }

    /// The index in `bodies` of the body that `node` names: one defined in the scenario, a built-in one, or a file.
    fn body(&mut self, name: &str, node: &Node) -> Result<usize> {
        if !self.known.contains_key(name) {
            let built_in = || Body::built_in().map(|(name, _)| name);
            if let Some(ambiguity) = node.is_in_file().then(|| Body::ambiguity(name, node.folder())).flatten()
            {
                return Err(node.error(ambiguity));
            } else if !name.contains(['.', '/']) && !Body::is_built_in(name) {
                return Err(node.blame(unknown(
                    "body",
                    name,
                    self.known.keys().map(String::as_str).chain(built_in()),
                )));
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
