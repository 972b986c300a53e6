//! Decides which key each of a spreadsheet's columns gives.

use super::ImportedColumn;
use super::numbers::{Unclear, Written};
use super::sheet::Sheet;
use crate::base::shell_word;
use hexgym_env::input::{InputError, Result, column_name, is_misspelling, unknown};

pub(super) const IGNORE: &str = "ignore";
pub(super) const BONUS: &str = "action.bonus.";
/// Headings that mean one thing or another, depending on their cells or on the other columns.
const ATTACK: [&str; 2] = ["attack", "atk"];
const COST: &str = "cost";
const TYPE: &str = "type";

/// How a column's cells are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Name,
    Word,
    Tags,
    Flag,
    Whole,
    /// A percent from 0 to 100.
    Chance,
    /// A percent with no such bounds.
    Change,
}

/// Each key, with its form, its meaning, and the headings that give it.
#[rustfmt::skip]
const KEYS: &[(&str, Form, &str, &str)] = &[
    ("name", Form::Name, "the body's name", "unit|name|unit name|unit type|body|class|troop|creature|monster|character"),
    ("price", Form::Whole, "what it costs in an army", "price|gold|gold cost|cost gold|points|pts|point cost|points cost|coins"),
    ("tags", Form::Tags, "what it is, for bonuses", "tags|tag|traits|keywords"),
    ("hp", Form::Whole, "hit points", "hp|health|hit points|hitpoints|life|max hp"),
    ("fp", Form::Whole, "fatigue points, which pay for actions", "fp|stamina|mana|mp|energy|fatigue points"),
    ("attack", Form::Whole, "added to the damage that it deals", "attack bonus|damage bonus|strength"),
    ("armour", Form::Whole, "subtracted from the damage that it receives", "armour|armor"),
    ("block", Form::Chance, "its chance to block", "block|block chance"),
    ("evasion", Form::Chance, "its chance to evade", "evasion|evade|dodge"),
    ("sight", Form::Whole, "how many cells it sees", "sight|vision|sight range"),
    ("travel", Form::Word, "walker, swimmer or flier", "travel|movement type"),
    ("leadership", Form::Chance, "the chance that its orders get through", "leadership"),
    ("ammunition", Form::Whole, "the shots that it carries", "ammunition|ammo"),
    ("move.ticks", Form::Whole, "the ticks that a move takes", "move ticks|move time|ticks per move|ticks to move|walk ticks"),
    ("action.name", Form::Name, "the name of the row's action", "action|action name|attack name|weapon|ability|skill|spell"),
    ("action.kind", Form::Word, "attack, guard, heal, boost, rest or reload", "kind|action kind|action type"),
    ("action.power", Form::Whole, "the attack's damage", "damage|dmg|power|attack damage"),
    ("action.hit", Form::Chance, "the attack's chance to hit", "hit|hit chance|to hit|accuracy|chance to hit|hit rate"),
    ("action.ticks", Form::Whole, "the ticks that the action takes", "ticks|attack ticks|action ticks|attack time|wind up|windup|cast time"),
    ("action.cost", Form::Whole, "the action's cost in fp", "fp cost|mana cost|stamina cost|energy cost|mp cost"),
    ("action.range", Form::Whole, "the action's range in cells", "range|attack range|max range|reach"),
    ("action.min_range", Form::Whole, "the attack's least range", "min range|minimum range"),
    ("action.area", Form::Whole, "it also strikes foes this near the target", "area|aoe|splash|radius"),
    ("action.after_move", Form::Change, "percent more damage after a move", "after move|charge|charge bonus"),
    ("action.critical", Form::Chance, "the chance of a critical hit", "critical|crit|crit chance|critical chance"),
    ("action.critical_power", Form::Whole, "the damage that a critical hit adds", "critical power|crit damage|critical damage"),
    ("action.fatigue", Form::Whole, "the fp that a hit takes from its target", "fatigue damage"),
    ("action.stun", Form::Whole, "the ticks for which it stuns", "stun|stun ticks"),
    ("action.shots", Form::Whole, "the ammunition that it uses", "shots"),
    ("action.uses", Form::Whole, "how often it can be used", "uses|charges"),
    ("action.cooldown", Form::Whole, "the ticks before it can be declared again", "cooldown|cd"),
    ("action.below_hp", Form::Chance, "it is legal only at or under this share of hp", "below hp"),
    ("action.restores", Form::Whole, "the hp that a heal restores, or the fp for a rest", "restores|heal|heals|healing"),
    ("action.cures", Form::Flag, "whether a heal ends harmful effects", "cures|cure"),
    ("action.block", Form::Chance, "the guard's chance to block", "guard block"),
    ("action.absorb", Form::Chance, "the share of damage that the guard absorbs", "absorb"),
    ("action.dodge", Form::Chance, "the evasion that the guard adds", "guard dodge"),
    ("action.effect.ticks", Form::Whole, "how long the effect lasts", "effect ticks|duration|effect duration"),
    ("action.effect.hp", Form::Whole, "the hp that the effect adds; negative for poison", "effect hp|regeneration|regen"),
    ("action.effect.poison", Form::Whole, "the hp that poison takes each time", "poison|poison damage|poison per tick|damage over time|dot"),
    ("action.effect.every", Form::Whole, "the ticks between those changes of hp", "effect every|every"),
    ("action.effect.attack", Form::Whole, "what the effect adds to attack", "effect attack"),
    ("action.effect.armour", Form::Whole, "what the effect adds to armour", "effect armour|effect armor"),
    ("ignore", Form::Word, "left out", "notes|note|designer notes|design notes|lore|flavour|flavor|comment|comments|description|remarks|id"),
];

