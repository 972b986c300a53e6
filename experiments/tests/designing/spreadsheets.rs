//! `hexgym import`.

use crate::common::{Sandbox, files};
use hexgym::env::combat::Body;
use hexgym::env::input::Folder;
use proptest::prelude::*;
use std::collections::BTreeMap;

const SHEET: &str = "\
Unit,Gold,HP,Armour,Evasion,Move ticks,Attack,Damage,Hit,Ticks,Range
Pike Guard,12,1250,2,5%,4,Pike,9,80%,5,1
Slinger,9,21,0,20%,2,Sling,4,65%,3,3
";

/// The files that importing these bytes writes.
fn imported(sheet: impl AsRef<[u8]>, flags: &str) -> BTreeMap<String, Vec<u8>> {
    let sandbox = Sandbox::new();
    sandbox.write("units.csv", sheet);
    sandbox.run(&format!("import units.csv --out units {flags}"));
    files(&sandbox.path("units"))
}

fn body(sandbox: &Sandbox, file: &str) -> Body {
    Body::load(sandbox.path(file).to_str().unwrap(), &Folder::default()).unwrap()
}

#[test]
fn a_sheet_gives_the_bodies_that_one_would_write_and_says_how_it_read_each_column() {
    let sandbox = Sandbox::new();
    sandbox.write("units.csv", SHEET);
    let columns = sandbox.json("import units.csv --out units")["columns"].clone();
    let keys: Vec<&str> =
        columns.as_array().unwrap().iter().map(|one| one["key"].as_str().unwrap()).collect();
    assert_eq!(
        keys.join(" "),
        "name price hp armour evasion move.ticks action.name action.power action.hit action.ticks action.range"
    );
    sandbox.write(
        "typed.toml",
        "name = 'pike-guard'\nlabel = 'Pike Guard'\nprice = 12\nhp = 1250\nfp = 10\narmour = 2\nevasion = 5\naction = [
            { name = 'pike', kind = 'attack', power = 9, hit = 80, ticks = 5, range = 1 },
            { name = 'walk', kind = 'move', ticks = 4 },
            { name = 'rest', kind = 'rest', ticks = 3, restores = 3 },
        ]",
    );
    assert_eq!(body(&sandbox, "units/pike-guard.toml"), body(&sandbox, "typed.toml"));
}

#[test]
fn further_rows_give_further_actions_with_each_mechanic() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "units.csv",
        "Name,Tags,HP,Mana,Ability,Damage,Accuracy,Range,Min range,Area,Charge,Bonus vs Mounted,Cooldown,Below HP,Duration,Effect HP,Every,Heals,Cures
         Witch,\"Foot, Fey\",30,8,Hex,2,90%,4,2,1,-,-25%,12,,9,-2,3,0,no
         ,,,,Lunge,5,70%,1,,,+50%,,,50%,,,,,
         Witch,,30,,Salve,0,0,2,,,,,,,,,,6,yes",
    );
    sandbox.run("import units.csv --out units");
    sandbox.write(
        "typed.toml",
        "name = 'witch'\ntags = ['foot', 'fey']\nhp = 30\nfp = 8\naction = [
            { name = 'hex', kind = 'attack', ticks = 4, power = 2, hit = 90, range = 4, min_range = 2, area = 1, bonus = { mounted = -25 }, cooldown = 12, effect = { ticks = 9, hp = -2, every = 3 } },
            { name = 'lunge', kind = 'attack', ticks = 4, power = 5, hit = 70, after_move = 50, below_hp = 50 },
            { name = 'salve', kind = 'heal', ticks = 4, range = 2, restores = 6, cures = true },
            { name = 'walk', kind = 'move', ticks = 3 },
            { name = 'rest', kind = 'rest', ticks = 3, restores = 3 },
        ]",
    );
    assert_eq!(body(&sandbox, "units/witch.toml"), body(&sandbox, "typed.toml"));
}

#[test]
fn the_ways_that_spreadsheets_save_a_table_give_the_same_files() {
    let (clean, semicolons) = (imported(SHEET, ""), SHEET.replace(',', ";"));
    let (header, rows) = SHEET.split_once('\n').unwrap();
    let each_line =
        |edit: &dyn Fn(&str) -> String| SHEET.lines().map(|line| edit(line) + "\n").collect::<String>();
    let forms = [
        format!("\u{feff}{}", SHEET.replace('\n', "\r\n")),
        SHEET.replace('\n', "\r"),
        SHEET.replace(',', "\t"),
        format!("sep=;\n{semicolons}"),
        semicolons
            .replace("80%", "0,8")
            .replace("65%", "0,65")
            .replace("1250", "1.250,00")
            .replace(";9;", ";9,0;"),
        SHEET.replace("1250", "\"1,250\"").replace('%', " %"),
        SHEET.replace('%', ""),
        format!("{}\n{rows}", header.to_uppercase()),
        format!("My units, version 3,,,\n,,,\n\n{header}\n,,,,\n{rows}\n{header}\nTotal,21,1271\n"),
        each_line(&|line| format!(",{line},,")),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(&|line| line.replace(',', " , ")),
        each_line(&|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
    ];
    for form in forms {
        assert!(imported(&form, "") == clean, "{form}");
    }
    assert!(
        imported(SHEET.replace("Slinger", "E\u{301}lu"), "") == imported(SHEET.replace("Slinger", "Élu"), "")
    );
    let renamed = SHEET
        .replace("Move ticks", "Pace")
        .replace("Gold", "Lore,Or")
        .replace("d,12", "d,x,12")
        .replace("r,9", "r,y,9");
    assert!(imported(renamed, "--column pace=move.ticks --column B=ignore --column Or=price") == clean);
}

#[test]
fn what_is_unclear_or_wrong_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    for (old, new, parts) in [
        ("Move ticks", "Speed", &["column F (`Speed`)", "--column Speed=move.ticks"][..]),
        ("Armour", "Health", &["column C (`HP`) and column D (`Health`)", "--column D=KEY"]),
        ("1250", "2.000", &["units.csv:2", "cell C2 (HP)", "2 or 2000"]),
        ("21", "2d6", &["cell C3", "not a number"]),
        ("21", "21.5", &["cell C3", "whole number"]),
        ("21", "", &["`Slinger`, in cell A3, has no hp"]),
        ("65%", "165%", &["cell I3 (Hit)", "100"]),
        ("65%", "1", &["cell I3", "1% or 100%"]),
        ("Sling,", "7,", &["cell G3", "--column G=action.name"]),
        ("Slinger", "pike guard", &["cell B3", "12 in B2"]),
        ("Slinger", "", &["cell A3", "no name"]),
    ] {
        sandbox.write("units.csv", SHEET.replace(old, new));
        sandbox.refused("import units.csv --out units", parts);
        assert!(!sandbox.path("units").exists());
    }
    sandbox.write("units.csv", SHEET);
    sandbox.refused("import units.csv --column Gold=prise", &["did you mean `price`"]);
    sandbox.refused("import units.csv --column Golld=price", &["did you mean `Gold`"]);
    sandbox.write("units.csv", "");
    sandbox.refused("import units.csv", &["no row of headings"]);
}

