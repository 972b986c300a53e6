//! A scenario's `map` key: one map, a list of maps, or a generator.

use super::armies::Armies;
use super::places::{self, Places};
use super::{TEST, tables};
use crate::Seed;
use crate::board::{Board, Generator, Map, Palette};
use crate::input::{Node, Result};

const MOST_MAPS: usize = 1024;
/// The limit on the cells of all the maps together, which is four of the largest size.
const MOST_CELLS: usize = 1 << 20;
const USUAL_COUNT: usize = 64;
/// By default, large maps are generated in a number that has about this many cells in all, so that the game starts quickly.
const USUAL_CELLS: usize = 1 << 15;
/// A held-out map that equals one of the others is generated again, up to this many times.
const REDRAWS: u64 = 20;

/// One map, with the table that it came from.
pub(super) struct ListedMap<'a> {
    /// How messages name the map. It is empty if the scenario has only one.
    pub name: String,
    pub map: Map,
    pub table: &'a Node,
    /// Whether only `+test` plays on it.
    pub is_held_out: bool,
}

pub(super) struct Maps<'a> {
    /// The maps of the game, or with `is_test` those of its `+test`.
    pub own: Vec<ListedMap<'a>>,
    /// The greatest width plus height that any map can have. It counts the maps of both, so that they scale senses alike.
    pub extent: usize,
}

pub(super) fn read<'a>(file: &'a Node, armies: &Armies, seed: Seed, is_test: bool) -> Result<Maps<'a>> {
    let (palette, key) = (Palette::read(file)?, file.need("map")?);
    match key.get("generate") {
        Some(table) => {
            key.only(&["generate"])?;
            generated(file, &Generator::read(table, &palette)?, armies, seed, is_test)
        }
        None => listed(file, &palette, is_test),
    }
}

fn listed<'a>(file: &'a Node, palette: &Palette, is_test: bool) -> Result<Maps<'a>> {
    let (key, entries) = (file.need("map")?, tables(file, "map", MOST_MAPS)?);
    let (mut maps, mut cells): (Vec<ListedMap>, _) = (Vec::new(), 0);
    for (number, table) in (1..).zip(entries) {
        let other_keys = if key.is_table() { &["generate"][..] } else { &["zones", "item", TEST] };
        let (map, is_held_out) =
            (palette.read_map(table, other_keys)?, table.read_or(TEST, false, Node::flag)?);
        let describe_items = |table| {
            let without_place =
                |item: &Node| ["kind", "name", "score"].map(|key| item.get(key).map(Node::to_toml));
            places::item_tables(file, table).map(|items| items.iter().map(without_place).collect::<Vec<_>>())
        };
        cells += map.width() * map.height();
        if cells > MOST_CELLS {
            return Err(table
                .error(format!("that makes {cells} cells in all the maps, and the limit is {MOST_CELLS}")));
        } else if describe_items(table)? != describe_items(&entries[0])? {
            return Err(table.error("every map needs the same items as the first, in the same order; only their places may differ"));
        } else if let Some(twin) =
            maps.iter().find(|other| other.is_held_out != is_held_out && other.map.is_like(&map))
        {
            return Err(table.error(format!(
                "this has the same terrain as {}, so neither can be held out from the other",
                twin.name
            )));
        }
        let name = if entries.len() > 1 { format!("map {number}") } else { String::new() };
        maps.push(ListedMap { name, map, table, is_held_out });
    }
    let held_out = maps.iter().filter(|map| map.is_held_out).count();
    if maps.is_empty() {
        return Err(key.error("the list has no map"));
    } else if held_out == maps.len() {
        return Err(key.error(format!("every map has `{TEST} = true`, which leaves none to train on")));
    } else if is_test && held_out == 0 && maps.len() > 1 {
        return Err(key.error(format!("`+{TEST}` plays the maps that have `{TEST} = true`, and none has")));
    }
    let extent = maps.iter().map(|listed| listed.map.width() + listed.map.height()).fold(0, usize::max);
    maps.retain(|map| map.is_held_out == (is_test && held_out > 0));
    Ok(Maps { own: maps, extent })
}

fn generated<'a>(
    file: &'a Node,
    generator: &Generator,
    armies: &Armies,
    seed: Seed,
    is_test: bool,
) -> Result<Maps<'a>> {
    let (key, largest) = (file.need("map")?, generator.widths.end() * generator.heights.end());
    let table = key.need("generate")?;
    let usual = (USUAL_CELLS / largest).clamp(4, USUAL_COUNT);
    let count = table.read_or("count", usual, |node| node.whole(1..=MOST_MAPS))?;
    if count * largest > MOST_CELLS {
        let cells = count * largest;
        return Err(table
            .need("count")?
            .error(format!("that may make {cells} cells in all the maps, and the limit is {MOST_CELLS}")));
    }
    let generate = |seed: Seed, name: &str| {
        let rng = &mut seed.rng();
        let blank = generator.blank(rng);
        let scatter = |kept_clear: Vec<_>| generator.scatter(&blank, &kept_clear, rng);
        let context = format!("{name}, of {} by {} cells", blank.width(), blank.height());
        kept_clear(file, table, armies, &blank).and_then(scatter).map_err(|error| error.in_variant(&context))
    };
    let mut maps = Vec::new();
    for number in 1..=count {
        let name = format!("generated map {number}");
        maps.push(ListedMap {
            map: generate(seed.child(number as u64), &name)?,
            name,
            table: key,
            is_held_out: false,
        });
    }
    let held_out = |number: usize| {
        let name = format!("held-out map {number}");
        for redraw in 0..REDRAWS {
            let map = generate(seed.named(TEST).child(number as u64).child(redraw), &name)?;
            if maps.iter().all(|other| !other.map.is_like(&map)) {
                return Ok(ListedMap { name, map, table: key, is_held_out: true });
            }
        }
        Err(table.error(
            "this makes too few different maps to hold any out; lower `count`, or add terrain or room",
        ))
    };
    let own = if is_test { (1..=count).map(held_out).collect::<Result<_>>()? } else { maps };
    Ok(Maps { own, extent: generator.widths.end() + generator.heights.end() })
}

/// The places that stay plain ground: the zones of `keep_clear`, and each cell that the scenario names.
fn kept_clear(file: &Node, table: &Node, armies: &Armies, blank: &Map) -> Result<Vec<[usize; 2]>> {
    let board = Board::new(blank.clone(), 1);
    let places = Places::read(file, table, &board)?;
    let named = |list: &Node| list.one_or_many().iter().map(|name| places.zone(name)).collect();
    let zones: Vec<usize> = table.read_or("keep_clear", (0..places.zones.len()).collect(), named)?;
    let mut cells: Vec<_> = zones.into_iter().flat_map(|zone| places.zones[zone].cells.clone()).collect();
    cells.extend(places.items.iter().map(|item| item.at));
    let starts =
        armies.recruits.iter().filter(|recruit| recruit.has_own_cell).map(|recruit| recruit.start_key);
    for node in starts.chain(armies.armies.iter().filter_map(|army| army.table.get("post"))) {
        cells.push(places::cell(node, &board)?);
    }
    Ok(cells.into_iter().map(|cell| board.place_of(cell)).collect())
}
