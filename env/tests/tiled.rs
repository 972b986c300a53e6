//! Tiled maps, written here as the editor writes them.

use base64::prelude::{BASE64_STANDARD, Engine};
use hexgym_env::board::{Hex, Map};
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{Game, games};
use proptest::prelude::*;
use std::io::Read;

const TILESET: &str = r#"<tileset firstgid="1" name="t" tilecount="9">
 <tile id="1" type="Wall"/>
 <tile id="2" class="Lake"><properties><property name="terrain" value="moat"/></properties></tile>
 <tile id="3" type="Rubble"><properties><property name="terrain" value=""/></properties></tile>
</tileset>"#;

/// Regular hexagons, 52 pixels from the middle of one to the next.
fn map(axis: &str, index: &str, more: &str, inside: &str) -> String {
    let [width, height] = if axis == "x" { [60, 52] } else { [52, 60] };
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map orientation="hexagonal" width="4" height="3" tilewidth="{width}" tileheight="{height}" hexsidelength="30" staggeraxis="{axis}" staggerindex="{index}" {more}>
{inside}
</map>"#
    )
}

fn layer(data: &str) -> String {
    format!(r#"<layer name="ground" width="4" height="3">{data}</layer>"#)
}

fn csv(ids: &str) -> String {
    layer(&format!(r#"<data encoding="csv">{ids}</data>"#))
}

fn plain(inside: &str) -> String {
    map("y", "odd", "", &format!("{TILESET}{inside}"))
}

const GRASS: &str = "1,1,1,1,\n1,1,1,1,\n1,1,1,1";

fn folder(files: &[(&str, &str)]) -> Folder {
    Folder::holding(files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())))
}

fn read_with(tmx: &str, legend: &str, more: &[(&str, &str)]) -> Result<Map> {
    let folder = folder(&[&[("m.tmx", tmx)], more].concat());
    Map::read(&Node::parse(Source::new(
        "s",
        &format!("[map]\ntiled = 'm.tmx'\nlegend = {{ {legend} }}"),
        folder,
    ))?)
}

fn read(tmx: &str) -> Result<Map> {
    read_with(tmx, "", &[])
}

fn symbols(map: &Map) -> String {
    map.places().map(|(x, y)| map.terrain(x, y).symbol).collect()
}

/// Where the editor draws a cell's middle, by its manual.
fn pixel(axis: &str, index: &str, [x, y]: [i32; 2]) -> [f64; 2] {
    let pushed = |line: i32| f64::from((line.rem_euclid(2) == 1) == (index == "odd"));
    match axis {
        "x" => [30.0 + 45.0 * f64::from(x), 26.0 + 52.0 * f64::from(y) + 26.0 * pushed(x)],
        _ => [26.0 + 52.0 * f64::from(x) + 26.0 * pushed(y), 30.0 + 45.0 * f64::from(y)],
    }
}

#[test]
fn cells_that_touch_in_the_editor_are_neighbours_and_nothing_is_mirrored() {
    let chunk = |x, y| format!(r#"<chunk x="{x}" y="{y}" width="4" height="3">{GRASS}</chunk>"#);
    let chunks = [(-5, -3), (-1, -3), (-1, 0)].map(|(x, y)| chunk(x, y)).concat();
    for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
        for (more, data, count) in [("", GRASS, 12), (r#"infinite="1""#, chunks.as_str(), 36)] {
            let imported = read(&map(axis, index, more, &format!("{TILESET}{}", csv(data)))).unwrap();
            let cells = &imported.import().unwrap().cells;
            let cells: Vec<_> = cells
                .iter()
                .map(|(&[x, y], tiles)| (Hex::from_offset(x, y), pixel(axis, index, tiles.at)))
                .collect();
            assert_eq!((cells.len(), symbols(&imported).matches('.').count()), (count, count));
            for ((a, from), (b, to)) in cells.iter().flat_map(|a| cells.iter().map(move |b| (a, b))) {
                let (step, [across, down]) = (*b - *a, [to[0] - from[0], to[1] - from[1]]);
                assert_eq!(step.length() == 1, (1.0..53.0).contains(&across.hypot(down)));
                let turned = if axis == "x" { [-down, across] } else { [across, down] };
                assert_eq!(turned, [f64::from(26 * (2 * step.q + step.r)), f64::from(45 * step.r)]);
            }
        }
    }
}

#[test]
fn every_encoding_gives_the_same_tiles_without_their_flags() {
    let ids: [u32; 12] =
        [1, 0x8000_0002, 0x1000_0003, 0xF000_0001, 0, 1, 1, 1, 0x2000_0002, 1, 1, 0x4000_0003];
    let bytes: Vec<u8> = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
    let packed = |compression: &str, mut reader: Box<dyn Read + '_>| {
        let mut packed = Vec::new();
        reader.read_to_end(&mut packed).unwrap();
        layer(&format!(
            "<data encoding=\"base64\" {compression}>\n  {}\n</data>",
            BASE64_STANDARD.encode(packed)
        ))
    };
    let level = flate2::Compression::default();
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    for layer in [
        csv(&ids.map(|id| id.to_string()).join(",")),
        layer(&format!("<data>{}</data>", ids.map(|id| format!(r#"<tile gid="{id}"/>"#)).concat())),
        packed("", Box::new(&bytes[..])),
        packed(r#"compression="zlib""#, Box::new(flate2::read::ZlibEncoder::new(&bytes[..], level))),
        packed(r#"compression="gzip""#, Box::new(flate2::read::GzEncoder::new(&bytes[..], level))),
        packed(r#"compression="zstd""#, Box::new(&zstd[..])),
    ] {
        assert_eq!(symbols(&read(&plain(&layer)).unwrap()), ".#~._...#..~", "{layer}");
    }
}

#[test]
fn the_topmost_tile_with_a_terrain_decides_and_a_legend_comes_first() {
    let layers =
        format!("{}<group>{}</group>", csv("2,2,3,4,5,1,1,1,1,1,1,0"), csv("5,3,0,0,0,0,0,0,0,0,0,0"));
    assert_eq!(symbols(&read(&plain(&layers)).unwrap()), "#~~........_");
    let legend = "5 = 'fog', Rubble = 'crate', Lake = 'swamp', 2 = 'tree', Wall = 'fire'";
    assert_eq!(symbols(&read_with(&plain(&layers), legend, &[]).unwrap()), "%,,c%......_");

    let outside = map(
        "y",
        "odd",
        "",
        &format!(r#"<tileset firstgid="3" source="sets/a b.tsx"/>{}"#, csv("3,4,5,3,3,3,3,3,3,3,3,3")),
    );
    assert_eq!(&symbols(&read_with(&outside, "", &[("sets/a b.tsx", TILESET)]).unwrap())[..3], ".#~");
}

#[test]
fn objects_become_zones_that_a_scenario_can_name() {
    let objects = r#"<objectgroup>
 <object name="west" x="0" y="0" width="60" height="150"/>
 <object name="spot" x="110" y="70"><point/></object>
 <object name="spot" x="180" y="25" width="3" height="3"/>
 <object type="round" x="60" y="10" width="90" height="130"><ellipse/></object>
 <object name="wedge" x="0" y="0"><polygon points="0,0 130,0 0,140"/></object>
 <object name="turned" x="200" y="10" width="130" height="30" rotation="90"/>
 <object name="tile" gid="1" x="0" y="150" width="52" height="60"/>
 <object template="t.tx" x="130" y="120"/>
 <object name="road" x="26" y="30"><polyline points="0,0 156,0 156,90"/></object>
 <object gid="4" x="156" y="150" width="52" height="60"/>
 <object name="aligned" gid="10" x="104" y="30" width="104" height="4"/>
 <object name="far" x="9000" y="0"/><object x="1" y="1"/>
</objectgroup>
<group offsetx="52"><objectgroup offsety="45"><object name="shifted" x="0" y="30"/></objectgroup></group>"#;
    let (tmx, template) = (
        plain(&format!(r#"<tileset firstgid="10" objectalignment="right"/>{}{objects}"#, csv(GRASS))),
        r#"<template><object name="kept"><point/></object></template>"#,
    );
    let imported = read_with(&tmx, "", &[("t.tx", template)]).unwrap();
    let expected: [(&str, &[[usize; 2]]); 11] = [
        ("Rubble", &[[3, 2]]),
        ("aligned", &[[0, 0], [1, 0]]),
        ("kept", &[[2, 2]]),
        ("road", &[[0, 0], [1, 0], [2, 0], [2, 1], [3, 0], [3, 1], [3, 2]]),
        ("round", &[[1, 0], [1, 1], [1, 2], [2, 0], [2, 2]]),
        ("shifted", &[[0, 1]]),
        ("spot", &[[1, 1], [3, 0]]),
        ("tile", &[[0, 2]]),
        ("turned", &[[3, 0], [3, 2]]),
        ("wedge", &[[0, 0], [0, 1], [1, 0]]),
        ("west", &[[0, 0], [0, 1], [0, 2]]),
    ];
    assert_eq!(zones(&imported), expected);

    let scenario = "map = { tiled = 'm.tmx', legend = { 1 = 'grass' } }\nfaction = [{ name = 'a', start = 'west', members = ['soldier'] }, { name = 'b', start = 'turned', members = ['brute'] }]";
    let game = games::Games::default()
        .load("s.toml", &folder(&[("s.toml", scenario), ("m.tmx", &tmx), ("t.tx", template)]));
    assert_eq!(game.unwrap().spec().agents.len(), 2);
}

fn zones(map: &Map) -> Vec<(&str, &[[usize; 2]])> {
    map.import().unwrap().zones.iter().map(|(name, cells)| (name.as_str(), &cells[..])).collect()
}

/// A map of 12 by 12 cells that is staggered on y, with sides of 8 pixels.
fn small_tiles([width, height]: [u32; 2], tileset: &str, objects: &str) -> String {
    format!(
        r#"<map orientation="hexagonal" width="12" height="12" tilewidth="{width}" tileheight="{height}" hexsidelength="8" staggeraxis="y" staggerindex="odd">
{tileset}<group><layer width="12" height="12"><data encoding="csv">{}</data></layer><objectgroup>{objects}</objectgroup></group></map>"#,
        ["1"; 144].join(",")
    )
}

const SMALL_SET: &str = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"/>"#;

#[test]
fn an_odd_pixel_of_a_tile_is_lost_as_it_is_in_the_editor() {
    for size in [[15, 17], [14, 17], [15, 16], [14, 16]] {
        for cell in 0..12 {
            let point = format!(
                r#"<object name="p" x="{}" y="{}"><point/></object>"#,
                7 + 14 * cell + 7 * (cell % 2),
                8 + 12 * cell
            );
            assert_eq!(
                zones(&read(&small_tiles(size, SMALL_SET, &point)).unwrap()),
                [("p", &[[cell, cell]][..])]
            );
        }
    }
}

#[test]
fn objects_lie_where_the_editor_draws_them() {
    let cell = &[[3, 4]][..];
    let unsized_tile = r#"<object name="a" gid="1" x="48" y="64"/>"#;
    assert_eq!(zones(&read(&small_tiles([16; 2], SMALL_SET, unsized_tile)).unwrap()), [("a", cell)]);

    let point = small_tiles([16; 2], SMALL_SET, r#"<object name="a" x="56" y="56"><point/></object>"#);
    let moved = point.replace("<group>", r#"<group offsetx="32" offsety="24">"#);
    assert_eq!(zones(&read(&moved).unwrap()), [("a", cell)]);

    // A template numbers its tiles by its own list of tilesets.
    let set = r#"<tileset tilewidth="16" tileheight="16" objectalignment="center"><tile id="1" type="spawn"/></tileset>"#;
    let template = r#"<template><tileset firstgid="7" source="s.tsx"/><object gid="8" width="16" height="16"/></template>"#;
    let tmx = small_tiles([16; 2], SMALL_SET, r#"<object template="t.tx" x="56" y="56"/>"#);
    assert_eq!(
        zones(&read_with(&tmx, "", &[("s.tsx", set), ("t.tx", template)]).unwrap()),
        [("spawn", cell)]
    );

    for (shape, cells) in [("<capsule/>", 85), ("", 95)] {
        let object = format!(r#"<object name="a" x="0" y="0" width="160" height="120">{shape}</object>"#);
        assert_eq!(zones(&read(&small_tiles([16; 2], SMALL_SET, &object)).unwrap())[0].1.len(), cells);
    }
}

#[test]
fn a_property_matters_only_where_it_decides_a_cell_and_a_colour_names_a_terrain() {
    let strange = plain(&csv("3,1,1,1,1,1,1,1,1,1,1,1")).replace("moat", "mountain");
    for legend in ["3 = 'wall'", "mountain = 'wall'"] {
        assert!(symbols(&read_with(&strange, legend, &[]).unwrap()).starts_with("#."));
    }
    assert!(read(&plain(&csv(GRASS)).replace("moat", "mountain")).is_ok());
    for colours in [
        r#"<wangsets><wangset><wangcolor name="x"/><wangcolor name="Moat"/><wangtile tileid="0" wangid="0,1,0,2,0,2,0,2"/></wangset></wangsets>"#,
        r#"<terraintypes><terrain name="x"/><terrain name="Moat"/></terraintypes><tile id="0" terrain="0,1,1,1"/>"#,
    ] {
        let tileset = format!(r#"<tileset firstgid="1">{colours}</tileset>"#);
        assert_eq!(symbols(&read(&small_tiles([16; 2], &tileset, "")).unwrap()), "~".repeat(144));
    }
}

#[test]
fn a_scenario_takes_no_tile_without_a_terrain_and_nothing_that_is_hidden() {
    let hidden = csv("2,2,2,2,2,2,2,2,2,2,2,2");
    let layers = [
        csv("1,1,1,1,1,5,1,1,1,1,1,1"),
        hidden.replace("<layer", r#"<layer visible="0""#),
        format!(r#"<group visible="0">{hidden}</group>"#),
    ];
    let tmx = plain(&layers.concat());
    assert_eq!(symbols(&read_with(&tmx, "5 = 'fog'", &[]).unwrap()), ".....%......");
    let load = |legend: &str| {
        let side =
            |name, x| format!("{{ name = '{name}', members = [{{ body = 'soldier', at = [{x}, 0] }}] }}");
        let scenario = format!(
            "map = {{ tiled = 'm.tmx', legend = {{ {legend} }} }}\nfaction = [{}, {}]",
            side("a", 0),
            side("b", 3)
        );
        games::Games::default().load("s.toml", &folder(&[("s.toml", &scenario), ("m.tmx", &tmx)])).map(drop)
    };
    assert!(load("").unwrap_err().to_string().contains("these tiles name no terrain: 1, 5;"));
    assert!(load("1 = 'grass'").unwrap_err().to_string().contains("no terrain: 5;"));
    assert!(load("1 = 'grass', 5 = 'wall'").is_ok() && load("'*' = 'grass'").is_ok());
}

#[test]
fn mistakes_are_named() {
    let good = plain(&csv(GRASS));
    let chunk = |x: i64| format!(r#"<chunk x="{x}" y="0" width="1" height="1">1</chunk>"#);
    let infinite = |chunks: String| map("y", "odd", r#"infinite="1""#, &format!("{TILESET}{}", csv(&chunks)));
    for (tmx, words) in [
        (good.replace("hexagonal", "orthogonal"), "m.tmx:2: the map is orthogonal, not hexagonal"),
        (good.replace("hexagonal", "staggered"), "staggered, not hexagonal"),
        (
            map("y", "odd", "", &format!(r#"<tileset firstgid="1" source="gone.tsx"/>{}"#, csv(GRASS))),
            "tileset is missing",
        ),
        (map("y", "odd", "", &csv(GRASS)), "tileset of tile 1 is missing"),
        (plain(&csv(&GRASS.replace('1', "3"))).replace("moat", "mote"), "m.tmx:5: unknown terrain `mote`"),
        (plain(&csv("1,1,1")), "do not fit 3 tiles"),
        (plain(&csv("1,x")), "cannot be read"),
        (plain(""), "no tiles"),
        (good.replace(r#"ground" width="4""#, r#"ground" width="900000""#), "limit is 512"),
        (infinite(chunk(0) + &chunk(600)), "takes 601 by 1"),
        (infinite(chunk(i32::MAX.into())), "from the origin"),
        (
            infinite(chunk(0) + &chunk(500).replace(r#"y="0""#, r#"y="500""#)).replace(
                "</map>",
                &format!(
                    "<objectgroup>{}</objectgroup></map>",
                    r#"<object name="a" width="1e5" height="1e5"/>"#.repeat(60)
                ),
            ),
            "pass the limit",
        ),
        (good[..good.len() / 2].to_owned(), "not valid XML"),
        ("{\"type\": \"map\"}".to_owned(), "JSON"),
        (TILESET.to_owned(), "not a Tiled map"),
    ] {
        let message = read(&tmx).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(
        read_with(&good, "Rubbel = 'crate'", &[]).unwrap_err().to_string().contains("did you mean `Rubble`?")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn no_number_in_a_map_makes_it_panic(
        changes in prop::collection::vec((0..60usize, prop::sample::select(&["0", "-1", "1", "7", "513", "65535", "4294967295", "-2147483648", "1e300", "NaN", ""][..])), 1..4),
        infinite: bool,
    ) {
        let objects = r#"<objectgroup offsetx="1"><object name="a" x="1" y="1" width="9" height="9" rotation="5"><ellipse/></object></objectgroup>"#;
        let data = if infinite { format!(r#"<chunk x="-4" y="3" width="4" height="3">{GRASS}</chunk>"#) } else { GRASS.to_owned() };
        let text = map("x", "even", &format!(r#"infinite="{}""#, u8::from(infinite)), &format!("{TILESET}{}{objects}", csv(&data).replace("<layer", r#"<layer x="0" y="0""#)));
        let mut parts: Vec<&str> = text.split('"').collect();
        let numbers: Vec<usize> = (0..parts.len()).filter(|&part| parts[part].parse::<i32>().is_ok()).collect();
        changes.iter().for_each(|&(place, number)| parts[numbers[place % numbers.len()]] = number);
        if let Ok(map) = read(&parts.join("\"")) {
            prop_assert!(map.import().unwrap().cells.keys().all(|&[x, y]| x < map.width() && y < map.height()));
        }
    }
}