pub(super) struct Column {
    pub index: usize,
    pub key: String,
    pub form: Form,
    meaning: String,
}

impl Column {
    fn new(index: usize, key: &str) -> Option<Self> {
        let (form, meaning) =
            match key.strip_prefix(BONUS).filter(|tag| !tag.is_empty() && slug(tag, '-') == *tag) {
                Some(tag) => (Form::Change, format!("percent more damage against the tag `{tag}`")),
                None => KEYS
                    .iter()
                    .find(|(known, ..)| *known == key)
                    .map(|&(_, form, meaning, _)| (form, meaning.to_owned()))?,
            };
        Some(Self { index, key: key.to_owned(), form, meaning })
    }

    pub fn describe(&self, sheet: &Sheet) -> ImportedColumn {
        let (column, heading) = (column_name(self.index), sheet.header.get(self.index).to_owned());
        ImportedColumn { column, heading, key: self.key.clone(), meaning: self.meaning.clone() }
    }
}

/// The words of `text` in lower case, joined by `joint`.
pub(super) fn slug(text: &str, joint: char) -> String {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    text.split(|sign: char| !sign.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(&joint.to_string())
}

/// The key that a heading gives by itself. It may be the key, or have a unit after it, as in `Range (cells)`.
fn key_of(heading: &str) -> Option<String> {
    let known = |words: String| {
        let is_it = |(key, .., headings): &&(&str, Form, &str, &str)| {
            headings.split('|').any(|own| own.replace(' ', "") == words.replace(' ', ""))
                || (key.contains('.') && slug(key, ' ') == words)
        };
        let mut starts = ["bonus vs ", "bonus against ", "action bonus ", "bonus ", "vs "].iter();
        let tag = starts
            .find_map(|start| words.strip_prefix(start))
            .filter(|tag| !["damage", "vs", "against"].contains(tag));
        KEYS.iter()
            .find(is_it)
            .map(|(key, ..)| (*key).to_owned())
            .or(tag.map(|tag| format!("{BONUS}{}", slug(tag, '-'))))
    };
    let has_unit =
        |unit: &str| ["", "cells", "hexes", "tiles", "ticks", "percent"].contains(&slug(unit, ' ').as_str());
    let without_unit = heading.split_once(['(', '[']).filter(|(_, unit)| has_unit(unit));
    known(slug(heading, ' ')).or_else(|| known(slug(without_unit?.0, ' ')))
}

/// The columns that the user has placed, each by its heading or its letter, with their keys.
pub(super) struct Placements(Vec<(String, String)>);

impl Placements {
    pub fn parse(given: &[String]) -> Result<Self> {
        let parse = |text: &String| {
            let malformed = || {
                InputError::new(format!("--column takes HEADING=KEY, as in Speed=move.ticks, not `{text}`"))
            };
            let (heading, key) = text.rsplit_once('=').ok_or_else(malformed)?;
            let key = key.trim().to_lowercase();
            let found =
                [key.clone(), format!("action.{key}")].into_iter().find(|key| Column::new(0, key).is_some());
            let keys = KEYS.iter().map(|(key, ..)| *key).chain(["action.bonus.TAG"]);
            Ok((
                heading.trim().to_owned(),
                found.ok_or_else(|| unknown("key", &key, keys).about("--column"))?,
            ))
        };
        given.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    pub fn recognises(&self, heading: &str) -> bool {
        let words = slug(heading, ' ');
        key_of(heading).is_some()
            || self.0.iter().any(|(own, _)| !words.is_empty() && slug(own, ' ') == words)
    }

    /// Places each column that has a heading or a value.
    pub fn place(&self, sheet: &Sheet) -> Result<Vec<Column>> {
        let (header, all) = (&sheet.header, 0..sheet.width());
        let mut keys: Vec<Option<String>> = all.clone().map(|index| key_of(header.get(index))).collect();
        let mut is_given = vec![false; keys.len()];
        for (name, key) in &self.0 {
            let is_headed =
                |&index: &usize| slug(header.get(index), ' ') == slug(name, ' ') && !name.is_empty();
            let index = all
                .clone()
                .find(is_headed)
                .or_else(|| all.clone().find(|&index| column_name(index).eq_ignore_ascii_case(name)));
            let index = index.ok_or_else(|| {
                unknown("column", name, header.filled().map(|index| header.get(index))).about("--column")
            })?;
            keys[index] = Some(key.clone());
            is_given[index] = true;
        }
        let (mut columns, mut strays): (Vec<Column>, _) = (Vec::new(), Vec::new());
        for index in all {
            let has_values = sheet.rows.iter().any(|row| !row.get(index).is_empty());
            let key = match &keys[index] {
                _ if !has_values && header.get(index).is_empty() => continue,
                _ if !has_values && !is_given[index] => Some(IGNORE),
                Some(key) => Some(key.as_str()),
                None => by_context(sheet, index, &keys)?,
            };
            match key.and_then(|key| Column::new(index, key)) {
                Some(column) => columns.push(column),
                None => strays.push(index),
            }
        }
        if !strays.is_empty() {
            return Err(unplaced(sheet, &strays));
        }
        for (place, column) in columns.iter().enumerate().filter(|(_, column)| column.key != IGNORE) {
            if let Some(first) = columns[..place].iter().find(|earlier| earlier.key == column.key) {
                let (first, second) = (in_words(sheet, first.index), in_words(sheet, column.index));
                let (key, letter) = (&column.key, column_name(column.index));
                return Err(sheet.error_in(header, format!(
                    "{first} and {second} both give `{key}`; place one with --column {letter}=KEY. A unit's further actions go in rows of their own"
                )));
            }
        }
        match ["name", "hp"].into_iter().find(|key| columns.iter().all(|column| column.key != *key)) {
            _ if sheet.rows.is_empty() => {
                Err(sheet.error_in(header, "there is no unit under the headings".to_owned()))
            }
            Some(key) => Err(sheet.error_in(
                header,
                format!("no column with values gives each unit's `{key}`; fill one in, or name it with --column HEADING={key}"),
            )),
            None => Ok(columns),
        }
    }
}

/// The key of a column whose heading has several meanings, or of a column that only numbers the rows.
fn by_context(sheet: &Sheet, index: usize, keys: &[Option<String>]) -> Result<Option<&'static str>> {
    let (heading, has) =
        (slug(sheet.header.get(index), ' '), |key: &str| keys.iter().flatten().any(|own| own == key));
    let mut filled = sheet.rows.iter().filter(|row| !row.get(index).is_empty()).peekable();
    let is_number = |cell: &str| Written::read(cell) != Err(Unclear::NotANumber);
    Ok(match heading.as_str() {
        word if ATTACK.contains(&word) => {
            let are_numbers = filled.peek().is_some_and(|row| is_number(row.get(index)));
            if let Some(row) = filled.find(|row| is_number(row.get(index)) != are_numbers) {
                let flag = format!("--column {}", column_name(index));
                return Err(sheet.error_at(row, index, format!("this column has both names and numbers; say which it is with {flag}=action.name or {flag}=action.power")));
            }
            Some(if !are_numbers {
                "action.name"
            } else if has("action.power") {
                "attack"
            } else {
                "action.power"
            })
        }
        COST => Some(if has("price") { "action.cost" } else { "price" }),
        TYPE => (!has("name")).then_some("name"),
        "" => {
            let numbers: Option<Vec<u32>> = filled.map(|row| row.get(index).parse().ok()).collect();
            numbers
                .is_some_and(|numbers| {
                    index == 0 && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
                })
                .then_some(IGNORE)
        }
        _ => None,
    })
}

fn in_words(sheet: &Sheet, index: usize) -> String {
    match sheet.header.get(index) {
        "" => format!("column {}, which has no heading,", column_name(index)),
        heading => format!("column {} (`{heading}`)", column_name(index)),
    }
}

/// The error that names each column that has no key, and the flag that gives it one.
fn unplaced(sheet: &Sheet, strays: &[usize]) -> InputError {
    let advise = |&index: &usize| {
        let (heading, words) = (sheet.header.get(index), slug(sheet.header.get(index), ' '));
        let likely =
            KEYS.iter().find(|(.., headings)| headings.split('|').any(|own| is_misspelling(&words, own)));
        let (key, caution) = match words.as_str() {
            "speed" | "move" | "movement" | "move speed" => {
                ("move.ticks", " if it is the ticks that a move takes, where fewer is faster")
            }
            TYPE => ("tags", " if it says what the unit is, for bonuses"),
            _ if key_of(heading.trim_end_matches(|sign: char| sign.is_ascii_digit()))
                .is_some_and(|key| key.starts_with("action.")) =>
            {
                return format!(
                    "{} seems to be one of several actions; give each action a row of its own, under one set of headings",
                    in_words(sheet, index)
                );
            }
            "defence" | "defense" | "def" => ("armour", " if it is subtracted from damage"),
            _ => (likely.map_or("KEY", |(key, ..)| key), ""),
        };
        let name = if words.is_empty() { column_name(index) } else { heading.to_owned() };
        let [placing, ignoring] = [key, IGNORE].map(|key| format!("{}={key}", shell_word(&name)));
        format!(
            "{} has no known meaning; place it with --column {placing}{caution}, or leave it out with --column {ignoring}",
            in_words(sheet, index)
        )
    };
    let keys: Vec<&str> = KEYS.iter().map(|(key, ..)| *key).filter(|key| *key != IGNORE).collect();
    let advice: Vec<String> = strays.iter().map(advise).collect();
    sheet.error_in(
        &sheet.header,
        format!("{}.\nThe keys are {}, and {BONUS}TAG", advice.join(".\n"), keys.join(", ")),
    )
}
