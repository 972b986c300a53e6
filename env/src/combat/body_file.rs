//! Body files, and the built-in bodies.

use super::skill_file::read_skill;
use super::{Body, Recovery, Skill, SkillKind};
use crate::board::Travel;
use crate::board::sight::MOST_SIGHT;
use crate::input::{Folder, Node, Result, Source, unknown};

pub(super) const MOST_NUMBER: u32 = 100_000;
pub(super) const MOST_SKILLS: usize = 32;
pub(super) const MOST_TAGS: usize = 16;
const MOST_LABEL_LENGTH: usize = 64;
/// A prefix for a body's name, which selects the built-in body and never a file.
const BUILT_IN_PREFIX: &str = "built-in:";

const BUILT_IN: &[(&str, &str)] = &[
    ("soldier", include_str!("../../data/bodies/soldier.toml")),
    ("brute", include_str!("../../data/bodies/brute.toml")),
    ("duellist", include_str!("../../data/bodies/duellist.toml")),
    ("archer", include_str!("../../data/bodies/archer.toml")),
    ("healer", include_str!("../../data/bodies/healer.toml")),
];

const BODY_KEYS: &[&str] = &[
    "name",
    "label",
    "tags",
    "price",
    "hp",
    "fp",
    "attack",
    "armour",
    "block",
    "evasion",
    "sight",
    "travel",
    "leadership",
    "ammunition",
    "recovery",
    "action",
];
impl Body {
    /// The name and the file's text of each built-in body.
    pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
        BUILT_IN.iter().copied()
    }

    /// The built-in body with this name, or else the body file at this path from `folder`.
    pub fn load(name: &str, folder: &Folder) -> Result<Self> {
        let source =
            match Self::built_in().find(|(known, _)| *known == name.trim_start_matches(BUILT_IN_PREFIX)) {
                Some((name, text)) => Source::new(name, text, folder.clone()),
                None if folder.holds(name) || name.contains(['.', '/']) => folder.read(name)?,
                None => return Err(unknown("body", name, Self::built_in().map(|(name, _)| name))),
            };
        Self::read(&Node::parse(source)?)
    }

    /// Whether `name` refers to a built-in body, with or without `BUILT_IN_PREFIX`.
    pub(crate) fn is_built_in(name: &str) -> bool {
        Self::built_in().any(|(known, _)| known == name.trim_start_matches(BUILT_IN_PREFIX))
    }

    /// If `name` is a built-in body and `folder` also has a different body in `name.toml`, returns a message that says
    /// how to select each.
    pub(crate) fn ambiguity(name: &str, folder: &Folder) -> Option<String> {
        let (_, text) = Self::built_in().find(|(known, _)| *known == name && !folder.is_version_1())?;
        let own =
            Node::parse(folder.peek(&format!("{name}.toml"))?).ok().filter(|own| own.get("hp").is_some())?;
        let built_in = Node::parse(Source::new(name, text, Folder::default())).ok()?;
        (own.to_toml() != built_in.to_toml()).then(|| {
            format!(
                "both a built-in body `{name}` and your own {name}.toml exist; write `{name}.toml` for yours, \
                 or `{BUILT_IN_PREFIX}{name}` for the built-in one"
            )
        })
    }

    /// Reads and checks a body file, with any [changes](Folder::changing_bodies) that its folder has.
    pub fn read(file: &Node) -> Result<Self> {
        let body = Self::read_as_written(file)?;
        let Some(changes) = file.folder().changes_to(&body.name) else { return Ok(body) };
        if let Some(name) = changes.get("name") {
            return Err(name.error("a body's name cannot be changed"));
        }
        if let Some(action) = changes.get("action").filter(|action| !action.is_table()) {
            return Err(action.error("name the action to change, as in `action.slash.power = 4`"));
        }
        changes.entries()?;
        let mut changed = file.clone();
        changed.overlay(changes)?;
        Self::read_as_written(&changed)
    }

    fn read_as_written(file: &Node) -> Result<Self> {
        file.only(BODY_KEYS)?;
        let mut body = Self {
            name: file.need("name")?.name()?.to_owned(),
            label: file.get("label").map(read_label).transpose()?,
            tags: read_tags(file)?,
            price: file.get("price").map(|node| node.whole(0..=MOST_NUMBER)).transpose()?,
            hp: positive(file, "hp")?,
            fp: positive(file, "fp")?,
            attack: number(file, "attack")?,
            armour: number(file, "armour")?,
            block: percent(file, "block")?,
            evasion: percent(file, "evasion")?,
            sight: file.read_or("sight", 10, |node| node.whole(1..=MOST_SIGHT))?,
            travel: file.read_or("travel", Travel::Walker, Travel::read)?,
            leadership: file.read_or("leadership", 70, Node::percent)?,
            ammunition: number(file, "ammunition")?,
            recovery: file.get("recovery").map(Recovery::read).transpose()?,
            skills: Vec::new(),
        };
        let actions = file.get("action").map_or(&[][..], Node::one_or_many);
        if let Some(extra) = actions.get(MOST_SKILLS) {
            return Err(
                extra.error(format!("the body has {} actions; the limit is {MOST_SKILLS}", actions.len()))
            );
        }
        for action in actions {
            let skill = read_skill(action, &body)?;
            body.skills.push(skill);
        }
        let rest = body.skills.iter().position(|skill| skill.kind == SkillKind::Rest);
        let Some(action) =
            actions.get(rest.unwrap_or(0)).filter(|_| !body.skills.iter().any(Skill::is_free_rest))
        else {
            return Ok(body);
        };
        let (key, flaw) = match rest.map(|rest| &body.skills[rest]) {
            Some(Skill { cost: 0, cooldown: 1.., .. }) => ("cooldown", " and has no `cooldown`"),
            Some(Skill { cost: 0, .. }) => ("below_hp", " and has no `below_hp`"),
            _ => ("cost", ""),
        };
        Err(action.get(key).filter(|_| rest.is_some()).unwrap_or(action).error(format!(
            "a body with actions needs one of kind `rest` that costs 0{flaw}, or it could do nothing at 0 fp"
        )))
    }
}

