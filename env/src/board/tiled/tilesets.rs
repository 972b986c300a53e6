//! The classes, terrain names and sizes that a map's tilesets give their tiles.

use super::layers::FLAGS;
use super::xml::{Element, with_root};
use crate::input::{InputError, Result};
use std::collections::BTreeMap;

/// The tiles of all the tilesets, by global id.
#[derive(Default)]
pub(super) struct Tilesets {
    pub tiles: BTreeMap<u32, Tile>,
    /// How each tileset's tiles are drawn as objects, keyed by the tileset's first id.
    pictures: BTreeMap<u32, Picture>,
}

#[derive(Default)]
pub(super) struct Tile {
    pub class: Option<String>,
    /// The value of the tile's `terrain` property, and the error to report if no terrain has that name.
    pub property: Option<(String, InputError)>,
    /// The name of the terrain-set colour that covers most of the tile.
    pub colour: Option<String>,
    /// The tile's own width and height, if the tileset is a collection of images.
    size: Option<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Picture {
    /// Where an object's origin lies in the tile, as shares of its width and height.
    pub anchor: [f64; 2],
    pub size: [f64; 2],
}

impl Tilesets {
    /// Reads the tilesets of `owner`, a map or a template. A template has its own tilesets, and so its own tile ids.
    pub fn read(owner: Element) -> Result<Self> {
        let mut all = Self::default();
        for link in owner.children("tileset") {
            let first = link.need("firstgid")?;
            match link.linked("source", "tileset")? {
                Some(source) => with_root(&source, "tileset", |tileset| all.add(tileset, first))?,
                None => all.add(link, first)?,
            }
        }
        Ok(all)
    }

    fn add(&mut self, tileset: Element, first: u32) -> Result<()> {
        let size = size(tileset, ["tilewidth", "tileheight"])?.unwrap_or_default();
        self.pictures.insert(first, Picture { anchor: anchor(tileset.get("objectalignment")), size });
        // Before Tiled 1.5, colours were `terraintypes`, and each tile listed those of its corners.
        let old_colours = names(tileset.children("terraintypes").flat_map(|list| list.children("terrain")));
        for tile in tileset.children("tile") {
            let mut properties = tile.children("properties").flat_map(|list| list.children("property"));
            let property = properties.find_map(|property| {
                let is_terrain = property.get("name")?.eq_ignore_ascii_case("terrain");
                Some((property.get("value").filter(|_| is_terrain)?.to_owned(), property))
            });
            let described = Tile {
                class: tile.class().map(str::to_owned),
                property: property.map(|(name, place)| {
                    let advice =
                        format!("unknown terrain `{name}`; define it, or give the tile another in a legend");
                    (name, place.error(advice))
                }),
                colour: commonest(tile.get("terrain"), &old_colours, 0),
                size: tile
                    .children("image")
                    .next()
                    .map_or(Ok(None), |image| self::size(image, ["width", "height"]))?,
            };
            self.tiles.insert(first.saturating_add(tile.need("id")?), described);
        }
        for set in tileset.children("wangsets").flat_map(|list| list.children("wangset")) {
            let colours = names(set.children("wangcolor"));
            for tile in set.children("wangtile") {
                let known = self.tiles.entry(first.saturating_add(tile.need("tileid")?)).or_default();
                known.colour = known.colour.take().or_else(|| commonest(tile.get("wangid"), &colours, 1));
            }
        }
        Ok(())
    }

    /// How the tile with this id is drawn as an object, and its class.
    pub fn as_object(&self, id: u32) -> (Picture, Option<&str>) {
        let (id, usual) = (id & !FLAGS, Picture { anchor: anchor(None), size: [0.0; 2] });
        let (picture, tile) =
            (self.pictures.range(..=id).next_back().map_or(usual, |(_, it)| *it), self.tiles.get(&id));
        let size = tile.and_then(|tile| tile.size).unwrap_or(picture.size);
        (Picture { size, ..picture }, tile.and_then(|tile| tile.class.as_deref()))
    }
}

fn size(element: Element, [width, height]: [&str; 2]) -> Result<Option<[f64; 2]>> {
    Ok(element.number(width)?.zip(element.number(height)?).map(Into::into))
}

fn names<'a>(colours: impl Iterator<Item = Element<'a>>) -> Vec<&'a str> {
    colours.map(|colour| colour.get("name").unwrap_or_default()).collect()
}

/// The most frequent name in `list`, a comma-separated list of indices into `names` that count from `first`. The
/// earliest wins a tie.
fn commonest(list: Option<&str>, names: &[&str], first: usize) -> Option<String> {
    let name = |number: &str| names.get(number.trim().parse::<usize>().ok()?.checked_sub(first)?);
    let listed: Vec<&&str> = list?.split(',').take(8).filter_map(name).collect();
    let commonest =
        listed.iter().rev().max_by_key(|name| listed.iter().filter(|other| other == name).count())?;
    Some((**commonest).to_owned())
}

fn anchor(alignment: Option<&str>) -> [f64; 2] {
    let alignment = alignment.filter(|name| *name != "unspecified").unwrap_or("bottomleft");
    [["left", "right"], ["top", "bottom"]].map(|[low, high]| {
        0.5 + f64::from(i8::from(alignment.contains(high)) - i8::from(alignment.contains(low))) / 2.0
    })
}
