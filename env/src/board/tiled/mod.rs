//! Hexagonal maps from the Tiled editor.
//!
//! This module parses the XML itself, because the `tiled` crate hides global tile ids and does not clear their flag for
//! a 120° rotation.

mod layers;
mod layout;
mod legend;
mod objects;
mod tilesets;
mod xml;

use super::MOST_SIDE;
use super::Terrain;
use crate::input::{Node, Result};
use layout::Layout;
use legend::{Legend, REST};
use objects::Object;
use std::collections::{BTreeMap, BTreeSet};
use tilesets::Tilesets;
use xml::Element;

const MOST_LAYERS: usize = 64;
const MOST_LISTED: usize = 40;
const MOST_OBJECTS: usize = 1000;
/// The limit on point-in-shape work for one map. A named object costs its corners times the cells around it.
const MOST_TESTS: usize = 50_000_000;

/// What a Tiled map contains besides its terrain.
#[derive(Clone, Debug)]
pub struct Import {
    /// The names of the tile layers that are shown, bottom first.
    pub layers: Vec<String>,
    /// The cells that have a tile, by their column and row on the board.
    pub cells: BTreeMap<[usize; 2], Tiles>,
    /// Each distinct object name, with the cells that the objects of that name cover.
    pub zones: Vec<(String, Vec<[usize; 2]>)>,
    /// The ids of the tiles that have no terrain and lie under no tile that has one. Empty if the legend has a `*`
    /// entry.
    pub unnamed: BTreeSet<u32>,
}

/// One cell of a Tiled map.
#[derive(Clone, Debug)]
pub struct Tiles {
    /// Its column and row in the file.
    pub at: [i32; 2],
    /// Its global id in each layer, or 0.
    pub ids: Vec<u32>,
}

/// The part of the editor's plane that a board covers.
struct Frame {
    layout: Layout,
    /// The smallest column and row in the file, and then the largest.
    bounds: [[i32; 2]; 2],
    /// The position of the board's first cell, in the coordinates of `Layout::on_board`.
    corner: [i32; 2],
    size: [usize; 2],
}

impl Import {
    /// Reads the Tiled map that `path` names. Returns its width, each cell's terrain index row by row, and the
    /// `Import`.
    pub(super) fn read(
        path: &Node,
        legend: Option<&Node>,
        terrains: &[Terrain],
    ) -> Result<(usize, Vec<u8>, Self)> {
        let source = path.folder().read(path.text()?).map_err(|error| path.blame(error))?;
        xml::with_root(&source, "map", |map| {
            let layout = Layout::read(map)?;
            let tilesets = Tilesets::read(map)?;
            let legend = Legend::read(legend, &tilesets, terrains, map.is_version_1())?;
            let (layers, stacks) = read_layers(map)?;
            let frame = Frame::around(map, layout, &stacks)?;
            let index_of =
                |name| terrains.iter().rposition(|terrain| terrain.name == name).unwrap_or(0) as u8;
            let ([width, height], grass) = (frame.size, index_of("grass"));
            let (mut terrain, mut cells) = (vec![index_of("void"); width * height], BTreeMap::new());
            let mut unnamed = BTreeSet::new();
            for (at, ids) in stacks {
                let ([x, y], mut topmost) = (frame.place(at), None);
                for &id in ids.iter().rev().filter(|&&id| id != 0) {
                    topmost = legend.terrain_of(id)?;
                    if topmost.is_some() {
                        break;
                    }
                    unnamed.extend(legend.rest.is_none().then_some(id));
                }
                terrain[y * width + x] = topmost.or(legend.rest).unwrap_or(grass);
                cells.insert([x, y], Tiles { at, ids });
            }
            let mut zones = read_zones(map, &frame, &tilesets)?;
            zones.iter_mut().for_each(|(_, places)| places.retain(|place| cells.contains_key(place)));
            zones.retain(|(_, places)| !places.is_empty());
            Ok((width, terrain, Self { layers, cells, zones, unnamed }))
        })
    }

    /// Rejects a map with `unnamed` tiles, because a wall that silently became grass would change the battle.
    pub(crate) fn check_covered(&self, map: &Node) -> Result<()> {
        let Some(first) = self.unnamed.first().filter(|_| !map.folder().is_version_1()) else {
            return Ok(());
        };
        let ids: Vec<String> = self.unnamed.iter().take(MOST_LISTED).map(u32::to_string).collect();
        Err(map.error(format!(
            "these tiles name no terrain: {}{}; give each one in a legend, and ask for grass for the rest if that \
             is right: `map = {{ tiled = \"...\", legend = {{ {first} = \"wall\", \"{REST}\" = \"grass\" }} }}`",
            ids.join(", "),
            if self.unnamed.len() > MOST_LISTED { ", and more" } else { "" },
        )))
    }
}

