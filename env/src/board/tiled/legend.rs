//! Which terrain each tile stands for.

use super::tilesets::Tilesets;
use crate::board::Terrain;
use crate::input::{Node, Result, unknown};
use std::collections::{BTreeMap, BTreeSet};

/// The legend's key for the cells in which no tile has a terrain.
pub(super) const REST: &str = "*";

/// Maps tiles to terrains, each of which is an index into `terrains`.
pub(super) struct Legend<'a> {
    tilesets: &'a Tilesets,
    terrains: &'a [Terrain],
    by_id: BTreeMap<u32, u8>,
    /// The legend's entries that name a tile by its class, its colour or its `terrain` property.
    by_name: BTreeMap<&'a str, u8>,
    /// The terrain that the legend gives under `REST`.
    pub rest: Option<u8>,
    /// Whether a tile's class is its only name, as in format version 1.
    by_class_alone: bool,
}

impl<'a> Legend<'a> {
    pub fn read(
        table: Option<&'a Node>,
        tilesets: &'a Tilesets,
        terrains: &'a [Terrain],
        by_class_alone: bool,
    ) -> Result<Self> {
        let (by_id, by_name) = Default::default();
        let mut legend = Self { tilesets, terrains, by_id, by_name, rest: None, by_class_alone };
        let names: BTreeSet<&str> = tilesets.tiles.keys().flat_map(|&id| legend.names_of(id)).collect();
        for entry in table.map_or(Ok(&[][..]), Node::entries)? {
            let (key, name) = (entry.key(), entry.text()?);
            let stray =
                || entry.blame(unknown("terrain", name, terrains.iter().map(|terrain| &terrain.name)));
            let terrain = legend.find(name).ok_or_else(stray)?;
            match key.parse() {
                Ok(id) => _ = legend.by_id.insert(id, terrain),
                Err(_) if names.contains(key) => _ = legend.by_name.insert(key, terrain),
                Err(_) if key == REST => legend.rest = Some(terrain),
                Err(_) => return Err(entry.blame(unknown("class of tile", key, &names))),
            }
        }
        Ok(legend)
    }

    /// Finds a terrain by name. The last match wins, so that a file's own terrain hides a built-in one.
    fn find(&self, name: &str) -> Option<u8> {
        self.terrains
            .iter()
            .rposition(|terrain| terrain.name.eq_ignore_ascii_case(name))
            .map(|index| index as u8)
    }

    fn names_of(&self, id: u32) -> impl Iterator<Item = &'a str> + use<'a> {
        let tile = self.tilesets.tiles.get(&id);
        let names = tile.map(|tile| {
            let property = tile.property.as_ref().map(|(name, _)| name);
            [
                tile.class.as_ref(),
                property.filter(|_| !self.by_class_alone),
                tile.colour.as_ref().filter(|_| !self.by_class_alone),
            ]
        });
        names.into_iter().flatten().flatten().map(String::as_str)
    }

    /// A tile's terrain. The legend decides first, then the tile's `terrain` property, and then its class or colour.
    pub fn terrain_of(&self, id: u32) -> Result<Option<u8>> {
        let listed =
            self.by_id.get(&id).or_else(|| self.names_of(id).find_map(|name| self.by_name.get(name)));
        match (listed, self.tilesets.tiles.get(&id).and_then(|tile| tile.property.as_ref())) {
            (Some(&terrain), _) => Ok(Some(terrain)),
            (None, Some((name, refusal))) => self.find(name).map(Some).ok_or_else(|| refusal.clone()),
            (None, None) => Ok(self.names_of(id).find_map(|name| self.find(name))),
        }
    }
}
