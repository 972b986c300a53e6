//! Each built-in game's golden transcript: its first ticks, and how the episode ends.
//! One changes only together with its game's version, or with a mend to `veteran`.

mod common;

use common::Sandbox;

#[test]
fn every_built_in_game_keeps_its_transcript() {
    let sandbox = Sandbox::new();
    for (usage, _) in hexgym::Registry::default().games.list() {
        let name = usage.replace("A,B", "soldier,duellist");
        let spec = sandbox.json(&format!("describe {name}"));
        let mind = if spec["agents"][0]["body"].is_null() { " random" } else { " veteran" };
        let (minds, ticks) = (
            mind.repeat(spec["factions"].as_array().unwrap().len()),
            if name.starts_with("duel") { 12 } else { 1 },
        );
        let transcript = sandbox.run(&format!("watch {name}{minds} --ticks {ticks}"));
        let results = sandbox.run(&format!("eval {name}{} --episodes 5", minds.replacen(mind, " random", 1)));
        insta::assert_snapshot!(
            usage.trim_end_matches(":A,B"),
            format!("version {}\n{transcript}\n{results}", spec["version"])
        );
    }
}

#[test]
fn watch_shows_the_episode_that_eval_played() {
    let sandbox = Sandbox::new();
    let watched = sandbox.run("watch skirmish-3v3 veteran brawler --seed 5 --json");
    let steps: Vec<serde_json::Value> =
        watched.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let played = sandbox.json("eval skirmish-3v3 veteran brawler --seed 5 --episodes 1");
    assert_eq!(steps.last().unwrap()["tick"].as_f64(), played["mean_ticks"].as_f64());
    assert!(steps[0]["choices"].as_array().unwrap().iter().all(|choice| choice["reason"] != ""));
}

#[test]
fn map_gives_each_cell_in_both_coordinates() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", "map.rows = ['.#', '..', '~.']");
    let map = sandbox.json("map m.toml");
    assert_eq!(map["cells"][4], serde_json::json!({"x": 0, "y": 2, "q": -1, "r": 2, "terrain": "moat"}));
    assert!(sandbox.run("map hold-the-hill").contains("shrine"));
    assert_eq!(
        sandbox.json("map hold-the-hill+influence")["cells"],
        sandbox.json("map hold-the-hill")["cells"]
    );
}