/// For each column and row, the id of the tile in each layer, or 0.
type Stacks = BTreeMap<[i32; 2], Vec<u32>>;

fn read_layers(map: Element) -> Result<(Vec<String>, Stacks)> {
    let (layers, mut stacks): (Vec<Element>, _) = (map.layers("layer").collect(), Stacks::new());
    if let Some(extra) = layers.get(MOST_LAYERS) {
        return Err(
            extra.error(format!("the map has {} tile layers, and the limit is {MOST_LAYERS}", layers.len()))
        );
    }
    let firsts =
        map.children("tileset").map(|tileset| tileset.need::<u32>("firstgid")).collect::<Result<Vec<_>>>()?;
    for (index, &layer) in layers.iter().enumerate() {
        layers::each_tile(layer, |at, id| {
            stacks.entry(at).or_insert_with(|| vec![0; layers.len()])[index] = id;
            if firsts.iter().all(|&first| first > id) {
                Err(layer.error(format!("the tileset of tile {id} is missing from the map")))
            } else if stacks.len() > MOST_SIDE * MOST_SIDE {
                Err(layer.error(format!("the map is past the limit of {MOST_SIDE} cells each way")))
            } else {
                Ok(())
            }
        })?;
    }
    Ok((layers.iter().map(|layer| layer.get("name").unwrap_or_default().to_owned()).collect(), stacks))
}

fn read_zones(map: Element, frame: &Frame, tilesets: &Tilesets) -> Result<Vec<(String, Vec<[usize; 2]>)>> {
    let (mut zones, mut count, mut allowed) = (BTreeMap::<String, Vec<[usize; 2]>>::new(), 0, MOST_TESTS);
    for element in
        map.layers("objectgroup").flat_map(|group| group.children("object")).filter(|it| it.is_shown())
    {
        let object = Object::read(element, tilesets)?;
        let Some(name) = object.name.clone() else { continue };
        count += 1;
        if count > MOST_OBJECTS {
            return Err(element
                .error(format!("the map has more than {MOST_OBJECTS} named objects, which is the limit")));
        }
        let cells = object.cells(&frame.layout, frame.bounds, &mut allowed).ok_or_else(|| {
            element
                .error(format!("the named objects' corners times their cells pass the limit of {MOST_TESTS}"))
        })?;
        zones.entry(name).or_default().extend(cells.into_iter().map(|at| frame.place(at)));
    }
    for places in zones.values_mut() {
        places.sort_unstable();
        places.dedup();
    }
    Ok(zones.into_iter().collect())
}

impl Frame {
    /// The frame around all the tiles. A finite map keeps its empty margins, so that cells keep their column and row
    /// wherever possible.
    fn around(map: Element, layout: Layout, stacks: &Stacks) -> Result<Self> {
        let Some(&some) = stacks.keys().next() else {
            return Err(map.error("the map has no tiles in any layer that is shown"));
        };
        let finite = map.get("infinite") != Some("1");
        let last = [map.need::<u16>("width")?, map.need("height")?].map(|side| i32::from(side) - 1);
        let all = || stacks.keys().copied().chain(if finite { [[0, 0], last] } else { [some; 2] });
        let bounds = [i32::min, i32::max]
            .map(|outer| all().fold(some, |[x, y], at| [outer(x, at[0]), outer(y, at[1])]));
        let [[left, top], [right, bottom]] = bounds;
        // Every other line is shifted, so finding the frame's edges needs the first two lines as well as the last.
        let edge = |first: i32, last: i32| [first, last.min(first + 1), last];
        let rim = edge(left, right).map(|x| edge(top, bottom).map(|y| layout.on_board([x, y])));
        let first_line = rim.as_flattened().iter().fold(i32::MAX, |least, [line, _]| least.min(*line));
        let first_half = rim
            .as_flattened()
            .iter()
            .fold(i32::MAX, |least, [line, half]| least.min(half - (line - first_line) % 2));
        let mut frame = Self { layout, bounds, corner: [first_line, first_half], size: [0; 2] };
        for at in edge(left, right).into_iter().flat_map(|x| edge(top, bottom).map(|y| [x, y])) {
            frame.size = [0, 1].map(|axis| frame.size[axis].max(frame.place(at)[axis] + 1));
        }
        match frame.size {
            [width, height] if width.max(height) > MOST_SIDE => Err(map.error(format!(
                "the map takes {width} by {height} cells; the limit is {MOST_SIDE} each way"
            ))),
            _ => Ok(frame),
        }
    }

    /// Converts a column and row in the file to a column and row on the board.
    fn place(&self, at: [i32; 2]) -> [usize; 2] {
        let [line, half] = self.layout.on_board(at);
        [(half - self.corner[1]) as usize / 2, (line - self.corner[0]) as usize]
    }
}