impl Recovery {
    pub(crate) fn read(table: &Node) -> Result<Self> {
        table.only(&["hp", "fp", "every"])?;
        Ok(Self { hp: number(table, "hp")?, fp: number(table, "fp")?, every: positive(table, "every")? })
    }
}

fn read_label(node: &Node) -> Result<String> {
    let label = node.text()?.trim();
    if !(1..=MOST_LABEL_LENGTH).contains(&label.chars().count()) || label.contains(char::is_control) {
        return Err(node.error(format!("a label is one line of 1 to {MOST_LABEL_LENGTH} characters")));
    }
    Ok(label.to_owned())
}

fn read_tags(file: &Node) -> Result<Vec<String>> {
    let mut tags = Vec::new();
    for node in file.get("tags").map_or(&[][..], Node::one_or_many) {
        let tag = node.name()?.to_owned();
        if tags.contains(&tag) {
            return Err(node.error(format!("the tag `{tag}` is given twice")));
        } else if tags.len() == MOST_TAGS {
            return Err(node.error(format!("a body has at most {MOST_TAGS} tags")));
        }
        tags.push(tag);
    }
    Ok(tags)
}

pub(super) fn positive(table: &Node, key: &str) -> Result<u32> {
    table
        .get(key)
        .ok_or_else(|| table.error(format!("`{key}` is missing; it must be at least 1")))?
        .whole(1..=MOST_NUMBER)
}

pub(super) fn number(table: &Node, key: &str) -> Result<u32> {
    table.read_or(key, 0, |node| node.whole(0..=MOST_NUMBER))
}

pub(super) fn percent(table: &Node, key: &str) -> Result<u32> {
    table.read_or(key, 0, Node::percent)
}
