//! Maps in text and CSV files.

use crate::common::Sandbox;
use proptest::prelude::*;

const FACTIONS: &str = "
name = 'glade'
faction = [
    { name = 'west', members = [{ body = 'soldier', at = [0, 0] }] },
    { name = 'east', members = [{ body = 'soldier', at = [3, 2] }] },
]";

#[test]
fn every_form_of_a_map_gives_the_same_episode() {
    let sandbox = Sandbox::new();
    let watch = |map: &str| {
        sandbox.write("game/s.toml", format!("{map}{FACTIONS}"));
        sandbox.run("watch game/s.toml veteran brawler")
    };
    let inline = watch("map.rows = ['..T.', '.,~.', 'v...']");
    assert_ne!(inline, watch("map.rows = ['....', '....', '....']"));
    for (name, text) in [
        ("m.txt", ". . T .\n . , ~ .\nv . . .\n"),
        ("m.TXT", "\u{feff}\r\n..T.\r\n.,~.\r\nv...\r\n\r\n"),
        ("m.csv", ".,.,T,.\n.,\",\",~,.\nv,.,.,.\n"),
        ("m.csv", "sep=;\n;;;;\n;.;.;T;.;\n;.;,;~;.;\n;v;.;.;.;\n"),
        ("m.csv", "Grass,grass,TREE,.\n.,swamp,~,.\nvegetation,.,.,.\n"),
        ("m.tsv", ".\t.\tT\t.\n.\t,\t~\t.\nv\t.\t.\t.\n"),
    ] {
        sandbox.write(&format!("game/{name}"), text);
        assert_eq!(watch(&format!("map = '{name}'")), inline, "{text}");
    }
    sandbox.write("game/own", "001 0\n0,~0\nv000");
    assert_eq!(watch("map = { file = 'own', legend = { 0 = 'grass', 1 = 'tree' } }"), inline);
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let sandbox = Sandbox::new();
    for (name, text, parts) in [
        ("m.txt", "....\n\n..?.\n", &["m.txt:3", "`?` in column 2"][..]),
        ("m.txt", "....\n...\n", &["m.txt:2", "ragged"]),
        ("m.txt", ".,.,T\n.,~,.\n", &["ends in .csv"]),
        ("m.txt", "\n", &["no cells"]),
        ("m.csv", ".,.,.\n\n.,,.\n", &["m.csv:3", "cell B3 is empty"]),
        ("m.csv", ".,tre\n", &["cell B1", "did you mean `tree`"]),
    ] {
        sandbox.write(name, text);
        sandbox.refused(&format!("map {name}"), parts);
    }
    sandbox.write("s.toml", format!("map = 'gone.txt'{FACTIONS}"));
    sandbox.refused("check s.toml", &["s.toml:1", "gone.txt"]);
}

#[test]
fn a_replay_keeps_the_map_that_it_was_played_on() {
    let sandbox = Sandbox::new();
    sandbox.write("m.txt", "..T.\n....\n....");
    sandbox.write("s.toml", format!("map = 'm.txt'{FACTIONS}"));
    sandbox.run("watch s.toml veteran veteran --save replay.json");
    let before = sandbox.run("watch replay.json");
    std::fs::remove_file(sandbox.path("m.txt")).unwrap();
    assert_eq!(sandbox.run("watch replay.json"), before);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn a_random_grid_is_the_same_map_as_text_and_as_cells(rows in prop::collection::vec("[.T~v:#=]{2}[.,T]{3}", 1..6), separator in "[,;\t]") {
        let sandbox = Sandbox::new();
        let cells = |row: &String| row.chars().map(|symbol| format!("\"{symbol}\"")).collect::<Vec<_>>().join(&separator);
        sandbox.write("m.txt", rows.join("\n"));
        sandbox.write("m.csv", rows.iter().map(cells).collect::<Vec<_>>().join("\r\n"));
        prop_assert_eq!(sandbox.run("map m.txt").replace("m.txt", "m.csv"), sandbox.run("map m.csv"));
    }
}
