//! Replays: keeping them, playing them back, going on from them, and refusing damaged ones.

mod common;

use common::{Sandbox, files};
use serde_json::Value;

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_replay_of_any_game_shows_what_was_played() {
    let sandbox = Sandbox::new();
    for (usage, _) in hexgym::Registry::default().games.list().filter(|(usage, _)| *usage != "battle-50v50") {
        let game = usage.replace("A,B", "soldier,brute");
        let minds =
            " random".repeat(sandbox.json(&format!("describe {game}"))["factions"].as_array().unwrap().len());
        assert_eq!(
            sandbox.run(&format!("watch {game}{minds} --seed 3 --save r.json")),
            sandbox.run("watch r.json"),
            "{game}"
        );
    }
}

#[test]
fn a_replay_needs_neither_its_minds_nor_its_files() {
    let sandbox = Sandbox::new();
    sandbox.run("init project");
    sandbox.write(
        "project/mind.toml",
        "kind = 'script'\nrule = [{ do = ['attack', 'rest'], why = 'always </script>' }]",
    );
    let body = sandbox.json("describe duel:project/fighter.toml,soldier")["agents"][0]["body"].clone();
    let line = format!(
        "watch duel:project/fighter.toml,soldier project/mind.toml random --set body.{}.hp=50",
        body.as_str().unwrap()
    );
    let played = sandbox.run(&format!("{line} --save r.json"));
    std::fs::remove_dir_all(sandbox.path("project")).unwrap();
    assert!(played.contains("/50 hp") && played == sandbox.run("watch r.json"));
    sandbox.run("watch r.json --html r.html");
    assert!(!sandbox.read("r.html").contains("always </script>"));
    assert_eq!(sandbox.json("check r.json")["kind"], "replay");
}

#[test]
fn the_stored_sample_still_plays() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("replays-v1", ".");
    for name in ["duel.json", "battle.json"] {
        let stored: Value = serde_json::from_str(&sandbox.read(name)).unwrap();
        assert_eq!(lines(&sandbox.run(&format!("watch {name} --json"))).last(), Some(&stored["end"]));
    }
}

#[test]
fn other_minds_go_on_from_any_tick() {
    let sandbox = Sandbox::new();
    let first = lines(&sandbox.run("watch skirmish-3v3 veteran brawler --save r.json --json"));
    let end = first.last().unwrap()["tick"].as_u64().unwrap();
    for from in [0, 7, end] {
        assert_eq!(lines(&sandbox.run(&format!("watch r.json veteran brawler --from {from} --json"))), first);
    }
    let other = lines(&sandbox.run("watch r.json random brawler --from 12 --save other.json --json"));
    let shared = first.iter().take_while(|step| step["tick"].as_u64() < Some(12)).count();
    assert!(
        shared > 1 && first[..shared] == other[..shared] && first[shared]["board"] == other[shared]["board"]
    );
    assert_ne!(first.last(), other.last());
    assert_eq!(lines(&sandbox.run("watch other.json --json")), other);
    sandbox.refused(&format!("watch r.json random random --from {}", end + 1), &["ends at tick"]);
    sandbox.refused("watch r.json random random", &["--from"]);
    sandbox.refused("watch r.json --seed 1", &["--seed"]);
    sandbox.write("r.replay", sandbox.read("r.json"));
    sandbox.refused("watch r.replay random random", &["--from"]);
    sandbox.refused("watch skirmish3v3", &["did you mean `skirmish-3v3`?"]);
}

#[test]
fn a_cut_or_altered_replay_is_refused_but_one_saved_by_an_editor_is_not() {
    let sandbox = Sandbox::new();
    let played = sandbox.run("watch duel:soldier,brute veteran random --save r.json");
    let text = sandbox.read("r.json");
    for place in (0..text.len() - 2).step_by(41) {
        sandbox.write("bad.json", &text[..place]);
        sandbox.refused("watch bad.json", &["bad.json"]);
        let mut bytes = text.clone().into_bytes();
        bytes[place] = if bytes[place] == b'1' { b'2' } else { b'1' };
        sandbox.write("bad.json", bytes);
        sandbox.refused("watch bad.json", &["bad.json"]);
    }
    let mut whole: Value = serde_json::from_str(&text).unwrap();
    whole.sort_all_objects();
    sandbox.write("edited.json", format!("\u{feff}{whole:#}\n").replace('\n', "\r\n"));
    assert_eq!(sandbox.run("watch edited.json"), played);

    // Even with a checksum to match.
    let changes: [(&str, Value); 7] = [
        ("/seed", "1".into()),
        ("/steps/0/choices/0/1", 63.into()),
        ("/steps/0/choices/0/0", 99.into()),
        ("/steps/0/choices/0/2", 999.into()),
        ("/steps", Value::Array(Vec::new())),
        ("/minds", Value::Array(Vec::new())),
        ("/end/tick", 1.into()),
    ];
    for (pointer, value) in changes {
        let mut forged = whole.clone();
        *forged.pointer_mut(pointer).unwrap() = value;
        forged.as_object_mut().unwrap().shift_remove("checksum");
        forged["checksum"] =
            format!("{:016x}", xxhash_rust::xxh3::xxh3_64(forged.to_string().as_bytes())).into();
        sandbox.write("bad.json", forged.to_string());
        sandbox.refused("watch bad.json", &["do not lead"]);
    }
    sandbox.write("bad.json", text.replace("\"version\":2,\"game\"", "\"version\":3,\"game\""));
    sandbox.refused("watch bad.json", &["newer hexgym"]);
}

