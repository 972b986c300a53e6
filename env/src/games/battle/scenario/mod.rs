//! Reads a scenario file and checks it.

mod armies;
mod briefing;
mod chain;
mod compile;
mod defaults;
mod feasible;
mod field;
mod home;
mod influence;
mod maps;
mod musters;
mod objectives;
mod places;
mod spec;

pub(super) use musters::in_words as armies_in_words;

use super::model::{AskedSenses, Rules};
use crate::combat::Body;
use crate::input::{InputError, Node, Result};
use crate::{Seed, indices::index_in};
use armies::Armies;
use field::Field;
use musters::Muster;

const KEYS: &[&str] = &[
    "name",
    "clock",
    "clock_is_rule",
    "health_bands",
    "recovery",
    "order_period",
    "regroup",
    "map",
    "terrain",
    "zones",
    "item",
    "body",
    "faction",
    "tag_penalty",
    "food_chain",
    "influence",
    "compass",
    "control",
    "senses",
    "extent",
    "variants",
];

const MOST_TICKS: u32 = 1_000_000;

/// The option that selects the held-out variants, as in `arena-5v5+test`.
pub(super) const TEST: &str = "test";

/// A scenario that has been read and checked.
struct Scenario<'a> {
    file: &'a Node,
    name: String,
    armies: Armies<'a>,
    asked: AskedSenses,
    /// The greatest width plus height of a map.
    extent: usize,
    /// One for each map.
    fields: Vec<Field>,
    /// The armies of each variant. Variant `i` is on the map `i % fields.len()`.
    musters: Vec<Muster>,
}

/// Reads a scenario, and compiles its variants. The game's name ends with `options`.
pub(super) fn read(file: &Node, options: &[&str]) -> Result<Vec<Rules>> {
    file.only(KEYS)?;
    let name = [&[file.read_or("name", "scenario", Node::name)?], options].concat().join("+");
    let variants = file.get("variants");
    variants.map(|table| table.only(&["seed", "armies", "held_out"])).transpose()?;
    let seed =
        variants.map_or(Ok(0), |table| table.read_or("seed", 0, |node| node.whole(0..=i64::MAX as u64)))?;
    let (seed, is_test) = (Seed::new(seed), options.contains(&TEST));

    let food_chain = chain::open(file)?;
    let armies = Armies::read(file, food_chain.as_ref())?;
    let maps::Maps { own: maps, extent } = maps::read(file, &armies, seed.named("maps"), is_test)?;
    let musters = musters::draw(file, &armies, maps.len(), seed.named("armies"), is_test)?;
    if is_test && !maps.iter().any(|map| map.is_held_out) && !musters::are_held_out(file, &armies)? {
        return Err(InputError::new(format!(
            "`+{TEST}` plays the maps and armies that a scenario holds out, and {} holds out none; \
             generate or list several maps, or draw the armies",
            name.split('+').next().unwrap_or_default()
        )));
    }
    let fields = maps.into_iter().map(|map| Field::read(file, map, &armies, food_chain.as_ref()));
    let fields: Vec<Field> = fields.collect::<Result<_>>()?;
    feasible::check_all(&armies, &fields, &musters)?;
    compile::variants(Scenario { file, name, asked: asked_senses(file)?, extent, armies, fields, musters })
}

fn asked_senses(file: &Node) -> Result<AskedSenses> {
    let mut asked = [false; 3];
    for node in file.get("senses").map_or(&[][..], Node::one_or_many) {
        asked[node.one_of("group of senses", &["terrain", "objective", "bodies"])?] = true;
    }
    let [terrain, objective, bodies] = asked;
    Ok(AskedSenses { terrain, objective, bodies, ..AskedSenses::default() })
}

/// The tables listed under `key`, or none if the key is missing. More than `most` is an error.
fn tables<'a>(parent: &'a Node, key: &str, most: usize) -> Result<&'a [Node]> {
    let tables = parent.get(key).map_or(&[][..], Node::one_or_many);
    match tables.get(most) {
        Some(extra) => {
            Err(extra.error(format!("there are {} of these, and the limit is {most}", tables.len())))
        }
        None => Ok(tables),
    }
}

/// Reads a name, and refuses it if it is among `taken`.
fn fresh_name(node: &Node, mut taken: impl Iterator<Item = impl AsRef<str>>) -> Result<&str> {
    let name = node.name()?;
    if taken.any(|other| other.as_ref() == name) {
        Err(node.error(format!("the name `{name}` is taken")))
    } else {
        Ok(name)
    }
}

pub(super) fn name_is_taken(body: &Body, action: &str, user: &str) -> String {
    let body = &body.name;
    format!("{body}'s action `{action}` has a name that {user} uses; rename it, as to `{body}_{action}`")
}
