//! `hexgym map`.

use super::Context;
use crate::base::{Error, Result, columns, counted, store, terrain_effects};
use hexgym_env::board::{Hex, Import, Map};
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::scene::Stage;
use serde_json::{Value, json};
use std::path::PathBuf;

const HEADER: &str = "# A map that `hexgym map` wrote. Add factions to make it a scenario.\n";

/// Show a map and its terrain, or turn a Tiled map into ours
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym map skirmish-10v10
  hexgym map arena-5v5+test --variant 3
  hexgym map my-scenario.toml --json
  hexgym map island.tmx --legend 3=wall --legend Water=moat --out island.toml")]
pub(super) struct ShowMap {
    /// A built-in scenario, a file with a [map] table, or a Tiled map
    file: PathBuf,
    /// For a scenario whose maps or armies vary, which variant to show, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    variant: Option<u32>,
    /// For a Tiled map, the terrain of a tile's global id, of its class or colour, or of `*` for the rest
    #[arg(long, value_name = "TILE=TERRAIN")]
    legend: Vec<String>,
    /// Write a Tiled map's terrain and zones as TOML
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl ShowMap {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (name, (map, about_variant)) = (self.file.to_string_lossy(), self.read(context)?);
        let legend = map.terrains().iter().filter_map(|terrain| {
            let count = map.places().filter(|&(x, y)| std::ptr::eq(map.terrain(x, y), terrain)).count();
            let (symbol, name) = (terrain.symbol.to_string(), terrain.name.clone());
            (count > 0).then(|| [symbol, name, counted(count, "cell"), terrain_effects(terrain)])
        });
        let (board, legend) = (map.draw(|_, _| None), columns(legend));
        let mut text =
            format!("{name}: {} by {}\n{about_variant}{board}\n{legend}", map.width(), map.height());
        text.extend(map.import().map(about_import));
        if let (Some(out), Some(import)) = (&self.out, map.import()) {
            store::create(out, &to_toml(&map, import), "choose another file")?;
            text += &format!("Written to {}", out.display());
        }
        context.print(&if context.json { to_json(&map) } else { Value::Null }, &text)
    }

    /// The map, and for one of several variants a line about its armies.
    fn read(&self, context: &Context) -> Result<(Map, String)> {
        let name = &*self.file.to_string_lossy();
        let is_built_in = |(usage, _): (&str, &str)| usage.split(':').next() == name.split(':').next();
        let ending = self.file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if ["tmx", "tmj", "xml", "json"].contains(&ending.as_str()) {
            let mut file = Node::parse(Source::new(name, "", Folder::default()))?;
            file.set("map.tiled", &toml::Value::from(name).to_string(), name)?;
            for entry in &self.legend {
                let malformed = || Error::input(format!("--legend takes TILE=TERRAIN, not `{entry}`"));
                let (tile, terrain) = entry.rsplit_once('=').ok_or_else(malformed)?;
                file.set(&format!("map.legend.\"{tile}\""), terrain, "--legend")?;
            }
            return Ok((Map::read(&file)?, String::new()));
        } else if self.out.is_some() || !self.legend.is_empty() {
            return Err(Error::input(format!(
                "--out and --legend are for a Tiled map, and {name} is not one"
            )));
        }
        if hexgym_env::board::map_file::is_map_file(name) {
            let mut file = Node::parse(Source::new(name, "", Folder::default()))?;
            file.set("map.file", &toml::Value::from(name).to_string(), name)?;
            return Ok((Map::read(&file)?, String::new()));
        }
        let games = &context.registry.games;
        // A file may have a map and nothing else yet, and its map is shown even if its factions have a mistake.
        if self.file.is_file() && self.variant.is_none() && !games.list().any(is_built_in) {
            let file = Node::parse(Source::open(&self.file)?)?;
            let is_one_map = |map: &Node| map.list().is_err() && map.get("generate").is_none();
            if file.get("map").is_none_or(is_one_map) {
                return Ok((Map::read(&file)?, String::new()));
            }
        }
        let game = games.load(name, &Folder::default())?;
        let (count, number) = (Stage::all(&game).len(), self.variant.unwrap_or(1) as usize);
        let stage = Stage::all(&game).nth(number - 1).ok_or_else(|| match count {
            0 => Error::input(format!("{name} has no hex map")),
            _ => Error::input(format!("--variant is {number}, and {name} has {}", counted(count, "variant"))),
        })?;
        let about = if count > 1 {
            format!("variant {number} of {count}; {}\n", stage.armies())
        } else {
            String::new()
        };
        Ok((stage.map().clone(), about))
    }
}

fn to_json(map: &Map) -> Value {
    let cell = |(x, y)| {
        let Hex { q, r } = Hex::from_offset(x, y);
        let mut cell = json!({"x": x, "y": y, "q": q, "r": r, "terrain": map.terrain(x, y).name});
        if let Some(import) = map.import() {
            let tiles = import.cells.get(&[x, y])?;
            (cell["x"], cell["y"], cell["place"]) = (tiles.at[0].into(), tiles.at[1].into(), json!([x, y]));
            (cell["tile"], cell["tiles"]) = (json!(tiles.ids.iter().rfind(|&&id| id != 0)), json!(tiles.ids));
        }
        Some(cell)
    };
    let mut json = json!({"width": map.width(), "height": map.height(), "cells": map.places().filter_map(cell).collect::<Value>()});
    if let Some(import) = map.import() {
        json["layers"] = json!(import.layers);
        json["zones"] = import.zones.iter().map(|(name, places)| (name, json!(places))).collect();
    }
    json
}

fn about_import(import: &Import) -> String {
    let tiles = |layer: usize| import.cells.values().filter(|tiles| tiles.ids[layer] != 0).count();
    let layers = import.layers.iter().enumerate().map(|(layer, name)| ("layer", name, tiles(layer), "tile"));
    let zones = import.zones.iter().map(|(name, places)| ("zone", name, places.len(), "cell"));
    let rows = layers
        .chain(zones)
        .map(|(kind, name, size, unit)| [kind.to_owned(), name.clone(), counted(size, unit)]);
    let plain: Vec<String> = import.unnamed.iter().map(ToString::to_string).collect();
    let remark = format!(
        "These tiles name no terrain, so they are shown as grass, and a scenario needs a legend for them: {}\n",
        plain.join(", ")
    );
    format!("\n{}{}", columns(rows), if plain.is_empty() { "" } else { &remark })
}

fn to_toml(map: &Map, import: &Import) -> String {
    let row = |y| {
        let symbols: Vec<String> = (0..map.width()).map(|x| map.terrain(x, y).symbol.to_string()).collect();
        format!("{}{}\n", ["", " "][y % 2], symbols.join(" "))
    };
    // A scenario refuses a zone that nobody can enter, so such zones are left out.
    let open = |[x, y]: &[usize; 2]| !map.terrain(*x, *y).enter.is_empty();
    let zones = import.zones.iter().filter(|(_, places)| places.iter().any(open));
    let zones = toml::Table::try_from(zones.cloned().collect::<std::collections::BTreeMap<_, _>>())
        .expect("names and numbers have a TOML form");
    format!(
        "{HEADER}\n[map]\nrows = '''\n{}'''\n\n[zones]\n{zones}",
        (0..map.height()).map(row).collect::<String>()
    )
}