#[test]
fn poison_takes_hp_with_either_sign_and_likely_slips_are_pointed_out() {
    let sheet = |heading: &str, cell: &str| {
        format!("Unit;Tags;HP;Damage;Duration;{heading}\nSpider;undead;20;3;6;{cell}")
    };
    let poisoned = imported(sheet("Effect HP", "-2"), "");
    assert!(["2", "-2"].iter().all(|cell| imported(sheet("Poison", cell), "") == poisoned));
    let sandbox = Sandbox::new();
    for (heading, cell, warning) in
        [("Effect HP", "2", "heals its target"), ("Poison;Bonus vs undaed", "2;50%", "did you mean `undead`")]
    {
        sandbox.write("units.csv", sheet(heading, cell));
        sandbox.write("s.toml", "map.rows = '....'\nfaction = [{ name = 'a', members = [{ body = 'units/spider.toml', at = [0, 0] }] }, { name = 'b', members = [{ body = 'brute', at = [3, 0] }] }]");
        for command in ["import units.csv", "check s.toml"] {
            assert!(
                sandbox.script(&format!("hexgym {command} 2>&1")).contains(warning),
                "{command}: {warning}"
            );
        }
    }
    for (text, parts) in [
        (sheet("Poison", "2").replace(";6;", ";;"), ["cell F2", "`Duration`"]),
        (sheet("Poison;Charge", "2;+3"), ["cell G2", "points of damage"]),
        (sheet("Damage 2", "2"), ["column F", "a row of its own"]),
    ] {
        sandbox.write("units.csv", text);
        sandbox.refused("import units.csv", &parts);
    }
}

#[test]
fn importing_again_replaces_only_files_that_nobody_has_edited() {
    let sandbox = Sandbox::new();
    sandbox.write("units.csv", SHEET);
    sandbox.run("import units.csv");
    // An editor or Git on Windows may change the line ends, which is no edit.
    sandbox.write("units/slinger.toml", sandbox.read("units/slinger.toml").replace('\n', "\r\n"));
    sandbox.write("units.csv", SHEET.replace("21", "22"));
    sandbox.run("import units.csv");
    assert_eq!(body(&sandbox, "units/slinger.toml").hp, 22);
    sandbox.write("units/slinger.toml", sandbox.read("units/slinger.toml") + "# Mine.\n");
    let before = files(&sandbox.path("units"));
    sandbox.write("units.csv", SHEET.replace("1250", "7"));
    sandbox.refused("import units.csv", &["slinger.toml has been edited"]);
    assert!(files(&sandbox.path("units")) == before);
}

#[test]
fn a_name_stays_text_and_its_file_stays_in_the_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("units.csv", "Unit;HP\n../../Up;5\n=1+1;5\n\"<b>\"\"Hi\"\"\";5");
    sandbox.run("import units.csv");
    assert_eq!(
        files(&sandbox.path("units")).into_keys().collect::<Vec<_>>(),
        ["1-1.toml", "b-hi.toml", "up.toml"]
    );
    assert_eq!(body(&sandbox, "units/b-hi.toml").label.as_deref(), Some("<b>\"Hi\""));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn a_damaged_sheet_is_refused_or_gives_bodies_that_load(edits in prop::collection::vec((0..SHEET.len(), "[,;\"\n%.é0-9a -]{0,3}"), 1..4)) {
        let (sandbox, mut signs) = (Sandbox::new(), SHEET.chars().map(String::from).collect::<Vec<_>>());
        edits.into_iter().for_each(|(place, text)| signs[place] = text);
        sandbox.write("units.csv", signs.concat());
        match hexgym::import(&sandbox.path("units.csv"), &sandbox.path("units"), &[]) {
            Ok(imported) => imported.files.iter().for_each(|file| _ = body(&sandbox, file.to_str().unwrap())),
            Err(error) => prop_assert!(error.to_string().contains("units.csv") && !sandbox.path("units").exists()),
        }
    }
}
