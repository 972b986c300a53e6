//! What tiles are.

use super::xml::{Element, with_root};
use crate::board::Terrain;
use crate::input::{Node, Result, unknown};
use std::collections::{BTreeMap, BTreeSet};

/// What a map's tilesets say of their tiles, by global id.
pub(super) struct Tilesets {
    /// An index into the terrains for each tile that has one: from the legend by its id or its class, or
    /// else from its `terrain` property, or else from a class that names a terrain.
    pub terrains: BTreeMap<u32, u8>,
    pub classes: BTreeMap<u32, String>,
    /// From each tileset's first id on, where an object's origin lies in its tile, as shares of its width and height.
    pub anchors: BTreeMap<u32, [f64; 2]>,
}

pub(super) fn read(map: Element, legend: Option<&Node>, terrains: &[Terrain]) -> Result<Tilesets> {
    let names = || terrains.iter().map(|terrain| &terrain.name);
    // The last, so that a file's own terrain hides a built-in one of the same name.
    let find =
        |name: &str| names().rposition(|known| known.eq_ignore_ascii_case(name)).map(|index| index as u8);
    let (mut found, mut classes, mut anchors) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for link in map.children("tileset") {
        let first: u32 = link.need("firstgid")?;
        let mut read = |tileset: Element| {
            anchors.insert(first, anchor(tileset.get("objectalignment")));
            for tile in tileset.children("tile") {
                let id = first.saturating_add(tile.need("id")?);
                let mut properties = tile.children("properties").flat_map(|list| list.children("property"));
                let property = properties.find(|property| {
                    property.get("name").is_some_and(|name| name.eq_ignore_ascii_case("terrain"))
                        && property.get("value").is_some()
                });
                let named = |property: Element| {
                    let name = property.get("value").unwrap_or_default();
                    find(name).ok_or_else(|| property.error(unknown("terrain", name, names()).to_string()))
                };
                found.extend(
                    property
                        .map(named)
                        .transpose()?
                        .or(tile.class().and_then(find))
                        .map(|terrain| (id, terrain)),
                );
                classes.extend(tile.class().map(|class| (id, class.to_owned())));
            }
            Ok(())
        };
        match link.linked("source", "tileset")? {
            Some(source) => with_root(&source, "tileset", read)?,
            None => read(link)?,
        }
    }
    let mut entries: Vec<&Node> = legend.map_or(Ok(&[][..]), Node::entries)?.iter().collect();
    entries.sort_by_key(|entry| entry.key().parse::<u32>().is_ok());
    for entry in entries {
        let terrain = find(entry.text()?)
            .ok_or_else(|| entry.blame(unknown("terrain", entry.text().unwrap_or_default(), names())))?;
        let of_class = classes.iter().filter(|(_, class)| *class == entry.key()).map(|(id, _)| *id);
        let ids: Vec<u32> = entry.key().parse().map_or_else(|_| of_class.collect(), |id| vec![id]);
        if ids.is_empty() {
            return Err(entry.blame(unknown(
                "class of tile",
                entry.key(),
                classes.values().collect::<BTreeSet<_>>(),
            )));
        }
        found.extend(ids.into_iter().map(|id| (id, terrain)));
    }
    Ok(Tilesets { terrains: found, classes, anchors })
}

pub(super) fn anchor(alignment: Option<&str>) -> [f64; 2] {
    let alignment = alignment.filter(|name| *name != "unspecified").unwrap_or("bottomleft");
    [["left", "right"], ["top", "bottom"]].map(|[low, high]| {
        0.5 + f64::from(i8::from(alignment.contains(high)) - i8::from(alignment.contains(low))) / 2.0
    })
}
