//! `solve`, the exact columns of a curve, and `reproduce`.

mod common;

use common::{Sandbox, files};

const GAME: &str = "actions = ['a', 'b']\npayoffs = [[3, -1], [-2, 1]]";

#[test]
fn solve_answers_each_of_its_four_questions() {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", GAME);
    let figure =
        |minds: &str, key: &str| sandbox.json(&format!("solve game.toml {minds}"))[key].as_f64().unwrap();
    assert_eq!(figure("", "value"), 0.142857);
    assert_eq!(figure("--against random", "value"), 1.0);
    assert_eq!(
        ["value", "win", "loss"].map(|key| figure("--mind random --against random", key)),
        [0.25, 0.5, 0.5]
    );
    assert_eq!(["value", "exploitability"].map(|key| figure("--mind prefer:a", key)), [-1.0, 1.142857]);
    assert_eq!(figure("--mind optimal", "exploitability"), 0.0);
    sandbox.refused("solve duel:soldier,soldier --max-states 1000", &["--max-states"]);
    sandbox.refused("solve skirmish-3v3", &["cannot be solved"]);
}

#[test]
fn exact_columns_agree_with_solve() {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", GAME);
    let asked = "[evaluation]\noptimum = true\nexact = true\nexploitability = true";
    sandbox.write("e.toml", format!("game = 'game.toml'\nepisodes = 20\n[trainer]\nkind = 'phc'\n{asked}"));
    sandbox.run("train e.toml");
    for (column, minds, key) in [
        ("optimum", "--against random", "value"),
        ("exact_value", "--mind out/seed-0 --against random", "value"),
        ("exploitability", "--mind out/seed-0", "exploitability"),
    ] {
        let last: f64 = sandbox.column("out/curves.csv", column).last().unwrap().parse().unwrap();
        assert_eq!(sandbox.json(&format!("solve game.toml {minds}"))[key], last, "{column}");
    }
    assert!(sandbox.read("out/curves.svg").contains("optimum"));
}

#[test]
fn the_cliff_study_gives_the_committed_results_on_any_threads() {
    let sandbox = Sandbox::new();
    sandbox.run("reproduce cliff --threads 3");
    let mut committed = files(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../results/cliff"));
    committed.retain(|name, _| name.ends_with(".csv"));
    assert!(committed.contains_key("claims.csv"));
    for (name, bytes) in committed {
        assert_eq!(sandbox.read(&format!("out/cliff/{name}")).as_bytes(), bytes, "{name}");
    }
    sandbox.run("train out/cliff/arms/sarsa.toml --out again");
    assert_eq!(sandbox.read("again/curves.csv"), sandbox.read("out/cliff/arms/sarsa.csv"));
}

#[test]
fn the_ecosystem_study_compares_three_minds_and_five_searches_on_three_levels() {
    let sandbox = Sandbox::new();
    sandbox.run("reproduce ecosystem --seeds 3");
    let costs = sandbox.column("out/ecosystem/table.csv", "path_cost");
    assert_eq!(costs.len(), 24);
    assert!(costs[9..].chunks(5).all(|level| level[2] == level[4] && level[1] != level[4]));
}

#[test]
#[ignore = "slow: .ci/full studies"]
fn every_published_study_writes_claims_curves_and_a_figure() {
    let sandbox = Sandbox::new();
    // The work must go on when its reader has left, as after `| head -1`.
    let mut unread = sandbox.command("reproduce all --seeds 1").spawn().unwrap();
    drop(unread.stdout.take());
    assert!(unread.wait().unwrap().success());
    let finished = files(&sandbox.path("out")).keys().filter(|name| name.ends_with("claims.csv")).count();
    let printed = sandbox.run("reproduce all --seeds 1 --json");
    assert_eq!(printed.lines().count(), finished);
    assert!(printed.lines().count() >= 4);
    for line in printed.lines() {
        let study: serde_json::Value = serde_json::from_str(line).unwrap();
        let file = |name| format!("{}/{name}", study["out"].as_str().unwrap());
        assert!(sandbox.read(&file("claims.csv")).starts_with("claim,published,measured,holds\n"));
        assert!(sandbox.column(&file("claims.csv"), "measured").iter().all(|figure| !figure.contains("NaN")));
        assert!(
            sandbox.column(&file("curves.csv"), "value").len() > 1
                && sandbox.read(&file("figure.svg")).contains("</svg>")
        );
    }
}