#[test]
fn eval_and_tournament_keep_all_or_the_losses_and_count_as_they_do_without() {
    let sandbox = Sandbox::new();
    let eval = "eval duel:soldier,soldier brawler random --episodes 60 --swap";
    let plain = sandbox.json(eval);
    assert_eq!(plain, sandbox.json(&format!("{eval} --replays all")));
    assert_eq!(plain, sandbox.json(&format!("{eval} --replays lost --keep losses")));
    let kept = |folder| -> Vec<Value> {
        files(&sandbox.path(folder)).values().filter_map(|bytes| serde_json::from_slice(bytes).ok()).collect()
    };
    let winner =
        |replay: &Value| replay["minds"][usize::from(replay["end"]["winners"][0] == "second")].clone();
    assert_eq!((kept("all").len(), Some(kept("lost").len() as u64)), (60, plain["losses"].as_u64()));
    assert!(!kept("lost").is_empty() && kept("lost").iter().all(|replay| winner(replay) == "random"));
    assert_eq!(
        sandbox.run("watch all/episode-7.json"),
        sandbox.run("watch duel:soldier,soldier brawler random --episode 7")
    );
    sandbox.run(&format!("{eval} --replays all"));
    sandbox.refused(&format!("{eval} --replays all --seed 1"), &["holds something else", "--replays"]);

    let tournament = "tournament duel:soldier,soldier random brawler veteran --episodes 10";
    assert_eq!(sandbox.json(tournament), sandbox.json(&format!("{tournament} --replays league")));
    sandbox.run(&format!("{tournament} --replays beaten --keep losses"));
    let lost = |replay: &&Value| {
        replay["minds"].as_array().unwrap().contains(&"random".into()) && winner(replay) != "random"
    };
    assert_eq!(kept("league").len(), 30);
    assert_eq!(
        kept("league").iter().filter(lost).collect::<Vec<_>>(),
        kept("beaten").iter().collect::<Vec<_>>()
    );
}

#[test]
fn a_page_a_replay_or_a_map_replaces_only_its_own_kind() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "mine");
    sandbox.copy_in("replays-v1", ".");
    for option in
        ["watch soccer random random --html", "watch soccer random random --save", "map ford.tmx --out"]
    {
        sandbox.refused(&format!("{option} notes.txt"), &["holds something else"]);
        sandbox.script(&format!("hexgym {option} new; hexgym {option} new; rm new"));
    }
    assert_eq!(sandbox.read("notes.txt"), "mine");
}

#[test]
fn a_tiled_map_turns_into_the_same_map_of_ours() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("replays-v1", ".");
    let tiled = sandbox.json("map ford.tmx --legend 1=swamp --out ours.toml");
    let cell = &tiled["cells"][0];
    assert_eq!([&cell["x"], &cell["y"], &cell["tile"]], [0, 2, 1]);
    let terrain = |map: &Value| -> Vec<String> {
        let cells = map["cells"].as_array().unwrap().iter().filter(|cell| cell["terrain"] != "void");
        cells.map(|cell| format!("{} {} {}", cell["q"], cell["r"], cell["terrain"])).collect()
    };
    assert_eq!(terrain(&tiled), terrain(&sandbox.json("map ours.toml")));
    assert!(sandbox.read("ours.toml").contains("west = [["));
    sandbox.write("ours.toml", sandbox.read("ours.toml") + "[[faction]]");
    sandbox.refused("map ford.tmx --legend 1=swamp --out ours.toml", &["holds something else"]);
}
