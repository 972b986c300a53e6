//! Which terrain each tile is.

use super::xml::{Element, with_root};
use crate::board::Terrain;
use crate::input::{Node, Result, unknown};
use std::collections::BTreeMap;

/// By global id, an index into `terrains` for each tile that has one: from the legend by its id or its
/// class, or else from its `terrain` property, or else from a class that names a terrain.
pub(super) fn terrains_of_tiles(
    map: Element,
    legend: Option<&Node>,
    terrains: &[Terrain],
) -> Result<BTreeMap<u32, u8>> {
    let names = || terrains.iter().map(|terrain| &terrain.name);
    // The last, so that a file's own terrain hides a built-in one of the same name.
    let find =
        |name: &str| names().rposition(|known| known.eq_ignore_ascii_case(name)).map(|index| index as u8);
    let (mut found, mut classes) = (BTreeMap::new(), BTreeMap::<String, Vec<u32>>::new());
    for link in map.children("tileset") {
        let first: u32 = link.need("firstgid")?;
        let mut read = |tileset: Element| {
            for tile in tileset.children("tile") {
                let id = first.saturating_add(tile.need("id")?);
                let mut properties = tile.children("properties").flat_map(|list| list.children("property"));
                let property = properties.find(|property| {
                    property.get("name").is_some_and(|name| name.eq_ignore_ascii_case("terrain"))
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
                tile.class()
                    .into_iter()
                    .for_each(|class| classes.entry(class.to_owned()).or_default().push(id));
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
        let ids = entry.key().parse().map(|id| vec![id]).ok().or_else(|| classes.get(entry.key()).cloned());
        let ids = ids.ok_or_else(|| entry.blame(unknown("class of tile", entry.key(), classes.keys())))?;
        found.extend(ids.into_iter().map(|id| (id, terrain)));
    }
    Ok(found)
}
