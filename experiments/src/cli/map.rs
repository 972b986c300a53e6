//! `hexgym map`.

use super::Context;
use super::text::columns;
use crate::error::{Error, Result};
use hexgym_env::board::{Hex, Map, Terrain};
use hexgym_env::games::built_in_file;
use hexgym_env::input::{Folder, Node, Source};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Show a map and its terrain
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hexgym map skirmish-10v10\n  hexgym map my-scenario.toml --json")]
pub(super) struct ShowMap {
    /// A built-in scenario, or a file with a [map] table
    file: PathBuf,
}

impl ShowMap {
    pub fn run(&self, context: &Context) -> Result<()> {
        let name = self.file.to_string_lossy();
        let is_built_in = |(usage, _): (&str, &str)| usage.split(':').next() == name.split(':').next();
        if built_in_file(&name).is_none() && context.registry.games.list().any(is_built_in) {
            return Err(Error::input(format!("{name} has no hex map")));
        }
        let source = built_in_file(&name).map_or_else(
            || Source::open(&self.file),
            |text| Ok(Source::new(&name, text, Folder::default())),
        )?;
        let map = Map::read(&Node::parse(source)?)?;
        let cell = |(x, y)| {
            let Hex { q, r } = Hex::from_offset(x, y);
            json!({"x": x, "y": y, "q": q, "r": r, "terrain": map.terrain(x, y).name})
        };
        let cells = if context.json { map.places().map(cell).collect() } else { Value::Null };
        let legend = map.terrains().iter().filter_map(|terrain| {
            let count = map.places().filter(|&(x, y)| std::ptr::eq(map.terrain(x, y), terrain)).count();
            (count > 0).then(|| {
                [
                    terrain.symbol.to_string(),
                    terrain.name.clone(),
                    format!("{count} cell{}", if count == 1 { "" } else { "s" }),
                    effects(terrain),
                ]
            })
        });
        let text = format!(
            "{name}: {} by {}\n{}\n{}",
            map.width(),
            map.height(),
            map.draw(|_, _| None),
            columns(legend)
        );
        context.print(&json!({"width": map.width(), "height": map.height(), "cells": cells}), &text)
    }
}

fn effects(terrain: &Terrain) -> String {
    let entered_by: Vec<String> =
        terrain.enter.iter().map(|travel| format!("{travel:?}s").to_lowercase()).collect();
    let effects = [
        (entered_by.is_empty(), "no passage".to_owned()),
        (!entered_by.is_empty(), format!("for {}", entered_by.join("/"))),
        (terrain.opaque, "opaque".to_owned()),
        (terrain.sight > 0, format!("-{} sight", terrain.sight)),
        (terrain.ticks > 0, format!("+{} ticks to leave", terrain.ticks)),
        (terrain.cover > 0, format!("{}% cover", terrain.cover)),
        (terrain.hp != 0, format!("{:+} hp every {} ticks", terrain.hp, terrain.every)),
    ];
    effects
        .into_iter()
        .filter_map(|(applies, effect)| applies.then_some(effect))
        .collect::<Vec<_>>()
        .join(", ")
}
